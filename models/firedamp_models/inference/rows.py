"""Rows as a model takes them: clipped to the training range, then filled."""

from functools import cached_property

import numpy as np

from firedamp_models.arrays import Array, Mask
from firedamp_models.inference.auxiliary import UnsampledSeams
from firedamp_models.inference.imputer import Imputer


class Rows:
    """Most rows are complete and in range, so all else is worked out only when it is asked for."""

    def __init__(self, x: Array, imputer: Imputer, seams: UnsampledSeams | None = None) -> None:
        self.x, self.imputer, self._seams = x, imputer, seams
        self.factors = factors = imputer.factors
        self.filled = self._clipped = factors.clip(x)
        self.gaps: Mask = np.isnan(x)
        gaps = np.count_nonzero(self.gaps)
        self.has_gaps = gaps > 0
        # Out of domain: past the training range, or of an unseen level. Gaps are unequal too.
        self.has_out_of_domain = bool(np.count_nonzero(x != self._clipped) > gaps)
        if len(factors.categories) and not self.has_out_of_domain:
            self.has_out_of_domain = bool(np.count_nonzero(self.unseen))
        if imputer.drilled and not self.has_out_of_domain:
            self.has_out_of_domain = bool(np.count_nonzero(self.excess))
        if gaps:
            self.filled, self.spread = imputer.fill(self._clipped)

    @cached_property
    def spread(self) -> Array:
        return np.zeros(self.x.shape)

    @cached_property
    def unseen(self) -> Mask:
        """Levels that no reference row had. A mine and a seam may also be new only together."""
        unseen = self.x == self.factors.unseen
        if self._seams:
            columns, unsampled = self._seams.columns, self._seams.doubt(self.x) > 0
            unseen[:, columns] |= unsampled[:, None] & ~self.gaps[:, columns]
        return unseen

    @cached_property
    def excess(self) -> Array:
        """How far each value lies past the training range, as a share of it."""
        excess = (self.x - self._clipped) / self.factors.span
        if self.has_gaps:
            excess[self.gaps] = 0.0
        if drilled := self.imputer.drilled:
            columns = self.factors.coordinates
            excess[:, columns] = drilled.excess(self.x[:, columns])[:, None] / 2
        return excess

    @cached_property
    def is_beyond(self) -> Mask:
        """The values past the training range."""
        return self.excess != 0

    @cached_property
    def out_of_domain(self) -> Mask:
        strange = self.is_beyond | self.unseen if len(self.factors.categories) else self.is_beyond
        return np.logical_or.reduce(strange, axis=1)

    @cached_property
    def ranges(self) -> tuple[Array, Array]:
        return self.imputer.ranges(self.filled, self.spread)

    @cached_property
    def is_located(self) -> Mask:
        stated = ~np.logical_or.reduce(self.gaps[:, self.factors.coordinates], axis=1)
        return stated & (self.imputer.drilled is not None)

    @property
    def imputation_std(self) -> Array | None:
        if not (self.has_gaps or (self.has_out_of_domain and len(self.factors.categories))):
            return None
        unknown = (self.x == self.factors.unseen) | (self.gaps & self.factors.is_category)
        return self.spread + unknown
