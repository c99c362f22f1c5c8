"""What either method hands on, and the effort it was allowed."""

from dataclasses import dataclass, replace
from typing import Any, Self

from firedamp_models.arrays import Array, Indices
from firedamp_models.kelm import Kelm


@dataclass(frozen=True)
class Effort:
    """A search may spend population × iterations evaluations. None takes the method's own."""

    population: int | None = None
    iterations: int | None = None

    def limits(self, population: int, iterations: int) -> dict[str, int]:
        population = self.population or population
        return {"population": population, "budget": population * (self.iterations or iterations)}


@dataclass(frozen=True, eq=False)
class Fitted:
    kelm: Kelm
    held_out: Array  # each row's score from the other groups, in closed form
    centres: Indices  # the rows that the kernel is centred on
    tuning: dict[str, Any]  # for the model card

    def rescaled(self, scale: float, shift: float) -> Self:
        kelm = self.kelm.rescaled(scale, shift)
        return replace(self, kelm=kelm, held_out=self.held_out * scale + shift)
