"""A fitted KELM with its imputer, its intervals and its rules for out-of-domain rows."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from firedamp_models.arrays import Array, Indices, Mask, sigmoid
from firedamp_models.inference.auxiliary import AuxiliaryTrend, UnsampledSeams
from firedamp_models.inference.factors import Factors
from firedamp_models.inference.imputer import Imputer
from firedamp_models.inference.intervals import LEVEL, Clearance, Intervals
from firedamp_models.inference.kelm import Kelm
from firedamp_models.inference.rows import Rows

DECIMALS, PROBABILITY_DECIMALS = 3, 4
SEPTILES = np.array([-1.58, -0.8, -0.37, 0.0, 0.37, 0.8, 1.58])  # a normal's mean in each seventh
WIDENING = 1.0  # one training range beyond the edge, an interval is at least twice as wide


@dataclass(frozen=True, eq=False)
class Cases:
    """The training rows: first the reference rows, then any auxiliary ones."""

    names: tuple[str, ...]  # of the first rows
    x: Array  # the first reference rows, filled, which may be shown beside an answer
    measured: Array  # with its gaps
    target: Array
    relevance: Array  # weight of each factor in finding the most similar
    reference_rows: int

    @property
    def is_reference(self) -> Mask:
        """The rows of the kind of measurement that the model answers for."""
        return np.arange(len(self.target)) < self.reference_rows


@dataclass(frozen=True, eq=False)
class Predictor:
    imputer: Imputer
    kelm: Kelm
    extrapolation_slope: Array  # the score's rise over one training range toward danger; >= 0
    cases: Cases

    @cached_property
    def factors(self) -> Factors:
        return self.imputer.factors

    @property
    def cost(self) -> int:
        """The kernels' cells for one row."""
        return self.kelm.cost

    def transform(self, x: Array) -> Rows:
        return Rows(x, self.imputer)

    def added_trend(self, excess: Array) -> Array:
        """What a value past the training range adds: its trend, on the dangerous side only."""
        return np.maximum(excess * self.factors.side, 0.0) @ self.extrapolation_slope

    def score(self, filled: Array, nearest: Array | None = None) -> Array:
        return self.kelm.score(self.factors.along_axis(filled), nearest)

    def score_mixtures(self, filled: Array, other: Array, members: Mask) -> Array:
        """See `Kelm.score_mixtures`."""
        along_axis = self.factors.along_axis
        return self.kelm.score_mixtures(along_axis(filled), along_axis(other), members)

    def link(self, score: Array) -> Array:
        raise NotImplementedError

    def answer(self, filled: Array, excess: Array | None) -> Array:
        """The estimate or the probability at complete rows."""
        score = self.score(filled)
        return self.link(score if excess is None else score + self.added_trend(excess))

    def predict(self, rows: Rows) -> Array:
        return self.answer(rows.filled, rows.excess if rows.has_out_of_domain else None)

    def scores_along(self, filled: Array, factor: int, values: Array) -> Array:
        """Scores (rows, k) as one factor takes each of its row's `values` in turn."""
        trials = np.repeat(filled, values.shape[1], axis=0)
        trials[:, factor] = values.ravel()
        return self.score(trials).reshape(values.shape)


class Estimates(NamedTuple):
    value: Array
    lower: Array
    upper: Array
    scale: Array  # of each row's error

    def as_shown(self) -> "Estimates":
        """A limit is judged on the digits that a reply shows."""
        shown = np.array(self[:3]).round(DECIMALS)
        return Estimates(shown[0], shown[1], shown[2], self.scale)


@dataclass(frozen=True, eq=False)
class Regressor(Predictor):
    intervals: Intervals
    floor: float  # the target field's physical minimum, or -inf
    clearance: Clearance | None  # None in a model that was stored without held-out estimates
    trend: AuxiliaryTrend | None = None
    unsampled: UnsampledSeams | None = None
    _margins: dict[float, float] = field(default_factory=dict, init=False)

    @property
    def cost(self) -> int:
        return self.kelm.cost + (self.trend.kelm.cost if self.trend else 0)

    def transform(self, x: Array) -> Rows:
        return Rows(x, self.imputer, self.unsampled)

    def score(self, filled: Array, nearest: Array | None = None) -> Array:
        score = super().score(filled, nearest)
        return score + self.trend.score(filled) if self.trend else score

    def score_mixtures(self, filled: Array, other: Array, members: Mask) -> Array:
        scores = super().score_mixtures(filled, other, members)
        if self.trend:
            mixed = np.where(members[:, None], filled, other).reshape(-1, len(self.factors))
            scores += self.trend.score(mixed).reshape(scores.shape)
        return scores

    def link(self, score: Array) -> Array:
        return np.maximum(score, self.floor)

    def estimate(self, rows: Rows, level: float = LEVEL) -> Estimates:
        intervals, quantile = self.intervals, self.intervals.quantile(level)
        similarity = np.ones(len(rows.filled)) if intervals.novelty else None
        score = self.score(rows.filled, similarity)
        scale = intervals.scale(score, similarity, rows.imputation_std)
        if rows.has_out_of_domain:
            if self.unsampled:
                scale = np.hypot(scale, self.unsampled.doubt(rows.x))
            # Clipping a value leaves out whatever trend it had at the edge.
            at = rows.out_of_domain.nonzero()[0]
            beyond = np.abs(excess := rows.excess[at])
            widened = scale[at] * (1 + WIDENING * np.add.reduce(beyond, axis=1))
            trend = beyond @ (intervals.sensitivity * self.factors.span) / (quantile or 1.0)
            scale[at] = widened + trend
            score[at] += self.added_trend(excess)
        return self._bounded(score, scale, quantile)

    def estimate_at(self, complete: Array) -> Estimates:
        """For rows that are known to have no gap and to be in domain."""
        similarity = np.ones(len(complete)) if self.intervals.novelty else None
        score = self.score(complete, similarity)
        scale = self.intervals.scale(score, similarity, None)
        return self._bounded(score, scale, self.intervals.quantile(LEVEL))

    def _bounded(self, score: Array, scale: Array, quantile: float) -> Estimates:
        value, (down, up) = self.link(score), self.intervals.skew
        lower = self.link(value - scale * (quantile * down))
        return Estimates(value, lower, value + scale * (quantile * up), scale)

    def clears(self, estimates: Estimates, limit: float) -> Mask:
        """Whether a measurement at or over `limit` can be ruled out."""
        return self.highest(estimates, limit) < limit

    def highest(self, estimates: Estimates, limit: float) -> Array:
        """The highest measurement that a clearance at `limit` must allow for."""
        if limit not in self._margins:
            clearance = self.clearance or self._clearance_in_sample()
            self._margins[limit] = clearance.margin(limit, self.intervals.strict_bound())
        highest = estimates.value + self._margins[limit] * estimates.scale
        return np.maximum(highest, estimates.upper)

    def _clearance_in_sample(self) -> Clearance:
        own = self.estimate(self.transform(self.cases.measured))
        return Clearance(self.cases.target, own.value, own.scale)


@dataclass(frozen=True, eq=False)
class Classifier(Predictor):
    threshold: float

    def link(self, score: Array) -> Array:
        return sigmoid(score)

    @cached_property
    def is_monotone(self) -> bool:
        """Whether no factor can lower the score by growing more dangerous. Read off the arrays."""
        kelm, side = self.kelm, self.factors.side
        owner = (kelm.knots // 2).astype(np.intp)
        falls = (np.diff(kelm.effects) * side[owner[1:]] < -1e-12) & (np.diff(owner) == 0)
        in_kernel = kelm.level_slopes or any(side[term.factors].any() for term in kelm.terms)
        return not (falls.any() or in_kernel)

    def predict(self, rows: Rows) -> Array:
        """A gap could hold any value in its spread, so the probability is averaged over that."""
        probability = super().predict(rows)
        if rows.has_gaps:
            gap_rows: Indices = np.flatnonzero(rows.spread.any(axis=1))
            # Seven draws in a rank-1 lattice: each factor visits all seven septiles, stepping
            # at its own pace, so that two gaps are not always high or low together.
            lattice = np.outer(np.arange(7), np.arange(len(self.factors)) % 6 + 1) + 3
            draws = rows.filled[gap_rows] + SEPTILES[lattice % 7][:, None] * rows.spread[gap_rows]
            draws = self.factors.clip(draws).reshape(-1, len(self.factors))
            excess = np.tile(rows.excess[gap_rows], (7, 1)) if rows.has_out_of_domain else None
            probability[gap_rows] = self.answer(draws, excess).reshape(7, -1).mean(axis=0)
        return probability

    def alarms(self, probability: Array) -> Mask:
        """Judged on the digits that a reply shows, so the two never disagree."""
        return probability.round(PROBABILITY_DECIMALS) >= self.threshold
