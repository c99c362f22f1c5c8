"""What a caller supplied: the one input of every answer."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from firedamp_models.arrays import Array
from firedamp_models.factors import Column
from firedamp_models.fields import Field
from firedamp_models.messages import Fault


@dataclass
class Readings:
    """Columns by field name: arrays with NaN for a gap, or lists of categories with None.

    A bad cell is a gap in `values` and has an entry in `faults`, which fails its row. `worst`
    holds what the rules must still heed: the dangerous end of a range, or the 2 of ">2".
    """

    rows: int
    values: dict[str, Column] = field(default_factory=dict)
    worst: dict[str, Array] = field(default_factory=dict)
    faults: defaultdict[int, list[Fault]] = field(default_factory=lambda: defaultdict(list))

    @cached_property
    def _absent(self) -> Array:
        return np.full(self.rows, np.nan)

    def measured(self, of: Field) -> Array:
        """Sound values only: the ones that may clear a rule."""
        return np.asarray(self.values.get(of.name, self._absent), dtype=float)

    def at_worst(self, of: Field) -> Array:
        """The values that may trip a rule."""
        return self.worst[of.name] if of.name in self.worst else self.measured(of)
