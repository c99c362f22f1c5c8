"""The genetic algorithm."""

import numpy as np
from numpy.random import Generator

from firedamp_models.arrays import Array
from firedamp_training.search.run import Run, strategy

CROSSOVER = 0.7
# The paper's 0.005 suits a network's 97 genes; with two genes almost nothing would mutate.
MUTATIONS_PER_CHILD = 0.5
NON_UNIFORMITY = 0.8  # q


@strategy
def ga(run: Run, rng: Generator, population: int) -> None:
    """Roulette selection, arithmetic crossover and non-uniform mutation."""
    members = rng.random((population, run.dimensions))
    values = run.evaluate(members)
    while run.progress < 1:
        members, values = next_generation(run, rng, members, values)


def next_generation(run: Run, rng: Generator, members: Array, values: Array) -> tuple[Array, Array]:
    children = _mutate(_cross(_select(members, values, rng), rng), run.progress, rng)
    values = run.evaluate(children)
    # Not in the paper: the best so far replaces the worst child, or roulette could lose it.
    worst = values.argmax()
    children[worst], values[worst] = run.best, run.best_value
    return children, values


def _select(members: Array, values: Array, rng: Generator) -> Array:
    """Step 12. Fitness is by rank, as the paper's 1/MSE has no meaning for negative values."""
    fitness = len(values) - values.argsort().argsort()
    return members[rng.choice(len(members), len(members), p=fitness / fitness.sum())]


def _cross(parents: Array, rng: Generator) -> Array:
    pairs = len(parents) // 2
    first, second = parents[:pairs], parents[pairs : 2 * pairs]
    share = np.where(rng.random((pairs, 1)) < CROSSOVER, rng.random((pairs, 1)), 1.0)
    return np.vstack([
        share * first + (1 - share) * second,  # (6)
        share * second + (1 - share) * first,
        parents[2 * pairs :],
    ])  # fmt: skip


def _mutate(genes: Array, progress: float, rng: Generator) -> Array:
    chosen, upward, r = rng.random((3, *genes.shape))
    reach = 1 - r ** ((1 - progress) ** NON_UNIFORMITY)
    mutated = np.where(upward <= 0.5, genes + (1 - genes) * reach, genes - genes * reach)  # (7)
    return np.where(chosen < MUTATIONS_PER_CHILD / genes.shape[1], mutated, genes)
