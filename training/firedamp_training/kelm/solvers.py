"""A KELM is kernel ridge regression: α = (K + N)⁻¹ y, where the noise N is I/C in the papers.

Its held-out errors need no refit. With A = (K + N)⁻¹, leaving out the rows G gives them the
residuals (A_GG)⁻¹ α_G, which for one row is αᵢ / Aᵢᵢ.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.linalg import block_diag, cho_factor, cho_solve, lapack
from scipy.sparse import csr_array

from firedamp_models.arrays import Array, Indices, Mask, chunks
from firedamp_models.inference.kernel import Kernel
from firedamp_training.dataset import assign_folds, sample_rows

MOST_EXACT_ROWS = 2500
LANDMARKS = 1000
LANDMARK_FOLDS = 10


@dataclass(frozen=True, eq=False)
class Covariance:
    """K = ΦΦᵀ + Σ strength · kernel + group_variance · [same group], where Φ = hats · basis."""

    hats: csr_array
    basis: Array
    kernels: Sequence[tuple[Kernel, float]]  # each centred on every training row; its strength
    groups: Indices
    group_variance: float = 0.0


class Solution(NamedTuple):
    effects: Array  # a coefficient for each column of `hats`
    centres: Indices
    kernels: list[tuple[Kernel, Array]]  # with the weight of each centre
    held_out: Array  # each row's score from the other groups alone


def cholesky(gram: Array, noise: Array) -> Array:
    """The lower factor of K + N."""
    lower, failed = lapack.dpotrf(with_noise(gram, noise).T, lower=True, overwrite_a=True)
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


def held_out_residuals(lower: Array, alpha: Array, groups: Indices) -> Array:
    """A = L⁻ᵀ L⁻¹, and only its blocks within each group are needed."""
    root = lapack.dtrtri(lower, lower=True)[0].T
    residuals, sizes = alpha / np.vecdot(root, root), np.bincount(groups)
    by_group = np.argsort(groups, kind="stable")
    for size in set(sizes.tolist()) - {0, 1}:  # groups of one size are solved together
        rows = by_group[sizes[groups[by_group]] == size].reshape(-1, size)
        own = root[rows]
        residuals[rows] = np.linalg.solve(own @ own.mT, alpha[rows, None])[..., 0]
    return residuals


def _gram(kernel: Kernel, places: Array) -> Array:
    return np.vstack([kernel(places[rows]) for rows in chunks(len(places), kernel.cells_per_row)])


class ExactSolver:
    def __init__(self, covariance: Covariance) -> None:
        self.covariance = c = covariance
        self.features, self.kept = c.hats @ c.basis, np.ones(c.basis.shape[1], dtype=bool)
        self.gram = self.features @ self.features.T
        self.gram[c.groups[:, None] == c.groups] += c.group_variance
        for kernel, strength in c.kernels:
            for rows in chunks(len(self.gram), kernel.cells_per_row):
                self.gram[rows] += strength * kernel(kernel.centres[rows])

    def fit(self, targets: Array, noise: Array) -> Array:
        """The fitted scores. `posterior` and `solution` then describe this fit."""
        self.targets, self.lower = targets, cholesky(self.gram, noise)
        self.alpha = cho_solve((self.lower, True), targets, check_finite=False)
        return targets - noise * self.alpha

    def posterior(self, features: Indices) -> tuple[Array, Array]:
        """The mean and covariance of these features' weights."""
        columns = self.features[:, features]
        explained = columns.T @ cho_solve((self.lower, True), columns, check_finite=False)
        return columns.T @ self.alpha, np.eye(len(features)) - explained

    def drop(self, features: Indices) -> None:
        self.gram -= self.features[:, features] @ self.features[:, features].T
        self.features[:, features], self.kept[features] = 0.0, False

    def solution(self, non_negative: Mask | bool = False) -> Solution:
        c, weights = self.covariance, self.features.T @ self.alpha
        residuals = held_out_residuals(self.lower, self.alpha, c.groups)
        effects = c.basis @ np.where(non_negative, weights.clip(0), weights)
        kernels = [(kernel, strength * self.alpha) for kernel, strength in c.kernels]
        return Solution(effects, np.arange(len(residuals)), kernels, self.targets - residuals)


class LandmarkSolver:
    """Nyström's approximation: only some rows are centres, so cost is linear in the rows.

    Held-out scores come from subtracting each fold's share of the normal equations.
    """

    def __init__(self, covariance: Covariance, rng: Generator) -> None:
        self.covariance = c = covariance
        self.centres = sample_rows(LANDMARKS, len(c.groups), rng)
        self.kernels = [replace(k, centres=k.centres[self.centres]) for k, _ in c.kernels]
        folds = assign_folds(c.groups, LANDMARK_FOLDS, rng)
        self.folds = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
        self.own, self.kept = c.basis.shape[1], np.ones(c.basis.shape[1], dtype=bool)
        landmarks = (
            with_noise(_gram(kernel, kernel.centres), 1e-6) / strength
            for kernel, (_, strength) in zip(self.kernels, c.kernels, strict=True)
        )
        self.penalty = block_diag(np.eye(self.own), *landmarks)

    def _designs(self, fold: Indices) -> Iterator[tuple[Indices, Array]]:
        c, basis = self.covariance, self.covariance.basis * self.kept
        for chunk in chunks(len(fold), len(self.penalty), cells=2**21):
            rows, pairs = fold[chunk], zip(self.kernels, c.kernels, strict=True)
            similarities = [_gram(kernel, whole.centres[rows]) for kernel, (whole, _) in pairs]
            yield rows, np.hstack([c.hats[rows] @ basis, *similarities])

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

    def posterior(self, features: Indices) -> tuple[Array, Array]:
        columns = self._solve(self.normals.sum(axis=0), np.eye(len(self.penalty))[:, features])
        return self.coefficients[features], columns[features]

    def drop(self, features: Indices) -> None:
        self.kept[features] = False

    def _solve(self, normal: Array, moment: Array) -> Array:
        system = with_noise(normal + self.penalty, 1e-12 * normal.diagonal())
        return cho_solve(cho_factor(system), moment)

    def _scores(self, by_fold: list[Array]) -> Array:
        scores = np.empty(len(self.covariance.groups))
        for fold, coefficients in zip(self.folds, by_fold, strict=True):
            for rows, design in self._designs(fold):
                scores[rows] = design @ coefficients
        return scores

    def solution(self, non_negative: Mask | bool = False) -> Solution:
        normal, moment = self.normals.sum(axis=0), self.moments.sum(axis=0)
        shares = zip(self.normals, self.moments, strict=True)
        held_out = self._scores([self._solve(normal - n, moment - m) for n, m in shares])
        own, weights = self.coefficients[: self.own], self.coefficients[self.own :]
        effects = self.covariance.basis @ np.where(non_negative, own.clip(0), own)
        kernels = list(zip(self.kernels, weights.reshape(-1, len(self.centres)), strict=True))
        return Solution(effects, self.centres, kernels, held_out)


def solver_for(covariance: Covariance, rng: Generator) -> ExactSolver | LandmarkSolver:
    if len(covariance.groups) <= MOST_EXACT_ROWS:
        return ExactSolver(covariance)
    return LandmarkSolver(covariance, rng)
