"""xls, xlsx and ods files. A sheet is measured before it is unpacked."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import zip_longest

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum

from firedamp.tables.read.archives import Outline, outline_sheets
from firedamp.tables.read.sheets import UNCALCULATED, Cell, Sheet, check_size
from firedamp_models.messages import FiredampError

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(content: bytes) -> bool:
    """The content tells the format, as names often lie."""
    return content.startswith((ZIP, OLE))


class Workbook:
    def __init__(self, content: bytes) -> None:
        with _refusing_damage():
            self._outlines = outline_sheets(content) if content.startswith(ZIP) else {}
            self._book = book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            # A spreadsheet program dates what it saves. In any other xls, a formula's result
            # is empty text only because nothing ever calculated it.
            self._uncalculated = content.startswith(OLE) and not book.workbook_properties.modified
        self.names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self._cells_loaded = 0

    def sheet(self, name: str) -> Sheet:
        outline = self._outlines.get(name, Outline())
        check_size(outline.height, outline.width)
        with _refusing_damage():
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=outline.merged is None)
            height, width = (last + 1 for last in sheet.end or (-1, -1))
            self._cells_loaded += max(height, outline.height) * max(width, outline.width)
            check_size(1, self._cells_loaded)
            rows: list[list[Cell]] = sheet.to_python(
                skip_empty_area=False, preserve_errors=True, empty_as_none=self._uncalculated
            )
            merged = sheet.merged_cell_ranges if outline.merged is None else outline.merged
        if outline.uncalculated:  # calamine takes them for empty, so they may lie past its edge
            rows += [[] for _ in range(outline.height - len(rows))]
        for down, across in outline.uncalculated:
            rows[down] += [""] * (across + 1 - len(rows[down]))
            rows[down][across] = UNCALCULATED
        columns = [self._as_cells(list(cells)) for cells in zip_longest(*rows, fillvalue="")]
        return Sheet(name, columns, merged)

    def _as_cells(self, column: list[Cell]) -> list[Cell]:
        if self._uncalculated:
            column = [UNCALCULATED if c == "" else "" if c is None else c for c in column]
        if CellError in map(type, column):
            column = [cell.value if isinstance(cell, CellError) else cell for cell in column]
        return column


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (FiredampError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # a damaged file can make calamine panic, which is no Exception
        raise FiredampError("broken_workbook", cause=str(error)) from error
