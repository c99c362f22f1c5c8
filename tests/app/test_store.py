import errno
import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from firedamp.store.versions import Store, new_version
from tests.support import GAS, LEAN, QUIET, command, gas_frame, server, wait_until


def add_version(store, model):
    version = new_version()
    Store(store).history(GAS, "default").add(
        replace(model, card=replace(model.card, version=version)), {"en": "report"}, force=False
    )
    return version


def served_version(client):
    return client.post("/predict/gas-content", json=LEAN).json()["model"]["version"]


def assert_whole(store, active):
    history = Store(store).history(GAS, "default")
    assert history.active() in active
    for version in history.versions():
        assert history.load(version).card.rows


@pytest.fixture(scope="module")
def processes():
    """They start with the training stack imported, which takes longer than these trainings."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["firedamp.cli", "firedamp.workflows.train"])
    return context


@pytest.mark.parametrize("step", [1, 2, 3, 4, 5, 6])
def test_a_training_killed_at_any_write_leaves_the_store_whole(processes, store, step):
    """Three files of the version are synced, their folder and its parent, then the pointer."""
    gas_frame(20).to_csv("table.csv", index=False)
    script = f"""
import itertools, os, psutil
from firedamp.cli import main
syncs = itertools.count(1)
os.fsync = lambda file: next(syncs) == {step} and psutil.Process().kill()
main("train gas-content table.csv --folds 0 --activate --models".split() + [{str(store)!r}])
"""
    (training := processes.Process(target=exec, args=(script, {}))).start()
    training.join()
    assert training.exitcode == -signal.SIGKILL
    assert_whole(store, active=["v1"])
    assert len(Store(store).history(GAS, "default").versions()) == (2 if step > 4 else 1)


def test_a_full_disk_leaves_the_store_whole(store, firedamp, monkeypatch):
    def full(file):
        raise OSError(errno.ENOSPC, "No space left on device")

    gas_frame(20).to_csv("table.csv", index=False)
    monkeypatch.setattr(os, "fsync", full)
    run = firedamp("train", "gas-content", "table.csv", "--folds", 0, "--models", store)
    assert run.code == 2
    assert "No space left" in run.err
    assert {p.name for p in (store / GAS / "default").iterdir()} <= {"v1", "active", ".lock"}
    assert_whole(store, active=["v1"])


def test_concurrent_trainings_each_store_a_whole_version(tmp_path):
    gas_frame(30).to_csv("table.csv", index=False)
    train = command("train", "gas-content", "table.csv", "--folds", 0, "--models", "racing")
    racers = [subprocess.Popen(train, stderr=subprocess.DEVNULL) for _ in range(3)]
    assert [racer.wait() for racer in racers] == [0, 0, 0]
    versions = Store(tmp_path / "racing").history(GAS, "default").versions()
    assert len(versions) == 3
    assert_whole(tmp_path / "racing", active=versions)


DAMAGES = {
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:500]),
    "planted": lambda path: path.write_bytes(pickle.dumps(Path("code"))),
    "other task": lambda path: shutil.copy(
        path.parents[3] / "outburst/default/v1" / path.name, path
    ),
    "deleted": lambda path: path.unlink(),
}


@pytest.mark.parametrize("damage", DAMAGES.values(), ids=DAMAGES)
def test_a_running_server_keeps_its_model_and_a_starting_one_is_not_ready(
    store, connect, gas_model, damage
):
    running = connect()
    damage(store / GAS / "default" / add_version(store, gas_model) / "model.joblib")
    assert served_version(running) == "v1"
    assert running.get("/health/ready").json()["faults"][0]["code"] == "damaged_model"
    assert "firedamp_store_faults 1" in running.get("/metrics").text

    starting = connect()
    assert starting.get("/health/ready").status_code == 503
    assert starting.post("/predict/gas-content", json=LEAN).status_code == 503
    mended = add_version(store, gas_model)
    assert served_version(running) == served_version(starting) == mended


def test_demos_serve_only_a_default_store_that_has_no_model(store, connect):
    demos = connect(models=None)
    reply = demos.post("/predict/outburst", json=QUIET).json()
    assert [warning["code"] for warning in reply["warnings"]] == ["demo_model", "synthetic_data"]
    assert (reply["model"]["demo"], reply["verdict"]) == (True, "undetermined")
    assert demos.get("/models/outburst").json()["validation"] is None
    assert "Brier" not in demos.get("/models/outburst/report").text

    (store / GAS / "default/v1/model.joblib").write_bytes(b"")
    shutil.copytree(store / GAS, Path("models/trained") / GAS)
    assert demos.post("/predict/gas-content", json={"depth_m": 400}).status_code == 503
    shutil.rmtree(store / "outburst")
    assert connect().post("/predict/outburst", json=QUIET).json()["reasons"] == ["no_model"]


def test_a_demo_serves_until_the_first_version_is_active(store, connect, caplog):
    own = shutil.copytree(store / GAS, Path("models/trained") / GAS)
    (own / "default/active").unlink()
    client, stranger = connect(models=None), connect("203.0.113.9", models=None)

    def answered_by(client):
        return client.post("/predict/gas-content", json={"depth_m": 400}).json()

    assert answered_by(client)["model"]["demo"] and answered_by(stranger)["model"]["demo"]
    [waiting] = Store(store).history(GAS, "default").versions()
    assert waiting in client.get("/setup").text and waiting not in stranger.get("/setup").text
    assert client.get("/health/ready").json()["faults"] == []
    assert not [each for each in caplog.records if each.levelname == "ERROR"]
    assert client.get("/models/gas-content?version=v1").json()["version"] == "v1"
    assert stranger.get("/models/gas-content?version=v1").json()["error"]["code"] == "local_only"
    Store(None).history(GAS, "default").activate("v1")
    assert answered_by(client)["model"]["version"] == "v1"
    assert answered_by(stranger)["error"]["code"] == "local_only"


def test_limits_apply_to_their_name_alone(store, connect):
    shutil.copytree(store / "outburst/default", store / "outburst/东翼")
    text = '["东翼"]\ngas_pressure_mpa = 0.3\ngas_content_m3_t = 5\nsource = "批复 12"'
    (store / "limits.toml").write_text(text, encoding="utf-8-sig")
    client = connect()
    own = client.post("/predict/outburst?model=东翼", json=QUIET).json()
    assert (own["verdict"], own["rules"][0]["source"]) == ("danger", "批复 12")
    assert own["rules"][1]["limits"]["structural_gas_content_m3_t"] == 5
    assert client.post("/predict/outburst", json=QUIET).json()["verdict"] == "no_danger_indicated"


@pytest.mark.parametrize(
    "text",
    [
        "[default",
        "[defualt]\ngas_pressure_mpa = 0.6",
        "gas_pressure_mpa = 0.6",
        "[default]\ngas_presure_mpa = 0.6",
        "[default]\ngas_pressure_mpa = nan",
        "[default]\ngas_pressure_mpa = true",
        "[default]\ngas_pressure_mpa = 600",
        "[default]\nstructural_gas_content_m3_t = 9",
    ],
)
def test_faulty_limits_are_never_ignored(store, client, firedamp, text):
    (store / "limits.toml").write_text(text)
    assert client.post("/predict/outburst", json=QUIET).json()["error"]["code"] == "bad_limits"
    assert client.get("/health/ready").status_code == 503
    run = firedamp("serve", "--models", store)
    assert run.code == 2
    assert "limits.toml is not valid" in run.err


def test_serve_refuses_a_named_store_that_does_not_exist(firedamp):
    assert firedamp("serve", "--models", "nowhere").code == 2


def test_two_workers_swap_under_traffic_and_count_together(store, gas_model):
    with server("--models", store, "--workers", 2) as client, ThreadPoolExecutor(4) as pool:
        seen = []

        def ask(_):
            reply = client.post("/predict/gas-content", json=LEAN, headers={"Connection": "close"})
            return reply.raise_for_status().json()["model"]["version"]

        def all_answers_from(version):
            seen.extend(pool.map(ask, range(40)))
            return set(seen[-40:]) == {version}

        assert all_answers_from("v1")
        for _ in range(2):
            version = add_version(store, gas_model)
            wait_until(lambda version=version: all_answers_from(version), seconds=10)
        assert f'verdict="below"}} {len(seen)}.0' in client.get("/metrics").text
