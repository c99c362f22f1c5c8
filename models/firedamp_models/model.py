"""A model: a fitted predictor and the card that says what it is and how far to trust it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from firedamp_models.fields import Task
from firedamp_models.predictor import Classifier, Regressor

Card: TypeAlias = dict[str, Any]  # plain JSON; docs/models.md lists its keys


@dataclass(frozen=True, eq=False)
class Model:
    card: Card
    predictor: Regressor | Classifier

    @cached_property
    def task(self) -> Task:
        return Task(self.card["task"])

    @cached_property
    def identity(self) -> dict[str, Any]:
        return {key: self.card[key] for key in ("name", "version", "demo")}

    @cached_property
    def caveats(self) -> list[str]:
        """Warning codes for every reply. A model with any of them never clears a location."""
        codes = {"demo": "demo_model", "synthetic": "synthetic_data", "no_skill": "no_skill"}
        return [code for key, code in codes.items() if self.card[key]]
