"""The one path to an answer: columns of readings in, columns of results out."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from firedamp_models.arrays import Array, Mask
from firedamp_models.fields import CONTENT, ZONE
from firedamp_models.limits import Limits
from firedamp_models.messages import FiredampError
from firedamp_models.model import Model
from firedamp_models.predictor import Regressor
from firedamp_models.readings import Readings

CONTENT_DECIMALS = 3


class Caution(NamedTuple):
    """A warning, and where it holds: a mask of rows by the `fields` that it names."""

    code: str
    where: Mask
    fields: Sequence[str]


class Assessment:
    """Rows filled and placed against the training range. By itself, the answer to `impute`."""

    def __init__(self, model: Model, readings: Readings, limits: Limits) -> None:
        self.model, self.readings, self.limits = model, readings, limits
        self.factors = model.predictor.factors
        self.rows = model.predictor.see(self.factors.encode(readings.values, readings.rows))
        self.errors = {
            row: FiredampError("invalid_input", faults) for row, faults in readings.faults.items()
        }
        # The rows that the model speaks for: sound, and with at least one of its factors.
        self.modelled: Mask = ~np.logical_and.reduce(self.rows.gaps, axis=1)
        if self.errors:
            self.modelled[list(self.errors)] = False
        beyond = self.rows.excess != 0
        self.in_domain: Mask = self.modelled & ~(beyond | self.rows.unseen).any(axis=1)
        self.cautions: list[Caution] = []
        if not self.in_domain.all():
            self.caution("out_of_domain", beyond, self.factors.names)
            self.caution("unseen_category", self.rows.unseen, self.factors.names)
            for row in np.flatnonzero(~self._answerable()).tolist():
                if row not in self.errors:
                    self.errors[row] = FiredampError("no_factors", factors=self.factors.names)

    @cached_property
    def imputed(self) -> Mask:
        return self.rows.gaps & self.modelled[:, None]

    @property
    def warning_codes(self) -> list[str]:
        return self.model.caveats + [caution.code for caution in self.cautions]

    def _answerable(self) -> Mask:
        return self.modelled

    def caution(self, code: str, where: Mask, fields: Sequence[str] = ("",)) -> None:
        where = where.reshape(len(where), -1)
        if self.errors:  # a failed row's error says it all
            where = where.copy()
            where[list(self.errors)] = False
        if where.any():
            self.cautions.append(Caution(code, where, fields))


class GasAssessment(Assessment):
    def __init__(self, model: Model, readings: Readings, limits: Limits) -> None:
        super().__init__(model, readings, limits)
        assert isinstance(model.predictor, Regressor)
        # Limits are judged on the digits that a reply shows.
        figures = model.predictor.estimate(self.rows).round(CONTENT_DECIMALS)
        if self.errors:
            figures[:, ~self.modelled] = np.nan
        self.estimate: Array = figures[0]
        self.lower: Array = figures[1]
        self.upper: Array = figures[2]
        self.limit, clears_under = limits.content_limits(readings.at_worst(ZONE))
        supplied = readings.at_worst(CONTENT)
        self.above: Mask = np.fmax(self.estimate, supplied) >= self.limit
        trusted = self.in_domain & (not model.caveats)
        self.below: Mask = trusted & (np.fmax(self.upper, supplied) < clears_under)
