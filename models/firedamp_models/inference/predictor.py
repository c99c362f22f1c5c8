"""The guards that wrap every fitted KELM, whichever method fitted it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from firedamp_models.arrays import Array, Indices, Mask, sigmoid
from firedamp_models.inference.factors import Factors
from firedamp_models.inference.imputer import Imputer
from firedamp_models.inference.intervals import LEVEL, Intervals
from firedamp_models.inference.kelm import Kelm

PROBABILITY_DECIMALS = 4
SEPTILES = np.array([-1.58, -0.8, -0.37, 0.0, 0.37, 0.8, 1.58])  # a normal's mean in each seventh
WIDENING = 1.0  # one training range beyond the edge, an interval is at least twice as wide


class Rows:
    """Rows as a model sees them: clipped to the training range, then filled."""

    def __init__(self, x: Array, imputer: Imputer) -> None:
        self.imputer = imputer
        self.factors = factors = imputer.factors
        held = factors.clip(x)
        self.gaps: Mask = np.isnan(x)
        self.unseen: Mask = x == factors.unseen
        self.has_gaps = bool(self.gaps.any())
        self.filled, self.spread = imputer.fill(held) if self.has_gaps else (held, 0 * held)
        # How far each value lies past the edge, in training ranges.
        self.excess: Array = np.where(self.gaps, 0.0, x - held) / factors.span
        self.has_strangers = bool(np.count_nonzero(self.excess) or np.count_nonzero(self.unseen))

    @cached_property
    def ranges(self) -> tuple[Array, Array]:
        return self.imputer.ranges(self.filled, self.spread)

    @property
    def imputation_std(self) -> Array:
        return self.spread + (self.unseen | (self.gaps & self.factors.is_category))


@dataclass(frozen=True, eq=False)
class Cases:
    """Training rows, kept to be shown beside an answer."""

    names: tuple[str, ...]
    x: Array  # filled
    measured: Array  # with its gaps
    target: Array
    relevance: Array  # weight of each factor in finding the most similar


@dataclass(frozen=True, eq=False)
class Predictor:
    imputer: Imputer
    kelm: Kelm
    extrapolation_slope: (
        Array  # rise of the score over one training range toward danger; never negative
    )
    cases: Cases

    @property
    def factors(self) -> Factors:
        return self.imputer.factors

    def transform(self, x: Array) -> Rows:
        return Rows(x, self.imputer)

    def rise(self, excess: Array) -> Array:
        """What lying past the edge adds: the trend on a dangerous side, nothing elsewhere."""
        return np.maximum(excess * self.factors.side, 0.0) @ self.extrapolation_slope

    def score(self, filled: Array) -> tuple[Array, Array]:
        return self.kelm.score(self.factors.along_axis(filled))

    def link(self, score: Array) -> Array:
        raise NotImplementedError

    def answer(self, filled: Array, excess: Array) -> Array:
        """The estimate or the probability at complete rows."""
        return self.link(self.score(filled)[0] + self.rise(excess))

    def predict(self, rows: Rows) -> Array:
        return self.answer(rows.filled, rows.excess)

    def scores_along(self, filled: Array, excess: Array, factor: int, values: Array) -> Array:
        """Scores (rows, k) as one factor takes each of its row's `values` in turn."""
        trials = np.repeat(filled, values.shape[1], axis=0)
        trials[:, factor] = values.ravel()
        return self.score(trials)[0].reshape(values.shape) + self.rise(excess)[:, None]

    def possible_values(self, rows: Rows, among: Indices, factor: int, count: int) -> Array:
        """Values (rows, k) that span a gap's range; for a category, every level."""
        if levels := self.factors.each[factor].levels:
            return np.tile(np.arange(float(len(levels))), (len(among), 1))
        low, high = rows.ranges
        return np.linspace(low[among, factor], high[among, factor], count, axis=1)


@dataclass(frozen=True, eq=False)
class Regressor(Predictor):
    intervals: Intervals
    floor: float  # the target field's physical minimum, or -inf

    def link(self, score: Array) -> Array:
        return np.maximum(score, self.floor)

    def estimate(self, rows: Rows, level: float = LEVEL) -> Array:
        """The estimates, lower bounds and upper bounds: shape (3, rows)."""
        score, similarity = self.score(rows.filled)
        half_width = self.intervals.scale(score, similarity, rows.imputation_std)
        half_width *= self.intervals.quantile(level)
        if rows.excess.any():
            # Holding a value at the edge leaves out whatever trend it had there.
            beyond = np.abs(rows.excess)
            half_width *= 1 + WIDENING * beyond.sum(axis=1)
            half_width += beyond @ (self.intervals.sensitivity * self.factors.span)
            score += self.rise(rows.excess)
        estimate = self.link(score)
        return np.array([estimate, self.link(estimate - half_width), estimate + half_width])


@dataclass(frozen=True, eq=False)
class Classifier(Predictor):
    threshold: float

    def link(self, score: Array) -> Array:
        return sigmoid(score)

    def predict(self, rows: Rows) -> Array:
        """A gap could hold any value in its spread, so the probability is averaged over that."""
        probability = super().predict(rows)
        if rows.has_gaps:
            holed = np.flatnonzero(rows.spread.any(axis=1))
            # Seven draws in a rank-1 lattice: each factor visits all seven septiles, stepping
            # at its own pace, so that two gaps are not always high or low together.
            lattice = np.outer(np.arange(7), np.arange(len(self.factors)) % 6 + 1) + 3
            draws = rows.filled[holed] + SEPTILES[lattice % 7][:, None] * rows.spread[holed]
            draws = self.factors.clip(draws).reshape(-1, len(self.factors))
            excess = np.tile(rows.excess[holed], (7, 1))
            probability[holed] = self.answer(draws, excess).reshape(7, -1).mean(axis=0)
        return probability

    def alarms(self, probability: Array) -> Mask:
        """Judged on the digits that a reply shows, so the two never disagree."""
        return probability.round(PROBABILITY_DECIMALS) >= self.threshold
