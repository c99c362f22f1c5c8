"""A check's status and figures, on rows made to lie at each edge. The models are synthetic."""

import numpy as np
import pytest

from firedamp_models.assessments.check import check_model
from firedamp_models.assessments.prediction import predict
from firedamp_models.domain.limits import STATUTE
from tests.support import LEAN, QUIET, readings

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
