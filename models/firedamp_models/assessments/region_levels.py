"""A face's level, against its section's deepest point and its seam's outbursts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from firedamp_models.assessments.events import Event, Reach, highest_of_each_kind, reach
from firedamp_models.assessments.face.level import MOST_RISE_M
from firedamp_models.assessments.face.loop import Step
from firedamp_models.assessments.ground import FaceAt, Restriction, SectionState, have_cleared
from firedamp_models.assessments.points import Point
from firedamp_models.assessments.region_names import SECTION, RegionNames
from firedamp_models.domain.places import Place
from firedamp_models.messages import Message


class RegionLevels:
    def __init__(self, names: RegionNames, logged: Sequence[Event]) -> None:
        self._names, self._logged = names, logged

    def restrict(
        self,
        found: Restriction,
        face: FaceAt,
        own: list[SectionState],
        possible: list[SectionState],
        unlogged: Iterable[Event],
    ) -> None:
        """`own` are the sections that it surely lies in. `unlogged` were at faces or in units."""
        may_be, every = self._names.places.may_be, (*self._highest_events, *unlogged)
        events = [each for each in every if may_be(face.place, each.place[:SECTION])]
        self._ask_for_level(found, face, own, possible, events)
        self._keep_above_deepest_point(found, face, own, possible)
        self._keep_above_outbursts(found, face, own, events)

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
            may_reach = any(self.reaches(e, face.place, s.as_point) for e in events for s in own)
            (found.obstacles if may_reach else found.warnings).append(Message("level_not_stated"))
            return
        if face.level.is_in_doubt:
            found.obstacles.append(Message("level_in_doubt", metres=MOST_RISE_M))
        for section in own or possible:
            if section.has_level and not face.compares_with(section):
                found.obstacles.append(self._names.naming("section_level_unknown", section.place))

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
            found.obstacles.append(self._names.naming("below_cleared_depth", section.place))
            if not self._names.places.is_same(face.place, section.place):
                found.obstacles.append(self._names.naming("unmatched_name", section.place))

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
                if not have_cleared(own):
                    found.obstacles.append(
                        self._names.naming("outburst_level_unknown", event.place)
                    )
            elif self._names.places.is_same(face.place, seam):
                found.dangers.append(self._names.naming("outburst_within_reach", event.place))
                found.step = Step.REGIONAL_MEASURE
            else:
                found.obstacles.append(self._names.naming("unmatched_name", seam))

    def reaches(self, event: Event, place: Place, level: Point) -> bool:
        """By levels that both state."""
        where = reach(event, level, log_mixes_signs=self._log_mixes_signs)
        is_within = where in (Reach.WITHIN, Reach.WITHIN_BY_SIGN)
        return is_within and self._names.places.may_be(place, event.place[:SECTION])

    @cached_property
    def _highest_events(self) -> list[Event]:
        return highest_in_each(self._logged, SECTION)

    @cached_property
    def _log_mixes_signs(self) -> bool:
        return len({event.elevation > 0 for event in self._logged if event.elevation}) > 1


def highest_in_each(events: Iterable[Event], names: int) -> list[Event]:
    """Of those that agree in their first few names, as they reach all that the others do."""
    alike = defaultdict[Place, list[Event]](list)
    for event in events:
        alike[event.place[:names]].append(event)
    return list({e: None for some in alike.values() for e in highest_of_each_kind(some)})
