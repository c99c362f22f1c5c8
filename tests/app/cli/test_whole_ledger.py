"""Training on a mine's ledgers as they are: all seams, several files, and pressures."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from firedamp_models.domain.levels import level_key
from firedamp_models.domain.roles import Role
from tests.support import SHARED, needs_shared, parse_csv


def ledger(rows=90, seed=0):
    rng = np.random.default_rng(seed)
    depth, rich = rng.uniform(300, 900, rows).round(), rng.random(rows) < 0.5
    content = (depth / 100 + 3 * rich + rng.normal(0, 0.3, rows)).round(2)
    return pd.DataFrame({
        "煤矿": "东山矿",
        "孔号": [f"K{row // 3}" for row in range(rows)],
        "煤层": np.where(rich, rng.choice(["13-1", "13-1", "13-1煤", "13—1"], rows), "8"),
        "埋深": depth,
        "瓦斯含量": content,
        "瓦斯压力": (depth / 900 * rng.uniform(0.5, 1, rows)).round(2),
    })  # fmt: skip


@pytest.fixture
def train(firedamp):
    def train(*frames, task="gas-content", options=()):
        names = [f"ledger{at}.csv" for at in range(len(frames))]
        for name, frame in zip(names, frames, strict=True):
            frame.to_csv(name, index=False)
        run = firedamp("train", task, *names, "--folds", 3, "--json", *options)
        return json.loads(run.out) if run.code == 0 else None, run.err

    return train


def factors(card):
    return {factor["name"]: factor.get("levels") for factor in card["factors"]}


@pytest.mark.parametrize(
    ("role", "same", "other"),
    [
        (Role.SEAM, ["13-1", "13-1煤", "13—1", "13 - 1 煤层", "Seam 13-1"], ["13", "131", "C13-1"]),
        (Role.SEAM, ["8", "8#", "8号煤", "8.0"], ["80", "8上"]),
        (Role.MINE, ["潘一", "潘一矿", "潘一煤矿"], ["潘一矿(潘一东)", "潘二矿"]),
    ],
)
def test_spellings_of_one_name(role, same, other):
    assert len({level_key(name, role) for name in same}) == 1
    assert len({level_key(name, role) for name in same + other}) == 1 + len(other)


def test_mine_and_seam_are_factors_and_the_borehole_is_the_group(train, connect):
    card, said = train(ledger().drop(columns="瓦斯压力"))
    assert factors(card) == {"depth_m": None, "煤矿": ["东山矿"], "煤层": ["8", "13-1"]}
    assert card["group"] == "孔号"
    assert "13-1煤" in said.split("are read as one name")[0].splitlines()[-1]
    client = connect(models=Path("models/trained"))
    rich, elsewhere = (
        client.post(
            "/predict/gas-content", json={"depth_m": 400, "seam": "13—1煤", "mine": mine}
        ).json()
        for mine in ("东山", "西山矿")
    )
    assert (rich["gas_content_m3_t"], rich["in_domain"]) == (pytest.approx(7, abs=0.3), True)
    assert "unseen_category" in elsewhere["reasons"]
    assert train(ledger(), options=["--group", "none"])[0]["group"] is None


def test_where_picks_rows_by_any_spelling(train):
    card, _ = train(ledger(), options=["--where", "seam=13-1煤"])
    assert (card["rows"], card["where"]) == ((ledger()["煤层"] != "8").sum(), ["seam=13-1煤"])
    assert (
        "No row has 煤层 = 9"
        in train(ledger(), options=["--where", "煤层=8", "--where", "煤层=9"])[1]
    )


def test_several_ledgers_are_matched_by_field_and_traced_to_their_file(train):
    second = ledger(30, 1).rename(
        columns={"煤层": "seam", "埋深": "H0", "瓦斯含量": "gas content (mL/g)"}
    )
    second = second.astype({"H0": object})
    second.loc[4, "H0"] = "深"
    card, said = train(ledger(), second, options=["--rename", "H0=depth_m"])
    assert (card["rows"], card["source"]) == (120, "ledger0.csv, ledger1.csv")
    assert factors(card)["煤层"] == ["8", "13-1"]
    assert "ledger1.csv, row 6, column D (H0)" in said
    assert "no column H1" in train(ledger(), second, options=["--rename", "H1=depth_m"])[1]
    assert "ledger1.csv: The table has no target" in train(ledger(), second.iloc[:, :4])[1]


def test_a_row_is_placed_by_depth_or_by_elevation_whichever_it_has(train, firedamp):
    rows = ledger(150).drop(columns="瓦斯压力").eval("标高 = 25 - 埋深")
    rows.loc[:59, "埋深"] = rows.loc[90:, "标高"] = np.nan
    assert train(rows)[0]["validation"]["scores"]["rmse"] < 0.4
    Path("new.csv").write_text("煤层,埋深,标高\n8,425,\n8,,-400\n", encoding="utf-8")
    for row in parse_csv(firedamp("predict", "gas-content", "new.csv").out):
        assert float(row["predicted_gas_content_m3_t"]) == pytest.approx(4.25, abs=0.25)
        assert row["limit_status"] == "below"


def test_pressure_is_a_task_and_its_zeros_are_failed_measurements(train, connect):
    rows = ledger().drop(columns="瓦斯含量")
    rows.loc[:4, "瓦斯压力"] = 0
    card, said = train(rows, task="gas-pressure")
    assert (card["rows"], card["clearing"]["limit"]) == (85, 0.74)
    assert "5 pressures of zero" in said
    client = connect(models=Path("models/trained"))
    asked = [{"depth_m": 330}, {"depth_m": 880}, {"depth_m": 330, "gas_pressure_mpa": 0.74}]
    replies = client.post("/predict/gas-pressure/batch", json={"rows": asked}).json()["results"]
    assert [reply["limit"]["status"] for reply in replies] == ["below", "above", "above"]
    assert replies[0]["gas_pressure_mpa"] == pytest.approx(0.275, abs=0.05)
    assert (
        client.post("/impute/gas-pressure", json={"depth_m": 330}).json()["values"]["煤矿"]
        == "东山矿"
    )


def test_with_no_pressure_model_a_measurement_still_answers(client):
    assert client.post("/predict/gas-pressure", json={"depth_m": 400}).status_code == 503
    reply = client.post("/predict/gas-pressure", json={"gas_pressure_mpa": 0.9}).json()
    assert reply["limit"] == {"value": 0.74, "status": "above"}


@needs_shared
def test_the_real_borehole_ledger_needs_no_hand_picked_factor(firedamp):
    options = ["--target", "content_ch4", "--rename", "样品深度=depth_m", "--json"]
    run = firedamp("train", "gas-content", SHARED / "ledgers/borehole_gas_content.xls", *options)
    card = json.loads(run.out)
    assert card["group"] == "孔号"
    assert card["validation"]["rmse_with_suspects"] <= 3.2
