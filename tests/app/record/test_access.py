"""Keys and roles, and a service that goes on without its record."""

import os
import re
import socket
import subprocess
import sys
from pathlib import Path
from threading import Event

import httpx
import pytest

from firedamp.record.record import Record
from tests.app.record.support import CLEAR, DANGER, as_csv, cleared, prediction
from tests.support import QUIET, command, server, wait_until

ROLES = ("reader", "technician", "engineer")


def key_for(firedamp, role):
    run = firedamp("keys", "add", f"{role} 张", "--role", role)
    assert re.fullmatch(r"\w+\n", run.out)
    return run.out.strip()


def test_each_role_may_do_what_is_its_own_and_no_more(mine, firedamp):
    keys = ["", "wrong", "fd_wrong", *(key_for(firedamp, role) for role in ROLES)]
    rows, file = {"json": {"rows": cleared()}}, {"files": {"file": as_csv(cleared())}}
    mine.send("face", prediction(1, "2244", 备注="煤体发软"), 202)
    for least, method, path, body in [
        *(
            (0, "GET", path, {})
            for path in ("/board", "/board?at=2025-01-01", "/board/face?face=2244")
        ),
        *((0, "GET", path, {}) for path in ("/record/face", "/record/places?format=csv")),
        (1, "POST", "/record/face", rows),
        (1, "POST", "/record/face/file?dry_run=true", file),
        (2, "POST", "/record/face?same=1=2", rows),
        (2, "POST", "/record/face/file", file | {"data": {"ignore": "k1"}}),
        (2, "POST", "/record/places", {"json": {"rows": [{"face": "1121"}]}}),
        (2, "POST", "/record/entries/1/settle", {"json": {"ignore": "煤体发软"}}),
        (0, "GET", "/record/names", {}),
        (1, "POST", "/record/face/inspect", file),
        (2, "POST", "/record/entries/3/correct", {"json": {"cells": {"k1": 0.3}, "reason": "x"}}),
        (2, "POST", "/record/entries/2/void", {"json": {"reason": "A slip"}}),
    ]:
        replies = [
            mine.client.request(method, path, headers={"X-API-Key": key}, **body) for key in keys
        ]
        found = [reply.is_success or reply.status_code for reply in replies]
        assert found == [401] * 3 + [403] * least + [True] * (3 - least), path
    assert mine.entries("face")[3]["entered_by"] == "technician 张"


def test_a_key_is_stored_hashed_and_is_refused_once_it_is_removed(mine, firedamp, record):
    key = {"X-API-Key": key_for(firedamp, "technician")}
    assert firedamp("keys", "add", "technician 张", "--role", "reader").code == 2
    assert re.fullmatch(r"technician 张 +technician +\S+\n", firedamp("keys", "list").out)
    firedamp("record", "backup", "copy.sqlite")
    assert key["X-API-Key"][3:].encode() not in Path("copy.sqlite").read_bytes()
    for method, path in (("GET", "/board"), ("POST", "/record/face"), ("GET", "/record/face")):
        assert mine.client.request(method, path, headers=key, json={"rows": cleared()}).is_success
        assert [firedamp("keys", "remove", "technician 张").code for _ in range(2)] == [0, 2]
        assert mine.client.request(method, path, headers=key, json={"rows": []}).status_code == 401
        key = {"X-API-Key": key_for(firedamp, "technician")}


def test_the_released_key_only_reads_and_named_keys_open_the_released_routes(connect, firedamp):
    client, named = connect(api_key="released"), key_for(firedamp, "reader")

    def statuses(key):
        client.headers = {"Authorization": f"Bearer {key}"}
        replies = (
            client.post("/predict/outburst", json=QUIET),
            client.get("/board"),
            client.post("/record/face", json={"rows": cleared()}),
        )
        return [reply.status_code for reply in replies]

    assert statuses("released") == statuses(named) == [200, 200, 403]
    firedamp("keys", "remove", "reader 张")
    assert statuses(named) == statuses("") == [401, 401, 401]


def test_the_record_needs_a_key_where_nothing_else_does(connect, firedamp):
    key_for(firedamp, "engineer")
    client = connect(no_auth=True)
    assert client.post("/predict/outburst", json=QUIET).status_code == 200
    assert client.get("/board").status_code == 401
    assert client.post("/record/face", json={"rows": cleared()}).status_code == 401


def test_predictions_go_on_and_the_board_fails_while_the_record_hangs(
    connect, firedamp, monkeypatch
):
    client, over = connect(api_key="released"), Event()
    client.headers["X-API-Key"] = key_for(firedamp, "reader")
    assert client.get("/board").status_code == 200
    monkeypatch.setattr("firedamp.api.record_service.ANSWER_SECONDS", 0.05)
    monkeypatch.setattr(Record, "latest", lambda _: over.wait(60))
    try:
        assert {client.get("/board").status_code for _ in range(6)} == {503}
        assert client.post("/predict/outburst", json=QUIET).status_code == 200
        assert (
            client.post("/predict/outburst/file", files={"file": as_csv([QUIET])}).status_code
            == 200
        )
    finally:
        over.set()


def test_where_nothing_can_be_written_writes_are_refused_clearly(serving, firedamp):
    Path("a-file").touch()
    Path("a.csv").write_bytes(as_csv(cleared()))
    assert (
        serving("a-file/r.sqlite").send("face", cleared(), 503)["error"]["code"]
        == "record_unwritable"
    )
    run = firedamp("record", "import", "face", "a.csv", "--record", "a-file/r.sqlite")
    assert run.code == 2 and "cannot be written" in run.err


def test_with_no_record_no_database_library_is_loaded_and_nothing_is_made():
    code = """
import sys
from fastapi.testclient import TestClient
import firedamp.cli
from firedamp.api import create_app
client = TestClient(create_app(), headers={"X-API-Key": "released"})
client.post("/predict/outburst", json={"firmness": 1}).raise_for_status()
client.post("/assess/face", json={"rows": [{"k1": 0.2}]}).raise_for_status()
for path in ("/board", "/metrics", "/health/ready", "/openapi.json"):
    client.get(path).raise_for_status()
assert client.get("/board", headers={"X-API-Key": "fd_unknown"}).status_code == 401
print({"sqlalchemy", "alembic", "psycopg", "sqlite3"} & set(sys.modules))
"""
    environment = os.environ | {"FIREDAMP_API_KEY": "released"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment) == b"set()\n"
    assert not list(Path().iterdir())


@pytest.mark.skipif(os.name == "nt", reason="it needs a pseudo-terminal")
def test_a_terminal_gets_a_link_whose_key_works_on_every_worker_and_is_never_logged():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    screen, terminal = os.openpty()
    with Path("log").open("wb") as log:
        arguments = command("serve", "--port", port, "--workers", 2, "--audit-log", "audit")
        process = subprocess.Popen(arguments, stdout=terminal, stderr=log)
    os.close(terminal)
    try:
        with os.fdopen(screen) as shown:
            address, key = next(line for line in shown if "#key=" in line).strip().split("/#key=")
        wait_until(lambda: Path("log").read_text().count("startup complete") == 2)
        headers = {"X-API-Key": key, "Connection": "close"}  # so that both workers are asked
        with httpx.Client(base_url=address, headers=headers, trust_env=False, timeout=60) as client:
            for rows, verdict in ((cleared(), CLEAR), (prediction(3, k1=0.6), DANGER)):
                assert client.post("/record/face", json={"rows": rows}).status_code == 201
                polls = (client.get("/board").json()["faces"][0] for _ in range(12))
                assert {face["verdict"] for face in polls} == {verdict}
    finally:
        process.terminate()
        process.wait(40)
    assert not any(
        key.encode() in path.read_bytes() for path in Path().rglob("*") if path.is_file()
    )


def test_with_no_terminal_there_is_no_key(capfd):
    with server():
        assert "key=" not in capfd.readouterr().out
