"""Ledgers as they came, with the results beside each row."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from firedamp.results.columns import SEPARATOR, Columns, as_column, as_list
from firedamp.results.names import FILLS, IMPUTED, SOURCE_FILE
from firedamp.tables.read.cells import Decimal
from firedamp.tables.read.column import Column
from firedamp.tables.read.ledger import Ledger
from firedamp.tables.read.parsed_ledger import ParsedLedger
from firedamp.tables.write.result_table import ResultColumn, ResultTable
from firedamp_models.assessments.answer import Answer
from firedamp_models.assessments.imputation import Imputation
from firedamp_models.domain.fields import field_named
from firedamp_models.messages import Language


def ledger_table(
    parsed: Sequence[ParsedLedger], answer: Answer, results: Columns, language: Language
) -> ResultTable:
    ledgers = [each.ledger for each in parsed]
    cells = {name: as_list(column) for name, column in results.items()}
    if isinstance(answer.assessment, Imputation):
        inputs, cells = _filled(parsed[0], answer.assessment, language), {IMPUTED: cells[IMPUTED]}
    else:
        inputs = input_columns(ledgers)
    _hand_on_fills(ledgers, cells)
    if len(ledgers) > 1:
        cells[SOURCE_FILE] = [each.source.name for each in ledgers for _ in range(each.rows)]
    for column in inputs:
        column.header += " (input)" * (column.header in cells)
    return ResultTable(
        [*inputs, *(ResultColumn(name, column) for name, column in cells.items())],
        from_text=not any(ledger.source.is_workbook for ledger in ledgers),
        source_rows=[n for each in ledgers for n in each.layout.lines] if "error" in cells else (),
        failed=answer.errors,
    )


def input_columns(ledgers: Sequence[Ledger]) -> list[ResultColumn]:
    """One ledger under another. Columns with the same header are one."""
    columns: dict[tuple[str, int], ResultColumn] = {}
    start, rows = 0, sum(ledger.rows for ledger in ledgers)
    for ledger in ledgers:
        seen = Counter[str]()
        for column in ledger.own_columns:
            seen[column.header] += 1
            # Seam 3.10 stays as typed.
            numeric = not ledger.source.is_workbook and not column.is_category
            empty = ResultColumn(column.header, [""] * rows, set(), True, numeric)
            joined = columns.setdefault((column.header, seen[column.header]), empty)
            joined.cells[start : start + ledger.rows] = column.typed
            joined.fills = {*joined.fills, *(start + row for row in column.fills)}
        start += ledger.rows
    return list(columns.values())


def _filled(parsed: ParsedLedger, imputation: Imputation, language: Language) -> list[ResultColumn]:
    ledger, added = parsed.ledger, []
    inputs = dict(zip(ledger.own_columns, input_columns([ledger]), strict=True))
    for name in imputation.rows.factors.names:
        values = as_list(as_column(imputation.completed[name], ledger.rows, language))
        rows = np.flatnonzero(imputation.imputed.get(name, False)).tolist()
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
    return [*inputs.values(), *added]


def _as_written(value: float | str, column: Column) -> float | str:
    """A fill in its column's own unit and decimal mark."""
    if isinstance(value, str | bool):
        return value
    unit = column.unit_for(field_named(column.name))
    written = float(f"{(value - unit.offset) / unit.scale:.10g}")
    return str(written).replace(".", ",") if column.mark is Decimal.COMMA else written


def _hand_on_fills(ledgers: Sequence[Ledger], cells: dict[str, list[str]]) -> None:
    """They stay named, even if this model does not use them."""
    if any(ledger.earlier.fills for ledger in ledgers):
        fills = [each.earlier.fills.get(row, {}) for each in ledgers for row in range(each.rows)]
        named = cells.get(IMPUTED, [""] * len(fills))
        cells[IMPUTED] = [
            SEPARATOR.join(filter(None, dict.fromkeys([*filled, *names.split(SEPARATOR)])))
            for filled, names in zip(fills, named, strict=True)
        ]
        cells[FILLS] = [SEPARATOR.join(map("=".join, filled.items())) for filled in fills]
