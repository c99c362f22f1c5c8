"""The plausible values of what a row leaves out, as complete rows.

Each gap starts at the value that gives the most gas by itself, which is the worst case wherever
factors only add up. One gap at a time then takes its other values:

- a number, steps across the range that its imputation allows;
- a category, the levels that give the most gas in the row's seam;
- the coordinates, the seam's gassiest boreholes at about that level, and the ground around them.

A row that then comes close to its limit gets a second, finer round.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from firedamp_models.arrays import Array, Indices, chunks
from firedamp_models.inference.predictor import Regressor
from firedamp_models.inference.seams import SAME_LEVEL_M, BySeam, Seam, Seams
from firedamp_models.inference.sensitivity import peak

FEW_STEPS, MANY_STEPS = np.linspace(0, 1, 3), np.linspace(0, 1, 33)
LEVELS = 3
BOREHOLES = 4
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
        self._gassiest = {
            j: BySeam(seams, (min(LEVELS, int(factors.high[j])),), partial(self._gassiest_in, j))
            for j in factors.categories.tolist()
        }

    def first_round(self, gaps: Gaps) -> tuple[Indices, Array]:
        """The completions, after the row that each is of."""
        start, varied = gaps.filled.copy(), list[Values]()
        for j, rows in self._open(gaps):
            if j in self._gassiest:
                codes = self._gassiest[j][gaps.seams[rows]].T
                start[rows, j] = codes[:, 0]
                varied.append(_each(rows, j, codes[:, 1:]))
            elif j not in self._coordinates:
                start[rows, j] = peak(self._regressor, j, gaps.low[rows], gaps.high[rows])
                varied.append(_each(rows, j, _steps(gaps, rows, j, FEW_STEPS)))
        if len(rows := np.isnan(gaps.x[:, self._coordinates].sum(axis=1)).nonzero()[0]):
            for number in set(gaps.seams[rows].tolist()):
                varied += self._holes(gaps, rows[gaps.seams[rows] == number], self._seams[number])
        return _completed(start, varied)

    def second_round(self, gaps: Gaps) -> tuple[Indices, Array]:
        """From the worst of the first, which `filled` holds: finer steps, and every level."""
        varied = []
        for j, rows in self._open(gaps):
            if j in self._gassiest and j not in self._seams.columns:
                codes = np.arange(self._regressor.factors.high[j])
                varied.append(_each(rows, j, np.tile(codes, (len(rows), 1))))
            elif j not in (*self._gassiest, *self._coordinates):
                varied.append(_each(rows, j, _steps(gaps, rows, j, MANY_STEPS)))
        return _completed(gaps.filled, varied)

    def _open(self, gaps: Gaps) -> Iterator[tuple[int, Indices]]:
        """Each factor that some rows leave out, and those rows."""
        is_gap = np.isnan(gaps.x) & self._regressor.factors.varies
        for j in np.logical_or.reduce(is_gap).nonzero()[0].tolist():
            yield j, is_gap[:, j].nonzero()[0]

    def _gassiest_in(self, factor: int, seam: Seam) -> Array:
        """The levels that come nearest to giving the most, at any of a few of the seam's rows."""
        probes, codes = self._seams.probes(seam), np.arange(self._regressor.factors.high[factor])
        count = min(LEVELS, len(codes))
        if factor in self._seams.columns:
            names = seam.members[:, self._seams.columns.index(factor)]
            codes = codes if np.isnan(names).any() else np.unique(names)
        scores = self._regressor.scores_along(probes, factor, np.tile(codes, (len(probes), 1)))
        shortfall = scores.max(axis=1, keepdims=True) - scores
        return np.resize(codes[np.lexsort([shortfall.mean(axis=0), shortfall.min(axis=0)])], count)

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


def _steps(gaps: Gaps, rows: Indices, factor: int, shares: Array) -> Array:
    low, high = gaps.low[rows, factor, None], gaps.high[rows, factor, None]
    return low + shares * (high - low)


def _each(rows: Indices, factor: int, values: Array) -> Values:
    return Values(rows.repeat(values.shape[1]), [factor], values.reshape(-1, 1))


def _completed(start: Array, varied: list[Values]) -> tuple[Indices, Array]:
    owners, completions = [np.arange(len(start))], [start]
    for rows, columns, values in varied:
        owners.append(rows)
        completions.append(start[rows])
        completions[-1][:, columns] = values
    return np.concatenate(owners), np.concatenate(completions)
