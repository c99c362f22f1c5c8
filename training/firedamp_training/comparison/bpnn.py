"""GASA-BPNN (section 2.2). scikit-learn's network takes no starting weights, so this is NumPy."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from firedamp_models.arrays import Array, sigmoid
from firedamp_training.config import SearchBudget
from firedamp_training.search import gasa

HIDDEN = 12
EPOCHS = 800
POPULATION, ITERATIONS = 50, 20
# The paper names these without values; they are the usual ones.
RATE, SPEED_UP, SLOW_DOWN = 0.1, 1.05, 0.7


def fit_bpnn(x: Array, y: Array, budget: SearchBudget, rng: Generator) -> Callable[[Array], Array]:
    """Factors and target are min-max scaled."""
    bounds = [(-1, 1)] * (HIDDEN * (x.shape[1] + 2) + 1)  # 97 weights for six factors
    found = gasa(
        lambda members: [_error_and_slope(weights, x, y)[0] for weights in members],
        bounds,
        rng=rng,
        **budget.limits(POPULATION, ITERATIONS),
    )
    weights, rate = found.x, RATE
    error, slope = _error_and_slope(weights, x, y)
    for _ in range(EPOCHS):
        trial = weights - rate * slope
        trial_error, trial_slope = _error_and_slope(trial, x, y)
        if trial_error < error:  # (5); a step that raises the error is taken back
            weights, error, slope, rate = trial, trial_error, trial_slope, rate * SPEED_UP
        else:
            rate *= SLOW_DOWN
    return lambda new: _forward(weights, new)[0]


def _forward(weights: Array, x: Array) -> tuple[Array, Array]:
    inner, outer = weights[: -HIDDEN - 1].reshape(-1, HIDDEN), weights[-HIDDEN - 1 :]
    hidden = sigmoid(x @ inner[:-1] + inner[-1])  # (3)
    return hidden @ outer[:-1] + outer[-1], hidden  # (4)


def _error_and_slope(weights: Array, x: Array, y: Array) -> tuple[float, Array]:
    output, hidden = _forward(weights, x)
    miss = 2 * (output - y) / len(y)
    back = np.outer(miss, weights[-HIDDEN - 1 : -1]) * hidden * (1 - hidden)
    slope = [(x.T @ back).ravel(), back.sum(axis=0), miss @ hidden, [miss.sum()]]
    return float(np.mean((output - y) ** 2)), np.concatenate(slope)
