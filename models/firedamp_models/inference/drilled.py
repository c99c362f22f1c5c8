"""Where the boreholes are. A location is in domain by its distance from them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from firedamp_models.arrays import Array, Mask, chunks
from firedamp_models.messages import FiredampError

WIDEST_IN_DEGREES = 10.0  # no coalfield is wider, and no mine is so few metres across


@dataclass(frozen=True, eq=False)
class Locations:
    holes: Array  # east and north

    @cached_property
    def _expanded(self) -> tuple[Array, Array]:
        """|x - h|² = [x, 1, |x|²] · [-2h, |h|², 1], about the centre so that no digit is lost."""
        centre = self.holes.mean(axis=0)
        holes = self.holes - centre
        return centre, np.vstack([-2 * holes.T, (holes * holes).sum(axis=1), np.ones(len(holes))])

    def squared_distances(self, points: Array) -> Iterator[tuple[slice, Array]]:
        """Some of the points at a time, to every hole."""
        centre, expanded = self._expanded
        padded = np.ones((len(points), 4))
        padded[:, :2] = offsets = points - centre
        padded[:, 3] = np.vecdot(offsets, offsets)
        for rows in chunks(len(points), len(self.holes)):
            yield rows, padded[rows] @ expanded

    def distance(self, points: Array) -> Array:
        """To the nearest hole."""
        nearest = np.empty(len(points))
        for rows, squared in self.squared_distances(points):
            nearest[rows] = squared.min(axis=1)
        return np.sqrt(np.abs(nearest))


@dataclass(frozen=True, eq=False)
class Drilled(Locations):
    radius: float  # ground within this distance of a hole is in domain
    spacing: float  # from a typical measuring site to the nearest other one

    def excess(self, points: Array) -> Array:
        """How far each point lies past the radius, in radii. A gap is 0."""
        return np.fmax(self.distance(points) / self.radius - 1, 0.0)

    def covers(self, points: Array) -> Mask:
        return self.excess(points) == 0


def refuse_degrees(points: Array) -> None:
    """Most of the points decide, so that a mistyped one does not. Whole numbers are a grid's."""
    points = points[~np.isnan(points).any(axis=1)]
    if points.size and (points % 1).any():
        low, middle, high = np.quantile(points, [0.1, 0.5, 0.9], axis=0)
        if np.abs(middle).max() <= 180 and 0 < (high - low).max() < WIDEST_IN_DEGREES:
            raise FiredampError("coordinates_in_degrees", east=middle[0], north=middle[1])
