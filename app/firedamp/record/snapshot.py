"""The record as it stood after one change. Nothing that comes later alters what this reads."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection, Executable, and_, bindparam, exists, func, or_, select, union_all

from firedamp.record.configuration import Configuration
from firedamp.record.keys import KeyRole, User
from firedamp.record.kinds import ANSWERS, EVIDENCE_KINDS, FACES, PLACES, STORED_KINDS, Kind
from firedamp.record.rows import Doubt, Entry, RowCells, doubts_from
from firedamp.record.schema import GAS_AT_FACES, changes, entries, keys, limits, names, voids
from firedamp_models.domain.limits import Limits

AT_A_TIME = 500  # ids in one statement
LOWEST = -1  # of positions


class Head(NamedTuple):
    """A change, with the last ids as it left them."""

    id: int = 0
    at: str = ""
    last_names: int = 0
    last_entry: int = 0
    last_void: int = 0
    configured_at: str = ""


class Stored(NamedTuple):
    """As much of an entry as the rules need."""

    id: int
    names_id: int
    reading: RowCells
    doubts: list[Doubt]


class Touched(NamedTuple):
    kind: Kind
    names_id: int
    earliest: int | None  # the position; None if a row has none, or was voided
    is_pending: bool


e, v = entries.c, voids.c
_HEAD = select(*(changes.c[name] for name in Head._fields)).order_by(changes.c.id.desc()).limit(1)
_VOID = and_(v.entry_id == e.id, v.id <= bindparam("last_void"))
_IS_LIVE = and_(e.id <= bindparam("last_entry"), ~exists().where(_VOID))
_OF_PLACES = e.names_id.in_(bindparam("ids", expanding=True))
_LIVE = select(e.id, e.names_id, e.reading, e.doubts).where(_IS_LIVE)
_LIVE_AT = _LIVE.where(_OF_PLACES)
_LIVE_AFTER = _LIVE_AT.where(e.position > bindparam("after"))
_GAS_AT_FACES = _LIVE.where(GAS_AT_FACES, e.id > bindparam("since")).order_by(e.id)
_ENTRIES = select(entries, v.id.label("void"), v.successor_id).outerjoin(voids, _VOID)
_NEAR = union_all(  # as an OR would not use the index
    _ENTRIES.where(_OF_PLACES, e.position.is_(None)),
    _ENTRIES.where(_OF_PLACES, e.position.between(bindparam("first"), bindparam("last"))),
)
_EXTENT = (
    select(e.names_id, func.count(), func.max(e.id))
    .where(_OF_PLACES, _IS_LIVE, func.coalesce(e.position, LOWEST) <= bindparam("last"))
    .group_by(e.names_id)
)
_TIME_OF = select(changes.c.at).where(changes.c.id == bindparam("id"))
_ADDED = (
    select(e.kind, e.names_id, func.min(func.coalesce(e.position, LOWEST)), func.count(e.doubts))
    .where(e.id > bindparam("since"), e.id <= bindparam("last_entry"))
    .group_by(e.kind, e.names_id)
)


class Snapshot:
    def __init__(self, connection: Connection, at: str | None = None) -> None:
        self.connection, self.at = connection, at
        found = connection.execute(_HEAD.where(changes.c.at <= at) if at else _HEAD).first()
        self.head = Head(*found or ())

    def _rows(self, query: Executable, **values: object) -> Any:
        ends = {"last_entry": self.head.last_entry, "last_void": self.head.last_void}
        return self.connection.execute(query, ends | values).all()

    def _rows_at(self, query: Executable, wanted: Collection[int], **values: object) -> list[Any]:
        ids = list(wanted)
        some = (ids[at : at + AT_A_TIME] for at in range(0, len(ids), AT_A_TIME))
        found = [row for each in some for row in self._rows(query, ids=each, **values)]
        return sorted(found, key=lambda row: row[0])

    def follows(self, earlier: Head) -> bool:
        """It does not if a backup was put back."""
        if earlier in (self.head, Head()):
            return True
        return self.connection.scalar(_TIME_OF, {"id": earlier.id}) == earlier.at

    def configuration(self) -> Configuration:
        def readings(kind: Kind) -> list[RowCells]:
            return [row.reading for row in self.of_kind(kind) if not row.doubts]

        in_force = select(limits).order_by(limits.c.since)
        in_force = in_force.where(limits.c.since <= self.at) if self.at else in_force
        return Configuration(
            self.head.configured_at,
            {k.digest: User(k.name, KeyRole(k.role)) for k in self.keys_in_use()},
            readings(ANSWERS),
            readings(PLACES),
            {n: (t, Limits(**orjson.loads(x))) for n, t, x in self.connection.execute(in_force)},
        )

    def keys_in_use(self) -> Any:
        return self._rows(select(keys).where(keys.c.removed_at.is_(None)).order_by(keys.c.added_at))

    def spellings(self, *, live: bool, after: int = 0) -> dict[Kind, dict[int, RowCells]]:
        """Each kind's places, as they were typed."""
        query, found = select(names), defaultdict[Kind, dict[int, RowCells]](dict)
        if live:
            query = query.where(exists().where(e.names_id == names.c.id, _IS_LIVE))
        for at, kind, text in self._rows(query.where(names.c.id > after).order_by(names.c.id)):
            found[STORED_KINDS[kind]][at] = orjson.loads(text)
        return found

    def of_kind(self, kind: Kind) -> list[Stored]:
        return _stored(self._rows(_LIVE.where(e.kind == kind.name).order_by(e.id)))

    def gas_at_faces(self, since: int = 0) -> list[Stored]:
        """The entries after that one which state an outburst, a precursor or the seam's gas."""
        return _stored(self._rows(_GAS_AT_FACES, since=since))

    def of_places(self, places: Collection[int], after: int | None = None) -> list[Stored]:
        query = _LIVE_AT if after is None else _LIVE_AFTER
        return _stored(self._rows_at(query, places, after=after))

    def extent(self, places: Collection[int], last: int) -> list[tuple[int, ...]]:
        """The count and last id of each place's rows up to a position. Any entry or void there
        changes one of the two."""
        return list(map(tuple, self._rows_at(_EXTENT, places, last=last)))

    def near(self, places: Collection[int], positions: Collection[int]) -> list[Entry]:
        """Void or not: those within these positions, and those with none."""
        ends = {"first": min(positions, default=0), "last": max(positions, default=LOWEST)}
        return list(map(_entry, self._rows_at(_NEAR, places, **ends)))

    def entries(self, ids: Collection[int]) -> list[Entry]:
        query = _ENTRIES.where(e.id.in_(bindparam("ids", expanding=True)))
        return list(map(_entry, self._rows_at(query, ids)))

    def pending(self) -> list[Entry]:
        query = _ENTRIES.where(e.doubts.is_not(None), v.id.is_(None))
        return list(map(_entry, self._rows(query.where(e.id <= self.head.last_entry))))

    def pending_of(self, kind: Kind) -> list[Stored]:
        found = (each for each in self.pending() if each.kind == kind.name)
        return [Stored(each.id, each.names_id, each.reading, each.doubts) for each in found]

    def places_within(self, first: int, last: int) -> set[int]:
        """With a row of those days, or one that has no day."""
        undated = or_(e.position.is_(None), e.reading.not_like('%"date":%'))
        within = or_(e.position.between(first, last), undated)
        query = select(names.c.id).where(exists().where(e.names_id == names.c.id, _IS_LIVE, within))
        return {at for (at,) in self._rows(query)}

    def touched_since(self, earlier: Head) -> Iterator[Touched]:
        for kind, place, first, doubts in self._rows(_ADDED, since=earlier.last_entry):
            yield Touched(STORED_KINDS[kind], place, None if first == LOWEST else first, doubts > 0)
        if self.head.last_void > earlier.last_void:
            voided = select(e.kind, e.names_id).join(voids, _VOID).where(v.id > earlier.last_void)
            for kind, place in self._rows(voided.distinct()):
                yield Touched(STORED_KINDS[kind], place, None, True)

    def has_new_evidence(self, earlier: Head) -> bool:
        """Whether anything since then may bear on what a model clears."""
        touched = list(self.touched_since(earlier)) if self.head != earlier else []
        at_faces = [each for each in touched if each.kind is FACES]
        return (
            any(each.kind in EVIDENCE_KINDS for each in touched)
            or any(each.is_pending for each in at_faces)
            or bool(at_faces and self.gas_at_faces(earlier.last_entry))
        )

    def page(self, kind: Kind, after: int, count: int, *, newest: bool) -> list[tuple[Entry, Any]]:
        """Each entry, with who entered it and when, and the same of its void."""
        made, ended = changes.alias(), changes.alias()
        query = (
            _ENTRIES.add_columns(made.c.by, made.c.at, v.reason)
            .add_columns(ended.c.by.label("voided_by"), ended.c.at.label("voided_at"))
            .join(made, made.c.id == e.change_id)
            .outerjoin(ended, ended.c.id == v.change_id)
            .where(e.kind == kind.name, e.id <= self.head.last_entry)
            .where(e.id < after if newest and after else e.id > after)
            .order_by(e.id.desc() if newest else e.id)
        )
        return [(_entry(row), row) for row in self._rows(query.limit(count))]


def _stored(rows: list[Any]) -> list[Stored]:
    return [Stored(a, b, orjson.loads(reading), doubts_from(d)) for a, b, reading, d in rows]


def _entry(row: Any) -> Entry:
    at, _, kind, place, _, source, line, cells, reading, doubts, void, successor = row[:12]
    return Entry(
        orjson.loads(cells), orjson.loads(reading), doubts_from(doubts), source, line,
        id=at, kind=kind, names_id=place, is_void=void is not None, successor=successor,
    )  # fmt: skip
