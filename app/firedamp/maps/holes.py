"""The boreholes of one seam, and the area that they cover."""

import re

import numpy as np
import shapely
from shapely import Geometry

from firedamp_models.arrays import Array
from firedamp_models.assessments.gas_map import GasMap, MeasuredHoles
from firedamp_models.messages import FiredampError

FEWEST_HOLES = 5
THINNEST = 0.02  # holes lie on one line if their width is under this share of their length
SAME_HOLE_DECIMALS = 3
# "ZK01 (row 3)", or "ZK01 (ledger (2).csv row 3)". A bare "row 3" names no hole.
_NAMED_ROW = re.compile(r"(.+) \((?:[^()]|\([^()]*\))*row \d+\)")


class Holes:
    """Samples at one location are one hole. It takes the value and the name of the highest."""

    def __init__(self, points: MeasuredHoles, spacing: float) -> None:
        self.spacing = spacing
        rounded = points.locations.round(SAME_HOLE_DECIMALS)
        self.locations, hole_of = np.unique(rounded, axis=0, return_inverse=True)
        if len(self) < FEWEST_HOLES:
            raise FiredampError("too_few_holes", count=len(self), fewest=FEWEST_HOLES)
        self.highest = np.full(len(self), -np.inf)
        np.maximum.at(self.highest, hole_of, points.values)
        self.names = [""] * len(self)
        for sample in np.argsort(points.values, kind="stable").tolist():
            if named := _NAMED_ROW.fullmatch(points.names[sample] or ""):
                self.names[hole_of[sample]] = named[1]
        self._points = shapely.points(self.locations)
        self._tree = shapely.STRtree(self._points)
        across, along = np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(self.locations.T))))
        if across < min(THINNEST * along, self.spacing / 2):
            raise FiredampError("holes_on_a_line", count=len(self))

    def __len__(self) -> int:
        return len(self.locations)

    def hull(self) -> Geometry:
        """With a margin, so that the outer holes are on the map too."""
        return shapely.multipoints(self._points).convex_hull.buffer(self.spacing / 2, quad_segs=4)

    def distance(self, locations: Array) -> Array:
        """To the nearest hole."""
        points = shapely.points(locations)
        return self._tree.query_nearest(points, return_distance=True, all_matches=False)[1]


def ground_near_danger(gas_map: GasMap, within: Geometry) -> Geometry:
    """The area around each dangerous borehole that `MeasuredDanger` keeps from clearing: its
    Voronoi cell and a disc. It is built exactly, because a small one could fall between nodes."""
    if not len(gas_map.dangerous):
        return shapely.Polygon()
    dangerous = gas_map.dangerous.round(SAME_HOLE_DECIMALS)
    holes = np.unique(gas_map.boreholes.round(SAME_HOLE_DECIMALS), axis=0)
    cells = shapely.get_parts(
        shapely.voronoi_polygons(shapely.multipoints(holes), extend_to=within)
    )
    points = shapely.points(dangerous)
    _, own = shapely.STRtree(cells).query(points, "intersects")
    discs = shapely.buffer(points, gas_map.danger_radius, quad_segs=6)
    return shapely.union_all([*shapely.make_valid(cells[own]), *discs])
