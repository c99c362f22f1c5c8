from itertools import permutations

import numpy as np
import pytest

from firedamp_models.inference.explanation import explain
from firedamp_models.messages import FiredampError
from firedamp_training.config import Method
from tests.support import GAS, OUTBURST, gas_frame, outburst_frame, trained


@pytest.fixture(scope="module", params=Method)
def regressor(request):
    return trained(GAS, gas_frame(), method=request.param)[0].predictor


@pytest.fixture(scope="module", params=Method)
def classifier(request):
    return trained(OUTBURST, outburst_frame(), method=request.param)[0].predictor


def along(predictor, name, values):
    x = np.tile(predictor.factors.typical, (len(values), 1))
    x[:, predictor.factors.names.index(name)] = values
    return predictor.transform(x)


def test_going_deeper_raises_the_estimate_and_widens_the_interval(regressor):
    edge = regressor.factors.high[0]
    estimate, lower, upper, _ = regressor.estimate(along(regressor, "depth_m", [edge, 1000, 2500]))
    assert (np.diff(estimate) > 0).all()
    assert (np.diff(upper - lower) > 0).all()


def test_the_safe_side_holds_the_edge_and_no_bound_is_negative(regressor):
    edge = regressor.factors.low[0]
    estimate, lower, upper, _ = regressor.estimate(along(regressor, "depth_m", [edge, 200, 1]))
    assert estimate == pytest.approx([estimate[0]] * 3)
    assert (np.diff(upper) > 0).all()
    assert lower.min() == 0


@pytest.mark.parametrize(
    ("name", "values"), [("gas_pressure_mpa", [2, 4, 15]), ("firmness", [0.1, 0.05, 0.01])]
)
def test_the_probability_never_sinks_on_a_dangerous_side(classifier, name, values):
    probability = classifier.predict(along(classifier, name, values))
    assert (np.diff(probability) >= 0).all()
    assert probability[0] > 0.5


def test_a_factor_with_no_known_side_is_held(classifier):
    probability = classifier.predict(along(classifier, "porosity_pct", [9, 20, 40]))
    assert probability == pytest.approx([probability[0]] * 3)


def test_an_imputed_factor_widens_the_interval_as_much_as_it_matters(regressor):
    x = np.tile(regressor.factors.typical, (3, 1))
    x[1, 1] = x[2, 0] = np.nan
    _, lower, upper, _ = regressor.estimate(regressor.transform(x))
    whole, without_thickness, without_depth = upper - lower
    assert whole < without_thickness < without_depth


def test_a_level_that_the_rows_cannot_support_is_refused(regressor):
    with pytest.raises(FiredampError, match="80 calibration rows"):
        regressor.estimate(along(regressor, "depth_m", [500]), level=0.999)


def test_contributions_add_up_to_the_answer(regressor, classifier):
    for predictor in (regressor, classifier):
        x = np.array([predictor.factors.low, predictor.factors.high, predictor.factors.low])
        x[1, 0], x[2, 1] = 1.5 * x[1, 0], np.nan
        why = explain(predictor, rows := predictor.transform(x))
        total = why.baseline + why.contributions.sum(axis=1)
        assert total == pytest.approx(predictor.predict(rows))


def test_contributions_are_the_shapley_values(regressor, classifier):
    for predictor in (regressor, classifier):
        typical, row = predictor.factors.typical, predictor.cases.x[5]
        orders, gains = list(permutations(range(len(row)))), np.zeros(len(row))
        for order in orders:
            x = typical.copy()[None]
            for factor in order:
                before = predictor.answer(x, None)[0]
                x[0, factor] = row[factor]
                gains[factor] += predictor.answer(x, None)[0] - before
        why = explain(predictor, predictor.transform(row[None]))
        assert why.contributions[0] == pytest.approx(gains / len(orders), abs=1e-9)


def test_a_training_row_is_its_own_most_similar_case(regressor):
    why = explain(regressor, regressor.transform(regressor.cases.x[[3, 17]]))
    assert why.similar[:, 0].tolist() == [3, 17]
