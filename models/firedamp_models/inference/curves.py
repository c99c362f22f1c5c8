"""Piecewise-linear curves, read at many positions at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from firedamp_models.arrays import Array

FEW = 400  # positions, for which a search costs less than the table's further NumPy calls
CELLS_PER_KNOT = 32


class PiecewiseLinear:
    """`np.interp(positions, knots, values)`, which spends its time searching for the knots.

    Here the axis is cut into equal cells, and a table gives the last knot before each. That leaves
    only the few positions that share a cell with a knot to be searched for.
    """

    def __init__(self, knots: Array, values: NDArray[Any]) -> None:
        self._knots, self._values = knots, values
        widths = np.diff(knots)
        self._slopes = np.append(np.diff(values) / np.where(widths > 0, widths, np.inf), 0)
        self._next_knots = np.append(knots[1:], np.inf)
        self._cells_per_unit = CELLS_PER_KNOT * len(knots) / ((knots[-1] - knots[0]) or 1.0)
        cells = self._cell_of(knots)
        self._knot_before = np.maximum(cells.searchsorted(np.arange(cells[-1] + 1)) - 1, 0)

    def _cell_of(self, positions: Array) -> NDArray[np.intp]:
        return ((positions - self._knots[0]) * self._cells_per_unit).astype(np.intp)

    def __call__(self, positions: Array) -> NDArray[Any]:
        if positions.size < FEW:
            return np.interp(positions, self._knots, self._values)
        x = positions.clip(self._knots[0], self._knots[-1]).ravel()
        knot = self._knot_before.take(self._cell_of(x), mode="clip")
        passed = (x >= self._next_knots.take(knot)).nonzero()[0]
        knot[passed] = self._knots.searchsorted(x[passed], side="right") - 1
        values = self._slopes.take(knot)
        values *= x - self._knots.take(knot)
        values += self._values.take(knot)
        return values.reshape(positions.shape)
