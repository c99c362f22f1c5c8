import secrets

import psycopg
import pytest
from sqlalchemy import make_url

from benchmarks.record import POSTGRESQL, new_database
from firedamp.api.record_service import RecordService
from firedamp.api.record_watch import RecordWatch
from firedamp.record.keys import digest_of
from firedamp.settings import Settings
from firedamp.store.registry import ModelRegistry
from firedamp.store.versions import Store
from tests.app.record.support import Mine

KEY = "fd_of_the_terminal"
needs_postgresql = pytest.mark.skipif(not POSTGRESQL, reason="TEST_POSTGRESQL names no server")


@pytest.fixture(scope="session")
def database():
    """A database's URL, and a connection to it. Making and dropping one waits for the disk."""
    with new_database() as url, psycopg.connect(url, autocommit=True) as connection:
        yield make_url(url), connection


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=needs_postgresql)])
def record(request, tmp_path, monkeypatch):
    """Where it is: a new file, or an empty schema. Commands find it there too."""
    if request.param == "sqlite":
        monkeypatch.setenv("FIREDAMP_RECORD", place := str(tmp_path / "kept/mine.sqlite"))
        yield place
        return
    url, connection = request.getfixturevalue("database")
    connection.execute(f"CREATE SCHEMA {(schema := f'test_{secrets.token_hex(6)}')}")
    url = url.update_query_dict({"options": f"-csearch_path={schema}"})
    monkeypatch.setenv("FIREDAMP_RECORD", place := url.render_as_string(hide_password=False))
    yield place
    connection.execute(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database()"
        " AND pid <> pg_backend_pid() AND backend_type = 'client backend'"
    )


@pytest.fixture
def empty_store(tmp_path):
    (tmp_path / "limits").mkdir()
    return tmp_path / "limits"


@pytest.fixture(scope="session")
def one_app(connect_to):
    return connect_to(None)


@pytest.fixture
def serving(one_app, empty_store):
    """Gives the one app another record and store, as making an app takes most of a second."""
    service = one_app.app.state.service

    def close():
        if service.record._record:
            service.record._record.close()

    def serving(record):
        close()
        settings = Settings(record=record, terminal_key_digest=digest_of(KEY.encode()))
        service.record, service.registry = (
            RecordService(settings),
            ModelRegistry(Store(empty_store)),
        )
        service.watch = RecordWatch(service.record, service.registry)
        one_app.headers = {"X-API-Key": KEY}
        return Mine(one_app)

    yield serving
    close()


@pytest.fixture
def mine(serving, record):
    return serving(record)
