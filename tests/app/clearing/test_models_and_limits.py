import json
import shutil

import numpy as np
import pytest

from firedamp_training import PhhoKelmClassifier
from tests.support import CASES, LEAN, QUIET, gas_frame, outburst_frame, parse_csv


@pytest.fixture
def train(firedamp):
    def train(frame, *options, task="gas-content"):
        frame.to_csv("table.csv", index=False)
        return firedamp("train", task, "table.csv", "--folds", 0, *options)

    return train


@pytest.mark.parametrize("target", ["瓦斯压力", "K1", "最大瓦斯压力", "P(MPa)", "孔隙率"])
def test_another_quantity_is_no_gas_content(train, target):
    frame = gas_frame(30).rename(columns={"gas_content_m3_t": target})
    run = train(frame, "--target", target)
    assert run.code == 2
    assert "another quantity" in run.err


def test_a_model_of_something_else_never_clears_and_replaces_no_sound_one(train, firedamp):
    frame = gas_frame(40)
    assert "is active" in train(frame).err
    strength = frame.rename(columns={"gas_content_m3_t": "strength"})
    assert "its target is another quantity" in train(strength, "--target", "strength").err
    train(strength, "--target", "strength", "--activate")
    frame[["depth_m", "thickness_m", "roof"]].to_csv("new.csv", index=False)
    rows = parse_csv(firedamp("predict", "gas-content", "new.csv").out)
    assert {row["limit_status"] for row in rows} == {"uncertain"}
    assert all("wrong_quantity" in row["reasons"] for row in rows)


def test_swapped_labels_do_not_go_live(firedamp, example_store, tmp_path):
    store = shutil.copytree(example_store, tmp_path / "copy")
    before = (store / "outburst/default/active").read_text()
    run = firedamp(
        "train", "outburst", CASES / "inverted-labels.csv", "--models", store, "--folds=0"
    )
    assert "Not activated: danger falls as" in run.err
    assert (store / "outburst/default/active").read_text() == before


def test_content_that_falls_with_depth_does_not_go_live(train):
    frame = gas_frame(40)
    assert "danger falls as depth_m" in train(frame.assign(depth_m=1200 - frame.depth_m)).err


@pytest.mark.parametrize(
    "labels", [("outburst", "safe"), ("突出", "非突出"), ("是", "否"), ("b", "a")]
)
def test_the_label_that_says_outburst_is_the_alarm(labels):
    frame = outburst_frame(80)
    X, y = frame.drop(columns="outburst"), np.where(frame.outburst, *labels)
    model = PhhoKelmClassifier().fit(X, y)
    assert (model.predict(X)[frame.outburst == 1] == labels[0]).all()
    probability = model.predict_proba(X)[:, list(model.classes_).index(labels[0])]
    assert ((probability >= model.threshold_) == (model.predict(X) == labels[0])).all()


def test_another_mines_ledger_is_held_back(train):
    assert "is active" in train(gas_frame(40)).err
    elsewhere = gas_frame(40, 2)
    assert "another mine's" in train(elsewhere.assign(depth_m=elsewhere.depth_m + 500)).err
    richer = elsewhere.gas_content_m3_t + 6
    assert "another mine's" in train(elsewhere.assign(gas_content_m3_t=richer)).err
    assert "have danger" in train(gas_frame(60, 3)).err  # the richer ledger's, which still counts
    assert "is active" in train(gas_frame(60, 3), "--activate").err
    assert "is active" in train(gas_frame(60, 4).assign(煤矿="甲矿")).err
    assert "another mine (甲矿)" in train(gas_frame(40, 1).assign(煤矿="乙矿")).err


def test_a_model_may_bear_a_mines_name(train, firedamp):
    assert "is active" in train(gas_frame(30), "--name", "潘一矿（潘一东）_8").err
    assert json.loads(firedamp("models", "list", "--json").out)[0]["name"] == "潘一矿（潘一东）_8"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ((CASES / "limits-loose.toml").read_text(), "1.48"),
        ('[default]\ngas_content_m3_t = 16.1\nsource = "x"', "16"),
        ("[default]\ngas_content_m3_t = 11", "needs a source"),
    ],
)
def test_loose_limits_are_refused(store, client, text, cause):
    (store / "limits.toml").write_text(text)
    assert cause in client.post("/predict/outburst", json=QUIET).json()["error"]["message"]


def test_replies_say_that_a_looser_limit_applied(store, client):
    (store / "limits.toml").write_text('[default]\ngas_content_m3_t = 11\nsource = "批复"', "utf-8")
    for task, row in (("outburst", QUIET), ("gas-content", LEAN)):
        reply = client.post(f"/predict/{task}", json=row).json()
        assert ([w["code"] for w in reply["warnings"]], reply["reasons"]) == (["looser_limits"], [])


def test_one_unreadable_model_does_not_freeze_the_limits(store, client):
    (store / "gas-content/default/active").unlink()
    (store / "gas-content/default/active").mkdir()
    (store / "limits.toml").write_text("[default]\ngas_pressure_mpa = 0.25")
    assert client.post("/predict/outburst", json=QUIET).json()["reasons"] == ["regional_pressure"]


def test_the_last_good_model_says_that_it_stands_in(store, client):
    (store / "outburst/default/v1/model.joblib").write_bytes(b"damaged")
    reply = client.post("/predict/outburst", json=QUIET).json()
    assert [warning["code"] for warning in reply["warnings"]] == ["fallback_model"]
