"""From held-out scores to intervals, probabilities and the alarm threshold."""

import math
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from firedamp_models.arrays import Array, chunks
from firedamp_models.inference.intervals import Intervals
from firedamp_models.inference.predictor import PROBABILITY_DECIMALS
from firedamp_training.dataset import Dataset
from firedamp_training.kelm.fitted import FittedKelm
from firedamp_training.kelm.logistic import log_loss

CATCH = 0.95
HIGHEST_THRESHOLD = 0.5
MOST_SCORES = 5000
# The parameters were tuned on every row, so held-out errors run low by about this many rows' worth.
TUNED_ROWS = 3.0
SHAPE_SPREADS = np.array([3.0, 0.5, 0.2, 1.0])  # priors of level, slope, curve and novelty


def fit_intervals(
    dataset: Dataset, fitted: FittedKelm, imputation_std: Array, sensitivity: Array
) -> Intervals:
    """Learn how errors grow with the estimate and with novelty, then rank what is left."""
    errors = np.abs(dataset.y - fitted.held_out)
    unit = errors.mean() + 1e-12 * (1 + np.abs(dataset.y).max())
    lowest, highest = np.quantile(fitted.held_out, [0.01, 0.99])
    grid = np.linspace(lowest, highest, 17)
    powers = np.vander((grid - fitted.held_out.mean()) / (dataset.y.std() + unit), 3, True)
    similarity = _held_out_similarity(dataset, fitted)

    def shaped(shape: Array) -> tuple[Intervals, Array]:
        variances = unit**2 * np.exp(powers @ shape[:3])
        intervals = Intervals(grid, variances, math.exp(shape[3]), sensitivity, errors)
        return intervals, intervals.scale(fitted.held_out, similarity, imputation_std)

    def misfit(shape: Array) -> float:
        scale = shaped(shape)[1]
        laplace = (errors / scale + np.log(scale / unit)).sum()
        return laplace + ((shape / SHAPE_SPREADS) ** 2).sum() / 2

    intervals, scale = shaped(minimize(misfit, np.zeros(4), bounds=[(-4, 4)] * 4).x)
    scores = np.sort(errors / scale) * (1 + TUNED_ROWS / len(dataset))
    return replace(intervals, scores=scores[:: -math.ceil(len(scores) / MOST_SCORES)][::-1].copy())


def _held_out_similarity(dataset: Dataset, fitted: FittedKelm) -> Array:
    kelm, similarity = fitted.kelm, np.empty(len(dataset))
    places = np.interp(dataset.factors.along_axis(dataset.x), kelm.knots, kelm.places)
    for rows in chunks(len(dataset), kelm.kernel.cells_per_row):
        others = dataset.groups[rows, None] != dataset.groups[fitted.centres]
        similarity[rows] = (kelm.kernel(places[rows]) * others).max(axis=1)
    return similarity


def calibrate_odds(fitted: FittedKelm, labels: Array) -> FittedKelm:
    """Platt's scaling on held-out scores. Its slope stays positive, so no ranking is reversed."""
    base = math.log(labels.mean() / (1 - labels.mean()))

    def misfit(line: Array) -> float:
        log_odds = line[0] * (fitted.held_out - base) + base + line[1]
        return log_loss(log_odds, labels) + 2 * ((line - [1, 0]) ** 2).sum()

    slope, shift = minimize(misfit, [1, 0], bounds=[(0.01, None), (None, None)]).x
    return fitted.rescaled(slope, (1 - slope) * base + shift)


def alarm_threshold(outburst_probabilities: Array) -> float:
    """The highest threshold that a new outburst should reach 95 times in 100."""
    ranked = np.sort(outburst_probabilities)
    missable = max(0, math.floor(round((1 - CATCH) * (len(ranked) + 1), 9)) - 1)
    steps = 10**PROBABILITY_DECIMALS
    return min(HIGHEST_THRESHOLD, math.floor(ranked[missable] * steps) / steps)
