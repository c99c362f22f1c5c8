"""Questions that ask a model: the rows as it takes them, its domain, and what it filled in."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from firedamp_models.arrays import Array, Mask
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.base import Assessment, Inputs
from firedamp_models.assessments.outputs import (
    ERROR,
    IDENTITY,
    WARNINGS,
    Output,
    Sparse,
    Value,
    as_result,
)
from firedamp_models.inference.rows import Rows
from firedamp_models.messages import FiredampError

MODEL_OUTPUTS = (
    Output("in_domain", bool, "in_domain", "in_domain"),
    Output("fills", dict[str, Value], "imputed", "imputed"),
    WARNINGS,
    ERROR,
    IDENTITY,
)


class Modelled(Assessment):
    def __init__(self, inputs: Inputs) -> None:
        super().__init__(inputs)
        self.rows: Rows | None = None
        # The rows that the model speaks for: valid, and with at least one of its factors. Where
        # that is all of them, it is `every_row` itself, which is quicker to test for.
        self.modelled = self.in_domain = self.readings.no_row
        if self.model:
            self._transform(self.model)

    @classmethod
    def sufficient_fields(cls, model: Model | None) -> Collection[str]:
        return model.predictor.factors.names if model else ()

    @classmethod
    def missing_input(cls, model: Model | None) -> FiredampError:
        return super().missing_input(model) if model else FiredampError("no_model")

    def _transform(self, model: Model) -> None:
        factors, readings = model.predictor.factors, self.readings
        x = factors.encode(readings.values, readings.rows, readings.aliases)
        self.rows = rows = model.predictor.transform(x)
        self.modelled = readings.every_row
        if rows.has_gaps and not (modelled := np.logical_or.reduce(~rows.gaps, axis=1)).all():
            self.modelled = modelled
        if self.errors:
            self.modelled = self.modelled & readings.valid
        self.in_domain = self.modelled
        if rows.has_out_of_domain:
            self.in_domain = self.modelled & ~rows.out_of_domain
            self.warn("out_of_domain", rows.is_beyond.T, factors.names, blocks=True)
        if rows.has_out_of_domain and len(factors.categories):
            unknown = rows.x == factors.unseen
            self.warn("unseen_category", unknown.T, factors.names, blocks=True)
            self.warn("unsampled_seam", (rows.unseen & ~unknown).any(axis=1), blocks=True)

    def _fail_unanswerable(self, also_answerable: Mask | bool = False) -> None:
        if self.modelled is self.readings.every_row:
            return
        answerable = self.modelled | also_answerable
        for name in self.readings.values.keys() & set(self.sufficient_fields(self.model)):
            answerable |= self.readings.stated(name)
        for warning in self.readings.warnings:  # a note is answered, though it holds no reading
            answerable |= warning.rows & warning.blocks
        error = self.missing_input(self.model)
        self.errors = dict.fromkeys(np.flatnonzero(~answerable).tolist(), error) | self.errors

    @cached_property
    def imputed(self) -> dict[str, Mask]:
        """The rows in which each factor was filled; only the factors that have any."""
        if not (self.rows and self.rows.has_gaps):
            return {}
        filled = zip(self.rows.factors.names, self.rows.gaps.T & self.modelled, strict=True)
        return {name: rows for name, rows in filled if rows.any()}

    @property
    def fills(self) -> Sparse:
        return self.at_gaps(self.rows.filled) if self.rows and self.imputed else Sparse({}, ())

    def at_gaps(self, matrix: Array) -> Sparse:
        assert self.rows
        columns = zip(self.rows.factors.each, matrix.T, strict=True)
        entries = {f.name: as_result(f, values) for f, values in columns if f.name in self.imputed}
        return Sparse(entries, list(self.imputed.values()))
