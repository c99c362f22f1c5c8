"""A file's table. Where another sheet may hold data, the user must choose."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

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

ALL = "all"
MOST_SHEETS = 400  # that are read together: one for each day of a year


class Chosen(NamedTuple):
    tables: list[Layout]
    others: Sequence[str] = ()  # the sheets that were not read
    with_notes: Sequence[str] = ()  # those of them that may speak of the tables' rows
    set_aside: Sequence[str] = ()  # those of them that may hold data


def choose_tables(
    content: bytes, name: str, asked: str | None, encoding: str | None, known: Collection[str]
) -> Chosen:
    """`asked` names a sheet, or all that hold data. A text file is one sheet."""
    workbook = Workbook(content) if is_workbook(content) else None
    names = workbook.names if workbook else [name]
    named = next((each for each in names if folded(each) == folded(asked or "")), None)
    if asked not in (None, ALL) and not named:
        raise FiredampError("unknown_sheet", sheet=asked, sheets=names)
    if workbook is None:
        return Chosen([_table_in(read_delimited(content, name, encoding), known)])
    if named:
        return _one_of(workbook, named, known)
    sheets = [sheet for sheet in map(workbook.sheet, names) if _says_something(sheet)]
    chosen = sheets if len(sheets) == 1 else [s for s in sheets if _may_hold_data(s, known)]
    if len(chosen := chosen or sheets) > (MOST_SHEETS if asked else 1):
        raise FiredampError("several_sheets", sheets=[sheet.name for sheet in chosen])
    if not chosen:
        raise FiredampError("no_table")
    rest = [sheet for sheet in sheets if all(sheet is not each for each in chosen)]
    noted = [sheet.name for sheet in rest if _holds_a_note(sheet)]
    return Chosen([_table_in(each, known) for each in chosen], [s.name for s in rest], noted)


def _one_of(workbook: Workbook, named: str, known: Collection[str]) -> Chosen:
    """Choosing one sheet sets the other tables aside, but not a note or a log of precursors."""
    table = _table_in(workbook.sheet(named), known)
    others, notes, tables = [name for name in workbook.names if name != named], [], []
    for name in others:
        try:
            sheet = workbook.sheet(name)
        except FiredampError as error:
            if error.code == "busy":
                raise
            tables.append(name)  # too large to be a note
            continue
        if not _says_something(sheet):
            continue
        if _may_hold_data(sheet, known) and not (sheet.comments or _names_a_precursor(sheet)):
            tables.append(name)
        elif _names_a_precursor(sheet) or _holds_a_note(sheet):
            notes.append(name)
    return Chosen([table], others, notes, tables)


def _says_something(sheet: Sheet) -> bool:
    return bool(sheet.comments or (sheet.height and not _is_record(sheet)))


def _names_a_precursor(sheet: Sheet) -> bool:
    """Other than as a header."""
    texts = ({cell for cell in column.values if type(cell) is str} for column in sheet.columns)
    first = ({next(filter(None, column), "")} for column in sheet.columns)
    return any(
        names_precursor(plain(text))
        for cells, header in zip(texts, first, strict=True)
        for text in cells - header
    )


def _holds_a_note(sheet: Sheet) -> bool:
    """A cover and a blank form hold only titles, signatures and headers."""
    rows = (row for row in map(sheet.row, range(sheet.height)) if any(row))
    return bool(sheet.comments) or not all(
        is_harmless_row(row, may_be_title=True) or all(is_heading(header_text(c)) for c in row)
        for row in rows
    )


def has_sheet(content: bytes, name: str, asked: str | None) -> bool:
    return asked == ALL or folded(asked or "") in map(folded, sheet_names(content, name))


def sheet_names(content: bytes, name: str) -> list[str]:
    return Workbook(content).names if is_workbook(content) else [name]


def _table_in(sheet: Sheet, known: Collection[str]) -> Layout:
    layout = find_layout(sheet, known)
    if not layout:
        raise FiredampError("no_table")
    return layout


def _is_record(sheet: Sheet) -> bool:
    """A sheet that an earlier run added: the record of its model, or its faces."""
    if sheet.columns[-1][0] in ("last_tested", label("column", "last_tested", "zh")):
        return True
    signs = [
        ("Firedamp", "task"),
        *((label("sheet", "record", x), label("card", "task", x)) for x in LANGUAGES),
    ]
    return (sheet.name, sheet.columns[0][0]) in signs


def _may_hold_data(sheet: Sheet, known: Collection[str]) -> bool:
    """A cover, a page of notes or a blank form does not. Hidden sheets count like any other."""
    for column in sheet.columns:
        texts = [text for text in map(str, column) if text.strip()]
        has_number = not np.isnan(column.numbers).all()
        if has_number and len(texts) > 1 and (len(sheet.columns) > 1 or len(texts) > 3):
            return True
        for text in texts[:-1]:  # a header with something under it
            if recognise(text) or folded(text) in known or (has_number and quantity_of(text)):
                return True
    return _names_a_precursor(sheet)
