"""Which of a region's places may be one. A place is a mine, a seam, a section and a face."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from firedamp_models.assessments.ground import LoggedOutburst
from firedamp_models.domain.places import Place, Places, has_no_other_name
from firedamp_models.domain.respelling import is_numbered, mentions, numbers_in
from firedamp_models.messages import Message

SECTION, FACE = 2, 3  # within a place


@dataclass
class RegionNames:
    places: Places
    faces: Sequence[Place]

    def faces_called(self, place: Place) -> list[Place]:
        """In whichever section."""
        named = in_any_section(place)
        return [f for f in self.by_name.get(place[FACE], ()) if has_no_other_name(named, f)]

    @cached_property
    def by_name(self) -> dict[str | None, list[Place]]:
        found = defaultdict[str | None, list[Place]](list)
        for face in (face for face in self.faces if face[FACE]):
            found[face[FACE]].append(face)
        return found

    def faces_of(self, outburst: LoggedOutburst) -> list[Place]:
        """Those that it names, as its face or in the words of its location."""
        where, words = outburst.place, outburst.location
        named = (n for n in self.by_name if words and n and is_numbered(n) and mentions(words, n))
        places = [where, *((*where[:FACE], name) for name in named)]
        return [face for place in places for face in self.faces_called(place)]

    def with_its_section(self, place: Place) -> list[Place]:
        """Which only the rows of its face may state."""
        faces = (face for face in self.faces_called(place) if self.places.may_be(face, place))
        return list(faces) or [place]

    def may_lie_in(self, place: Place, ground: Place) -> bool:
        """A face that is recorded under two sections may lie in either."""
        others = self.faces_called(place) if is_numbered(place[FACE]) else []
        return any(self.places.may_be(each, ground[:FACE]) for each in (place, *others))

    def may_share_a_section(self, place: Place, other: Place) -> bool:
        """If the other is a face that names none, it lies in those of its panel's roadways."""
        others = [other] if other[SECTION] else self._of_its_panel(other)
        return bool(place[SECTION]) and any(self.places.may_be(place[:FACE], o) for o in others)

    def _of_its_panel(self, place: Place) -> list[Place]:
        alike = (f for n in numbers_in(place[FACE] or "") for f in self._by_number.get(n, ()))
        return [face for face in alike if self.places.may_be(face[:FACE], place)]

    @cached_property
    def _by_number(self) -> dict[str, list[Place]]:
        """The faces that name their section."""
        found = defaultdict[str, list[Place]](list)
        for face in (face for face in self.faces if face[SECTION]):
            for number in numbers_in(face[FACE] or ""):
                found[number].append(face)
        return found

    def share(self, place: Place, other: Place, name: int) -> bool:
        """Both state that name, and agree in all that they state."""
        return bool(place[name] and other[name]) and self.places.is_same(place, other)

    def naming(self, code: str, place: Place) -> Message:
        return Message(code, name=self.places.text(place) or Message("unnamed_place"))


def in_any_section(place: Place) -> Place:
    return (*place[:SECTION], None, place[FACE])
