"""What every search shares: the unit box, the budget and the best point so far."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from firedamp_models.arrays import Array

Objective: TypeAlias = Callable[[Array], ArrayLike]
POPULATION = 30
WORST = 1e300  # stands for a failed evaluation, and unlike inf can be subtracted


@dataclass(frozen=True)
class Result:
    x: Array
    value: float
    evaluations: int
    history: Array  # the best value after each evaluation


class Search(Protocol):
    def __call__(
        self,
        objective: Objective,
        bounds: ArrayLike,
        *,
        budget: int,
        rng: Generator,
        population: int = POPULATION,
    ) -> Result: ...


class Run:
    """The papers count iterations; their schedules here follow the share of budget spent."""

    def __init__(self, objective: Objective, bounds: ArrayLike, budget: int) -> None:
        box = np.asarray(bounds, dtype=float)
        if box.ndim != 2 or box.shape[1] != 2 or not (box[:, 0] <= box[:, 1]).all():
            raise ValueError("bounds must be a (d, 2) array of lows and highs")
        if budget < 1:
            raise ValueError("budget must be at least 1")
        self._objective, self._budget, (self._low, self._high) = objective, budget, box.T
        self._values: list[float] = []
        self.dimensions = len(box)
        self.best, self.best_value = np.full(len(box), 0.5), np.inf

    @property
    def progress(self) -> float:
        return len(self._values) / self._budget

    def evaluate(self, points: Array) -> Array:
        """Values of points in the unit box. Points past the budget count as the worst."""
        values = np.full(len(points), WORST)
        if count := min(len(points), self._budget - len(self._values)):
            found = np.asarray(self._objective(self._scaled(points[:count])), dtype=float)
            values[:count] = np.fmin(found, WORST)
            self._values += values[:count].tolist()
            if values.min() < self.best_value:
                self.best, self.best_value = points[values.argmin()].copy(), float(values.min())
        return values

    def _scaled(self, points: Array) -> Array:
        return np.minimum(self._low + points * (self._high - self._low), self._high)

    def result(self) -> Result:
        history = np.minimum.accumulate(self._values)
        return Result(self._scaled(self.best), self.best_value, len(history), history)


def strategy(explore: Callable[[Run, Generator, int], None]) -> Search:
    """Give the public signature to a function that spends a run's budget."""

    def search(
        objective: Objective,
        bounds: ArrayLike,
        *,
        budget: int,
        rng: Generator,
        population: int = POPULATION,
    ) -> Result:
        if population < 2:
            raise ValueError("population must be at least 2")
        run = Run(objective, bounds, budget)
        explore(run, rng, population)
        return run.result()

    for name in ("__module__", "__name__", "__qualname__", "__doc__"):
        setattr(search, name, getattr(explore, name))
    return search
