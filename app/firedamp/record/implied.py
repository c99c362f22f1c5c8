"""What entries say of a seam's gas besides a point: at a face, in a unit, or by calculation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import or_

import numpy as np

from firedamp.questions.registry import SECTION
from firedamp.questions.run import Run
from firedamp.record.asking import readings_of
from firedamp.record.kinds import FACES, POINTS
from firedamp.record.places import PlaceList, key_of
from firedamp.record.rows import Doubt, RowCells, Why
from firedamp.store.registry import Served
from firedamp.tables.read.ledger import RECORD_ENTRY
from firedamp.tables.read.pending_column import PENDING
from firedamp_models.assessments.base import ROWS, Inputs
from firedamp_models.assessments.grouping import Groups
from firedamp_models.assessments.points import Points
from firedamp_models.domain import fields as f
from firedamp_models.domain.places import Place, has_no_other_name

_WHERE = {RECORD_ENTRY, PENDING, *FACES.names, *(of.name for of in (*f.POSITIONS, f.ZONE))}
_EVENTS = (f.OUTBURST.name, f.PRECURSOR.name)
_FOUND = {*_EVENTS, f.CONTENT.name, f.PRESSURE.name}
_GROUND = ("mine", "seam")
_BEFORE_DRAINAGE = {
    f.RESIDUAL_CONTENT.name: f.CONTENT.name,
    f.RESIDUAL_PRESSURE.name: f.PRESSURE.name,
    f.EARLIER_PRECURSOR.name: f.PRECURSOR.name,
}
_CONSTANTS = {of.name for of in (*f.ADSORPTION, f.POROSITY)}


def may_say_anything(doubts: Sequence[Doubt]) -> bool:
    return any(doubt.why in (Why.UNREAD, Why.BAD_VALUE) for doubt in doubts)


def as_points(row: RowCells) -> Iterator[RowCells]:
    """Without its hole, whose number is no borehole's. The seam held at least its residual."""
    where = {name: cell for name, cell in row.items() if name in _WHERE}
    yield where | {name: cell for name, cell in row.items() if name in _FOUND}
    if left := {own: row[n] for n, own in _BEFORE_DRAINAGE.items() if n in row}:
        yield where | left


def tells_of_an_event(point: RowCells) -> bool:
    return any(map(point.get, _EVENTS))


def in_their_units(in_units: Sequence[RowCells], units: Sequence[RowCells]) -> Iterator[RowCells]:
    """Rows of check points or of units, in the ground of each unit that they may be of. One that
    contradicts its unit counts at both places."""
    by_name = defaultdict[Place, list[RowCells]](list)
    for unit in units:
        by_name[key_of(unit, ["unit"])].append(unit)
    for row in in_units:
        named, own = by_name[key_of(row, ["unit"])], key_of(row, _GROUND)
        fitting = [unit for unit in named if has_no_other_name(own, key_of(unit, _GROUND))]
        for unit in fitting or [row, *named]:
            zone = {f.ZONE.name: True} if unit.get(f.ZONE.name) else {}
            yield row | zone | {name: unit[name] for name in POINTS.names if name in unit}


def with_original_contents(units: Sequence[RowCells], places: PlaceList) -> list[RowCells]:
    """Calculated from the pressure, as a point's is."""
    of_a_point = _WHERE | _FOUND | _CONSTANTS
    points = [{name: cell for name, cell in unit.items() if name in of_a_point} for unit in units]
    return list(map(or_, units, with_calculated_contents(points, places)))


def with_calculated_contents(points: Sequence[RowCells], places: PlaceList) -> list[RowCells]:
    """The most that its section's constants allow, where that is more than was measured."""
    rows = list(points)
    if not any(f.LANGMUIR_A.name in row for row in rows):
        return rows
    sections = defaultdict[Place, list[int]](list)
    for at, row in enumerate(rows):
        sections[key_of(row, POINTS.names)].append(at)
    readings = readings_of(POINTS, rows, Run(SECTION, Served(None)), places)
    calculated = Points(Inputs({ROWS: readings}), Groups(list(sections.values())), []).at_most
    for at in np.flatnonzero(calculated > np.nan_to_num(readings.worst_case(f.CONTENT))).tolist():
        rows[at] = rows[at] | {f.CONTENT.name: min(float(calculated[at]), f.CONTENT.high)}
    return rows
