"""Models of synthetic ledgers that were measured in two ways."""

from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest

from firedamp_models import artifact
from firedamp_models.artifact.card import Provenance
from firedamp_models.assessments.prediction import predict
from firedamp_models.domain.limits import STATUTE
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.sampling import Sampling
from firedamp_models.inference.explanation import explain
from firedamp_training import GasaKelmRegressor
from firedamp_training.config import CrossValidationConfig, Method, TrainingConfig
from firedamp_training.dataset import encode
from firedamp_training.sampling import reference_table
from firedamp_training.train import train
from tests.support import GAS, column, table_of

TARGET = GAS.target.name
SEAMS = {"3": 0.0, "8": 2.5, "11": -1.0, "13": 1.5, "15": 0.5, "17": 0.0}
SAMPLED = list(SEAMS)[:-1]


def ledger(rows, seed=0, lost=0.0, seams=SAMPLED, depths=(300, 900)):
    rng = np.random.default_rng(seed)
    depth, seam = rng.uniform(*depths, rows).round(1), rng.choice(seams, rows)
    content = 2 + depth / 100 + 1.5 * np.sin(depth / 50) + np.array([SEAMS[s] for s in seam])
    content += rng.normal(0, 0.4, rows) - lost
    return pd.DataFrame({"seam": pd.Categorical(seam), "depth_m": depth, TARGET: content.round(2)})


def cores(rows=150):
    return ledger(rows, 100, lost=2.0, seams=list(SEAMS), depths=(300, 1200))


def stacked(told=True, **ledgers):
    names = [name for name, frame in ledgers.items() for _ in range(len(frame))]
    table = table_of(
        GAS, pd.concat(ledgers.values(), ignore_index=True).astype({"seam": "category"})
    )
    kinds = [{"cores": Sampling.CORE, "underground": Sampling.UNDERGROUND}.get(n) for n in names]
    return replace(table, ledgers=names, sampling=kinds if told else None)


def fitted(table, folds=0, **config):
    names = Provenance(source="synthetic", target=TARGET)
    return train(table, TrainingConfig(**config), CrossValidationConfig(folds), names)[0]


def estimates(model, new):
    return model.predictor.estimate(model.predictor.transform(encode(model.predictor.factors, new)))


def errors(model):
    new = ledger(400, 99, depths=(340, 860))
    return estimates(model, new).value - new[TARGET].to_numpy()


def rmse(model):
    return np.sqrt(np.mean(errors(model) ** 2))


def ask(model, seam, depth=360.0):
    values = {"seam": [seam], "depth_m": np.array([depth]), "structural_zone": np.zeros(1)}
    return predict(Readings(1, values), STATUTE, model)


@pytest.fixture(scope="module")
def mixed():
    return fitted(stacked(cores=cores(), underground=ledger(25)), folds=3)


def test_cores_that_follow_the_ground_lend_their_trend_and_not_their_level(mixed):
    assert mixed.card.sampling.auxiliary_weight > 0.5
    assert rmse(mixed) < 0.8 * rmse(fitted(stacked(underground=ledger(25))))
    assert abs(errors(mixed).mean()) < 0.3


def test_cores_that_tell_nothing_change_no_estimate():
    noise = cores().assign(**{TARGET: np.random.default_rng(5).uniform(0, 6, 150)})
    both = fitted(stacked(cores=noise, underground=ledger(40)))
    assert both.predictor.trend is None
    assert errors(both) == pytest.approx(errors(fitted(stacked(underground=ledger(40)))), abs=0.01)


def test_only_underground_rows_are_scored_and_calibrated_on(mixed):
    card, cases = mixed.card, mixed.predictor.cases
    assert card.rows == card.validation.scores.rows == len(mixed.predictor.intervals.scores) == 25
    assert card.clearing.rows_under + card.clearing.rows_over == 25
    assert (card.sampling.answers_for, card.sampling.auxiliary_rows) == ("underground", 150)
    assert (cases.target[~cases.is_reference] == cores()[TARGET]).all()


def test_ground_that_only_cores_reach_never_clears():
    """Seams 3 and 17 hold the same gas. Seam 3 has underground samples well under the limit."""
    shallow = ledger(3, 7, seams=["3"], depths=(310, 350))
    mixed = fitted(stacked(cores=cores(), underground=pd.concat([ledger(25), shallow])))
    sampled, unsampled = ask(mixed, "3"), ask(mixed, "17")
    assert (sampled.cleared[0], unsampled.cleared[0]) == (True, False)
    assert "unsampled_seam" in column(unsampled, "warnings")[0]
    sampled, unsampled = sampled.assessment, unsampled.assessment
    assert unsampled.estimate == pytest.approx(sampled.estimate, abs=0.7)
    assert unsampled.upper - unsampled.lower > 1.2 * (sampled.upper - sampled.lower)
    assert not ask(mixed, "3", 1100.0).assessment.in_domain[0]


def test_a_seam_sampled_in_another_mine_only_is_unsampled_here():
    underground = pd.concat(
        [ledger(30, seams=["3"]).assign(mine="A"), ledger(30, 1, seams=["11"]).assign(mine="B")]
    )
    model = fitted(stacked(cores=cores(60).assign(mine="B"), underground=underground))
    asked = pd.DataFrame({"mine": ["A", "B", "B", None], "seam": ["3", "3", None, "17"]})
    rows = model.predictor.transform(encode(model.predictor.factors, asked.assign(depth_m=500.0)))
    assert rows.out_of_domain.tolist() == [False, True, False, True]


def test_it_is_stored_whole_and_explained(mixed, tmp_path):
    joblib.dump(artifact.pack(mixed), tmp_path / "model")
    opened, new = artifact.load(tmp_path / "model"), cores(20)
    assert opened.card == mixed.card
    assert np.array_equal(estimates(opened, new), estimates(mixed, new))
    rows = opened.predictor.transform(encode(opened.predictor.factors, new))
    why = explain(opened.predictor, rows)
    assert why.baseline + why.contributions.sum(axis=1) == pytest.approx(
        estimates(mixed, new).value
    )
    assert opened.predictor.cases.is_reference[why.similar].all()


def test_the_paper_method_answers_for_underground_too():
    model = fitted(stacked(cores=cores(), underground=ledger(60)), method=Method.PAPER)
    assert abs(errors(model).mean()) < 0.3


@pytest.mark.parametrize("order", [("a", "b"), ("b", "a")])
def test_untold_it_answers_for_the_ledger_that_reads_higher(order, mixed):
    ledgers = {"a": cores(), "b": ledger(25)}
    model = fitted(stacked(told=False, **{name: ledgers[name] for name in order}))
    card = model.card.sampling
    assert (card.answers_for, card.higher_ledgers) == ("unstated", ("b",))
    assert card.level_difference == pytest.approx(2, abs=0.4)
    assert "ledgers_disagree" in [notice.code for notice in model.card.warnings]
    assert errors(model) == pytest.approx(errors(mixed))


def with_slipped_point(frame):
    frame.loc[0, TARGET] *= 10
    return frame


@pytest.mark.parametrize(
    "ledgers",
    [
        {"a": ledger(60), "b": ledger(40, 1), "c": ledger(12, 2)},
        {"lean": ledger(50, seams=["3", "11"]), "rich": ledger(50, 1, seams=["8"])},
        {"shallow": ledger(50, depths=(300, 600)), "deep": ledger(50, 1, depths=(600, 900))},
        {"a": ledger(80), "b": with_slipped_point(ledger(12, 1))},
        {"a": ledger(80), "pocket": ledger(2, 1, lost=-4)},
    ],
    ids=lambda ledgers: list(ledgers)[-1],
)
def test_ledgers_that_agree_on_like_ground_are_pooled(ledgers):
    table = reference_table(stacked(**ledgers), TrainingConfig())
    assert (table.auxiliary, table.sampling_card) == (None, None)


@pytest.mark.parametrize(
    ("ledgers", "caveats"),
    [
        ({"underground": ledger(60)}, []),
        ({"cores": ledger(60)}, ["cores_only"]),
        ({"cores": ledger(60), "underground": ledger(9, 1)}, ["cores_only"]),
        ({"old": ledger(60), "new": ledger(7, 1)}, []),
        ({"old": ledger(60), "new": ledger(7, 1, lost=-3)}, ["may_read_low"]),
    ],
)
def test_a_model_that_may_read_low_never_clears(ledgers, caveats):
    model = fitted(stacked(**ledgers))
    assert model.caveats == caveats
    assert ask(model, "11").cleared[0] == (not caveats)


def test_cores_of_an_underground_rows_group_are_not_learned_from():
    table = stacked(cores=cores(40), underground=ledger(20))
    table = replace(table, groups=np.append(np.arange(40), np.arange(20)))
    auxiliary = reference_table(table, TrainingConfig()).auxiliary
    assert (auxiliary.model.cases.target == cores(40)[TARGET][20:]).all()


def test_a_factor_that_only_cores_have_is_left_out():
    model = fitted(
        stacked(cores=cores(40).assign(thickness_m=range(1, 41)), underground=ledger(20))
    )
    assert model.predictor.factors.names == ["seam", "depth_m"]
    assert "auxiliary_factors" in [notice.code for notice in model.card.warnings]


@pytest.mark.parametrize("way", ["sampling", "ledgers", "column"])
def test_the_estimator_does_as_the_command(way, mixed):
    rows, new = pd.concat([cores(), ledger(25)]).astype({"seam": "category"}), ledger(30, 7)
    X, words = rows.drop(columns=TARGET), ["地勘"] * 150 + ["井下"] * 25
    if way == "column":
        X, new = X.assign(测定方法=words), new.assign(测定方法=None)
    model = GasaKelmRegressor().fit(X, rows[TARGET], **({} if way == "column" else {way: words}))
    assert model.sampling_.auxiliary_rows == 150
    assert model.predict(new.drop(columns=TARGET)) == pytest.approx(estimates(mixed, new).value)
