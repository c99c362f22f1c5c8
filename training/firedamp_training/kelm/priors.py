"""Priors of the default KELM's parameters.

Every parameter is a variance or an inverse length scale. Its logarithm is a mean plus a few
standard normal deviates, some of which it shares with others: all lines share one, and so do a
factor's line, curve and length scale. Small tables stay near the means; large ones move freely.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from firedamp_models.arrays import Array

LEAST_NOISE = 1e-5
# Logarithms of shares of the target's variance, and their spreads.
NOISE = -2.0  # gas measurements repeat to about a third of their spread
GROUP = -2.5  # rows of one borehole share a little less than that
LEVEL_SLOPE = -6.0  # seams share one gradient, unless their rows say otherwise
PLANE = 1.0  # seams dip, so a plane over the coordinates starts stronger than other lines
SPATIAL_KERNEL = -0.5  # and the kernel about that plane somewhat weaker
WIDE = 2.5  # ledgers differ by orders of magnitude in noise, level slopes and the spatial range
INTERCEPT_VARIANCE = 10.0  # large, so that a level or a base rate is free


@dataclass(frozen=True)
class Hyperprior:
    """Logarithms of totals, which the factors share equally."""

    logistic: bool
    line: float
    curve: float
    kernel: float
    inverse_length_scale: float
    spread: float  # of each of those four
    own_spread: float  # of one factor about its share


# Gas follows trends: lines may explain all of the variance, and curves and interactions a tenth
# each, with length scales about as long as the factors' ranges.
REGRESSION = Hyperprior(False, 0.0, -2.5, -2.0, -2.0, spread=1.5, own_spread=0.85)
# Hazards switch at thresholds, so the kernel is strong and short. A label carries little
# information, so the spreads are under half as wide.
CLASSIFICATION = Hyperprior(True, 1.5, 1.0, 2.5, 2.1, spread=0.7, own_spread=0.3)


class Prior:
    """log parameters = means + loadings @ deviates"""

    def __init__(self) -> None:
        self._means: list[float] = []
        self._spreads: list[dict[str, float]] = []

    def add(self, mean: float, **spreads: float) -> int:
        """A parameter, with its spread along each named deviate. Returns its place."""
        self._means.append(mean)
        self._spreads.append(spreads)
        return len(self._means) - 1

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for spreads in self._spreads for name in spreads))

    @cached_property
    def loadings(self) -> Array:
        return np.array([[row.get(name, 0.0) for name in self.names] for row in self._spreads])

    def parameters(self, deviates: Array) -> Array:
        return np.exp(self._means + self.loadings @ deviates)
