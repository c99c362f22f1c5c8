"""What a caller supplied: the one input of every answer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from firedamp_models.arrays import Array, Mask
from firedamp_models.factors import Column
from firedamp_models.fields import Field, Side
from firedamp_models.messages import Fault


class Caution(NamedTuple):
    """A warning, and where it holds: a mask of rows by the `fields` that it names."""

    code: str
    where: Mask
    fields: Sequence[str]
    blocks: bool = False  # it stands in the way of a clearance


@dataclass
class Readings:
    """Columns by field name: arrays with NaN for a gap, or lists of categories with None.

    A bad cell is a gap in `values` and has an entry in `faults`, which fails its row. `worst`
    holds what the rules must still heed: the dangerous end of a range, or the 2 of ">2".
    """

    rows: int
    values: dict[str, Column] = field(default_factory=dict)
    worst: dict[str, Array] = field(default_factory=dict)
    faults: defaultdict[int, list[Fault]] = field(default_factory=lambda: defaultdict(list))
    unread: dict[str, Mask] = field(default_factory=dict)  # by column: cells that may state danger
    cautions: list[Caution] = field(default_factory=list)  # from the reading of a file

    def add(self, of: Field, values: Array, worst: Array) -> None:
        """Where a field is stated twice, the more dangerous value counts."""
        worse = np.fmin if of.side is Side.LOW else np.fmax
        self.worst[of.name] = worse(worst, self.at_worst(of))
        self.values[of.name] = worse(values, self.measured(of))

    def add_unread(self, column: str, rows: Mask) -> None:
        self.unread[column] = rows | self.unread.get(column, False)

    @cached_property
    def _absent(self) -> Array:
        return np.full(self.rows, np.nan)

    def measured(self, of: Field) -> Array:
        """Sound values only: the ones that may clear a rule."""
        return np.asarray(self.values.get(of.name, self._absent), dtype=float)

    def at_worst(self, of: Field) -> Array:
        """The values that may trip a rule."""
        return self.worst[of.name] if of.name in self.worst else self.measured(of)
