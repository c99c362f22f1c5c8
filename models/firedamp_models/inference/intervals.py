"""Intervals and clearances, from held-out errors in units of each row's own scale of error."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from firedamp_models.arrays import Array
from firedamp_models.inference.curves import Curve
from firedamp_models.messages import FiredampError

LEVEL = 0.9
FALSE_CLEAR_RATE = 0.02  # of the rows that measure at or over the limit
STRICT_LEVEL = 0.95  # a one-sided 97.5% bound, where too few rows are over the limit to tell
TAIL = 0.2  # the share of errors that shows how their tail falls
LEAST_CHANCE = 0.001  # of being over. Without a floor, a mine with no gas could never clear.


@dataclass(frozen=True, eq=False)
class Intervals:
    estimates: Array  # with `variances`, a curve: rich seams scatter more than lean ones
    variances: Array
    novelty: float  # added share of variance for a row like none in training
    sensitivity: Array  # how far the estimate moves with each factor's spread
    skew: tuple[float, ...]  # how far errors reach down and up, in scales
    scores: Array  # held-out |error| / (scale × skew), sorted

    @cached_property
    def _variance_at(self) -> Curve:
        return Curve(self.estimates, self.variances)

    def scale(
        self, estimate: Array, similarity: Array | None, imputation_std: Array | None
    ) -> Array:
        """`imputation_std` is the spread of each imputed number, and 1 for an unknown category."""
        variance = self._variance_at(estimate)
        if similarity is not None:
            variance *= 1 + self.novelty * (1 - similarity)
        if imputation_std is not None:
            variance += imputation_std**2 @ self.sensitivity**2
        return np.sqrt(variance)

    def supports(self, level: float) -> bool:
        return 0 < level < 1 and _rank(len(self.scores), level) <= len(self.scores)

    def quantile(self, level: float) -> float:
        if not self.supports(level):
            raise FiredampError("unsupported_level", level=level, rows=len(self.scores))
        return float(self.scores[_rank(len(self.scores), level) - 1])

    def strict_bound(self) -> float:
        """In scales above the estimate. Past the last score, errors are taken to fall off as a
        normal's do."""
        if self.supports(STRICT_LEVEL):
            return self.skew[1] * self.quantile(STRICT_LEVEL)
        return self.skew[1] * float(self.scores[-1]) * 1.96 / 1.645


@dataclass(frozen=True, eq=False)
class Clearance:
    """Training rows with their held-out estimates, from which any limit's margin is learned.

    An interval says little about the rows that get cleared. So the margin, (limit - estimate) /
    scale, is ranked among the rows that did measure over the limit (Neyman and Pearson).
    """

    measured: Array
    estimates: Array
    scales: Array

    def margin(self, limit: float, strict: float) -> float:
        """The margin that a row must exceed. It is at least `strict` until enough rows are over."""
        margins = (limit - self.estimates) / self.scales
        over = np.sort(margins[self.measured >= limit])
        if (rank := _rank(len(over), 1 - FALSE_CLEAR_RATE)) <= len(over):
            return float(over[rank - 1])
        return float(over.max(initial=max(strict, self._margin_by_chance(margins))))

    def _margin_by_chance(self, margins: Array) -> float:
        """Too few rows are over the limit to rank, so every row counts by its chance of being
        over. That is read off all the errors, whose upper tail is taken to fall exponentially."""
        errors = np.sort((self.measured - self.estimates) / self.scales)
        start = float(np.quantile(errors, 1 - TAIL))
        decay = float(np.mean(errors[errors >= start] - start)) + 1e-9
        margins = np.sort(margins)[::-1]
        in_tail = TAIL * np.exp(-np.maximum(margins - start, 0) / decay)
        chances = np.where(margins > start, in_tail, 1 - errors.searchsorted(margins) / len(errors))
        allowed = FALSE_CLEAR_RATE / 2 * chances.sum()  # halved, as the tail is itself an estimate
        first_refused = np.argmax(chances.cumsum() >= allowed)
        return min(float(margins[first_refused]), start + decay * math.log(TAIL / LEAST_CHANCE))


@lru_cache(maxsize=64)
def _rank(count: int, level: float) -> int:
    """The order statistic of `count` scores that a new one stays under with chance `level`."""
    return max(1, math.ceil(round((count + 1) * level, 9)))
