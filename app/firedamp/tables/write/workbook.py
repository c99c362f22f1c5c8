"""Tables as a workbook, with a last sheet that records the model and the rules."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from firedamp.results.names import SOURCE_ROW
from firedamp.tables.read.column import unescaped
from firedamp.tables.read.sheets import Cell, column_letter
from firedamp.tables.write.result_table import ResultColumn, ResultTable
from firedamp.tables.write.sheet_xml import LONGEST_TEXT, cell_xml, rows_xml
from firedamp_models.arrays import chunks
from firedamp_models.messages import LANGUAGES, FiredampError, Language, label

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
_SAMPLE_ROW = re.compile(rb'<row r="2".*?</row>', re.DOTALL)


def to_xlsx(*tables: ResultTable, words: Language | None = None) -> bytes:
    """In codes, unless a language is given for its `words`."""
    sheets = [_with_source_rows(table) for table in tables]
    sheets = [sheet.in_words(words) for sheet in sheets] if words else sheets
    by_file = {f"xl/worksheets/sheet{at}.xml": sheet for at, sheet in enumerate(sheets, 1)}
    content = io.BytesIO()
    with (
        ZipFile(_empty_workbook(sheets, words or "en")) as empty,
        ZipFile(content, "w", ZIP_DEFLATED, compresslevel=1) as filled,
    ):
        for name in empty.namelist():
            with filled.open(name, "w") as file:
                xml = empty.read(name)
                file.writelines(_filled(xml, by_file[name]) if name in by_file else [xml])
    return content.getvalue()


def _with_source_rows(table: ResultTable) -> ResultTable:
    """Errors cite the ledger's rows, which titles and blank rows have moved."""
    rows = [ResultColumn(SOURCE_ROW, list(table.source_rows))] if table.source_rows else []
    return replace(table, columns=[*table.columns, *rows])


def _empty_workbook(tables: list[ResultTable], language: Language) -> io.BytesIO:
    """All but the data. In their place, row 2 has a blank cell of each style."""
    from xlsxwriter import Workbook  # slow to import

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as workbook:
        bold, styles = (
            workbook.add_format({"bold": True}),
            list(map(workbook.add_format, STYLES.values())),
        )
        for table in tables:
            sheet = workbook.add_worksheet(label("sheet", table.name, "en"))
            for at, column in enumerate(table.columns):
                _check_length(column.header, column.header, 1)
                _write_text(sheet, 0, at, column.header, bold)
                shown = map(str, [column.header, *column.cells[:100]])
                widest = max(len(text[:50].encode("gb18030", "replace")) for text in shown)
                sheet.set_column(at, at, min(45, widest + 4))
            for at, style in enumerate(styles):
                sheet.write_blank(1, at, None, style)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, table.rows, len(table.columns) - 1)
        record = workbook.add_worksheet(label("sheet", "record", language))
        record.set_column(0, 0, 30, bold)
        record.set_column(1, 1, 110, workbook.add_format({"text_wrap": True}))
        for row, (key, value) in enumerate(tables[0].record):
            record.write_string(row, 0, key)
            for at, part in enumerate(chunks(len(text := str(value)), 1, LONGEST_TEXT // 2), 1):
                _write_text(record, row, at, text[part], None)
    return content


def _filled(empty: bytes, table: ResultTable) -> Iterator[bytes]:
    before, after = _SAMPLE_ROW.split(empty)
    numbers = re.findall(rb' s="(\d+)"', empty[len(before) :])
    styles = {name: f' s="{int(n)}"' for name, n in zip(STYLES, numbers, strict=False)}
    last = f"{column_letter(len(table.columns) - 1)}{table.rows + 1}"
    yield re.sub(rb'(?<=<dimension ref=")[^"]*', f"A1:{last}".encode(), before)
    yield from rows_xml([_column_xml(column, table, styles) for column in table.columns])
    yield after


def _column_xml(column: ResultColumn, table: ResultTable, styles: dict[Any, str]) -> list[str]:
    def xml(cell: Cell, style: str = "") -> str:
        if type(cell) is str:
            if len(cell) > LONGEST_TEXT // 2:
                _check_length(cell, column.header, column.cells.index(cell) + 2)
            if not column.is_input:
                style = styles.get(_OUTCOMES.get(cell), style)
            if column.holds_numbers and _NUMBER.fullmatch(cell):
                return f'"{style}><v>{cell}</v></c>'
            cell = unescaped(cell) if table.from_text else cell
        return cell_xml(cell, style, styles)

    cells = column.as_texts(xml, ('"><v>', "</v></c>"))
    for rows, style in ((table.failed, "failed"), (column.fills, "imputed")):
        for row in rows:
            cells[row] = xml(column.cells[row], styles[style])
    return cells


def _check_length(text: str, header: str, row: int) -> None:
    if len(text.encode("utf-16-le", "replace")) > 2 * LONGEST_TEXT:
        raise FiredampError("too_long_for_excel", header=header, row=row, most=LONGEST_TEXT)


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    """Never `sheet.write`, which turns text into formulas and links."""
    if text.startswith("<r>"):  # XlsxWriter would pass this on as markup; in pieces it is escaped
        sheet.write_rich_string(row, column, "<", "r", text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, text, style)
