"""The plausible values of what a row leaves out, as complete rows.

Each gap starts at the value where its own curve is highest, which is the worst case wherever
factors only add up. One gap at a time then takes its other values:

- a number, steps across the range that its imputation allows;
- a category, each of its levels;
- the mine and the seam, each pair in the ledger that fits;
- the coordinates, the seam's gassiest boreholes at about that level, and the ground around them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from firedamp_models.arrays import Array, Indices, chunks
from firedamp_models.inference.predictor import Regressor
from firedamp_models.inference.seams import Seam, Seams
from firedamp_models.inference.sensitivity import peak

STEPS = np.linspace(0, 1, 5)
BOREHOLES = 4
SAME_LEVEL_M = 50.0
AROUND = np.array([[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1]]) / 2  # in spacings of the boreholes


class Gaps(NamedTuple):
    """Rows that leave something out."""

    x: Array
    filled: Array
    low: Array  # of each number's plausible values
    high: Array
    seams: Indices  # their numbers


class Values(NamedTuple):
    """For one gap. A row comes once for each of its values."""

    rows: Indices
    columns: list[int]
    values: Array


class Completions:
    def __init__(self, regressor: Regressor, seams: Seams) -> None:
        self._regressor, self._seams, factors = regressor, seams, regressor.factors
        self._coordinates = factors.coordinates.tolist() if regressor.imputer.drilled else []
        self._numbers = [j for j in factors.numbers.tolist() if j not in self._coordinates]
        self._categories = [j for j in factors.categories.tolist() if j not in seams.columns]

    def of(self, gaps: Gaps) -> tuple[Indices, Array]:
        """The completions, after the row that each is of."""
        is_gap, start, varied = np.isnan(gaps.x), gaps.filled.copy(), list[Values]()
        open_columns = np.logical_or.reduce(is_gap).tolist()
        for j in (j for j in self._numbers if open_columns[j]):
            rows = is_gap[:, j].nonzero()[0]
            low, high = gaps.low[rows], gaps.high[rows]
            start[rows, j] = peak(self._regressor, j, low, high)
            steps = low[:, j, None] + STEPS * (high - low)[:, j, None]
            varied.append(Values(rows.repeat(len(STEPS)), [j], steps.reshape(-1, 1)))
        for j in (j for j in self._categories if open_columns[j]):
            rows, count = is_gap[:, j].nonzero()[0], self._regressor.factors.high[j]
            start[rows, j] = peak(self._regressor, j, gaps.low[rows], gaps.high[rows])
            codes = np.tile(np.arange(count), len(rows))
            varied.append(Values(rows.repeat(int(count)), [j], codes[:, None]))
        for columns, values_of in (
            (self._seams.columns, self._places),
            (self._coordinates, self._holes),
        ):
            if any(open_columns[j] for j in columns):
                rows = np.flatnonzero(is_gap[:, columns].any(axis=1))
                for number in set(gaps.seams[rows].tolist()):
                    varied += values_of(gaps, rows[gaps.seams[rows] == number], self._seams[number])
        owners, completions = [np.arange(len(start))], [start]
        for rows, columns, values in varied:
            owners.append(rows)
            completions.append(start[rows])
            completions[-1][:, columns] = values
        return np.concatenate(owners), np.concatenate(completions)

    def _places(self, gaps: Gaps, rows: Indices, seam: Seam) -> Iterator[Values]:
        columns, members = self._seams.columns, seam.members
        places = np.where(np.isnan(members), gaps.filled[rows][:, None, columns], members)
        yield Values(rows.repeat(len(members)), columns, places.reshape(-1, len(columns)))

    def _holes(self, gaps: Gaps, rows: Indices, seam: Seam) -> Iterator[Values]:
        seams, cases, drilled = self._seams, self._seams.cases, self._regressor.imputer.drilled
        assert drilled
        own = seam.rows[~np.isnan(cases.measured[seam.rows][:, self._coordinates]).any(axis=1)]
        own = own[np.argsort(-cases.target[own], kind="stable")]
        holes = cases.measured[own][:, self._coordinates]
        stated = np.full(len(gaps.x), np.nan) if seams.axis is None else gaps.x[:, seams.axis]
        for some in (rows[chunk] for chunk in chunks(len(rows), len(own))):
            apart = np.abs(stated[some, None] * seams.sign - seams.levels[own])
            chosen = np.fmax(apart, SAME_LEVEL_M).argsort(axis=1, kind="stable")[:, :BOREHOLES]
            points = (holes[chosen][:, :, None] + AROUND * drilled.spacing).reshape(-1, 2)
            yield Values(some.repeat(len(points) // len(some)), self._coordinates, points)
