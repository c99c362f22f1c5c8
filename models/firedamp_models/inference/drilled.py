"""Where the boreholes are. A location is in domain by its distance from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from firedamp_models.arrays import Array, Mask, chunks


@dataclass(frozen=True, eq=False)
class Drilled:
    holes: Array  # east and north
    radius: float  # ground within this distance of a hole is in domain
    spacing: float  # from a typical measuring site to the nearest other one

    @cached_property
    def _expanded(self) -> tuple[Array, Array]:
        """|x - h|² = |x|² + [x, 1] · [-2h, |h|²], about the centre so that no digit is lost."""
        centre = self.holes.mean(axis=0)
        holes = self.holes - centre
        return centre, np.vstack([-2 * holes.T, (holes * holes).sum(axis=1)])

    def distance(self, points: Array) -> Array:
        """To the nearest hole."""
        centre, expanded = self._expanded
        offsets = points - centre
        squared = (offsets * offsets).sum(axis=1)
        padded = np.column_stack([offsets, np.ones(len(points))])
        for rows in chunks(len(points), len(self.holes)):
            squared[rows] += (padded[rows] @ expanded).min(axis=1)
        return np.sqrt(np.abs(squared))

    def excess(self, points: Array) -> Array:
        """How far each point lies past the radius, in radii. A gap is 0."""
        return np.fmax(self.distance(points) / self.radius - 1, 0.0)

    def covers(self, points: Array) -> Mask:
        return self.excess(points) == 0
