"""What a model keeps of its auxiliary rows.

A model answers for one kind of measurement, that of its reference rows. Auxiliary rows were
measured in another way, as surface cores were, or stand in a ledger that reads lower.
"""

from dataclasses import dataclass

import numpy as np

from firedamp_models.arrays import Array, Indices
from firedamp_models.inference.factors import Factors
from firedamp_models.inference.kelm import Kelm


@dataclass(frozen=True, eq=False)
class AuxiliaryTrend:
    """A KELM of the auxiliary rows, centred and weighted. It adds to the model's own score."""

    factors: Factors
    kelm: Kelm
    columns: Indices  # each factor's place among the model's, or -1 if the model lacks it
    codes: tuple[Array, ...]  # for each category: its own code for each of the model's codes

    def score(self, filled: Array) -> Array:
        """`filled` is in the model's coding."""
        x = np.where(self.columns < 0, self.factors.typical, filled[:, self.columns])
        for j, codes in zip(self.factors.categories, self.codes, strict=True):
            x[:, j] = codes[x[:, j].astype(np.intp)]
        return self.kelm.score(self.factors.along_axis(self.factors.clip(x)))


@dataclass(frozen=True, eq=False)
class UnsampledSeams:
    """The mines and seams that have auxiliary rows and no reference row."""

    columns: Indices  # of the mine and the seam, or of the one that the model has
    doubts: Array  # an axis for each column, whose last code is for a gap; 0 for other seams

    def doubt(self, x: Array) -> Array:
        """What each row's error gains, in the target's unit."""
        codes = np.fmin(x[:, self.columns], np.subtract(self.doubts.shape, 1)).astype(np.intp)
        return self.doubts[tuple(codes.T)]
