"""The record's sections and units, and the region that they make around its faces."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import compress
from typing import Any, cast

import numpy as np

from firedamp.questions.question import Question
from firedamp.questions.registry import DRAINAGE, SECTION
from firedamp.questions.run import Run
from firedamp.record.asking import ledger_rows, readings_of, results_of
from firedamp.record.in_force import InForce
from firedamp.record.kinds import CHECKS, EVENTS, FACES, PLACES, POINTS, UNITS, Kind
from firedamp.record.place_limits import PlaceLimits
from firedamp.record.places import PlaceList, Placement, key_of, name_columns
from firedamp.record.rows import Entry, RowCells, Why
from firedamp.record.snapshot import Snapshot
from firedamp.record.unit_states import RecordedUnit
from firedamp.tables.read.pending_column import PENDING
from firedamp_models.arrays import Mask
from firedamp_models.assessments.answer import Answer
from firedamp_models.assessments.drainage.assessment import Drainage
from firedamp_models.assessments.events import Event, events_in, is_event
from firedamp_models.assessments.ground import (
    DangerInWords,
    LoggedOutburst,
    OverTheLimit,
    SectionState,
)
from firedamp_models.assessments.region import Region
from firedamp_models.assessments.region_names import FACE
from firedamp_models.assessments.section import Section
from firedamp_models.domain.days import Days, possible_days
from firedamp_models.domain.harmless import cell_test, without_codes
from firedamp_models.domain.levels import level_key
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.places import Place, Places
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.rules import judged_otherwise, trips_a_rule
from firedamp_models.messages import Language

REGIONAL_KINDS = (POINTS, EVENTS, UNITS, CHECKS)


class Regional:
    """Made anew whenever an entry of these kinds, a place, a limit or a model changes."""

    def __init__(
        self,
        snapshot: Snapshot,
        placements: Mapping[Kind, Mapping[int, Placement]],
        listed: PlaceList,
        in_force: InForce,
    ) -> None:
        self._listed, self.rows = listed, dict[Kind, list[RowCells]]()
        self.readings: dict[Kind, Readings] = {}
        self._trips = cache(lambda kind, limits: trips_a_rule(self.readings[kind], limits))
        # For each section and each unit, the answer under its own limits. All list them alike.
        self.answers: dict[Question, list[Answer]] = {SECTION: [], DRAINAGE: []}
        own: dict[Question, PlaceLimits] = {}
        for question in (SECTION, DRAINAGE):
            run = Run(question, in_force.served[question], options={"distinct": listed.distinct})
            kinds = [kind for kind in REGIONAL_KINDS if kind.question is question]
            for kind in kinds:
                self.rows[kind] = ledger_rows(snapshot.of_kind(kind), placements[kind])
                if kind is POINTS:  # whose placements have no face
                    self.rows[kind] = [
                        row | listed.renamed(row) if "face" in row else row
                        for row in self.rows[kind]
                    ]
                self.readings[kind] = readings_of(kind, self.rows[kind], run, listed)
            own[question] = PlaceLimits(in_force, listed, kinds[0], *(self.rows[k] for k in kinds))
            if any(self.rows[kind] for kind in kinds if kind is not EVENTS):
                self.answers[question] = self._ask(run, kinds, own[question])
        log, points = self.readings[EVENTS], self.readings[POINTS]
        # A log's row that denies an outburst may still trip a rule.
        are_events = is_event(log, is_log=True) | self._trip_a_rule(EVENTS, own[SECTION])
        logged = list(compress(self.rows[EVENTS], are_events))
        at_points = compress(self.rows[POINTS], is_event(points, is_log=False))
        self._outbursts = list(dict.fromkeys(map(outburst_in, [*logged, *at_points])))
        self._events = [
            event
            for kind in (EVENTS, POINTS)
            if is_event(self.readings[kind], is_log=kind is EVENTS).any()
            for event in events_in(
                self.readings[kind], [*map(_place, self.rows[kind])], is_log=kind is EVENTS
            )
        ]
        over = list(compress(self.rows[POINTS], self._trip_a_rule(POINTS, own[SECTION])))
        self._in_words = [
            each for each in dict.fromkeys(map(_in_words, logged + over)) if each.words
        ]
        self._over = list(
            dict.fromkeys(OverTheLimit(_place(r), _day(r), PENDING in r) for r in over)
        )
        self.results = cache(self._results)

    def _ask(self, run: Run, kinds: Sequence[Kind], own: PlaceLimits) -> list[Answer]:
        @cache
        def under(limits: Limits) -> Answer:
            asked = run._replace(served=run.served._replace(limits=limits))
            return asked.ask({kind.table: self.readings[kind] for kind in kinds})

        # A unit's check points need not name its ground, so its own row speaks for them.
        def names(sources: Mapping[str, Sequence[int]]) -> list[RowCells]:
            kind = next((k for k in kinds if sources[k.table]), kinds[0])
            if kind is POINTS:
                return list(map(of_point, sources[kind.table]))
            return [self.rows[kind][row] for row in sources[kind.table]]

        # The limits of a face that a point names bear on its section only if they do on the point.
        def of_point(at: int) -> RowCells:
            row = self.rows[POINTS][at]
            ground = {name: row[name] for name in POINTS.names if name in row}
            return row if matters(own.of(row), own.of(ground))[at] else ground

        matters = cache(partial(judged_otherwise, self.readings[POINTS]))

        return [under(own.of(*names(each))) for each in under(run.served.limits).sources]

    def _trip_a_rule(self, kind: Kind, own: PlaceLimits) -> Mask:
        under = partial(self._trips, kind)
        return np.array([under(own.of(row))[at] for at, row in enumerate(self.rows[kind])], bool)

    def _results(self, question: Question, language: Language) -> list[dict[str, Any]]:
        results = {each: results_of(each, language) for each in set(self.answers[question])}
        return [results[each][at] for at, each in enumerate(self.answers[question])]

    def region(
        self, faces: Mapping[Place, RowCells], pending: Sequence[Entry], suspected: Sequence[Event]
    ) -> Region:
        """Each kind's rows count as one file, as its export does."""
        pending_places = [entry.reading for entry in pending if entry.kind == PLACES.name]
        tables = [list(faces.values()), self._listed.listed, *self.rows.values(), pending_places]
        readings = list(map(name_columns, tables))
        doubts = (doubt for entry in pending if entry.kind != FACES.name for doubt in entry.doubts)
        unread = {doubt.cell for doubt in doubts if doubt.why == Why.UNREAD and not doubt.cells}
        for each in readings[2:]:
            each.unread_names = unread
        waiting = [row for kind in (POINTS, EVENTS) for row in self.rows[kind] if PENDING in row]
        return Region(
            Places(FACES.names, readings, self._listed.distinct),
            list(faces),
            self._sections(),
            [state for unit in self._units for state in unit.states()],
            self._outbursts,
            [*{_place(row)[:FACE] for row in waiting}, *map(_place, pending_places)],
            self._over,
            self._events,
            self._in_words,
            [danger for unit in self._units for danger in unit.dangers()],
            suspected,
        )

    def _sections(self) -> list[SectionState]:
        found = []
        for at, result in enumerate(self.results(SECTION, "en")):
            answer, place = self.answers[SECTION][at], _place(result["section"])
            levels = cast(Section, answer.assessment).measured_to(at)
            passes = (
                result["max_gas_content_m3_t"] or 0
            ) < answer.limits.structural_gas_content_m3_t
            found.append(SectionState(place, result["verdict"], result["reasons"], *levels, passes))
        return found

    @cached_property
    def _units(self) -> list[RecordedUnit]:
        found, answers = [], self.answers[DRAINAGE]
        sources = answers[0].sources if answers else []
        for result, answer, at in zip(self.results(DRAINAGE, "en"), answers, sources, strict=True):
            listed, rows = ([self.rows[k][row] for row in at[k.table]] for k in (UNITS, CHECKS))
            names = listed or self._listed.of_that_name("unit", result["unit"]) or rows[:1]
            points = cast(Drainage, answer.assessment).check_points
            trips = any(self._trips(k, answer.limits)[at[k.table]].any() for k in (UNITS, CHECKS))
            own = [points[row] for row in at[CHECKS.table]]
            found.append(RecordedUnit(result, answer.limits, names, listed, rows, own, trips))
        return found


def _place(names: RowCells) -> Place:
    return key_of(names, FACES.names)


def outburst_in(row: RowCells) -> LoggedOutburst:
    location = level_key(row.get("location", ""), None)
    return LoggedOutburst(_place(row), location, _day(row), PENDING in row)


def _in_words(row: RowCells) -> DangerInWords:
    """A point's site may be a roadway's name. A borehole's bare code is no face's."""
    sites = without_codes([row.get("borehole", "")], cell_test("borehole"))
    words = " ".join(filter(None, [row.get("face"), row.get("location"), *sites]))
    return DangerInWords(_place(row), level_key(words, None))


def _day(row: RowCells) -> Days | None:
    return possible_days(row.get("date"))
