"""What would the missing measurements be?"""

from functools import cached_property
from typing import Any

import numpy as np

from firedamp_models.assessments.base import Inputs
from firedamp_models.assessments.modelled import MODEL_OUTPUTS, Modelled
from firedamp_models.assessments.outputs import Each, Listing, Output, Sparse, Value, as_result
from firedamp_models.domain.fields import field_named
from firedamp_models.inference.factors import Factor
from firedamp_models.inference.rows import Rows


class Imputation(Modelled):
    """A number's range is [low, high]; a category's lists its levels."""

    rows: Rows
    outputs = (
        Output("completed", dict[str, Value], column="{}"),
        Output("values", dict[str, Value | list[str]], "values"),
        Output("ranges", dict[str, list[Value]], "ranges"),
        *MODEL_OUTPUTS,
    )

    def __init__(self, inputs: Inputs) -> None:
        super().__init__(inputs)
        self._fail_unanswerable()

    @cached_property
    def completed(self) -> dict[str, Any]:
        """Each factor with its gaps filled, then all else that was supplied, so none is lost."""
        factors = self.rows.factors
        completed = {f.name: self._completed(f, j) for j, f in enumerate(factors.each)}
        for name, column in self.readings.values.items():
            if isinstance(column, np.ndarray):
                completed.setdefault(name, as_result(field_named(name), column))
            else:
                completed.setdefault(name, Each(column))
        return completed

    def _completed(self, factor: Factor, j: int) -> Any:
        filled, fills = self.imputed.get(factor.name, self.readings.no_row), self.rows.filled[:, j]
        if not factor.levels:
            supplied = self.readings.measured(field_named(factor.name))
            return as_result(factor, np.where(filled, fills, supplied))
        names = list(self.readings.values.get(factor.name, [None] * self.count))
        for row in np.flatnonzero(filled).tolist():
            names[row] = factor.decode(fills[row])
        return Each(names)

    @property
    def values(self) -> Sparse:
        """With the names of the fills, so that they stay gaps when they are posted back."""
        readings, filled = self.readings, list(self.imputed.values())
        masks = [
            readings.every_row if name in self.rows.factors.names else readings.stated(name)
            for name in self.completed
        ]
        entries = self.completed | {"imputed": Listing(list(self.imputed), filled)}
        return Sparse(entries, [*masks, np.any([readings.no_row, *filled], axis=0)])

    @property
    def ranges(self) -> Sparse:
        low, high = (self.at_gaps(end).entries for end in self.rows.ranges)
        assert isinstance(low, dict) and isinstance(high, dict)
        factors = [factor for factor in self.rows.factors.each if factor.name in self.imputed]
        ranges = {f.name: list(f.levels) or [low[f.name], high[f.name]] for f in factors}
        return Sparse(ranges, list(self.imputed.values()))
