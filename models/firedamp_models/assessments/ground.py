"""What is recorded of the ground around a face, and where the face stands in it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from firedamp_models.assessments.events import Event
from firedamp_models.assessments.face.level import Level
from firedamp_models.assessments.face.loop import Step
from firedamp_models.assessments.outputs import Verdict
from firedamp_models.assessments.points import Point
from firedamp_models.domain.choices import FaceType
from firedamp_models.domain.days import Days, is_after
from firedamp_models.domain.places import Place
from firedamp_models.messages import Message

CLEARED, DANGER = "no_danger_indicated", "danger"


class SectionState(NamedTuple):
    place: Place
    verdict: Verdict
    reasons: Sequence[str]
    # Its deepest and lowest points with both pressure and content, whether or not it has cleared.
    measured_to_depth: float | None = None
    measured_to_elevation: float | None = None
    passes_in_zone: bool = True  # its contents are under the limit for a structural zone too

    @property
    def has_level(self) -> bool:
        return self.measured_to_depth is not None or self.measured_to_elevation is not None

    @property
    def as_point(self) -> Point:
        return _point_at(self.measured_to_depth, self.measured_to_elevation)


class UnitState(NamedTuple):
    name: str
    place: Place
    verdict: Verdict
    is_pending: bool
    is_crosscut: bool
    start: float | None
    end: float | None
    checked: Days | None  # the first day of the check points that have a date
    is_dated: bool  # all of them have
    last_checked: Days | None
    is_strip: bool  # along a roadway
    width: float | None
    passes_in_zone: bool

    def spans(self, chainage: float) -> bool:
        """One that does not say where it lies may lie anywhere."""
        if self.start is None or self.end is None or self.end <= self.start:
            return True
        return self.start <= chainage < self.end

    def replaces(self, earlier: "UnitState") -> bool:
        """Where they overlap. A passed unit holds no failure that it has not undone."""
        is_later = self.was_checked_after(earlier.last_checked)
        return is_later and self.place == earlier.place and not earlier.is_pending

    def was_checked_after(self, day: Days | None) -> bool:
        return self.is_dated and is_after(self.checked, day)


class LoggedOutburst(NamedTuple):
    place: Place
    location: str  # in words
    day: Days | None
    is_pending: bool = False


class FoundAtAFace(NamedTuple):
    """A precursor, an outburst or a regional value over its limit, there or in its unit."""

    place: Place
    awaits_check: bool  # that face has yet to pass a regional check
    day: Days | None  # of the danger; while it awaits its check, of the face's latest row
    events: tuple[Event, ...] = ()  # its precursors and outbursts, each at its own level


class OverTheLimit(NamedTuple):
    """A measuring point."""

    place: Place
    day: Days | None
    is_pending: bool = False


class DangerInWords(NamedTuple):
    """An outburst or a point over the limit, with what its row says of where it was."""

    place: Place
    words: str


class FaceAt(NamedTuple):
    place: Place
    chainage: float | None
    last_tested: Days | None
    type: FaceType = FaceType.HEADING
    length: float | None = None  # a longwall's
    first_tested: int | None = None  # the earliest day that it may have been
    is_in_zone: bool = False
    last_checked: Days | None = None  # the day of its latest regional check that passed
    level: Level = Level()
    is_not_as_listed: bool = False  # by its type, its length or its dip
    may_be_listed_as: tuple[str, ...] = ()  # faces that lie elsewhere or are laid out otherwise

    def has_answered(self, danger: FoundAtAFace) -> bool:
        """A regional check speaks for its own face's ground alone, so each face needs one."""
        return not danger.awaits_check and is_after(self.last_checked, danger.day)

    def lies_below(self, section: SectionState) -> bool:
        """Article 59: a section's points speak only for the ground down to the deepest of them."""
        return any(self._is_lower(section))

    def lies_within(self, section: SectionState) -> bool:
        return set(self._is_lower(section)) == {False}

    def compares_with(self, section: SectionState) -> bool:
        return bool(self._is_lower(section))

    def _is_lower(self, section: SectionState) -> list[bool]:
        """By each level that both state. An elevation that may have lost its sign is none."""
        elevation, lowest = self.level.elevation, section.measured_to_elevation
        if elevation is not None and lowest is not None and -elevation < lowest < 0:
            elevation = None
        pairs = (self.level.depth, section.measured_to_depth), (lowest, elevation)
        return [a > b for a, b in pairs if a is not None and b is not None]

    @property
    def as_point(self) -> Point:
        return _point_at(self.level.depth, self.level.elevation)


@dataclass
class Restriction:
    """What that ground takes from the face."""

    dangers: list[Message] = field(default_factory=list)
    obstacles: list[Message] = field(default_factory=list)
    warnings: list[Message] = field(default_factory=list)
    step: Step = Step.PREDICT  # the least that is due, if the face is held
    stop_at: float = math.inf  # the chainage that it may not pass


def have_cleared(sections: Sequence[SectionState]) -> bool:
    return bool(sections) and all(section.verdict == CLEARED for section in sections)


def _point_at(depth: float | None, elevation: float | None) -> Point:
    levels = depth, elevation
    return Point(0, *levels, *levels, strike=None, east=None, north=None, is_measured=True)
