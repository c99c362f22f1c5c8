"""Which rows are of one place, and which places may be one though their names differ.

Two names are surely two places only if one file uses both and neither is a respelling of the
other, or if the user says so. A name that is missing or not understood may be any.
A section is never apart from its district, nor a list of names from one that it holds.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import TypeAlias

from firedamp_models.domain.levels import level_key, level_name
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.respelling import aliases, index_keys, is_respelling, names_in
from firedamp_models.domain.roles import Role, role_of
from firedamp_models.domain.wording import is_gap, plain
from firedamp_models.work import SUPERVISOR

Place: TypeAlias = tuple[str | None, ...]  # a key for each of its names
ALL = "all"
IS_NOT = "≠"  # A≠B: A is a place of its own, but of its respellings only B is surely another


class Names:
    """The names in one column, such as the seam's, of every table."""

    def __init__(self, column: str, tables: Sequence[Readings], distinct: Collection[str]) -> None:
        self.role = role_of(column)
        self.files: defaultdict[str, set[tuple[int, int]]] = defaultdict(set)
        self.unread: set[str] = set()
        self.of_rows: list[list[str | None]] = []
        spellings = Counter[tuple[str, str]]()
        for at, table in enumerate(tables):
            cells = table.names(column)
            texts = {c: level_name(c) for c in set(cells) if c is not None and not is_gap(plain(c))}
            keys = {cell: level_key(text, self.role) for cell, text in texts.items()}
            self.of_rows.append(list(map(keys.get, cells)))
            for (cell, file), count in Counter(zip(cells, table.files, strict=True)).items():
                if cell in keys:
                    self.files[keys[cell]].add((at, file))
                    spellings[keys[cell], texts[cell]] += count
            self.unread |= {
                keys[cell]
                for cell, text in texts.items()
                if not table.unread_names.isdisjoint([text, *text.split()])
            }
        # The commonest spelling comes last, and so is kept.
        self.shown = dict(sorted(spellings, key=lambda each: (spellings[each], each[1])))
        self._districts = {
            (level_key(text[:at], self.role), key)
            for key, text in (spellings if self.role is Role.SECTION else ())
            for at, letter in enumerate(text)
            if letter == " "
        }
        told = [[level_key(level_name(n), self.role) for n in t.split(IS_NOT)] for t in distinct]
        self.distinct = set(self.files) if ALL in distinct else {t[0] for t in told if len(t) == 1}
        self._own, self._apart = {names[0] for names in told}, set(map(frozenset, told))

    def is_same(self, a: str | None, b: str | None) -> bool:
        """Or not stated. 潘一矿(潘一东) goes by either of its names."""
        if a is None or b is None or a == b:
            return True
        shared = set(aliases(a, self.role)) & set(aliases(b, self.role))
        return bool(shared) and self.may_be(a, b)

    def may_be(self, a: str | None, b: str | None) -> bool:
        if a is None or b is None or a == b or a in self.unread or b in self.unread:
            return True
        if self._includes(a, b) or self._includes(b, a):
            return True
        if a in self.distinct or b in self.distinct:
            return False
        if a in self._own or b in self._own:
            return is_respelling(a, b, self.role) and frozenset((a, b)) not in self._apart
        return self.files[a].isdisjoint(self.files[b]) or is_respelling(a, b, self.role)

    def _includes(self, wide: str, narrow: str) -> bool:
        return (wide, narrow) in self._districts or narrow in names_in(wide, self.role)


class Places:
    def __init__(
        self, columns: Sequence[str], tables: Sequence[Readings], distinct: Collection[str]
    ) -> None:
        self.columns = {
            str(role_of(name) or name): Names(name, tables, distinct) for name in columns
        }
        self.names = list(self.columns.values())
        # For each table, the place of each row.
        self.of_rows: list[list[Place]] = [
            list(zip(*of_table, strict=True))
            for of_table in zip(*(names.of_rows for names in self.names), strict=True)
        ]

    def shown(self, place: Place) -> dict[str, str | None]:
        parts = zip(self.columns.items(), place, strict=False)
        return {column: key and names.shown[key] for (column, names), key in parts}

    def text(self, place: Place) -> str:
        return " ".join(filter(None, self.shown(place).values()))

    def is_same(self, a: Place, b: Place) -> bool:
        """As far as both state their names. The shorter of the two decides which are compared."""
        return all(map(Names.is_same, self.names, a, b))

    def may_be(self, a: Place, b: Place) -> bool:
        return all(map(Names.may_be, self.names, a, b))

    def completions(self, places: Collection[Place]) -> dict[Place, Place]:
        """A place that gives its own name, but not its mine or the like, is the one place of that
        name which fits."""
        by_name = defaultdict[str | None, list[Place]](list)
        for place in places:
            by_name[place[-1]].append(place)
        found = {}
        for place in places:
            alike = by_name[place[-1]] if place[-1] and None in place else []
            fitting = [other for other in alike if has_no_other_name(place, other)]
            fullest = min(fitting, key=lambda other: other.count(None), default=place)
            is_one = all(_is_part_of(other, fullest) for other in fitting)
            found[place] = fullest if is_one else place
        return found

    def lacks_a_name(self, place: Place, column: str) -> bool:
        """Whether it leaves open a name which the first table states for ground that fits."""
        at = list(self.columns).index(column)
        return place[at] is None and any(has_no_other_name(place, p) for p in self._stating[at])

    @cached_property
    def _stating(self) -> list[list[Place]]:
        places = set(self.of_rows[0])
        return [[p for p in places if p[at] is not None] for at in range(len(self.names))]


def has_no_other_name(a: Place, b: Place) -> bool:
    """Then only a missing name keeps them apart."""
    return all(x is None or y is None or x == y for x, y in zip(a, b, strict=False))


def _is_part_of(part: Place, whole: Place) -> bool:
    return all(x is None or x == y for x, y in zip(part, whole, strict=True))


def in_order(places: Iterable[Place]) -> list[Place]:
    return sorted(places, key=lambda place: [key or "" for key in place])


class PlaceIndex:
    """Finds the places that may be a given one, without comparing it with them all."""

    def __init__(self, places: Places, indexed: Iterable[Place]) -> None:
        self._places, listed = places, in_order(indexed)
        # By the name that tells them apart best.
        variety = (
            [len({place[at] for place in listed}) for at in range(len(listed[0]))]
            if listed
            else [0]
        )
        self._at = variety.index(max(variety))
        self._names, self._all = places.names[self._at], listed
        self._any: list[Place] = []
        self._by_key = defaultdict[object, list[Place]](list)
        self._by_files = defaultdict[frozenset[tuple[int, int]], list[Place]](list)
        for place in listed:
            name = place[self._at]
            if name is None or name in self._names.unread or not index_keys(name, self._names.role):
                self._any.append(place)
                continue
            for key in index_keys(name, self._names.role):
                self._by_key[key].append(place)
            if name not in self._names.distinct:
                self._by_files[frozenset(self._names.files[name])].append(place)

    def possibly(self, place: Place) -> Iterator[Place]:
        """A place may come more than once."""
        SUPERVISOR.get().checkpoint()
        return (other for other in self._candidates(place) if self._places.may_be(place, other))

    def _candidates(self, place: Place) -> Iterable[Place]:
        name, names = place[self._at], self._names
        if name is None or name in names.unread or not (keys := index_keys(name, names.role)):
            return self._all
        elsewhere = (
            places
            for files, places in self._by_files.items()
            if files.isdisjoint(names.files[name]) and name not in names.distinct
        )
        return chain(*(self._by_key.get(key, ()) for key in sorted(keys)), self._any, *elsewhere)
