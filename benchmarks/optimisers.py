"""The gas-content paper's Rastrigin test: 20 runs of 10,000 evaluations for each optimiser.

python -m benchmarks.optimisers
"""

import numpy as np
import pandas as pd
from scipy.optimize import differential_evolution

from benchmarks.peers import run_in
from firedamp_training.search import SEARCHES

RUNS, BUDGET = 20, 10_000
# The optimum and the box. Moved, the optimum is at neither the origin nor the box's centre.
PLACES = {"centred": ([0, 0], [[-5, 5], [-5, 5]]), "moved": ([13.3, -7.7], [[10, 20], [-15, -5]])}


def rastrigin(optimum):
    def objective(points):
        x = points - np.array(optimum)
        return 20 + (x**2 - 10 * np.cos(2 * np.pi * x)).sum(axis=-1)  # (1)

    return objective


PROBLEMS = {name: (rastrigin(optimum), np.array(box)) for name, (optimum, box) in PLACES.items()}


def values(place):
    objective, box = PROBLEMS[place]

    def runs(search):
        return [search(np.random.default_rng(seed)) for seed in range(RUNS)]

    def evolve(rng):
        generations = BUDGET // 30 - 1  # SciPy's population is 15 for each dimension
        return differential_evolution(
            objective, box, maxiter=generations, tol=0, polish=False, rng=rng
        )

    return {
        **{
            name: runs(lambda rng, s=search: s(objective, box, budget=BUDGET, rng=rng).value)
            for name, search in SEARCHES.items()
        },
        "random search": runs(lambda rng: objective(rng.uniform(*box.T, (BUDGET, 2))).min()),
        "SciPy differential evolution": runs(lambda rng: evolve(rng).fun),
        **run_in("mealpy", "mealpy_rastrigin.py", [*PLACES[place], RUNS, BUDGET]),
    }


if __name__ == "__main__":
    tables = {place: pd.DataFrame(values(place)).agg(["mean", "median"]).T for place in PLACES}
    print(pd.concat(tables, axis=1).to_string(float_format="{:.1e}".format))
