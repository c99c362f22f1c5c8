"""The evidence for the default KELM's parameters, and its held-out errors, in closed form.

With A = (K + N)⁻¹ and α = A y, the negative log evidence is ½ yᵀα + ½ log |K + N|, and its slope
along any parameter is Σ (½ (A - ααᵀ)) ∘ ∂K. For labels, Laplace's approximation has the same
form at the mode, plus a term for how the mode itself moves.
"""

import numpy as np
from scipy.linalg import cho_solve, solve_triangular

from firedamp_models.arrays import Array, Indices, sigmoid
from firedamp_models.inference.kernel import Shape, similarity
from firedamp_training.kelm.design import MISMATCH, Design, KernelPart, Smoothness
from firedamp_training.kelm.logistic import curvature, find_mode, log_loss
from firedamp_training.kelm.priors import LEAST_NOISE
from firedamp_training.kelm.solvers import cholesky, held_out_residuals, inverse


class Evidence:
    """On one block of rows. `value` keeps its factorisation, and so must run before the others."""

    def __init__(self, design: Design, rows: Indices, smoothness: Smoothness) -> None:
        self.design, self.rows = design, rows
        self.features = design.hats[rows] @ design.basis
        self.groups = groups = np.unique(design.dataset.groups[rows], return_inverse=True)[1]
        self.same_group = (groups[:, None] == groups) & (groups.max() + 1 < len(groups))
        self.shapes = [part.shape(smoothness) for part in design.kernels]
        self.distances = [_distances(p, rows, p.shape(smoothness)) for p in design.kernels]
        self.mode = np.zeros(len(rows))  # kept, as the next parameters' mode lies near it

    def value(self, parameters: Array, targets: Array) -> float:
        """The negative log evidence. `targets` are standardised, or 0 and 1, for all rows."""
        self.parameters, self.y, design = parameters, targets[self.rows], self.design
        scaled = self.features * np.sqrt(parameters[design.feature_variances])
        self.gram = scaled @ scaled.T
        self.gram[self.same_group] += parameters[design.group]
        self.totals, self.similarities = [], []
        for part, shape, distances in zip(design.kernels, self.shapes, self.distances, strict=True):
            total = (parameters[part.inverse_length_scales] @ distances).reshape(self.gram.shape)
            self.totals.append(total)
            self.similarities.append(similarity(shape, total.copy()))
            self.gram += parameters[part.strength] * self.similarities[-1]
        if design.hyper.logistic:
            self.mode = find_mode(self._fit, self.y, self.mode)
            loss = self.alpha @ self.mode / 2 + log_loss(self.mode, self.y)
            loss -= np.log(self.noise).sum() / 2
        else:
            self._fit(self.y, np.full(len(self.y), parameters[design.noise] + LEAST_NOISE))
            loss = self.alpha @ self.y / 2
        return float(loss + np.log(self.lower.diagonal()).sum())

    def _fit(self, targets: Array, noise: Array) -> Array:
        self.targets, self.noise, self.lower = targets, noise, cholesky(self.gram, noise)
        self.alpha = cho_solve((self.lower, True), targets, check_finite=False)
        return targets - noise * self.alpha

    def held_out(self) -> Array:
        """Each row's score from the other groups alone."""
        return self.targets - held_out_residuals(self.lower, self.alpha, self.groups)

    def gradient(self) -> Array:
        """Of the last value, along each parameter's logarithm."""
        design, parameters, precision = self.design, self.parameters, inverse(self.lower)
        partner = self.alpha
        if design.hyper.logistic:
            variance = self.noise - precision.diagonal() * self.noise**2
            skew = -variance * curvature(self.mode) * (1 - 2 * sigmoid(self.mode)) / 2
            partner = self.alpha + 2 * (skew - precision @ (self.gram @ skew))
        weights = precision  # in place; every ∂K is symmetric, so the weights need not be
        weights -= np.outer(self.alpha, partner)
        by_feature = (weights @ self.features * self.features).sum(axis=0)
        gradient = np.bincount(design.feature_variances, by_feature, len(parameters)).astype(float)
        for at, part in enumerate(design.kernels):
            weighted = weights * self.similarities[at]
            gradient[part.strength] = weighted.sum()
            weighted *= _decay(self.shapes[at], self.totals[at], self.similarities[at])
            falling = self.distances[at] @ weighted.ravel()
            gradient[part.inverse_length_scales] = -parameters[part.strength] * falling
        gradient[design.noise] = 0.0 if design.hyper.logistic else weights.trace()
        gradient[design.group] = weights[self.same_group].sum()
        return gradient * parameters / 2

    def information(self) -> Array:
        """About the Hessian of the last value, along the parameters' logarithms.

        This is the average information, ½ (∂ᵢK α)ᵀ A (∂ⱼK α), of Gilmour, Thompson and Cullis. It
        is never indefinite, and costs far less than the gradient.
        """
        design, parameters, alpha = self.design, self.parameters, self.alpha
        moves = np.zeros((len(parameters), len(alpha)))  # ∂K α
        np.add.at(moves, design.feature_variances, (self.features * (alpha @ self.features)).T)
        for at, part in enumerate(design.kernels):
            weighted = self.similarities[at] * alpha
            moves[part.strength] = weighted.sum(axis=1)
            weighted *= _decay(self.shapes[at], self.totals[at], self.similarities[at])
            falling = np.vecdot(self.distances[at].reshape(-1, *weighted.shape), weighted)
            moves[part.inverse_length_scales] = -parameters[part.strength] * falling
        moves[design.noise] = 0.0 if design.hyper.logistic else alpha
        moves[design.group] = self.same_group @ alpha
        whitened = solve_triangular(
            self.lower, moves.T * parameters, lower=True, check_finite=False
        )
        return whitened.T @ whitened / 2


def _distances(part: KernelPart, rows: Indices, shape: Shape) -> Array:
    """(places, rows²): the kernel's distance is a weighted sum of these."""
    distances = np.empty((part.places.shape[1], len(rows), len(rows)))
    for j, place in enumerate(part.places[rows].T):
        if part.is_category[j]:
            np.multiply(MISMATCH, place[:, None] != place, out=distances[j])
        else:
            apart = np.subtract(place[:, None], place, out=distances[j])
            (np.abs if shape == "laplace" else np.square)(apart, out=apart)
    return distances.reshape(len(distances), -1)


def _decay(shape: Shape, distance: Array, similarity: Array) -> Array | float:
    """-∂ log k / ∂D"""
    if shape == "hyperbolic":
        return similarity / (2 * np.sqrt(distance) + 1e-12)
    return similarity if shape == "cauchy" else 1.0
