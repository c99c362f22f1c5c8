"""A clean table: what training and validation take."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from firedamp_models.arrays import Array, Indices
from firedamp_models.artifact.card import SamplingCard
from firedamp_models.domain.fields import Task
from firedamp_models.domain.limits import STATUTE, Limits
from firedamp_models.domain.measurements import Measurements
from firedamp_models.domain.sampling import Sampling
from firedamp_models.inference.drilled import refuse_degrees
from firedamp_models.messages import FiredampError, Message
from firedamp_training.auxiliary import Auxiliary
from firedamp_training.dataset import Dataset, require_rows

FEWEST_TO_TRAIN = 10  # a 90% interval needs nine held-out errors
FEWEST_OF_A_CLASS = 3


@dataclass(frozen=True, eq=False)
class Table:
    """A clean table. The index of `frame` names the rows."""

    task: Task
    frame: pd.DataFrame
    y: Array
    groups: Indices | None = None
    limits: Limits = STATUTE
    exclusions: tuple[Message, ...] = ()  # what was removed from `frame`, and why
    sampling: Sequence[Sampling | None] | None = None  # how each row was measured, where known
    ledgers: Sequence[str] | None = None  # the name of each row's ledger
    measurements: Measurements | None = None  # all that the ledgers hold, learned from or not
    measurement_labels: Mapping[str, str] = field(default_factory=dict)  # by row, where they differ
    # Set by `reference_table`, which leaves in `frame` only the rows that a model answers for.
    auxiliary: Auxiliary | None = None
    sampling_card: SamplingCard | None = None

    @property
    def limit(self) -> float:
        return self.limits.both(self.task.target)[0]

    @property
    def floor(self) -> float:
        """No gas content is negative. A target that has negative values is some other quantity."""
        return self.task.target.low if self.y.min() >= self.task.target.low else -np.inf

    def take(self, rows: Indices) -> "Table":
        groups = None if self.groups is None else self.groups[rows]
        frame, y = self.frame.iloc[rows], self.y[rows]
        return replace(self, frame=frame, y=y, groups=groups, sampling=None, ledgers=None)

    @cached_property
    def dataset(self) -> Dataset:
        others = self.auxiliary.frame if self.auxiliary else None
        return Dataset.of(self.frame, self.y, self.groups, others)

    def check(self) -> None:
        require_rows(len(self.y), FEWEST_TO_TRAIN)
        if np.ptp(self.y) == 0:
            raise FiredampError("one_class" if self.task.is_classification else "constant_target")
        outbursts = int(self.y.sum())
        rarer = min(outbursts, len(self.y) - outbursts)
        if self.task.is_classification and rarer < FEWEST_OF_A_CLASS:
            raise FiredampError("rare_class", rows=rarer, fewest=FEWEST_OF_A_CLASS)
        if self.groups is not None and len(set(self.groups)) < 2:
            raise FiredampError("one_group")
        refuse_degrees(self.dataset.x[:, self.dataset.factors.coordinates])
