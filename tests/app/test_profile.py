"""On synthetic seams whose gradients and critical depths are known."""

import io
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from firedamp.documents.training import render_reports
from firedamp.store.versions import Store
from firedamp_models.assessments.profile import Profile
from firedamp_models.domain.limits import STATUTE
from firedamp_models.inference.gradients import gradients
from tests.support import GAS, english_words, trained

TRUTH = {"13-1": (2.0, 620), "8": (1.0, 800), "4": (1.5, 700)}  # gradient, and depth of 8 m³/t


def seams(rows=180, seed=0):
    rng = np.random.default_rng(seed)
    seam, depth = rng.choice(list(TRUTH), rows), rng.uniform(300, 950, rows).round(1)
    gradient, critical = np.array([TRUTH[name] for name in seam]).T
    content = 8 + gradient * (depth - critical) / 100 + rng.normal(0, 0.4, rows)
    return pd.DataFrame({"depth_m": depth, "煤层": seam, "gas_content_m3_t": content.round(2)})


def profiles(model):
    return {each.where["seam"]: each for each in Profile(model, STATUTE, {}).profiles}


@pytest.fixture(scope="module")
def training():
    return trained(GAS, seams(), folds=3)


@pytest.fixture
def store(training, tmp_path):
    Store(tmp_path / "store").history(GAS, "default").add(training[0], {}, force=False)
    return tmp_path / "store"


@pytest.mark.parametrize("seam", TRUTH)
def test_it_recovers_each_gradient_and_critical_depth(training, seam):
    found, (gradient, critical) = profiles(training[0])[seam], TRUTH[seam]
    ordinary, structural = found.critical
    assert found.gradient_per_100m.value == pytest.approx(gradient, abs=0.1)
    assert (ordinary.limit, structural.limit) == (8, 6)
    assert ordinary.estimate_reaches == pytest.approx(critical, abs=25)
    assert critical - 200 < ordinary.clears_down_to < min(critical, ordinary.first_measured)
    assert structural.clears_down_to < ordinary.clears_down_to
    assert found.curve.extrapolated[-1]


@pytest.mark.parametrize(("count", "rows"), [(1, 6), (3, 30), (12, 5)])
def test_the_gradients_interval_covers_the_truth_nine_times_in_ten(count, rows):
    rng, covered = np.random.default_rng(0), []
    for _ in range(1500 // count):
        truth, depths = rng.uniform(0.008, 0.024, count), rng.uniform(300, 900, (count, rows))
        values = truth[:, None] * depths + rng.normal(0, 0.8, depths.shape)
        _, lower, upper = gradients(list(zip(depths, values, strict=True))).T
        covered += list((lower <= truth) & (truth <= upper))
    assert 0.87 < np.mean(covered) < 0.94


@pytest.mark.parametrize("seam", ["8", None])
def test_ground_never_clears_at_or_under_a_measurement_over_the_limit(seam):
    pocket = pd.DataFrame({"depth_m": [410.0], "煤层": [seam], "gas_content_m3_t": [8.0]})
    found = profiles_of_all(trained(GAS, pd.concat([seams(), pocket], ignore_index=True))[0])
    assert (found["8"].clears_down_to or 0) < 410
    assert ((found["13-1"].clears_down_to or 0) < 410) == (seam is None)


def profiles_of_all(model):
    return {
        each.where.get("seam"): each.critical[0] for each in Profile(model, STATUTE, {}).profiles
    }


def test_ground_does_not_clear_again_below_a_doubt_nor_below_the_last_measurement():
    depth = np.linspace(300, 900, 150)
    bump = 3 + 4.7 * np.exp(-(((depth - 550) / 60) ** 2)) + np.tile([0.25, -0.25], 75)
    [found] = Profile(
        trained(GAS, pd.DataFrame({"depth_m": depth, GAS.target.name: bump}))[0], STATUTE, {}
    ).profiles
    assert found.critical[1].clears_down_to < 520
    lean = pd.DataFrame({"depth_m": depth, GAS.target.name: depth / 300 + np.tile([0.1, -0.1], 75)})
    [found] = Profile(trained(GAS, lean)[0], STATUTE, {}).profiles
    assert (found.critical[0].clears_down_to, found.critical[0].estimate_reaches) == (900, None)


def test_along_elevation_down_is_lower(training):
    frame = seams().assign(floor_elevation_m=lambda rows: 20 - rows.pop("depth_m"))
    found = profiles(trained(GAS, frame)[0])["13-1"]
    assert found.gradient_per_100m.value == pytest.approx(2, abs=0.1)
    assert found.critical[0].estimate_reaches == pytest.approx(-600, abs=25)
    assert found.critical[0].clears_down_to > found.critical[0].first_measured


def test_a_doubtful_model_clears_no_ground(training):
    doubtful = replace(training[0], card=replace(training[0].card, no_skill=True))
    assert profiles(doubtful)["8"].critical[0].clears_down_to is None


def test_the_command_and_the_service_agree(firedamp, client, store):
    run = firedamp("profile", GAS, "--models", store, "--where", "seam=13—1煤", "--json")
    reply = client.get("/profile/gas-content", params={"where": "煤层=13-1"}).json()
    assert json.loads(run.out) == reply
    assert (reply["along"], [p["where"] for p in reply["profiles"]]) == (
        "depth_m",
        [{"seam": "13-1"}],
    )


@pytest.mark.parametrize(
    ("query", "code"),
    [("seam=99", "no_such_value"), ("roof=x", "not_a_models_factor"), ("8", "bad_pair")],
)
def test_a_condition_that_fits_nothing_is_refused(client, query, code):
    assert (
        client.get("/profile/gas-content", params={"where": query}).json()["error"]["code"] == code
    )


def test_the_report_opens_with_its_conclusion_and_then_the_profile(training):
    headings = re.findall(r"<h2>(.*?)</h2>", render_reports(*training[::-1], [])["en"])
    assert headings[:2] == ["Conclusion", "Gas content against depth"]
    assert headings[-1] == "The search that chose this model"


def test_chinese_documents_hold_no_english(training, firedamp, client, store):
    for kind in ("html", "xlsx"):
        assert (
            firedamp("profile", GAS, "--models", store, "--lang", "zh", "-o", f"p.{kind}").code == 0
        )
    book = openpyxl.load_workbook(io.BytesIO(Path("p.xlsx").read_bytes()))
    texts = {
        "workbook": " ".join(
            str(c) for s in book for row in s.values for c in (s.title, *row) if c
        ),
        "profile": Path("p.html").read_text("utf-8"),
        "report": render_reports(*training[::-1], [])["zh"],
        "card": firedamp("models", "show", GAS, "--models", store, "--lang", "zh").out,
    }
    assert book.sheetnames == ["汇总", "曲线", "实测点", "计算说明"]
    assert {name: english_words(text) for name, text in texts.items()} == {
        name: set() for name in texts
    }


def test_a_seam_with_no_level_gets_no_depths_and_its_dangers_are_counted():
    unplaced = pd.DataFrame({"煤层": "9", GAS.target.name: [5.0, 6.5, 8.0, 9.5]})
    model, evaluation = trained(GAS, pd.concat([seams(), unplaced], ignore_index=True))
    found = profiles(model)["9"]
    critical = found.critical[0]
    assert (found.points, found.highest_measured, critical.over_limit) == (4, 9.5, 2)
    assert (found.curve.position, found.gradient_per_100m.value) == ([], None)
    assert {critical.clears_down_to, critical.estimate_reaches, critical.reaches_from} == {None}
    assert "at or over the limit of 8 m³/t: 4." in render_reports(evaluation, model, [])["en"]


def test_a_gradient_lies_inside_its_interval_and_a_depth_inside_its_range(training):
    for seam, found in profiles(training[0]).items():
        gradient, critical = found.gradient_per_100m, found.critical[0]
        assert gradient.lower < gradient.value < gradient.upper
        assert gradient.value == pytest.approx((gradient.lower + gradient.upper) / 2, abs=1e-3)
        assert critical.reaches_from < critical.estimate_reaches < critical.reaches_by
        assert critical.reaches_from < TRUTH[seam][1] < critical.reaches_by


def test_no_depth_is_given_far_beyond_a_seams_samples():
    frame = seams(240)
    model = trained(GAS, frame[(frame["煤层"] != "8") | (frame.depth_m < 500)])[0]
    found = profiles(model)["8"]
    assert max(found.curve.estimate) > 8
    assert (found.critical[0].estimate_reaches, found.critical[1].extrapolated) == (None, True)


def test_a_point_off_the_chart_is_marked_with_its_value(training):
    assert '<polygon class="off-chart"' not in render_reports(*training[::-1], [])["en"]
    slipped = pd.DataFrame({"depth_m": [500.0], "煤层": ["8"], GAS.target.name: [50.0]})
    model, evaluation = trained(GAS, pd.concat([seams(), slipped], ignore_index=True))
    page = render_reports(evaluation, model, [])["en"]
    assert re.search(r'<polygon class="off-chart".*\n.*>50</text>', page)
    assert profiles(model)["8"].gradient_per_100m.value == pytest.approx(1, abs=0.1)


def test_a_served_report_says_when_the_limits_have_changed(connect, shared_store, tmp_path):
    root = shutil.copytree(shared_store, tmp_path / "changed")
    client = connect(models=root)
    assert "limits have changed" not in client.get("/models/gas-content/report").text
    (root / "limits.toml").write_text("[default]\ngas_content_m3_t = 7.0\n")
    page = client.get("/models/gas-content/report").text
    assert page.index("Gas content from 8 to 7 m³/t") < page.index("<h2>")
    assert "瓦斯含量由 8 改为 7" in client.get("/models/gas-content/report?lang=zh").text
