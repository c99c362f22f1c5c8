"""Simulated annealing.

The paper starts at T = 100 and cools by 0.98 after every 60 steps, which would take millions of
evaluations inside GASA. Here cooling spans the budget, from the spread of the first values, so
that the objective's units do not matter.
"""

import numpy as np
from numpy.random import Generator

from firedamp_models.arrays import Array
from firedamp_training.search.run import WORST, Run, strategy

FINAL_COOLING = 1e-6
FINEST_STEP = 1e-5


@strategy
def sa(run: Run, rng: Generator, population: int) -> None:
    """One chain, from the best of `population` random points."""
    hottest = start_temperature(run.evaluate(rng.random((population, run.dimensions))))
    state, value = run.best[None], np.array([run.best_value])
    while run.progress < 1:
        state, value = anneal(run, rng, state, value, hottest)


def start_temperature(values: Array) -> float:
    valid = values[values < WORST]
    return float(np.median(valid) - valid.min()) if len(valid) else 1.0


def anneal(
    run: Run, rng: Generator, states: Array, values: Array, hottest: float
) -> tuple[Array, Array]:
    """One Metropolis step for each state: steps 7 and 8."""
    # The paper names no perturbation. Step sizes are spread over every scale still in play,
    # so a cold chain can both settle and leap to the next basin.
    size = 0.3 * FINEST_STEP ** (run.progress * rng.random((len(states), 1)))
    moved = rng.random(states.shape) < 0.5
    moved[np.arange(len(states)), rng.integers(run.dimensions, size=len(states))] = True
    trials = np.clip(states + moved * size * rng.standard_normal(states.shape), 0, 1)
    temperature = hottest * FINAL_COOLING**run.progress
    trial_values = run.evaluate(trials)
    accepted = trial_values - values <= temperature * rng.exponential(size=len(states))
    return np.where(accepted[:, None], trials, states), np.where(accepted, trial_values, values)
