import json
import logging
import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from benchmarks.examples import example_posts, schemathesis
from firedamp.logs import JsonLines
from firedamp.questions.run import Run
from firedamp.record.keys import digest_of
from tests.support import LEAN, QUIET, server, wait_until

PRIVATE = ["/models", "/models/outburst", "/models/outburst/report", "/metrics"]
PUBLIC = [
    "/",
    "/docs",
    "/openapi.json",
    "/fields",
    "/static/main.js",
    "/health/live",
    "/health/ready",
]
REMOTE = "192.0.2.7"  # only a label in the test's own request scope


def statuses(client, **headers):
    found = {client.get(path, headers=headers).status_code for path in PRIVATE}
    return found | {client.post("/predict/outburst", json=QUIET, headers=headers).status_code}


def test_with_a_key_only_health_and_pages_are_open(connect):
    client = connect(api_key="s3cret", no_auth=True)
    assert statuses(client) == statuses(client, **{"X-API-Key": "s3cre"}) == {401}
    assert statuses(client, **{"X-API-Key": "s3cret"}) == {200}
    assert statuses(client, Authorization="Bearer s3cret") == {200}
    assert {client.get(path).status_code for path in PUBLIC} == {200}
    assert "roof" not in client.get("/openapi.json").text


@pytest.mark.parametrize(
    ("peer", "headers", "status"),
    [
        ("127.0.0.1", {"Host": "127.0.0.1:8000"}, 200),
        ("::1", {"Host": "[::1]:8000"}, 200),
        (REMOTE, {}, 403),
        (REMOTE, {"X-Forwarded-For": "127.0.0.1"}, 403),
        ("127.0.0.1", {"Host": "localhost.example"}, 403),
        ("127.0.0.1", {"X-Forwarded-For": "127.0.0.1"}, 403),
        ("127.0.0.1", {"Forwarded": "for=unknown"}, 403),
        ("127.0.0.1", {"X-Real-IP": REMOTE}, 403),
    ],
)
def test_without_a_key_trained_models_are_local(connect, peer, headers, status):
    assert statuses(connect(peer), **headers) == {status}


def test_demos_and_no_auth_are_open_to_all(connect):
    assert (
        statuses(connect(REMOTE, models=None)) == statuses(connect(REMOTE, no_auth=True)) == {200}
    )


def test_an_empty_key_is_no_key(connect, monkeypatch):
    monkeypatch.setenv("FIREDAMP_API_KEY", "")
    assert statuses(connect(REMOTE), **{"X-API-Key": ""}) == {403}


def test_metrics_count_rows(client):
    rows = [LEAN, LEAN | {"depth_m": 2000}, {"depth_m": 850}, {"depth_m": -1}]
    client.post("/predict/gas-content/batch", json={"rows": rows})
    lines = [line.rsplit(" ", 1) for line in client.get("/metrics").text.splitlines()]
    counts, labels = dict(lines), 'model="default",task="gas-content"'
    assert counts[f'firedamp_predictions_total{{{labels},verdict="above"}}'] == "2.0"
    assert counts[f"firedamp_imputed_total{{{labels}}}"] == "1.0"
    assert counts[f"firedamp_out_of_domain_total{{{labels}}}"] == "1.0"
    timed = 'firedamp_request_seconds_count{route="/predict/gas-content/batch",status="200"}'
    assert counts[timed] == "1.0"


def test_a_failure_is_logged_as_json_under_the_requests_id(client, monkeypatch, caplog):
    monkeypatch.setattr(Run, "ask", lambda *_: 1 / 0)
    with caplog.at_level(logging.INFO, "firedamp"):
        response = client.post("/predict/outburst", json=QUIET, headers={"X-Request-ID": "r-1"})
    failure, request = (json.loads(JsonLines().format(record)) for record in caplog.records)
    assert response.json()["error"]["code"] == "internal_error"
    assert (
        response.headers["X-Request-ID"] == failure["request_id"] == request["request_id"] == "r-1"
    )
    assert "ZeroDivisionError" in failure["traceback"]
    assert " " not in client.get("/", headers={"X-Request-ID": "a b"}).headers["X-Request-ID"]


def test_every_form_of_prediction_is_audited(connect, tmp_path):
    log = tmp_path / "audit.jsonl"
    log.write_text('{"torn')
    client = connect(audit_log=log)
    reply = client.post("/predict/outburst", json=QUIET | {"id": "a\nb"}).json()
    client.post("/predict/outburst/batch", json={"rows": [{"firmness": -1}, QUIET | {"id": "row"}]})
    client.post("/predict/outburst/batch", json={"columns": {"id": ["column"], "firmness": [1]}})
    client.post("/predict/outburst/file", files={"file": b"id,gas pressure\nfile,>2\n"})
    client.post("/impute/outburst", json=QUIET)
    lines = [json.loads(line) for line in log.read_text().splitlines()[1:]]
    assert [line["id"] for line in lines] == ["a\nb", "row", "column", "file"]
    assert (lines[0]["inputs"], lines[0]["result"]) == (QUIET, reply)
    assert (lines[0]["model"]["version"], lines[0]["limits"]["gas_pressure_mpa"]) == ("v1", 0.74)
    assert (lines[3]["heeded"], lines[3]["result"]["verdict"]) == (
        {"gas_pressure_mpa": 2},
        "danger",
    )


def test_no_answer_without_its_audit_line(connect, tmp_path):
    client = connect(audit_log=tmp_path / "gone" / "audit.jsonl")
    for route, body in (("", QUIET), ("/batch", {"rows": [QUIET]})):
        response = client.post(f"/predict/outburst{route}", json=body)
        assert (response.status_code, response.json()["error"]["code"]) == (503, "audit_failed")


def test_every_answer_given_before_a_kill_is_in_the_audit_log(shared_store, tmp_path):
    log, answered = tmp_path / "audit.jsonl", []
    with (
        server("--models", shared_store, "--audit-log", log) as client,
        ThreadPoolExecutor(4) as pool,
    ):

        def ask(number):
            answered.append(
                client.post("/predict/outburst", json=QUIET | {"id": number}).json()["id"]
            )

        jobs = [pool.submit(ask, number) for number in range(2000)]
        wait_until(lambda: len(answered) > 100)
        client.process.kill()
        pool.shutdown(cancel_futures=True)
    assert any(not j.cancelled() and isinstance(j.exception(), httpx.TransportError) for j in jobs)
    assert set(answered) <= {json.loads(line)["id"] for line in log.read_text().splitlines()}


@pytest.mark.parametrize("demo", [True, False])
def test_every_openapi_example_works(connect, full_store, demo):
    key = "fd_of_an_engineer"
    client = connect(
        models=None if demo else full_store, terminal_key_digest=digest_of(key.encode())
    )
    client.headers["X-API-Key"], tried = key, 0
    for path, body in example_posts(client.get("/openapi.json").json()):
        if "{entry}" in path:  # it needs one to act on
            row = {"face": str(2000 + tried), "k1": 0.2 if "correct" in path else f"see {tried}"}
            (entry,) = client.post("/record/face", json={"rows": [row]}).json()["ids"]
            path = path.format(entry=entry)
        response = client.post(path, **body)
        assert response.status_code in (200, 201), response.text
        assert '"error":{' not in response.text
        tried += 1
    assert tried >= 25


def test_the_api_docs_fetch_nothing_from_elsewhere(client):
    page = client.get("/docs").text
    assert not re.search(r"https?://", page)
    assert {client.get(url).status_code for url in re.findall(r'(?:src|href)="(.*?)"', page)} == {
        200
    }


def test_schemathesis_finds_no_server_error_and_no_schema_violation(full_store, firedamp):
    key = firedamp("keys", "add", "fuzzer", "--role", "engineer").out.strip()
    options = ("--models", full_store, "--audit-log", "audit.jsonl")
    with server(*options, FIREDAMP_API_KEY="another") as client:
        # The soak fuzzes the routes that change the store, which other tests share.
        only = "--exclude-path-regex=^/train|/activate$"
        run = schemathesis(client.base_url, key, only, "--max-examples=10")
    assert run.returncode == 0, run.stdout
    assert re.search(r"\d{3,} passed", run.stdout)
