"""xls, xlsx and ods files. A sheet is measured before it is unpacked."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum

from firedamp import input_limits
from firedamp.tables.read.archives import Outline, outline_sheets
from firedamp.tables.read.sheets import UNCALCULATED, Cell, Corner, Sheet, check_size
from firedamp_models.messages import FiredampError
from firedamp_models.work import SUPERVISOR, Abandoned

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
SECONDS_PER_CHARACTER = 1e-7
_XLS_TEXT_CELL = re.compile(rb"\xfd\x00\x0a\x00.{6}(.{4})", re.DOTALL)  # a LABELSST record


def is_workbook(content: bytes) -> bool:
    """The content tells the format, as names often lie."""
    return content.startswith((ZIP, OLE))


class Workbook:
    def __init__(self, content: bytes) -> None:
        with _refusing_damage():
            self._outlines = outline_sheets(content) if content.startswith(ZIP) else {}
            for outline in self._outlines.values() if b"mimetype" in content[:100] else ():
                input_limits.check_text(outline.characters)  # an ods file is loaded whole
            if content.startswith(OLE):
                input_limits.check_text(_shared_text_in_xls(content))
            self._book = book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            # A spreadsheet program dates what it saves. In any other xls, a formula's result
            # is empty text only because nothing ever calculated it.
            self._uncalculated = content.startswith(OLE) and not book.workbook_properties.modified
        self.names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self._cells_loaded = self._characters = 0

    def sheet(self, name: str) -> Sheet:
        outline = self._outlines.get(name, Outline())
        check_size(outline.height, outline.width)
        self._count_text(outline.characters)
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
        self._count_merged(columns, merged)
        return Sheet(name, columns, merged)

    def _count_text(self, characters: int) -> None:
        self._characters += characters
        input_limits.check_text(self._characters)
        SUPERVISOR.get().expect(SECONDS_PER_CHARACTER * self._characters)

    def _count_merged(
        self, columns: list[list[Cell]], merged: Sequence[tuple[Corner, Corner]]
    ) -> None:
        """A merged cell is read as if each cell that it covers held it."""
        height, covered, characters = len(columns[0]) if columns else 0, 0, 0
        for (top, left), (bottom, right) in merged:
            if top < height and left < len(columns):
                area = (min(bottom + 1, height) - top) * (min(right + 1, len(columns)) - left)
                covered += area
                characters += (area - 1) * len(str(columns[left][top]))
        check_size(1, covered)
        self._count_text(characters)

    def _as_cells(self, column: list[Cell]) -> list[Cell]:
        if self._uncalculated:
            column = [UNCALCULATED if c == "" else "" if c is None else c for c in column]
        if CellError in map(type, column):
            column = [cell.value if isinstance(cell, CellError) else cell for cell in column]
        return column


def _shared_text_in_xls(content: bytes) -> int:
    """calamine copies a text for every cell that repeats it, so they are counted first."""
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=content, on_demand=True, logfile=io.StringIO())
    except MemoryError:
        raise
    except Exception:  # what is wrong with the file is for calamine to say
        return 0
    texts = book._sharedstrings
    cells = Counter(int.from_bytes(at, "little") for at in _XLS_TEXT_CELL.findall(book.mem or b""))
    return sum(len(texts[at]) * count for at, count in cells.items() if at < len(texts))


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (FiredampError, Abandoned, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # a damaged file can make calamine panic, which is no Exception
        raise FiredampError("broken_workbook", cause=str(error)) from error
