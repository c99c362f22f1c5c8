"""Finding the table in a sheet. Every row with a cell in it is data or is listed as not data."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from firedamp import input_limits
from firedamp.results.names import column_name, is_result_column
from firedamp.tables.read.cells import as_merged, looks_numeric
from firedamp.tables.read.comments import COMMENTS, by_line
from firedamp.tables.read.encoded import Cells
from firedamp.tables.read.header_rows import (
    HEAD_ROWS,
    find_header,
    header_text,
    is_wordy,
    names_number,
)
from firedamp.tables.read.notes import RULED_LINE, TOTAL, is_note
from firedamp.tables.read.sheets import Cell, Range, Sheet
from firedamp_models.arrays import Indices, Mask
from firedamp_models.domain.headers import recognise, written_unit
from firedamp_models.domain.units import folded, is_unit
from firedamp_models.messages import FiredampError

EXTRA_CELLS = "extra_cells"  # the column that holds what a row has beyond its header
_NOTE = re.compile(
    r"\s*((制表|填表|审核|审批|批准|复核|校核|负责|记录|测定|签字|签名|技术负责|总工(程师)?)人?([:：\s]|$)"
    r"|(备注|注|说明|日期|填表日期|数据来源|notes?|source|date|signature|signed)\d?\s*[:：]"
    r"|(prepared|checked|approved|reviewed|signed|exported|generated) (by|on|at)|# "
    r"|以上|本表|上表|表中|[*※] ?[^\s*])",
    re.IGNORECASE,
)
_LABELLED = r"\s*[^\d:：]{1,12}[:：]"
_NOT_DATA = re.compile(
    rf"{_LABELLED}|{TOTAL.pattern}$|{_NOTE.pattern}|{RULED_LINE.pattern}$|\s*$", re.IGNORECASE
)


class Reason(StrEnum):
    """Why a row is not data."""

    TITLE = "title"
    HEADER = "header"
    TOTAL = "total"
    NOTE = "note"


class NonDataRow(NamedTuple):
    line: int
    reason: Reason
    cells: list[Cell]  # one for each of the table's columns


@dataclass
class Layout:
    sheet: str
    headers: list[str]
    indices: list[int]  # of the columns in the sheet
    columns: list[Cells]
    lines: list[int]  # each data row's number in the sheet
    non_data: list[NonDataRow] = field(default_factory=list)
    included: Collection[int] = ()  # the lines of totals and notes that are answered as rows
    merged: Sequence[Range] = ()  # the sheet's cells that span several rows

    @cached_property
    def is_data(self) -> Mask:
        is_data = np.ones(len(self.lines), dtype=bool)
        is_data[[bisect_left(self.lines, line) for line in self.included]] = False
        return is_data

    def with_columns(self, added: Mapping[str, Cells]) -> Self:
        """After its own, by their headers."""
        after = self.indices[-1] + 1
        return replace(
            self,
            headers=[*self.headers, *added],
            indices=[*self.indices, *range(after, after + len(added))],
            columns=[*self.columns, *added.values()],
            non_data=[
                row._replace(cells=[*row.cells, *[""] * len(added)]) for row in self.non_data
            ],
        )

    def including(self, non_data: Sequence[NonDataRow]) -> Self:
        """With these rows as data, each in its place."""
        lines = [*self.lines, *(row.line for row in non_data)]
        order, taken = np.argsort(lines), {row.line for row in non_data}
        columns = [
            column.followed_by(row.cells[j] for row in non_data)
            for j, column in enumerate(self.columns)
        ]
        return replace(
            self,
            columns=[column.take(order) for column in columns],
            lines=sorted(lines),
            included=taken,
            non_data=[row for row in self.non_data if row.line not in taken],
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
    reasons = dict.fromkeys(head[: header.rows.start], Reason.TITLE)
    reasons |= dict.fromkeys(heading, Reason.HEADER)
    for row in (row for row in _lone_texts(sheet, header.names) if row > heading[-1]):
        reasons[row] = Reason.NOTE
    for row, label in labels.items():
        if row not in blank and row not in heading and (reason := _non_data(sheet, row, label)):
            reasons[row] = reason if row > heading[0] or reason is Reason.TOTAL else Reason.TITLE
    reasons |= dict.fromkeys(_repeated_headers(sheet, header.names, heading), Reason.HEADER)

    is_data = np.ones(sheet.height, dtype=bool)
    is_data[[*blank, *reasons]] = False
    rows, headers = np.flatnonzero(is_data), header.names
    if sheet.row_lengths is not None:
        headers = _gather_extra_cells(sheet, sheet.row_lengths, headers, heading, is_data)
    columns = [column.take(rows) for column in sheet.columns]
    kept = [
        j for j, name in enumerate(headers) if name or not all(map(_is_blank, columns[j].values))
    ]
    input_limits.check_columns(len(kept))
    layout = Layout(
        sheet.name,
        [headers[j] for j in kept],
        kept,
        [columns[j] for j in kept],
        (rows + 1).tolist(),
        [NonDataRow(row + 1, reasons[row], _cells(sheet, row, kept)) for row in sorted(reasons)],
        merged=[(first, last) for first, last in sheet.merged if last[0] > first[0]],
    )
    return _with_comments(layout, sheet) if sheet.comments else layout


def _with_comments(layout: Layout, sheet: Sheet) -> Layout:
    """The rows' own make a last column, and the rest a note under the table."""
    own, rest = by_line(sheet, layout.lines)
    if own:
        cells = Cells.of(own.get(line, "") for line in layout.lines)
        layout = layout.with_columns({COMMENTS: cells})
    if rest:
        cells_of_note = [rest, *[""] * (len(layout.headers) - 1)]
        layout.non_data.append(NonDataRow(sheet.height + 1, Reason.NOTE, cells_of_note))
    return layout


def _spread_merged(sheet: Sheet) -> None:
    """A merged cell speaks for all that it covers. A number measures one quantity only, so in
    the columns beside its own it stands as a bad cell, which may trip a rule and clears none."""
    if not sheet.merged:
        return
    columns = [column[:] for column in sheet.columns]
    for (top, left), (bottom, right) in sheet.merged:
        if top < sheet.height and left < len(columns):
            first = columns[left][top]
            beside = as_merged(first) if looks_numeric(first) else first
            for at, column in enumerate(columns[left : right + 1]):
                # Merging may hide a value without deleting it, and then it still counts.
                shown, covered = beside if at else first, column[top : bottom + 1]
                column[top : bottom + 1] = [shown if cell == "" else cell for cell in covered]
    sheet.columns = list(map(Cells.of, columns))


def _is_blank(cell: Cell) -> bool:
    return type(cell) is str and not cell.strip()


def _labels(sheet: Sheet) -> dict[int, str]:
    """The first cell of each row that may be set aside; "" for a row with no cell at all."""
    labels, rows = dict[int, str](), np.arange(sheet.height)  # those that are blank so far
    for at, column in enumerate(sheet.columns):
        cells = column.take(rows) if at else column
        found = set(filter(_NOT_DATA.match, cells.texts))
        blank = cells.holding({text for text in found if not text.strip()})
        for row in rows[cells.holding(found) & ~blank].tolist():
            labels[row] = column[row].strip()
        if not len(rows := rows[blank]):
            break
    return labels | dict.fromkeys(rows.tolist(), "")


def _lone_texts(sheet: Sheet, headers: list[str]) -> Iterator[int]:
    """Rows that hold one text and no reading: notes, however they begin."""
    own = [j for j, name in enumerate(headers) if not is_result_column(column_name(name))]
    if len(own) < 2:
        return
    first = [sheet.columns[j] for j in own if headers[j]][:3]
    gaps = sum(cells.holding({""}) for cells in first)
    sparse = np.flatnonzero(gaps >= max(1, len(first) - 1))
    for cells in (sheet.columns[j] for j in own):
        sparse = sparse[np.isnan(cells.take(sparse).numbers)]
    merged = (
        top for (top, left), (_, right) in sheet.merged if right > left and top < sheet.height
    )
    for row in sorted({*merged, *sparse.tolist()}):
        stated = {sheet.columns[j][row]: headers[j] for j in reversed(own)}
        stated.pop("", None)
        if len(stated) == 1 and is_note(*stated.popitem()):
            yield row


def _non_data(sheet: Sheet, row: int, label: str) -> Reason | None:
    """Totals, signatures and notes. Any other doubtful row stays data, where it is seen."""
    cells = [str(cell) for cell in sheet.row(row) if not _is_blank(cell)]
    if TOTAL.fullmatch(label):
        return Reason.TOTAL
    if all(map(RULED_LINE.fullmatch, cells)):
        return Reason.NOTE
    is_labelled = _NOTE.match(label) or re.match(_LABELLED, label)
    return Reason.NOTE if is_labelled and not any(map(looks_numeric, cells)) else None


def _repeated_headers(sheet: Sheet, headers: list[str], heading: list[int]) -> Iterator[int]:
    """Rows that say the header again. One that says anything else starts another table."""
    said = [[folded(header_text(cell)) for cell in sheet.row(row)] for row in heading]
    numeric = [j for j, header in enumerate(headers) if names_number(header)]
    below = heading[-1] + 1
    suspects = np.zeros(sheet.height - below, dtype=bool)
    for j in {next(j for j, header in enumerate(headers) if header), *numeric}:
        column, again = sheet.columns[j], {sheet.columns[j][row] for row in heading} - {""}
        body = column.take(slice(below, None))
        if any(text.strip("0123456789.-+ ") for text in body.texts):
            again |= set(filter(_looks_like_header, body.texts if j in numeric else ()))
            has_number = any(map(looks_numeric, again))
            suspects |= body.where(again.__contains__) if has_number else body.holding(again)
    for row in (np.flatnonzero(suspects) + below).tolist():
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
    sheet: Sheet, lengths: Indices, headers: list[str], heading: list[int], is_data: Mask
) -> list[str]:
    """A row with more cells than its header may be shifted. They go in one column, in which
    they mark the row in every file that is made from this one."""
    width = int(lengths[heading].max())
    if width == len(sheet.columns):
        return headers
    usual = max([width, *(size for size, _ in Counter(lengths[is_data].tolist()).most_common(1))])
    extra, beyond = [""] * sheet.height, [column[:] for column in sheet.columns[width:]]
    for row in np.flatnonzero(lengths > width).tolist():
        cells = [column[row] for column in beyond[: lengths[row] - width]]
        if not is_data[row]:  # a title may well be wider than its table
            extra[row] = " ".join(filter(None, cells))
        elif lengths[row] > usual or any(map(str.strip, cells)):
            extra[row] = "".join(f",{cell}" for cell in cells)
    sheet.columns[width:] = [Cells.of(extra)]
    return [*headers[:width], EXTRA_CELLS if any(compress(extra, is_data)) else ""]


def _cells(sheet: Sheet, row: int, kept: list[int]) -> list[Cell]:
    """A note may begin outside the table's columns; its text then joins the first of them."""
    cells = sheet.row(row)
    outside = [str(cell) for j, cell in enumerate(cells) if j not in kept and not _is_blank(cell)]
    inside = [cells[j] for j in kept]
    return [" ".join([*outside, str(inside[0])]).strip(), *inside[1:]] if outside else inside
