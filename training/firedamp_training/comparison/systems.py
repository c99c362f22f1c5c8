"""The papers' systems, as candidates."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn import config_context
from sklearn.svm import SVC, SVR
from threadpoolctl import threadpool_limits

from firedamp_models.arrays import Array, Mask, sigmoid
from firedamp_models.domain.fields import Task
from firedamp_models.inference.factors import Factors
from firedamp_models.inference.imputer import Imputer
from firedamp_models.inference.rows import Rows
from firedamp_training.calibration import calibrate_odds
from firedamp_training.comparison.bpnn import fit_bpnn
from firedamp_training.config import Method, SearchBudget, TrainingConfig
from firedamp_training.dataset import Dataset, assign_folds, encode, sample_rows
from firedamp_training.evaluation.held_out import Candidate, Predictions
from firedamp_training.evaluation.validation import firedamp
from firedamp_training.fit import PAPER_LOG_ODDS, fit_paper_classifier
from firedamp_training.imputation.fit import fit_imputer, fit_paper_imputer
from firedamp_training.kelm.paper import UNTUNED, screened
from firedamp_training.search import gasa
from firedamp_training.table import Table

SVM_POPULATION, SVM_ITERATIONS = 10, 12
SVM_BOUNDS = ((-1.5, 1.5), (-2.0, 2.0))  # log10 of σ and of C
SVM_TUNING_ROWS = 400
KELMS = {"kelm": UNTUNED, "pso-kelm": "pso", "hho-kelm": "hho", "phho-kelm": "phho"}
BEFORE_FILLING = "-unfilled"

Learner = Callable[[Array, Array, Dataset, SearchBudget, Generator], Callable[[Array], Array]]


def paper_systems(task: Task, config: TrainingConfig) -> dict[str, Candidate]:
    if not task.is_classification:
        return {
            "gasa-kelm": partial(firedamp, replace(config, method=Method.PAPER)),
            "gasa-svm": partial(_gas_system, _gasa_svm, config),
            "gasa-bpnn": partial(_gas_system, _gasa_bpnn, config),
        }
    return {
        name + ("" if fill else BEFORE_FILLING): partial(_outburst_system, name, fill, config)
        for fill in (True, False)
        for name in ("svm", *KELMS)
    }


@lru_cache(maxsize=1)
def _filled(table: Table, seed: int) -> tuple[Imputer, Dataset]:
    """One fill serves all the systems of a fold, which run one after another."""
    dataset, rng = table.dataset, np.random.default_rng(seed)
    if table.task.is_classification:
        imputer, x = fit_paper_imputer(dataset, rng)
    else:
        x = (imputer := fit_imputer(dataset, rng)).fill(dataset.x)[0]
    return imputer, replace(dataset, x=x)


def _scaled(factors: Factors, x: Array, kept: Mask) -> Array:
    """Min-max scaled numbers and one-hot categories."""
    numbers = ((x - factors.low) / factors.span)[:, kept & ~factors.is_category]
    levels = [x[:, j, None] == np.arange(factors.high[j]) for j in factors.categories]
    return np.hstack([numbers, *levels])


def _gas_system(
    learner: Learner, config: TrainingConfig, table: Table, new: pd.DataFrame
) -> Predictions:
    dataset, rng = table.dataset, np.random.default_rng(config.seed)
    with threadpool_limits(1):
        imputer, filled = _filled(table, config.seed)
        scale = partial(_scaled, dataset.factors, kept=screened(filled))
        low, span = table.y.min(), np.ptp(table.y) or 1.0
        predict = learner(scale(filled.x), (table.y - low) / span, dataset, config.budget, rng)
        estimates = predict(scale(Rows(encode(dataset.factors, new), imputer).filled))
    return Predictions.of(np.maximum(estimates * span + low, table.floor))


def _gasa_bpnn(
    x: Array, y: Array, dataset: Dataset, budget: SearchBudget, rng: Generator
) -> Callable[[Array], Array]:
    return fit_bpnn(x, y, budget, rng)


def _gasa_svm(
    x: Array, y: Array, dataset: Dataset, budget: SearchBudget, rng: Generator
) -> Callable[[Array], Array]:
    """Section 2.3. An SVM has no closed-form fitness, so it is tuned on three inner folds."""
    rows = sample_rows(SVM_TUNING_ROWS, len(y), rng)
    folds = assign_folds(dataset.groups[rows], 3, rng)
    splits = [(rows[folds != fold], rows[folds == fold]) for fold in np.unique(folds)]

    def svm(point: Array) -> SVR:
        return SVR(gamma=0.5 / 100 ** point[0], C=10 ** point[1], epsilon=0.02)

    def error(point: Array) -> float:
        misses = [svm(point).fit(x[a], y[a]).predict(x[b]) - y[b] for a, b in splits]
        return float(np.mean(np.concatenate(misses) ** 2))

    limits = budget.limits(SVM_POPULATION, SVM_ITERATIONS)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        found = gasa(lambda points: [error(p) for p in points], SVM_BOUNDS, rng=rng, **limits)
    return svm(found.x).fit(x, y).predict


def _outburst_system(
    name: str, fill: bool, config: TrainingConfig, table: Table, new: pd.DataFrame
) -> Predictions:
    """Section 3.4. Before filling, rows with a gap are neither learned from nor answered."""
    rng, answers = np.random.default_rng(config.seed), Predictions.of(np.full(len(new), np.nan))
    if not fill:
        table = table.take(np.flatnonzero(table.frame.notna().all(axis=1)))
        if len(set(table.y)) < 2:
            return answers
    dataset = table.dataset
    factors, x = dataset.factors, dataset.factors.clip(encode(dataset.factors, new))
    with threadpool_limits(1):
        if fill and (dataset.gaps.any() or np.isnan(x).any()):
            imputer, dataset = _filled(table, config.seed)
            x = imputer.fill(x)[0]
        if not (whole := ~np.isnan(x).any(axis=1)).any():
            return answers
        if name == "svm":
            scale = partial(_scaled, factors, kept=np.ones(len(factors), dtype=bool))
            svm = SVC(C=1.0, gamma=0.2).fit(scale(dataset.x), dataset.y)  # section 4
            scores = log_odds = PAPER_LOG_ODDS * svm.decision_function(scale(x[whole]))
        else:
            fitted = fit_paper_classifier(dataset, KELMS[name], config.budget, rng)
            positions = factors.along_axis(x[whole])
            scores = fitted.kelm.score(positions)
            log_odds = calibrate_odds(fitted, dataset.y).kelm.score(positions)
    answers.value[whole], answers.alarm[whole] = sigmoid(log_odds), scores >= 0
    return answers
