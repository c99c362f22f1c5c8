"""Leaving a factor out clears no more than stating it, and `predict` no more than `profile`."""

import itertools
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from firedamp_models.assessments.prediction import predict
from firedamp_models.assessments.profile import Profile
from firedamp_models.domain.limits import STATUTE
from firedamp_models.domain.measurements import Measurements
from firedamp_models.domain.readings import Readings
from firedamp_models.inference.explanation import explain
from tests.support import GAS, LEAN, ROOT, parse_csv, readings, trained

DEPTHS = np.arange(305.0, 900, 7)


def answer(model, frame):
    values = {
        name: column.to_numpy(float) if column.dtype.kind in "fi" else column.tolist()
        for name, column in frame.assign(structural_zone=0).items()
    }
    return predict(Readings(len(frame), values), STATUTE, model)


def reasons(model, **row):
    listing = answer(model, pd.DataFrame([row])).reasons
    return [code for code, rows in zip(listing.items, listing.masks, strict=True) if rows[0]]


@pytest.fixture(scope="module")
def model():
    """No row reaches the limit, so only the estimates decide. Seam 4 is sampled to 500 m."""
    rng, rows = np.random.default_rng(0), 240
    frame = pd.DataFrame({
        "mine": np.repeat(["East", "East", "East", "West"], rows // 4),
        "seam": np.repeat(["8", "13", "4", "8"], rows // 4),
        "depth_m": rng.uniform(300, 900, rows).round(),
        "thickness_m": rng.uniform(1, 6, rows).round(1),
        "roof": rng.choice(["sandstone", "mudstone"], rows, p=[0.85, 0.15]),
    })  # fmt: skip
    frame.loc[frame.seam == "4", "depth_m"] = np.linspace(300, 500, rows // 4).round()
    content = frame.depth_m / 150 + frame.thickness_m / 2 + 1.5 * (frame.roof == "mudstone")
    frame[GAS.target.name] = (content + (frame.seam == "13") + rng.normal(0, 0.2, rows)).round(2)
    fitted = trained(GAS, frame)[0]
    return replace(fitted, ledger_measurements=fitted.measurements.take(np.zeros(rows, bool)))


@pytest.mark.parametrize("left_out", [["roof"], ["thickness_m"], ["seam"], ["roof", "thickness_m"]])
def test_a_gap_clears_only_where_each_of_its_values_would(model, left_out):
    stated = {"mine": "East", "seam": "8", "thickness_m": 2.0, "roof": "sandstone"}
    options = {"roof": ["sandstone", "mudstone"], "thickness_m": [1.5, 3, 5.5], "seam": ["13", "4"]}
    full = pd.DataFrame({"depth_m": DEPTHS, **stated})
    cleared = answer(model, full.drop(columns=left_out)).cleared
    assert cleared[0]
    assert cleared.sum() < answer(model, full).cleared.sum()
    for values in itertools.product(*(options[name] for name in left_out)):
        twin = full.assign(**dict(zip(left_out, values, strict=True)))
        assert answer(model, twin).cleared[cleared].all()


def test_the_reason_says_what_to_state(model):
    row = {"mine": "East", "seam": "8", "thickness_m": 2.0, "roof": "sandstone"}
    assert reasons(model, **row, depth_m=790) == []
    assert reasons(model, **row | {"roof": None}, depth_m=790) == ["limit_within_ranges"]
    assert reasons(model, **row | {"seam": "4"}, depth_m=480) == []
    assert reasons(model, **row | {"seam": "4"}, depth_m=520) == ["deeper_than_sampled"]
    assert reasons(model, **row | {"seam": "4"}) == ["deeper_than_sampled"]
    assert reasons(model, **row | {"seam": "4"}, floor_elevation_m=-900) == ["deeper_than_sampled"]
    assert reasons(model, **row | {"seam": "13"}) != []


def test_a_seam_that_only_another_mine_sampled_does_not_clear(model):
    row = {"mine": "West", "depth_m": 350, "thickness_m": 2.0, "roof": "sandstone"}
    assert reasons(model, **row, seam="8") == []
    assert reasons(model, **row, seam="4") == ["unsampled_seam"]


@pytest.mark.parametrize(
    "held", [{}, {"roof": "sandstone"}, {"thickness_m": 2.0, "roof": "mudstone"}]
)
def test_predict_clears_what_the_profile_does(model, held):
    for seam in Profile(model, STATUTE, {name: [str(v)] for name, v in held.items()}).profiles:
        cleared = answer(model, pd.DataFrame({"depth_m": DEPTHS, **seam.where})).cleared
        assert cleared.tolist() == (seam.critical[0].clears_down_to >= DEPTHS).tolist()


@pytest.mark.parametrize("stated", [{}, {"thickness_m": 3.0}])
def test_no_prediction_clears_below_ground_that_does_not(stated):
    depth = np.linspace(300, 900, 150)
    bump = 3 + 4.7 * np.exp(-(((depth - 550) / 60) ** 2)) + np.tile([0.25, -0.25], 75)
    frame = pd.DataFrame({"depth_m": depth, "thickness_m": depth % 5 + 1, GAS.target.name: bump})
    model = trained(GAS, frame)[0]
    assert reasons(model, depth_m=350, **stated) == []
    assert reasons(model, depth_m=800, **stated) == ["uncertain_above"]


def test_blank_coordinates_do_not_clear_a_place_that_has_gas(firedamp):
    firedamp("train", GAS, ROOT / "docs/examples/synthetic-holes.csv", "--folds", 0)
    places = [
        "420,39452314,3621547",
        "437,39453234,3621706",
        *(f"{d},," for d in range(380, 550, 5)),
    ]
    Path("ask.csv").write_text(
        "埋深,东坐标,北坐标,构造带\n" + "".join(f"{place},否\n" for place in places), "utf-8"
    )
    gassy, lean, *blank = (
        r["limit_status"] for r in parse_csv(firedamp("predict", GAS, "ask.csv").out)
    )
    assert (gassy, lean, set(blank)) == ("uncertain", "below", {"uncertain"})
    [seam] = json.loads(firedamp("profile", GAS, "--json").out)["profiles"]
    assert seam["critical"][0]["clears_down_to"] is None


def test_blank_coordinates_clear_where_every_place_at_that_depth_would():
    rng = np.random.default_rng(0)
    east, north = rng.uniform(0, 3000, (2, 80)).round()
    frame = pd.DataFrame({"east_m": east, "north_m": north, "depth_m": 300 + east / 5})
    frame[GAS.target.name] = (frame.depth_m / 90 + north / 3000 + rng.normal(0, 0.1, 80)).round(2)
    model = trained(GAS, frame)[0]
    cleared = answer(model, pd.DataFrame({"depth_m": DEPTHS[2:]})).cleared
    assert cleared[:10].all()
    for north in (300, 1500, 2700):
        places = pd.DataFrame(
            {"depth_m": DEPTHS[2:], "east_m": (DEPTHS[2:] - 300) * 5, "north_m": north}
        )
        found = answer(model, places)
        assert (found.cleared | ~found.assessment.in_domain)[cleared].all()


def test_blank_coordinates_may_be_those_of_a_dangerous_hole_at_about_that_depth():
    east, north = np.random.default_rng(0).uniform(0, 3000, (2, 80)).round()
    frame = pd.DataFrame({"east_m": east, "north_m": north, "depth_m": 300 + east / 5})
    model = trained(GAS, frame.assign(gas_content_m3_t=(frame.depth_m / 200).round(1)))[0]
    hole = {"east_m": 1500, "north_m": 1500, "depth_m": 600}
    blown = Measurements.of(readings(hole | {"gas_pressure_mpa": 2}), "pressures")
    model = replace(model, other_measurements=(blown,))
    assert reasons(model, depth_m=540) == reasons(model, **hole | {"north_m": 2500}) == []
    assert reasons(model, depth_m=570) == reasons(model, **hole) == ["measured_danger_nearby"]


def test_a_drifted_model_clears_nothing(gas_model):
    drifted = replace(gas_model, drifted=True)
    assert predict(readings(LEAN), STATUTE, gas_model).cleared[0]
    assert reasons(drifted, **LEAN) == ["model_drifted"]
    assert Profile(drifted, STATUTE, {}).profiles[0].critical[0].clears_down_to is None


def test_what_measuring_a_gap_could_give_holds_with_a_second_gap(outburst_model):
    predictor, rng = outburst_model.predictor, np.random.default_rng(0)
    x = predictor.cases.x[:40].copy()
    gaps = [predictor.factors.names.index(name) for name in ("firmness", "gas_pressure_mpa")]
    x[:, gaps] = np.nan
    rows = predictor.transform(x)
    why, (low, high) = explain(predictor, rows), rows.ranges
    for gap, share in itertools.product(gaps, rng.random(20)):
        measured = x.copy()
        measured[:, gap] = (low + share * (high - low))[:, gap]
        found = predictor.predict(predictor.transform(measured))
        assert ((why.low[:, gap] - 0.005 <= found) & (found <= why.high[:, gap] + 0.005)).all()
