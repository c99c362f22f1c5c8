from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firedamp_models.assessments.prediction import predict
from firedamp_models.domain.limits import Limits
from firedamp_models.inference.sensitivity import highest_over_gaps
from tests.support import LEAN, QUIET, column, readings


def assess(model, **row):
    return predict(readings(row), Limits(), model)


def outcomes(answer):
    return [answer.assessment.outcomes[code] for code in answer.outcome_codes]


def measure_next(answer):
    listed = answer.assessment.measure_next
    return listed.options[listed.codes[0]]


def verdict(model, **row):
    return outcomes(assess(model, **row))[0]


def patient(model):
    return replace(model, predictor=replace(model.predictor, threshold=0.5))


def test_a_quiet_measured_site_is_cleared(outburst_model):
    assert verdict(outburst_model, **QUIET) == "no_danger_indicated"


def test_the_model_raises_an_alarm_under_every_limit(outburst_model):
    soft = assess(outburst_model, **QUIET | {"firmness": 0.15})
    assert outcomes(soft) == ["danger"]
    assert not any(rule.tripped[0] for rule in soft.assessment.findings)


def test_the_model_cannot_cancel_an_alarm(outburst_model):
    tripped = assess(outburst_model, **QUIET | {"gas_pressure_mpa": 0.74})
    assert outcomes(tripped) == ["danger"]
    assert not tripped.assessment.alarm[0]


def maybe(low, high):
    return st.none() | st.floats(low, high)


@given(
    row=st.fixed_dictionaries(
        {
            "gas_pressure_mpa": maybe(0, 0.8),
            "gas_content_m3_t": maybe(0, 9),
            "firmness": maybe(0.5, 5),
            "porosity_pct": maybe(3, 9),
            "structural_zone": st.none() | st.booleans(),
        }
    ),
    unmeasured=st.sampled_from(["gas_pressure_mpa", "gas_content_m3_t"]),
    written=st.sampled_from([None, 0]),
)
def test_a_missing_pressure_or_content_never_clears(outburst_model, row, unmeasured, written):
    assert verdict(outburst_model, **row | {unmeasured: written}) != "no_danger_indicated"


def test_a_gap_that_could_raise_the_alarm_leaves_the_site_undetermined(outburst_model):
    unsure = assess(patient(outburst_model), **QUIET | {"firmness": None})
    assert outcomes(unsure) == ["undetermined"]
    assert column(unsure, "warnings") == ["alarm_within_ranges"]
    assert measure_next(unsure) == ["firmness"]


def test_a_gap_that_cannot_matter_does_not_block(outburst_model):
    assert verdict(outburst_model, **QUIET | {"porosity_pct": None}) == "no_danger_indicated"


def test_the_worst_case_search_is_not_beaten_by_a_dense_scan(outburst_model):
    predictor, rng = outburst_model.predictor, np.random.default_rng(0)
    x = rng.uniform(predictor.factors.low, predictor.factors.high, (30, 4))
    x[:, 2:][rng.random((30, 2)) < 0.7] = np.nan
    rows = predictor.transform(x)
    low, high = map(predictor.factors.clip, rows.imputer.possible_ranges(rows.filled, rows.spread))
    scans = [
        predictor.answer(rng.uniform(a, b, (2000, 4)), np.zeros((2000, 4))).max()
        for a, b in zip(low, high, strict=True)
    ]
    assert (highest_over_gaps(predictor, rows, np.arange(30)) >= np.array(scans) - 1e-9).all()


def test_measure_next_puts_the_more_telling_field_first(outburst_model):
    advice = measure_next(assess(patient(outburst_model), firmness=0.9, porosity_pct=5))
    assert advice == ["gas_pressure_mpa", "gas_content_m3_t"]


def test_only_the_known_safe_side_of_the_range_may_clear(outburst_model):
    assert verdict(outburst_model, **QUIET | {"firmness": 3}) == "no_danger_indicated"
    assert verdict(outburst_model, **QUIET | {"porosity_pct": 20}) == "undetermined"
    assert verdict(outburst_model, **QUIET | {"porosity_pct": 1}) == "undetermined"


def test_an_unstated_zone_is_asked_for(outburst_model):
    row = QUIET | {"gas_content_m3_t": 7}
    assert measure_next(assess(outburst_model, **row)) == ["structural_zone"]
    assert verdict(outburst_model, **row, structural_zone=False) == "no_danger_indicated"
    assert verdict(outburst_model, **row, structural_zone=True) == "danger"


@pytest.mark.parametrize("flaw", ["demo", "no_skill"])
def test_a_doubtful_model_never_clears(outburst_model, gas_model, flaw):
    def flawed(model):
        return replace(model, card=replace(model.card, **{flaw: True}))

    assert verdict(flawed(outburst_model), **QUIET) == "undetermined"
    assert limit_status(gas_model, LEAN) == "below"
    assert limit_status(flawed(gas_model), LEAN) == "uncertain"


def limit_status(model, row, *limits):
    return outcomes(predict(readings(row), Limits(0.74, *limits), model))[0]


def test_the_limit_status_at_its_edges(gas_model):
    lean = predict(readings(LEAN), Limits(), gas_model).assessment
    estimate, upper, ordinary = lean.estimate[0], lean.upper[0], LEAN | {"structural_zone": False}
    assert limit_status(gas_model, ordinary, estimate, 1) == "above"
    assert limit_status(gas_model, ordinary, estimate + 0.001, 1) == "uncertain"
    assert limit_status(gas_model, ordinary, upper, 1) == "uncertain"
    assert limit_status(gas_model, ordinary, upper + 0.5, 1) == "uncertain"  # 3.76 was measured
    assert limit_status(gas_model, ordinary, 5, 1) == "below"
    assert limit_status(gas_model, LEAN, 8, upper) == "uncertain"
    assert limit_status(gas_model, LEAN | {"structural_zone": True}, 8, estimate) == "above"


@pytest.mark.parametrize(("measured", "expected"), [(8, "above"), (7, "uncertain"), (5, "below")])
def test_a_measured_content_outranks_the_estimate(gas_model, measured, expected):
    assert limit_status(gas_model, LEAN | {"gas_content_m3_t": measured}) == expected


@pytest.mark.parametrize("strange", [{"depth_m": 100}, {"roof": "granite"}])
def test_out_of_domain_is_never_below(gas_model, strange):
    assert limit_status(gas_model, LEAN | strange) == "uncertain"
