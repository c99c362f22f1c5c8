"""Where a few new boreholes would settle the most ground.

The spatial term is a Gaussian process, so how far a hole would cut the variance elsewhere is known
before it is drilled. Its reading will move each estimate by a normal amount, whose variance is the
variance that the hole removes. Ground is settled if that carries the estimate up to the limit, or
far enough under it to clear.
"""

from dataclasses import dataclass, replace

import numpy as np

from firedamp_models.arrays import Array, Indices, sigmoid
from firedamp_models.inference.kelm import SpatialTerm

PROBIT = 1.702  # sigmoid(PROBIT · z) is the normal distribution function to within 0.01
NARROWING = 0.01  # the weight of variance removed, beside ground settled. It only breaks ties.
LEAST_NUGGET = 1e-4


def posterior(spatial: SpatialTerm, holes: Array, places: Array) -> Array:
    """The covariance that `holes` leave among `places`, in units of the kernel's variance."""
    everywhere = np.vstack([holes, places])
    prior = replace(spatial.kernel, centres=everywhere)(everywhere) + 1  # the mean is unknown too
    known, across = prior[: len(holes), : len(holes)], prior[: len(holes), len(holes) :]
    known += np.eye(len(holes)) * max(spatial.nugget, LEAST_NUGGET)
    return prior[len(holes) :, len(holes) :] - across.T @ np.linalg.solve(known, across)


@dataclass(frozen=True, eq=False)
class Siting:
    """Locations that stand for equal shares of the uncertain ground. Each is a possible site."""

    covariance: Array  # like all below, in units of the kernel's deviation
    nugget: float
    to_limit: Array  # how far each estimate must rise to be danger
    to_clear: Array  # how far it lies under the limit that it must clear
    headroom: Array  # how far under that it must lie, in deviations of a measurement
    distances: Array  # between the locations, in metres
    reach: Array  # a location cannot clear until a new hole lies this near; inf if it can already
    spacing: float  # sites keep this far apart, while there is room

    def best(self, count: int) -> list[int]:
        """Sites are added greedily. Each is then chosen again given the others, since an early one
        may crowd the later. They are ranked by what each adds to those before it."""
        every, chosen = np.arange(len(self.reach)), list[int]()
        for _ in range(min(count, len(every))):
            chosen.append(self._next(chosen, every))
        for _ in range(len(chosen)):
            chosen = [*chosen[1:], self._next(chosen[1:], every)]
        ranked = list[int]()
        for _ in chosen:
            ranked.append(self._next(ranked, np.array(chosen)))
        return ranked

    def _next(self, chosen: list[int], sites: Indices) -> int:
        sites = np.setdiff1d(sites, chosen)
        if (apart := (self.distances[chosen][:, sites] >= self.spacing).all(axis=0)).any():
            sites = sites[apart]
        return int(sites[self._settled(chosen, sites).argmax()])

    def _settled(self, chosen: list[int], sites: Indices) -> Array:
        """For each site: the locations expected to be settled by it and `chosen` together."""
        nugget, drilled = max(self.nugget, LEAST_NUGGET), self.covariance[chosen]
        gain = np.linalg.solve(drilled[:, chosen] + nugget * np.eye(len(chosen)), drilled)
        removed = (drilled * gain).sum(axis=0)
        before = self.covariance.diagonal() + nugget
        left = self.covariance[sites] - drilled[:, sites].T @ gain
        removed = removed + left**2 / (before - removed)[sites, None]
        shift = np.sqrt(removed + 1e-12) / PROBIT
        needed = self.headroom * np.sqrt(np.abs(before - removed))
        nearest = self.distances[chosen].min(axis=0, initial=np.inf)
        reached = np.minimum(nearest, self.distances[sites]) <= self.reach
        chance = sigmoid(-self.to_limit / shift)
        chance += sigmoid((self.to_clear - needed) / shift) * reached
        return (chance + 2 * NARROWING * removed / before).sum(axis=1)
