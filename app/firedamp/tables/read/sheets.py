"""A sheet of raw cells, whatever kind of file it came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

from firedamp import input_limits
from firedamp.tables.read.encoded import Cells
from firedamp_models.arrays import Indices
from firedamp_models.messages import FiredampError
from firedamp_models.work import SUPERVISOR

Cell: TypeAlias = Any  # text, a number, a truth value, a date or a time; "" when empty
Corner: TypeAlias = tuple[int, int]  # row and column, from 0
Range: TypeAlias = tuple[Corner, Corner]  # the first and the last
UNCALCULATED = "#UNCALCULATED"
SECONDS_PER_CELL = 2e-6  # to read it and write it back


class Comment(NamedTuple):
    cells: Range
    text: str
    author: str = ""


@dataclass
class Sheet:
    name: str
    columns: list[Cells]  # of one length, from the sheet's first row and column
    merged: Sequence[Range] = ()
    row_lengths: Indices | None = None  # of a text file whose rows differ in length
    comments: Sequence[Comment] = ()  # but for those that only say that all is well

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def row(self, at: int) -> list[Cell]:
        return list(map(itemgetter(at), self.columns))


class Formula(NamedTuple):
    cells: Range
    is_text: bool  # so that blank text is a result


@dataclass
class Outline:
    """A workbook's sheet as measured beforehand. calamine allocates its whole rectangle, so one
    far cell can cost gigabytes."""

    height: int = 0
    width: int = 0
    stored: int = 0  # the filled cells that the file spells out
    copies: int = 0  # the cells that one of those also fills
    characters: int = 0  # calamine copies a text for every cell that repeats it
    formulas: list[Formula] = field(default_factory=list)
    merged: list[Range] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)

    def reach(self, cell: Corner) -> None:
        self.height, self.width = max(self.height, cell[0] + 1), max(self.width, cell[1] + 1)

    def check_size(self) -> None:
        check_size(self.height, self.width)
        check_size(1, max(self.stored, len(self.formulas), len(self.merged), len(self.comments)))


def check_size(rows: int, columns: int) -> None:
    input_limits.check_rows(rows, input_limits.SHEET_ROWS)
    if rows * columns > input_limits.CELLS:
        raise FiredampError("too_many_cells", most=input_limits.CELLS)
    SUPERVISOR.get().expect(SECONDS_PER_CELL * rows * columns)


def area(cells: Range) -> int:
    (top, left), (bottom, right) = cells
    return (bottom - top + 1) * (right - left + 1)


def column_index(letters: str) -> int:
    return sum((ord(c) - ord("A") + 1) * 26**at for at, c in enumerate(letters.upper()[::-1])) - 1


def column_letter(index: int) -> str:
    return (column_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
