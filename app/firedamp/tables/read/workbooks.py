"""xls, xlsx and ods files. A sheet is measured before it is unpacked."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import time, timedelta
from itertools import chain, product
from typing import NamedTuple

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum

from firedamp import input_limits
from firedamp.tables.read.archives import Archive
from firedamp.tables.read.encoded import Cells
from firedamp.tables.read.sheets import (
    UNCALCULATED,
    Cell,
    Outline,
    Sheet,
    area,
    check_size,
    column_letter,
)
from firedamp_models.messages import FiredampError, Message
from firedamp_models.work import SUPERVISOR, Abandoned

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
SECONDS_PER_CHARACTER = 1e-7
_ZEROS = (0, "0", time(0), timedelta(0))  # as a cell's format may show it
# Kinds of record in an xls file ([MS-XLS], 2.3). That of a cell starts with its row and column.
_BOF, _EOF, _SHEET, _LABEL_SST, _MUL_RK = 0x809, 0xA, 0x85, 0xFD, 0xBD
_XLS_CELLS = frozenset({0x6, 0xD6, 0x203, 0x204, 0x205, 0x27E, _LABEL_SST, _MUL_RK})
_TWO_NUMBERS = struct.Struct("<HH").unpack_from


class Allowance(NamedTuple):
    """Of cells that the file does not spell out, so that a small file makes little work."""

    message: str
    most: int
    each: int  # more for each cell that it does

    def check(self, cells: int, stored: int, **details: object) -> None:
        if cells > self.most + self.each * stored:
            error = FiredampError("too_many_cells")
            error.message = Message(self.message, most=self.most, each=self.each, **details)
            raise error


EXTENT = Allowance("too_far_apart", 1_000_000, 100)
COPIES = Allowance("too_many_copies", 20_000, 10)


def is_workbook(content: bytes) -> bool:
    """The content tells the format, as names often lie."""
    return content.startswith((ZIP, OLE))


class Workbook:
    def __init__(self, content: bytes) -> None:
        self._cells = self._stored = self._copies = self._characters = 0
        with _refusing_damage():
            self._archive = archive = Archive(content) if content.startswith(ZIP) else None
            # calamine unpacks every sheet of an ods or xls file as it opens it.
            outlines = archive.ods_sheets if archive else _outline_xls(content)
            for name, outline in outlines:
                self._admit(name, outline)
            self._book = book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            # A spreadsheet program dates what it saves. In any other xls, a formula's result
            # is empty text only because nothing ever calculated it.
            self._undated_xls = not archive and not book.workbook_properties.modified
        self._never_calculated = bool(archive and archive.never_calculated)
        self._outlines = dict(outlines)
        self.names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]

    def sheet(self, name: str) -> Sheet:
        with _refusing_damage():
            outline = self._outline(name)
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=not self._archive)
            check_size(*(last + 1 for last in sheet.end or (-1, -1)))
            merged = outline.merged if self._archive else sheet.merged_cell_ranges
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
        cells, width = list(chain.from_iterable(rows)), len(rows[0]) if rows else 0
        columns: list[list[Cell]] = [cells[across::width] for across in range(width)]
        if outline.formulas:
            _mark_uncalculated(columns, outline, self._never_calculated)
        found = Sheet(name, list(map(self._as_cells, columns)), merged)
        self._count_merged(found)
        return found

    def _outline(self, name: str) -> Outline:
        if not self._archive:
            return Outline()  # all that is needed of an xls file was checked as it was opened
        if self._archive.is_xlsx:
            self._admit(name, outline := self._archive.outline(name))
            return outline
        return self._outlines[name]

    def _admit(self, name: str, outline: Outline) -> None:
        """The limits hold for all the sheets that are unpacked, together."""
        outline.check_size()
        self._cells += outline.height * outline.width
        self._stored += outline.stored
        check_size(1, self._cells)
        corner = f"{column_letter(max(outline.width - 1, 0))}{outline.height}"
        EXTENT.check(self._cells, self._stored, sheet=name, corner=corner)
        self._count_copies(name, outline.copies, outline.characters)

    def _count_copies(self, name: str, cells: int, characters: int) -> None:
        self._copies += cells
        self._characters += characters
        input_limits.check_text(self._characters)
        check_size(1, self._copies)
        COPIES.check(self._copies, self._stored, sheet=name)
        SUPERVISOR.get().expect(SECONDS_PER_CHARACTER * self._characters)

    def _count_merged(self, sheet: Sheet) -> None:
        """A merged cell is read as if each cell that it covers held it."""
        height, width = sheet.height, len(sheet.columns)
        covered = copies = characters = 0
        for (top, left), (bottom, right) in sheet.merged:
            if top < min(bottom + 1, height) and left < min(right + 1, width):
                others = area(((top, left), (min(bottom, height - 1), min(right, width - 1)))) - 1
                covered += others
                if text := str(sheet.columns[left][top]):
                    copies, characters = copies + others, characters + others * len(text)
        check_size(1, covered)
        COPIES.check(covered - height * width, self._stored, sheet=sheet.name)  # if they overlap
        self._count_copies(sheet.name, copies, characters)

    def _as_cells(self, column: list[Cell]) -> Cells:
        if self._undated_xls:
            column = [UNCALCULATED if cell == "" else cell for cell in column]
        kinds = set(map(type, column))
        if type(None) in kinds:
            column = ["" if cell is None else cell for cell in column]
        if CellError in kinds:
            column = [cell.value if isinstance(cell, CellError) else cell for cell in column]
        return Cells.of(column)


def _mark_uncalculated(columns: list[list[Cell]], outline: Outline, never_calculated: bool) -> None:
    """Programs that write formulas seldom compute them, and store nothing or 0 instead."""
    # calamine takes a cell with no result for empty, so it may lie past the edge.
    height = max(outline.height, len(columns[0]) if columns else 0)
    columns += [[] for _ in range(outline.width - len(columns))]
    for column in columns:
        column += [None] * (height - len(column))
    for ((top, left), (bottom, right)), is_text in outline.formulas:
        for down, across in product(range(top, bottom + 1), range(left, right + 1)):
            cell = columns[across][down]
            cell = cell.value if isinstance(cell, CellError) else cell
            is_blank = type(cell) is str and not cell.strip()
            if never_calculated:
                has_result = not is_blank and cell not in _ZEROS
            else:
                has_result = not is_blank or is_text
            if cell is None or not has_result:
                columns[across][down] = UNCALCULATED


def _outline_xls(content: bytes) -> list[tuple[str, Outline]]:
    from xlrd.compdoc import CompDoc

    document = CompDoc(content, logfile=io.StringIO(), ignore_workbook_corruption=True)
    stream = document.get_named_stream("Workbook") or document.get_named_stream("Book")
    if not stream:  # as in an xlsx file with a password
        raise ValueError("it holds no sheets")
    (names, lengths), outlines, walked = _names_and_texts_of_xls(stream), [], 0
    for start in [at for kind, _, at in _xls_records(stream, 0) if kind == _SHEET]:
        first, outline = int.from_bytes(stream[start : start + 4], "little"), Outline()
        outlines.append((names.get(first, "?"), outline))
        for kind, size, at in _xls_records(stream, first):
            walked += size + 4
            if kind in _XLS_CELLS:
                down, across = _TWO_NUMBERS(stream, at)
                cells = max(1, (size - 6) // 6) if kind == _MUL_RK else 1
                outline.stored += cells
                if down >= outline.height or across + cells > outline.width:
                    outline.reach((down, across + cells - 1))
                if kind == _LABEL_SST:
                    text = int.from_bytes(stream[at + 6 : at + 10], "little")
                    outline.characters += lengths[text] if text < len(lengths) else 0
        if walked > len(stream):
            raise ValueError("its sheets overlap")
        SUPERVISOR.get().checkpoint()
    return outlines


def _xls_records(stream: bytes, at: int) -> Iterator[tuple[int, int, int]]:
    """The kind, size and place of each, up to the end of the part that starts there."""
    depth = 0  # a chart is a part within a sheet
    while at + 4 <= len(stream):
        kind, size = _TWO_NUMBERS(stream, at)
        yield kind, size, at + 4
        at += 4 + size
        if kind == _BOF:
            depth += 1
        elif kind == _EOF and (depth := depth - 1) < 1:
            return


def _names_and_texts_of_xls(stream: bytes) -> tuple[dict[int, str], list[int]]:
    """The sheets' names by where they start, and the lengths of the shared texts."""
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=stream, on_demand=True, logfile=io.StringIO())
    except MemoryError:
        raise
    except Exception:  # what is wrong with the file is for calamine to say
        return {}, []
    names = dict(zip(book._sh_abs_posn, book.sheet_names(), strict=True))
    return names, list(map(len, book._sharedstrings))


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (FiredampError, Abandoned, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # a damaged file can make calamine panic, which is no Exception
        raise FiredampError("broken_workbook", cause=str(error)) from error
