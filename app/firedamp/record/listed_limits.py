"""The limits that the list of places gives, for rows and models that are not in the record."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Self

from firedamp.questions.registry import FACE
from firedamp.record.in_force import InForce
from firedamp.record.kinds import FACES, OWN_LIMITS, PLACES, POINTS, UNITS, Kind
from firedamp.record.place_limits import PlaceLimits
from firedamp.record.places import PlaceList
from firedamp.record.rows import RowCells
from firedamp.store.recorded import Files, Names
from firedamp.store.registry import ModelRegistry, Served
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.roles import role_of

if TYPE_CHECKING:
    from firedamp.record.snapshot import Snapshot

MOST_REMEMBERED = 4096  # places, whose names any caller may make up
# A location that a model is asked about may lie at any place of the list, a face or a unit too.
_KINDS = {kind.question.subject: kind for kind in (FACES, POINTS, UNITS) if kind.question}


class ListedLimits:
    """Of one moment."""

    def __init__(self, places: PlaceList, pending: Sequence[RowCells]) -> None:
        # A pending row's limits may hold, but it replaces no other row's and tells no names apart.
        self._places, self._pending = places, [places.with_only([row]) for row in pending]
        self._cached = lru_cache(maxsize=32)(self._limits_for)

    @classmethod
    def of(cls, snapshot: "Snapshot", places: PlaceList) -> Self | None:
        """None if no place has limits of its own."""
        pending = [
            {name: cell for name, cell in each.reading.items() if name not in doubted}
            for each in snapshot.of_kind(PLACES)
            if each.doubts and OWN_LIMITS in each.reading
            for doubted in [{role_of(doubt.header) for doubt in each.doubts}]
        ]
        has_any = pending or any(OWN_LIMITS in row for row in places.listed)
        return cls(places, pending) if has_any else None

    def limits_for(
        self, subject: str, asked: Limits, registry: ModelRegistry, files: Files
    ) -> Callable[[Names], list[Limits]]:
        return self._cached(subject, asked, registry, (*registry.tables.items(),), files)

    def _limits_for(
        self,
        subject: str,
        asked: Limits,
        registry: ModelRegistry,
        tables: tuple[tuple[str, Limits], ...],
        files: Files,
    ) -> Callable[[Names], list[Limits]]:
        kind = _KINDS.get(subject, PLACES)
        in_force = InForce("", {FACE: Served(None, asked)}, [], registry, named=dict(tables))
        rows = [[row for names in file for row in self._meant(kind, names)] for file in files]

        def lookups() -> list[PlaceLimits]:
            listed = self._places.listed
            pending = (PlaceLimits(in_force, each, kind, listed, *rows) for each in self._pending)
            return [PlaceLimits(in_force, self._places, kind, *rows), *pending]

        known, own = dict[Names, list[Limits]](), lookups()

        def limits_at(names: Names) -> list[Limits]:
            nonlocal known, own
            if (found := known.get(names)) is None:
                if len(known) > MOST_REMEMBERED:
                    known, own = {}, lookups()
                found = known[names] = [each.of(*self._meant(kind, names)) for each in own]
            return found

        return limits_at

    def _meant(self, kind: Kind, names: Names) -> list[RowCells]:
        """As the list spells and completes it. A row that contradicts the list may mean either."""
        stated = {column: name for column, name in zip(PLACES.names, names, strict=True) if name}
        by = kind if kind is not PLACES else UNITS if "unit" in stated else FACES
        found = self._places.placement(by, stated)
        return [found.names, self._places.renamed(stated)] if found.doubts else [found.names]
