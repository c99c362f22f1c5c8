"""One change to the record, while its writer has the turn."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime, timedelta

import orjson
from sqlalchemy import Connection, insert, select

from firedamp import input_limits
from firedamp.record import clock, schema
from firedamp.record.directory import Directory, Spelling, names_of, spelling_of
from firedamp.record.keys import KeyRole, digest_of, new_key
from firedamp.record.kinds import ANSWERS, PLACES, Kind
from firedamp.record.rows import Entry, Row, to_json
from firedamp.record.snapshot import Head, Snapshot
from firedamp_models.domain.limits import Limits
from firedamp_models.messages import FiredampError

TICK = timedelta(microseconds=1)
ROWS_AT_A_TIME = 5000
_ADD_ENTRY, _ADD_CHANGE, _ADD_NAMES = map(insert, (schema.entries, schema.changes, schema.names))


class Change(Snapshot):
    """It reads what it has written."""

    directory: Directory

    def __init__(self, connection: Connection, by: str) -> None:
        super().__init__(connection)
        self.by, self.before, time = by, self.head, clock.now()
        self.voided: dict[Entry, int | None] = {}  # each with its successor
        if self.before.at:  # a clock may be set back, and another server's may lag
            time = max(time, datetime.fromisoformat(self.before.at) + TICK)
        self.head = self.before._replace(id=self.before.id + 1, at=clock.stored(time))

    def follows(self, earlier: Head) -> bool:
        return earlier == self.before or super().follows(earlier)

    def take_up(self, directory: Directory) -> None:
        """It may lack the latest spellings."""
        self.directory = directory
        if len(directory.ids) < self.head.last_names:
            for kind, spellings in self.spellings(live=False, after=len(directory.ids)).items():
                for at, names in spellings.items():
                    directory.add(kind, spelling_of(kind, names), at)

    def finish(self) -> Head:
        if self.head[2:] == self.before[2:]:  # nothing was written
            self.head = self.before
        else:  # nobody knew of a long import while it ran
            self.head = self.head._replace(at=max(self.head.at, clock.stored(clock.now())))
            self.connection.execute(_ADD_CHANGE, self.head._asdict() | {"by": self.by})
        return self.head

    def _configure(self) -> None:
        self.head = self.head._replace(configured_at=self.head.at)

    def add(self, kind: Kind, rows: Sequence[Row]) -> range:
        """Returns the new ids."""
        ids = range(self.head.last_entry + 1, self.head.last_entry + 1 + len(rows))
        spellings = [spelling_of(kind, row.reading) for row in rows]
        input_limits.check_places(
            sum((kind, each) not in self.directory.ids for each in set(spellings))
        )
        places = [self._id_of(kind, spelling) for spelling in spellings]
        for start in range(0, len(rows), ROWS_AT_A_TIME):
            some = slice(start, start + ROWS_AT_A_TIME)
            values = [
                {
                    "id": at,
                    "change_id": self.head.id,
                    "kind": kind.name,
                    "names_id": place,
                    "position": row.position,
                    "source": row.source,
                    "line": row.line,
                    "cells": to_json(row.cells),
                    "reading": to_json(row.reading),
                    "doubts": to_json(row.doubts) if row.doubts else None,
                }
                for at, place, row in zip(ids[some], places[some], rows[some], strict=True)
            ]
            self.connection.execute(_ADD_ENTRY, values)
        self.head = self.head._replace(last_entry=ids.stop - 1)
        if rows and kind in (PLACES, ANSWERS):
            self._configure()
        return ids

    def _id_of(self, kind: Kind, spelling: Spelling) -> int:
        if not (at := self.directory.ids.get((kind, spelling))):
            at, names = self.head.last_names + 1, to_json(names_of(kind, spelling))
            self.connection.execute(_ADD_NAMES, {"id": at, "kind": kind.name, "names": names})
            self.directory.add(kind, spelling, at)
            self.head = self.head._replace(last_names=at)
        return at

    def void(self, successors: Mapping[Entry, int | None], reason: str) -> None:
        values = [
            {"id": at, "change_id": self.head.id, "entry_id": entry.id, "reason": reason}
            | {"successor_id": successor}
            for at, (entry, successor) in enumerate(successors.items(), self.head.last_void + 1)
        ]
        if values:
            self.voided |= successors
            self.connection.execute(schema.voids.insert(), values)
            self.head = self.head._replace(last_void=self.head.last_void + len(values))
        if any(entry.kind in (PLACES.name, ANSWERS.name) for entry in successors):
            self._configure()

    def earlier_request(self, key: str, digest: str) -> list[int] | None:
        """The entries that a request with this key gave, if there was one."""
        table = schema.requests
        found = self.connection.execute(select(table).where(table.c.key == key)).first()
        if found and found.digest != digest:
            raise FiredampError("idempotency_key_reused")
        return orjson.loads(found.entries) if found else None

    def note_request(self, key: str, digest: str, ids: Sequence[int]) -> None:
        values = {"key": key, "digest": digest, "entries": to_json(ids)}
        self.connection.execute(schema.requests.insert(), values)

    def note_limits(self, name: str, limits: Limits, since: str) -> None:
        values = {"name": name, "since": since, "limits": to_json(asdict(limits))}
        self.connection.execute(schema.limits.insert(), values)
        self._configure()

    def add_key(self, name: str, role: KeyRole) -> str:
        if any(each.name == name for each in self.keys_in_use()):
            raise FiredampError("key_exists", name=name)
        key = new_key()
        values = {"digest": digest_of(key.encode()), "name": name, "role": role.value}
        self.connection.execute(schema.keys.insert(), values | {"added_at": self.head.at})
        self._configure()
        return key

    def remove_key(self, name: str) -> None:
        held = schema.keys.update().where(schema.keys.c.name == name)
        held = held.where(schema.keys.c.removed_at.is_(None))
        if not self.connection.execute(held.values(removed_at=self.head.at)).rowcount:
            raise FiredampError("unknown_key", name=name)
        self._configure()
