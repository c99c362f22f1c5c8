"""A model: a fitted predictor and the card that says what it is and how far to trust it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from firedamp_models.fields import Task
from firedamp_models.headers import names_another_quantity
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
        found = [code for key, code in codes.items() if self.card[key]]
        return found + ["wrong_quantity"] * self._learned_another_quantity

    @property
    def _learned_another_quantity(self) -> bool:
        """A limit applies to its own quantity alone."""
        if self.task is Task.OUTBURST:
            return False
        field, target = self.task.target, self.card.get("target") or self.task.target.name
        impossible = ~field.admits(self.predictor.cases.target)
        return names_another_quantity(target, field) or bool(impossible.mean() > 0.05)
