"""A sheet of raw cells, whatever kind of file it came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, TypeAlias

from firedamp import input_limits
from firedamp_models.messages import FiredampError
from firedamp_models.work import SUPERVISOR

Cell: TypeAlias = Any  # text, a number, a truth value, a date or a time; "" when empty
Corner: TypeAlias = tuple[int, int]  # row and column, from 0
UNCALCULATED = "#UNCALCULATED"
SECONDS_PER_CELL = 2e-6  # to read it and write it back


@dataclass
class Sheet:
    name: str
    columns: list[list[Cell]]  # of one length, from the sheet's first row and column
    merged: Sequence[tuple[Corner, Corner]] = ()
    row_lengths: Sequence[int] = ()  # of a text file whose rows differ in length

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def row(self, at: int) -> list[Cell]:
        return list(map(itemgetter(at), self.columns))


def check_size(rows: int, columns: int) -> None:
    input_limits.check_rows(rows, input_limits.SHEET_ROWS)
    if rows * columns > input_limits.CELLS:
        raise FiredampError("too_many_cells", most=input_limits.CELLS)
    SUPERVISOR.get().expect(SECONDS_PER_CELL * rows * columns)


def column_letter(index: int) -> str:
    return (column_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
