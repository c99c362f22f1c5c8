"""How far an answer could move if the imputed values were measured, or a factor were safer."""

import numpy as np

from firedamp_models.arrays import Array, Indices, Mask, chunks
from firedamp_models.inference.factors import Factors
from firedamp_models.inference.predictor import Classifier, Predictor
from firedamp_models.inference.rows import Rows

STEPS = 17
STARTS = 32


def answer_ranges(
    predictor: Predictor, rows: Rows, among: Indices, ranges: tuple[Array, Array]
) -> tuple[Array, Array]:
    """The lowest and highest answer (rows, factors) as each gap alone crosses its range."""
    factors = predictor.factors
    low, high = np.full((2, len(among), len(factors)), np.nan)
    for factor in np.flatnonzero(rows.gaps[among].any(axis=0)).tolist():
        incomplete = np.flatnonzero(rows.gaps[among, factor])
        for chunk in chunks(len(incomplete), STEPS):
            at, of = incomplete[chunk], among[incomplete[chunk]]
            values = _grid(factors, factor, *(factors.clip(end[of]) for end in ranges))
            scores = predictor.scores_along(rows.filled[of], factor, values)
            answers = predictor.link(scores + predictor.added_trend(rows.excess[of])[:, None])
            low[at, factor], high[at, factor] = answers.min(axis=1), answers.max(axis=1)
    return low, high


def answers_if_measured(predictor: Predictor, rows: Rows) -> tuple[Array, Array]:
    """The lowest and highest answer (rows, factors) that measuring each gap could give.

    Each value is asked anew, since it also changes what the row's other gaps are filled with.
    """
    factors, (lows, highs) = predictor.factors, rows.ranges
    low, high = np.full((2, *rows.x.shape), np.nan)
    for factor in np.flatnonzero(rows.gaps.any(axis=0)).tolist():
        incomplete = np.flatnonzero(rows.gaps[:, factor])
        for at in (incomplete[chunk] for chunk in chunks(len(incomplete), STEPS * len(factors))):
            values = _grid(factors, factor, lows[at], highs[at])
            x = np.repeat(rows.x[at], values.shape[1], axis=0)
            x[:, factor] = values.ravel()
            answers = predictor.predict(predictor.transform(x)).reshape(values.shape)
            slack = np.zeros(answers.shape)
            if not factors.is_category[factor]:  # fills jump, so a peak may hide between two steps
                slack = _curvature(answers) * (rows.gaps[at].sum(axis=1, keepdims=True) > 1)
            low[at, factor] = (answers - slack).min(axis=1)
            high[at, factor] = (answers + slack).max(axis=1)
    least, most = predictor.link(np.array([-np.inf, np.inf]))
    return low.clip(least, most), high.clip(least, most)


def _curvature(values: Array) -> Array:
    return np.pad(np.abs(np.diff(values, 2)), ((0, 0), (1, 1)), mode="edge")


def highest_over_gaps(classifier: Classifier, rows: Rows, among: Indices) -> Array:
    """The highest probability for any values that a row's gaps could have."""
    return _highest(classifier, rows, among, *_possible(rows, among), rows.gaps[among])


def highest_over_safer_twins(classifier: Classifier, rows: Rows, among: Indices) -> Array:
    """The same, with each factor that has a dangerous side also free to be any safer."""
    factors, (low, high) = rows.factors, _possible(rows, among)
    low = np.where(factors.side > 0, np.minimum(low, factors.low), low)
    high = np.where(factors.side < 0, np.maximum(high, factors.high), high)
    return _highest(classifier, rows, among, low, high, rows.gaps[among] | (factors.side != 0))


def _possible(rows: Rows, among: Indices) -> tuple[Array, Array]:
    return rows.imputer.possible_ranges(rows.filled[among], rows.spread[among])


def _highest(
    classifier: Classifier, rows: Rows, among: Indices, low: Array, high: Array, free: Mask
) -> Array:
    """Over a box. A factor outside the kernel adds its own curve, whose highest point is found
    exactly; for a monotone one that is its dangerous end. Only the kernel's need a search."""
    factors, kelm = rows.factors, classifier.kelm
    corner = np.where(factors.side < 0, low, high)
    excess = rows.excess[among] + (corner - factors.clip(corner)) / factors.span
    low, high, worst = factors.clip(low), factors.clip(high), rows.filled[among]
    in_kernel = np.zeros(len(factors), dtype=bool)
    for term in kelm.terms:
        in_kernel[term.factors] = True
    for factor in np.flatnonzero(free.any(axis=0) & ~in_kernel).tolist():
        at = np.flatnonzero(free[:, factor])
        worst[at, factor] = peak(classifier, factor, low[at], high[at])
    scores, free = classifier.score(worst), free & in_kernel
    searched = np.flatnonzero(free.any(axis=1))
    for at in (searched[chunk] for chunk in chunks(len(searched), STARTS)):
        scores[at] = _ascend(classifier, worst[at], low[at], high[at], free[at])
    return classifier.link(scores + classifier.added_trend(excess))


def peak(predictor: Predictor, factor: int, low: Array, high: Array) -> Array:
    """A piecewise-linear curve peaks at a knot or at an end of the range."""
    factors, kelm = predictor.factors, predictor.kelm
    own = kelm.knots // 2 == factor
    knots = (kelm.knots[own] - 2 * factor) * factors.span[factor] + factors.low[factor]
    if levels := factors.each[factor].levels:
        return np.full(len(low), float(kelm.effects[own][: len(levels)].argmax()))
    values = knots.clip(low[:, factor, None], high[:, factor, None])
    highest = np.interp(values, knots, kelm.effects[own]).argmax(axis=1)
    return values[np.arange(len(values)), highest]


def _grid(factors: Factors, factor: int, low: Array, high: Array) -> Array:
    """Values (rows, k) that span a range; for a category, every level."""
    if levels := factors.each[factor].levels:
        return np.tile(np.arange(float(len(levels))), (len(low), 1))
    return np.linspace(low[:, factor], high[:, factor], STEPS, axis=1)


def _ascend(predictor: Predictor, worst: Array, low: Array, high: Array, free: Mask) -> Array:
    """Start from the worst of points spread over the box, then ascend one factor at a time."""
    several = free.sum(axis=1) > 1
    if several.any():
        worst[several] = _worst_start(predictor, *(a[several] for a in (worst, low, high, free)))
    highest, slack = predictor.score(worst), np.zeros(free.shape)
    for moving in (free, free & several[:, None]):
        for factor in np.flatnonzero(moving.any(axis=0)).tolist():
            at = np.flatnonzero(moving[:, factor])
            values = _grid(predictor.factors, factor, low[at], high[at])
            scores = predictor.scores_along(worst[at], factor, values)
            if not predictor.factors.is_category[factor]:
                # Where the scores bend, a peak as high as the bend may hide between two steps.
                slack[at, factor] = (scores + _curvature(scores)).max(axis=1) - scores.max(axis=1)
            higher = scores.max(axis=1) > highest[at]
            worst[at[higher], factor] = values[higher, scores[higher].argmax(axis=1)]
            highest[at[higher]] = scores[higher].max(axis=1)
    return highest + slack.sum(axis=1)


def _worst_start(predictor: Predictor, fixed: Array, low: Array, high: Array, free: Array) -> Array:
    factors = predictor.factors
    # Fixed points, stretched so that half of their coordinates land on a range's ends.
    # RandomState, unlike Generator, promises the same stream in every NumPy.
    fractions = np.random.RandomState(0).uniform(-0.5, 1.5, (STARTS - 1, len(factors))).clip(0, 1)
    fractions = np.vstack([fractions, factors.side >= 0])  # and the dangerous corner
    numbers = low[:, None] + fractions * (high - low)[:, None]
    points = np.where(factors.is_category, np.rint(fractions * (factors.high - 1)), numbers)
    points = np.where(free[:, None], points, fixed[:, None])
    scores = predictor.score(points.reshape(-1, len(factors))).reshape(len(fixed), STARTS)
    return points[np.arange(len(fixed)), scores.argmax(axis=1)]
