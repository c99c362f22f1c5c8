"""A fitted kernel extreme learning machine."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from firedamp_models.arrays import Array, Indices, Mask, chunks
from firedamp_models.inference.curves import CurvePair
from firedamp_models.inference.kernel import Kernel


@dataclass(frozen=True, eq=False)
class KernelTerm:
    """Σᵢ weightᵢ · kernel(place, centreᵢ), over some of the factors."""

    factors: Indices
    kernel: Kernel
    weights: Array

    def add_to(self, scores: Array, places: Array, nearest: Array | None = None) -> None:
        """`nearest`, if given, receives each row's similarity (0 to 1) to the nearest centre."""
        for rows in chunks(len(scores), self.kernel.cells_per_row):
            similarity = self.kernel(places[rows])
            scores[rows] += similarity.dot(self.weights)
            if nearest is not None:
                nearest[rows] = similarity.max(axis=1)


@dataclass(frozen=True, eq=False)
class SpatialTerm(KernelTerm):
    """A plane and a kernel over the two coordinates, which may be stretched in any direction."""

    origin: Array
    projection: Array
    trend: Array
    nugget: float  # the variance that no neighbour explains, over the kernel's own

    def places(self, positions: Array) -> Array:
        """In the kernel's space, from the positions of the two coordinates."""
        return (positions - self.origin) @ self.projection


@dataclass(frozen=True, eq=False)
class LevelSlopes:
    """Each level of a category, such as each seam, adds its own slope along one factor."""

    category: int
    factor: int
    centre: float
    slopes: Array  # the last is for an unseen level


@dataclass(frozen=True, eq=False)
class Kelm:
    """score(x) = output(intercept + Σⱼ effectⱼ(xⱼ) + level slopes + interactions + spatial term)

    Each factor has two piecewise-linear curves over `knots` (see `Factors.along_axis`): its
    place in the kernel's space, and its own effect. The effects are the kernel's linear and
    one-factor terms, summed over the training rows in advance.
    """

    knots: Array
    places: Array
    effects: Array
    intercept: float
    interactions: KernelTerm | None
    level_slopes: tuple[LevelSlopes, ...] = ()
    spatial: SpatialTerm | None = None
    output: Array | None = None  # (2, k): a rising curve that undoes the target's transform

    @cached_property
    def _curves(self) -> CurvePair:
        return CurvePair(self.knots, self.places, self.effects)

    @cached_property
    def terms(self) -> list[KernelTerm]:
        return [term for term in (self.interactions, self.spatial) if term]

    @cached_property
    def cost(self) -> int:
        """The kernel's cells for one row."""
        return sum(term.kernel.cells_per_row for term in self.terms)

    def score(self, positions: Array, nearest: Array | None = None) -> Array:
        """`nearest` receives the similarity to the nearest borehole, or else the nearest centre."""
        return self._score(*self._read_curves(positions), positions, nearest)

    def score_mixtures(self, positions: Array, other: Array, members: Mask) -> Array:
        """Scores (mixtures, rows), where each mixture of `members` takes those factors from the
        row and the rest from the one row `other`. The curves are read only once."""

        def mixed(own: Array, others: Array) -> Array:
            both = np.stack([np.broadcast_to(others, own.shape), own], axis=1)
            return both[np.arange(len(own))[:, None], members.T.astype(np.intp)].reshape(
                len(own), -1
            )

        places, effects = map(mixed, self._read_curves(positions), self._read_curves(other))
        scores = self._score(places, effects, mixed(positions.T, other.T).T)
        return scores.reshape(len(members), -1)

    def _read_curves(self, positions: Array) -> tuple[Array, Array]:
        """The places and the effects, each as (factors, rows)."""
        places, effects = self._curves(positions.T)
        if self.spatial:  # coordinates are not clipped, and have no curve
            places[self.spatial.factors] = effects[self.spatial.factors] = 0
        return places, effects

    def _score(
        self, places: Array, effects: Array, positions: Array, nearest: Array | None = None
    ) -> Array:
        scores = np.add.reduce(effects) + self.intercept
        for each in self.level_slopes:
            slopes = each.slopes[np.rint(places[each.category]).astype(np.intp)]
            scores += slopes * (positions[:, each.factor] - each.centre)
        if self.interactions:
            own = places.take(self.interactions.factors, axis=0).T
            self.interactions.add_to(scores, own, None if self.spatial else nearest)
        if self.spatial:
            coordinates = positions[:, self.spatial.factors]
            scores += (coordinates - self.spatial.origin) @ self.spatial.trend
            self.spatial.add_to(scores, self.spatial.places(coordinates), nearest)
        return scores if self.output is None else np.interp(scores, *self.output)

    def rescaled(self, scale: float, shift: float) -> Self:
        if self.output is not None:
            return replace(self, output=np.array([self.output[0], self.output[1] * scale + shift]))
        spatial, term = self.spatial, self.interactions
        return replace(
            self,
            effects=self.effects * scale,
            intercept=self.intercept * scale + shift,
            interactions=term and replace(term, weights=term.weights * scale),
            level_slopes=tuple(replace(s, slopes=s.slopes * scale) for s in self.level_slopes),
            spatial=spatial
            and replace(spatial, weights=spatial.weights * scale, trend=spatial.trend * scale),
        )
