"""The measured danger that stops counting when a later version is activated."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from firedamp.store.limits_by_place import limits_of_ground
from firedamp.store.measured import measured_beyond
from firedamp.store.registry import ModelRegistry
from firedamp.store.versions import OTHER_QUANTITY
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.profile import LimitsAt, Measurement
from firedamp_models.domain.levels import level_key
from firedamp_models.domain.limits import STATUTE
from firedamp_models.domain.measurements import QUANTITIES, REACH_M, Measurements
from firedamp_models.domain.roles import Role
from firedamp_models.messages import FiredampError, Message

MOST_WORDED = 20
_SLACK = dict.fromkeys(("depth", "elevation", "east", "north"), REACH_M)
_SLACK |= dict.fromkeys(("content", "pressure", "zone"), 0.0)


@dataclass(frozen=True)
class ForgottenMeasurement(Measurement):
    """`position` is its depth, or else its elevation."""

    mine: str | None
    seam: str | None


class Forgotten(NamedTuple):
    measurements: list[ForgottenMeasurement]
    warnings: list[Message]


def forgotten_by(model: Model, active: str | None, registry: ModelRegistry) -> Forgotten:
    """If it takes the place of the version `active`. Versions before that one were withdrawn
    already, and those after `model` go on counting."""
    card = model.card
    if card.task not in OTHER_QUANTITY:
        return Forgotten([], [])
    history = registry.store.history(card.task, card.name)
    dropped = [each for each in history.versions() if (active or "") <= each < card.version]
    if not dropped:
        return Forgotten([], [])
    informed = registry.informed(model)
    kept = Measurements.joined([informed.measurements, *informed.other_measurements])
    lost = measured_beyond(kept, card.task, [history.folder / each for each in dropped])
    limits_at = _limits_for(model, registry)
    lacking = (_not_restated(some, kept) for some in lost.lists)
    found = [each for some in lacking for each in _dangerous(some, limits_at)]
    warnings = [Message("danger_forgotten", count=len(found), earlier=dropped[0])] * bool(found)
    for each in found[:MOST_WORDED]:
        place = [name for name in (each.mine, each.seam) if name] or Message("any_seam")
        warnings.append(Message("forgotten_measurement", place=place, measurement=each.message))
    return Forgotten(found, warnings + [Message("forgotten_unknown")] * (not lost.is_whole))


def _not_restated(old: Measurements, new: Measurements) -> Measurements:
    """A model from 0.2.0 keeps only its factors, and the middle of a range of depths. So a newer
    one may have the same measurement with other figures."""
    by_value = defaultdict[tuple[str, float], list[int]](list)
    for of in QUANTITIES:
        for at, value in enumerate(new.values(of).tolist()):
            by_value[of.name, value].append(at)

    def is_restated(row: int) -> bool:
        alike = (at for of in QUANTITIES for at in by_value.get((of.name, old.values(of)[row]), ()))
        return any(_agree(old, row, new, at) for at in alike)

    return old.take(np.array([not is_restated(row) for row in range(len(old))], dtype=bool))


def _agree(old: Measurements, row: int, new: Measurements, at: int) -> bool:
    """In all that the old row states."""
    for role, was, now in ((Role.MINE, old.mines, new.mines), (Role.SEAM, old.seams, new.seams)):
        if was[row] and level_key(was[row], role) != level_key(now[at], role):
            return False
    for column, slack in _SLACK.items():
        before, after = getattr(old, column)[row], getattr(new, column)[at]
        if not (math.isnan(before) or abs(before - after) <= slack):
            return False
    return bool(old.event[row] <= new.event[at] and old.censored[row] <= new.censored[at])


def _limits_for(model: Model, registry: ModelRegistry) -> LimitsAt:
    """Broken limits do not hold up an activation."""
    limits = STATUTE
    with suppress(FiredampError):
        return limits_of_ground(registry, model, limits := registry.limits(model.card.name))
    return lambda where: limits


def _dangerous(found: Measurements, limits_at: LimitsAt) -> Iterator[ForgottenMeasurement]:
    @cache
    def in_seam(mine: str | None, seam: str | None) -> list[bool]:
        limits = limits_at({"mine": mine, "seam": seam})
        # Such a content holds any ground that may be in a structural zone.
        over = found.reach_a_limit(limits) | (found.content >= limits.structural_gas_content_m3_t)
        return over.tolist()

    levels = np.where(np.isnan(found.depth), found.elevation, found.depth).tolist()
    for row, level in enumerate(levels):
        mine, seam = found.mines[row] or None, found.seams[row] or None
        if in_seam(mine, seam)[row]:
            facts = Measurement.of(found, row, None if math.isnan(level) else level)
            yield ForgottenMeasurement(**vars(facts), mine=mine, seam=seam)
