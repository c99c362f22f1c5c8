"""What one unit means for another: a failure nearby, a structural zone, a second check."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from firedamp_models.assessments.by_place import Judgement
from firedamp_models.assessments.drainage.unit import (
    FAILED_REACH_M,
    CheckPoint,
    UnitResult,
    Values,
    ends,
    fail_around,
    lies_within,
    overlap,
)
from firedamp_models.domain import fields as f
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.places import Place, PlaceIndex, Places
from firedamp_models.messages import Message

SAME_GROUND_M = 30.0  # our choice: article 72's shortest step


@dataclass(eq=False)
class CheckedUnit:
    """Judged by its own rows so far."""

    place: Place
    face: Place
    stated: Values
    points: list[CheckPoint]
    in_doubt: bool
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

    def is_later(self, *, than: CheckPoint) -> bool:
        first = min((point.day or 0 for point in self.points), default=0)
        return than.day is not None and first > than.day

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

    def restrict(self, limits: Limits) -> None:
        self._keep_zones(limits.structural_gas_content_m3_t)
        self._find_second_checks()
        self._spread_failures()
        self._check_other_names()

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
                if not point:
                    continue
                if not (unmet := list(self._unmet(unit, old, point))):
                    unit.undoes.add(point.row)
                elif overlap(unit.result, old.result):
                    unit.judgement.causes += unmet

    def _unmet(self, new: CheckedUnit, old: CheckedUnit, failed: CheckPoint) -> Iterator[Message]:
        """What keeps a unit from being the second check of a failed point."""
        named = {"point": self._label(failed.row), "name": self._names.text(old.place)}
        if not new.is_later(than=failed):
            yield Message("second_check_not_later", **named)
        # Under the same measure, less must be left by calculation, or only the name is new.
        now, before = (each.result.calculated_content_m3_t or math.inf for each in (new, old))
        if new.result.measure == old.result.measure and now >= before:
            yield Message("second_check_not_drained", **named)
        # A content under the limit may have missed a high pressure before.
        needed = f.RESIDUALS if "residual_pressure" in failed.failures else [f.RESIDUAL_CONTENT]
        near = [point for point in new.points if _is_near(point, failed)]
        is_measured = all(any(of in point.stated for point in near) for of in needed)
        if not (is_measured and _takes_in(new, old, failed)):
            fields = [of.name for of in needed]
            yield Message("second_check_elsewhere", fields=fields, metres=SAME_GROUND_M, **named)

    def _spread_failures(self) -> None:
        """Article 70: the 100 m around a failure do not end where its unit does."""
        index = PlaceIndex(self._faces, self._failures)
        undone = {row for unit in self._units for row in unit.undoes}
        for unit in self._units:
            for face in dict.fromkeys(index.possibly(unit.face)):
                is_named = bool(unit.face[-1] and face[-1])
                is_same = is_named and self._faces.is_same(unit.face, face)
                for other, point in self._failures[face]:
                    if point and point.row in undone and unit.is_later(than=point):
                        continue
                    # Units along one face do not overlap.
                    if other is not unit and (is_named or not overlap(other.result, unit.result)):
                        self._reach(unit.judgement, other.result, point, is_same)

    def _reach(
        self, judgement: Judgement, failed: UnitResult, point: CheckPoint | None, same_face: bool
    ) -> None:
        at = point.chainage if point else None
        if point and at is not None and same_face:
            if fail_around(judgement.result, at):
                judgement.dangers.append("failure_nearby")
                judgement.causes.append(Message("danger_at_point", point=self._label(point.row)))
        elif not judgement.dangers:
            low, high = ends(failed) if at is None else (at, at)
            start, end = ends(judgement.result)
            if max(low - end, start - high) <= FAILED_REACH_M:
                judgement.obstacles.append(Message("failure_may_be_nearby"))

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
