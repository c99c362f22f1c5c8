"""The target's scale. Where errors grow with the value, a root of it is the better one to fit."""

import numpy as np
from scipy.special import boxcox, inv_boxcox

from firedamp_models.arrays import Array

OFFSET = 0.25  # standard deviations, so that a target of zero has a logarithm
CURVE = np.linspace(-8, 8, 161)


class PowerTransform:
    """Box and Cox's, then standardised. A power of 1 is linear, and 0 is the logarithm."""

    def __init__(self, y: Array, power: float) -> None:
        self.power, self._shift = power, OFFSET * (y.std() or 1.0) - min(0.0, y.min())
        raised = boxcox(y + self._shift, power)
        self._mean, self._std = raised.mean(), raised.std() or 1.0
        self.targets: Array = (raised - self._mean) / self._std
        # Each row's share of the Jacobian, without which two powers could not be compared.
        self.log_stretch: Array = np.log(self._std) + (1 - power) * np.log(y + self._shift)

    def expected(self, scores: Array, residuals: Array) -> Array:
        """The mean target at each score, by Duan's smearing: the plain inverse would run low."""
        errors = (
            np.quantile(residuals, (np.arange(20) + 0.5) / 20) if self.power < 1 else np.zeros(1)
        )
        raised = (scores[:, None] + errors) * self._std + self._mean
        if self.power == 1:
            return raised[:, 0] + 1 - self._shift
        lowest = boxcox(0.0, self.power)
        return inv_boxcox(np.maximum(raised, lowest), self.power).mean(axis=1) - self._shift

    def output_curve(self, residuals: Array) -> Array:
        return np.array([CURVE, self.expected(CURVE, residuals)])
