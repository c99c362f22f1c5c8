"""Which events bear on which section: the log's rows, and the points with a precursor."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from firedamp_models.assessments.by_place import Judgement
from firedamp_models.assessments.doubts import doubtful_rows
from firedamp_models.assessments.events import Event, Reach, events_in, highest_of_each_kind, reach
from firedamp_models.assessments.points import Point
from firedamp_models.domain.fields import OUTBURST, PRECURSOR
from firedamp_models.domain.levels import level_key, level_name
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.places import Place, PlaceIndex, Places
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.respelling import mentions
from firedamp_models.domain.rules import trips_a_rule
from firedamp_models.messages import Message

EVENTS = "events"
GROUND = 2  # a place's first names: its mine and seam
MOST_LISTED = 20


class OutburstLog:
    def __init__(self, places: Places, points: Readings, log: Readings, limits: Limits) -> None:
        self._places, (of_points, of_log, *_) = places, places.of_rows
        logged = list(events_in(log, of_log, is_log=True))
        events = [*events_in(points, of_points, is_log=False), *logged]
        signs = {event.elevation > 0 for event in events if event.elevation}
        self._mixes_signs = len(signs) > 1
        by_ground = defaultdict[Place, list[Event]](list)
        for event in events:
            by_ground[event.place[:GROUND]].append(event)
        self._by_ground = {ground: highest_of_each_kind(each) for ground, each in by_ground.items()}
        self._by_section = {e.place: e for e in logged if any(e.place[GROUND:])}
        self._locations = {
            (e.place[:GROUND], level_key(level_name(e.location), None))
            for e in logged
            if e.location and not e.place[GROUND]
        }
        # A row that is no event may still hold a doubt, or a value over its limit.
        tripped = trips_a_rule(log, limits)
        tripped &= (log.measured(OUTBURST) == 0) & (log.worst_case(PRECURSOR) != 1)
        self._tripped = {of_log[row][:GROUND] for row in np.flatnonzero(tripped)}
        self._doubtful = defaultdict[Place, list[int]](list)
        for row in np.flatnonzero(doubtful_rows(log, limits)).tolist():
            self._doubtful[of_log[row][:GROUND]].append(row)
        self._grounds = PlaceIndex(places, {*by_ground, *self._doubtful, *self._tripped})
        self._sections = PlaceIndex(places, self._by_section)
        self.notes = self._unmatched(logged, {place[:GROUND] for place in of_points})

    def apply(self, place: Place, points: Sequence[Point], judgement: Judgement) -> list[int]:
        """Returns the rows of the points that an event reaches."""
        reached = []
        for other in dict.fromkeys(self._sections.possibly(place)):
            event = self._by_section[other]
            if not any(
                own and its for own, its in zip(place[GROUND:], other[GROUND:], strict=True)
            ):
                continue
            if self._places.is_same(place, other):
                self._condemn(judgement, "event_in_section", event)
                reached = [point.row for point in points]
            else:
                judgement.note_unmatched(self._places, place, other)
        if (section := place[GROUND]) and any(
            mentions(location, section) and self._places.may_be(place, ground)
            for ground, location in self._locations
        ):
            judgement.obstacles.append(Message("event_may_be_here"))
        for ground in dict.fromkeys(self._grounds.possibly(place[:GROUND])):
            judgement.rows[EVENTS] += self._doubtful.get(ground, ())
            if ground in self._tripped:
                judgement.obstacles.append(Message("unplaced_danger"))
            for event in self._by_ground.get(ground, ()):
                reached += self._apply_event(event, place, points, judgement)
        return reached

    def _apply_event(
        self, event: Event, place: Place, points: Sequence[Point], judgement: Judgement
    ) -> list[int]:
        found = {p.row: reach(event, p, log_mixes_signs=self._mixes_signs) for p in points}
        reaches = set(found.values()) - {Reach.BEYOND}
        if not self._places.is_same(place[:GROUND], event.place):
            if reaches:
                judgement.note_unmatched(self._places, place, event.place[:GROUND])
            return []
        is_odd = (event.depth or 0) < 0 or (self._mixes_signs and (event.elevation or 0) > 0)
        if is_odd or Reach.WITHIN_BY_SIGN in reaches:
            judgement.warnings.append(Message("event_signs"))
        if reaches - {Reach.UNKNOWN}:
            self._condemn(judgement, "event_within_reach", event)
        elif reaches and not judgement.dangers:
            judgement.obstacles.append(Message("event_level_unknown"))
        return [row for row, each in found.items() if each in (Reach.WITHIN, Reach.WITHIN_BY_SIGN)]

    def _condemn(self, judgement: Judgement, reason: str, event: Event) -> None:
        if reason not in judgement.dangers:
            judgement.dangers.append(reason)
            judgement.warnings.append(Message(reason))
            levels = (
                f"{level:g} m" for level in (event.depth, event.elevation) if level is not None
            )
            place = self._places.text(event.place)
            facts = filter(None, [place, event.location, event.date, *levels])
            judgement.causes.append(Message("danger_by_event", row=event.label, facts=list(facts)))

    def _unmatched(self, logged: list[Event], grounds: set[Place]) -> list[Message]:
        index, places = PlaceIndex(self._places, grounds), self._places
        lone = {
            ground
            for ground in {event.place[:GROUND] for event in logged}
            if not any(places.is_same(ground, other) for other in index.possibly(ground))
        }
        count, names = sum(e.place[:GROUND] in lone for e in logged), sorted(map(places.text, lone))
        return [Message("events_unmatched", count=count, names=names[:MOST_LISTED])] * bool(lone)
