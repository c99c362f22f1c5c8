"""Conformal intervals: held-out errors, measured in units of each row's own scale of error."""

import math
from dataclasses import dataclass

import numpy as np

from firedamp_models.arrays import Array
from firedamp_models.messages import FiredampError

LEVEL = 0.9


@dataclass(frozen=True, eq=False)
class Intervals:
    estimates: Array  # with `variances`, a curve: rich seams scatter more than lean ones
    variances: Array
    novelty: float  # added share of variance for a row like none in training
    sensitivity: Array  # how far the estimate moves with each factor's spread
    scores: Array  # held-out |error| / scale, sorted

    def scale(self, estimate: Array, similarity: Array, imputation_std: Array) -> Array:
        """`imputation_std` is the spread of each imputed number, and 1 for an unknown category."""
        scatter = np.interp(estimate, self.estimates, self.variances)
        return np.sqrt(
            scatter * (1 + self.novelty * (1 - similarity))
            + imputation_std**2 @ self.sensitivity**2
        )

    def supports(self, level: float) -> bool:
        return 0 < level < 1 and self._rank(level) <= len(self.scores)

    def quantile(self, level: float) -> float:
        if not self.supports(level):
            raise FiredampError("unsupported_level", level=level, rows=len(self.scores))
        return float(self.scores[self._rank(level) - 1])

    def _rank(self, level: float) -> int:
        return max(1, math.ceil(round((len(self.scores) + 1) * level, 9)))
