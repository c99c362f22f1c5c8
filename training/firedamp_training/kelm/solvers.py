"""A KELM is kernel ridge regression: α = (K + N)⁻¹ y, where the noise N is I/C in the papers.

Its held-out errors need no refit. With A = (K + N)⁻¹, leaving out the rows G gives them the
residuals (A_GG)⁻¹ α_G, which for one row is αᵢ / Aᵢᵢ.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.linalg import cho_factor, cho_solve, lapack
from scipy.sparse import csr_array

from firedamp_models.arrays import Array, Indices, chunks
from firedamp_models.inference.kernel import Kernel
from firedamp_training.dataset import at_most, deal

MOST_EXACT_ROWS = 2500
LANDMARKS = 1000
LANDMARK_FOLDS = 10


@dataclass(frozen=True, eq=False)
class Covariance:
    """K = ΦΦᵀ + strength · kernel + group_variance · [same group], where Φ = hats · basis."""

    hats: csr_array
    basis: Array
    kernel: Kernel  # centred on every training row
    strength: float
    groups: Indices
    group_variance: float = 0.0


class Solution(NamedTuple):
    effects: Array  # at each knot
    centres: Indices
    weights: Array
    held_out: Array  # each row's score from the other groups alone


def cholesky(matrix: Array) -> Array:
    lower, failed = lapack.dpotrf(matrix.T, lower=True)
    if failed:
        raise np.linalg.LinAlgError("the kernel matrix is not positive definite")
    return lower


def inverse(lower: Array) -> Array:
    half = lapack.dpotri(lower, lower=True)[0]
    full = half + half.T
    np.fill_diagonal(full, half.diagonal())
    return full


def with_noise(gram: Array, noise: Array | float) -> Array:
    noisy = gram.copy()
    noisy.flat[:: len(gram) + 1] += noise
    return noisy


class ExactSolver:
    def __init__(self, covariance: Covariance) -> None:
        self.covariance = c = covariance
        self.features = c.hats @ c.basis
        self.gram = self.features @ self.features.T
        for rows in chunks(len(self.gram), c.kernel.cells_per_row):
            self.gram[rows] += c.strength * c.kernel(c.kernel.centres[rows])
            self.gram[rows] += c.group_variance * (c.groups[rows, None] == c.groups)

    def fit(self, targets: Array, noise: Array) -> Array:
        """The fitted scores. `solution` then describes this fit."""
        self.targets, self.lower = targets, cholesky(with_noise(self.gram, noise))
        self.alpha = cho_solve((self.lower, True), targets, check_finite=False)
        return targets - noise * self.alpha

    def solution(self) -> Solution:
        c, precision = self.covariance, inverse(self.lower)
        residuals = self.alpha / precision.diagonal()
        for group in np.flatnonzero(np.bincount(c.groups) > 1):
            rows = np.flatnonzero(c.groups == group)
            residuals[rows] = np.linalg.solve(precision[np.ix_(rows, rows)], self.alpha[rows])
        effects = c.basis @ (self.features.T @ self.alpha)
        everyone = np.arange(len(residuals))
        return Solution(effects, everyone, c.strength * self.alpha, self.targets - residuals)


class LandmarkSolver:
    """Nyström's approximation: only some rows are centres, so cost is linear in the rows.

    Held-out scores come from subtracting each fold's share of the normal equations.
    """

    def __init__(self, covariance: Covariance, rng: Generator) -> None:
        self.covariance = c = covariance
        self.centres = at_most(LANDMARKS, len(c.groups), rng)
        self.kernel = replace(c.kernel, centres=c.kernel.centres[self.centres])
        folds = deal(c.groups, LANDMARK_FOLDS, rng)
        self.folds = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
        self.own = c.basis.shape[1]
        self.penalty = np.eye(self.own + len(self.centres))
        landmarks = with_noise(self._similarity(self.kernel.centres), 1e-6)
        self.penalty[self.own :, self.own :] = landmarks / c.strength

    def _similarity(self, places: Array) -> Array:
        parts = chunks(len(places), self.kernel.cells_per_row)
        return np.vstack([self.kernel(places[rows]) for rows in parts])

    def _designs(self, fold: Indices) -> Iterator[tuple[Indices, Array]]:
        c = self.covariance
        for chunk in chunks(len(fold), len(self.penalty), cells=2**21):
            rows = fold[chunk]
            yield (
                rows,
                np.hstack([c.hats[rows] @ c.basis, self._similarity(c.kernel.centres[rows])]),
            )

    def fit(self, targets: Array, noise: Array) -> Array:
        root = 1 / np.sqrt(noise + self.covariance.group_variance)
        self.normals = np.zeros((len(self.folds), *self.penalty.shape))
        self.moments = np.zeros((len(self.folds), len(self.penalty)))
        for normal, moment, fold in zip(self.normals, self.moments, self.folds, strict=True):
            for rows, design in self._designs(fold):
                design *= root[rows, None]
                normal += design.T @ design
                moment += (targets[rows] * root[rows]) @ design
        self.coefficients = self._solve(self.normals.sum(axis=0), self.moments.sum(axis=0))
        return self._scores([self.coefficients] * len(self.folds))

    def _solve(self, normal: Array, moment: Array) -> Array:
        system = with_noise(normal + self.penalty, 1e-12 * normal.diagonal())
        return cho_solve(cho_factor(system), moment)

    def _scores(self, by_fold: list[Array]) -> Array:
        scores = np.empty(len(self.covariance.groups))
        for fold, coefficients in zip(self.folds, by_fold, strict=True):
            for rows, design in self._designs(fold):
                scores[rows] = design @ coefficients
        return scores

    def solution(self) -> Solution:
        normal, moment = self.normals.sum(axis=0), self.moments.sum(axis=0)
        shares = zip(self.normals, self.moments, strict=True)
        held_out = self._scores([self._solve(normal - n, moment - m) for n, m in shares])
        effects = self.covariance.basis @ self.coefficients[: self.own]
        return Solution(effects, self.centres, self.coefficients[self.own :], held_out)


def solver_for(covariance: Covariance, rng: Generator) -> ExactSolver | LandmarkSolver:
    if len(covariance.groups) <= MOST_EXACT_ROWS:
        return ExactSolver(covariance)
    return LandmarkSolver(covariance, rng)
