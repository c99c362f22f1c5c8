"""What a caller supplied: the one input of every answer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from firedamp_models.arrays import Array, Mask
from firedamp_models.domain.fields import Field, Side
from firedamp_models.messages import Fault

Values: TypeAlias = Array | Sequence[object]  # numbers with NaN for a gap, or names with None


class RowWarning(NamedTuple):
    code: str
    where: Mask  # by row; or, if it names `fields`, by field and then by row
    fields: Sequence[str] = ()
    blocks: bool = False  # it stands in the way of a clearance

    @property
    def rows(self) -> Mask:
        return np.logical_or.reduce(self.where) if self.fields else self.where


@dataclass
class Readings:
    """Columns by field name.

    A bad cell is a gap in `values` and has an entry in `faults`, which fails its row. `worst`
    holds what the rules must still heed: the dangerous end of a range, or the 2 of ">2".
    """

    rows: int
    values: dict[str, Values] = field(default_factory=dict)
    worst: dict[str, Array] = field(default_factory=dict)
    faults: defaultdict[int, list[Fault]] = field(default_factory=lambda: defaultdict(list))
    unread: dict[str, Mask] = field(default_factory=dict)  # by column: cells that may state danger
    warnings: list[RowWarning] = field(default_factory=list)  # that arose before any assessment

    def add(self, of: Field, values: Array, worst: Array) -> None:
        """Where a field is stated twice, the more dangerous value counts."""
        worse = np.fmin if of.side is Side.LOW else np.fmax
        self.worst[of.name] = worse(worst, self.worst_case(of))
        self.values[of.name] = worse(values, self.measured(of))

    def add_unread(self, column: str, rows: Mask) -> None:
        self.unread[column] = rows | self.unread.get(column, False)

    @cached_property
    def absent(self) -> Array:
        return np.full(self.rows, np.nan)

    @cached_property
    def no_row(self) -> Mask:
        return np.zeros(self.rows, dtype=bool)

    @cached_property
    def every_row(self) -> Mask:
        return ~self.no_row

    def measured(self, of: Field) -> Array:
        """Sound values only: the ones that may clear a rule."""
        return np.asarray(self.values[of.name], float) if of.name in self.values else self.absent

    def worst_case(self, of: Field) -> Array:
        """The values that may trip a rule."""
        return self.worst[of.name] if of.name in self.worst else self.measured(of)

    def stated(self, name: str) -> Mask:
        column = self.values[name]
        if isinstance(column, np.ndarray):
            return ~np.isnan(column)
        return np.array([value is not None for value in column], dtype=bool)
