"""What the ground around a face allows it: its section, its drainage units and logged outbursts.

This only ever takes from what the face's own tests allow. A place is a mine, a seam, a section and
a face.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from firedamp_models.assessments.drained_ground import DrainedGround
from firedamp_models.assessments.events import Event, Reach, highest_of_each_kind, reach
from firedamp_models.assessments.face.level import MOST_RISE_M
from firedamp_models.assessments.face.loop import Step
from firedamp_models.assessments.ground import (
    CLEARED,
    DANGER,
    DangerInWords,
    FaceAt,
    FoundAtAFace,
    LoggedOutburst,
    OverTheLimit,
    SectionState,
    UnitState,
)
from firedamp_models.assessments.points import Point
from firedamp_models.domain.choices import FaceType
from firedamp_models.domain.places import Place, Places, has_no_other_name
from firedamp_models.domain.respelling import is_numbered, mentions
from firedamp_models.messages import Message

SHORT_OF_THE_END_M = 20.0  # article 64(7)
SECTION, FACE = 2, 3  # within a place
# A section that only lacks points holds no face but one that lies below them.
LACKS_POINTS = {"too_few_along_strike", "too_few_along_dip", "deepest_unmeasured"}


@dataclass
class Restriction:
    dangers: list[Message] = field(default_factory=list)
    obstacles: list[Message] = field(default_factory=list)
    warnings: list[Message] = field(default_factory=list)
    step: Step = Step.PREDICT  # the least that is due, if the face is held
    stop_at: float = math.inf  # the chainage that it may not pass


@dataclass
class Region:
    places: Places
    faces: Sequence[Place]
    sections: Sequence[SectionState]
    units: Sequence[UnitState]
    outbursts: Sequence[LoggedOutburst]
    pending: Sequence[Place]  # of points, events and places that wait to be settled
    over_the_limit: Sequence[OverTheLimit] = ()
    events: Sequence[Event] = ()  # the outbursts and precursors, with their levels
    in_words: Sequence[DangerInWords] = ()
    found_in_units: Sequence[FoundAtAFace] = ()
    suspected: Sequence[Event] = ()  # in pending entries
    found_at_faces: list[FoundAtAFace] = field(default_factory=list)

    def restriction(self, face: FaceAt) -> Restriction:
        found, place, may_be = Restriction(), face.place, self.places.may_be
        sections = [each for each in self.sections if self._may_lie_in(place, each.place)]
        own = [each for each in sections if self._share(place, each.place, SECTION)]
        outbursts = self._outbursts_at(place, own)
        elsewhere = [f for f in self._found if f.place != place and not face.has_answered(f)]
        beside = self._found_in(place, elsewhere)
        measured = [each.day for each in self.over_the_limit if self._may_lie_in(place, each.place)]
        days = [each.day for each in outbursts] + [f.day for f in beside if f.awaits_check]
        units = [unit for unit in self.units if self._bears_on(unit, place)]
        drained = DrainedGround(face, units, days, measured)

        if any(may_be(place, each) for each in self.pending) or self._is_suspect(
            place, face.as_point
        ):
            found.obstacles.append(Message("pending_nearby"))
        if not drained.covers_the_face:
            found.obstacles += self._named_in_other_ground(place)
            self._without_drainage(found, face, sections, outbursts)
            found.obstacles += (self._naming("danger_in_section", each.place) for each in beside)
            events = self._events_in_seam(place, elsewhere)
            self._ask_for_level(found, face, own, sections, events)
            self._keep_above_deepest_point(found, face, own, sections)
            self._keep_above_outbursts(found, face, own, events)
            if drained.is_reached:
                self._hold(found, "drained_ground_ends")
            if drained.unfit:  # ground that needed a unit is not safer without it
                found.obstacles += drained.unfit
                found.step = Step.REGIONAL_MEASURE
        elif outbursts and not drained.was_tested_since:
            found.obstacles.append(Message("prediction_due"))  # articles 73 and 75
        self._keep_to_drained_ground(found, face, drained)
        if not (own or units or found.dangers or found.obstacles):
            found.warnings.append(Message("no_regional_data"))
        return found

    def against(self, section: Place) -> list[Message]:
        """What a section's own points and log do not say: danger at a face or in a unit."""
        logged = (each.place for each in self.outbursts)
        faces = (face for place in logged for face in self._faces_called(place))
        where = [face for face in faces if self._share(section, face, SECTION)]
        where += (each.place for each in self._found_in(section, self._found))
        found = [self._naming("danger_in_section", face) for face in dict.fromkeys(where)]
        for deepest in (each.as_point for each in self.sections if each.place == section):
            events = (event for each in self._found for event in each.events)
            reaching = {e.place: None for e in events if self._reaches(e, section, deepest)}
            found += (self._naming("outburst_above", place) for place in reaching)
            found += [Message("pending_nearby")] * self._is_suspect(section, deepest)
        return found

    @property
    def _found(self) -> list[FoundAtAFace]:
        return [*self.found_at_faces, *self._in_units]

    @cached_property
    def _in_units(self) -> list[FoundAtAFace]:
        """With no section, a precursor that has no level can be placed at no other face."""
        return [
            each._replace(
                place=place, events=tuple(e for e in each.events if place[SECTION] or e.depth)
            )
            for each in self.found_in_units
            for place in self._with_its_section(each.place)
        ]

    def _with_its_section(self, place: Place) -> list[Place]:
        """Which only the rows of its face may state."""
        faces = (face for face in self._faces_called(place) if self.places.may_be(face, place))
        return list(faces) or [place]

    def _is_suspect(self, place: Place, level: Point) -> bool:
        return any(
            self._reaches(each, place, level)
            or any(self._may_share_a_section(place, p) for p in self._with_its_section(each.place))
            for each in self.suspected
        )

    def _reaches(self, event: Event, place: Place, level: Point) -> bool:
        """By levels that both state."""
        where = reach(event, level, log_mixes_signs=self._log_mixes_signs)
        is_within = where in (Reach.WITHIN, Reach.WITHIN_BY_SIGN)
        return is_within and self.places.may_be(place, event.place[:SECTION])

    def _may_share_a_section(self, place: Place, other: Place) -> bool:
        return bool(place[SECTION] and other[SECTION]) and self.places.may_be(place[:FACE], other)

    def _found_in(self, place: Place, found: Sequence[FoundAtAFace]) -> list[FoundAtAFace]:
        """Article 58(2). With no section named, it reaches others by its level alone."""
        return [each for each in found if self._may_share_a_section(place, each.place)]

    def _events_in_seam(self, place: Place, at_faces: Sequence[FoundAtAFace]) -> list[Event]:
        events = (*self._highest_events, *(event for each in at_faces for event in each.events))
        return [each for each in events if self.places.may_be(place, each.place[:SECTION])]

    def _named_in_other_ground(self, place: Place) -> list[Message]:
        """Danger that names this face under another seam or section. Either name may be a slip,
        unless that ground has a face of the same name."""
        name, may_be = place[FACE] or "", self.places.may_be
        if not is_numbered(name):  # each section may have its 回风巷
            return []
        grounds = (each.place[:FACE] for each in self.in_words if mentions(each.words, name))
        return [
            self._naming("named_in_other_ground", ground)
            for ground in dict.fromkeys(grounds)
            if may_be(place, ground[:1])
            and not any(may_be(face, ground) for face in (place, *self._by_name.get(name, ())))
        ]

    def _faces_called(self, place: Place) -> list[Place]:
        """In whichever section."""
        named = _in_any_section(place)
        return [f for f in self._by_name.get(place[FACE], ()) if has_no_other_name(named, f)]

    @cached_property
    def _by_name(self) -> dict[str | None, list[Place]]:
        found = defaultdict[str | None, list[Place]](list)
        for face in (face for face in self.faces if face[FACE]):
            found[face[FACE]].append(face)
        return found

    def _may_lie_in(self, place: Place, ground: Place) -> bool:
        """A face that is recorded under two sections may lie in either."""
        others = self._faces_called(place) if is_numbered(place[FACE]) else []
        return any(self.places.may_be(each, ground[:FACE]) for each in (place, *others))

    def _without_drainage(
        self,
        found: Restriction,
        face: FaceAt,
        sections: list[SectionState],
        outbursts: list[LoggedOutburst],
    ) -> None:
        """Article 52: dangerous ground is not worked until regional measures have passed."""
        place = face.place
        for section in sections:
            if section.verdict == DANGER:
                self._condemn(found, "section_dangerous", place, section.place)
            elif not LACKS_POINTS.issuperset(section.reasons):
                found.obstacles.append(self._naming("section_in_doubt", section.place))
            elif face.is_in_zone and not section.passes_in_zone:  # article 58
                found.obstacles.append(self._naming("section_fails_in_zone", section.place))
                found.step = Step.REGIONAL_MEASURE
            elif section.verdict != CLEARED:
                found.warnings.append(Message("section_not_cleared"))
        for outburst in outbursts:  # article 58(2)
            self._condemn(found, "outburst_logged", place, outburst.place)

    def _ask_for_level(
        self,
        found: Restriction,
        face: FaceAt,
        own: list[SectionState],
        possible: list[SectionState],
        events: list[Event],
    ) -> None:
        """Where there is ground to compare it with."""
        if not (events or any(section.has_level for section in possible)):
            return
        if not face.level.is_stated:
            # It may lie as deep as its section does.
            may_reach = any(self._reaches(e, face.place, s.as_point) for e in events for s in own)
            (found.obstacles if may_reach else found.warnings).append(Message("level_not_stated"))
            return
        if face.level.is_in_doubt:
            found.obstacles.append(Message("level_in_doubt", metres=MOST_RISE_M))
        for section in own or possible:
            if section.has_level and not face.compares_with(section):
                found.obstacles.append(self._naming("section_level_unknown", section.place))

    def _keep_above_deepest_point(
        self,
        found: Restriction,
        face: FaceAt,
        own: list[SectionState],
        possible: list[SectionState],
    ) -> None:
        """Article 59. No verdict is asked, so a section that falls into doubt frees no face."""
        if own and all(map(face.lies_within, own)):
            return
        for section in filter(face.lies_below, possible):
            found.obstacles.append(self._naming("below_cleared_depth", section.place))
            if not self.places.is_same(face.place, section.place):
                found.obstacles.append(self._naming("unmatched_name", section.place))

    def _keep_above_outbursts(
        self, found: Restriction, face: FaceAt, own: list[SectionState], events: list[Event]
    ) -> None:
        """Article 58(2): from 20 m above one downward, its seam is dangerous in every section."""
        for event in events:
            seam = event.place[:SECTION]
            where = reach(event, face.as_point, log_mixes_signs=self._log_mixes_signs)
            if where is Reach.BEYOND:
                continue
            if where is Reach.UNKNOWN:
                if not _have_cleared(own):
                    found.obstacles.append(self._naming("outburst_level_unknown", event.place))
            elif self.places.is_same(face.place, seam):
                found.dangers.append(self._naming("outburst_within_reach", event.place))
                found.step = Step.REGIONAL_MEASURE
            else:
                found.obstacles.append(self._naming("unmatched_name", seam))

    @cached_property
    def _highest_events(self) -> list[Event]:
        """Of each seam, as they reach all that the others do."""
        by_seam = defaultdict[Place, list[Event]](list)
        for event in self.events:
            by_seam[event.place[:SECTION]].append(event)
        return list({e: None for some in by_seam.values() for e in highest_of_each_kind(some)})

    @cached_property
    def _log_mixes_signs(self) -> bool:
        return len({event.elevation > 0 for event in self.events if event.elevation}) > 1

    def _keep_to_drained_ground(
        self, found: Restriction, face: FaceAt, drained: DrainedGround
    ) -> None:
        """Article 64(7): a face stays 20 m short of ground that is undrained or has not passed."""
        if face.chainage is None or face.type is FaceType.CROSSCUT:
            in_the_way = drained.in_the_way_anywhere
        else:
            end, in_the_way = drained.end_of_good_ground(face.chainage)
            found.stop_at = end - SHORT_OF_THE_END_M
            if found.stop_at > face.chainage:
                return
            self._hold(found, "drained_ground_ends")
        for unit in in_the_way:
            found.obstacles.append(Message("unit_not_passed", name=unit.name))
            found.step = Step.REGIONAL_MEASURE

    def _outbursts_at(self, place: Place, own: list[SectionState]) -> list[LoggedOutburst]:
        """One that names no section may reach any in its seam, but for one that has cleared."""
        has_cleared = _have_cleared(own)

        def may_be_here(outburst: LoggedOutburst) -> bool:
            where = outburst.place
            names_a_face = where[FACE] or mentions(outburst.location, place[FACE] or "")
            if names_a_face and self.places.may_be(place, _in_any_section(where)):
                return True
            if any(self._share(place, f[:FACE], SECTION) for f in self._faces_called(where)):
                return True
            may_reach = bool(where[SECTION]) or not has_cleared
            return may_reach and self._may_lie_in(place, where)

        return list(filter(may_be_here, self.outbursts))

    def _bears_on(self, unit: UnitState, place: Place) -> bool:
        """A unit clears only the one face that it is surely for, and holds any that it may be."""
        if not self.places.may_be(place, unit.place):
            return False
        if unit.verdict == DANGER or unit.is_pending:
            return True
        if not any(self._share(place, unit.place, name) for name in (SECTION, FACE)):
            return False
        others = (face for face in self.faces if face != place)
        return unit.verdict != CLEARED or not any(
            self.places.is_same(face, unit.place) for face in others
        )

    def _share(self, place: Place, other: Place, name: int) -> bool:
        """Both state that name, and agree in all that they state."""
        return bool(place[name] and other[name]) and self.places.is_same(place, other)

    def _condemn(self, found: Restriction, reason: str, place: Place, where: Place) -> None:
        in_section = self._share(place, where[:FACE], SECTION)
        if in_section or self._share(place, _in_any_section(where), FACE):
            found.dangers.append(self._naming(reason, where))
            found.step = Step.REGIONAL_MEASURE
        else:
            is_unnamed = has_no_other_name(place, where[:FACE])
            code = "regional_danger_unplaced" if is_unnamed else "unmatched_name"
            found.obstacles.append(self._naming(code, where))

    def _naming(self, code: str, place: Place) -> Message:
        return Message(code, name=self.places.text(place) or Message("unnamed_place"))

    @staticmethod
    def _hold(found: Restriction, code: str) -> None:
        found.obstacles.append(Message(code))
        found.step = Step.REGIONAL_MEASURE


def _have_cleared(sections: list[SectionState]) -> bool:
    return bool(sections) and all(section.verdict == CLEARED for section in sections)


def _in_any_section(place: Place) -> Place:
    return (*place[:SECTION], None, place[FACE])
