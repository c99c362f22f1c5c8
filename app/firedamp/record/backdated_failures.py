"""A second check undoes the failures that are dated before it. So one that is entered after it,
under an earlier date, is pending until an engineer confirms that date."""

from collections.abc import Sequence

from firedamp.questions.registry import DRAINAGE
from firedamp.questions.run import Run
from firedamp.record.asking import readings_of
from firedamp.record.change import Change
from firedamp.record.in_force import InForce
from firedamp.record.kinds import CHECKS, UNITS
from firedamp.record.place_limits import limits_of_new_rows
from firedamp.record.places import PlaceList
from firedamp.record.rows import Doubt, Row, RowCells, Why
from firedamp.tables.read.ledger import RECORD_ENTRY
from firedamp_models.assessments.drainage.neighbours import SAME_GROUND_M
from firedamp_models.domain.days import is_after, possible_days
from firedamp_models.domain.fields import CHAINAGE, RESIDUAL_CONTENT
from firedamp_models.domain.rules import trips_a_rule


def mark_backdated_failures(change: Change, in_force: InForce, coming: Sequence[Row]) -> None:
    listed = change.directory.places
    if not (change.before.last_entry and (failing := _may_fail(coming, in_force, listed))):
        return
    units = (listed.key(UNITS, each.reading, ["unit", "face"]) for each in change.of_kind(UNITS))
    faces = {unit: face for unit, face in units if face}

    def unit_and_face(point: RowCells) -> tuple[str | None, str | None]:
        unit, face = listed.key(CHECKS, point, ["unit", "face"])
        return unit, face or faces.get(unit)

    stored = [(each, *unit_and_face(each.reading)) for each in change.of_kind(CHECKS)]
    for row in failing:
        own_unit, own_face = unit_and_face(row.reading)
        for entry, unit, face in stored:
            is_other_unit = unit != own_unit and own_face in (face, None)
            if is_other_unit and _checks_again(entry.reading, row.reading):
                row.doubts.append(Doubt(Why.BACKDATED, "date", str(entry.id)))
                break


def _may_fail(coming: Sequence[Row], in_force: InForce, listed: PlaceList) -> list[Row]:
    """Its unit may lie in a structural zone."""
    rows = [{RECORD_ENTRY: at} | row.reading for at, row in enumerate(coming, 1)]
    if not rows:
        return []
    readings = readings_of(CHECKS, rows, Run(DRAINAGE, in_force.to_read(CHECKS)), listed)
    limits = limits_of_new_rows(in_force, listed, CHECKS, rows)
    is_high = readings.worst_case(RESIDUAL_CONTENT) >= limits.structural_gas_content_m3_t
    fails = is_high | trips_a_rule(readings, limits)
    return [row for row, may_fail in zip(coming, fails, strict=True) if may_fail]


def _checks_again(point: RowCells, failed: RowCells) -> bool:
    day, failed_on = (possible_days(each.get("date")) for each in (point, failed))
    at, failed_at = (each.get(CHAINAGE.name) for each in (point, failed))
    if not is_after(day, failed_on):
        return False
    if isinstance(at, int | float) and isinstance(failed_at, int | float):
        return abs(at - failed_at) <= SAME_GROUND_M
    return True
