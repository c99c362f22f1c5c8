"""The units that bear on one face, along its chainage."""

import math
from collections.abc import Sequence

from firedamp_models.assessments.coverage import SAME_POSITION_M
from firedamp_models.assessments.ground import CLEARED, DANGER, FaceAt, UnitState
from firedamp_models.domain.choices import FaceType
from firedamp_models.domain.days import Days, is_after, unclear_dates
from firedamp_models.messages import Message


class DrainedGround:
    def __init__(
        self,
        face: FaceAt,
        units: Sequence[UnitState],
        dangers: Sequence[Days | None],
        measured: Sequence[Days],
    ) -> None:
        """`dangers` are the days of outbursts and the like, and `measured` those of points over
        the limit. Articles 54 and 86: drainage from before them has been shown not to do."""
        self._face, self._dangers, self._measured = face, dangers, measured
        self.unpassed = [unit for unit in units if unit.verdict != CLEARED]
        faults = {unit: self._why_not(unit) for unit in units if unit.verdict == CLEARED}
        self.passed = [unit for unit, why in faults.items() if not why]
        # Of the passed units that the face stands in, and that do not do for it.
        self.unfit = [each for unit, why in faults.items() if self._covers(unit) for each in why]

    def _why_not(self, unit: UnitState) -> list[Message]:
        face = self._face
        is_short = (unit.width or math.inf) + SAME_POSITION_M < (face.length or 0)
        if face.type is FaceType.LONGWALL and (unit.is_strip or is_short):
            return [Message("unit_too_narrow", name=unit.name)]
        if face.is_in_zone and not unit.passes_in_zone:  # article 58
            return [Message("unit_fails_in_zone", name=unit.name)]
        # A check point with no date is taken to be of the time before the face's first test.
        began = face.first_tested or math.inf
        if not unit.is_dated and (self._dangers or any(d.last > began for d in self._measured)):
            return [Message("unit_undated", name=unit.name)]
        days = (*self._dangers, *self._measured) if unit.checked else ()
        unclear = [unclear_dates(unit.checked, d) for d in days if not is_after(unit.checked, d)]
        if not all(unclear):  # no corrected date would help
            return [Message("unit_checked_before", name=unit.name)]
        return [each for some in unclear for each in some]

    @property
    def covers_the_face(self) -> bool:
        return any(map(self._covers, self.passed))

    @property
    def was_tested_since(self) -> bool:
        return any(is_after(self._face.last_tested, day) for day in self._days_before_checks)

    @property
    def unclear_since(self) -> list[Message]:
        """The dates that keep the last test from counting as one since the check."""
        tested = self._face.last_tested
        return [each for day in self._days_before_checks for each in unclear_dates(tested, day)]

    @property
    def _days_before_checks(self) -> list[Days]:
        """A test on the very day of a check counts."""
        days = (u.checked for u in self.passed if u.is_dated and self._covers(u))
        return [Days(day.first - 1, day.last - 1, day.text) for day in days if day]

    def unclear_over(self, unpassed: UnitState) -> list[Message]:
        """The dates that keep a passed unit from replacing this one."""
        days = (unit.checked for unit in self.passed if unit.place == unpassed.place)
        return [each for day in days for each in unclear_dates(day, unpassed.last_checked)]

    @property
    def had_failed(self) -> bool:
        """Where the face stands, before it was drained further."""
        return any(self._covers(unit) for unit in self.unpassed if unit.verdict == DANGER)

    @property
    def is_reached(self) -> bool:
        """A face that has been in drained ground, or may have been, must stay in it."""
        at = self._face.chainage
        return any(at is None or at >= (u.start or 0) for u in self.passed if not u.is_crosscut)

    def _covers(self, unit: UnitState) -> bool:
        """A cross-cut's unit has no length, and serves no other kind of face."""
        face = self._face
        if unit.is_crosscut or face.type is FaceType.CROSSCUT:
            return unit.is_crosscut and face.type is FaceType.CROSSCUT
        return face.chainage is not None and unit.spans(face.chainage)

    @property
    def in_the_way_anywhere(self) -> list[UnitState]:
        """For a face that has no chainage to go by."""
        covering = list(filter(self._covers, self.passed))
        return [unit for unit in self.unpassed if not any(p.replaces(unit) for p in covering)]

    def end_of_good_ground(self, chainage: float) -> tuple[float, list[UnitState]]:
        """Going ahead, stretch by stretch; and the units that stand in the way there."""
        passed = [unit for unit in self.passed if not unit.is_crosscut]
        ends = (end for unit in (*passed, *self.unpassed) for end in (unit.start, unit.end))
        marks = sorted({end for end in ends if end is not None and end > chainage})
        was_drained = False
        for start in (chainage, *marks):
            drained = [unit for unit in passed if unit.spans(start)]
            in_the_way = [
                unit
                for unit in self.unpassed
                if unit.spans(start) and not any(each.replaces(unit) for each in drained)
            ]
            if in_the_way or (was_drained and not drained):
                return start, in_the_way
            was_drained = bool(drained)
        return math.inf, []
