"""The default KELM's fitness: the evidence for its parameters, in closed form.

With A = (K + N)⁻¹ and α = A y, the negative log evidence is ½ yᵀα + ½ log |K + N|, and its slope
along any parameter is Σ (½ (A - ααᵀ)) ∘ ∂K. For labels, Laplace's approximation has the same
form at the mode, plus a term for how the mode itself moves.
"""

import numpy as np
from scipy.linalg import cho_solve

from firedamp_models.arrays import Array, Indices, sigmoid
from firedamp_training.kelm.curves import Curves
from firedamp_training.kelm.logistic import curvature, find_mode, log_loss
from firedamp_training.kelm.priors import LEAST_NOISE, Parameters, Prior
from firedamp_training.kelm.solvers import cholesky, inverse, with_noise

MISMATCH = 2.0  # two levels lie as far apart as two standardised numbers do on average


def feature_variances(curves: Curves, parameters: Parameters) -> Array:
    owner = curves.feature_owner
    return np.where(curves.is_spline, parameters.splines[owner], parameters.lines[owner])


class Evidence:
    """Negative log evidence on one block of rows."""

    def __init__(
        self, prior: Prior, curves: Curves, x: Array, y: Array, offset: Array, groups: Indices
    ) -> None:
        self.prior, self.curves, self.y, self.offset = prior, curves, y, offset
        self.features = curves.hats(x) @ curves.basis
        self.same_group = (groups[:, None] == groups) * (len(set(groups)) < len(groups))
        self.distances = np.empty((x.shape[1], len(x) ** 2))
        for j, place in enumerate(curves.place(x).T):
            apart = np.abs(place[:, None] - place).ravel()
            if curves.factors.is_category[j]:
                self.distances[j] = MISMATCH * (apart > 0)
            else:
                self.distances[j] = apart if prior.shape == "laplace" else apart * apart
        self.mode = np.zeros(len(x))  # kept, as the next parameters' mode lies near it

    def value(self, parameters: Parameters) -> float:
        """The fitness. It keeps its factorisation, so that `gradient` must follow it."""
        self.parameters = p = parameters
        distance = (p.inverse_length_scales @ self.distances).reshape(len(self.y), -1)
        self.similarity = np.exp(-distance) if self.prior.shape == "laplace" else 1 / (1 + distance)
        scaled = self.features * np.sqrt(feature_variances(self.curves, p))
        self.gram = scaled @ scaled.T + self.prior.intercept_variance
        self.gram += p.strength * self.similarity + p.group * self.same_group
        if self.prior.logistic:
            self.mode = find_mode(self._fit, self.y, self.offset, self.mode, within=0.01)
            log_odds = self.mode + self.offset
            misfit = self.alpha @ self.mode / 2 + log_loss(log_odds, self.y)
            misfit -= np.log(self.noise).sum() / 2
        else:
            self._fit(self.y - self.offset, np.full(len(self.y), p.noise + LEAST_NOISE))
            misfit = self.alpha @ (self.y - self.offset) / 2
        return float(misfit + np.log(self.lower.diagonal()).sum())

    def _fit(self, targets: Array, noise: Array) -> Array:
        self.noise, self.lower = noise, cholesky(with_noise(self.gram, noise))
        self.alpha = cho_solve((self.lower, True), targets, check_finite=False)
        return targets - noise * self.alpha

    def gradient(self) -> Parameters:
        """Slopes of the last value along each parameter's logarithm."""
        p, curves, alpha, precision = self.parameters, self.curves, self.alpha, inverse(self.lower)
        partner = alpha
        if self.prior.logistic:
            log_odds = self.mode + self.offset
            variance = self.noise - precision.diagonal() * self.noise**2
            skew = -variance * curvature(log_odds) * (1 - 2 * sigmoid(log_odds)) / 2
            partner = alpha + 2 * (skew - precision @ (self.gram @ skew))
        weights = (precision - np.outer(alpha, partner)) / 2  # every ∂K is symmetric
        by_feature = (weights @ self.features * self.features).sum(axis=0)
        by_feature *= feature_variances(curves, p)
        lines, splines = (
            np.bincount(
                curves.feature_owner, by_feature * kind, len(p.inverse_length_scales)
            ).astype(float)
            for kind in (~curves.is_spline, curves.is_spline)
        )
        weighted = weights * self.similarity
        falling = weighted if self.prior.shape == "laplace" else weighted * self.similarity
        inverse_length_scales = (
            -p.strength * p.inverse_length_scales * (self.distances @ falling.ravel())
        )
        noise = 0.0 if self.prior.logistic else p.noise * weights.trace()
        group = p.group * (weights * self.same_group).sum()
        return Parameters(
            lines, splines, inverse_length_scales, p.strength * weighted.sum(), noise, group
        )
