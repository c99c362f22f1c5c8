"""Kernels between rows that are already scaled, factor by factor."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from firedamp_models.arrays import Array, Indices

Shape: TypeAlias = Literal["rbf", "cauchy", "laplace", "hyperbolic"]


def similarity(shape: Shape, distance: Array) -> Array:
    """In place."""
    if shape in ("rbf", "laplace"):
        return np.exp(np.negative(distance, out=distance), out=distance)
    if shape == "hyperbolic":  # a distance of zero may have been rounded to just under it
        np.sqrt(np.abs(distance, out=distance), out=distance)
    return np.divide(1.0, np.add(distance, 1.0, out=distance), out=distance)


@dataclass(frozen=True, eq=False)
class Kernel:
    """The similarity of a row to each centre, from their distance D.

    rbf         exp(-D)       D sums squared differences; the papers' kernel
    cauchy      1 / (1 + D)   D sums squared differences; smooth, and a blend of all length scales
    hyperbolic  1 / (1 + √D)  D sums squared differences; rough, and alike in every direction
    laplace     exp(-D)       D sums absolute differences; follows thresholds as a forest does

    A factor with a positive `mismatch` is a category: it adds that much to D where codes differ.
    """

    shape: Shape
    centres: Array
    mismatch: Array

    @cached_property
    def _numbers(self) -> Indices:
        return np.flatnonzero(self.mismatch == 0)

    @cached_property
    def _categories(self) -> list[int]:
        return np.flatnonzero(self.mismatch).tolist()

    @cached_property
    def _mismatches(self) -> list[Array]:
        """For each category, what each code adds at each centre. The last code matches none."""
        codes = np.rint(self.centres[:, self._categories].T)
        return [
            self.mismatch[j] * (np.arange(own.max(initial=0) + 2)[:, None] != own)
            for j, own in zip(self._categories, codes, strict=True)
        ]

    @cached_property
    def _paired(self) -> Array:
        """xⱼ - cⱼ = [1, xⱼ] · [-cⱼ, 1]. A product is exact, and faster than broadcasting."""
        c = self.centres[:, self._numbers].T
        return np.stack([-c, np.ones(c.shape)], axis=1)

    @cached_property
    def _expanded(self) -> Array:
        """|x - c|² = [x, |x|², 1] · [-2c, 1, |c|²]: one product gives every distance."""
        c = self.centres[:, self._numbers].T
        cauchy_one = self.shape == "cauchy"
        return np.vstack([-2 * c, np.ones(c.shape[1]), (c * c).sum(axis=0) + cauchy_one])

    @cached_property
    def _ones(self) -> Array:
        return np.ones(len(self._numbers))

    @cached_property
    def cells_per_row(self) -> int:
        return len(self.centres) * (max(1, len(self._numbers)) if self.shape == "laplace" else 1)

    def __call__(self, places: Array) -> Array:
        x = places[:, self._numbers] if self._categories else places
        distance = self._absolute(x) if self.shape == "laplace" else self._squared(x)
        for j, by_code in zip(self._categories, self._mismatches, strict=True):
            distance += by_code.take(np.rint(places[:, j]).astype(np.intp), axis=0, mode="clip")
        if self.shape == "cauchy":  # the product has added the 1 already
            return np.reciprocal(distance, out=distance)
        return similarity(self.shape, distance)

    def _absolute(self, x: Array) -> Array:
        rows, factors = x.shape
        pairs = np.empty((factors, rows, 2))
        pairs[:, :, 0], pairs[:, :, 1] = 1.0, x.T
        apart = (pairs @ self._paired).reshape(factors, rows * len(self.centres))
        return self._ones.dot(np.abs(apart, out=apart)).reshape(rows, len(self.centres))

    def _squared(self, x: Array) -> Array:
        expanded = np.empty((x.shape[1] + 2, len(x)))
        expanded[:-2], expanded[-2], expanded[-1] = x.T, (x * x).dot(self._ones), 1.0
        return expanded.T.dot(self._expanded)
