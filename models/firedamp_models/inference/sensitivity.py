"""How far an answer could move if the imputed values were measured."""

import numpy as np

from firedamp_models.arrays import Array, Indices, chunks
from firedamp_models.inference.predictor import Predictor, Rows

STEPS = 17
STARTS = 32


def answer_ranges(predictor: Predictor, rows: Rows, among: Indices) -> tuple[Array, Array]:
    """The lowest and highest answer (rows, factors) as each gap alone crosses its range."""
    low, high = np.full((2, len(among), len(predictor.factors)), np.nan)
    for factor in np.flatnonzero(rows.gaps[among].any(axis=0)).tolist():
        holed = np.flatnonzero(rows.gaps[among, factor])
        for chunk in chunks(len(holed), STEPS):
            at = holed[chunk]
            values = predictor.possible_values(rows, among[at], factor, STEPS)
            filled, excess = rows.filled[among[at]], rows.excess[among[at]]
            answers = predictor.link(predictor.scores_along(filled, excess, factor, values))
            low[at, factor], high[at, factor] = answers.min(axis=1), answers.max(axis=1)
    return low, high


def highest_answer(predictor: Predictor, rows: Rows, among: Indices) -> Array:
    """The highest answer anywhere in the ranges of a row's gaps, erring high."""
    parts = (_ascend(predictor, rows, among[chunk]) for chunk in chunks(len(among), STARTS))
    return predictor.link(np.concatenate(list(parts)))


def _ascend(predictor: Predictor, rows: Rows, among: Indices) -> Array:
    """Start from the worst of points spread over the ranges, then ascend one gap at a time."""
    gaps, excess, worst = rows.gaps[among], rows.excess[among], rows.filled[among]
    several = gaps.sum(axis=1) > 1
    if several.any():
        worst[several] = _worst_start(predictor, rows, among[several])
    highest = predictor.score(worst)[0] + predictor.rise(excess)
    slack = np.zeros(gaps.shape)
    for climbing in (gaps, gaps & several[:, None]):
        for factor in np.flatnonzero(climbing.any(axis=0)).tolist():
            at = np.flatnonzero(climbing[:, factor])
            values = predictor.possible_values(rows, among[at], factor, STEPS)
            scores = predictor.scores_along(worst[at], excess[at], factor, values)
            if not predictor.factors.is_category[factor]:
                # Where the scores bend, a peak as high as the bend may hide between two steps.
                curvature = np.pad(np.abs(np.diff(scores, 2)), ((0, 0), (1, 1)), mode="edge")
                slack[at, factor] = (scores + curvature).max(axis=1) - scores.max(axis=1)
            higher = scores.max(axis=1) > highest[at]
            worst[at[higher], factor] = values[higher, scores[higher].argmax(axis=1)]
            highest[at[higher]] = scores[higher].max(axis=1)
    return highest + slack.sum(axis=1)


def _worst_start(predictor: Predictor, rows: Rows, among: Indices) -> Array:
    factors = predictor.factors
    # Fixed points, stretched so that half of their coordinates land on a range's ends.
    # RandomState, unlike Generator, promises the same stream in every NumPy.
    fractions = np.random.RandomState(0).uniform(-0.5, 1.5, (STARTS - 1, len(factors))).clip(0, 1)
    fractions = np.vstack([fractions, factors.side >= 0])  # and the dangerous corner
    low, high = (end[among, None] for end in rows.ranges)
    points = np.where(
        factors.is_category, np.rint(fractions * (factors.high - 1)), low + fractions * (high - low)
    )
    points = np.where(rows.gaps[among, None], points, rows.filled[among, None])
    scores = predictor.score(points.reshape(-1, len(factors)))[0].reshape(len(among), STARTS)
    return points[np.arange(len(among)), scores.argmax(axis=1)]
