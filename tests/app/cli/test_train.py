import json
from pathlib import Path

import numpy as np
import pytest

from firedamp import read_table
from tests.support import SHARED, gas_frame, needs_shared, outburst_frame, parse_csv


@pytest.fixture
def train(firedamp):
    def train(frame, *options, task="gas-content", verb="train"):
        frame.to_csv("table.csv", index=False)
        folds = [] if "--folds" in options else ["--folds", 0]
        return firedamp(verb, task, "table.csv", *folds, "--json", *options)

    return train


def factors(run):
    return [factor["name"] for factor in json.loads(run.out)["factors"]]


def test_training_reports_stores_and_serves(train, firedamp):
    run = train(gas_frame(30).assign(孔号=np.arange(30) // 2), "--folds", 3)
    card = json.loads(run.out)
    assert "for guessing the mean" in run.err.splitlines()[-1]
    assert card["group"] == "孔号"
    assert card["validation"]["scores"]["rmse"] < card["validation"]["baselines"]["mean"]["rmse"]
    assert (card["rows"], card["factors"][0]["unit"], card["approximation"]) == (30, "m", None)
    assert len(list(Path("models/trained").rglob("report.*.html"))) == 2
    assert json.loads(firedamp("models", "show", "gas-content", "--json").out) == card
    assert card["version"] in firedamp("models", "show", "gas-content").out
    assert "demo_model" not in firedamp("predict", "gas-content", "table.csv").out


def test_choosing_factors(train):
    frame = gas_frame(20).assign(id=range(20), site=np.arange(20) // 2, lower=1.5, own=[1, 5] * 10)
    assert factors(train(frame)) == ["depth_m", "thickness_m", "roof"]
    assert factors(train(frame, "--factors", "own,depth_m")) == ["own", "depth_m"]
    everything = train(frame, "--factors", "all", "--ignore", "roof", "--group", "site")
    assert factors(everything) == ["depth_m", "thickness_m", "own"]
    assert json.loads(everything.out)["validation"]["skipped"]
    unknown = frame.rename(columns={"depth_m": "a", "thickness_m": "b", "gas_content_m3_t": "y"})
    assert factors(train(unknown, "--target", "y")) == ["a", "b", "roof", "own"]


def test_bad_cells_are_set_aside_and_listed(train):
    frame = gas_frame(20).astype(object)
    frame.iloc[0, 0], frame.iloc[1, 3] = "deep", 999
    run = train(frame)
    assert "row 2, column A" in run.err
    assert "row 3, column D" in run.err
    assert (json.loads(run.out)["rows"], json.loads(run.out)["factors"][0]["gaps"]) == (19, 1)


@pytest.mark.parametrize(
    ("task", "frame", "options", "cause"),
    [
        ("gas-content", gas_frame(9), [], "Too few rows"),
        ("gas-content", gas_frame(20).assign(gas_content_m3_t=None), [], "Too few rows"),
        ("gas-content", gas_frame(20).iloc[:, :3], [], "no target"),
        ("gas-content", gas_frame(20).assign(gas_content_m3_t=5), [], "same value"),
        ("gas-content", gas_frame(20), ["--factors", "gas_content_m3_t"], "cannot be factors"),
        ("gas-content", gas_frame(20).assign(g=1), ["--group", "g"], "one group"),
        ("gas-content", gas_frame(20), ["--name", "../up"], "cannot name a model"),
        ("gas-content", gas_frame(20), ["--folds", 1], "--folds 2"),
        ("outburst", outburst_frame(20).assign(outburst=1), [], "only one class"),
        ("outburst", outburst_frame(20).assign(outburst=[1, 2] * 10), [], "--positive"),
    ],
)
def test_what_cannot_be_learned_says_why(train, task, frame, options, cause):
    code, _, err = train(frame, *options, task=task)
    assert code == 2
    assert cause in err.splitlines()[-1]
    assert not Path("models").exists()


def test_history_activation_and_rollback(train, firedamp):
    def active():
        versions = json.loads(firedamp("models", "list", "--json").out)
        return [row["version"] for row in versions if row["active"]]

    def version(run):
        return json.loads(run.out)["version"]

    frame = gas_frame(40)
    first = train(frame)
    noise = train(frame.assign(gas_content_m3_t=np.random.default_rng(1).uniform(1, 9, 40)))
    other = train(frame, "--factors", "depth_m")
    assert "no skill" in noise.err
    assert "other factors" in other.err
    assert active() == [version(first)]
    forced = train(frame, "--factors", "depth_m", "--activate")
    assert active() == [version(forced)]
    assert firedamp("models", "activate", "gas-content", version(first)).code == 0
    assert firedamp("models", "activate", "gas-content", "../nothing").code == 2
    assert active() == [version(first)]
    assert len(firedamp("models", "list").out.splitlines()) == 4


def test_compare_gives_json_and_a_report_and_stores_nothing(train, firedamp):
    options = ["--folds", 2, "--population", 4, "--iterations", 2]
    run = train(gas_frame(20), *options, "-o", "report.html", "--lang", "zh", verb="compare")
    assert json.loads(run.out)["models"]["gasa-svm"]["rmse"] > 0
    assert json.loads(run.out)["imputers"]["knn"]["rmse"] > 0
    assert "结论" in Path("report.html").read_text("utf-8")
    assert "gasa-bpnn" in firedamp("compare", "gas-content", "table.csv", *options).out
    assert not Path("models").exists()


@needs_shared
def test_real_borehole_ledger_trains_untouched(firedamp):
    options = "--target content_ch4 --rename 样品深度=depth_m --group 孔号"
    options += " --factors depth_m,煤厚,煤矿,煤层"
    ledger = SHARED / "ledgers" / "borehole_gas_content.xls"
    run = firedamp("train", "gas-content", ledger, *options.split(), "--folds", 0, "--json")
    assert factors(run) == ["depth_m", "thickness_m", "煤矿", "煤层"]
    assert not json.loads(run.out)["no_skill"]


@needs_shared
@pytest.mark.filterwarnings("ignore:Read as gaps")
def test_real_outburst_ledgers_untouched(firedamp):
    names = {"X1": "gas_pressure_mpa", "X2": "△P", "X4": "firmness", "X5": "depth_m"}
    renames = [f"--rename={header}={field}" for header, field in names.items()]
    cases, pressures, firmness = (
        SHARED / "ledgers" / name
        for name in (
            "outburst_cases_gbk.csv",
            "pressure_and_content.xls",
            "firmness_and_velocity.xls",
        )
    )
    assert firedamp("train", "outburst", cases, "--target", "Y", *renames).code == 0

    rows = parse_csv(firedamp("predict", "outburst", pressures).out)
    high = read_table(pressures).gas_pressure_mpa >= 0.74
    noted = [row["瓦斯压力"].startswith(("5煤综合压力1.85", "0.8(", "5.2(")) for row in rows]
    assert len(rows) == 472
    assert {
        row["verdict"] for row, trips in zip(rows, high.to_numpy() | noted, strict=True) if trips
    } == {"danger"}

    rows = parse_csv(firedamp("predict", "outburst", firmness).out)
    assert len(rows) == 754
    assert "no_danger_indicated" not in {row["verdict"] for row in rows}
