"""Tables as a workbook, with a last sheet that records the model and the rules."""

import io
import re
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any

from firedamp.results.names import SOURCE_ROW
from firedamp.tables.read.column import unescaped
from firedamp.tables.read.sheets import Cell
from firedamp.tables.write.result_table import ResultColumn, ResultTable
from firedamp_models.messages import LANGUAGES, Language, label

RED = {"bg_color": "#FFC7CE", "font_color": "#9C0006", "bold": True}
AMBER = {"bg_color": "#FFEB9C", "font_color": "#7A4B00", "bold": True}
GREEN = {"bg_color": "#C6EFCE", "font_color": "#006100"}
FAILED = {"bg_color": "#D9D9D9", "font_color": "#9C0006", "italic": True}
OUTCOME_STYLES = {
    "danger": RED, "above": RED, "undetermined": AMBER, "uncertain": AMBER,
    "no_danger_indicated": GREEN, "below": GREEN,
}  # fmt: skip
# The ≈ survives a black-and-white print.
IMPUTED_STYLE = {
    "bg_color": "#DDE3F8",
    "italic": True,
    "num_format": '"≈"General;"≈-"General;"≈"0;"≈"@',
}
TIME_FORMATS = {
    date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss", timedelta: "[h]:mm:ss",
}  # fmt: skip
# Text from a CSV file that is a number and nothing more; 007 and long serials stay text.
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,10})(\.[0-9]{1,15})?")


def to_xlsx(*tables: ResultTable, words: Language | None = None) -> bytes:
    """In codes, unless a language is given for its `words`."""
    from xlsxwriter import Workbook  # slow to import

    sheets = [_with_source_rows(table) for table in tables]
    sheets = [sheet.in_words(words) for sheet in sheets] if words else sheets
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as workbook:
        for sheet in sheets:
            _write_table(workbook, sheet)
        record = workbook.add_worksheet(label("sheet", "record", words or "en"))
        record.set_column(0, 0, 30, workbook.add_format({"bold": True}))
        record.set_column(1, 1, 110, workbook.add_format({"text_wrap": True}))
        for row, (key, value) in enumerate(sheets[0].record):
            record.write_string(row, 0, key)
            _write_text(record, row, 1, str(value), None)
    return content.getvalue()


def _with_source_rows(table: ResultTable) -> ResultTable:
    """Errors cite the ledger's rows, which titles and blank rows have moved."""
    rows = [ResultColumn(SOURCE_ROW, list(table.source_rows))] if table.source_rows else []
    return replace(table, columns=[*table.columns, *rows])


def _write_table(workbook: Any, table: ResultTable) -> None:
    from_text = table.from_text
    sheet = workbook.add_worksheet(label("sheet", table.name, "en"))
    bold, imputed, failed = map(workbook.add_format, ({"bold": True}, IMPUTED_STYLE, FAILED))
    outcomes = {
        name: workbook.add_format(style)
        for code, style in OUTCOME_STYLES.items()
        for name in (code, *(label("outcome", code, language) for language in LANGUAGES))
    }
    times = {kind: workbook.add_format({"num_format": code}) for kind, code in TIME_FORMATS.items()}

    def write(row: int, column: int, cell: Cell, style: Any) -> None:
        if cell is None or cell == "":
            sheet.write_blank(row, column, None, style)
        elif type(cell) is str:
            _write_text(sheet, row, column, unescaped(cell) if from_text else cell, style)
        elif type(cell) is bool:
            sheet.write_boolean(row, column, cell, style)
        elif type(cell) in times:
            sheet.write_datetime(row, column, cell, times[type(cell)])
        else:
            sheet.write_number(row, column, cell, style)

    for at, result in enumerate(table.columns):
        header, cells = result.header, result.cells
        _write_text(sheet, 0, at, header, bold)
        widest = max(len(str(cell).encode("gb18030", "replace")) for cell in [header, *cells[:100]])
        sheet.set_column(at, at, min(45, widest + 4))
        styles = {} if result.is_input else outcomes
        for row, cell in enumerate(cells):
            style = imputed if row in result.fills else styles.get(cell)
            if result.holds_numbers and type(cell) is str and _NUMBER.fullmatch(cell):
                cell = float(cell)
            write(row + 1, at, cell, style or (failed if row in table.failed else None))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, table.rows, len(table.columns) - 1)


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    """Never `sheet.write`, which turns text into formulas and links."""
    if text.startswith("<r>"):  # XlsxWriter would pass this on as markup; in pieces it is escaped
        sheet.write_rich_string(row, column, "<", "r", text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, text, style)
