"""The one table of a file. Where another sheet may hold data, the user must choose."""

from collections.abc import Collection

import numpy as np

from firedamp.tables.read.cells import plain_numbers
from firedamp.tables.read.delimited import read_delimited
from firedamp.tables.read.header_rows import header_text, is_heading
from firedamp.tables.read.layout import Layout, find_layout
from firedamp.tables.read.notes import is_harmless_row
from firedamp.tables.read.sheets import Sheet
from firedamp.tables.read.workbooks import Workbook, is_workbook
from firedamp_models.domain.headers import quantity_of, recognise
from firedamp_models.domain.units import folded
from firedamp_models.domain.wording import names_precursor, plain
from firedamp_models.messages import LANGUAGES, FiredampError, label


def choose_table(
    content: bytes, name: str, wanted: str | None, encoding: str | None, known: Collection[str]
) -> tuple[Layout, list[str], list[str]]:
    """The table, the sheets that were not read, and those of them that were passed over unasked
    though they hold a note. A text file is one sheet."""
    workbook = Workbook(content) if is_workbook(content) else None
    names = workbook.names if workbook else [name]
    if wanted is not None and folded(wanted) not in map(folded, names):
        raise FiredampError("unknown_sheet", sheet=wanted, sheets=names)
    if workbook is None:
        return _table_in(read_delimited(content, name, encoding), known), [], []
    if wanted is not None:
        chosen = next(name for name in names if folded(name) == folded(wanted))
        return (
            _table_in(workbook.sheet(chosen), known),
            [name for name in names if name != chosen],
            [],
        )
    sheets = [sheet for sheet in map(workbook.sheet, names) if sheet.height]
    sheets = [sheet for sheet in sheets if not _is_record(sheet)]
    candidates = sheets[:1] if len(sheets) == 1 else [s for s in sheets if _may_hold_data(s, known)]
    if len(candidates := candidates or sheets) > 1:
        raise FiredampError("several_sheets", sheets=[sheet.name for sheet in candidates])
    if not candidates:
        raise FiredampError("no_table")
    others = [sheet for sheet in sheets if sheet is not candidates[0]]
    noted = [sheet.name for sheet in others if _holds_a_note(sheet)]
    return _table_in(candidates[0], known), [sheet.name for sheet in others], noted


def _holds_a_note(sheet: Sheet) -> bool:
    """A cover and a blank form hold only titles, signatures and headers."""
    rows = (row for row in map(sheet.row, range(sheet.height)) if any(row))
    return not all(
        is_harmless_row(row, may_be_title=True) or all(is_heading(header_text(c)) for c in row)
        for row in rows
    )


def has_sheet(content: bytes, name: str, wanted: str | None) -> bool:
    return wanted is not None and folded(wanted) in map(folded, sheet_names(content, name))


def sheet_names(content: bytes, name: str) -> list[str]:
    return Workbook(content).names if is_workbook(content) else [name]


def _table_in(sheet: Sheet, known: Collection[str]) -> Layout:
    layout = find_layout(sheet, known)
    if not layout:
        raise FiredampError("no_table")
    return layout


def _is_record(sheet: Sheet) -> bool:
    """The sheet on which an earlier run recorded its model."""
    signs = [
        ("Firedamp", "task"),
        *((label("sheet", "record", x), label("card", "task", x)) for x in LANGUAGES),
    ]
    return (sheet.name, sheet.columns[0][0]) in signs


def _may_hold_data(sheet: Sheet, known: Collection[str]) -> bool:
    """A cover, a page of notes or a blank form does not. Hidden sheets count like any other."""
    for column in sheet.columns:
        texts = [text for text in map(str, column) if text.strip()]
        has_number = not np.isnan(plain_numbers(column)).all()
        if has_number and len(texts) > 1 and (len(sheet.columns) > 1 or len(texts) > 3):
            return True
        for text in texts[:-1]:  # a header with something under it
            if recognise(text) or folded(text) in known or (has_number and quantity_of(text)):
                return True
        if any(names_precursor(plain(text)) for text in texts[1:]):
            return True
    return False
