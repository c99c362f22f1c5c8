"""Piecewise-linear curves, read at many positions at once."""

import numpy as np

from firedamp_models.arrays import Array, Indices

FEW = 400  # positions, for which a search costs less than the table's further NumPy calls
CELLS_PER_KNOT = 32


class CurvePair:
    """`np.interp(positions, knots, values)` for two curves over the same knots.

    That spends its time searching for the knots. Here the axis is cut into equal cells, and a table
    gives the last knot before each. That leaves only the few positions that share a cell with a
    knot to be searched for.
    """

    def __init__(self, knots: Array, first: Array, second: Array) -> None:
        self._knots, self._values = knots, np.array([first, second])
        self._as_complex = first + 1j * second  # so that one search reads both
        widths = np.diff(knots)
        slopes = np.diff(self._values) / np.where(widths > 0, widths, np.inf)
        self._slopes = np.pad(slopes, ((0, 0), (0, 1)))
        self._next_knots = np.append(knots[1:], np.inf)
        self._cells_per_unit = CELLS_PER_KNOT * len(knots) / ((knots[-1] - knots[0]) or 1.0)
        cells = self._cell_of(knots)
        self._knot_before = np.maximum(cells.searchsorted(np.arange(cells[-1] + 1)) - 1, 0)

    def _cell_of(self, positions: Array) -> Indices:
        return ((positions - self._knots[0]) * self._cells_per_unit).astype(np.intp)

    def __call__(self, positions: Array) -> tuple[Array, Array]:
        if positions.size < FEW:
            both = np.interp(positions, self._knots, self._as_complex)
            return both.real, both.imag
        x = positions.clip(self._knots[0], self._knots[-1]).ravel()
        # Every index is in range, and "clip" is the mode that does not spend time on checking it.
        knot = self._knot_before.take(self._cell_of(x), mode="clip")
        passed = (x >= self._next_knots.take(knot, mode="clip")).nonzero()[0]
        knot[passed] = self._knots.searchsorted(x[passed], side="right") - 1
        x -= self._knots.take(knot, mode="clip")
        values = self._slopes.take(knot, axis=1, mode="clip")
        values *= x
        values += self._values.take(knot, axis=1, mode="clip")
        first, second = values.reshape(2, *positions.shape)
        return first, second
