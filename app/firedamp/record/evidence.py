"""The danger that the record has measured or met, as evidence against a model's clearances."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Self
from weakref import WeakKeyDictionary

import numpy as np

from firedamp.record.asking import ledger_rows
from firedamp.record.implied import (
    as_points,
    in_their_units,
    may_say_anything,
    tells_of_an_event,
    with_calculated_contents,
    with_original_contents,
)
from firedamp.record.kinds import CHECKS, EVENTS, FACES, PLACES, POINTS, UNITS, Kind
from firedamp.record.model_check import check_by_the_record
from firedamp.record.places import PlaceList, section_of
from firedamp.record.recorded_events import RecordedEvents
from firedamp.record.rows import RowCells, Why
from firedamp.record.sources import SOURCE, stored_ledger
from firedamp.record.suspected import is_suspect
from firedamp.store.recorded import Names
from firedamp.tables.read.options import ReadingOptions
from firedamp.tables.read.pending_column import PENDING
from firedamp.tables.read.training_measurements import read_measurements
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.check import Checked
from firedamp_models.domain.fields import CONTENT, DEPTH, OUTBURST, PRECURSOR
from firedamp_models.domain.levels import level_key, renamed
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.measurements import Measurements
from firedamp_models.domain.roles import Role, role_of
from firedamp_models.domain.sampling import Sampling, says_only_core

if TYPE_CHECKING:
    from firedamp.record.snapshot import Snapshot, Stored


class Evidence:
    """Of one moment. What it works out for a model is kept for as long as that model is."""

    def __init__(
        self,
        points: Sequence[RowCells],
        events: Sequence[RowCells],
        implied: Sequence[RowCells],
        places: PlaceList,
    ) -> None:
        self.points, self._events, self._places = points, list(map(_as_event, events)), places
        self._logged, self.aliases = events, places.same
        self._implied = implied  # by entries of faces, units and check points
        self._lists = WeakKeyDictionary[Model, Measurements | None]()
        self._checks = WeakKeyDictionary[Model, dict[Limits, Checked | None]]()

    @classmethod
    def of(cls, snapshot: "Snapshot", places: PlaceList) -> Self:
        spellings = snapshot.spellings(live=True)

        def placed(kind: Kind, entries: Sequence["Stored"]) -> list[RowCells]:
            found = ledger_rows(entries, places.placements(kind, spellings[kind]))
            return list(map(_at_its_worst, map(_without_unread_names, found, entries), entries))

        def rows(kind: Kind) -> list[RowCells]:
            return placed(kind, list(map(_with_core_accepted, snapshot.of_kind(kind))))

        # A list of places that is pending may be an outburst log, sent as the wrong kind.
        doubtful = [row for row in rows(PLACES) if PENDING in row]
        unread = (each for each in snapshot.pending_of(FACES) if may_say_anything(each.doubts))
        at_faces = {each.id: each for each in (*snapshot.gas_at_faces(), *unread)}

        def drained(kind: Kind) -> list[RowCells]:
            entries = snapshot.of_kind(kind)
            return list(map(_pending_only_if_unread, placed(kind, entries), entries))

        units = with_original_contents(drained(UNITS), places)
        others = (
            *placed(FACES, [*at_faces.values()]),
            *in_their_units(units + drained(CHECKS), units),
        )
        found = [point for row in others for point in as_points(row)]
        return cls(rows(POINTS), rows(EVENTS) + doubtful, found, places)

    def measurements_for(self, model: Model) -> Measurements | None:
        if model.card.task.is_classification or not self._rows:
            return None
        if model not in self._lists:
            respelt = self._as_spelt_by(model, self._rows)
            found = self._measurements if respelt is self._rows else _measurements_in(respelt)
            # Two names that the record has side by side are two places, so it lends them all.
            named = (*respelt, *self._as_spelt_by(model, self._places.listed))
            places = {(row.get("mine", ""), row.get("seam", "")) for row in named}
            new = found.not_in(model.measurements)
            self._lists[model] = Measurements.joined([new, Measurements.of_places(places, SOURCE)])
        return self._lists[model]

    def check(self, model: Model, limits: Limits) -> Checked | None:
        """None if the record has no accepted measurement that is of this model's ground."""
        if limits not in (known := self._checks.setdefault(model, {})):
            points, events = (
                self._as_spelt_by(model, [row for row in rows if PENDING not in row])
                for rows in (self.points, self._events)
            )
            known[limits] = check_by_the_record(model, limits, points, events, self._places)
        return known[limits]

    def contradicts(self, model: Model, limits: Limits) -> bool:
        checked = self.check(model, limits)
        return checked is not None and checked.status == "drifted"

    def listed_under(self, names: Names) -> list[Names]:
        stated = {column: name for column, name in zip(PLACES.names, names, strict=True) if name}
        return [section_of(row) for row in self._places.listing(stated)]

    def listed_in(self, words: str) -> list[Names]:
        return [section_of(row) for row in self._places.mentioned_in(words)]

    @cached_property
    def events(self) -> RecordedEvents | None:
        seen = [list(filter(tells_of_an_event, rows)) for rows in (self.points, self._implied)]
        pending = [row for row in (*self.points, *self._implied) if PENDING in row]
        if not (self._logged or any(seen) or pending):
            return None
        named = [*self.points, *self._logged, *self._implied, *self._places.listed]
        return RecordedEvents(self._logged, seen[0], seen[1], pending, named, self._places)

    @cached_property
    def _rows(self) -> list[RowCells]:
        """All that may show danger. Only what was measured checks a model or trains one."""
        points = with_calculated_contents(self.points, self._places)
        return [*points, *self._events, *self._implied]

    @cached_property
    def _measurements(self) -> Measurements:
        return _measurements_in(self._rows)

    def _as_spelt_by(self, model: Model, rows: list[RowCells]) -> list[RowCells]:
        """The record gives a place one name, and a model's ledger may have used its alias."""
        for role in (Role.MINE, Role.SEAM):
            used, spellings = model.names(role), defaultdict[str, list[str]](list)
            same = self._places.same.get(role, ())
            for key, alias in {level_key(name, role): name for name in chain(*same)}.items():
                if key in used and key != (own := level_key(renamed(alias, role, same), role)):
                    spellings[own].append(alias)
            if spellings:
                rows = [each for row in rows for each in _respelt(row, role, spellings, used)]
        return rows


def _respelt(
    row: RowCells, role: Role, aliases: Mapping[str, list[str]], used: Collection[str]
) -> list[RowCells]:
    """Once under each name that the model has for its place."""
    if role not in row or (key := level_key(row[role], role)) not in aliases:
        return [row]
    return [row | {str(role): alias} for alias in aliases[key]] + ([row] if key in used else [])


def _with_core_accepted(entry: "Stored") -> "Stored":
    """A surface core is pending because the rules do not take it. A model does, as a core."""
    stated = [
        doubt
        for doubt in entry.doubts
        if doubt.why == Why.UNREAD and role_of(doubt.header) is Role.SAMPLING
    ]
    if not (stated and stated == entry.doubts and all(says_only_core(d.cell) for d in stated)):
        return entry
    reading = entry.reading | {str(Role.SAMPLING): str(Sampling.CORE)}
    return entry._replace(reading=reading, doubts=[])


def _without_unread_names(row: RowCells, entry: "Stored") -> RowCells:
    """A mine or a seam that was not understood may be any."""
    if not entry.doubts:
        return row
    unread = {role_of(doubt.header) for doubt in entry.doubts} & {Role.MINE, Role.SEAM}
    return {name: cell for name, cell in row.items() if name not in unread}


def _at_its_worst(row: RowCells, entry: "Stored") -> RowCells:
    """As on the board, one that may tell of a precursor counts as that until it is settled."""
    return row | {PRECURSOR.name: True} if is_suspect(entry.doubts) else row


def _pending_only_if_unread(row: RowCells, entry: "Stored") -> RowCells:
    """One that waits for another reason counts by its values."""
    if PENDING not in row or may_say_anything(entry.doubts):
        return row
    return {name: cell for name, cell in row.items() if name != PENDING}


def _as_event(row: RowCells) -> RowCells:
    """A log's row is an outburst unless it says otherwise, and a log may give depths a sign."""
    depth = row.get(DEPTH.name)
    unsigned = {DEPTH.name: abs(depth)} if isinstance(depth, int | float) else {}
    return {OUTBURST.name: True} | row | unsigned


def _measurements_in(rows: Sequence[RowCells]) -> Measurements:
    """A pending row may hide any value, as a lower bound does."""
    ledger = stored_ledger(rows, ReadingOptions())
    every_row, pending = np.ones(len(rows), bool), np.array([PENDING in row for row in rows])
    return read_measurements(ledger, every_row, CONTENT, CONTENT.name, unknown=pending)
