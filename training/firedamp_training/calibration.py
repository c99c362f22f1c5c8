"""From held-out scores to intervals, probabilities and the alarm threshold."""

import math
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from firedamp_models.arrays import Array, Mask, chunks
from firedamp_models.inference.intervals import LEVEL, Clearance, Intervals
from firedamp_models.inference.predictor import PROBABILITY_DECIMALS
from firedamp_models.inference.rows import Rows
from firedamp_training.dataset import Dataset
from firedamp_training.kelm.fitted import FittedKelm
from firedamp_training.kelm.logistic import log_loss

RECALL = 0.95
HIGHEST_THRESHOLD = 0.5
MOST_SCORES = 5000
# The parameters were tuned on every row, so held-out errors are too small. They are scaled up by
# 1 + (TUNED_ROWS + tuning_size / 2) / rows.
TUNED_ROWS = 3.0
FEWEST_LOCATED = 5
SKEW_ROWS = 30.0
SHAPE_SPREADS = np.array([3.0, 0.5, 0.2, 1.0])  # priors of level, slope, curve and novelty


def fit_intervals(
    dataset: Dataset, fitted: FittedKelm, rows: Rows, sensitivity: Array
) -> tuple[Intervals, Clearance]:
    """Model each row's scale of error, then rank the held-out errors in units of that scale."""
    estimates, errors = fitted.held_out, dataset.y - fitted.held_out
    unit = np.abs(errors).mean() + 1e-12 * (1 + np.abs(dataset.y).max())
    grid = np.quantile(estimates, np.linspace(0.01, 0.99, 17))
    powers = np.vander((grid - estimates.mean()) / (dataset.y.std() + unit), 3, True)
    similarity, imputation_std = _held_out_similarity(dataset, fitted), rows.imputation_std

    def shaped(shape: Array) -> Intervals:
        variances, novelty = unit**2 * np.exp(powers @ shape[:3]), math.exp(shape[3])
        return Intervals(
            grid, variances, novelty * (similarity is not None), sensitivity, (1, 1), errors
        )

    def loss(shape: Array) -> float:
        scale = shaped(shape).scale(estimates, similarity, imputation_std)
        laplace = (np.abs(errors) / scale + np.log(scale / unit)).sum()
        return laplace + ((shape / SHAPE_SPREADS) ** 2).sum() / 2

    intervals = shaped(minimize(loss, np.zeros(4), bounds=[(-4, 4)] * 4).x)
    scale = intervals.scale(estimates, similarity, imputation_std)
    located: Mask = ~np.logical_or.reduce(rows.gaps[:, dataset.factors.coordinates], axis=1)
    if FEWEST_LOCATED <= located.sum() < len(located):
        intervals = _widened_for_located(intervals, np.abs(errors) / scale, located)
        scale = intervals.scale(estimates, similarity, imputation_std)
    down, up = _skew(errors / scale)
    scores = np.sort(np.where(errors < 0, -errors / down, errors / up) / scale)
    independent = math.sqrt(len(dataset) * (dataset.groups.max() + 1))  # between rows and groups
    scores *= 1 + (TUNED_ROWS + fitted.tuning_size / 2) / independent
    thinned = scores[:: -math.ceil(len(scores) / MOST_SCORES)][::-1].copy()
    intervals = replace(intervals, skew=(down, up), scores=thinned)
    return intervals, Clearance(dataset.y, estimates, scale)


def _widened_for_located(intervals: Intervals, scores: Array, located: Mask) -> Intervals:
    """Many rows without coordinates make intervals too narrow for located rows."""
    shortfall = scores[located].mean() / (scores[~located].mean() + 1e-12)
    return replace(intervals, variances=intervals.variances * np.clip(shortfall, 1, 3) ** 2)


def _skew(errors: Array) -> tuple[float, float]:
    """How far the two tails reach. A miss above is the worse one, so a few rows may lengthen the
    upper tail, while it takes many to shorten it."""
    low, high = np.quantile(errors, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    skew = (high + low) / (high - low) if high > low else 0.0
    prior_rows = SKEW_ROWS if skew < 0 else SKEW_ROWS / 3
    skew = float(np.clip(skew * len(errors) / (len(errors) + prior_rows), -0.6, 0.6))
    return 1 - skew, 1 + skew


def _held_out_similarity(dataset: Dataset, fitted: FittedKelm) -> Array | None:
    """To the nearest borehole of another group, for a model that knows where they are."""
    if not (spatial := fitted.kelm.spatial):
        return None
    places = spatial.places(dataset.factors.along_axis(dataset.x)[:, spatial.factors])
    similarity = np.empty(len(dataset))
    for rows in chunks(len(dataset), spatial.kernel.cells_per_row):
        others = dataset.groups[rows, None] != dataset.groups[fitted.centres]
        similarity[rows] = (spatial.kernel(places[rows]) * others).max(axis=1)
    return similarity


def calibrate_odds(fitted: FittedKelm, labels: Array) -> FittedKelm:
    """Platt's scaling on held-out scores. Its slope stays positive, so no ranking is reversed."""
    base = math.log(labels.mean() / (1 - labels.mean()))

    def loss(line: Array) -> float:
        log_odds = line[0] * (fitted.held_out - base) + base + line[1]
        return log_loss(log_odds, labels) + 2 * ((line - [1, 0]) ** 2).sum()

    slope, shift = minimize(loss, [1, 0], bounds=[(0.01, None), (None, None)]).x
    return fitted.rescaled(slope, (1 - slope) * base + shift)


def alarm_threshold(outburst_probabilities: Array) -> float:
    """The highest threshold that a new outburst should reach 95 times in 100."""
    ranked = np.sort(outburst_probabilities)
    missable = math.floor(round((1 - RECALL) * (len(ranked) + 1), 9)) - 1
    threshold = ranked[max(0, missable)]
    if missable < 1:
        # With few outbursts, over 5% of new ones may score under the lowest. Bound that share at
        # 95% confidence, and lower the threshold as if it were proportional to the odds.
        cut = (1 - RECALL) / (1 - 0.05 ** (1 / len(ranked)))
        threshold = cut * threshold / (1 - threshold + cut * threshold)
    steps = 10**PROBABILITY_DECIMALS
    return min(HIGHEST_THRESHOLD, math.floor(threshold * steps) / steps)
