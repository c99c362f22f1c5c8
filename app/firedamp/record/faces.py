"""The record's faces, judged a few at a time and from where each was left.

Faces that cannot be one another do not bear on each other's answers. So the answer for a group
that may be one face is the answer that `assess face` gives them among all the rows.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple, TypeAlias, cast

from firedamp.questions.registry import FACE
from firedamp.questions.run import Run
from firedamp.record.asking import ledger_rows, readings_of
from firedamp.record.in_force import InForce
from firedamp.record.kinds import FACES
from firedamp.record.place_limits import PlaceLimits
from firedamp.record.places import PlaceList, Placement
from firedamp.record.rows import RowCells
from firedamp.record.saved_pasts import SavedPasts
from firedamp.record.snapshot import Snapshot
from firedamp.tables.read.ledger import RECORD_ENTRY
from firedamp_models.assessments.answer import Answer
from firedamp_models.assessments.base import ROWS
from firedamp_models.assessments.events import Event
from firedamp_models.assessments.face.faces import FollowedFace
from firedamp_models.assessments.face.loop import Step
from firedamp_models.assessments.face.resume import PASTS, CannotResume, Past, ResumedFaces
from firedamp_models.assessments.ground import FoundAtAFace
from firedamp_models.assessments.region_names import SECTION
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.places import Place, PlaceIndex, Places, in_order
from firedamp_models.domain.respelling import is_numbered

Group: TypeAlias = tuple[Place, ...]
_RESUMED = replace(FACE, judge=ResumedFaces)
MANY_ROWS = 100


class Judged(NamedTuple):
    answer: Answer
    faces: ResumedFaces
    regional_danger: list[FoundAtAFace]


class RecordedFaces:
    def __init__(self, in_force: InForce) -> None:
        self._in_force, self._served, self._places = in_force, in_force.served[FACE], PlaceList([])
        self.saved = SavedPasts()
        self.limits: dict[Place, Limits] = {}  # the same for all the faces of a group
        self.spellings: dict[Place, dict[int, Placement]] = {}  # of each face
        self.face_of: dict[int, Place] = {}
        self.group_of: dict[Place, Group] = {}
        self._pasts: dict[Place, Past | None] = {}
        self._judged: dict[Group, Judged] = {}

    def regroup(self, placements: Mapping[int, Placement], listed: PlaceList) -> None:
        rows = [{RECORD_ENTRY: at} | each.names for at, each in placements.items()]
        names = readings_of(FACES, rows, Run(FACE, self._served), listed)
        places = Places(FACES.names, [names], listed.distinct)
        completed = places.completions(set(places.of_rows[0]))
        face_of = dict(zip(placements, map(completed.__getitem__, places.of_rows[0]), strict=True))
        spellings = defaultdict[Place, dict[int, Placement]](dict)
        for at, face in face_of.items():
            spellings[face][at] = placements[at]
        self.group_of = _groups(places, completed)
        earlier, self.limits = self.limits, self._limits_of(spellings, listed)
        # A spelling that is new brings only new rows. One that has moved brings old ones.
        kept = {
            face
            for face, own in spellings.items()
            if self.spellings.get(face) == {at: p for at, p in own.items() if at in self.face_of}
            and listed.understood >= self._places.understood
            and self.limits[face] == earlier[face]
        }
        self._pasts = {face: past for face, past in self._pasts.items() if face in kept}
        self._judged = {
            group: judged
            for group, judged in self._judged.items()
            if listed is self._places
            and kept.issuperset(group)
            and self.group_of[group[0]] == group
        }
        self.spellings, self.face_of, self._places = dict(spellings), face_of, listed

    def _limits_of(
        self, spellings: Mapping[Place, Mapping[int, Placement]], listed: PlaceList
    ) -> dict[Place, Limits]:
        names = {face: all_names(own) for face, own in spellings.items()}
        own = PlaceLimits(self._in_force, listed, FACES, list(names.values()))
        of_group = {g: own.of(*map(names.__getitem__, g)) for g in set(self.group_of.values())}
        return {face: of_group[group] for face, group in self.group_of.items()}

    def touch(self, names_id: int, earliest: int | None) -> None:
        """A row was added at that position; with None, anywhere, or one was voided."""
        if (face := self.face_of.get(names_id)) is not None:
            self._judged.pop(self.group_of[face], None)
            if (past := self._pasts.get(face)) and not past.comes_before(earliest):
                del self._pasts[face]

    def judged(self, group: Group, snapshot: Snapshot) -> Judged:
        if group not in self._judged:
            for face in group if len(group) > 1 else ():
                if face not in self._pasts:  # so that only one whole history is held at a time
                    self._follow((face,), snapshot)
            self._judged[group] = self._follow(group, snapshot)
        return self._judged[group]

    def regional_danger(self, snapshot: Snapshot) -> list[FoundAtAFace]:
        groups = dict.fromkeys(self.group_of.values())
        return [each for group in groups for each in self.judged(group, snapshot).regional_danger]

    def _follow(self, group: Group, snapshot: Snapshot) -> Judged:
        limits, listed = self.limits[group[0]], self._places
        for face in (face for face in group if face not in self._pasts):
            self._pasts[face] = self.saved.load(self.spellings[face], limits, listed, snapshot)
        pasts = {face: past for face in group if (past := self._pasts[face])}
        rows = self.rows(group, snapshot, pasts)
        served = self._served._replace(limits=limits)
        run = Run(_RESUMED, served, options={"distinct": listed.distinct, PASTS: pasts})
        try:
            answer = run.ask({ROWS: readings_of(FACES, rows, run, listed)})
        except CannotResume as stop:
            self._pasts[stop.place] = None
            return self._follow(group, snapshot)
        faces = cast(ResumedFaces, answer.assessment)
        self._pasts |= faces.pasts
        if len(rows) > MANY_ROWS and faces.pasts:
            for face, past in faces.pasts.items():
                self.saved.keep(past, self.spellings[face], limits, listed, snapshot)
            return self._follow(group, snapshot)  # as an answer holds on to all its rows
        return Judged(answer, faces, list(filter(None, map(_found_at, faces.followed))))

    def rows(
        self, group: Iterable[Place], snapshot: Snapshot, pasts: Mapping[Place, Past]
    ) -> list[RowCells]:
        rows = []
        for face in group:
            after = pasts[face].until if face in pasts else None
            own = self.spellings[face]
            rows += ledger_rows(snapshot.of_places(own, after), own)
        return rows


def _found_at(face: FollowedFace) -> FoundAtAFace | None:
    """Danger with no section, panel number or level can be placed at no other face."""
    assert face.history
    awaits_check = face.entries[-1].state.step is Step.REGIONAL_MEASURE
    visit = face.entries[-1].visit if awaits_check else face.history.regional_danger
    events = tuple(
        Event("", None, face.place, level.depth, level.elevation, location=None)
        for level in face.history.event_levels
        if face.place[SECTION] or level.is_stated
    )
    if not (visit and (face.place[SECTION] or is_numbered(face.place[-1]) or events)):
        return None
    return FoundAtAFace(face.place, awaits_check, visit.possible_days, events)


def all_names(spellings: Mapping[int, Placement]) -> RowCells:
    return {name: text for each in spellings.values() for name, text in each.names.items()}


def _groups(places: Places, completed: Mapping[Place, Place]) -> dict[Place, Group]:
    """Faces of one name go together in any mine, as one that is a cross-cut puts all in doubt."""
    index, by_name = PlaceIndex(places, completed), defaultdict[object, list[Place]](list)
    for place in completed:
        by_name[place[-1]].append(place)
    group_of: dict[Place, Group] = {}
    for first in (place for place in completed if completed[place] not in group_of):
        found, waiting = {first}, [first]
        while waiting:
            place = waiting.pop()
            new = {*index.possibly(place), *by_name[place[-1]]} - found
            found |= new
            waiting += new
        group = tuple(in_order({completed[place] for place in found}))
        group_of |= dict.fromkeys(group, group)
    return group_of
