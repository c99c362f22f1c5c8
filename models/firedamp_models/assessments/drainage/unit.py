"""A drainage unit and its check points: what they state, and where they lie along their face."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from firedamp_models.assessments.by_place import Judgement
from firedamp_models.domain import fields as f
from firedamp_models.domain.choices import RegionalMeasure
from firedamp_models.domain.days import Days
from firedamp_models.messages import Message

FAILED_REACH_M = 100.0  # article 70
STRIP_WIDTH_M = 35.0  # where none is given: a roadway and 15 m on each side, our choice
Values = dict[f.Field, float]  # what a row states


class CheckPoint(NamedTuple):
    row: int
    name: object
    chainage: float | None
    offset: float | None
    content: float | None  # the residual, at its worst
    failures: list[str]
    passes: bool
    day: Days | None
    stated: Values


@dataclass
class UnitResult:
    unit: dict[str, str | None]
    measure: RegionalMeasure | None = None
    from_m: float | None = None
    to_m: float | None = None
    points: int = 0
    original_content_m3_t: float | None = None
    original_is_estimate: bool = False
    reserves_t: float | None = None
    drained_m3: float | None = None
    calculated_content_m3_t: float | None = None
    calculated_pressure_mpa: float | None = None
    max_residual_content_m3_t: float | None = None
    desorbable_m3_t: float | None = None
    max_daily_output_t: float | None = None
    still_to_drain_m3: float | None = None
    failed_ranges_m: list[list[float]] = field(default_factory=list)
    unsampled_ranges_m: list[list[float]] = field(default_factory=list)
    sample_at_m: list[float] = field(default_factory=list)
    errors: Message | None = None


def require(judgement: Judgement, unit: Values, *needed: f.Field) -> bool:
    """A zero is as good as a gap."""
    missing = [of.name for of in needed if not unit.get(of)]
    if missing:
        judgement.obstacles.append(Message("missing_input", fields=missing))
    return not missing


def ends(unit: UnitResult) -> tuple[float, float]:
    """An end that is not known may be anywhere."""
    start, end = unit.from_m, unit.to_m
    return -math.inf if start is None else start, math.inf if end is None else end


def length(unit: UnitResult) -> float | None:
    start, end = ends(unit)
    return end - start if 0 < end - start < math.inf else None


def overlap(a: UnitResult, b: UnitResult) -> bool:
    starts, stops = zip(ends(a), ends(b), strict=True)
    return math.isfinite(sum(starts) - sum(stops)) and max(starts) < min(stops)


def lies_within(point: CheckPoint, result: UnitResult, unit: Values) -> bool:
    """A point outside may fail its unit, and is no evidence for it."""
    start, end = ends(result)
    is_along = point.chainage is None or start <= point.chainage <= end
    return is_along and abs(point.offset or 0) <= unit.get(f.WIDTH, STRIP_WIDTH_M)


def fail_around(result: UnitResult, chainage: float | None) -> bool:
    """Whether any of the unit fails. All of it does, if it is not known where the point lies."""
    start, end = ends(result)
    if chainage is not None:
        start, end = max(start, chainage - FAILED_REACH_M), min(end, chainage + FAILED_REACH_M)
    if start <= end and math.isfinite(end - start):
        add_range(result.failed_ranges_m, start, end)
    return start <= end


def add_range(ranges: list[list[float]], start: float, end: float) -> None:
    """They stay in order, and those that overlap are joined."""
    touched = [each for each in ranges if each[0] < end and start < each[1]]
    joined = [
        min([start, *(low for low, _ in touched)]),
        max([end, *(high for _, high in touched)]),
    ]
    ranges[:] = sorted([*(each for each in ranges if each not in touched), joined])
