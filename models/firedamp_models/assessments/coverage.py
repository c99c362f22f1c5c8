"""Do a section's points cover it? Article 59."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from firedamp_models.assessments.points import Point
from firedamp_models.domain.fields import CONTENT, DEPTH, PRESSURE, STRIKE
from firedamp_models.messages import Message

ALONG_STRIKE, ALONG_DIP = 2, 3
SAME_POSITION_M = 10.0  # our choice: the rules give no spacing
_NEEDS = {"strike": ALONG_STRIKE, "dip": ALONG_DIP, "apart": SAME_POSITION_M}


class Shortfall(NamedTuple):
    code: str
    advice: Message
    measure_next: tuple[str, ...] = (PRESSURE.name, CONTENT.name)


def shortfalls(points: Sequence[Point]) -> list[Shortfall]:
    """Only points with both pressure and content count."""
    measured = [point for point in points if point.is_measured]
    # Depth also changes with the ground above, so elevation tells the dip better.
    by_depth = len(stated(p.depth for p in measured)) > len(stated(p.elevation for p in measured))
    levels = [point.depth if by_depth else point.elevation for point in measured]
    found = [_along_strike(measured, levels), _along_dip(stated(levels), by_depth)]
    if not measured:
        return [each._replace(advice=Message("measure_both", **_NEEDS)) for each in found if each]
    return list(filter(None, [*found, _at_the_bottom(points, measured)]))


def _along_strike(measured: list[Point], levels: list[float | None]) -> Shortfall | None:
    strikes = stated(point.strike for point in measured)
    on_map = [
        (point.east, point.north, level)
        for point, level in zip(measured, levels, strict=True)
        if point.east is not None and point.north is not None and level is not None
    ]
    if _positions(strikes) >= ALONG_STRIKE:
        return None
    if len(strikes) < len(measured) and _positions(_strikes_on_map(on_map)) >= ALONG_STRIKE:
        return None
    code = "too_few_along_strike"
    if strikes:
        return Shortfall(code, Message("measure_along_strike_from", at=min(strikes), **_NEEDS))
    if on_map:
        return Shortfall(code, Message("measure_along_strike", **_NEEDS))
    fields = (PRESSURE.name, CONTENT.name, STRIKE.name)
    return Shortfall(code, Message("state_strike", **_NEEDS), fields)


def _along_dip(levels: list[float], by_depth: bool) -> Shortfall | None:
    if (more := ALONG_DIP - _positions(levels)) <= 0:
        return None
    if not levels:
        fields = (PRESSURE.name, CONTENT.name, DEPTH.name)
        return Shortfall("too_few_along_dip", Message("state_level", **_NEEDS), fields)
    code, ends = "measure_deeper" if by_depth else "measure_lower", (min(levels), max(levels))
    return Shortfall(
        "too_few_along_dip", Message(code, more=more, low=ends[0], high=ends[1], **_NEEDS)
    )


def _at_the_bottom(points: Sequence[Point], measured: list[Point]) -> Shortfall | None:
    """The deepest and the lowest part need a measured point."""
    depths, elevations = stated(p.depth for p in measured), stated(p.elevation for p in measured)
    for point in (point for point in points if not point.is_measured):
        below = []  # by each level that it shares with the measured points
        if point.depth is not None and depths:
            below.append(_apart(max(depths), point.depth))
        if point.elevation is not None and elevations:
            below.append(_apart(point.elevation, min(elevations)))
        has_level = point.depth is not None or point.elevation is not None
        if any(below) or (has_level and not below and (depths or elevations)):
            return Shortfall("deepest_unmeasured", Message("measure_deepest"))
    return None


def stated(values: Iterable[float | None]) -> list[float]:
    return [value for value in values if value is not None]


def _positions(values: list[float]) -> int:
    """How many lie over 10 m from one another."""
    count, last = 0, -math.inf
    for value in sorted(values):
        if _apart(last, value):
            count, last = count + 1, value
    return count


def _apart(lower: float, higher: float) -> bool:
    return higher - lower > SAME_POSITION_M + 1e-6


def _strikes_on_map(points: list[tuple[float, float, float]]) -> list[float]:
    """Each point's place along the level line of the plane that fits them all best."""
    if len(points) < 3:
        return []
    means = [fmean(column) for column in zip(*points, strict=True)]
    centred = [[value - mean for value, mean in zip(p, means, strict=True)] for p in points]
    products = ((x * x, x * y, y * y, x * z, y * z) for x, y, z in centred)
    xx, xy, yy, xz, yz = map(math.fsum, zip(*products, strict=True))

    def across(direction: float) -> list[float]:
        return [y * math.cos(direction) - x * math.sin(direction) for x, y, _ in centred]

    # Points on one line fit any plane, and so show no strike.
    if _positions(across(math.atan2(2 * xy, xx - yy) / 2)) < 2:
        return []
    return across(math.atan2(xx * yz - xy * xz, yy * xz - xy * yz))  # the dip, by least squares
