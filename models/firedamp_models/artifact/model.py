"""A model: a fitted predictor and the card that says what it is and how far to trust it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from firedamp_models.artifact.card import Card
from firedamp_models.domain.headers import names_another_quantity
from firedamp_models.inference.predictor import Classifier, Regressor

MOST_IMPOSSIBLE = 0.05  # typing errors; a target with more impossible values is something else


@dataclass(frozen=True, eq=False)
class Model:
    card: Card
    predictor: Regressor | Classifier

    @cached_property
    def identity(self) -> dict[str, Any]:
        return {"name": self.card.name, "version": self.card.version, "demo": self.card.demo}

    @cached_property
    def caveats(self) -> list[str]:
        """Warning codes for every reply. A model with any of them never clears a location."""
        holding = {
            "demo_model": self.card.demo,
            "synthetic_data": self.card.synthetic,
            "no_skill": self.card.no_skill,
            "wrong_quantity": isinstance(self.predictor, Regressor) and self._of_another_quantity(),
        }
        of_sampling = self.card.sampling.caveats if self.card.sampling else []
        return [code for code, holds in holding.items() if holds] + of_sampling

    def _of_another_quantity(self) -> bool:
        field = self.card.task.target
        impossible = bool((~field.admits(self.predictor.cases.target)).mean() > MOST_IMPOSSIBLE)
        return impossible or names_another_quantity(self.card.target, field)
