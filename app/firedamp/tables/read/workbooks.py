"""xls, xlsx and ods files. A sheet is measured before it is unpacked."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import time, timedelta
from itertools import chain, product
from typing import NamedTuple

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum

from firedamp import input_limits
from firedamp.tables.read.archives import Archive
from firedamp.tables.read.comments import not_understood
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
from firedamp.tables.read.xls_records import outline_xls, with_their_texts
from firedamp_models.messages import FiredampError, Message
from firedamp_models.work import SUPERVISOR, Abandoned

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
SECONDS_PER_CHARACTER = 1e-7
_ZEROS = (0, "0", time(0), timedelta(0))  # as a cell's format may show it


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
            outlines = archive.ods_sheets if archive else outline_xls(content)
            for name, outline in outlines:
                self._admit(name, outline)
            self._book = book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            # A spreadsheet program dates what it saves. In any other xls, a formula's result
            # is empty text only because nothing ever calculated it.
            self._undated_xls = not archive and not book.workbook_properties.modified
        self._never_calculated = bool(archive and archive.never_calculated)
        if not archive:  # by their order, as xlrd may have failed to name them
            pairs = zip(book.sheets_metadata, outlines, strict=False)
            outlines = [(sheet.name, outline) for sheet, (_, outline) in pairs]
        self._outlines, self._content = dict(outlines), content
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
        if comments := not_understood(outline.comments):
            columns = columns or [[""]]  # it is not empty
        found = Sheet(name, list(map(self._as_cells, columns)), merged, comments=comments)
        self._count_merged(found)
        return found

    def _outline(self, name: str) -> Outline:
        if self._archive and self._archive.is_xlsx:
            self._admit(name, outline := self._archive.outline(name))
            return outline
        outline = self._outlines[name]
        if outline.comments and not self._archive:
            outline.comments = with_their_texts(outline.comments, self._content, name)
        return outline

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


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (FiredampError, Abandoned, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # a damaged file can make calamine panic, which is no Exception
        raise FiredampError("broken_workbook", cause=str(error)) from error
