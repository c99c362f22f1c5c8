"""Where to drill next: `Siting` chooses among sample locations in the uncertain zone."""

from typing import NamedTuple

import numpy as np
import shapely
from shapely import Geometry

from firedamp.maps.holes import Holes
from firedamp_models.arrays import Array, Mask
from firedamp_models.assessments.gas_map import GasMap
from firedamp_models.inference.siting import Siting, posterior

SITES = 5
LOCATIONS = 500  # roughly how many are sampled from the uncertain zone
MOST_HOLES = 1500  # only the nearest to that zone are used, as further ones say little about it
INTERVAL_DEVIATIONS = 3.29  # a normal's 90% interval is this wide


class Site(NamedTuple):
    rank: int
    east: float
    north: float
    estimate: float
    lower: float
    upper: float


def next_boreholes(
    gas_map: GasMap, holes: Holes, locations: Array, near_danger: Geometry
) -> list[Site]:
    """Ground `near_danger` cannot clear until another hole is nearer than the dangerous one."""
    if not len(locations):
        return []
    answers, at_holes = gas_map.at(locations), _nearest(holes.locations, locations)
    places = gas_map.kernel_places(locations)
    covariance = posterior(gas_map.spatial, gas_map.kernel_places(at_holes), places)
    deviation = np.sqrt(np.abs(covariance.diagonal()) + gas_map.spatial.nugget)

    # The Gaussian process has no unit, so it is scaled to match the prediction intervals. Those out
    # of domain are left out: they are widened on purpose, and a new hole would undo that.
    ordinary = answers.in_domain if answers.in_domain.any() else ~answers.in_domain
    widths = (answers.upper - answers.lower) / INTERVAL_DEVIATIONS
    unit = np.median((widths / deviation)[ordinary]) or 1.0
    headroom = (answers.highest - answers.estimate) / (unit * deviation)
    reach = np.where(answers.in_domain, np.inf, gas_map.drilled.radius)
    is_near = shapely.contains_xy(near_danger, locations)
    siting = Siting(
        covariance,
        gas_map.spatial.nugget,
        (gas_map.limit - answers.estimate) / unit,
        (gas_map.clears_under - answers.estimate) / unit,
        np.where(ordinary, headroom, np.median(headroom[ordinary])),
        _distances(locations, locations),
        np.where(is_near, np.minimum(reach, holes.distance(locations)), reach),
        holes.spacing,
    )
    figures = np.column_stack([locations, answers.estimate, answers.lower, answers.upper])
    return [Site(rank, *figures[at].tolist()) for rank, at in enumerate(siting.best(SITES), 1)]


def thinned(chosen: Mask) -> Mask:
    """Of the chosen nodes of a grid, those on a lattice that leaves about `LOCATIONS`."""
    stride = max(1, round(np.sqrt(chosen.sum() / LOCATIONS)))
    lattice = np.zeros_like(chosen)
    lattice[::stride, ::stride] = True
    if (kept := (chosen & lattice).sum()) == 0 or kept > 3 * LOCATIONS:  # the zone is a thin strip
        lattice = np.cumsum(chosen).reshape(chosen.shape) % stride**2 == 0
    return chosen & lattice


def _nearest(holes: Array, locations: Array) -> Array:
    if len(holes) <= MOST_HOLES:
        return holes
    return holes[_distances(holes, locations).min(axis=1).argsort()[:MOST_HOLES]]


def _distances(first: Array, second: Array) -> Array:
    east, north = (first[:, axis, None] - second[:, axis] for axis in (0, 1))
    return np.sqrt(east * east + north * north)
