import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from firedamp.cli import main
from firedamp_models.assessments.check import check_model
from firedamp_models.domain.limits import STATUTE
from firedamp_models.domain.measurements import Measurements
from tests.support import (
    CASES,
    GAS,
    QUIET,
    ROOT,
    english_words,
    gas_frame,
    outburst_frame,
    readings,
    trained,
)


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
    [as_json] = client.post("/check/gas-content", json={"rows": records(new)}).json()["versions"]
    assert as_json | {"wrongly_cleared": found["wrongly_cleared"]} == found  # a sheet has a header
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


@pytest.fixture(scope="module")
def pressure_store(tmp_path_factory):
    root = tmp_path_factory.mktemp("pressure")
    with pytest.raises(SystemExit, match="0"):
        main(["train", "gas-pressure", str(CASES / "pressure-base.csv"), f"--models={root}"])
    return root


def lines_of(name):
    return (CASES / name).read_text("utf-8-sig").splitlines()


@pytest.fixture
def check(firedamp, pressure_store):
    def check(lines, task="gas-pressure", store=pressure_store, options=()):
        Path("new.csv").write_text("\n".join(lines), encoding="utf-8")
        run = firedamp("check", task, "new.csv", "--models", store, "--json", *options)
        return json.loads(run.out)["versions"][0], run.err

    return check


SOUND = lines_of("check-five-over-2.csv")[:13]
LAST_FIVE = [f"row {row}" for row in range(14, 19)]


@pytest.mark.parametrize(
    ("lines", "status", "wrongly_cleared", "unscored"),
    [
        (SOUND, "holds", [], []),
        (lines_of("check-two-false-clears.csv"), "drifted", ["row 14", "row 15"], []),
        ([*SOUND, "潘一矿,13-1,500,2.4"], "inconclusive", ["row 14"], []),
        ([SOUND[0], "潘一矿,13-1,500,2.4"], "inconclusive", ["row 2"], []),
        (
            [SOUND[0], "潘一矿,13-1,500,>2", "潘一矿,13-1,520,>2"],
            "drifted",
            *[["row 2", "row 3"]] * 2,
        ),
        (lines_of("check-five-over-2.csv"), "inconclusive", [], LAST_FIVE),
        (lines_of("check-bad-depths.csv"), "inconclusive", [], LAST_FIVE),
        ([*SOUND, "潘一矿,13-1,约500,0.2"], "holds", [], []),
        ([*SOUND, "潘一矿,13-1,500,超标"], "inconclusive", [], ["row 14"]),
        ([*SOUND, "潘一矿,C13,500,0.9"], "inconclusive", [], ["row 14"]),
    ],
)
def test_danger_that_was_cleared_or_not_scored_is_named(
    check, lines, status, wrongly_cleared, unscored
):
    found, said = check(lines)
    assert (found["status"], found["wrongly_cleared"]) == (status, wrongly_cleared)
    assert found["unscored"] == unscored
    assert all(row in said for row in wrongly_cleared + unscored)


def test_the_page_names_them_in_chinese(check):
    check(lines_of("check-two-false-clears.csv"), options=["--lang", "zh", "-o", "c.html"])
    page = Path("c.html").read_text("utf-8")
    assert "第 14 行、第 15 行" in page
    assert english_words(page) <= {"new", "csv", "pressure", "base"}


def test_a_model_cannot_hold_while_a_factor_is_unread(check, firedamp):
    firedamp("train", GAS, ROOT / "docs/examples/boreholes.csv")
    lines, store = lines_of("check-depth-unread.csv"), "models/trained"
    found, said = check(lines, GAS, store)
    assert (found["status"], found["reasons"]) == ("inconclusive", ["factor_unread"])
    assert found["unread_factors"] == ["depth_m"]
    assert "--rename: 样品深度" in said
    assert check(lines, GAS, store, ["--rename", "样品深度=埋深"])[0]["unread_factors"] == []


def test_the_only_mine_need_not_be_stated(check):
    assert check([line.partition(",")[2] for line in SOUND])[0]["status"] == "holds"


def test_an_equal_value_does_not_make_a_training_row(check, firedamp):
    header, *ledger = lines_of("pressure-base.csv")
    assert check([header, *ledger])[0]["trained_on"] == 40
    assert check([header, "潘一矿,13-1,,0.13", "潘一矿,13-1,500,0.13"])[0]["trained_on"] == 0

    named = [f"孔号,{header}", *(f"K{n},{line}" for n, line in enumerate(ledger))]
    named.append("K99,潘一矿,13-1,790,>2")
    Path("named.csv").write_text("\n".join(named), encoding="utf-8")
    firedamp("train", "gas-pressure", "named.csv", "--folds", 0)
    found, _ = check([*named, f"N1,{ledger[0]}"], store="models/trained")
    assert (found["trained_on"], found["rows"], found["unscored"]) == (41, 1, [])


def test_drift_is_found_whatever_the_served_model_has_been_told(gas_model):
    rows = readings(*records(gas_frame(3, 1).assign(depth_m=320, gas_content_m3_t=9.0)))
    told = replace(gas_model, other_measurements=(Measurements.of(rows, "record"),), drifted=True)
    for model in (gas_model, told):
        assert check_model(model, rows, STATUTE).reasons == ["clears_wrongly"]
    assert check_model(told, readings(*records(gas_frame(30, 5))), STATUTE).status == "holds"


def test_an_outburst_that_would_have_cleared_is_named(client):
    rows = [*records(outburst_frame(20, seed=4)), QUIET | {"outburst": 1, "id": "B7"}]
    rows = [row | {"outburst": bool(row["outburst"])} for row in rows]
    [found] = client.post("/check/outburst", json={"rows": rows}).json()["versions"]
    assert found["status"] != "holds"
    assert found["wrongly_cleared"] == ["B7"]
