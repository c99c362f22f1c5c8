"""A model: a fitted predictor and the card that says what it is and how far to trust it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from firedamp_models.artifact.card import Card
from firedamp_models.domain.headers import names_another_quantity
from firedamp_models.domain.levels import level_key
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.measurements import Measurements
from firedamp_models.domain.roles import Role
from firedamp_models.inference.clearing import ClearingRules
from firedamp_models.inference.measured_danger import measurements_in
from firedamp_models.inference.predictor import Classifier, Regressor

MOST_IMPOSSIBLE = 0.05  # typing errors; a target with more impossible values is something else


@dataclass(frozen=True, eq=False)
class Model:
    card: Card
    predictor: Regressor | Classifier
    ledger_measurements: Measurements | None = None  # if training read ledgers, and kept theirs
    # What the mine knows besides. It is added when the model is served, and is never stored.
    other_measurements: tuple[Measurements, ...] = ()
    drifted: bool = False
    lacks_measurements: bool = False  # some others exist, and could not be read
    _rules: dict[Limits, ClearingRules] = field(default_factory=dict, init=False)

    @cached_property
    def measurements(self) -> Measurements:
        """Its own. Those of another quantity than its task's have no limit to reach."""
        found, card = self.ledger_measurements, self.card
        if found is None:
            found = measurements_in(self.predictor, card.task.target, card.source)
        return found.without(set(found.labels)) if "wrong_quantity" in self.caveats else found

    def clearing_rules(self, limits: Limits) -> ClearingRules:
        if (rules := self._rules.get(limits)) is None:
            assert isinstance(self.predictor, Regressor)
            lists, target = [self.measurements, *self.other_measurements], self.card.task.target
            rules = self._rules[limits] = ClearingRules(self.predictor, lists, target, limits)
        return rules

    @cached_property
    def lacking_measurements(self) -> "Model":
        """The same model, clearing nothing. It shares what this one has worked out."""
        held = replace(self, lacks_measurements=True)
        object.__setattr__(held, "_rules", self._rules)
        return held

    def names(self, role: Role) -> frozenset[str]:
        """The keys of the mines, or of the seams, that it was trained on."""
        found = {name for f in self.predictor.factors.each if f.role is role for name in f.levels}
        if role is Role.MINE:
            found.update(self.card.mines)
        if listed := self.ledger_measurements:
            found.update(listed.mines if role is Role.MINE else listed.seams)
        return frozenset(level_key(name, role) for name in found if name)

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
            "model_drifted": self.drifted,
            "measurements_unavailable": self.lacks_measurements,
        }
        of_sampling = self.card.sampling.caveats if self.card.sampling else []
        return [code for code, holds in holding.items() if holds] + of_sampling

    def _of_another_quantity(self) -> bool:
        target = self.card.task.target
        impossible = bool((~target.admits(self.predictor.cases.target)).mean() > MOST_IMPOSSIBLE)
        return impossible or names_another_quantity(self.card.target, target)
