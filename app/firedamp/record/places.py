"""What the entries of places say: which names are one, and what a row may leave unsaid."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from typing import NamedTuple

from firedamp.record.kinds import (
    ALIASES,
    CHECKS,
    DISTINCT,
    FACES,
    LAYOUT,
    NAME,
    PLACES,
    POINTS,
    UNITS,
    Kind,
)
from firedamp.record.rows import Doubt, RowCells, Why, doubts_as_text
from firedamp.tables.read.pending_column import PENDING
from firedamp_models.domain.harmless import remark_key
from firedamp_models.domain.levels import level_key, renamed
from firedamp_models.domain.place_words import is_name
from firedamp_models.domain.places import IS_NOT, Names, Place, has_no_other_name
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.respelling import mentions, numbers_in
from firedamp_models.domain.roles import Role
from firedamp_models.domain.wording import NO, YES, plain


class Placement(NamedTuple):
    """Of all the rows that spell their place alike."""

    names: RowCells
    layout: RowCells
    doubts: tuple[Doubt, ...] = ()  # of the names that contradict the list, which do not count

    def of(self, reading: RowCells, own: Sequence[Doubt] = ()) -> RowCells:
        """`own` are the row's doubts. Only they tell that a point contradicts the list."""
        if not self.doubts:
            row = self.layout | reading | self.names
            for doubt in own:
                if doubt.why == Why.LISTED_ELSEWHERE:
                    row.pop(doubt.header, None)
            return row
        doubted = {doubt.header for doubt in self.doubts}
        rest = {name: cell for name, cell in reading.items() if name not in doubted}
        return self.layout | rest | self.names | {PENDING: doubts_as_text([*self.doubts])}


class PlaceList:
    def __init__(self, rows: Sequence[RowCells]) -> None:
        self.same = defaultdict[Role | None, list[tuple[str, str]]](list)
        self.distinct: list[str] = []
        self.understood: set[str] = set()
        for row in rows:
            stated = [name for name in (NAME, *PLACES.names) if name in row]
            roles, own = stated[-1:] if stated[-1] != NAME else PLACES.names, row[stated[-1]]
            others = _listed(row.get(ALIASES, ""))
            for role in roles:
                self.same[Role(role)] += ((other, own) for other in others)
            if plain(told := row.get(DISTINCT, "")) in YES:
                self.distinct.append(own)
            elif plain(told) not in NO:
                self.distinct += (f"{own}{IS_NOT}{other}" for other in _listed(told))
            odd = (text for text in (*others, *map(row.__getitem__, stated)) if not is_name(text))
            self.understood.update(
                map(remark_key, [*odd, *([own, *others] if NAME in row else ())])
            )
        self.listed = [row | self.renamed(row) for row in rows]
        self._by_name = defaultdict[tuple[str, Place], list[RowCells]](list)
        self._by_number = defaultdict[str, list[RowCells]](list)
        for row in self.listed:
            for number in numbers_in(row.get("face", "")):
                self._by_number[number].append(row)
            for name in row.keys() & {"seam", "section", "face", "unit"}:
                self._by_name[name, key_of(row, [name])].append(row)

    def renamed(self, names: RowCells) -> RowCells:
        roles = (Role(name) for name in PLACES.names if name in names)
        return {str(r): renamed(names[r], r, self.same.get(r, ())) for r in roles}

    def with_only(self, rows: Sequence[RowCells]) -> "PlaceList":
        """These rows in place of the listed ones, spelt as this list spells them."""
        other = copy(self)
        other.listed = [row | self.renamed(row) for row in rows]
        return other

    def placement(self, kind: Kind, names: RowCells) -> Placement:
        """A face or a unit takes what all the listed places that fit it agree on. A name that
        contradicts the list is left out, so that the row bears on each place that it may mean."""
        if kind is PLACES:
            return Placement({}, {})
        names, agreed = self.renamed(names), {}
        doubts = (*self._contradictions("face", names), *self._contradictions("unit", names))
        doubts = tuple({doubt.header: doubt for doubt in doubts}.values())
        for doubt in doubts:
            del names[doubt.header]
        if kind in (FACES, UNITS, CHECKS):
            fitting, place = self.of_that_name(kind.names[-1], names), key_of(names, PLACES.names)
            fitting = [r for r in fitting if has_no_other_name(place, key_of(r, PLACES.names))]
            for name in (*kind.names, *(LAYOUT if kind is FACES else ())):
                if len(values := {row[name] for row in fitting if name in row}) == 1:
                    agreed[name] = values.pop()
        layout = {name: agreed.pop(name) for name in LAYOUT if name in agreed}
        return Placement(agreed | names, layout, doubts)

    def _contradictions(self, own: str, names: RowCells) -> Iterator[Doubt]:
        """Where the list has this face or unit, unless it also has another of that name which the
        row fits."""
        if own not in names or not (listed := self.of_that_name(own, names)):
            return
        ground = PLACES.names[: PLACES.names.index(own)]
        place, keys = key_of(names, ground), [key_of(row, ground) for row in listed]
        fitting = [key for key in keys if has_no_other_name(place, key)]
        rivals = [
            (row, key)
            for row, key in zip(listed, keys, strict=True)
            if key not in fitting and all(has_no_other_name(key, other) for other in fitting)
        ]
        for at, name in enumerate(ground):
            others = {row[name] for row, key in rivals if key[at] not in (None, place[at])}
            if place[at] and others:
                there = "; ".join(sorted(others))
                yield Doubt(Why.LISTED_ELSEWHERE, name, names[name], listed=there)

    def placed(self, kind: Kind, row: RowCells) -> RowCells:
        return self.placement(kind, row).of(row)

    def key(self, kind: Kind, names: RowCells, columns: Iterable[str] = FACES.names) -> Place:
        return key_of(self.placed(kind, names), columns)

    def listing(self, names: RowCells) -> list[RowCells]:
        """The rows that list its unit, or else its face. A section may span seams, so its rows
        speak only for a place that names no seam."""
        names = self.renamed(names)
        kinds = ("unit", "face") if "seam" in names else ("unit", "face", "section")
        exact = next(filter(None, (self.of_that_name(kind, names) for kind in kinds)), [])
        if exact:
            return exact
        if "seam" in names:
            return self._of_its_number(names.get("face", ""))
        return [
            row for kind in kinds[1:] if kind in names for row in self.mentioned_in(names[kind])
        ]

    def mentioned_in(self, words: str) -> list[RowCells]:
        """The rows of the panel whose number they hold, or else of the section or seam named."""
        if found := self._of_its_number(words):
            return found
        text, seam = level_key(words, None), level_key(words, Role.SEAM)
        for (kind, (key,)), rows in self._by_name.items():
            if key and kind == "section" and mentions(text, key):
                found += rows
            if key and kind == "seam" and key == seam:
                found += rows
        return found

    def _of_its_number(self, face: str) -> list[RowCells]:
        return [row for number in numbers_in(face) for row in self._by_number.get(number, ())]

    def look_alikes(self, names: RowCells) -> list[RowCells]:
        """The rows that may list this face under another spelling, if none has its own."""
        if "face" not in names or self.of_that_name("face", names):
            return []
        alike = self._of_its_number(names["face"])
        return [row for row in alike if self._may_be_one_face(names["face"], row["face"])]

    def _may_be_one_face(self, *names: str) -> bool:
        faces = Names(Role.FACE, [Readings(2, {Role.FACE: list(names)})], self.distinct)
        return faces.may_be(*faces.of_rows[0])

    def of_that_name(self, name: str, names: RowCells) -> list[RowCells]:
        return self._by_name.get((name, key_of(names, [name])), [])

    def placements(self, kind: Kind, spellings: Mapping[int, RowCells]) -> dict[int, Placement]:
        """Each name gets one spelling, so that no result depends on how often each was typed."""
        found = {at: self.placement(kind, names) for at, names in spellings.items()}
        for name in kind.names:
            typed = {each.names[name] for each in found.values() if name in each.names}
            listed = {row[name] for row in self.listed if name in row}
            best_last = sorted(typed | listed, key=lambda t: (t in listed, -len(t), t))
            chosen = {level_key(text, Role(name)): text for text in best_last}
            for names in (each.names for each in found.values() if name in each.names):
                names[name] = chosen[level_key(names[name], Role(name))]
        return found


def _listed(cell: str) -> list[str]:
    return [*filter(None, map(str.strip, re.split("[;,、|]", cell)))]


def name_columns(rows: Sequence[RowCells]) -> Readings:
    """Their mine, seam, section and face, as one file's."""
    return Readings(len(rows), {name: [row.get(name) for row in rows] for name in FACES.names})


def section_of(row: RowCells) -> tuple[str | None, ...]:
    """Its mine, seam and section, as they are spelt."""
    return tuple(map(row.get, POINTS.names))


def key_of(names: Mapping[str, str | None], columns: Iterable[str]) -> Place:
    return tuple((text := names.get(name)) and level_key(text, Role(name)) for name in columns)
