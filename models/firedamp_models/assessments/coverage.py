"""Do a section's points cover it? Article 59 asks for 2 positions along strike and 3 along dip."""

import numpy as np

from firedamp_models.arrays import Array, Indices, Mask
from firedamp_models.assessments.grouping import Groups
from firedamp_models.domain.fields import DEPTH, EAST, ELEVATION, NORTH, STRIKE, Field
from firedamp_models.domain.readings import Readings

ALONG_STRIKE, ALONG_DIP = 2, 3
SAME_POSITION_M = 10.0  # our choice: the rules give no spacing


class Coverage:
    """Of the `counted` points alone. Every figure is by section."""

    def __init__(self, readings: Readings, sections: Groups, counted: Mask) -> None:
        self._sections = sections

        def of(field: Field) -> Array:
            return np.where(counted, readings.measured(field), np.nan)

        self.points = sections.sum(counted).astype(int)
        depth, elevation = of(DEPTH), of(ELEVATION)
        self.deepest, self.lowest = sections.highest(depth), sections.lowest(elevation)
        # Depth also changes with the ground above, so elevation tells the dip better.
        self.by_depth = sections.sum(~np.isnan(depth)) > sections.sum(~np.isnan(elevation))
        level = np.where(self.by_depth[sections.of_row], depth, elevation)
        self.levels = sections.lowest(level), sections.highest(level)
        self.along_dip = self._positions(level)
        self.strike = sections.lowest(of(STRIKE))
        self.along_strike = self._positions(of(STRIKE))
        self.has_coordinates = sections.any(~np.isnan(of(EAST) + of(NORTH)))
        if self.has_coordinates.any():
            by_map = self._positions(self._strike_on_map(of(EAST), of(NORTH), level))
            stated = sections.sum(~np.isnan(of(STRIKE))) == self.points
            self.along_strike = np.where(
                stated, self.along_strike, np.fmax(self.along_strike, by_map)
            )

    def _positions(self, values: Array) -> Indices:
        """How many lie over 10 m from one another, counted up to 3."""
        sections = self._sections
        low, high = sections.lowest(values), sections.highest(values)
        between = _apart(low[sections.of_row], values) & _apart(values, high[sections.of_row])
        return np.sum([~np.isnan(low), _apart(low, high), sections.any(between)], axis=0)

    def _strike_on_map(self, east: Array, north: Array, level: Array) -> Array:
        """Each point's place along the level line of the plane that fits its section best."""
        sections, known = self._sections, ~np.isnan(east + north + level)

        def mean(values: Array) -> Array:
            total = sections.sum(np.where(known, values, 0))
            return (total / np.maximum(sections.sum(known), 1))[sections.of_row]

        x, y, z = (np.where(known, each - mean(each), np.nan) for each in (east, north, level))
        xx, xy, yy, xz, yz = map(mean, (x * x, x * y, y * y, x * z, y * z))
        dip = np.arctan2(xx * yz - xy * xz, yy * xz - xy * yz)  # least squares, by Cramer's rule
        # Points on one line fit any plane, and so show no strike.
        longest = np.arctan2(2 * xy, xx - yy) / 2
        spread = self._positions(y * np.cos(longest) - x * np.sin(longest)) > 1
        return (y * np.cos(dip) - x * np.sin(dip)) * spread[sections.of_row]


def _apart(first: Array, second: Array) -> Mask:
    return np.round(second - first, 6) > SAME_POSITION_M
