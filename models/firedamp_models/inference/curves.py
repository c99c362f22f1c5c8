"""Piecewise-linear curves, read at many positions at once."""

from functools import cached_property

import numpy as np

from firedamp_models.arrays import Array, Indices

FEW = 400  # positions, for which a search costs less than the table's further NumPy calls
CELLS_PER_KNOT = 32


class Knots:
    """Finds positions among rising knots, which is what `np.interp` spends its time on.

    The axis is cut into equal cells, and a table gives the last knot before each. That leaves only
    the few positions that share a cell with a knot to be searched for.
    """

    def __init__(self, knots: Array) -> None:
        self.at, self._next = knots, np.append(knots[1:], np.inf)
        self._cells_per_unit = CELLS_PER_KNOT * len(knots) / ((knots[-1] - knots[0]) or 1.0)
        cells = self._cell_of(knots)
        self._before_cell = np.maximum(cells.searchsorted(np.arange(cells[-1] + 1)) - 1, 0)

    def _cell_of(self, positions: Array) -> Indices:
        return ((positions - self.at[0]) * self._cells_per_unit).astype(np.intp)

    def locate(self, positions: Array) -> tuple[Indices, Array]:
        """The last knot at or before each position, and how far past it that lies."""
        x = positions.clip(self.at[0], self.at[-1]).ravel()
        # "clip" is the mode that spends no time on checking the indices.
        knot = self._before_cell.take(self._cell_of(x), mode="clip")
        passed = (x >= self._next.take(knot, mode="clip")).nonzero()[0]
        knot[passed] = self.at.searchsorted(x[passed], side="right") - 1
        x -= self.at.take(knot, mode="clip")
        return knot, x


class Curve:
    """`np.interp(positions, knots, values)`."""

    def __init__(self, knots: Array, values: Array) -> None:
        self._at, self._values = knots, values

    @cached_property
    def knots(self) -> Knots:
        return Knots(self._at)

    @cached_property
    def _slopes(self) -> Array:
        widths = np.diff(self._at)
        return np.append(np.diff(self._values) / np.where(widths > 0, widths, np.inf), 0.0)

    def __call__(self, positions: Array) -> Array:
        if positions.size < FEW:
            return np.interp(positions, self._at, self._values)
        return self.past(*self.knots.locate(positions)).reshape(positions.shape)

    def past(self, knot: Indices, distance: Array) -> Array:
        values = self._slopes.take(knot, mode="clip")
        values *= distance
        values += self._values.take(knot, mode="clip")
        return values


class CurvePair:
    """Two curves over the same knots, which one search reads together."""

    def __init__(self, knots: Array, first: Array, second: Array) -> None:
        self._first, self._second = Curve(knots, first), Curve(knots, second)
        self._at, self._as_complex = knots, first + 1j * second

    def __call__(self, positions: Array) -> tuple[Array, Array]:
        if positions.size < FEW:
            both = np.interp(positions, self._at, self._as_complex)
            return both.real, both.imag
        found, shape = self._first.knots.locate(positions), positions.shape
        return self._first.past(*found).reshape(shape), self._second.past(*found).reshape(shape)
