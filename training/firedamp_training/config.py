"""What a user may choose about a training."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeAlias

Progress: TypeAlias = Callable[[int, int], None]  # jobs done, jobs in all


class Method(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


@dataclass(frozen=True)
class SearchBudget:
    """A search may spend population × iterations evaluations. None takes the method's own."""

    population: int | None = None
    iterations: int | None = None

    def limits(self, population: int, iterations: int) -> dict[str, int]:
        population = self.population or population
        return {"population": population, "budget": population * (self.iterations or iterations)}


@dataclass(frozen=True)
class TrainingConfig:
    method: Method = Method.DEFAULT
    budget: SearchBudget = field(default_factory=SearchBudget)
    seed: int = 0
    # For the benchmark's ablations: a name in `SEARCHES` or "none", and miceforest's trees.
    search: str | None = None
    forests: bool = True


@dataclass(frozen=True)
class CrossValidationConfig:
    """`repeats` rounds of `folds` folds, or of one 8:2 split each if `holdout`."""

    folds: int | None = None  # None: ten on a small table, else five. 0: none.
    repeats: int = 1
    holdout: bool = False
