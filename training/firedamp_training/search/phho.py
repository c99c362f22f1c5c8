"""PHHO: Harris hawks that start on a piecewise chaotic orbit (section 3.3)."""

import numpy as np
from numpy.random import Generator

from firedamp_models.arrays import Array
from firedamp_training.search.hho import hunt
from firedamp_training.search.run import Run, strategy

P = 0.4  # the paper gives no value


@strategy
def phho(run: Run, rng: Generator, population: int) -> None:
    """Harris hawks optimisation from a chaotic first population."""
    hawks = [rng.random(run.dimensions)]
    while len(hawks) < population:
        hawks.append(piecewise_map(hawks[-1]))
    hunt(run, rng, np.array(hawks))


def piecewise_map(x: Array) -> Array:
    """Equation 13. Its upper two pieces mirror the lower two."""
    folded = np.minimum(x, 1 - x)
    return np.where(folded < P, folded / P, (folded - P) / (0.5 - P))
