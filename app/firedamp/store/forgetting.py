"""The measured danger that stops counting when a later version is activated."""

import math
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
from firedamp_models.domain.limits import STATUTE
from firedamp_models.domain.measurements import Measurements
from firedamp_models.messages import FiredampError, Message

MOST_WORDED = 20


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
    found = [each for some in lost.lists for each in _dangerous(some, limits_at)]
    warnings = [Message("danger_forgotten", count=len(found), earlier=dropped[0])] * bool(found)
    for each in found[:MOST_WORDED]:
        place = [name for name in (each.mine, each.seam) if name] or Message("any_seam")
        warnings.append(Message("forgotten_measurement", place=place, measurement=each.message))
    return Forgotten(found, warnings + [Message("forgotten_unknown")] * (not lost.is_whole))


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
