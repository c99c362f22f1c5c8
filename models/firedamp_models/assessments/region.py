"""What the ground around a face allows it: its section, its drainage units and logged outbursts.

This only ever takes from what the face's own tests allow.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from firedamp_models.assessments.drained_ground import DrainedGround
from firedamp_models.assessments.events import Event
from firedamp_models.assessments.face.loop import Step
from firedamp_models.assessments.ground import (
    CLEARED,
    DANGER,
    DangerInWords,
    FaceAt,
    FoundAtAFace,
    LoggedOutburst,
    OverTheLimit,
    Restriction,
    SectionState,
    UnitState,
    have_cleared,
)
from firedamp_models.assessments.points import Point
from firedamp_models.assessments.region_levels import RegionLevels, highest_in_each
from firedamp_models.assessments.region_names import FACE, SECTION, RegionNames, in_any_section
from firedamp_models.domain.choices import FaceType
from firedamp_models.domain.days import unclear_dates
from firedamp_models.domain.places import Place, Places, has_no_other_name
from firedamp_models.domain.respelling import is_numbered, mentions, share_a_number
from firedamp_models.messages import Message

SHORT_OF_THE_END_M = 20.0  # article 64(7)
# A section that only lacks points holds no face but one that lies below them.
LACKS_POINTS = {"too_few_along_strike", "too_few_along_dip", "deepest_unmeasured"}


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

    def __post_init__(self) -> None:
        self._names = RegionNames(self.places, self.faces)
        self._levels = RegionLevels(self._names, self.events)
        self._faces_of = {each: self._names.faces_of(each) for each in self.outbursts}
        self.suspected = highest_in_each(self.suspected, FACE + 1)

    def restriction(self, face: FaceAt) -> Restriction:
        found, place, may_be = Restriction(), face.place, self.places.may_be
        sections = [each for each in self.sections if self._names.may_lie_in(place, each.place)]
        own = [each for each in sections if self._names.share(place, each.place, SECTION)]
        outbursts = self._outbursts_at(place, own)
        unanswered = [each for each in self._found if not face.has_answered(each)]
        beside = self._found_in(place, [each for each in unanswered if each.place != place])
        over = [each for each in self.over_the_limit if self._names.may_lie_in(place, each.place)]
        measured = [each.day for each in over if each.day]  # any other is from before the drainage
        days = [each.day for each in outbursts] + [f.day for f in beside if f.awaits_check]
        strays = [unit for unit in self._failed_at_unknown_faces if self._is_beside(unit, place)]
        units = [*strays, *(unit for unit in self.units if self._bears_on(unit, place))]
        found.warnings += (Message("unit_of_unknown_face", name=unit.name) for unit in strays)
        drained = DrainedGround(face, units, days, measured)

        if face.is_not_as_listed:
            found.obstacles.append(Message("layout_not_as_listed"))
        found.obstacles += (Message("may_be_listed", name=name) for name in face.may_be_listed_as)
        is_pending = any(may_be(place, each) for each in self.pending)
        is_pending |= any(each.is_pending for some in (outbursts, over) for each in some)
        if is_pending or self._is_suspect(place, face.as_point):
            found.obstacles.append(Message("pending_nearby"))
        if not drained.covers_the_face:
            found.obstacles += self._named_in_other_ground(place)
            self._without_drainage(found, face, sections, outbursts)
            found.obstacles += (
                self._names.naming("danger_in_section", each.place) for each in beside
            )
            for each in (each for each in beside if not each.awaits_check):
                found.obstacles += unclear_dates(face.last_checked, each.day)
            # What was seen at this very face is for its own tests to answer.
            unlogged = (f for f in unanswered if f.place != place or f not in self.found_at_faces)
            events = (event for each in unlogged for event in each.events)
            self._levels.restrict(found, face, own, sections, events)
            if drained.is_reached:
                self._hold(found, "drained_ground_ends")
            if drained.unfit:  # ground that needed a unit is not safer without it
                found.obstacles += drained.unfit
                found.step = Step.REGIONAL_MEASURE
        elif (outbursts or drained.had_failed) and not drained.was_tested_since:
            found.obstacles.append(Message("prediction_due"))  # articles 73 and 75
            found.obstacles += drained.unclear_since
        self._keep_to_drained_ground(found, face, drained)
        if not (own or units or found.dangers or found.obstacles):
            found.warnings.append(Message("no_regional_data"))
        return found

    def against(self, section: Place) -> list[Message]:
        """What a section's own points and log do not say: danger at a face or in a unit."""
        faces = (face for some in self._faces_of.values() for face in some)
        where = [face for face in faces if self._names.share(section, face, SECTION)]
        where += (each.place for each in self._found_in(section, self._found))
        found = [self._names.naming("danger_in_section", face) for face in dict.fromkeys(where)]
        for deepest in (each.as_point for each in self.sections if each.place == section):
            events = (event for each in self._found for event in each.events)
            reaching = {e.place: None for e in events if self._levels.reaches(e, section, deepest)}
            found += (self._names.naming("outburst_above", place) for place in reaching)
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
            for place in self._names.with_its_section(each.place)
        ]

    def _is_suspect(self, place: Place, level: Point) -> bool:
        return any(
            self._levels.reaches(each, place, level)
            or any(
                self._names.may_share_a_section(place, p)
                for p in self._names.with_its_section(each.place)
            )
            for each in self.suspected
        )

    def _found_in(self, place: Place, found: Sequence[FoundAtAFace]) -> list[FoundAtAFace]:
        """Article 58(2). With no section named, it reaches others by its level alone."""
        return [each for each in found if self._names.may_share_a_section(place, each.place)]

    def _named_in_other_ground(self, place: Place) -> list[Message]:
        """Danger that names this face under another seam or section. Either name may be a slip,
        unless that ground has a face of the same name."""
        name, may_be = place[FACE] or "", self.places.may_be
        if not is_numbered(name):  # each section may have its 回风巷
            return []
        grounds = (each.place[:FACE] for each in self.in_words if mentions(each.words, name))
        return [
            self._names.naming("named_in_other_ground", ground)
            for ground in dict.fromkeys(grounds)
            if may_be(place, ground[:1])
            and not any(
                may_be(face, ground) for face in (place, *self._names.by_name.get(name, ()))
            )
        ]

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
                found.obstacles.append(self._names.naming("section_in_doubt", section.place))
            elif face.is_in_zone and not section.passes_in_zone:  # article 58
                found.obstacles.append(self._names.naming("section_fails_in_zone", section.place))
                found.step = Step.REGIONAL_MEASURE
            elif section.verdict != CLEARED:
                found.warnings.append(Message("section_not_cleared"))
        for outburst in outbursts:  # article 58(2)
            self._condemn(found, "outburst_logged", place, outburst.place)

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
            found.obstacles += drained.unclear_over(unit)
            found.step = Step.REGIONAL_MEASURE

    def _outbursts_at(self, place: Place, own: list[SectionState]) -> list[LoggedOutburst]:
        """One that names no section may reach any in its seam, but for one that has cleared."""
        has_cleared = have_cleared(own)

        def may_be_here(outburst: LoggedOutburst) -> bool:
            where = outburst.place
            names_a_face = where[FACE] or mentions(outburst.location, place[FACE] or "")
            if names_a_face and self.places.may_be(place, in_any_section(where)):
                return True
            if any(self._names.share(place, f[:FACE], SECTION) for f in self._faces_of[outburst]):
                return True
            may_reach = bool(where[SECTION]) or not has_cleared
            return may_reach and self._names.may_lie_in(place, where)

        return list(filter(may_be_here, self.outbursts))

    def _bears_on(self, unit: UnitState, place: Place) -> bool:
        """A unit clears only the one face that it is surely for, and holds any that it may be."""
        if not self.places.may_be(place, unit.place):
            return False
        if unit.verdict == DANGER or unit.is_pending:
            return True
        if not any(self._names.share(place, unit.place, name) for name in (SECTION, FACE)):
            return False
        others = (face for face in self.faces if face != place)
        return unit.verdict != CLEARED or not any(
            self.places.is_same(face, unit.place) for face in others
        )

    @cached_property
    def _failed_at_unknown_faces(self) -> list[UnitState]:
        """Such as 1121两巷, or the 1121底抽巷 that the holes were drilled from."""
        failed = (unit for unit in self.units if unit.verdict == DANGER and unit.place[FACE])
        return [unit for unit in failed if not self._names.faces_called(unit.place)]

    def _is_beside(self, unit: UnitState, place: Place) -> bool:
        """Its face has this one's number, and is no other spelling of its name."""
        may_be = self.places.may_be
        has_its_number = share_a_number(unit.place[FACE] or "", place[FACE] or "")
        return has_its_number and may_be(place, unit.place[:FACE]) and not may_be(place, unit.place)

    def _condemn(self, found: Restriction, reason: str, place: Place, where: Place) -> None:
        in_section = self._names.share(place, where[:FACE], SECTION)
        if in_section or self._names.share(place, in_any_section(where), FACE):
            found.dangers.append(self._names.naming(reason, where))
            found.step = Step.REGIONAL_MEASURE
        else:
            is_unnamed = has_no_other_name(place, where[:FACE])
            code = "regional_danger_unplaced" if is_unnamed else "unmatched_name"
            found.obstacles.append(self._names.naming(code, where))

    @staticmethod
    def _hold(found: Restriction, code: str) -> None:
        found.obstacles.append(Message(code))
        found.step = Step.REGIONAL_MEASURE
