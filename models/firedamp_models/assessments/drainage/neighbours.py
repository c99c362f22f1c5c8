"""What one unit means for another: a failure nearby, a structural zone, a second check."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from firedamp_models.assessments.by_place import MOST_WORDED, Judgement
from firedamp_models.assessments.drainage.unit import (
    FAILED_REACH_M,
    CheckPoint,
    UnitResult,
    Values,
    ends,
    fail_around,
    length,
    lies_within,
    overlap,
)
from firedamp_models.domain import fields as f
from firedamp_models.domain.days import Days, earliest, is_after, unclear_dates
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.places import Place, PlaceIndex, Places
from firedamp_models.messages import Message

SAME_GROUND_M = 30.0  # our choice: article 72's shortest step
MORE_DRAINED = 1.05  # our choice: less than this may be the same figures, rounded otherwise


@dataclass(eq=False)
class CheckedUnit:
    """Judged by its own rows so far."""

    place: Place
    face: Place
    stated: Values
    points: list[CheckPoint]
    in_doubt: list[CheckPoint]  # each may have failed
    judgement: Judgement
    undoes: set[int] = field(default_factory=set)  # the rows of other units' failed points

    @property
    def result(self) -> UnitResult:
        result: UnitResult = self.judgement.result
        return result

    @property
    def failed(self) -> list[CheckPoint]:
        return [point for point in self.points if point.failures]

    @property
    def passes(self) -> bool:
        own = self.judgement
        return own.evidence and not (own.dangers or own.obstacles or self.in_doubt)

    @cached_property
    def checked(self) -> Days | None:
        """The first day of its check, if every point has a date."""
        days = [point.day for point in self.points if point.day]
        return earliest(days) if len(days) == len(self.points) else None

    def is_later(self, *, than: CheckPoint) -> bool:
        return is_after(self.checked, than.day)

    def is_drained_further(self, *, than: "CheckedUnit") -> bool:
        """By the gas that was drawn, since a lower original content or reserve drains nothing."""
        new, old = self.result, than.result
        total = new.drained_m3 and old.drained_m3 and new.drained_m3 / old.drained_m3
        if total and 1 <= round(total, 9) < MORE_DRAINED:  # it may be the old unit's, restated
            return False
        if new.measure != old.measure:
            return old.measure is not None
        if not (total and new.reserves_t and old.reserves_t):
            return False
        # A part's share of the old total is not known, so only time shows that it gave more.
        if total < 1 and not self._is_drained_longer(than=than):
            return False
        shares = [new.reserves_t / old.reserves_t]  # of the old unit's ground
        if (now := length(new)) and (before := length(old)):
            shares.append(now / before)
        return round(total / max(shares), 9) >= MORE_DRAINED

    def _is_drained_longer(self, *, than: "CheckedUnit") -> bool:
        now, before = (unit.stated.get(f.LONGEST_DAYS) for unit in (self, than))
        return bool(now and before and round(now / before, 9) >= MORE_DRAINED)

    def zones(self) -> Iterator[tuple[float, float]]:
        """The chainages that it puts in a structural zone."""
        if self.stated.get(f.ZONE):
            yield ends(self.result)
        for at in (point.chainage for point in self.points if point.stated.get(f.ZONE)):
            yield ends(self.result) if at is None else (at - SAME_GROUND_M, at + SAME_GROUND_M)


class Neighbours:
    def __init__(
        self,
        units: Sequence[CheckedUnit],
        names: Places,
        faces: Places,
        label: Callable[[int], str],
    ) -> None:
        """`label` names a check point by its row."""
        self._units, self._names, self._faces, self._label = units, names, faces, label
        self._failures = defaultdict[Place, list[tuple[CheckedUnit, CheckPoint | None]]](list)
        for unit in units:
            failed: list[CheckPoint | None] = [*unit.failed]
            for point in failed or [None] * bool(unit.result.failed_ranges_m):
                self._failures[unit.face].append((unit, point))
            if unit.place[-1]:  # a point of no unit holds them all, as a name left blank
                for point in (point for point in unit.in_doubt if not point.failures):
                    self._failures[unit.face].append((unit, point))

    def restrict(self, limits: Limits) -> None:
        self._keep_zones(limits.structural_gas_content_m3_t)
        self._find_second_checks()
        undone = {row for unit in self._units for row in unit.undoes}
        self._hold_over_failed_calculations()
        self._spread_failures(undone)
        self._check_other_names()
        for unit in self._units:
            if any(point.row not in undone for point in unit.failed):
                unit.judgement.causes.append(Message("check_as_new_unit"))

    def _keep_zones(self, limit: float) -> None:
        """Article 58: ground does not leave a structural zone by being checked again."""
        by_face = defaultdict[Place, list[CheckedUnit]](list)
        for unit in (unit for unit in self._units if unit.face[-1] and any(unit.zones())):
            by_face[unit.face].append(unit)
        for unit in (unit for unit in self._units if unit.passes):
            for other in by_face.get(unit.face, ()):
                if overlap(unit.result, other.result) and _most_left(unit, other) >= limit:
                    unit.judgement.obstacles.append(Message("zone_in_other_unit"))
                    name = self._names.text(other.place)
                    unit.judgement.causes.append(Message("zone_stated_by", name=name))

    def _find_second_checks(self) -> None:
        """A failure is undone once its ground is drained further, and passes as a new unit."""
        for unit in (unit for unit in self._units if unit.face[-1] and unit.passes):
            for old, point in self._failures.get(unit.face, ()):
                if not point or point in old.in_doubt:
                    continue
                if not (unmet := list(self._unmet(unit, old, point))):
                    unit.undoes.add(point.row)
                elif overlap(unit.result, old.result):
                    _explain(unit.judgement, unmet)

    def _unmet(self, new: CheckedUnit, old: CheckedUnit, failed: CheckPoint) -> Iterator[Message]:
        """What keeps a unit from being the second check of a failed point."""
        named = {"point": self._label(failed.row), "name": self._names.text(old.place)}
        if not new.is_later(than=failed):
            yield from self._why_not_later(new, old, failed)
        if not new.is_drained_further(than=old):
            yield Message("second_check_not_drained", name=named["name"])
        # A content under the limit may have missed a high pressure before.
        needed = f.RESIDUALS if "residual_pressure" in failed.failures else [f.RESIDUAL_CONTENT]
        near = [point for point in new.points if _is_near(point, failed)]
        is_measured = all(any(of in point.stated for point in near) for of in needed)
        if not (is_measured and _takes_in(new, old, failed)):
            fields = [of.name for of in needed]
            yield Message("second_check_elsewhere", fields=fields, metres=SAME_GROUND_M, **named)

    def _why_not_later(
        self, new: CheckedUnit, old: CheckedUnit, point: CheckPoint
    ) -> list[Message]:
        label, name = self._label(point.row), self._names.text(old.place)
        not_later = Message("second_check_not_later", point=label, name=name)
        return unclear_dates(new.checked, point.day) or [not_later]

    def _hold_over_failed_calculations(self) -> None:
        """Article 69: such ground passes as a new unit only once it has been drained further."""
        by_face = defaultdict[Place, list[CheckedUnit]](list)
        for old in (u for u in self._units if u.judgement.dangers and not u.result.failed_ranges_m):
            by_face[old.face].append(old)
        index = PlaceIndex(self._faces, by_face)
        for new in (unit for unit in self._units if unit.passes):
            for old in (
                old for face in dict.fromkeys(index.possibly(new.face)) for old in by_face[face]
            ):
                if not (overlap(new.result, old.result) and _may_share_a_face(new, old)):
                    continue
                name, unmet = self._names.text(old.place), []
                if not new.is_drained_further(than=old):
                    unmet.append(Message("second_check_not_drained", name=name))
                if earlier := [point for point in old.points if not new.is_later(than=point)]:
                    unmet += self._why_not_later(new, old, earlier[0])
                if unmet:
                    _hold(new.judgement, *unmet)

    def _spread_failures(self, undone: set[int]) -> None:
        """Article 70: the 100 m around a failure do not end where its unit does."""
        index = PlaceIndex(self._faces, self._failures)
        for unit in self._units:
            for face in dict.fromkeys(index.possibly(unit.face)):
                is_same = bool(unit.face[-1] and face[-1]) and self._faces.is_same(unit.face, face)
                for other, point in self._failures[face]:
                    if point and point.row in undone and unit.is_later(than=point):
                        continue
                    if other is not unit and _may_share_a_face(unit, other):
                        is_held = self._reach(unit.judgement, other, point, is_same)
                        if is_held and point and point.row in undone:
                            _explain(unit.judgement, unclear_dates(unit.checked, point.day))

    def _reach(
        self, judgement: Judgement, other: CheckedUnit, point: CheckPoint | None, same_face: bool
    ) -> bool:
        """Whether the failure comes near enough to bear on this unit."""
        at = point.chainage if point else None
        if point and point.failures and at is not None and same_face:
            if fail_around(judgement.result, at):
                judgement.dangers.append("failure_nearby")
                name, label = self._names.text(other.place), self._label(point.row)
                judgement.causes.append(Message("failure_in_other_unit", point=label, name=name))
                return True
        elif not judgement.dangers:
            low, high = ends(other.result) if at is None else (at, at)
            start, end = ends(judgement.result)
            if max(low - end, start - high) <= FAILED_REACH_M:
                _hold(judgement, self._what_settles(other, point))
                return True
        return False

    def _what_settles(self, other: CheckedUnit, point: CheckPoint | None) -> Message:
        name = self._names.text(other.place)
        if not point:
            return Message("failure_undated", name=name)
        code = "failure_unplaced" if point.failures else "point_in_doubt"
        return Message(code, point=self._label(point.row), name=name)

    def _check_other_names(self) -> None:
        """U1补 may be a slip for U1, unless it is the second check of all that failed there."""
        unsafe = {u.place: u for u in self._units if u.judgement.dangers or u.in_doubt}
        index = PlaceIndex(self._names, unsafe)
        for unit in (unit for unit in self._units if not unit.judgement.dangers):
            others = index
            if unit.undoes:
                alike = dict.fromkeys(index.possibly(unit.place))
                left = (place for place in alike if not _undoes_all(unit, unsafe[place]))
                others = PlaceIndex(self._names, left)
            unit.judgement.note_other_name(self._names, unit.place, others)


def _hold(judgement: Judgement, *causes: Message) -> None:
    judgement.obstacles.append(Message("failure_may_be_nearby"))
    _explain(judgement, causes)


def _explain(judgement: Judgement, causes: Iterable[Message]) -> None:
    """Several failed points may have one cause."""
    for cause in causes:
        said = judgement.causes[:MOST_WORDED]
        if all((each.code, each.details) != (cause.code, cause.details) for each in said):
            judgement.causes.append(cause)


def _may_share_a_face(a: CheckedUnit, b: CheckedUnit) -> bool:
    """In a table that names no faces, units that overlap lie along different ones."""
    return bool(a.face[-1] or b.face[-1]) or not overlap(a.result, b.result)


def _most_left(unit: CheckedUnit, other: CheckedUnit) -> float:
    """In the other's structural zones, by calculation or by measurement."""
    start, end = ends(unit.result)
    zones = [(low, high) for low, high in other.zones() if low < end and start < high]
    measured = (
        point.content or 0
        for point in unit.points
        if any(point.chainage is None or low <= point.chainage <= high for low, high in zones)
    )
    return max([unit.result.calculated_content_m3_t or 0, *measured]) if zones else 0


def _takes_in(new: CheckedUnit, old: CheckedUnit, failed: CheckPoint) -> bool:
    (start, end), (low, high) = ends(new.result), ends(old.result)
    is_placed = failed.chainage is not None or (start <= low and high <= end)
    return is_placed and lies_within(failed, new.result, new.stated)


def _is_near(point: CheckPoint, failed: CheckPoint) -> bool:
    """By each direction in which the failed point was placed. A blank offset is the centre line."""
    along = 0 if failed.chainage is None else (point.chainage or 0) - failed.chainage
    across = 0 if failed.offset is None else (point.offset or 0) - failed.offset
    return math.hypot(along, across) <= SAME_GROUND_M


def _undoes_all(new: CheckedUnit, old: CheckedUnit) -> bool:
    failed = {point.row for point in old.failed}
    return bool(failed) and failed <= new.undoes and not old.in_doubt
