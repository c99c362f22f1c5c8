"""A unit covers the outbursts, precursors and points over the limit from before its check. So one
that is entered after the check, with no later date, is pending until an engineer confirms that."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from firedamp.questions.registry import SECTION
from firedamp.questions.run import Run
from firedamp.record.asking import readings_of
from firedamp.record.change import Change
from firedamp.record.in_force import InForce
from firedamp.record.kinds import CHECKS, EVENTS, FACES, UNITS, Kind
from firedamp.record.place_limits import limits_of_new_rows
from firedamp.record.places import PlaceList, key_of, name_columns
from firedamp.record.regional import outburst_in
from firedamp.record.rows import Doubt, Entry, Row, RowCells, Why
from firedamp.record.snapshot import Stored
from firedamp.tables.read.ledger import RECORD_ENTRY
from firedamp_models.assessments.events import is_event
from firedamp_models.assessments.ground import LoggedOutburst
from firedamp_models.assessments.region_names import RegionNames
from firedamp_models.domain.days import Days, earliest, is_after, possible_days
from firedamp_models.domain.places import Place, Places
from firedamp_models.domain.rules import trips_a_rule


class Check(NamedTuple):
    """Of one unit. It need not pass yet, as a point may still be added or corrected."""

    entry: int  # of its first point
    names: list[RowCells]
    day: Days | None  # of its first point that has a date
    is_dated: bool  # at every point

    def may_cover(self, day: Days | None, *, is_an_event: bool) -> bool:
        if is_an_event:  # which only dates can end
            return self.is_dated and is_after(self.day, day)
        return not (day and self.day) or is_after(self.day, day)


def mark_backdated_dangers(
    change: Change, in_force: InForce, kind: Kind, coming: Mapping[Row, Entry | None]
) -> None:
    """Points or events that are about to be added, each with any entry whose place it takes."""
    if not (coming and (checks := list(_checks(change)))):
        return
    listed = change.directory.places
    dangers = _dangers(kind, list(coming), in_force, listed)
    # Danger that an accepted entry had already is not new.
    accepted = [entry for row in dangers if (entry := coming[row]) and not entry.doubts]
    known = _dangers(kind, accepted, in_force, listed)
    if not (dangers := {row: each for row, each in dangers.items() if coming[row] not in known}):
        return
    placed = {row: listed.placed(kind, row.reading) for row in dangers}
    names = _names(change, list(placed.values()), checks)
    faces = {check.entry: _faces_of(check, names) for check in checks}
    exported = {e.id for e in change.entries(list(faces)) if RECORD_ENTRY in e.cells}
    for row, is_an_event in dangers.items():
        earlier, danger = coming[row], outburst_in(placed[row])
        for check in checks:
            is_later = not earlier or earlier.id > check.entry
            # Exports come back in any order, and say themselves what was pending.
            is_restored = RECORD_ENTRY in row.cells and check.entry in exported
            if (
                is_later
                and not is_restored
                and check.may_cover(danger.day, is_an_event=is_an_event)
                and any(_bears_on(danger, face, names) for face in faces[check.entry])
            ):
                row.doubts.append(Doubt(Why.BACKDATED, "date", str(check.entry)))
                break


def _dangers(
    kind: Kind, rows: Sequence[Row], in_force: InForce, listed: PlaceList
) -> dict[Row, bool]:
    """The rows that show danger, each with whether that is an outburst or a precursor."""
    cells = [{RECORD_ENTRY: at} | row.reading for at, row in enumerate(rows, 1)]
    if not cells:
        return {}
    readings = readings_of(kind, cells, Run(SECTION, in_force.to_read(kind)), listed)
    trips = trips_a_rule(readings, limits_of_new_rows(in_force, listed, kind, cells))
    events = is_event(readings, is_log=kind is EVENTS) | (trips & (kind is EVENTS))
    found = zip(rows, trips.tolist(), events.tolist(), strict=True)
    return {row: is_one for row, is_over, is_one in found if row.reading and (is_over or is_one)}


def _checks(change: Change) -> Iterator[Check]:
    listed = change.directory.places
    points, units = defaultdict[Place, list[Stored]](list), defaultdict[Place, list[RowCells]](list)
    stored = change.of_kind(CHECKS)
    spellings = {each.names_id: each.reading for each in stored}
    places = {at: listed.key(CHECKS, names, CHECKS.names) for at, names in spellings.items()}
    for each in stored:
        points[places[each.names_id]].append(each)
    for each in change.of_kind(UNITS) if points else ():
        names = listed.placed(UNITS, each.reading)
        units[key_of(names, ["unit"])].append(names)
    for place, own in points.items():
        first = listed.placed(CHECKS, own[0].reading)
        days = [day for each in own if (day := possible_days(each.reading.get("date")))]
        rows = units.get(place[-1:]) or listed.of_that_name("unit", first) or [first]
        yield Check(own[0].id, rows, earliest(days), len(days) == len(own))


def _names(change: Change, dangers: Sequence[RowCells], checks: Sequence[Check]) -> RegionNames:
    listed, spellings = change.directory.places, change.spellings(live=True)
    faces = [listed.placed(FACES, names) for names in spellings[FACES].values()]
    units = [names for check in checks for names in check.names]
    tables = map(name_columns, (faces, listed.listed, units, dangers))
    known = {key_of(names, FACES.names) for names in (*faces, *listed.listed) if "face" in names}
    return RegionNames(Places(FACES.names, list(tables), listed.distinct), list(known))


def _faces_of(check: Check, names: RegionNames) -> list[Place]:
    places = (key_of(each, FACES.names) for each in check.names)
    return [face for place in places for face in names.with_its_section(place)]


def _bears_on(danger: LoggedOutburst, face: Place, names: RegionNames) -> bool:
    grounds = (danger.place, *names.faces_of(danger))
    return any(names.may_lie_in(face, ground) for ground in grounds)
