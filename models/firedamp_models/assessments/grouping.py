"""Arrays reduced over groups of rows, such as the worst value in each section."""

from collections.abc import Sequence

import numpy as np

from firedamp_models.arrays import Array, Mask
from firedamp_models.domain.fields import Field, Side


class Groups:
    def __init__(self, members: Sequence[Sequence[int]]) -> None:
        """Every row is in one group, and no group is empty."""
        sizes = np.array([len(rows) for rows in members], dtype=np.intp)
        self.count, self._starts = len(sizes), sizes.cumsum() - sizes
        self._order = np.array([row for rows in members for row in rows], dtype=np.intp)
        self.of_row = np.empty_like(self._order)
        self.of_row[self._order] = np.repeat(np.arange(self.count), sizes)

    def any(self, rows: Mask) -> Mask:
        return np.logical_or.reduceat(rows[self._order], self._starts)

    def worst(self, field: Field, values: Array) -> Array:
        """NaN only where every value is."""
        worse = np.fmin if field.side is Side.LOW else np.fmax
        return worse.reduceat(values[self._order], self._starts)
