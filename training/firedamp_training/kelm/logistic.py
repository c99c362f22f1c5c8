"""A logistic KELM: Newton's method, in which each step is a weighted ordinary KELM."""

from collections.abc import Callable

import numpy as np

from firedamp_models.arrays import Array, sigmoid

LONGEST_STEP = 3.0
SETTLED = 0.01


def curvature(log_odds: Array) -> Array:
    probability = sigmoid(log_odds)
    return np.maximum(probability * (1 - probability), 1e-6)


def log_loss(log_odds: Array, labels: Array) -> float:
    return float(np.logaddexp(0, (1 - 2 * labels) * log_odds).sum())


def find_mode(fit: Callable[[Array, Array], Array], labels: Array, start: Array) -> Array:
    """The most probable log-odds. `fit(targets, noise)` gives fitted scores."""
    scores = start
    for _ in range(40):
        noise = 1 / curvature(scores)
        step = fit(scores + (labels - sigmoid(scores)) * noise, noise) - scores
        longest = np.abs(step).max()
        scores = scores + step * LONGEST_STEP / max(longest, LONGEST_STEP)
        if longest < SETTLED:
            break
    return scores
