"""Harris hawks optimisation (section 3.2).

As printed, the equations multiply positions by random numbers, which draws the hawks to the
origin: an optimum there is found by construction, and one elsewhere is found badly. Here the
origin is a random hawk, so no point of the box is favoured.
"""

import math

import numpy as np
from numpy.random import Generator

from firedamp_models.arrays import Array, Mask
from firedamp_training.search.run import Run, strategy

BETA = 1.5
LEVY_SIGMA = (
    math.gamma(1 + BETA)
    * math.sin(math.pi * BETA / 2)
    / (math.gamma((1 + BETA) / 2) * BETA * 2 ** ((BETA - 1) / 2))
) ** (1 / BETA)
LEVY_SCALE = 0.05  # of the box's width


@strategy
def hho(run: Run, rng: Generator, population: int) -> None:
    """Hawks explore, then besiege the prey in four ways as its energy falls."""
    hunt(run, rng, rng.random((population, run.dimensions)))


def hunt(run: Run, rng: Generator, hawks: Array) -> None:
    values = run.evaluate(hawks)
    while run.progress < 1:
        targets, diving = _targets(hawks, run.best, run.progress, rng)
        target_values = run.evaluate(targets)
        missed = diving & (target_values >= values)
        dives = np.clip(targets[missed] + _levy_flight(targets[missed].shape, rng), 0, 1)  # (8, 11)
        targets[missed], target_values[missed] = dives, run.evaluate(dives)
        moves = ~diving | (target_values < values)  # (9, 12)
        hawks[moves], values[moves] = targets[moves], target_values[moves]


def _targets(hawks: Array, prey: Array, progress: float, rng: Generator) -> tuple[Array, Mask]:
    """Where each hawk heads, and whether it dives: goes only if the place is better."""
    count = len(hawks)
    origin = hawks[rng.integers(count, size=count)]
    x, rabbit = hawks - origin, prey - origin
    other, mean = (
        hawks[rng.integers(count, size=count)] - origin,
        hawks.mean(axis=0) - origin,
    )  # (2)
    q, r, r1, r2, r3, jump = rng.random((6, count, 1))
    jump *= 2  # J
    energy = 2 * rng.uniform(-1, 1, (count, 1)) * (1 - progress)  # (3)
    exploring, soft, escaping = np.abs(energy) >= 1, np.abs(energy) >= 0.5, r < 0.5
    # A sign for each coordinate: with one for all, the |…| terms would move hawks diagonally only.
    energy = energy * rng.choice([-1, 1], hawks.shape)
    anywhere = rng.random(hawks.shape) - origin  # LB + r4 (UB - LB)
    moves = [
        (exploring & (q >= 0.5), other - r1 * np.abs(other - 2 * r2 * x)),  # (1), first case
        (exploring, rabbit - mean - r3 * anywhere),  # (1), second case
        (soft & ~escaping, rabbit - x - energy * np.abs(jump * rabbit - x)),  # (4, 5)
        (~soft & ~escaping, rabbit - energy * np.abs(rabbit - x)),  # (6)
        (soft & escaping, rabbit - energy * np.abs(jump * rabbit - x)),  # (7)
        (~soft & escaping, rabbit - energy * np.abs(jump * rabbit - mean)),  # (10)
    ]
    targets = np.select([case for case, _ in moves], [move for _, move in moves])
    return np.clip(origin + targets, 0, 1), (escaping & ~exploring).ravel()


def _levy_flight(shape: tuple[int, ...], rng: Generator) -> Array:
    """S × LF(D), by Mantegna's method."""
    u, v = rng.standard_normal((2, *shape))
    return rng.random(shape) * LEVY_SCALE * LEVY_SIGMA * u / np.abs(v) ** (1 / BETA)
