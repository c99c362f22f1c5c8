"""The units that bear on one face, along its chainage."""

import math
from collections.abc import Sequence

from firedamp_models.assessments.coverage import SAME_POSITION_M
from firedamp_models.assessments.ground import CLEARED, DANGER, FaceAt, UnitState
from firedamp_models.domain.choices import FaceType
from firedamp_models.messages import Message


class DrainedGround:
    def __init__(
        self,
        face: FaceAt,
        units: Sequence[UnitState],
        dangers: Sequence[int | None],
        measured: Sequence[int],
    ) -> None:
        """`dangers` are the days of outbursts and the like, and `measured` those of points over
        the limit. Articles 54 and 86: drainage from before them has been shown not to do."""
        self._face, self._dangers, self._measured = face, dangers, measured
        self.unpassed = [unit for unit in units if unit.verdict != CLEARED]
        faults = {unit: self._why_not(unit) for unit in units if unit.verdict == CLEARED}
        self.passed = [unit for unit, code in faults.items() if not code]
        # Of the passed units that the face stands in, and that do not do for it.
        self.unfit = [Message(c, name=u.name) for u, c in faults.items() if c and self._covers(u)]

    def _why_not(self, unit: UnitState) -> str | None:
        face = self._face
        is_short = (unit.width or math.inf) + SAME_POSITION_M < (face.length or 0)
        if face.type is FaceType.LONGWALL and (unit.is_strip or is_short):
            return "unit_too_narrow"
        if face.is_in_zone and not unit.passes_in_zone:  # article 58
            return "unit_fails_in_zone"
        # With no date, it is taken to be of the time before the face's first test.
        undated = unit.checked is None
        measured = [d for d in self._measured if not undated or d > (face.first_tested or math.inf)]
        if all(map(unit.was_checked_after, (*self._dangers, *measured))):
            return None
        return "unit_undated" if undated else "unit_checked_before"

    @property
    def covers_the_face(self) -> bool:
        return any(map(self._covers, self.passed))

    @property
    def was_tested_since(self) -> bool:
        tested = self._face.last_tested or 0
        return any(self._covers(u) and tested >= (u.checked or math.inf) for u in self.passed)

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
