"""A check's status and figures, on rows made to lie at each edge. The models are synthetic."""

import numpy as np
import pytest

from firedamp_models.assessments.check import Check, Version, check_model
from firedamp_models.assessments.prediction import predict
from firedamp_models.domain.limits import STATUTE
from firedamp_models.domain.readings import RowWarning
from tests.support import LEAN, QUIET, gas_frame, readings

RICH = {"depth_m": 800.0, "thickness_m": 4.0, "roof": "mudstone"}
CALM, MISSED = QUIET | {"outburst": 0}, QUIET | {"outburst": 1}
CAUGHT = MISSED | {"gas_pressure_mpa": 1.9, "firmness": 0.15}
FALSE_ALARM = CAUGHT | {"outburst": 0}


def check(model, rows):
    return check_model(model, readings(*rows), STATUTE)


@pytest.fixture(scope="module")
def measured(gas_model):
    """A row that measures what the model says there, or an end of its interval, and `more`."""

    def measured(row, at="estimate", more=0.0):
        said = predict(readings(row), STATUTE, gas_model).assessment
        return row | {"gas_content_m3_t": getattr(said, at)[0] + more}

    return measured


@pytest.mark.parametrize(("rows", "status"), [(9, "too_few"), (10, "holds")])
def test_ten_rows_are_needed_to_hold(gas_model, outburst_model, measured, rows, status):
    assert check(gas_model, [measured(LEAN)] * rows).status == status
    assert check(outburst_model, [CAUGHT, *[CALM] * (rows - 1)]).status == status


def test_an_outburst_model_holds_only_if_it_met_an_outburst(outburst_model):
    assert check(outburst_model, [CALM] * 30).status == "too_few"


def test_five_rows_are_needed_to_judge_errors(gas_model, outburst_model, measured):
    high = measured(RICH, more=5)
    assert check(gas_model, [high] * 4).status == "too_few"
    assert check(gas_model, [high] * 5).reasons == ["biased", "intervals_miss"]
    assert check(outburst_model, [FALSE_ALARM] * 4).status == "too_few"
    assert check(outburst_model, [FALSE_ALARM] * 5).reasons == ["miscalibrated"]


def test_two_rows_at_the_limit_that_would_have_cleared_are_drift(gas_model):
    at_limit = check(gas_model, [LEAN | {"gas_content_m3_t": 8.0}] * 2)
    assert (at_limit.status, at_limit.reasons) == ("drifted", ["clears_wrongly"])
    assert check(gas_model, [LEAN | {"gas_content_m3_t": 7.99}] * 2).status == "too_few"


def test_two_missed_outbursts_are_drift(outburst_model):
    missed = check(outburst_model, [MISSED] * 2)
    assert (missed.status, missed.reasons) == ("drifted", ["misses_outbursts"])
    assert check(outburst_model, [CAUGHT] * 2).status == "too_few"


@pytest.mark.parametrize(("caught", "status"), [(18, "inconclusive"), (19, "holds")])
def test_one_outburst_in_twenty_may_have_cleared(outburst_model, caught, status):
    found = check(outburst_model, [MISSED, *[CAUGHT] * caught, *[CALM] * 20])
    assert (found.status, found.wrongly_cleared) == (status, ["row 1"])


def test_the_figures_of_estimates(gas_model, measured):
    rows = [measured(RICH, more=3), measured(RICH, more=-4), *[measured(LEAN)] * 5]
    found = check(gas_model, rows)
    assert (found.rmse, found.bias, found.coverage) == (1.8898, 0.1429, 0.7143)
    assert (found.above_upper, found.rows_over_limit, found.false_clears) == (1, 2, 0)


def test_an_interval_includes_its_ends(gas_model, measured):
    assert check(gas_model, [measured(RICH, "lower"), measured(RICH, "upper")]).coverage == 1


def test_the_figures_of_alarms(outburst_model):
    rows = [MISSED, *[CAUGHT] * 3, FALSE_ALARM, *[CALM] * 4]
    found = check(outburst_model, rows)
    assert (found.outbursts, found.missed, found.caught, found.false_alarms) == (4, 1, 0.75, 0.2)
    said = predict(readings(*rows), STATUTE, outburst_model).assessment.probability
    errors = said - [row["outburst"] for row in rows]
    assert found.brier == pytest.approx(np.mean(errors**2), abs=1e-4)


@pytest.mark.parametrize(("stating", "unread"), [(4, ["thickness_m"]), (5, [])])
def test_a_factor_is_unread_if_under_half_of_the_rows_state_it(
    gas_model, measured, stating, unread
):
    rows = [measured(RICH)] * stating + [measured(RICH | {"thickness_m": None})] * (10 - stating)
    assert check(gas_model, rows).unread_factors == unread
    assert check(gas_model, [*rows, RICH]).unread_factors == unread


def test_a_bias_that_rounds_to_zero_has_no_sign(gas_model, measured):
    assert str(check(gas_model, [measured(LEAN, more=1e-5)]).bias) == "0.0"


def test_training_rows_totals_and_rows_in_doubt_are_not_scored(gas_model, measured):
    rows = readings(*gas_frame().head(2).to_dict("records"), *[measured(LEAN)] * 4)
    rows.non_data.add(2)
    rows.warnings.append(RowWarning("remark", np.arange(6) == 3, blocks=True))
    found = Check([Version(gas_model, rows)], STATUTE)
    assert found.scored.tolist() == [False] * 4 + [True] * 2


def test_where_versions_read_a_row_differently_the_worse_reading_counts(gas_model):
    known = gas_frame().iloc[0].to_dict()
    lean, rich = (LEAN | {"gas_content_m3_t": content} for content in (3.0, 9.0))
    first, second = readings(lean, lean, lean), readings(rich, known, {"gas_content_m3_t": 3.0})
    found = Check([Version(gas_model, first), Version(gas_model, second)], STATUTE)
    assert (found.scored.tolist(), found.measured[0]) == ([True, False, False], 9)
    assert found.versions[0].wrongly_cleared == ["row 1"]
