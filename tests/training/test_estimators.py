import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from firedamp_training import GasaKelmRegressor, MiceForestImputer, PhhoKelmClassifier
from firedamp_training.calibration import alarm_threshold
from tests.support import GAS, OUTBURST, gas_frame, outburst_frame, table_of

QUICK = {"population": 4, "iterations": 2}


@parametrize_with_checks(
    [GasaKelmRegressor(**QUICK), PhhoKelmClassifier(**QUICK), MiceForestImputer()]
)
def test_scikit_learns_conventions(estimator, check):
    check(estimator)


def test_they_work_in_pipelines_and_cross_validation():
    gas, outburst = table_of(GAS, gas_frame(60)), table_of(OUTBURST, outburst_frame(90))
    X = gas.frame.mask(np.random.default_rng(0).random(gas.frame.shape) < [0, 0.2, 0.2])
    filled_first = make_pipeline(MiceForestImputer(), GasaKelmRegressor())
    assert cross_val_score(filled_first, X, gas.y, cv=2).min() > 0.85
    ridge = make_pipeline(MiceForestImputer(), Ridge())
    assert cross_val_score(ridge, X.iloc[:, :2].to_numpy(), gas.y, cv=2).min() > 0.8
    labels = np.where(outburst.y, "yes", "no")
    scores = cross_val_score(PhhoKelmClassifier(), outburst.frame, labels, cv=2, scoring="roc_auc")
    assert scores.min() > 0.9


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_seed_gives_one_model(method):
    table = table_of(GAS, gas_frame(30))
    X = table.frame.assign(thickness_m=table.frame.thickness_m.mask(table.y > 11))
    first, second = (GasaKelmRegressor(method, random_state=7).fit(X, table.y) for _ in range(2))
    assert (first.predict_interval(X) == second.predict_interval(X)).all()


def test_intervals_cover_new_boreholes():
    def boreholes(count, seed):
        rng = np.random.default_rng(seed)
        holes = np.repeat(np.arange(count), 5)
        X = rng.uniform(size=(count, 2))[holes] + rng.normal(0, 0.005, (len(holes), 2))
        return X, 3 * X[:, 0] + rng.normal(size=count)[holes] + rng.normal(0, 0.2, len(X)), holes

    model, (X, y, _) = GasaKelmRegressor().fit(*boreholes(150, 0)), boreholes(1000, 1)
    lower, upper = model.predict_interval(X).T
    assert 0.85 < np.mean((lower <= y) & (y <= upper)) < 0.95
    assert lower.min() < 0  # an unnamed target has no floor


def test_the_floor_belongs_to_the_field():
    X, rng = np.linspace(0, 1, 60)[:, None], np.random.default_rng(0)
    y = pd.Series(np.abs(3 * X[:, 0] + rng.normal(0, 0.5, 60)), name="gas_content_m3_t")
    assert GasaKelmRegressor().fit(X, y).predict_interval(X).min() == 0
    assert GasaKelmRegressor().fit(X, y.rename("other")).predict_interval(X).min() < 0


@pytest.mark.parametrize("outbursts", [3, 19, 40, 200])
def test_the_threshold_catches_95_in_100_and_is_at_most_a_half(outbursts):
    probabilities = np.random.default_rng(0).random(outbursts)
    assert np.mean(probabilities >= alarm_threshold(probabilities)) >= 0.95
    assert alarm_threshold(0.9 + probabilities / 10) <= 0.5
