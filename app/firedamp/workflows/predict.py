"""A ledger through an assessment: its readings in, and the same table with results out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from firedamp.results.columns import SEPARATOR, Columns, as_column, as_list, result_columns
from firedamp.results.names import FILLS, IMPUTED, UNREAD_CELLS
from firedamp.tables.read.cells import Decimal
from firedamp.tables.read.column import Column
from firedamp.tables.read.ledger import Ledger
from firedamp.tables.read.parsed_ledger import ColumnSpec, ParsedLedger
from firedamp.tables.read.parsing import parse
from firedamp.tables.write.csv_file import as_text
from firedamp.tables.write.result_table import ResultColumn, ResultTable
from firedamp.workflows.question import Question
from firedamp.workflows.record import record
from firedamp_models.assessments import Assessment, Decision, Imputation
from firedamp_models.assessments.outputs import Each
from firedamp_models.domain.fields import ID, field_named
from firedamp_models.messages import FiredampError, Language, Message
from firedamp_models.work import SUPERVISOR


@dataclass
class Answered:
    parsed: ParsedLedger
    assessment: Assessment
    results: Columns
    table: ResultTable

    @property
    def ids(self) -> Each | None:
        columns = (column for column in self.parsed.ledger.columns if column.name == ID)
        return next((Each(list(map(as_text, column.typed))) for column in columns), None)


def predict_ledger(ledger: Ledger, question: Question) -> Answered:
    parsed, assessment = _assess(ledger, question)
    language, rows = question.language, range(parsed.ledger.rows)
    results = result_columns(assessment, language, question.explained)
    if unread := parsed.unread_cells:
        results[UNREAD_CELLS] = [
            "; ".join(cell.text(language) for cell in unread.get(row, ())) for row in rows
        ]
    inputs = [_as_input(parsed.ledger, column) for column in _own_columns(parsed.ledger)]
    return _answered(parsed, assessment, inputs, results, language)


def impute_ledger(ledger: Ledger, question: Question) -> Answered:
    parsed, assessment = _assess(ledger, question)
    assert isinstance(assessment, Imputation)
    ledger, language = parsed.ledger, question.language
    inputs = {column: _as_input(ledger, column) for column in _own_columns(ledger)}
    added = []
    for name in assessment.rows.factors.names:
        values = as_list(as_column(assessment.completed[name], ledger.rows, language))
        rows = np.flatnonzero(assessment.imputed.get(name, False)).tolist()
        if column := parsed.factor_columns.get(name):
            # A cell that may be a measurement is never written over.
            rows = [row for row in rows if column.fills.get(row, True)]
            for row in rows:
                inputs[column].cells[row] = _as_written(values[row], column)
            inputs[column].fills = {*column.fills, *rows}
        else:
            added.append(ResultColumn(name, values, set(rows), is_input=True, is_added=True))
        for row in rows:
            ledger.earlier.fills[row][name] = str(values[row]).replace(SEPARATOR, ",")
    results = {IMPUTED: as_column(assessment.fills, ledger.rows, language)}
    return _answered(parsed, assessment, [*inputs.values(), *added], results, language)


def _assess(ledger: Ledger, question: Question) -> tuple[ParsedLedger, Assessment]:
    kind, (model, limits, *_) = question.assessment, question.served
    parsed = parse(
        ledger,
        ColumnSpec(kind.fields, kind.names, model, limits if issubclass(kind, Decision) else None),
    )
    if not question.can_answer(parsed.readings):
        error = kind.too_little(model)
        if error.code == "no_factors":
            details = error.message.details
            raise FiredampError("no_factor_columns", **details, headers=ledger.layout.headers)
        raise error
    SUPERVISOR.get().expect(question.check_work([parsed.readings]))
    return parsed, question.ask(parsed.readings)


def _own_columns(ledger: Ledger) -> list[Column]:
    """The results of an earlier run are stale, and are never written again."""
    return [column for column in ledger.columns if column not in ledger.earlier.columns]


def _as_input(ledger: Ledger, column: Column) -> ResultColumn:
    numeric = not ledger.source.is_workbook and not column.is_category  # seam 3.10 stays as typed
    return ResultColumn(column.header, list(column.typed), column.fills, True, numeric)


def _as_written(value: float | str, column: Column) -> float | str:
    """A fill in its column's own unit and decimal mark."""
    if isinstance(value, str | bool):
        return value
    unit = column.unit_for(field_named(column.name))
    written = float(f"{(value - unit.offset) / unit.scale:.10g}")
    return str(written).replace(".", ",") if column.mark is Decimal.COMMA else written


def _answered(
    parsed: ParsedLedger,
    assessment: Assessment,
    inputs: list[ResultColumn],
    results: Columns,
    language: Language,
) -> Answered:
    ledger, cells = parsed.ledger, {name: as_list(column) for name, column in results.items()}
    if fills := ledger.earlier.fills:  # they stay named, even if this model does not use them
        imputed = cells.setdefault(IMPUTED, [""] * ledger.rows)
        for row, filled in fills.items():
            names = dict.fromkeys([*filled, *imputed[row].split(SEPARATOR)])
            imputed[row] = SEPARATOR.join(filter(None, names))
        pairs = (fills.get(row, {}).items() for row in range(ledger.rows))
        cells[FILLS] = [SEPARATOR.join(map("=".join, filled)) for filled in pairs]
    for column in inputs:
        column.header += " (input)" * (column.header in cells)
    columns = [*inputs, *(ResultColumn(name, column) for name, column in cells.items())]
    notes = [*notes_of(assessment, parsed.read_log), (IMPUTED, Message("imputed_legend"))]
    task = assessment.model.card.task if assessment.model else assessment.name
    table = ResultTable(
        columns,
        from_text=not ledger.source.is_workbook,
        record=record(task, assessment.model, assessment.limits, notes, language),
        source_rows=ledger.layout.lines if "error" in cells else (),
        failed=assessment.errors,
    )
    return Answered(parsed, assessment, results, table)


def notes_of(assessment: Assessment, read_log: Iterable[Message]) -> Iterator[tuple[str, Message]]:
    """Which rules gave the results, how the file was read, and what each code means."""
    if isinstance(assessment, Decision):
        yield from (("rules", finding.source) for finding in assessment.findings)
    yield from (("reading", message) for message in read_log)
    yield from ((message.code, message) for message in assessment.legend)
