import re

import numpy as np
import pandas as pd
import pytest

from firedamp.documents.training import render_reports
from firedamp_models.artifact.card import Provenance
from firedamp_models.messages import FiredampError, Message
from firedamp_training.comparison import compare
from firedamp_training.config import CrossValidationConfig, SearchBudget, TrainingConfig
from firedamp_training.evaluation.held_out import HeldOut, Predictions
from firedamp_training.evaluation.metrics import score
from firedamp_training.evaluation.splits import make_splits
from firedamp_training.table import Table
from tests.support import GAS, OUTBURST, gas_frame, outburst_frame, silent, table_of, trained

FRAMES = {GAS: gas_frame, OUTBURST: outburst_frame}


@pytest.mark.parametrize("task", FRAMES)
@pytest.mark.parametrize("folds", [0, 4])
def test_shuffled_targets_score_no_skill(task, folds, trainings):
    frame = FRAMES[task](80)
    frame[task.target.name] = np.random.default_rng(1).permutation(frame[task.target.name])
    model, _ = trained(task, frame, folds)
    assert model.card.no_skill
    assert "no_skill" in model.caveats
    assert not trainings[task][0].card.no_skill


def test_groups_and_duplicates_stay_in_one_fold():
    frame = pd.concat([gas_frame(30)] * 2, ignore_index=True)
    groups = np.concatenate([np.arange(30) // 3, 100 + np.arange(30)])
    splits = make_splits(table_of(GAS, frame, groups), CrossValidationConfig(5, repeats=2), seed=0)
    assert sorted(np.concatenate([test for _, test in splits])) == sorted([*range(60)] * 2)
    for train, test in splits:
        assert not set(train % 30 // 3) & set(test % 30 // 3)


def test_rows_that_agree_by_chance_on_coarse_factors_are_not_duplicates():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(2, size=(100, 2)))
    assert len(set(Table(OUTBURST, frame, rng.integers(2, size=100) * 1.0).dataset.groups)) == 100


def test_the_papers_split_is_eight_to_two():
    [(train, test)] = make_splits(
        table_of(OUTBURST, outburst_frame(100)), CrossValidationConfig(holdout=True), 0
    )
    assert (len(train), len(test)) == (80, 20)


def test_outbursts_all_in_one_group_cannot_be_validated():
    frame = outburst_frame(40)
    table = table_of(OUTBURST, frame, np.where(frame.outburst, -1, frame.index))
    with pytest.raises(FiredampError, match="only one class"):
        make_splits(table, CrossValidationConfig(), 0)


def test_scores_by_hand():
    def scores(task, y, value, **others):
        rows, others = np.arange(len(y)), {key: np.array(of) for key, of in others.items()}
        held_out = HeldOut(rows, 0 * rows, Predictions.of(np.array(value), **others), 0)
        return score(Table(task, None, np.array(y)), held_out)

    gas = scores(GAS, [0.0, 10.0], [3, 6], lower=[1, 0], upper=[5, 12])
    assert gas.rmse == pytest.approx(12.5**0.5)
    assert (gas.mae, gas.mean_relative_error, gas.coverage) == (3.5, 0.4, 0.5)
    alarms = scores(OUTBURST, [1.0] * 10 + [0.0] * 2, [0.9] * 11 + [0.1])
    assert (alarms.caught, alarms.false_alarms) == (1, 0.5)
    assert alarms.caught_interval == pytest.approx([0.025**0.1, 1])


@pytest.fixture(scope="module", params=FRAMES)
def comparison(request):
    task, frame = request.param, FRAMES[request.param](60)
    frame.iloc[::7, 1] = np.nan
    table = table_of(task, frame)
    measurements = table.frame.select_dtypes("number")
    return compare(
        table,
        measurements,
        TrainingConfig(budget=SearchBudget(8, 6)),
        CrossValidationConfig(2),
        silent,
    )


def test_every_system_learns(comparison):
    scores = comparison.scores
    if comparison.table.task is GAS:
        learners = ["default", "gasa-kelm", "gasa-svm", "gasa-bpnn", "depth-line", "ridge"]
        assert all(scores[name].rmse < 0.6 * scores["mean"].rmse for name in learners)
    else:
        learners = ["default", "svm", "kelm", "pso-kelm", "hho-kelm", "phho-kelm", "logistic"]
        assert all(scores[name].auc > 0.7 for name in learners)
        assert (scores["phho-kelm"].rows, scores["phho-kelm-unfilled"].rows) == (60, 51)
        assert scores["rules"].caught > 0.7
    assert list(comparison.imputers) == ["blend", "knn", "regression", "missforest", "mean"]
    moved = next(iter(comparison.imputers["mean"]["columns"].values()))
    assert moved["deviation_after"] < moved["deviation_before"]


def test_the_report_is_self_contained_and_keeps_text_as_text(comparison):
    hostile = "<script>alert(1)</script>"
    notes = [Message("left_out", columns=[hostile])]
    reports = render_reports(comparison, Provenance(source=hostile, target="y"), notes)
    assert "beats" in reports["en"]
    assert "灰色关联度" in reports["zh"]
    for page in reports.values():
        assert not re.search(r"<script|https?://|src=|href=|\bnan\b", page)
        assert page.count("<svg") == 2
