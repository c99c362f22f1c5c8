"""Firedamp's two methods and the papers' other systems, as contenders."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn import config_context
from sklearn.svm import SVC, SVR
from threadpoolctl import threadpool_limits

from firedamp_models.arrays import Array, Mask, sigmoid
from firedamp_models.factors import Factors
from firedamp_models.fields import Task
from firedamp_models.intervals import LEVEL
from firedamp_models.predictor import Classifier, Regressor, Rows
from firedamp_training.calibration import calibrate_odds
from firedamp_training.comparison.baselines import as_answers
from firedamp_training.comparison.bpnn import fit_bpnn
from firedamp_training.imputation.fit import fit_imputer, fit_paper_imputer
from firedamp_training.kelm.fitted import Effort
from firedamp_training.kelm.paper import UNTUNED, screened
from firedamp_training.pipeline import (
    PAPER_LOG_ODDS,
    Fit,
    Method,
    Recipe,
    fit_classifier,
    fit_paper_classifier,
    fit_regressor,
)
from firedamp_training.sample import Sample, at_most, deal, encode
from firedamp_training.search import gasa
from firedamp_training.validation import Contender, Table

SVM_POPULATION, SVM_ITERATIONS = 10, 12
SVM_BOUNDS = ((-1.5, 1.5), (-2.0, 2.0))  # log10 of σ and of C
SVM_TUNING_ROWS = 400
KELMS = {"kelm": UNTUNED, "pso-kelm": "pso", "hho-kelm": "hho", "phho-kelm": "phho"}
BEFORE_FILLING = "-unfilled"

Learner = Callable[[Array, Array, Sample, Effort, Generator], Callable[[Array], Array]]


def fit(table: Table, recipe: Recipe) -> Fit[Regressor] | Fit[Classifier]:
    if table.task is Task.OUTBURST:
        return fit_classifier(table.sample(), recipe)
    return fit_regressor(table.sample(), recipe, floor=table.floor)


def firedamp(recipe: Recipe, table: Table, new: pd.DataFrame) -> Array:
    predictor = fit(table, recipe).predictor
    rows = predictor.see(encode(predictor.factors, new))
    if isinstance(predictor, Classifier):
        probability = predictor.predict(rows)
        return np.column_stack([probability, predictor.alarms(probability)])
    if predictor.intervals.supports(LEVEL):
        return predictor.estimate(rows).T
    return as_answers(table.task, predictor.predict(rows))


def paper_systems(task: Task, recipe: Recipe) -> dict[str, Contender]:
    if task is Task.GAS_CONTENT:
        return {
            "gasa-kelm": partial(firedamp, replace(recipe, method=Method.PAPER)),
            "gasa-svm": partial(_gas_system, _gasa_svm, recipe),
            "gasa-bpnn": partial(_gas_system, _gasa_bpnn, recipe),
        }
    return {
        name + ("" if fill else BEFORE_FILLING): partial(_outburst_system, name, fill, recipe)
        for fill in (True, False)
        for name in ("svm", *KELMS)
    }


def _scaled(factors: Factors, x: Array, kept: Mask) -> Array:
    """Min-max scaled numbers and one-hot categories."""
    numbers = ((x - factors.low) / factors.span)[:, kept & ~factors.is_category]
    levels = [x[:, j, None] == np.arange(factors.high[j]) for j in factors.categories]
    return np.hstack([numbers, *levels])


def _gas_system(learner: Learner, recipe: Recipe, table: Table, new: pd.DataFrame) -> Array:
    sample, rng = table.sample(), np.random.default_rng(recipe.seed)
    with threadpool_limits(1):
        imputer = fit_imputer(sample, rng)
        filled = replace(sample, x=imputer.fill(sample.x)[0])
        scale = partial(_scaled, sample.factors, kept=screened(filled))
        low, span = table.y.min(), np.ptp(table.y) or 1.0
        predict = learner(scale(filled.x), (table.y - low) / span, sample, recipe.effort, rng)
        estimates = predict(scale(Rows(encode(sample.factors, new), imputer).filled))
    return as_answers(table.task, np.maximum(estimates * span + low, table.floor))


def _gasa_bpnn(
    x: Array, y: Array, sample: Sample, effort: Effort, rng: Generator
) -> Callable[[Array], Array]:
    return fit_bpnn(x, y, effort, rng)


def _gasa_svm(
    x: Array, y: Array, sample: Sample, effort: Effort, rng: Generator
) -> Callable[[Array], Array]:
    """Section 2.3. An SVM has no closed-form fitness, so it is tuned on three inner folds."""
    rows = at_most(SVM_TUNING_ROWS, len(y), rng)
    folds = deal(sample.groups[rows], 3, rng)
    splits = [(rows[folds != fold], rows[folds == fold]) for fold in np.unique(folds)]

    def svm(point: Array) -> SVR:
        return SVR(gamma=0.5 / 100 ** point[0], C=10 ** point[1], epsilon=0.02)

    def error(point: Array) -> float:
        misses = [svm(point).fit(x[a], y[a]).predict(x[b]) - y[b] for a, b in splits]
        return float(np.mean(np.concatenate(misses) ** 2))

    limits = effort.limits(SVM_POPULATION, SVM_ITERATIONS)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        found = gasa(lambda points: [error(p) for p in points], SVM_BOUNDS, rng=rng, **limits)
    return svm(found.x).fit(x, y).predict


def _outburst_system(
    name: str, fill: bool, recipe: Recipe, table: Table, new: pd.DataFrame
) -> Array:
    """Section 3.4. Before filling, rows with a gap are neither learned from nor answered."""
    rng, answers = np.random.default_rng(recipe.seed), np.full((len(new), 2), np.nan)
    if not fill:
        table = table.take(np.flatnonzero(table.frame.notna().all(axis=1)))
        if len(set(table.y)) < 2:
            return answers
    sample = table.sample()
    factors, x = sample.factors, sample.factors.hold(encode(sample.factors, new))
    with threadpool_limits(1):
        if fill and (sample.gaps.any() or np.isnan(x).any()):
            imputer, filled = fit_paper_imputer(sample, rng)
            sample, x = replace(sample, x=filled), imputer.fill(x)[0]
        if not (whole := ~np.isnan(x).any(axis=1)).any():
            return answers
        if name == "svm":
            scale = partial(_scaled, factors, kept=np.ones(len(factors), dtype=bool))
            svm = SVC(C=1.0, gamma=0.2).fit(scale(sample.x), sample.y)  # section 4
            scores = log_odds = PAPER_LOG_ODDS * svm.decision_function(scale(x[whole]))
        else:
            fitted = fit_paper_classifier(sample, KELMS[name], recipe.effort, rng)
            positions = factors.along_axis(x[whole])
            scores = fitted.kelm.score(positions)[0]
            log_odds = calibrate_odds(fitted, sample.y).kelm.score(positions)[0]
    answers[whole] = np.column_stack([sigmoid(log_odds), scores >= 0])
    return answers
