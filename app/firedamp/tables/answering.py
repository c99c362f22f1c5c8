"""A ledger through a model: its readings in, and the same table with results out."""

from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any

import numpy as np

from firedamp import results
from firedamp.results import FILLS, IMPUTED, SEPARATOR, UNREAD_CELLS, Columns, as_list, legend
from firedamp.shelf import Served
from firedamp.tables.cells import Decimal
from firedamp.tables.column import Column
from firedamp.tables.gathering import Gathered, Wanted, gather
from firedamp.tables.ledger import Ledger
from firedamp_models.assessment import Assessment
from firedamp_models.fields import Task, field_named
from firedamp_models.messages import FiredampError, Language, Message
from firedamp_models.rules import regional_source


@dataclass
class Answered:
    """A table to write: the input's columns, then the results."""

    gathered: Gathered
    assessment: Assessment
    results: Columns = field(default_factory=dict)
    inputs: int = 0  # how many columns come before the results
    headers: list[str] = field(default_factory=list)
    columns: list[list[Any]] = field(default_factory=list)
    marks: dict[int, set[int]] = field(default_factory=dict)  # by column: rows that are imputed

    def add(self, header: str, cells: list[Any], imputed: set[int] | None = None) -> None:
        self.marks[len(self.headers)] = imputed or set()
        self.headers.append(header)
        self.columns.append(cells)

    @property
    def ledger(self) -> Ledger:
        return self.gathered.ledger

    def add_results(self, added: Columns, fills: dict[int, dict[str, str]]) -> None:
        """`fills` stay named and recorded, even those of an earlier run and another model."""
        self.results = added
        cells = {name: as_list(column) for name, column in added.items()}
        for row, filled in fills.items():
            names = dict.fromkeys([*filled, *cells[IMPUTED][row].split(SEPARATOR)])
            cells[IMPUTED][row] = SEPARATOR.join(filter(None, names))
        if fills:
            pairs = (fills.get(row, {}).items() for row in range(self.ledger.rows))
            cells[FILLS] = [SEPARATOR.join(map("=".join, filled)) for filled in pairs]
        self.inputs = len(self.headers)
        self.headers = [f"{name} (input)" if name in cells else name for name in self.headers]
        for name, column in cells.items():
            self.add(name, column)

    def record(self, language: Language) -> list[tuple[str, object]]:
        """Which model and rules gave the results."""
        model, limits = self.assessment.model, self.assessment.limits
        sources = [regional_source(limits)]
        if model.task is Task.OUTBURST:
            sources += [Message("source_four_indices"), Message("source_identification")]
        keys = (
            "task",
            "name",
            "version",
            "method",
            "demo",
            "no_skill",
            "trained_at",
            "data_digest",
        )
        return [
            *((key, model.card[key]) for key in keys),
            ("answered_at", datetime.now(UTC).isoformat(timespec="seconds")),
            *((key, value) for key, value in asdict(limits).items() if key != "source"),
            *(("rules", source.text(language)) for source in sources),
            *(("reading", message.text(language)) for message in self.gathered.account),
            *((message.code, message.text(language)) for message in legend(self.assessment)),
            (IMPUTED, Message("imputed_legend").text(language)),
            ("notice", Message("disclaimer").text(language)),
        ]


def predict_table(ledger: Ledger, served: Served, language: Language, explained: bool) -> Answered:
    answered = _assess(ledger, served, predicting=True)
    ledger, unread = answered.ledger, answered.gathered.unread_cells
    added = results.prediction_columns(answered.assessment, language, explained)
    if unread:
        texts = (
            [cell.text(language) for cell in unread.get(row, ())] for row in range(ledger.rows)
        )
        added[UNREAD_CELLS] = list(map("; ".join, texts))
    for column in ledger.columns:
        if column not in ledger.earlier.columns:
            answered.add(column.header, list(column.typed), set(column.fills))
    answered.add_results(added, ledger.earlier.fills)
    return answered


def impute_table(ledger: Ledger, served: Served) -> Answered:
    answered = _assess(ledger, served, predicting=False)
    ledger, assessment = answered.ledger, answered.assessment
    completed, fills = results.completed_values(assessment), ledger.earlier.fills
    filled = {
        name: np.flatnonzero(rows).tolist()
        for name, rows in zip(assessment.factors.names, assessment.imputed.T, strict=True)
    }
    for column in ledger.columns:
        if column not in ledger.earlier.columns:
            cells, rows = list(column.typed), filled.get(column.name, [])
            # A cell that may be a measurement is never written over.
            rows[:] = [
                row for row in rows if column not in ledger.in_use or column.fills.get(row, True)
            ]
            rows = rows if column in ledger.in_use else []
            for row in rows:
                cells[row] = _as_written(completed[column.name][row], column)
            answered.add(column.header, cells, {*column.fills, *rows})
    for name in answered.gathered.not_found:
        answered.add(name, completed[name], set(filled[name]))
    for name, rows in filled.items():
        for row in rows:
            fills[row][name] = str(completed[name][row]).replace(SEPARATOR, ",")
    answered.add_results({IMPUTED: results.imputed_names(assessment)}, fills)
    return answered


def _as_written(value: float | str, column: Column) -> float | str:
    """A fill in its column's own unit and decimal mark."""
    if isinstance(value, str | bool):
        return value
    unit = column.unit_for(field_named(column.name))
    written = float(f"{(value - unit.offset) / unit.scale:.10g}")
    return str(written).replace(".", ",") if column.mark is Decimal.COMMA else written


def _assess(ledger: Ledger, served: Served, *, predicting: bool) -> Answered:
    factors, task = served.model.predictor.factors, served.model.task
    wanted = Wanted(factors.each, task.rule_fields, served.limits if predicting else None)
    gathered = gather(ledger, wanted)
    if not served.answerable(predicting) & gathered.readings.values.keys():
        raise FiredampError(
            "no_factor_columns", factors=factors.names, headers=ledger.layout.headers
        )
    answer = served.predict if predicting else served.impute
    return Answered(gathered, answer(gathered.readings))
