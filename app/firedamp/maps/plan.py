"""Everything on a map, as geometry: its outline, zones, contours and next boreholes."""

from typing import NamedTuple

import numpy as np
import shapely
from shapely import Geometry

from firedamp.maps.grid import Grid
from firedamp.maps.holes import Holes, ground_near_danger
from firedamp.maps.levels import levels_between, readable_step
from firedamp.maps.options import MOST_DISTANCES, STEPS, MapOptions
from firedamp.maps.sites import Site, next_boreholes, thinned
from firedamp_models.arrays import Array
from firedamp_models.assessments.estimate import LimitStatus
from firedamp_models.assessments.gas_map import Answers, GasMap
from firedamp_models.inference.measured_danger import NEARBY
from firedamp_models.messages import FiredampError, Message

WIDEST_BOUNDARY = 100  # times the breadth of the drilled area
NOTABLE_SHARE = 0.005
# A straight edge between two vertices that clear may cross ground that does not, so `below` is
# shrunk by this many cells.
SAFETY_MARGIN = 0.1
SHORTEST_CONTOUR = 5  # cells; a smaller ring would look like a measured point
LINES, POLYGONS = 1, 2  # dimensions


class Contour(NamedTuple):
    level: float
    is_limit: bool
    extrapolated: bool  # outside the drilled area
    line: Array


class Plan:
    """For a model with no skill it has only the measured points: no zones, contours or sites."""

    def __init__(
        self, gas_map: GasMap, options: MapOptions, boundary: Geometry | None = None
    ) -> None:
        self.gas_map, self.holes = gas_map, Holes(gas_map.points, gas_map.drilled.spacing)
        self.has_boundary, self.warnings = boundary is not None, _warnings(gas_map)
        self.step = options.step or STEPS[gas_map.target.name]
        self.zones: dict[LimitStatus, Geometry] = {}
        self.contours: list[Contour] = []
        self.sites: list[Site] = []

        frame = self.holes.hull() if boundary is None else _checked(boundary, self.holes)
        self.grid = grid = Grid(frame.bounds, options.nodes)
        if (work := len(grid) * gas_map.cost) > MOST_DISTANCES:
            most = int(options.nodes * (MOST_DISTANCES / work) ** 0.5) - 2
            raise FiredampError("map_too_large", nodes=options.nodes, most=most)
        self._precision = 10.0**-grid.decimals
        self.outline = shapely.set_precision(frame, self._precision)
        if boundary is not None:
            self.warnings += _points_outside(gas_map, boundary)
        if gas_map.model.card.no_skill:
            return

        self._nodes = grid.nodes()
        answers = gas_map.at(self._nodes)
        drilled = grid.region(answers.in_domain, gas_map.drilled.covers)
        if boundary is None:
            self.outline = self._clipped(drilled)
        if self.outline.is_empty:
            raise FiredampError("holes_too_scattered")
        undrilled = self._without(self.outline, drilled)
        self._find_zones(answers)
        self._trace_contours(answers, undrilled, chosen_step=options.step)
        # The ground around a dangerous hole may fall between the nodes.
        low = (answers.highest < gas_map.clears_under) & ~answers.below
        held = np.vstack([gas_map.dangerous, self._nodes[low]])
        if gas_map.near_danger(held[shapely.contains_xy(self.outline, held)]).any():
            self.warnings.append(Message(NEARBY))
        if (share := undrilled.area / self.outline.area) > NOTABLE_SHARE:
            self.warnings.append(Message("beyond_the_holes", share=share))
        if grid.cell > self.holes.spacing:
            self.warnings.append(Message("coarse_grid", cell=grid.cell, spacing=self.holes.spacing))

    @property
    def notes(self) -> list[Message]:
        limit, under = self.gas_map.limit, self.gas_map.clears_under
        in_doubt = self.zones and self.gas_map.applied_limits and under < limit
        return [Message("zone_unstated", under=under, limit=limit)] if in_doubt else []

    def _find_zones(self, answers: Answers) -> None:
        gas_map, holes = self.gas_map, self.holes
        near_danger = ground_near_danger(gas_map, self.outline)
        above = self._clipped(self.grid.region(answers.above, lambda at: gas_map.at(at).above))
        below = self.grid.region(answers.below, lambda at: gas_map.at(at).below)
        below = self._clipped(below.buffer(-SAFETY_MARGIN * self.grid.cell, join_style="mitre"))
        below = self._without(self._without(below, near_danger), above)
        uncertain = self._without(self._without(self.outline, above), below)
        self.zones = {"above": above, "uncertain": uncertain, "below": below}

        in_doubt = shapely.contains_xy(uncertain, self._nodes).reshape(self.grid.shape)
        locations = self._nodes[thinned(in_doubt).ravel()].round(self.grid.decimals)
        self.sites = next_boreholes(gas_map, holes, locations, near_danger)

    def _trace_contours(
        self, answers: Answers, undrilled: Geometry, chosen_step: float | None
    ) -> None:
        estimates, interval = answers.estimate, float(np.median(answers.upper - answers.lower))
        shown = estimates[shapely.contains_xy(self.outline, self._nodes)]
        low, high = (shown.min(), shown.max()) if len(shown) else (0.0, 0.0)
        self.step = chosen_step or readable_step(low, high, self.step, interval)
        limits = self.gas_map.applied_limits
        levels = sorted({*levels_between(low, high, self.step), *limits})
        areas = {False: self._without(self.outline, undrilled), True: undrilled}
        # Rounded estimates can equal a level over a whole area, so it is traced just below that.
        traced = self.grid.contours(estimates, [level - 1e-6 for level in levels])
        for level, lines in zip(levels, traced, strict=True):
            for extrapolated, area in areas.items():
                for line in shapely.get_parts(_parts(lines.intersection(area), LINES)):
                    points = shapely.get_coordinates(line).round(self.grid.decimals)
                    if line.length > self.grid.cell * (SHORTEST_CONTOUR if line.is_closed else 0.5):
                        self.contours.append(Contour(level, level in limits, extrapolated, points))

    def _clipped(self, region: Geometry) -> Geometry:
        return _parts(shapely.intersection(region, self.outline, grid_size=self._precision))

    def _without(self, region: Geometry, other: Geometry) -> Geometry:
        return _parts(shapely.difference(region, other, grid_size=self._precision))


def _parts(geometry: Geometry, dimension: int = POLYGONS) -> Geometry:
    """Clipping also leaves the points and edges at which two shapes only touch."""
    parts = shapely.get_parts(shapely.get_parts(geometry))
    parts = list(parts[(shapely.get_dimensions(parts) == dimension) & ~shapely.is_empty(parts)])
    if dimension == LINES:
        return shapely.line_merge(shapely.MultiLineString(parts))
    return shapely.MultiPolygon(parts)


def _checked(boundary: Geometry, holes: Holes) -> Geometry:
    """Swapped axes or a missing zone number put a boundary, or one corner, far from the holes."""
    hull = holes.hull()
    breadths = [np.ptp(np.reshape(each.bounds, (2, 2)), axis=0).max() for each in (boundary, hull)]
    if boundary.distance(hull) > breadths[1] or breadths[0] > WIDEST_BOUNDARY * breadths[1]:
        raise FiredampError("boundary_elsewhere", boundary=_extent(boundary), holes=_extent(hull))
    if boundary.area < (breadths[0] / 1000) ** 2 or boundary.area < 1:
        raise FiredampError("boundary_no_area")
    return boundary


def _extent(geometry: Geometry) -> Message:
    west, south, east, north = geometry.bounds
    return Message("extent", west=west, east=east, south=south, north=north)


def _warnings(gas_map: GasMap) -> list[Message]:
    found = [Message("points_only")] if gas_map.model.card.no_skill else []
    if count := gas_map.unlocated:
        found.append(Message("unlocated_rows", count=count, over=gas_map.unlocated_dangerous))
    return found


def _points_outside(gas_map: GasMap, boundary: Geometry) -> list[Message]:
    """Warns of points over the limit outside the boundary, which may be off the sheet."""
    locations, values, _ = gas_map.points
    outside = ~shapely.intersects_xy(boundary, locations) & (values >= gas_map.limit)
    if not (outside.any() and gas_map.applied_limits):
        return []
    figures = {"highest": values[outside].max(), "unit": gas_map.target.unit}
    return [Message("points_outside", count=int(outside.sum()), **figures)]
