"""A fitted kernel extreme learning machine."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from firedamp_models.arrays import Array, chunks
from firedamp_models.inference.kernel import Kernel


@dataclass(frozen=True, eq=False)
class Kelm:
    """score(x) = intercept + Σⱼ effectⱼ(xⱼ) + Σᵢ weightᵢ · kernel(place(x), centreᵢ)

    Each factor has two piecewise-linear curves over `knots` (see `Factors.along_axis`): its
    place in the kernel's space, and its own effect. The effects are the kernel's linear and
    one-factor terms, summed over the training rows once and for all.
    """

    knots: Array
    places: Array
    effects: Array
    kernel: Kernel
    weights: Array
    intercept: float

    @cached_property
    def _curves(self) -> NDArray[np.complex128]:
        # `np.interp` spends its time finding the knot. With the places as the real part and the
        # effects as the imaginary part, one search reads both curves.
        return self.places + 1j * self.effects

    def score(self, positions: Array) -> tuple[Array, Array]:
        """Each row's score, and its similarity (0 to 1) to the nearest centre."""
        curves = np.interp(positions.T, self.knots, self._curves)  # factor by factor is faster
        places = np.ascontiguousarray(curves.real).T
        scores = curves.imag.sum(axis=0) + self.intercept
        nearest = np.empty(len(scores))
        for rows in chunks(len(scores), self.kernel.cells_per_row):
            similarity = self.kernel(places[rows])
            scores[rows] += similarity @ self.weights
            nearest[rows] = similarity.max(axis=1)
        return scores, nearest

    def rescaled(self, scale: float, shift: float) -> Self:
        return replace(
            self,
            effects=self.effects * scale,
            weights=self.weights * scale,
            intercept=self.intercept * scale + shift,
        )
