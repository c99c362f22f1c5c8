import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from firedamp_models.assessments.check import check_model
from firedamp_models.domain.limits import STATUTE
from tests.support import GAS, english_words, gas_frame, outburst_frame, readings, trained


def records(frame):
    return frame.to_dict("records")


def shifted(frame, by):
    return frame.assign(gas_content_m3_t=(frame.gas_content_m3_t + by).round(2))


def test_on_fifteen_rows_it_finds_a_bias_of_one_rmse_and_spares_a_sound_model():
    drifted = {0: [], 1: []}
    for seed in range(10):
        model = trained(GAS, gas_frame(150, seed), folds=3)[0]
        for trial in range(100):
            new = gas_frame(15, 1000 * seed + 100 + trial)
            for bias, found in drifted.items():
                rows = readings(*records(shifted(new, bias * model.card.validation.scores.rmse)))
                found.append(check_model(model, rows, STATUTE).status == "drifted")
    assert np.mean(drifted[0]) <= 0.05
    assert np.mean(drifted[1]) >= 0.9


def test_bias_is_predicted_minus_measured_and_drift_exits_1(firedamp, client, store):
    new = shifted(gas_frame(30, seed=5), 4)
    new.to_csv("new.csv", index=False)
    run = firedamp(
        "check", GAS, "new.csv", "--models", store, "--json", "-o", "c.html", "--lang", "zh"
    )
    [found] = json.loads(run.out)["versions"]
    assert (run.code, found["status"], found["rows"], found["above_upper"]) == (
        1,
        "drifted",
        30,
        30,
    )
    assert found["bias"] == pytest.approx(-4, abs=0.3)
    assert found["false_clears"] > 0
    assert english_words(Path("c.html").read_text("utf-8")) <= {"new", "csv"}
    assert client.post("/check/gas-content", json={"rows": records(new)}).json()["versions"] == [
        found
    ]
    upload = client.post("/check/gas-content/file", files={"file": Path("new.csv").read_bytes()})
    assert upload.json()["versions"] == [found]


def test_versions_stand_side_by_side_on_rows_that_none_was_trained_on(firedamp, store):
    later, new = gas_frame(40, seed=7), gas_frame(20, seed=8)
    later.to_csv("later.csv", index=False)
    pd.concat([gas_frame().head(5), later, new]).to_csv("all.csv", index=False)
    run = firedamp("train", GAS, "later.csv", "--models", store, "--folds", 0, "--json")
    versions = ["--version", "v1", "--version", json.loads(run.out)["version"]]
    reply = json.loads(
        firedamp("check", GAS, "all.csv", "--models", store, "--json", *versions).out
    )
    assert [(v["rows"], v["trained_on"]) for v in reply["versions"]] == [(20, 5), (20, 40)]
    assert reply["trained_on"] == 45

    active, old = (
        firedamp("predict", GAS, "all.csv", "--models", store, *v) for v in ([], versions[:2])
    )
    assert old.code == 0
    assert old.out != active.out == firedamp("predict", GAS, "all.csv", "--models", store).out
    assert (
        "no version v9"
        in firedamp("predict", GAS, "all.csv", "--models", store, "--version", "v9").err
    )


def test_few_rows_prove_nothing_and_bad_ones_are_counted(client):
    rows = [
        *records(gas_frame(4, seed=3)),
        {"depth_m": -5, "gas_content_m3_t": 3, "borehole": "B1"},
    ]
    reply = client.post("/check/gas-content", json={"rows": rows}).json()
    assert (reply["versions"][0]["status"], reply["unusable"], len(reply["faults"])) == (
        "too_few",
        1,
        1,
    )
    refused = client.post("/check/gas-content", json={"rows": [{"depth_m": 400}]})
    assert refused.json()["error"]["code"] == "nothing_measured"


@pytest.mark.parametrize(("flipped", "status"), [(False, "holds"), (True, "drifted")])
def test_an_outburst_model_is_checked_by_its_alarms(client, flipped, status):
    new = outburst_frame(60, seed=4)
    rows = records(new.assign(outburst=(new.outburst == 1) ^ flipped))
    [found] = client.post("/check/outburst", json={"rows": rows}).json()["versions"]
    assert found["status"] == status
    assert (found["caught"] > 0.85, found["brier"] < 0.1) == (not flipped, not flipped)
