"""Connections to the record. All that differs between SQLite and PostgreSQL is here."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, make_url
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from firedamp.files import make_folder, sync_folder
from firedamp.record.location import Location
from firedamp.record.schema import FORMAT, metadata
from firedamp_models.messages import FiredampError

WAIT_SECONDS = 60  # for another writer
CONNECT_SECONDS = 4
WRITERS_LOCK = 0x46495245  # any number that no other program locks in this database
UNREADABLE, UNWRITABLE = "record_unreadable", "record_unwritable"


class Database:
    def __init__(self, location: Location) -> None:
        self.location, self._turn = location, Lock()
        self._engine = _sqlite(location.path) if location.path else _postgresql(location)
        self._is_made = False  # once it has been seen, a missing record is a fault
        self._file: tuple[int, int, int] | None = None

    @contextmanager
    def reading(self, *, as_one: bool = False) -> Iterator[Connection]:
        """A record that has not been made reads as an empty one. `as_one` sees no later commit."""
        with self._failing_as(UNREADABLE), self._connect() as connection:
            if as_one:
                isolated = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
                connection.exec_driver_sql("BEGIN" if self.location.path else isolated)
            yield connection

    @contextmanager
    def writing(self, *, dry_run: bool = False) -> Iterator[Connection]:
        """One writer at a time. What it wrote is on disk when this ends, or is not there at all."""
        with self._failing_as(UNWRITABLE):
            if not (dry_run or self.exists()):
                self._migrate()
            with self._connect() as connection, self._alone(connection):
                yield connection
                if not dry_run:
                    connection.commit()

    def exists(self) -> bool:
        """An older format is brought up to date."""
        with self._failing_as(UNREADABLE):
            if not self._is_made and self.location.may_exist:
                with self._engine.connect() as connection:
                    found = _format(connection)
                if found not in (None, FORMAT):
                    self._migrate()
                self._is_made = found is not None
            if self._is_made and self.location.path:
                self._check_file(self.location.path)
            return self._is_made

    def close(self) -> None:
        self._engine.dispose()

    def _connect(self) -> Connection:
        if self.exists():
            return self._engine.connect()
        connection = _sqlite(None).connect()
        metadata.create_all(connection)
        return connection

    def _check_file(self, path: Path) -> None:
        """An open connection would go on answering from a file that was deleted or damaged."""
        status = path.stat()
        if (file := (status.st_ino, status.st_size, status.st_mtime_ns)) != self._file:
            with closing(sqlite3.connect(path, WAIT_SECONDS)) as fresh:
                fresh.execute("SELECT * FROM alembic_version, changes LIMIT 1").fetchall()
            if self._file and (file[0] != self._file[0] or file[1] < self._file[1]):
                self._engine.dispose()
            self._file = file

    @contextmanager
    def _alone(self, connection: Connection) -> Iterator[None]:
        # SQLite's waiting writers only poll, so those of one process queue here instead.
        if not self._turn.acquire(timeout=WAIT_SECONDS):
            raise FiredampError("busy")
        try:
            connection.exec_driver_sql(
                "BEGIN IMMEDIATE"
                if connection.dialect.name == "sqlite"
                else f"SET LOCAL lock_timeout = '{WAIT_SECONDS}s';"
                f"SET LOCAL synchronous_commit = on; SELECT pg_advisory_xact_lock({WRITERS_LOCK})"
            )
            yield
        finally:
            self._turn.release()

    def _migrate(self) -> None:
        from alembic import command  # slow to import, and seldom needed
        from alembic.config import Config
        from alembic.util import CommandError

        config = Config()
        config.set_main_option("script_location", "firedamp.record:migrations")
        if path := self.location.path:
            _make_file(path)
        with self._engine.connect() as connection, self._alone(connection):
            config.attributes["connection"] = connection
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise FiredampError("record_too_new") from error
            connection.commit()

    @contextmanager
    def _failing_as(self, code: str) -> Iterator[None]:
        try:
            yield
        except (SQLAlchemyError, sqlite3.Error, OSError) as error:
            # SQLAlchemy's own words would repeat the statement and its values.
            cause = error.orig if isinstance(error, DBAPIError) else error
            said = getattr(cause, "strerror", None) or str(cause).partition("\n")[0]
            raise FiredampError(code, cause=said) from error


def _format(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def _make_file(path: Path) -> None:
    from filelock import FileLock

    make_folder(path.parent)
    # Of two processes that turn on the write-ahead log at once, one would fail without waiting.
    with FileLock(f"{path}.lock"), closing(sqlite3.connect(path, WAIT_SECONDS)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
    sync_folder(path.parent)


def _sqlite(path: Path | None) -> Engine:
    """With no path, in memory. The driver is told to begin no transaction of its own."""
    engine = create_engine(
        URL.create("sqlite", database=str(path or ":memory:")),
        connect_args={"isolation_level": None, "timeout": WAIT_SECONDS},
        **({"max_overflow": -1, "pool_use_lifo": True} if path else {}),
    )

    @event.listens_for(engine, "connect")
    def set_up(connection: Any, _: object) -> None:
        connection.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")

    return engine


def _postgresql(location: Location) -> Engine:
    waits = {"connect_timeout": CONNECT_SECONDS, "tcp_user_timeout": 1000 * WAIT_SECONDS}
    try:
        return create_engine(
            make_url(location.url or ""),
            connect_args={"client_encoding": "utf8", **waits},
            isolation_level="READ COMMITTED",  # so that a writer sees what the last one wrote
            pool_pre_ping=True,
            max_overflow=-1,
        )
    except ImportError as error:
        raise FiredampError("no_postgresql_driver") from error
    except (SQLAlchemyError, ValueError):
        raise FiredampError("bad_record_url") from None  # the error would repeat the password
