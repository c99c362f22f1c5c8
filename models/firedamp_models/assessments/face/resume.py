"""Following a face from where it was left, so that a new test costs the same after years of them.

The answer is always that of `Faces` on all the rows. Where that is not sure, nothing is left out.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from firedamp_models.assessments.base import Inputs
from firedamp_models.assessments.by_place import Judgement
from firedamp_models.assessments.face.faces import Faces, FollowedFace, LastTest, Moves
from firedamp_models.assessments.face.history import Entry, History, first_layout
from firedamp_models.assessments.face.holes import Layout
from firedamp_models.assessments.face.order import Visit, in_order
from firedamp_models.assessments.face.rows import FACE_NAMES, Row
from firedamp_models.domain.calendar import certain_day, cycle_number
from firedamp_models.domain.choices import FaceType, Stage
from firedamp_models.domain.places import Place
from firedamp_models.domain.readings import Readings, Values
from firedamp_models.messages import Message

PASTS = "pasts"  # the option that holds them, by place


@lru_cache(maxsize=8192)
def position_of(date: str | None, cycle: str | None) -> int | None:
    """A row's day; with no date, its cycle."""
    return certain_day(date) if date else cycle_number(cycle or "")


@dataclass(frozen=True)
class Past:
    """It stands in for a face's rows up to the position `until`."""

    until: int
    next_position: int  # of the tests after them, which say how far the face then came
    is_dated: bool
    names: set[tuple[object, ...]]  # each way in which they name the face
    history: History
    first_layout: Layout
    layouts: list[Row]  # one row for each way in which they describe the face
    last_test: LastTest | None
    danger_since: Message | None
    was_unsafe: bool
    moves: Moves

    def comes_before(self, position: int | None) -> bool:
        """Whether it still holds once a row is added there."""
        return position is not None and position > self.next_position


class CannotResume(Exception):
    """The new rows change how this face's earlier ones read."""

    def __init__(self, place: Place) -> None:
        self.place = place


class ResumedFaces(Faces):
    """Of a face with a past, it is given the later rows only. `pasts` then has the newer pasts."""

    def __init__(self, inputs: Inputs) -> None:
        self._given: Mapping[Place, Past] = inputs.options[PASTS]
        self._past: Past | None = None  # of the face that is being followed
        self.pasts: dict[Place, Past] = {}
        super().__init__(inputs)

    def _with_every_name(self, readings: Readings) -> Readings:
        """Only an earlier row may have stated a face's mine."""
        earlier = [names for past in self._given.values() for names in past.names]
        values: dict[str, Values] = {
            role: [*readings.names(role), *(names[at] for names in earlier)]
            for at, role in enumerate(FACE_NAMES)
        }
        return Readings(readings.rows + len(earlier), values, unread_names=readings.unread_names)

    def _follow(self, face: FollowedFace) -> Judgement:
        self._past = past = self._given.get(face.place)
        judgement = super()._follow(face)
        judgement.result.last_test = judgement.result.last_test or (past and past.last_test)
        return judgement

    def _take_tests(self, face: FollowedFace, *, may_be_heading: bool) -> History:
        past, is_dated = self._past, bool(face.rows[0].date)
        rows = [*(past.layouts if past else ()), *face.rows]
        first, in_line = first_layout(rows, may_be_heading=may_be_heading), self._is_in_line(face)
        if past and not (in_line and past.is_dated == is_dated and past.first_layout == first):
            raise CannotResume(face.place)
        history = replace(past.history) if past else History(first)
        closed = self._closed(face) if in_line else 0
        older, newer = face.visits[:closed], face.visits[closed:]
        if older:
            then = next(in_order(newer))
            face.entries = list(history.follow(older, self.indices, self.limits, then))
            left = replace(face, visits=older, rows=[row for visit in older for row in visit.rows])
            self.pasts[face.place] = Past(
                max(map(_position, left.rows)),
                _start(newer[0]),
                is_dated,
                self._names_in(left.rows) | (past.names if past else set()),
                replace(history),
                first,
                list({(r.face_type, r.face_length, r.inclined): r for r in rows}.values()),
                self._last_test(face.entries) or (past.last_test if past else None),
                self._since(face.entries) if face.entries[-1].state.dangers else None,
                self._was_unsafe(left),
                self._moves(left),
            )
        face.entries += history.follow(newer, self.indices, self.limits)
        return history

    def _names_in(self, rows: list[Row]) -> set[tuple[object, ...]]:
        columns = [self.filled.names(role) for role in FACE_NAMES]
        return {tuple(column[row.at] for column in columns) for row in rows}

    def _is_in_line(self, face: FollowedFace) -> bool:
        """Whether the rows' positions alone put its tests in order, and no row bears on an earlier
        one, as one that calls the face a cross-cut does."""
        if face.place[-1] in self._crosscuts or len({not row.date for row in face.rows}) > 1:
            return False
        if any(position_of(row.date, row.cycle) is None for row in face.rows):
            return False
        cycles = Counter(visit.cycle for visit in face.visits if visit.stage is Stage.PREDICTION)
        return bool(face.rows[0].date) or max(cycles.values(), default=0) < 2

    @cached_property
    def _crosscuts(self) -> set[str | None]:
        return {
            face.place[-1]
            for face in self.followed
            if any(row.face_type is FaceType.CROSSCUT for row in face.rows)
        }

    def _closed(self, face: FollowedFace) -> int:
        """How many of its visits are over: all before its last two days or cycles, and before
        any row that was not understood."""
        face.visits.sort(key=_start)
        unread = (r for r in face.rows if self.unread[r.at] or r.at in self.readings.faults)
        end = min([*sorted(set(map(_start, face.visits)))[-2:], *map(_position, unread)])
        for visit in reversed(face.visits):  # a test may run past midnight
            if _start(visit) < end <= max(map(_position, visit.rows)):
                end = _start(visit)
        return sum(_start(visit) < end for visit in face.visits)

    def _moves(self, face: FollowedFace) -> Moves:
        past = self._given.get(face.place)
        return (past.moves if past else Moves()).after(face.visits)

    def _was_unsafe(self, face: FollowedFace) -> bool:
        past = self._given.get(face.place)
        return bool(past and past.was_unsafe) or super()._was_unsafe(face)

    def _since(self, entries: list[Entry]) -> Message:
        if self._past and self._past.danger_since and all(each.state.dangers for each in entries):
            return self._past.danger_since
        return super()._since(entries)


def _position(row: Row) -> int:
    return position_of(row.date, row.cycle) or 0


def _start(visit: Visit) -> int:
    return _position(visit.rows[0])
