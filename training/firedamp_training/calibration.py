"""From held-out scores to intervals, probabilities and the alarm threshold."""

import math
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from firedamp_models.arrays import Array, chunks
from firedamp_models.intervals import Intervals
from firedamp_models.predictor import PROBABILITY_DECIMALS
from firedamp_training.kelm.fitted import Fitted
from firedamp_training.kelm.logistic import log_loss
from firedamp_training.sample import Sample

CATCH = 0.95
HIGHEST_THRESHOLD = 0.5
MOST_SCORES = 5000
# The parameters were tuned on every row, so held-out errors run low by about this many rows' worth.
TUNED_ROWS = 3.0
SHAPE_SPREADS = np.array([3.0, 0.5, 0.2, 1.0])  # priors of level, slope, curve and novelty


def fit_intervals(sample: Sample, fitted: Fitted, doubt: Array, sway: Array) -> Intervals:
    """Learn how errors grow with the estimate and with novelty, then rank what is left."""
    errors = np.abs(sample.y - fitted.held_out)
    unit = errors.mean() + 1e-12 * (1 + np.abs(sample.y).max())
    lowest, highest = np.quantile(fitted.held_out, [0.01, 0.99])
    grid = np.linspace(lowest, highest, 17)
    powers = np.vander((grid - fitted.held_out.mean()) / (sample.y.std() + unit), 3, True)
    nearness = _held_out_nearness(sample, fitted)

    def shaped(shape: Array) -> tuple[Intervals, Array]:
        variances = unit**2 * np.exp(powers @ shape[:3])
        intervals = Intervals(grid, variances, math.exp(shape[3]), sway, errors)
        return intervals, intervals.difficulty(fitted.held_out, nearness, doubt)

    def misfit(shape: Array) -> float:
        difficulty = shaped(shape)[1]
        laplace = (errors / difficulty + np.log(difficulty / unit)).sum()
        return laplace + ((shape / SHAPE_SPREADS) ** 2).sum() / 2

    intervals, difficulty = shaped(minimize(misfit, np.zeros(4), bounds=[(-4, 4)] * 4).x)
    scores = np.sort(errors / difficulty) * (1 + TUNED_ROWS / len(sample))
    return replace(intervals, scores=scores[:: -math.ceil(len(scores) / MOST_SCORES)][::-1].copy())


def _held_out_nearness(sample: Sample, fitted: Fitted) -> Array:
    kelm, nearness = fitted.kelm, np.empty(len(sample))
    places = np.interp(sample.factors.along_axis(sample.x), kelm.knots, kelm.places)
    for rows in chunks(len(sample), kelm.kernel.cells_per_row):
        others = sample.groups[rows, None] != sample.groups[fitted.centres]
        nearness[rows] = (kelm.kernel(places[rows]) * others).max(axis=1)
    return nearness


def calibrate_odds(fitted: Fitted, labels: Array) -> Fitted:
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
