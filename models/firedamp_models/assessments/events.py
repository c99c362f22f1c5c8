"""Outbursts and precursors. From 20 m above one downward, its seam is dangerous: article 58(2)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from firedamp_models.arrays import Mask
from firedamp_models.assessments.points import Point
from firedamp_models.domain.fields import DEPTH, ELEVATION, OUTBURST, PRECURSOR, Field
from firedamp_models.domain.places import Place
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.roles import Role

REACH_M = 20.0
SIGNED_DEPTH = replace(DEPTH, low=-DEPTH.high)  # as a log gives it, with its sign
EVENT_FIELDS = (SIGNED_DEPTH, ELEVATION, OUTBURST, PRECURSOR)


class Event(NamedTuple):
    label: str
    date: object
    place: Place
    depth: float | None
    elevation: float | None
    location: object


class Reach(Enum):
    BEYOND = auto()
    WITHIN = auto()
    WITHIN_BY_SIGN = auto()  # only if a sign was dropped or swapped, as they often are
    UNKNOWN = auto()


def is_event(readings: Readings, *, is_log: bool) -> Mask:
    """A log's row is an event unless it says otherwise; a point, only if it says so."""
    seen = (readings.worst_case(PRECURSOR) == 1) | (readings.worst_case(OUTBURST) == 1)
    return seen | (is_log & (readings.measured(OUTBURST) != 0))


def events_in(readings: Readings, places: Sequence[Place], *, is_log: bool) -> Iterator[Event]:
    seen = is_event(readings, is_log=False)
    rows = is_event(readings, is_log=is_log).nonzero()[0].tolist()
    depths, elevations = (_upper_ends(readings, field) for field in (DEPTH, ELEVATION))
    dates, locations = readings.names(Role.DATE), readings.names(Role.LOCATION)
    for row in rows:
        if row not in readings.non_data or seen[row]:
            levels = depths[row], elevations[row]
            yield Event(readings.label(row), dates[row], places[row], *levels, locations[row])


def highest_of_each_kind(events: Iterable[Event]) -> list[Event]:
    """Among events whose levels have the same signs, one reaches all that the others do."""
    kinds: dict[object, list[Event]] = {}
    for event in sorted(events, key=lambda event: event.label):
        signs = (None if level is None else level > 0 for level in (event.depth, event.elevation))
        kinds.setdefault(tuple(signs), []).append(event)
    return [
        extreme
        for alike in kinds.values()
        for extreme in (
            min(alike, key=lambda event: abs(event.depth or 0)),
            max(alike, key=lambda event: event.elevation or 0),
            min(alike, key=lambda event: event.elevation or 0),
        )
    ]


def reach(event: Event, point: Point, *, log_mixes_signs: bool) -> Reach:
    depth, elevation = point.deepest, point.lowest
    as_written, if_resigned = [], []  # how far the point lies above the event
    if depth is not None and event.depth is not None:
        as_written.append(abs(event.depth) - depth)
    if elevation is not None and event.elevation is not None:
        as_written.append(elevation - event.elevation)
        if elevation > 0 > event.elevation:
            if_resigned.append(-elevation - event.elevation)
            if log_mixes_signs:
                if_resigned.append(elevation + event.elevation)
    elif elevation is not None and event.depth is not None and event.depth < 0:
        if_resigned.append(elevation - event.depth)  # an elevation in the column for depths
    if any(round(above, 6) <= REACH_M for above in as_written):
        return Reach.WITHIN
    if any(round(above, 6) <= REACH_M for above in if_resigned):
        return Reach.WITHIN_BY_SIGN
    has_level = depth is not None or elevation is not None
    return Reach.UNKNOWN if point.is_measured and has_level and not as_written else Reach.BEYOND


def _upper_ends(readings: Readings, field: Field) -> list[float | None]:
    """Of a range, the upper end, since the danger runs downward from there."""
    ends = zip(readings.numbers(field), readings.numbers(field, worst=True), strict=True)
    return [_upper_end(field, middle, worst) for middle, worst in ends]


def _upper_end(field: Field, middle: float | None, worst: float | None) -> float | None:
    if middle is None or worst is None:
        return None
    half = abs(worst - middle)
    return middle + half if field is ELEVATION or middle < 0 else middle - half
