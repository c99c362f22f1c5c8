"""On synthetic tables: a clearance holds, danger never cancels an alarm, and typos do no harm."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from firedamp.documents.training import render_reports
from firedamp_models import artifact
from firedamp_models.assessments.prediction import predict
from firedamp_models.domain.limits import Limits
from firedamp_models.inference.intervals import Clearance
from firedamp_models.messages import Message
from firedamp_training import GasaKelmRegressor, MiceForestImputer
from firedamp_training.calibration import alarm_threshold
from firedamp_training.config import Method
from tests.support import (
    GAS,
    OUTBURST,
    QUIET,
    ROOT,
    column,
    gas_frame,
    outburst_frame,
    readings,
    trained,
)


def noisy_seam(rows, seed):
    """Errors are skewed upward and nearly as large as the trend, as in real boreholes."""
    rng = np.random.default_rng(seed)
    depth = rng.uniform(300, 1000, rows)
    content = (1 + (depth - 300) / 110) * rng.lognormal(-0.1, 0.45, rows)
    return pd.DataFrame({"depth_m": depth, "gas_content_m3_t": content})


@pytest.fixture(scope="module")
def seam_model():
    return trained(GAS, noisy_seam(450, 0), folds=3)


@pytest.fixture(scope="module")
def many_seams():
    """One table's rate is itself a matter of chance, so the tests take the mean of several."""
    return [trained(GAS, noisy_seam(450, seed))[0].predictor for seed in range(8, 16)]


@pytest.mark.parametrize(
    "limit", [5.0, 8.0, 11.0], ids=["often over", "seldom over", "rarely over"]
)
def test_few_rows_over_any_limit_are_cleared(many_seams, limit):
    new, rates = noisy_seam(20_000, 99), []
    content, over = new.gas_content_m3_t, new.gas_content_m3_t >= limit
    for regressor in many_seams:
        estimates = regressor.estimate(regressor.transform(new[["depth_m"]].to_numpy()))
        cleared = regressor.clears(estimates, limit)
        rates.append(
            [cleared[over].mean(), cleared[~over].mean(), (content > estimates.upper).mean()]
        )
    wrongly, rightly, above_upper = np.mean(rates, axis=0)
    assert wrongly <= 0.025
    assert rightly > 0.15
    assert above_upper <= 0.065


def test_a_mine_with_little_gas_clears_throughout():
    frame = gas_frame(40).eval("gas_content_m3_t = gas_content_m3_t / 4")
    regressor = trained(GAS, frame)[0].predictor
    assert regressor.clears(regressor.estimate(regressor.transform(regressor.cases.x)), 8.0).all()


def test_the_card_and_the_report_give_the_rate_of_false_clearances(seam_model):
    model, evaluation = seam_model
    clearing = model.card.clearing
    low, high = clearing.false_clear_interval
    assert (clearing.limit, clearing.rows_under + clearing.rows_over) == (8, 450)
    assert low <= clearing.false_clear_rate <= 0.05 < high
    assert f"{low:.1%} to {high:.1%}" in render_reports(evaluation, model, [])["en"]


def test_with_few_rows_over_the_limit_the_margin_is_stricter():
    def margin(rows):
        estimates = np.linspace(7, 12, rows)
        return Clearance(np.full(rows, 9.0), estimates, np.ones(rows)).margin(8.0, strict=2.5)

    assert margin(48) >= 2.5
    assert margin(49) == 1.0
    assert Clearance(np.array([9.0]), np.array([2.0]), np.ones(1)).margin(8.0, strict=2.5) >= 6


@pytest.mark.parametrize("seed", range(3))
def test_the_default_classifier_is_monotone_even_on_labels_that_are_not(seed):
    frame, rng = outburst_frame(120, seed), np.random.default_rng(seed)
    frame["outburst"] |= frame.gas_content_m3_t.between(5, 7)
    frame["own"] = rng.normal(size=120)
    classifier = trained(OUTBURST, frame)[0].predictor
    factors = classifier.factors
    x = rng.uniform(factors.low - 0.1, factors.high + 0.1, (2000, len(factors)))
    worse = x + factors.side * factors.span * rng.exponential(0.2, x.shape) * rng.integers(
        2, size=x.shape
    )
    before, after = (classifier.predict(classifier.transform(rows)) for rows in (x, worse))
    assert classifier.is_monotone
    assert (after >= before - 1e-12).all()


def test_a_model_that_is_not_monotone_heeds_a_safer_twin():
    frame = outburst_frame(400).query("gas_pressure_mpa < 1").iloc[:, :2]
    frame = frame.assign(outburst=frame.gas_content_m3_t.between(3, 5) * 1)
    model = trained(OUTBURST, frame, method=Method.PAPER)[0]
    rows = [QUIET | {"gas_content_m3_t": w, "structural_zone": False} for w in (4.0, 7.9)]
    assessed = predict(readings(*rows), Limits(), model)
    assert column(assessed, "reasons") == ["model_alarm", "safer_twin_alarms"]
    assert column(assessed, "verdict") == ["danger", "danger"]


def test_few_outbursts_lower_the_alarm_threshold():
    few, many = (alarm_threshold(np.linspace(0.2, 0.9, rows)) for rows in (10, 38))
    assert few < many < 0.2 <= alarm_threshold(np.linspace(0.2, 0.9, 39))


@pytest.mark.parametrize(("folds", "notes"), [(0, []), (3, [Message("maybe_group", header="孔")])])
def test_the_conclusion_says_when_the_scores_may_flatter(folds, notes):
    model, evaluation = trained(GAS, gas_frame(40), folds)
    report = render_reports(evaluation, model, notes)["en"]
    conclusion = report.split('class="conclusion')[1].split("</section>")[0]
    assert "may flatter" in conclusion
    assert "beats every" not in conclusion
    assert all(note.text("en-x-plain") in conclusion for note in notes)


def test_a_stored_model_is_not_taken_for_monotone():
    assert not artifact.load(ROOT / "tests/models/released/1/outburst.joblib").predictor.is_monotone


@pytest.mark.parametrize("rows", [15, 40])
def test_the_ranges_that_a_clearance_leans_on_hold(rows):
    held = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        x = rng.lognormal(0, 0.4, (rows + 200, 3)) + rng.normal(size=(rows + 200, 1))
        imputer, new = MiceForestImputer().fit(x[:rows]).imputer_, x[rows:]
        incomplete = imputer.factors.clip(np.where([True, False, False], np.nan, new))
        low, high = imputer.possible_ranges(*imputer.fill(incomplete))
        held.append(np.mean((low[:, 0] <= new[:, 0]) & (new[:, 0] <= high[:, 0])))
    assert np.mean(held) > 0.96


def error_after(frame, new):
    X, y = frame.drop(columns="gas_content_m3_t"), frame.gas_content_m3_t
    estimates = GasaKelmRegressor().fit(X, y).predict(new[X.columns])
    return np.sqrt(np.mean((estimates - new.gas_content_m3_t) ** 2))


@pytest.mark.parametrize("slip", [10, 0.1])
@pytest.mark.parametrize("rank", [0, 13, 26, 39])
def test_one_slipped_decimal_point_does_little_harm(rank, slip):
    frame, new = gas_frame(40, seed=rank).sort_values("gas_content_m3_t"), gas_frame(500, seed=99)
    mistyped = frame.copy()
    mistyped.iloc[rank, -1] *= slip
    assert error_after(mistyped, new) <= 1.2 * error_after(frame, new)


def test_training_names_the_suspect_row_and_still_goes_live(firedamp):
    frame = gas_frame(40)
    frame.loc[frame.gas_content_m3_t.idxmin(), "gas_content_m3_t"] *= 10
    frame.to_csv("table.csv", index=False)
    run = firedamp("train", "gas-content", "table.csv", "--folds", 3)
    assert f"Suspect: row {frame.gas_content_m3_t.idxmax() + 2} reads" in run.err
    assert "is active" in run.err
    assert "With the suspect rows" in next(Path().rglob("report.en.html")).read_text("utf-8")


@pytest.mark.parametrize("readings_in_pocket", [[14.0, 15.5], [27.0, 30.0, 31.5, 29.0]])
def test_a_gas_pocket_is_never_explained_away(readings_in_pocket):
    depths = 330.0 + 2 * np.arange(len(readings_in_pocket))
    pocket = pd.DataFrame({"depth_m": depths, "thickness_m": 2.0, "roof": "sandstone"})
    frame = pd.concat([gas_frame(40), pocket.assign(gas_content_m3_t=readings_in_pocket)])
    model = trained(GAS, frame.reset_index(drop=True))[0]
    regressor = model.predictor
    there = regressor.estimate(regressor.transform(regressor.cases.x[-1:]))
    assert not model.card.suspects
    assert not regressor.clears(there, 8.0).any()
    assert there.value[0] > 5
