"""Which limits hold where. A row of places may name a table of limits.toml for its ground."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from firedamp.record.in_force import InForce
from firedamp.record.kinds import OWN_LIMITS, PLACES, POINTS, Kind
from firedamp.record.places import PlaceList, key_of
from firedamp.record.rows import RowCells
from firedamp_models.domain.limits import HIGH, LIMITS, Limits, is_looser
from firedamp_models.domain.places import Place, Places
from firedamp_models.domain.readings import Readings
from firedamp_models.messages import FiredampError


class Assigned(NamedTuple):
    place: Place
    limits: Limits

    @property
    def last(self) -> str:
        """What it is a row of: a seam, a face or the like."""
        return PLACES.names[max((at for at, key in enumerate(self.place) if key), default=0)]

    def surely_covers(self, place: Place) -> bool:
        stated = [(own, other) for own, other in zip(self.place, place, strict=True) if own]
        return bool(stated) and all(own == other for own, other in stated)

    def lies_within(self, other: "Assigned") -> bool:
        """It states all of the other's names, and more."""
        return self.place != other.place and other.surely_covers(self.place)


class PlaceLimits:
    """Of one kind's places. `tables` have their names, each table counting as one file."""

    def __init__(
        self, in_force: InForce, listed: PlaceList, kind: Kind, *tables: Sequence[RowCells]
    ) -> None:
        self._elsewhere, self._assigned = in_force.limits, list[Assigned]()
        self._kind = kind
        for row in (row for row in listed.listed if OWN_LIMITS in row):
            limits = _still_there(in_force, row[OWN_LIMITS])
            self._assigned.append(Assigned(key_of(row, PLACES.names), limits))
        if self._assigned:
            readings = [
                Readings(len(rows), {n: [row.get(n) for row in rows] for n in PLACES.names})
                for rows in (listed.listed, *tables)
            ]
            self._places = Places(PLACES.names, readings, listed.distinct)
        self._that_may_hold = cache(self._candidates)

    def of(self, *names: RowCells) -> Limits:
        """Where a place may lie in several, or several are judged as one, each limit is the
        strictest that may hold."""
        if not (self._assigned and names):
            return self._elsewhere
        places = {key_of(each, PLACES.names) for each in names}
        return _strictest(limits for place in places for limits in self._that_may_hold(place))

    def _candidates(self, place: Place) -> list[Limits]:
        fitting = [
            each
            for each in self._assigned
            if self._bears_on(each, place) and self._places.may_be(each.place, place)
        ]
        # The table of a face or a unit loosens nothing that only names it.
        sure = [e for e in fitting if e.surely_covers(place) and e.last in self._kind.names]
        narrowest = [each for each in fitting if not any(own.lies_within(each) for own in sure)]
        found = [self._with_wider(each, fitting) for each in narrowest]
        return found if sure else [*found, self._elsewhere]

    def _bears_on(self, row: Assigned, place: Place) -> bool:
        """A face's limits are not its section's, but they hold for whatever names that face."""
        both = (n for n, *keys in zip(PLACES.names, row.place, place, strict=True) if all(keys))
        return row.last in self._kind.names or not set(both).issubset(POINTS.names)

    def _with_wider(self, own: Assigned, rows: list[Assigned]) -> Limits:
        """A face's table of K1 alone must not undo its seam's stricter limit on pressure."""
        wider = [each for each in rows if own.lies_within(each)]
        nearest = [each for each in wider if not any(other.lies_within(each) for other in wider)]
        around = [self._with_wider(each, rows) for each in nearest] or [self._elsewhere]
        return _strictest(_inheriting(own.limits, each) for each in around)


def limits_of_new_rows(
    in_force: InForce, listed: PlaceList, kind: Kind, rows: Sequence[RowCells]
) -> Limits:
    """It never fails, as rows are stored even while the limits are not valid."""
    with suppress(FiredampError):
        return PlaceLimits(in_force, listed, kind, rows).of(*rows)
    return in_force.to_read(kind).limits


def _inheriting(own: Limits, wider: Limits) -> Limits:
    """What `own` leaves as it would be anyway, it takes from `wider` if that is stricter."""
    stricter = {
        key: limit
        for key, limit in wider.within().items()
        if not own.sets(key) and is_looser(key, getattr(own, key), than=limit)
    }
    return replace(own, **stricter, source=_sources_of([own, wider])) if stricter else own


def _still_there(in_force: InForce, name: str) -> Limits:
    """They were when the row was entered, so the fault is now the file's."""
    try:
        return in_force.limits_named(name)
    except FiredampError as error:
        raise FiredampError("bad_limits", cause=error.message) from error


def _strictest(several: Iterable[Limits]) -> Limits:
    first, *others = each = set(several)
    if not others:
        return first
    values = {
        key: (min if limit.danger is HIGH else max)(getattr(own, key) for own in each)
        for key, limit in LIMITS.items()
    }
    return Limits(**values, source=_sources_of(each))


def _sources_of(several: Iterable[Limits]) -> str:
    return "; ".join(sorted({own.source for own in several if own.source}))
