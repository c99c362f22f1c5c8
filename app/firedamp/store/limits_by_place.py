"""The limits that were asked for, made as strict as the record's list of places makes them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product

from firedamp.store.recorded import Files, Names, RecordedLimits
from firedamp.store.registry import ModelRegistry
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.own_limits import stricter_keys
from firedamp_models.assessments.profile import LimitsAt
from firedamp_models.domain.levels import level_key
from firedamp_models.domain.limits import Limits, Scope
from firedamp_models.domain.roles import PLACES, Role


class LimitsByPlace:
    """For one question. Unlike the board it never loosens, as no caller has asked for that."""

    def __init__(
        self,
        recorded: RecordedLimits,
        registry: ModelRegistry,
        asked: Limits,
        subject: str,
        model: Model | None,
        files: Files = (),
    ) -> None:
        """`model` is the one that answers for the ground, if any does."""
        self._asked = asked
        is_own = model and not model.card.demo
        self._implied, of_model = _ground_of(model) if is_own else ((None,) * len(PLACES), ())
        if files:  # beside another mine or seam, a blank may be that one
            self._implied = tuple(
                own if own and _names_at(at, files) <= {own} else None
                for at, own in enumerate(self._implied)
            )
        self._listed = recorded.limits_for(subject, asked, registry, (of_model, *files))

    def of(self, places: Collection[Names], *scopes: Scope) -> Limits:
        """Of places that are judged as one. Only the limits of `scopes` bear on the question."""
        limits = self._asked
        for names in places:
            filled = tuple(own or other for own, other in zip(names, self._implied, strict=True))
            for listed in self._listed(filled):
                limits = _tightened(limits, listed, *scopes)
        return limits


def limits_of_ground(
    registry: ModelRegistry | None,
    model: Model,
    asked: Limits,
    named: Mapping[Role, Sequence[str]] | None = None,
) -> LimitsAt:
    """For a model's profiles and maps, by the conditions of each and the places `named` besides."""
    if not (registry and (recorded := registry.record.limits)):
        return lambda where: asked
    by_place = LimitsByPlace(recorded, registry, asked, model.card.task, model)

    def limits_at(where: Mapping[str, object]) -> Limits:
        own = {role: [str(where[role])] for role in PLACES if where.get(role) is not None}
        stated = {**own, **(named or {})}
        return by_place.of([*product(*(stated.get(r, [None]) for r in PLACES))], Scope.REGIONAL)

    return limits_at


def _names_at(at: int, files: Files) -> set[str]:
    return {level_key(name, PLACES[at]) for file in files for each in file if (name := each[at])}


@lru_cache(maxsize=1024)
def _tightened(limits: Limits, by: Limits, *scopes: Scope) -> Limits:
    if not (keys := stricter_keys(by, limits, *scopes)):
        return limits
    sources = {part for each in (limits, by) if each.source for part in each.source.split("; ")}
    source = "; ".join(sorted(sources)) or None
    return replace(limits, **{key: getattr(by, key) for key in keys}, source=source)


@lru_cache(maxsize=16)
def _ground_of(model: Model) -> tuple[Names, tuple[Names, ...]]:
    """Its only mine or seam, which a row need not name, and every name that it has."""
    own = {role: sorted(model.names(role)) for role in (Role.MINE, Role.SEAM)}
    only = {role: names[0] for role, names in own.items() if len(names) == 1}
    every = ({role: name} for role, names in own.items() for name in names)
    return tuple(map(only.get, PLACES)), tuple(tuple(map(each.get, PLACES)) for each in every)
