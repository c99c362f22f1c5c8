"""Outbursts and precursors. From 20 m above one downward, its seam is dangerous: article 58(2)."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from firedamp_models.arrays import Array, Indices, Mask
from firedamp_models.assessments.grouping import (
    UNSTATED,
    any_compatible,
    encode,
    highest_compatible,
)
from firedamp_models.domain.fields import DEPTH, ELEVATION, OUTBURST, PRECURSOR
from firedamp_models.domain.levels import level_key, level_name
from firedamp_models.domain.readings import Readings, concatenate
from firedamp_models.domain.roles import Role, role_of

REACH_M = 20.0
SIGNED_DEPTH = replace(DEPTH, low=-DEPTH.high)  # as a log gives it, so that its sign can be heeded
EVENT_FIELDS = (SIGNED_DEPTH, ELEVATION, OUTBURST, PRECURSOR)
_OTHER_NAME = re.compile(r"(.+?)\((.+)\)")  # 潘一矿(潘一东) goes by either


class Events:
    """The log's rows, and the points with a precursor. Every mask is by point."""

    def __init__(self, points: Readings, log: Readings, by: Sequence[str]) -> None:
        both, count = concatenate([points, log]), points.rows
        in_log = np.arange(both.rows) >= count
        seen = (both.worst_case(PRECURSOR) == 1) | (both.worst_case(OUTBURST) == 1)
        self._is_event = events = seen | (in_log & (both.measured(OUTBURST) != 0))
        ground = np.column_stack([
            encode(_main_names(both.names(Role.MINE)), Role.MINE).codes,
            encode(both.names(Role.SEAM), Role.SEAM).codes,
        ])  # fmt: skip
        self._of_points, self._of_events = ground[:count], ground[events]
        self.inside = self._inside(both, ground, by, events & in_log)
        self.unmatched = ~any_compatible(ground[count:], ground[:count]) & events[count:]

        depth, elevation = points.worst_case(DEPTH), points.worst_case(ELEVATION)
        depths, elevations = _highest_levels(both)
        self.within_reach = self._reached(depth, np.abs(depths)) | self._reached(
            -elevation, -elevations
        )
        # Signs are often dropped or swapped, and each may be read the more dangerous way.
        as_elevation = np.where(np.isnan(elevations) & (depths < 0), -depths, np.nan)
        below_sea = np.where(elevations < 0, -elevations, np.nan)
        mixed = (elevations[events] > 0).any() and (elevations[events] < 0).any()
        resigned = self._reached(-elevation, as_elevation)
        resigned |= self._reached(np.where(elevation > 0, elevation, np.nan), below_sea)
        resigned |= self._reached(-elevation, -np.abs(elevations)) & (elevation > 0) & mixed
        odd = (depths < 0) | (mixed & (elevations > 0))
        self.odd_signs = self._has(odd) | (resigned & ~self.within_reach)
        self.within_reach |= resigned

        no_depth, no_elevation = np.isnan(depths), np.isnan(elevations)
        self.not_comparable = (
            self._has(no_depth & no_elevation)
            | (np.isnan(depth) & self._has(no_elevation))
            | (np.isnan(elevation) & self._has(no_depth))
        ) & ~(np.isnan(depth) & np.isnan(elevation))

    def _inside(self, both: Readings, ground: Indices, by: Sequence[str], logged: Mask) -> Mask:
        """In a point's section by name, which takes more than its mine and seam."""
        count, inside = len(self._of_points), np.zeros(len(self._of_points), dtype=bool)
        own = [name for name in by if role_of(name) not in (Role.MINE, Role.SEAM)]
        parts = [encode(both.names(name), role_of(name)).codes for name in own]
        keys = np.column_stack([ground, *parts])
        for part in parts:
            named = part != UNSTATED
            inside |= named[:count] & any_compatible(keys[:count], keys[logged & named])
        return inside

    def _has(self, rows: Mask) -> Mask:
        return any_compatible(self._of_points, self._of_events[rows[self._is_event]])

    def _reached(self, downward: Array, of_events: Array) -> Mask:
        """Both are levels that grow downward."""
        highest = -highest_compatible(self._of_points, self._of_events, -of_events[self._is_event])
        return np.round(highest - downward, 6) <= REACH_M


def _highest_levels(readings: Readings) -> tuple[Array, Array]:
    """Of a range, the upper end, since the danger runs downward from there."""
    depth, elevation = readings.measured(DEPTH), readings.measured(ELEVATION)
    depth = depth - np.sign(depth) * np.abs(readings.worst_case(DEPTH) - depth)
    return depth, 2 * elevation - readings.worst_case(ELEVATION)


def _main_names(mines: Sequence[object]) -> list[object]:
    pairs = {m: _OTHER_NAME.fullmatch(level_name(m)) for m in set(mines) if m is not None}
    main = {level_key(match[2], Role.MINE): match[1] for match in pairs.values() if match}
    names = {
        mine: match[1] if match else main.get(level_key(level_name(mine), Role.MINE), mine)
        for mine, match in pairs.items()
    }
    return list(map(names.get, mines))
