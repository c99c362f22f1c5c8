"""Fills gaps from the row's own values alone, so a row is filled alike in any batch."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from firedamp_models.arrays import Array, Indices, Mask, chunks
from firedamp_models.domain.fields import field_named
from firedamp_models.inference.drilled import Drilled
from firedamp_models.inference.factors import Factors
from firedamp_models.inference.forest import Forest

FEW_ROWS = 20
WIDEST_NARROWING = 1.5  # far from every hole, a fill may miss by more than the regression expects


@dataclass(frozen=True, eq=False)
class Gaussian:
    """Standardised numbers as one normal distribution, which each category shifts."""

    mean: Array
    precision: Array
    shifts: tuple[Array, ...]  # for each category: a row for each level, and zeros for unseen

    def centre(self, codes: Indices) -> Array:
        centre = self.mean[None].repeat(len(codes), axis=0)
        for shift, code in zip(self.shifts, codes.T, strict=True):
            centre += shift[code]
        return centre

    def patterns(self, gaps: Mask) -> Iterator[tuple[Indices, Indices, Array]]:
        """Rows with equally many gaps, the gaps' columns, and their covariance given the rest."""
        counts = gaps.sum(axis=1)
        for count in set(counts.tolist()) - {0}:
            rows = np.flatnonzero(counts == count)
            columns = np.nonzero(gaps[rows])[1].reshape(-1, count)
            alike = len(rows) > 1 and (columns == columns[0]).all()  # then one inverse serves all
            distinct = columns[:1] if alike else columns
            block = self.precision[distinct[:, :, None], distinct[:, None]]
            yield rows[:, None], columns, np.linalg.inv(block).astype(float, copy=False)

    def expect(self, deviations: Array, gaps: Mask) -> tuple[Array, Array]:
        """Deviations (..., rows, numbers) with gaps at their expected values, and the spread."""
        expected = np.where(gaps, 0.0, deviations)
        information, spread = expected @ self.precision, np.zeros(gaps.shape)
        for rows, columns, covariance in self.patterns(gaps):
            expected[..., rows, columns] = -np.matvec(covariance, information[..., rows, columns])
            spread[rows, columns] = np.sqrt(covariance.diagonal(axis1=1, axis2=2))
        return expected, spread


@dataclass(frozen=True, eq=False)
class Donors:
    """Training rows whose values fill the gaps of similar rows, as in hot-deck imputation."""

    numbers: Array
    codes: Indices
    gaps: Array | None = None  # 1 where a number was not measured; kept only with coordinates

    @cached_property
    def donated(self) -> Array:
        gaps = np.empty((len(self.numbers), 0)) if self.gaps is None else self.gaps
        return np.column_stack([self.numbers, gaps, np.ones(len(self.numbers))])

    @cached_property
    def _expanded(self) -> Array:
        return np.vstack([-2 * self.numbers.T, self.numbers.T**2, np.ones(len(self.numbers))])

    def distance(self, z: Array, gaps: Mask, codes: Indices, known_codes: Mask) -> Array:
        """Mean squared difference from each donor, over the factors that a row has."""
        z = np.where(gaps, 0.0, z)
        share = 1 / np.maximum((~gaps).sum(axis=1) + known_codes.sum(axis=1), 1)[:, None]
        distance = (
            np.concatenate([z, ~gaps, np.vecdot(z, z)[:, None]], axis=1) * share
        ) @ self._expanded
        for j in range(codes.shape[1]):
            distance += (codes[:, j, None] != self.codes[:, j]) * (known_codes[:, j, None] * share)
        return distance

    def weighted_sums(self, distance: Array) -> Array:
        """Sums over the donors of their numbers, their gaps and 1, weighted by the inverse fifth
        power of how far off they are: a near duplicate outweighs the rest."""
        softened = distance + 0.003
        weights = np.sqrt(softened)
        weights *= softened
        weights *= softened
        return np.divide(1.0, weights, out=weights) @ self.donated

    def vote(self, distance: Array, category: int) -> Indices:
        codes = self.codes[:, category]
        closeness = 1 / (distance + 0.2)
        votes = (closeness * closeness * closeness) @ (codes[:, None] == np.arange(codes.max() + 1))
        return votes.round(9).argmax(axis=1)  # rounded, so that ties break alike in any batch


class Guesses(NamedTuple):
    """Standardised guesses at each number: by regression, by donors, by both, and the centre."""

    numbers: Array  # (4, rows, numbers)
    spread: Array  # of the regression
    codes: Indices
    donor_distance: Array  # (rows, 1): about the distance to the nearest donor
    unmeasured: Array  # the share of each donated number that was itself imputed

    def narrowed(self, narrowing: Array) -> Array:
        """Nearby holes predict a number better than regression. So its spread follows a power of
        the distance to them, as far as they measured it."""
        share = np.minimum(narrowing[0] * self.donor_distance ** narrowing[1], WIDEST_NARROWING)
        return self.spread * np.sqrt(share**2 + self.unmeasured * np.maximum(1 - share**2, 0))


@dataclass(frozen=True, eq=False)
class Imputer:
    """A blend of cheap guesses starts each gap, and miceforest's chain of forests refines it."""

    factors: Factors
    mean: Array
    scale: Array
    gaussian: Gaussian
    donors: Donors
    blend: Array  # (4, numbers): the weight of each guess
    forests: tuple[Forest, ...]
    forest_share: Array  # how far each forest moves a gap from its start
    sweeps: int
    range_ends: Array  # (2, numbers): spreads down and up to the ends of the 95% range
    drilled: Drilled | None = None  # where the factors include coordinates
    narrowing: Array | None = None  # (2, numbers): likewise; see `Guesses.narrowed`

    def fill(self, x: Array) -> tuple[Array, Array]:
        """Rows inside the training range with gaps filled, and each fill's spread."""
        filled, spread = x.copy(order="K"), np.zeros_like(x)
        gaps, numbers = np.isnan(x), self.factors.numbers
        incomplete = np.flatnonzero(gaps.any(axis=1))
        for chunk in chunks(len(incomplete), len(self.factors) ** 2, cells=2**18):
            rows = incomplete[chunk]
            guesses = self.guess(x[rows])
            z = self._chain(self.start(x[rows], guesses), gaps[rows])
            filled[rows] = self.factors.rounded(z * self.scale + self.mean)
            spread[rows[:, None], numbers] = self.spread(x[rows], guesses) * self.scale[numbers]
        return np.where(gaps, filled, x), spread

    def spread(self, x: Array, guesses: Guesses) -> Array:
        if self.narrowing is None:
            return guesses.spread
        unlocated = np.isnan(x[:, self.factors.coordinates]).any(axis=1, keepdims=True)
        return np.where(unlocated, guesses.spread, guesses.narrowed(self.narrowing))

    def ranges(self, filled: Array, spread: Array) -> tuple[Array, Array]:
        range_ends = np.zeros((2, 1, len(self.factors)))
        range_ends[:, 0, self.factors.numbers] = self.range_ends
        low, high = np.where(spread > 0, self.factors.rounded(filled + range_ends * spread), filled)
        return low, high

    def possible_ranges(self, filled: Array, spread: Array) -> tuple[Array, Array]:
        """The ranges that clearing must allow for. They go past the training range, as a new
        value may, and are wider where the spread comes from few rows."""
        ends = np.zeros((2, 1, len(self.factors)))
        ends[:, 0, self.factors.numbers] = np.maximum(np.abs(self.range_ends), 2.0) * [[-1], [1]]
        widened = filled + ends * spread * (1.25 + FEW_ROWS / len(self.donors.numbers))
        fields = [field_named(name) for name in self.factors.names]
        possible = widened.clip([f.low for f in fields], [f.high for f in fields])
        low, high = np.where(spread > 0, possible, filled)
        return low, high

    def regress(self, x: Array) -> Array:
        """Numbers filled by regression alone, which is less exact but moves smoothly."""
        numbers, filled = self.factors.numbers, x.copy()
        centre = self.gaussian.centre(self.factors.codes(x))
        z = ((x - self.mean) / self.scale)[:, numbers]
        z = centre + self.gaussian.expect(z - centre, np.isnan(z))[0]
        filled[:, numbers] = z * self.scale[numbers] + self.mean[numbers]
        return np.where(np.isnan(x), self.factors.clip(filled), x)

    def guess(self, x: Array) -> Guesses:
        factors = self.factors
        z = ((x - self.mean) / self.scale)[:, factors.numbers]
        gaps, codes, known = np.isnan(z), factors.codes(x), ~np.isnan(x[:, factors.categories])
        sums, voted = np.empty((len(z), self.donors.donated.shape[1])), codes.copy()
        for rows in chunks(len(z), len(self.donors.numbers)):
            distance = self.donors.distance(z[rows], gaps[rows], codes[rows], known[rows])
            sums[rows] = self.donors.weighted_sums(distance)
            for category in np.flatnonzero(~known[rows].all(axis=0)).tolist():
                blank = ~known[rows, category]
                voted[rows][blank, category] = self.donors.vote(distance[blank], category)
        means, centre = sums[:, :-1] / sums[:, -1:], self.gaussian.centre(codes)
        donated, unmeasured = means[:, : z.shape[1]], means[:, z.shape[1] :]
        (regressed, step), spread = self.gaussian.expect(np.array([z - centre, z - donated]), gaps)
        numbers = np.array([centre + regressed, donated, donated + step, centre])
        return Guesses(numbers, spread, voted, sums[:, -1:] ** -0.2, unmeasured)

    def start(self, x: Array, guesses: Guesses) -> Array:
        """Standardised rows with the blended guesses in their gaps."""
        start = np.empty(x.shape)
        start[:, self.factors.numbers] = (guesses.numbers * self.blend[:, None]).sum(axis=0)
        start[:, self.factors.categories] = guesses.codes
        return np.where(np.isnan(x), start, (x - self.mean) / self.scale)

    def _chain(self, start: Array, gaps: Mask) -> Array:
        z, incomplete = start.copy(), set(np.nonzero(gaps)[1].tolist())
        for forest, share in list(zip(self.forests, self.forest_share, strict=True)) * self.sweeps:
            if (j := forest.factor) in incomplete:
                rows = np.flatnonzero(gaps[:, j])
                z[rows, j] = (1 - share) * start[rows, j] + share * forest.predict(z[rows])
        return z
