"""Finding the table in a sheet. Every row with a cell in it is data or is set aside by name."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import compress, count
from typing import NamedTuple, Self

import numpy as np

from firedamp import input_limits
from firedamp.tables.read.cells import has_only_digits, looks_numeric, plain_numbers
from firedamp.tables.read.header_rows import find_header, header_text, is_wordy, names_number
from firedamp.tables.read.sheets import Cell, Sheet
from firedamp_models.domain.headers import recognise, written_unit
from firedamp_models.domain.units import folded, is_unit
from firedamp_models.domain.wording import CALCULATED, plain
from firedamp_models.messages import FiredampError

HEAD_ROWS = 40
EXTRA_CELLS = "extra_cells"  # the column that holds what a row has beyond its header
_TOTAL = re.compile(
    r"\s*(合\s*计|总\s*计|小\s*计|共计|汇总|平\s*均值?|均值|最[大小]值|标准差"
    r"|(grand |sub)?totals?|sum|average|avg|mean|max(imum)?|min(imum)?)\s*([(（].*[)）])?[:：]?\s*",
    re.IGNORECASE,
)
_NOTE = re.compile(
    r"\s*((制表|填表|审核|审批|批准|复核|校核|负责|记录|测定|签字|签名|技术负责|总工(程师)?)人?([:：\s]|$)"
    r"|(备注|注|说明|日期|填表日期|数据来源|notes?|source|date|signature|signed)\d?\s*[:：]"
    r"|(prepared|checked|approved|reviewed|signed|exported|generated) (by|on|at)|# "
    r"|以上|本表|上表|表中|[*※] ?[^\s*])",
    re.IGNORECASE,
)
_RULE = re.compile(r"[-—=_*+\s]{3,}")
_ASIDE_OR_BLANK = re.compile(
    rf"{_TOTAL.pattern}$|{_NOTE.pattern}|{_RULE.pattern}$|\s*$", re.IGNORECASE
)


class Reason(StrEnum):
    """Why a row is not data."""

    TITLE = "title"
    HEADER = "header"
    TOTAL = "total"
    NOTE = "note"


class Aside(NamedTuple):
    line: int
    reason: Reason
    cells: list[Cell]  # one for each of the table's columns


@dataclass
class Layout:
    sheet: str
    headers: list[str]
    indices: list[int]  # of the columns in the sheet
    columns: list[list[Cell]]
    lines: list[int]  # each data row's number in the sheet
    asides: list[Aside] = field(default_factory=list)

    def including(self, asides: Sequence[Aside]) -> Self:
        """With these rows as data, each in its place."""
        lines = [*self.lines, *(aside.line for aside in asides)]
        order, taken = np.argsort(lines).tolist(), {aside.line for aside in asides}
        columns = [
            [*column, *(aside.cells[j] for aside in asides)]
            for j, column in enumerate(self.columns)
        ]
        return replace(
            self,
            columns=[[column[row] for row in order] for column in columns],
            lines=sorted(lines),
            asides=[aside for aside in self.asides if aside.line not in taken],
        )


def find_layout(sheet: Sheet, expected: Collection[str]) -> Layout | None:
    """`expected` holds folded headers that count as known beside the catalogue's."""
    _spread_merged(sheet)
    labels = _labels(sheet)
    blank = {row for row, label in labels.items() if label == ""}
    head = [row for row in range(min(sheet.height, HEAD_ROWS + len(blank))) if row not in blank]
    header = find_header([sheet.row(row) for row in head[:HEAD_ROWS]], expected)
    if header is None:
        return None
    heading = [head[at] for at in header.rows]
    reasons = {row: _above_header(sheet.row(row)) for row in head[: header.rows.start]}
    reasons |= dict.fromkeys(heading, Reason.HEADER)
    for row, label in labels.items():
        if row not in blank and row not in heading and (reason := _aside(sheet, row, label)):
            reasons[row] = reason
    reasons |= dict.fromkeys(_repeated_headers(sheet, header.names, heading), Reason.HEADER)

    is_data = np.ones(sheet.height, dtype=bool)
    is_data[[*blank, *reasons]] = False
    rows, headers = np.flatnonzero(is_data), header.names
    if sheet.row_lengths:
        headers = _gather_extra_cells(sheet, headers, heading, rows.tolist())
    columns = [_take(column, is_data) for column in sheet.columns]
    kept = [j for j, name in enumerate(headers) if name or not all(map(_is_blank, columns[j]))]
    input_limits.check_columns(len(kept))
    return Layout(
        sheet.name,
        [headers[j] for j in kept],
        kept,
        [columns[j] for j in kept],
        (rows + 1).tolist(),
        [Aside(row + 1, reasons[row], _cells(sheet, row, kept)) for row in sorted(reasons)],
    )


def _spread_merged(sheet: Sheet) -> None:
    """A merged cell speaks for all that it covers. A number measures one quantity only, so in
    the columns beside its own it stands as a bad cell, which may trip a rule and clears none."""
    for (top, left), (bottom, right) in sheet.merged:
        if top < sheet.height and left < len(sheet.columns):
            first = sheet.columns[left][top]
            beside = f"{first} (merged)" if looks_numeric(first) else first
            for at, column in enumerate(sheet.columns[left : right + 1]):
                column[top : bottom + 1] = [beside if at else first] * len(column[top : bottom + 1])


def _is_blank(cell: Cell) -> bool:
    return type(cell) is str and not cell.strip()


def _labels(sheet: Sheet) -> dict[int, str]:
    """The first cell of each row that may be set aside; "" for a row with no cell at all."""
    labels: dict[int, str] = {}
    for j, column in enumerate(sheet.columns):
        if not j:
            found = {c: c.strip() for c in _texts(column) if _ASIDE_OR_BLANK.match(c)}
            labels = {row: found[column[row]] for row in _rows_holding(column, found)}
            continue
        for row in [row for row, label in labels.items() if not label]:
            if type(cell := column[row]) is str and _ASIDE_OR_BLANK.match(cell):
                labels[row] = cell.strip()
            else:
                del labels[row]
    return labels


def _texts(column: list[Cell]) -> set[str]:
    """The distinct cells that are text and no number."""
    distinct = list(set(column))
    no_number = compress(distinct, np.isnan(plain_numbers(distinct)))
    return {cell for cell in no_number if type(cell) is str}


def _rows_holding(column: list[Cell], cells: Collection[Cell], start: int = 0) -> Iterator[int]:
    if not cells:
        return iter(())
    return compress(count(start), map(cells.__contains__, column[start:]))


def _above_header(cells: list[Cell]) -> Reason:
    """A title such as 瓦斯含量反算表 says something of every row, as a note does."""
    title = plain(" ".join(map(str, cells)))
    calculated = CALCULATED.search(title) and re.search("压力|含量|pressure|content", title)
    return Reason.NOTE if calculated else Reason.TITLE


def _aside(sheet: Sheet, row: int, label: str) -> Reason | None:
    """Totals, signatures and notes. Any other doubtful row stays data, where it is seen."""
    cells = [str(cell) for cell in sheet.row(row) if not _is_blank(cell)]
    if _TOTAL.fullmatch(label):
        return Reason.TOTAL
    if all(map(_RULE.fullmatch, cells)):
        return Reason.NOTE
    return Reason.NOTE if _NOTE.match(label) and not any(map(looks_numeric, cells)) else None


def _repeated_headers(sheet: Sheet, headers: list[str], heading: list[int]) -> Iterator[int]:
    """Rows that say the header again. One that says anything else starts another table."""
    said = [[folded(header_text(cell)) for cell in sheet.row(row)] for row in heading]
    numeric = [j for j, header in enumerate(headers) if names_number(header)]
    suspects = set[int]()
    for j in {next(j for j, header in enumerate(headers) if header), *numeric}:
        column, again = sheet.columns[j], {sheet.columns[j][row] for row in heading} - {""}
        if not has_only_digits(column[heading[-1] + 1 :]):
            again |= set(filter(_looks_like_header, _texts(column) if j in numeric else ()))
            suspects.update(_rows_holding(column, again, heading[-1] + 1))
    for row in sorted(suspects):
        texts_of_row = list(map(header_text, sheet.row(row)))
        if list(map(folded, texts_of_row)) in said:
            yield row
        elif is_wordy(sheet.row(row)) and any(_looks_like_header(texts_of_row[j]) for j in numeric):
            raise FiredampError("several_tables", sheet=sheet.name, row=row + 1)


def _looks_like_header(text: str) -> bool:
    """Of a cell under a column of numbers. A bracket alone is a note: 未测(塌孔)."""
    if len(text) > 60 or re.match(r"[^a-zA-Z一-龥△Δ(\[（]*\d", text):
        return False
    unit = written_unit(text).strip("()[]/")
    return bool(recognise(text) and names_number(text)) or is_unit(unit or text.strip("()（）"))


def _gather_extra_cells(
    sheet: Sheet, headers: list[str], heading: list[int], rows: list[int]
) -> list[str]:
    """A row with more cells than its header may be shifted. They go in one column, in which
    they mark the row in every file that is made from this one."""
    lengths = sheet.row_lengths
    width = max(lengths[row] for row in heading)
    if width == len(sheet.columns):
        return headers
    usual = max([width, *(size for size, _ in Counter(lengths[r] for r in rows).most_common(1))])
    extra = [""] * sheet.height
    for row in (row for row, length in enumerate(lengths) if length > width):
        cells = sheet.row(row)[width : lengths[row]]
        if lengths[row] > usual or any(map(str.strip, cells)):
            extra[row] = "".join(f",{cell}" for cell in cells)
    sheet.columns[width:] = [extra]
    return [*headers[:width], EXTRA_CELLS if any(extra[row] for row in rows) else ""]


def _take(column: list[Cell], chosen: np.ndarray) -> list[Cell]:
    """By runs, as data rows nearly always lie together."""
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).tolist()
    taken: list[Cell] = []
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        taken += column[start:stop]
    return taken


def _cells(sheet: Sheet, row: int, kept: list[int]) -> list[Cell]:
    """A note may begin outside the table's columns; its text then joins the first of them."""
    cells = sheet.row(row)
    outside = [str(cell) for j, cell in enumerate(cells) if j not in kept and not _is_blank(cell)]
    inside = [cells[j] for j in kept]
    return [" ".join([*outside, str(inside[0])]).strip(), *inside[1:]] if outside else inside
