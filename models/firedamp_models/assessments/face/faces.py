"""Each face of a ledger, followed through its tests, and its state at the end."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np
from typing_extensions import TypedDict

from firedamp_models.arrays import Mask
from firedamp_models.assessments.base import ROWS, Inputs
from firedamp_models.assessments.by_place import ByPlace, Judgement, outputs_of
from firedamp_models.assessments.face.history import RUNNING_HIGH, Entry, History, first_layout
from firedamp_models.assessments.face.indices import Indices
from firedamp_models.assessments.face.loop import Previous, Step
from firedamp_models.assessments.face.order import ANY_TIME, Span, Visit, visits_of
from firedamp_models.assessments.face.order import in_order as visits_in_order
from firedamp_models.assessments.face.rows import (
    FACE_NAMES,
    Row,
    filled_down,
    is_named_as_no_heading,
    may_uncover_coal,
    rows_of,
)
from firedamp_models.assessments.grouping import Groups
from firedamp_models.assessments.outputs import Each, Output
from firedamp_models.domain import fields as f
from firedamp_models.domain.calendar import NO_YEAR, day_numbers, days_for_order
from firedamp_models.domain.choices import FaceType, Stage
from firedamp_models.domain.places import Place, PlaceIndex, Places, has_no_other_name, in_order
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.respelling import is_numbered
from firedamp_models.domain.roles import Role
from firedamp_models.messages import Message
from firedamp_models.work import SUPERVISOR

_TESTS = (Stage.PREDICTION, Stage.CHECK)


class LastTest(TypedDict):
    date: str | None
    cycle: int | None
    stage: Literal["prediction", "check"]


@dataclass
class FaceResult:
    face: dict[str, str | None]
    next_step: Step
    chainage_m: float | None
    allowed_to_m: float | None
    metres_left: float | None
    last_test: LastTest | None


@dataclass
class FollowedFace:
    place: Place
    rows: list[Row]
    visits: list[Visit]
    entries: list[Entry] = field(default_factory=list)
    history: History | None = None


class Faces(ByPlace):
    """Unless the verdict clears, `metres_left` is 0. A cross-cut that clears gets no metres."""

    name = "faces"
    outputs = (
        *outputs_of(FaceResult, ["last_test"]),
        Output("last_tested", str | None, column="last_tested"),
    )

    def __init__(self, inputs: Inputs) -> None:
        self.filled = filled = filled_down(inputs.readings)
        self.places = Places(
            FACE_NAMES, [self._with_every_name(filled)], inputs.options.get("distinct", ())
        )
        self.followed = self._faces(filled, rows := rows_of(filled))
        tests = [[row.at for row in visit.rows] for face in self.followed for visit in face.visits]
        self.loose = sorted(set(range(filled.rows)).difference(*tests))  # in no face
        groups = Groups([*tests, *([row] for row in self.loose)])
        self.indices = Indices(filled, groups, _may_uncover(filled, rows), inputs.limits)
        self.unread = self.indices.unread
        super().__init__(inputs)

    def _with_every_name(self, readings: Readings) -> Readings:
        return readings

    def _faces(self, readings: Readings, rows: list[Row]) -> list[FollowedFace]:
        stated = np.any([readings.no_row, *map(readings.stated, readings.values)], axis=0)
        of_row, by_place = self.places.of_rows[0], defaultdict[Place, list[Row]](list)
        completed = self.places.completions(set(of_row))
        for row in rows:
            if (stated[row.at] or row.at in readings.faults) and row.at not in readings.non_data:
                by_place[completed[of_row[row.at]]].append(row)
        # The record's faces come from many ledgers, so one's dates say nothing of another's.
        self._days, days = dict[int, Span](), dict[int, Span]()
        for some in by_place.values() if readings.is_from_record else [rows]:
            dates = {row.date for row in some}
            possible, in_turn = day_numbers(dates), days_for_order(dates)
            self._days |= {row.at: possible[row.date] for row in some if row.date in possible}
            days |= {row.at: in_turn[row.date] for row in some if row.date in in_turn}
        return [
            FollowedFace(p, by_place[p], visits_of(by_place[p], days)) for p in in_order(by_place)
        ]

    def judge(self) -> list[Judgement]:
        judgements, places = list(map(self._follow, self.followed)), self.places
        unclear = list(map(self._lacks_a_name, self.followed))
        were_unsafe = [
            face.place
            for face, lacks in zip(self.followed, unclear, strict=True)
            if lacks or self._was_unsafe(face)
        ]
        unsafe, by_name = PlaceIndex(places, were_unsafe), defaultdict[object, list[Place]](list)
        for place in (place for place in were_unsafe if is_numbered(place[-1])):
            by_name[_without_section(place)].append(place)
        # What bears on every test of the face.
        self.of_names: list[list[Message]] = []
        for face, judgement, lacks in zip(self.followed, judgements, unclear, strict=True):
            before = len(judgement.obstacles)
            if lacks:
                judgement.obstacles.append(Message("face_unclear"))
            else:
                judgement.note_other_name(places, face.place, unsafe)
            for other in by_name.get(_without_section(face.place), ()):
                if not has_no_other_name(face.place, other):  # one face, under two sections
                    judgement.note_unmatched(places, face.place, other)
            if self._moves(face).are_unread:
                judgement.obstacles.append(Message("position_unread"))
            self.of_names.append(judgement.obstacles[before:])
        return judgements

    def _lacks_a_name(self, face: FollowedFace) -> bool:
        """With no name at all, the rows of two files may be of two faces."""
        files = () if face.place[-1] else self.readings.files
        if files and len({files[row.at] for row in face.rows}) > 1:
            return True
        roles = (role for role in FACE_NAMES if role != Role.SECTION)
        return any(self.places.lacks_a_name(face.place, role) for role in roles)

    def _moves(self, face: FollowedFace) -> "Moves":
        return Moves().after(face.visits)

    def _was_unsafe(self, face: FollowedFace) -> bool:
        rows = [row.at for row in face.rows]
        is_doubtful = self.unread[rows].any() or self.indices.is_doubtful[rows].any()
        return bool(is_doubtful) or any(
            e.state.dangers or _rests_on_no_test(e) for e in face.entries
        )

    def _follow(self, face: FollowedFace) -> Judgement:
        SUPERVISOR.get().checkpoint()
        names = self.places.shown(face.place)
        if not self.places.columns[Role.SECTION].shown:
            del names[Role.SECTION]
        may_be_heading = not is_named_as_no_heading(names[Role.FACE] or "")
        face.history = history = self._take_tests(face, may_be_heading=may_be_heading)
        state = history.state
        result = FaceResult(
            names,
            Step.PREDICT if state.step is Step.ADVANCE else state.step,
            state.chainage,
            state.chainage if state.allowed_until is None else state.allowed_until,
            0,
            self._last_test(face.entries),
        )
        rows, latest = (
            [row.at for row in face.rows],
            {row.at for row in face.entries[-1].visit.rows},
        )
        judgement = Judgement(result, {ROWS: rows}, [*state.dangers], [*state.obstacles])
        judgement.superseded = [row for row in rows if row not in latest]
        judgement.evidence = state.step is Step.ADVANCE
        has_both = state.chainage is not None and state.covered is not None
        judgement.if_cleared = {
            "next_step": Step.ADVANCE,
            "metres_left": state.covered,
            "allowed_to_m": round(state.chainage + state.covered, 6) if has_both else None,  # type: ignore[operator]
        }
        if (history.running or 0) >= RUNNING_HIGH and not state.dangers:
            judgement.warnings.append(Message("running_high"))
        if state.dangers:
            judgement.causes.append(self._since(face.entries))
            if _ends_in_unordered_shifts(face.entries):
                judgement.causes.append(Message("shifts_unordered"))
        return judgement

    def _take_tests(self, face: FollowedFace, *, may_be_heading: bool) -> History:
        history = History(first_layout(face.rows, may_be_heading=may_be_heading))
        face.entries = list(history.follow(face.visits, self.indices, self.limits))
        return history

    def _since(self, entries: list[Entry]) -> Message:
        """Where the present danger began."""
        quiet = [at for at, entry in enumerate(entries) if not entry.state.dangers]
        visit = entries[min(max(quiet, default=-1) + 1, len(entries) - 1)].visit
        indices = self.indices
        rows = [r for r in visit.rows if indices.over_limit[r.at] or indices.regional[r.at]]
        label, hole = min((self.readings.label(r.at), r.hole or "") for r in rows or visit.rows)
        where = Message("at_hole", name=label) if label.split()[:1] == [hole] else label
        return Message("danger_since", facts=[*filter(None, [self._date(visit)]), where])

    def _last_test(self, entries: list[Entry]) -> LastTest | None:
        tests = (entry.visit for entry in reversed(entries) if entry.test.stage in _TESTS)
        if not (visit := next(tests, None)):
            return None
        is_check = visit.stage is Stage.CHECK
        return LastTest(
            date=self._date(visit), cycle=visit.cycle, stage="check" if is_check else "prediction"
        )

    def _date(self, visit: Visit) -> str | None:
        """As typed, unless its day and year are certain."""
        earliest, latest = self._days.get(visit.rows[0].at, ANY_TIME)
        if earliest == latest and (day := date.fromordinal(int(earliest))).year > NO_YEAR:
            return day.isoformat()
        return min((row.date for row in visit.rows if row.date), default=None)

    @property
    def last_tested(self) -> Each:
        tests = (each.result.last_test for each in self.judgements)
        return Each([test and test["date"] for test in tests])


class Moves(NamedTuple):
    """What a face's tests say of how it moves."""

    stated: int = 0  # the tests that give a chainage or an advance
    predictions: int = 0
    positions: frozenset[object] = frozenset()  # in words; two are enough to tell

    def after(self, visits: list[Visit]) -> "Moves":
        stated = sum(
            any((row.chainage, row.advance, row.driven) != (None,) * 3 for row in visit.rows)
            for visit in visits
        )
        predictions = sum(visit.stage is Stage.PREDICTION for visit in visits)
        named = {frozenset(row.position for row in visit.rows if row.position) for visit in visits}
        positions = frozenset(islice((self.positions | named) - {frozenset()}, 2))
        return Moves(self.stated + stated, self.predictions + predictions, positions)

    @property
    def are_unread(self) -> bool:
        """Its position changes from test to test, and no chainage or advance says by how much."""
        return len(self.positions) > 1 and self.stated < max(1, self.predictions - 1)


def _without_section(place: Place) -> Place:
    return tuple(key for key, role in zip(place, FACE_NAMES, strict=True) if role != Role.SECTION)


def _ends_in_unordered_shifts(entries: list[Entry]) -> bool:
    last_day = [entry.visit for entry in entries if entry.visit.day == entries[-1].visit.day]
    *_, last = visits_in_order(last_day)
    return len({visit.shift for visit in last}) > 1


def _rests_on_no_test(entry: Entry) -> bool:
    """Such an advance may be another face's, under a mistyped name."""
    return entry.test.stage is Stage.ADVANCE and entry.state.previous is Previous.UNKNOWN


def _may_uncover(readings: Readings, rows: list[Row]) -> Mask:
    """A place's name may say that it is a cross-cut, where no column does."""
    names = [readings.names(role) for role in (Role.FACE, Role.LOCATION)]
    named = {name for column in names for name in set(column) if may_uncover_coal(name)}
    crosscuts = {names[0][row.at] for row in rows if row.face_type is FaceType.CROSSCUT}
    found = (
        face in named or face in crosscuts or at in named for face, at in zip(*names, strict=True)
    )
    return np.fromiter(found, bool, readings.rows) | (readings.worst_case(f.CROSSCUT) == 1)
