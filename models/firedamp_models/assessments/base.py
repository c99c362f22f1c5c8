"""What every question shares: failed rows, warnings, and the rows as a model takes them."""

from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import compress
from typing import Any, ClassVar

import numpy as np

from firedamp_models.arrays import Array, Mask, distinct_rows
from firedamp_models.artifact.card import Identity, Notice
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.outputs import Each, Listing, OneOf, Output, Sparse, Texts
from firedamp_models.domain.fields import Field, Task
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.readings import Readings, RowWarning
from firedamp_models.inference.factors import Factor
from firedamp_models.inference.rows import Rows
from firedamp_models.messages import FiredampError, Message

Value = float | bool | str | None
WARNINGS = Output("warnings", list[Notice], "warnings", "warnings")
ERROR = Output("error", str | None, column="error")
MODEL_OUTPUTS = (
    Output("in_domain", bool, "in_domain", "in_domain"),
    Output("fills", dict[str, Value], "imputed", "imputed"),
    WARNINGS,
    ERROR,
    Output("identity", Identity | None, "model"),
)


class Assessment:
    name: ClassVar[str]
    task: ClassVar[Task | None] = None  # of the model that it uses, if there is one
    fields: ClassVar[tuple[Field, ...]] = ()  # beside a model's factors; a bad one fails its row
    names: ClassVar[Sequence[str]] = ()  # the roles that it reads
    has_ids: ClassVar[bool] = True  # each result answers one row, and bears its id
    outputs: ClassVar[tuple[Output, ...]]

    def __init__(self, readings: Readings, limits: Limits, model: Model | None) -> None:
        self.readings, self.limits, self.model = readings, limits, model
        self.count = readings.rows  # of results
        self.errors = {
            row: FiredampError("invalid_input", faults) for row, faults in readings.faults.items()
        }
        self.row_warnings = list(readings.warnings)
        self.rows: Rows | None = None
        # The rows that the model speaks for: sound, and with at least one of its factors.
        self.modelled = self.in_domain = readings.no_row
        if model:
            self._transform(model)

    @classmethod
    def enough(cls, model: Model | None) -> Collection[str]:
        """The fields of which any one is enough for an answer."""
        return model.predictor.factors.names if model else ()

    @classmethod
    def too_little(cls, model: Model | None) -> FiredampError:
        if model is None and cls.task:
            return FiredampError("no_model")
        return FiredampError("no_factors", factors=list(cls.enough(model)))

    def _transform(self, model: Model) -> None:
        factors, readings = model.predictor.factors, self.readings
        self.rows = rows = model.predictor.transform(factors.encode(readings.values, readings.rows))
        self.modelled = readings.every_row
        if rows.has_gaps and not (modelled := np.logical_or.reduce(~rows.gaps, axis=1)).all():
            self.modelled = modelled
        if self.errors:
            self.modelled = self.modelled & self.sound
        for code in model.caveats:
            self.row_warnings.append(RowWarning(code, readings.every_row, blocks=True))
        self.in_domain = self.modelled
        if rows.has_strangers:
            self.in_domain = self.modelled & ~rows.strangers
            self.warn("out_of_domain", rows.excess.T != 0, factors.names, blocks=True)
            self.warn("unseen_category", rows.unseen.T, factors.names, blocks=True)

    def _fail_unanswerable(self, also_answerable: Mask | bool = False) -> None:
        if self.modelled is self.readings.every_row:
            return
        answerable = self.modelled | also_answerable
        for name in self.readings.values.keys() & set(self.enough(self.model)):
            answerable |= self.readings.stated(name)
        for warning in self.readings.warnings:  # a note is answered, though it holds no reading
            answerable |= warning.rows & warning.blocks
        error = self.too_little(self.model)
        self.errors = dict.fromkeys(np.flatnonzero(~answerable).tolist(), error) | self.errors

    @property
    def sound(self) -> Mask:
        sound = self.readings.every_row.copy()
        sound[list(self.errors)] = False
        return sound

    def warn(
        self, code: str, where: Mask, fields: Sequence[str] = (), *, blocks: bool = False
    ) -> None:
        if self.errors:  # a failed row's error says it all
            where = where & self.sound
        if np.count_nonzero(where):
            self.row_warnings.append(RowWarning(code, where, fields, blocks))

    @property
    def warnings(self) -> Listing:
        messages, masks = [], []
        for warning in self.row_warnings:
            if len(warning.fields) < 2:
                messages.append(Message(warning.code, fields=warning.fields))
                masks.append(warning.rows)
                continue
            patterns, codes = distinct_rows(list(warning.where))
            for code, pattern in enumerate(patterns):
                if fields := list(compress(warning.fields, pattern)):
                    messages.append(Message(warning.code, fields=fields))
                    masks.append(codes == code)
        return Listing(messages, masks)

    @property
    def legend(self) -> list[Message]:
        """What each code in a `warnings` column means."""
        return [
            Message(code, fields=list(compress(fields, map(np.any, where))) if fields else ())
            for code, where, fields, _ in self.row_warnings
        ]

    @property
    def error(self) -> Texts:
        return Texts(self.errors)

    @property
    def inputs(self) -> Sparse:
        """What each result was made from, for the audit log."""
        values = self.readings.values
        columns = {n: c if isinstance(c, np.ndarray) else Each(c) for n, c in values.items()}
        return Sparse(columns, list(map(self.readings.stated, values)))

    @property
    def identity(self) -> dict[str, Any] | None:
        return self.model.identity if self.model else None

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


def as_result(of: Factor | Field, values: Array) -> Array | OneOf:
    """Numbers as they are; flags, grades and categories as what their codes stand for."""
    if isinstance(of, Factor) and of.levels:
        options: Sequence[Value] = of.levels
    else:
        field = of.field if isinstance(of, Factor) else of
        if field.kind == "number":
            return values
        options = (False, True) if field.kind == "flag" else range(int(field.high) + 1)
    return OneOf([*options, None], np.fmin(values, len(options)).astype(np.intp))
