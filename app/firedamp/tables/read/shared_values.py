"""One cell over several rows is one measurement, and so evidence for one point, unit or test.

Where its rows are of several, each copy is marked in the cell itself. It is then a bad cell, which
may trip a rule and clears none, also in a result file or a record's entry that is read again.
"""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from firedamp.tables.read.cells import as_merged
from firedamp.tables.read.column import Column
from firedamp.tables.read.encoded import Cells
from firedamp.tables.read.ledger import Ledger
from firedamp.tables.read.notes import row_text
from firedamp.tables.read.parsed_ledger import ColumnSpec, ParsedLedger
from firedamp_models.assessments.coverage import SAME_POSITION_M
from firedamp_models.assessments.face.order import visits_of
from firedamp_models.assessments.face.rows import FACE_NAMES, Row, filled_down, rows_of
from firedamp_models.domain import fields as f
from firedamp_models.domain.calendar import days_for_order
from firedamp_models.domain.choices import Stage
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.roles import Role

_POSITIONS = (*f.POSITIONS, f.CHAINAGE, f.OFFSET)


def mark_shared_values(
    parsed: ParsedLedger, spec: ColumnSpec, labels: Collection[str]
) -> list[f.Field]:
    """Returns the fields to read again. `labels` head the values stated above the table."""
    ledger, readings = parsed.ledger, parsed.readings
    shared = [
        (column, of, rows)
        for column in (parsed.read if ledger.layout.merged or labels else ())
        if (of := column.field) and of in spec.not_shared
        for first, last in _spans(ledger, column, labels)
        if len(rows := _data_rows(ledger, first, last)) > 1
    ]
    if not shared:
        return []
    owners = _Tests(readings) if Role.HOLE in spec.names else _Points(readings, spec.names)
    marked = defaultdict[tuple[Column, f.Field], set[int]](set)
    for column, of, rows in shared:
        if not owners.are_one(rows, of):
            marked[column, of].update(rows)
    for (column, _), some in marked.items():
        pairs = enumerate(zip(column.typed, column.cells, strict=True))
        column.retype(Cells.of(as_merged(cell) if r in some else own for r, (own, cell) in pairs))
    return list(dict.fromkeys(of for _, of in marked))


def _spans(ledger: Ledger, column: Column, labels: Collection[str]) -> Iterator[tuple[int, int]]:
    """The first and the last line of each cell that holds for several."""
    layout = ledger.layout
    if column.header in labels:
        stated = [row.line for row in layout.non_data if column.header in row_text(row.cells)]
        yield from pairwise([0, *stated, max(layout.lines, default=0)])
    index = layout.indices[ledger.columns.index(column)]
    for (top, left), (bottom, right) in layout.merged:
        if left <= index <= right:
            yield top + 1, bottom + 1


def _data_rows(ledger: Ledger, first: int, last: int) -> list[int]:
    lines, is_data = ledger.layout.lines, ledger.layout.is_data
    return [r for r in range(bisect_left(lines, first), bisect_right(lines, last)) if is_data[r]]


class _Points:
    """Measuring points, check points or units: each has its names and its position."""

    def __init__(self, readings: Readings, names: Collection[str]) -> None:
        self._names = [readings.names(name) for name in names if name is not Role.DATE]
        self._sites = readings.names(Role.SITE)
        self._axes = [readings.numbers(of) for of in _POSITIONS]

    def are_one(self, rows: Sequence[int], _: f.Field) -> bool:
        if any(len({column[row] for row in rows}) > 1 for column in self._names):
            return False
        axes = ([at for row in rows if (at := axis[row]) is not None] for axis in self._axes)
        extent = math.hypot(*(max(stated) - min(stated) for stated in axes if stated))
        if self._sites[rows[0]]:  # the samples of one hole, which the rules count as one position
            return extent <= SAME_POSITION_M
        return len({tuple(axis[row] for axis in self._axes) for row in rows}) == 1


class _Tests:
    """A face's, grouped as its rules group them."""

    def __init__(self, readings: Readings) -> None:
        readings = filled_down(readings)
        self._faces = list(zip(*map(readings.names, FACE_NAMES), strict=True))
        self._rows, by_face = rows_of(readings), defaultdict[object, list[Row]](list)
        for row in self._rows:
            by_face[self._faces[row.at]].append(row)
        by_date = days_for_order({row.date for row in self._rows})
        days = {row.at: by_date[row.date] for row in self._rows if row.date in by_date}
        self._visits = {
            row.at: visit
            for own in by_face.values()
            for visit in visits_of(own, days)
            for row in visit.rows
        }

    def are_one(self, rows: Sequence[int], of: f.Field) -> bool:
        """An index over one test's holes is their maximum, as in a row that sums up a test."""
        visits = list({id(self._visits[row]): self._visits[row] for row in rows}.values())
        if of not in (f.ADVANCE, f.DRIVEN):
            return len(visits) == 1
        stages = {visit.stage for visit in visits}
        if Stage.ADVANCE in stages:  # such rows are added up
            return False
        # A cycle's advance may stand on its prediction, its measure and its check.
        cycles = {(self._faces[v.rows[0].at], v.cycle or (v.day, v.shift)) for v in visits}
        return len(cycles) == 1 and len(stages) == len(visits)
