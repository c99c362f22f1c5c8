"""Tables as a workbook, with a last sheet that records the model and the rules."""

import io
import math
import re
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from tempfile import TemporaryDirectory
from typing import Any

from firedamp.results.names import SOURCE_ROW
from firedamp.tables.read.column import unescaped
from firedamp.tables.read.sheets import Cell
from firedamp.tables.write.result_table import ResultColumn, ResultTable
from firedamp_models.arrays import chunks
from firedamp_models.messages import LANGUAGES, FiredampError, Language, label

LONGEST_TEXT = 32_767
EXACT_DIGITS = 15  # that Excel keeps of a number
FIRST_DAY = date(1900, 3, 1)  # from which Excel's calendar is sound
CELLS_IN_MEMORY = 50_000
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
STYLES: dict[Any, Any] = {
    "header": {"bold": True},
    "wrapped": {"text_wrap": True},
    "imputed": IMPUTED_STYLE,
    "failed": FAILED,
    **OUTCOME_STYLES,
    **{kind: {"num_format": code} for kind, code in TIME_FORMATS.items()},
}
_OUTCOMES = {
    name: code
    for code in OUTCOME_STYLES
    for name in (code, *(label("outcome", code, language) for language in LANGUAGES))
}
# Text from a CSV file that is a number and nothing more; 007 and long serials stay text.
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,10})(\.[0-9]{1,17})?")


def to_xlsx(*tables: ResultTable, words: Language | None = None) -> bytes:
    """In codes, unless a language is given for its `words`."""
    from xlsxwriter.exceptions import FileCreateError  # slow to import

    sheets = [_with_source_rows(table) for table in tables]
    sheets = [sheet.in_words(words) for sheet in sheets] if words else sheets
    if sum(sheet.rows * len(sheet.columns) for sheet in sheets) > CELLS_IN_MEMORY:
        # Rows go through a temporary folder, if there is one with room for them.
        with (
            suppress(OSError, FileCreateError),
            TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        ):
            return _workbook(sheets, words or "en", constant_memory=True, tmpdir=folder)
    return _workbook(sheets, words or "en", in_memory=True)


def _with_source_rows(table: ResultTable) -> ResultTable:
    """Errors cite the ledger's rows, which titles and blank rows have moved."""
    rows = [ResultColumn(SOURCE_ROW, list(table.source_rows))] if table.source_rows else []
    return replace(table, columns=[*table.columns, *rows])


def _workbook(tables: list[ResultTable], language: Language, **options: object) -> bytes:
    from xlsxwriter import Workbook

    workbook = Workbook(content := io.BytesIO(), {"remove_timezone": True, **options})
    styles = {name: workbook.add_format(style) for name, style in STYLES.items()}
    try:
        for table in tables:
            _write_table(workbook.add_worksheet(label("sheet", table.name, "en")), table, styles)
        _write_record(workbook.add_worksheet(label("sheet", "record", language)), tables[0], styles)
        workbook.close()
    finally:  # a refused or abandoned workbook is not packed, and would keep its files open
        for sheet in workbook.worksheets():
            if sheet.row_data_fh:
                sheet.row_data_fh.close()
    return content.getvalue()


def _write_record(sheet: Any, table: ResultTable, styles: dict[Any, Any]) -> None:
    sheet.set_column(0, 0, 30, styles["header"])
    sheet.set_column(1, 1, 110, styles["wrapped"])
    for row, (key, value) in enumerate(table.provenance):
        sheet.write_string(row, 0, key)
        for at, part in enumerate(chunks(len(text := str(value)), 1, LONGEST_TEXT // 2), 1):
            _write_text(sheet, row, at, text[part], None, key)


def _write_table(sheet: Any, table: ResultTable, styles: dict[Any, Any]) -> None:
    for at, column in enumerate(table.columns):
        _write_text(sheet, 0, at, column.header, styles["header"], column.header)
        shown = map(str, [column.header, *column.cells[:100]])
        widest = max(len(text[:50].encode("gb18030", "replace")) for text in shown)
        sheet.set_column(at, at, min(45, widest + 4))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, table.rows, len(table.columns) - 1)
    failed = set(table.failed)
    columns = [(at, column, set(column.fills)) for at, column in enumerate(table.columns)]
    for rows in chunks(table.rows, len(columns)):
        for row in range(table.rows)[rows]:
            row_style = styles["failed"] if row in failed else None
            for at, column, fills in columns:
                cell, style = column.cells[row], styles["imputed"] if row in fills else row_style
                if type(cell) is str:
                    if cell in _OUTCOMES and not column.is_input:
                        style = styles[_OUTCOMES[cell]]
                    if column.holds_numbers and _NUMBER.fullmatch(cell):
                        cell = float(cell)
                    elif table.from_text:
                        cell = unescaped(cell)
                _write_cell(sheet, row + 1, at, cell, style, styles, column.header)


def _write_cell(
    sheet: Any, row: int, at: int, cell: Cell, style: Any, styles: dict[Any, Any], header: str
) -> None:
    """Never `sheet.write`, which turns text into formulas and links."""
    kind = type(cell)
    if (kind is float and math.isfinite(cell)) or (kind is int and abs(cell) < 10**EXACT_DIGITS):
        sheet.write_number(row, at, cell, style)
    elif cell is None or cell == "" or cell != cell:
        if style:
            sheet.write_blank(row, at, None, style)
    elif kind is bool:
        sheet.write_boolean(row, at, cell, style)
    elif kind in TIME_FORMATS and not _is_too_early(cell):
        sheet.write_datetime(row, at, cell, styles[kind])
    else:
        _write_text(sheet, row, at, str(cell), style, header)


def _is_too_early(cell: Cell) -> bool:
    return isinstance(cell, date) and cell.toordinal() < FIRST_DAY.toordinal()


def _write_text(sheet: Any, row: int, at: int, text: str, style: Any, header: str) -> None:
    if (
        len(text) > LONGEST_TEXT // 2
        and len(text.encode("utf-16-le", "replace")) > 2 * LONGEST_TEXT
    ):
        raise FiredampError("too_long_for_excel", header=header, row=row + 1, most=LONGEST_TEXT)
    text = text.encode(errors="replace").decode()  # a file's name may not be valid Unicode
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter 3.2 would pass this on as markup; in pieces it is escaped.
        sheet.write_rich_string(row, at, "<", "r", text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, at, text, style)
