import shutil
from pathlib import Path

import pytest

from tests.support import QUIET, parse_csv


@pytest.fixture
def gas_only(store):
    shutil.rmtree(store / "outburst")
    return store


@pytest.mark.parametrize(
    ("row", "verdict", "reasons"),
    [
        ({"gas_pressure_mpa": 2.8}, "danger", ["regional_pressure", "firmness_pressure"]),
        (QUIET, "undetermined", ["no_model"]),
        ({"depth_m": 400}, "undetermined", ["no_model", "missing_measurement"]),
    ],
)
def test_the_rules_answer_alone(gas_only, connect, row, verdict, reasons):
    reply = connect().post("/predict/outburst?explain=true", json=row).json()
    assert (reply["verdict"], reply["reasons"]) == (verdict, reasons)
    assert (reply["prediction"], reply["model"], reply["warnings"][0]["code"]) == (
        None,
        None,
        "no_model",
    )


def test_a_misspelt_name_is_not_found_and_a_known_one_brings_its_limits(gas_only, connect):
    shutil.copytree(gas_only / "gas-content/default", gas_only / "gas-content/east")
    (gas_only / "limits.toml").write_text("[east]\ngas_pressure_mpa = 0.3")
    client = connect()
    assert client.post("/predict/outburst?model=eats", json=QUIET).status_code == 404
    assert client.post("/predict/outburst?model=east", json=QUIET).json()["verdict"] == "danger"
    assert client.post("/impute/outburst", json=QUIET).json()["error"]["code"] == "no_model"


def test_a_model_that_was_never_activated_does_not_silence_the_rules(store, connect):
    (store / "outburst/default/active").unlink()
    assert (
        connect().post("/predict/outburst", json={"precursor": True}).json()["verdict"] == "danger"
    )


def test_the_command_answers_from_the_rules(gas_only, firedamp):
    Path("in.csv").write_text("瓦斯压力,瓦斯含量\n2.8,4\n0.3,4\n", encoding="utf-8")
    code, out, _ = firedamp("predict", "outburst", "in.csv", "--models", gas_only, "--explain")
    assert (code, [row["verdict"] for row in parse_csv(out)]) == (0, ["danger", "undetermined"])


def test_a_measured_content_over_the_limit_is_above(connect, tmp_path):
    (tmp_path / "empty").mkdir()
    client = connect(models=tmp_path / "empty")
    rows = [{"gas_content_m3_t": 8}, {"gas_content_m3_t": 4}]
    over, under = client.post("/predict/gas-content/batch", json={"rows": rows}).json()["results"]
    assert (over["limit"]["status"], over["gas_content_m3_t"]) == ("above", None)
    assert (under["limit"]["status"], under["reasons"]) == ("uncertain", ["no_model"])
    assert client.post("/predict/gas-content", json={"depth_m": 400}).status_code == 503
    assert client.get("/health/ready").status_code == 200
