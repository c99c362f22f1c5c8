"""Training as a job, from uploads and from the record. The rows are synthetic."""

import json
import os
from pathlib import Path

import pandas as pd
import psutil
import pytest

from firedamp.record.keys import digest_of
from tests.app.record.support import Mine
from tests.app.record.test_access import ROLES, key_for
from tests.support import LEAN, english_words, gas_frame, outburst_frame, server, wait_until

KEY = "fd_of_the_terminal"
CHINESE = {
    "depth_m": "埋深",
    "thickness_m": "煤厚",
    "roof": "顶板岩性",
    "gas_content_m3_t": "瓦斯含量",
}
ENDLESS = {"repeats": 100, "folds": 40}


@pytest.fixture
def engineer(connect, tmp_path):
    def engineer(**given):
        settings = {"api_key": "released", "audit_log": tmp_path / "audit.jsonl"} | given
        client = connect(terminal_key_digest=digest_of(KEY.encode()), **settings)
        client.headers["X-API-Key"] = KEY
        return client

    return engineer


def start(client, frame=None, task="gas-content", status=202, **query):
    files = None if frame is None else {"file": ("台账.csv", frame.to_csv(index=False).encode())}
    path = f"/train/{task}" + ("/file" if files else "")
    reply = client.post(path, files=files, params={"folds": 2} | query)
    assert reply.status_code == status, reply.text
    return reply.json()


def ended(client, job, **query):
    path = f"/train/jobs/{job['id']}"
    wait_until(lambda: client.get(path).json()["status"] != "running", 300)
    return client.get(path, params=query).json()


def served(client):
    return client.post("/predict/gas-content", json=LEAN).json()["model"]["version"]


def process_of(job, store):
    def found():
        folder = str(store / ".jobs" / str(job["id"]))
        own = (each.as_dict(["pid", "cmdline"]) for each in psutil.Process().children(True))
        return [psutil.Process(each["pid"]) for each in own if folder in (each["cmdline"] or ())]

    wait_until(found)
    return found()[0]


def points(frame):
    return [row | {"seam": "13-1"} for row in frame.drop(columns="roof").to_dict("records")]


def test_a_new_version_is_set_beside_the_active_one_and_waits_for_an_engineer(engineer):
    client, newer = engineer(), gas_frame(40, seed=1)
    newer["gas_content_m3_t"] += 1
    ledger = pd.concat([gas_frame(), newer]).rename(columns=CHINESE)
    job = start(client, ledger)
    assert (job["status"], job["progress"], job["version"]) == ("running", 0, None)
    job = ended(client, job)
    assert (job["status"], job["progress"], job["error"]) == ("succeeded", 1, None)
    assert served(client) == "v1"

    compared = job["comparison"]
    assert (compared["active_version"], compared["active_trained_on"]) == ("v1", 80)
    every, unseen = compared["all_rows"], compared["unseen_rows"]
    assert (every["rows"], unseen["rows"]) == (120, 40)
    assert "trained on 80 of them" in compared["summary"]
    card = client.get("/models/gas-content", params={"version": job["version"]}).json()
    assert every["new"]["scores"] == card["validation"]["scores"]
    checked = client.post("/check/gas-content", json={"rows": newer.to_dict("records")}).json()
    assert unseen["active"]["scores"]["rmse"] == pytest.approx(checked["versions"][0]["rmse"], 1e-3)
    chinese = ended(client, job, lang="zh")
    assert english_words(chinese["stage"] + chinese["comparison"]["summary"]) == {"RMSE"}

    listed = client.get("/models/gas-content/versions").json()
    assert {v["version"]: v["active"] for v in listed["versions"]} == {
        "v1": True,
        job["version"]: False,
    }
    for version, previous in ((job["version"], "v1"), ("v1", job["version"])):
        reply = client.post("/models/gas-content/activate", json={"version": version})
        assert (reply.json()["previous"], served(client)) == (previous, version)
    assert (
        client.delete("/train/jobs/1").json() == job == client.get("/train/jobs").json()["jobs"][0]
    )


def test_outbursts_are_compared_too_and_the_same_rows_settle_nothing(engineer):
    client = engineer()
    compared = ended(client, start(client, outburst_frame(), "outburst"))["comparison"]
    assert (compared["metric"], compared["active_trained_on"]) == ("brier", 140)
    assert compared["unseen_rows"] is None and "Too few rows are new" in compared["summary"]


def test_the_record_trains_the_same_model_over_http_and_on_the_command_line(
    engineer, record, empty_store, firedamp
):
    client = engineer(models=empty_store, record=record)
    assert firedamp("train", "gas-content").code == 2
    assert "no accepted measuring points" in firedamp("train", "gas-content", "--from-record").err
    mine, rows = Mine(client), points(gas_frame(40))
    mine.amend(mine.send("points", rows)["ids"][0], "void", reason="A slip")
    mine.send("points", [rows[1] | {"gas_content_m3_t": "?!"}], 202)
    job = ended(client, start(client))
    assert (job["status"], job["comparison"]) == ("succeeded", None)
    assert any(line.startswith("Pending points") for line in job["reading"])
    assert client.get("/models/gas-content/versions").json()["active"] is None
    assert client.get("/health/ready").status_code == 200

    card = client.get("/models/gas-content", params={"version": job["version"]}).json()
    run = firedamp("train", "gas-content", "--from-record", "--folds=2", "--json")
    assert (card["rows"], card["source"]) == (39, "record")
    assert json.loads(run.out)["validation"] == card["validation"]

    gas_frame(30, seed=2).assign(煤层="13-1").to_csv("cores.csv", index=False)
    told = ["--sampling=cores.csv=core", "--sampling=record=underground", "--folds=0", "--json"]
    both = json.loads(firedamp("train", "gas-content", "cores.csv", "--from-record", *told).out)
    assert (both["rows"], both["sampling"]["auxiliary_rows"]) == (39, 30)
    assert [f["levels"] for f in both["factors"] if f["name"] in ("煤层", "seam")] == [["13-1"]]


def test_training_reads_a_header_as_the_record_remembers_it(firedamp):
    gas_frame(30).assign(seam="8").rename(columns={"depth_m": "X1"}).to_csv("a.csv", index=False)

    def factors():
        card = json.loads(firedamp("train", "gas-content", "a.csv", "--folds=0", "--json").out)
        return {each["name"] for each in card["factors"]}

    assert "depth_m" not in factors()
    assert firedamp("record", "import", "points", "a.csv", "--rename", "X1=depth_m").code == 0
    assert "depth_m" in factors()


def test_a_ledger_with_no_known_target_fails_its_job_and_names_the_likely_column(engineer):
    client = engineer()
    ledger = gas_frame().rename(columns={"gas_content_m3_t": "CH4含量W"})
    job = ended(client, start(client, ledger), lang="zh")
    assert (job["status"], job["error"]["code"], job["version"]) == ("failed", "no_target", None)
    assert job["error"]["message"].count("CH4含量W") == 2


def test_one_job_runs_at_a_time_and_any_worker_stops_it(engineer, store):
    one, other = engineer(), engineer()
    job = start(one, gas_frame(), **ENDLESS)
    process = process_of(job, store)
    assert start(other, gas_frame(), status=409)["error"]["code"] == "training_running"
    wait_until(lambda: os.name == "nt" or process.nice() >= 10)
    assert other.delete(f"/train/jobs/{job['id']}").json()["status"] == "stopped"
    assert not process.is_running()

    job = start(other, gas_frame(), **ENDLESS)
    process_of(job, store).kill()
    assert ended(one, job)["error"]["code"] == "training_interrupted"
    assert [each["id"] for each in one.get("/train/jobs").json()["jobs"]] == [2, 1]
    assert (
        served(one) == "v1" and len(one.get("/models/gas-content/versions").json()["versions"]) == 1
    )


@pytest.mark.parametrize(
    ("limit", "code"),
    [
        ({"training_seconds": 0.2}, "training_timed_out"),
        ({"training_memory_mib": 20}, "training_out_of_memory"),
    ],
)
def test_a_job_is_ended_at_its_limit(engineer, limit, code):
    client = engineer(**limit)
    job = ended(client, start(client, gas_frame(), **ENDLESS))
    assert (job["status"], job["error"]["code"], served(client)) == ("failed", code, "v1")


def test_a_job_does_not_outlive_its_server(engineer, firedamp, store):
    with server("--models", store) as client:
        client.headers["X-API-Key"] = key_for(firedamp, "engineer")
        job = start(client, gas_frame(), **ENDLESS)
        process = process_of(job, store)
        client.process.kill()
    wait_until(lambda: not process.is_running() or process.status() == psutil.STATUS_ZOMBIE, 120)
    client = engineer()
    assert ended(client, job)["error"]["code"] == "training_interrupted"
    assert served(client) == "v1"


@pytest.mark.parametrize("access", [{}, {"no_auth": True}, {"api_key": "released"}])
def test_only_an_engineer_trains_and_activates(connect, firedamp, access):
    client, keys = connect(**access), ["", "fd_wrong", *(key_for(firedamp, r) for r in ROLES)]
    for method, path, body, allowed in [
        ("POST", "/train/outburst?folds=1", None, 422),
        ("POST", "/train/outburst/file", None, 422),
        ("GET", "/train/jobs", None, 200),
        ("GET", "/train/jobs/1", None, 404),
        ("DELETE", "/train/jobs/1", None, 404),
        ("GET", "/models/outburst/versions", None, 200),
        ("POST", "/models/outburst/activate", {"version": "v1"}, 200),
    ]:
        replies = (client.request(method, path, json=body, headers={"X-API-Key": k}) for k in keys)
        assert [reply.status_code for reply in replies] == [401, 401, 403, 403, allowed], path


def test_what_is_wrong_whatever_the_rows_is_refused_at_once(engineer, store):
    client = engineer()
    for path, body, code in [
        ("/train/gas-content?model=../x", None, "bad_name"),
        ("/train/gas-content?same=A", None, "bad_pair"),
        ("/train/gas-content?activate=true", None, "invalid_input"),
        ("/train/gas-content", {"rows": [LEAN]}, "invalid_input"),
        (
            "/models/gas-content/activate",
            {"version": "../../outburst/default/v1"},
            "unknown_version",
        ),
        ("/models/gas-content/activate", {"version": 1}, "invalid_input"),
        ("/models/gas-content/activate", {"version": "v1", "name": "east"}, "invalid_input"),
    ]:
        assert client.post(path, json=body).json()["error"]["code"] == code, path
    assert client.get("/train/jobs").json() == {"jobs": []}
    Path(store / ".jobs").touch()
    assert start(client, gas_frame(), status=503)["error"]["code"] == "store_unwritable"
