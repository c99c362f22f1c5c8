"""The board: the questions, asked of the stored rows and joined.

It keeps each answer until an entry bears on it. All of that is brought up to date from the record
before each use, so there is nothing to go stale or to rebuild by hand.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

from firedamp.questions.registry import DRAINAGE, FACE, SECTION
from firedamp.record.asking import results_of
from firedamp.record.board_view import MOST_PENDING, BoardView, Results
from firedamp.record.configuration import Configuration
from firedamp.record.directory import names_of
from firedamp.record.evidence import Evidence
from firedamp.record.faces import Group, RecordedFaces, all_names
from firedamp.record.in_force import InForce
from firedamp.record.joining import joined, joined_section, untested
from firedamp.record.kinds import ANSWERS, CHECKS, FACES, KINDS, PLACES, POINTS, UNITS, Kind
from firedamp.record.model_check import model_state
from firedamp.record.place_limits import PlaceLimits
from firedamp.record.places import PlaceList, Placement, key_of
from firedamp.record.regional import REGIONAL_KINDS, Regional
from firedamp.record.rows import Entry, RowCells
from firedamp.record.shown import Filter, as_pending
from firedamp.record.snapshot import Head, Snapshot, Touched
from firedamp.record.suspected import suspected_in
from firedamp.record.writing import Outcome
from firedamp.store.registry import Served
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.check import Checked
from firedamp_models.assessments.face.history import History
from firedamp_models.assessments.region import Region
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.places import Place, PlaceIndex, has_no_other_name, in_order
from firedamp_models.messages import Language


class Board:
    snapshot: Snapshot
    regional: Regional
    _region: Region

    def __init__(self, in_force: InForce) -> None:
        self.in_force, self.signature, self.head = in_force, in_force.signature, Head(id=-1)
        self.faces, self.listed = RecordedFaces(in_force), PlaceList([])
        self.placements: dict[Kind, dict[int, Placement]] = {}
        self.views: dict[tuple[Head, Language], BoardView] = {}
        self._pending: list[Entry] = []
        self._untested: dict[Place, RowCells] = {}
        self._has_sections = False
        self._evidence: Evidence | None = None
        self._joined: dict[Group, dict[Language, dict[Place, dict[str, Any]]]] = {}

    @classmethod
    def of(cls, snapshot: Snapshot, in_force: InForce) -> Self:
        board = cls(in_force)
        board.update(snapshot, snapshot.configuration())
        return board

    def update(self, snapshot: Snapshot, configuration: Configuration) -> None:
        """If this fails, the board must not be used again."""
        self.snapshot, earlier, head = snapshot, self.head, snapshot.head
        if head == earlier:
            return
        is_new = earlier.id < 0
        touched = [] if is_new else list(snapshot.touched_since(earlier))
        kinds = {each.kind for each in touched}
        if pending_changed := is_new or any(each.is_pending for each in touched):
            self._pending = snapshot.pending()
        if places_changed := is_new or PLACES in kinds:
            self.listed = configuration.places
        has_voids = head.last_void > earlier.last_void
        if names_changed := places_changed or has_voids or self._names_a_new_place(touched):
            live = snapshot.spellings(live=True)
            self.placements = {k: self.listed.placements(k, live[k]) for k in KINDS.values()}
            self.faces.regroup(self.placements[FACES], self.listed)
        if ground_changed := places_changed or not kinds.isdisjoint(REGIONAL_KINDS):
            self.regional = Regional(snapshot, self.placements, self.listed, self.in_force)
            self._evidence = None
        if names_changed or ground_changed or pending_changed:
            self._survey()
        for each in touched:
            self.faces.touch(each.names_id, each.earliest)
            self._joined.pop(self._group_of(each.names_id), None)
        if (found := self.faces.regional_danger(snapshot)) != self._region.found_at_faces:
            self._region.found_at_faces, self._joined = found, {}
        self.views, self.head = {}, head

    def _names_a_new_place(self, touched: list[Touched]) -> bool:
        known = self.placements
        return any(t.names_id not in known[t.kind] for t in touched if t.kind is not ANSWERS)

    def _group_of(self, names_id: int) -> Group:
        return self.faces.group_of.get(self.faces.face_of.get(names_id, ()), ())

    def _survey(self) -> None:
        tested = {face: all_names(own) for face, own in self.faces.spellings.items()}
        listed = (self.listed.placement(FACES, row) for row in self.listed.listed if "face" in row)
        listed_faces = {key_of(each.names, FACES.names): each.names for each in listed}
        self._untested = {
            place: {name: names[name] for name in FACES.names if name in names}
            for place, names in listed_faces.items()
            if not any(face[-1] and has_no_other_name(place, face) for face in tested)
        }
        faces = tested | self._untested
        self._has_sections = any("section" in names for names in faces.values())
        suspected = list(suspected_in(self._pending, self.placements))
        self._region, self._joined = self.regional.region(faces, self._pending, suspected), {}

    def _faces(self, groups: Iterable[Group], language: Language) -> Results:
        found: dict[Place, dict[str, Any]] = {}
        for group in groups:
            if language not in (known := self._joined.setdefault(group, {})):
                known[language] = dict(self._join(group, language))
            found |= known[language]
        return [found[place] for place in in_order(found)]

    def _join(self, group: Group, language: Language) -> Iterable[tuple[Place, dict[str, Any]]]:
        faces: list[tuple[Place, dict[str, Any], History | None]]
        if names := self._untested.get(group[0]):
            faces = [(group[0], untested(names, language), None)]
        else:
            answer, judged, _ = self.faces.judged(group, self.snapshot)
            results = results_of(answer, language)
            faces = [
                (face.place, result, face.history)
                for face, result in zip(judged.followed, results, strict=True)
            ]
        shown = [name for name in FACES.names if name != "section" or self._has_sections]
        for place, result, history in faces:
            result["face"] = {name: result["face"].get(name) for name in shown}
            spellings = self.faces.spellings.get(place, {}).values()
            layout = {name: cell for each in spellings for name, cell in each.layout.items()}
            alike = self.listed.look_alikes({n: t for n, t in result["face"].items() if t})
            yield place, joined(result, place, history, layout, alike, self._region, language)

    def _sections(self, language: Language) -> Results:
        own = self.regional.results(SECTION, language)
        return [joined_section(each, self._region, language) for each in own]

    @property
    def every_face(self) -> list[Place]:
        return [*self.faces.group_of, *self._untested]

    def served_at(self, face: Place) -> Served:
        """With that face's own limits."""
        limits = self.faces.limits.get(face)
        limits = limits or PlaceLimits(self.in_force, self.listed, FACES).of(self._untested[face])
        return self.in_force.served[FACE]._replace(limits=limits)

    def face(self, place: Place, language: Language) -> dict[str, Any]:
        return dict(self._join(self.faces.group_of.get(place, (place,)), language))[place]

    @property
    def _groups(self) -> set[Group]:
        return {*self.faces.group_of.values(), *((place,) for place in self._untested)}

    def view(self, language: Language) -> BoardView:
        if (self.head, language) not in self.views:
            self.views[self.head, language] = BoardView(
                self._faces(self._groups, language),
                self._sections(language),
                self.regional.results(DRAINAGE, language),
                self._models(language),
                [as_pending(e.id, e.kind, e, language) for e in self._pending[:MOST_PENDING]],
                len(self._pending),
            )
        return self.views[self.head, language]

    def _models(self, language: Language) -> Results:
        return [
            model_state(model, None if model.card.demo else self._check(model, limits), language)
            for model, limits in self.in_force.models
        ]

    def _check(self, model: Model, limits: Limits) -> Checked | None:
        self._evidence = self._evidence or Evidence.of(self.snapshot, self.listed)
        return self._evidence.check(model, limits)

    def chosen(self, shown: Filter, language: Language) -> BoardView:
        """What is pending is always shown, as it may be of any place."""
        view = self.view(language)
        tables = {"face": view.faces, "section": view.sections, "unit": view.units}
        shown.check_names(each[own] for own, results in tables.items() for each in results)
        tables = {own: [r for r in some if shown.fits(r | r[own])] for own, some in tables.items()}
        if shown.days:
            ids = self.snapshot.places_within(*shown.days)
            for own, kinds in (("face", [FACES]), ("section", [POINTS]), ("unit", [UNITS, CHECKS])):
                placed = (p for k in kinds for at, p in self.placements[k].items() if at in ids)
                within = {key_of(each.names, [own]) for each in placed}
                tables[own] = [each for each in tables[own] if key_of(each[own], [own]) in within]
        return replace(view, faces=tables["face"], sections=tables["section"], units=tables["unit"])

    def state_of(self, outcome: Outcome, language: Language) -> dict[str, Results]:
        """Of the places that these rows may belong to."""
        kind = outcome.kind
        named = [names_of(kind, spelling) for spelling in outcome.spellings]
        places = {self.listed.key(kind, names) for names in named}
        if kind is FACES and all(place in self.faces.group_of for place in places):
            groups = {self.faces.group_of[place] for place in places}
            return {"faces": self._faces(groups, language), "sections": [], "units": []}

        index = PlaceIndex(self._region.places, places)

        def near(names: RowCells) -> bool:
            return any(index.possibly(key_of(names, FACES.names)))

        groups = {group for group in self._groups if any(any(index.possibly(f)) for f in group)}
        sections = self._sections(language) if kind.question is SECTION else []
        units = self.regional.results(DRAINAGE, language) if kind.question is DRAINAGE else []
        wanted = {self.listed.key(kind, names, ["unit"]) for names in named}
        return {
            "faces": self._faces(groups, language),
            "sections": [each for each in sections if near(each["section"])],
            "units": [
                u for u in units if near(u["unit"]) and key_of(u["unit"], ["unit"]) in wanted
            ],
        }
