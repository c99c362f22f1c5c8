import numpy as np
import pandas as pd
import pytest

from benchmarks.blanking import blanking_shift
from firedamp_training import MiceForestImputer
from firedamp_training.dataset import Dataset
from firedamp_training.imputation.fit import SMALL_TREES, fit_paper_imputer, least_moved
from firedamp_training.imputation.forests import Chain
from tests.support import OUTBURST, outburst_frame, trained


def related(rows, seed=0):
    rng = np.random.default_rng(seed)
    a = rng.uniform(0, 10, rows)
    noise = rng.normal(0, 0.2, (3, rows))
    return np.column_stack([a, 2 * a + noise[0], (a - 5) ** 2 + noise[1], np.sin(a) + noise[2]])


def hide(x, share=0.2):
    return np.where(np.random.default_rng(1).random(x.shape) < share, np.nan, x)


def test_filling_beats_the_column_mean_on_held_out_rows():
    train, truth = hide(related(200)), related(200, seed=1)
    incomplete = hide(truth)
    filled, gaps = MiceForestImputer().fit(train).transform(incomplete), np.isnan(incomplete)
    ours, mean = (((guess - truth) / truth.std(0))[gaps] for guess in (filled, truth.mean(0)))
    assert ours.std() < 0.6 * mean.std()
    assert (filled[~gaps] == truth[~gaps]).all()


@pytest.mark.parametrize("early_gap", [False, True])
def test_the_far_end_of_a_long_sorted_table_is_learned(early_gap):
    x = np.linspace(0, 100, 2000)
    frame = pd.DataFrame({"x": x, "y": 2 * x})
    frame.loc[3, "y"] = np.nan if early_gap else frame.y[3]
    incomplete = pd.DataFrame({"x": [10, 50, 90], "y": np.nan})
    filled = MiceForestImputer().fit(frame).transform(incomplete)
    assert filled.y.tolist() == pytest.approx([20, 100, 180], abs=2)
    # The paper's imputer is forests alone, so nothing else could hide their fault.
    paper, _ = fit_paper_imputer(Dataset.of(frame, x), np.random.default_rng(0))
    assert paper.fill(incomplete.to_numpy())[0][:, 1] == pytest.approx([20, 100, 180], abs=4)


@pytest.mark.parametrize("parameters", [SMALL_TREES, {}], ids=["boosted", "bagged"])
def test_exported_trees_equal_lightgbm(parameters):
    chain = Chain(hide(related(150)), [0, 1, 2, 3], fills=1, matches=5, seed=0)
    chain.run(2, **parameters)
    new = related(100, seed=2)
    expected = chain.get_model("c2", 0).predict(np.delete(new, 2, axis=1))
    assert chain.forest(2).predict(new) == pytest.approx(expected, abs=1e-10)


def test_a_row_is_filled_alike_alone_and_in_a_batch():
    imputer, incomplete = MiceForestImputer().fit(related(100)), hide(related(40, seed=3), 0.4)
    assert (
        np.vstack([imputer.transform([row]) for row in incomplete]) == imputer.transform(incomplete)
    ).all()


def test_awkward_frames_are_filled():
    count = np.arange(60)
    frame = pd.DataFrame(
        {
            "a[mg]": count,
            "time": 1.7e9 + count,
            "single": count.astype("float32"),
            "rare": [1.0, 2.0, 3.0] + [np.nan] * 57,
            "constant": 4.0,
            "岩性": np.where(count < 30, "砂岩", "泥岩"),
        },
        index=count[::-1],
    )
    incomplete = frame.iloc[[5, 55]].assign(time=np.nan, constant=np.nan, 岩性=None)
    filled = MiceForestImputer().fit(frame).transform(incomplete)
    assert (filled.time - 1.7e9).tolist() == pytest.approx([5, 55], abs=3)
    assert filled["岩性"].tolist() == ["砂岩", "泥岩"]
    assert filled.constant.tolist() == [4, 4]
    assert filled.rare.between(1, 3).all()
    assert filled.index.equals(incomplete.index)


def test_ranges_hold_most_hidden_values_and_stay_possible():
    train, truth = related(300), related(600, seed=1)
    imputer, incomplete = MiceForestImputer().fit(train).imputer_, hide(truth)
    low, high = imputer.ranges(*imputer.fill(imputer.factors.clip(incomplete)))
    assert ((low <= truth) & (truth <= high))[np.isnan(incomplete)].mean() > 0.88
    assert (low >= train.min(axis=0)).all()
    assert (high <= train.max(axis=0)).all()


def test_the_papers_choice_among_fills():
    z = np.array([[-1, -1], [1, 1], [np.nan, np.nan], [np.nan, np.nan]])
    fills = np.array([np.vstack([z[:2], gaps]) for gaps in ([[-1, 0], [1, 0]], [[3, -1], [3, 1]])])
    assert least_moved(fills, z).tolist() == [0, 1]


@pytest.mark.parametrize("seed", range(3))
def test_gaps_do_not_stand_in_for_the_label(seed):
    assert blanking_shift(seed) < 0.1


def test_the_card_warns_when_gaps_track_the_label(outburst_model):
    frame = outburst_frame(80)
    frame.loc[frame.outburst == 1, "porosity_pct"] = np.nan
    warning = trained(OUTBURST, frame)[0].card.warnings[0]
    assert warning.code == "gaps_track_target"
    assert "porosity_pct" in warning.message
    assert not outburst_model.card.warnings
