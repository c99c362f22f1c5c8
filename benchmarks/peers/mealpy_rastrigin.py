"""mealpy's optimisers on Rastrigin's function, scored on their first `budget` evaluations."""

import json
import sys

import numpy as np
from mealpy import GA, HHO, PSO, FloatVar

optimum, box, runs, budget = json.load(sys.stdin)


def best(optimiser, seed):
    seen = []

    def objective(point):
        x = point - np.array(optimum)
        seen.append(20 + (x**2 - 10 * np.cos(2 * np.pi * x)).sum())
        return seen[-1]

    problem = {"obj_func": objective, "bounds": FloatVar(*zip(*box, strict=True)), "log_to": None}
    optimiser(epoch=budget // 30, pop_size=30).solve(problem | {"minmax": "min"}, seed=seed)
    return min(seen[:budget])


optimisers = {"GA": GA.BaseGA, "PSO": PSO.OriginalPSO, "HHO": HHO.OriginalHHO}
print(json.dumps({f"mealpy {k}": [best(o, s) for s in range(runs)] for k, o in optimisers.items()}))
