"""A copy of the whole record, as it stood at one moment."""

import secrets
from contextlib import closing
from pathlib import Path

from sqlalchemy import select

from firedamp.files import rename_durably
from firedamp.record.database import Database
from firedamp.record.location import Location
from firedamp.record.schema import changes, metadata
from firedamp_models.messages import FiredampError

ROWS_AT_A_TIME = 5000


def back_up(database: Database, target: Location) -> None:
    """To a SQLite file, which appears whole, or into an empty PostgreSQL database."""
    if not database.exists():
        raise FiredampError("no_record", path=str(database.location))
    if not target.path:
        _copy(database, target)
        return
    path = target.path.resolve()
    own = database.location.path and database.location.path.resolve()
    if own and str(path) in (f"{own}{end}" for end in ("", "-wal", "-shm")):
        raise FiredampError("overwrites_input", path=str(path))
    if Path(f"{path}-wal").exists():  # its log would be played into the new file
        raise FiredampError("record_in_use", path=str(path))
    draft = path.with_name(f".draft-{secrets.token_hex(6)}")
    try:
        _copy(database, Location(draft))
        if Path(f"{draft}-wal").exists():  # for want of room, it could not be folded in
            raise FiredampError("backup_incomplete", path=str(path))
        draft.chmod((path if path.exists() else own or draft).stat().st_mode)
        rename_durably(draft, path)
    finally:
        for each in draft.parent.glob(f"{draft.name}*"):
            each.unlink()


def _copy(database: Database, target: Location) -> None:
    with (
        closing(Database(target)) as copy,
        database.reading(as_one=True) as source,
        copy.writing() as connection,
    ):
        if connection.execute(select(changes).limit(1)).first():
            raise FiredampError("record_in_use", path=str(target))
        for table in metadata.sorted_tables:
            rows = source.execute(select(table).execution_options(yield_per=ROWS_AT_A_TIME))
            for some in rows.mappings().partitions():
                connection.execute(table.insert(), list(map(dict, some)))
