"""Every spelling of a place that the record holds, and which of them are one place."""

from collections import defaultdict
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

from firedamp.record.kinds import EVENTS, FACES, POINTS, Kind
from firedamp.record.places import PlaceList, key_of
from firedamp.record.rows import Doubt, Row, RowCells, Why
from firedamp_models.domain.places import Place

if TYPE_CHECKING:
    from firedamp.record.snapshot import Stored

Spelling: TypeAlias = tuple[str | None, ...]  # each of a kind's names, as typed


class Directory:
    def __init__(self, places: PlaceList) -> None:
        self.places, self.ids = places, dict[tuple[Kind, Spelling], int]()
        self.at_place = defaultdict[tuple[Kind, Place], list[int]](list)
        self.of_face = defaultdict[str | None, list[int]](list)  # by its name, in any mine
        self.placed = lru_cache(maxsize=4096)(self._placed)
        self.doubts = lru_cache(maxsize=4096)(self._doubts)

    def add(self, kind: Kind, spelling: Spelling, at: int) -> None:
        self.ids[kind, spelling] = at
        place, _ = self.placed(kind, spelling)
        self.at_place[kind, place].append(at)
        if kind is FACES:
            self.of_face[place[-1]].append(at)

    def _placed(self, kind: Kind, spelling: Spelling) -> tuple[Place, RowCells]:
        """The place, and the layout that the list of places gives it."""
        names = names_of(kind, spelling)
        found = self.places.placement(kind, names)
        return key_of(found.of(names), kind.names), found.layout

    def _doubts(self, kind: Kind, spelling: Spelling) -> tuple[Doubt, ...]:
        return self.places.placement(kind, names_of(kind, spelling)).doubts

    def checked(self, kind: Kind, row: "Row | Stored") -> list[Doubt]:
        """Its doubts, with those that the list of places now casts on it."""
        others = (doubt for doubt in row.doubts if doubt.why != Why.LISTED_ELSEWHERE)
        kind = EVENTS if kind is POINTS else kind  # a point too may name a face
        return [*others, *self.doubts(kind, spelling_of(kind, row.reading))]


def spelling_of(kind: Kind, reading: RowCells) -> Spelling:
    return tuple(map(reading.get, kind.names))


def names_of(kind: Kind, spelling: Spelling) -> RowCells:
    return {name: text for name, text in zip(kind.names, spelling, strict=True) if text}
