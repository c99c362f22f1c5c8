"""The default KELM's parameters, and what is believed of them before any data.

Each is searched as a standard normal deviate of its logarithm. Each factor has one relevance,
which scales its line, its splines and its kernel width together, and a further deviate for each.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from firedamp_models.arrays import Array
from firedamp_models.inference.kernel import Shape

SHARED = 6  # line, bend, width, strength, noise, group
LEAST_NOISE = 1e-5


class Parameters(NamedTuple):
    """Variances, apart from `inverse_length_scales`, which multiply each factor's distance."""

    lines: Array
    splines: Array
    inverse_length_scales: Array
    strength: float
    noise: float
    group: float


@dataclass(frozen=True)
class Prior:
    shape: Shape
    logistic: bool
    intercept_variance: float
    means: tuple[float, ...]  # of the shared logarithms
    spreads: tuple[float, ...]
    factor_spreads: tuple[float, ...]  # relevance, line, bend, width
    lean: float  # expected slope toward a factor's dangerous side

    def size(self, factors: int) -> int:
        return SHARED + 4 * factors

    def parameters(self, deviates: Array) -> Parameters:
        shared = np.array(self.means) + np.array(self.spreads) * deviates[:SHARED]
        own = np.array(self.factor_spreads)[:, None] * deviates[SHARED:].reshape(4, -1)
        lines, splines, inverse_length_scales = (
            np.exp(shared[:3, None] + own[0] + own[1:]) / own.shape[1]
        )
        strength, noise, group = np.exp(shared[3:])
        return Parameters(lines, splines, inverse_length_scales, strength, noise, group)

    def pull_back(self, gradient: Parameters) -> Array:
        """Slopes along the parameters' logarithms, as gradient along the deviates."""
        own = np.array(gradient[:3])
        shared = np.array(self.spreads) * np.append(own.sum(axis=1), gradient[3:])
        by_factor = np.array(self.factor_spreads)[:, None] * np.vstack([own.sum(axis=0), own])
        return np.append(shared, by_factor)


# Gas content is mostly a smooth trend, measured with occasional gross errors.
REGRESSION = Prior(
    shape="cauchy",
    logistic=False,
    intercept_variance=1.0,
    means=(0.0, -2.0, -2.0, -2.0, -1.5, -2.5),
    spreads=(1.5, 1.5, 1.5, 1.5, 2.5, 1.5),
    factor_spreads=(0.7, 1.0, 1.0, 1.0),
    lean=0.0,
)
# A label carries little information, so the priors are firmer and the dangerous sides count.
CLASSIFICATION = Prior(
    shape="laplace",
    logistic=True,
    intercept_variance=10.0,
    means=(1.5, 0.5, 1.5, 2.5, 0.0, -2.5),
    spreads=(0.7, 0.7, 0.7, 0.7, 0.0, 1.5),
    factor_spreads=(0.1, 0.7, 0.7, 0.2),
    lean=0.9,
)
