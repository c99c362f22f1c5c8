"""The whole fit: fill gaps, tune and solve the KELM, calibrate it and wrap it in the guards."""

from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np
from numpy.random import Generator
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_limits

from firedamp_models.arrays import Array, sigmoid
from firedamp_models.artifact.card import Tuning
from firedamp_models.inference.kelm import Kelm
from firedamp_models.inference.predictor import Cases, Classifier, Predictor, Regressor, Rows
from firedamp_models.messages import FiredampError
from firedamp_training.calibration import alarm_threshold, calibrate_odds, fit_intervals
from firedamp_training.config import Method, SearchBudget, TrainingConfig
from firedamp_training.dataset import FEWEST_ROWS, Dataset, at_most, require_rows
from firedamp_training.imputation.draws import fill_with_draws
from firedamp_training.imputation.fit import fit_imputer, fit_paper_imputer
from firedamp_training.kelm.default import fit_default
from firedamp_training.kelm.fitted import FittedKelm
from firedamp_training.kelm.paper import fit_paper, screened
from firedamp_training.kelm.priors import CLASSIFICATION, REGRESSION
from firedamp_training.table import Table

MOST_CASES = 2500
PAPER_LOG_ODDS = 3.0  # a first guess at the log-odds of a score of 1, which calibration refines
P = TypeVar("P", bound=Predictor, covariant=True)


@dataclass(frozen=True)
class FittedPredictor(Generic[P]):
    predictor: P
    held_out: Array  # estimates or probabilities from the other groups, in closed form
    tuning: Tuning


def fit_table(
    table: Table, config: TrainingConfig
) -> FittedPredictor[Regressor] | FittedPredictor[Classifier]:
    if table.task.is_classification:
        return fit_classifier(table.dataset, config)
    return fit_regressor(table.dataset, config, table.floor)


def fit_regressor(
    dataset: Dataset, config: TrainingConfig, floor: float = -np.inf
) -> FittedPredictor[Regressor]:
    require_rows(len(dataset), FEWEST_ROWS)
    rng, y = np.random.default_rng(config.seed), dataset.y
    with threadpool_limits(1):  # the same sums on any number of cores, and faster at this size
        imputer = fit_imputer(dataset, rng)
        filled = replace(dataset, x=fill_with_draws(dataset, imputer, rng))
        if config.method is Method.PAPER:
            shift, scale = y.min(), np.ptp(y) or 1.0
            scaled = replace(filled, y=(y - shift) / scale)
            fitted = fit_paper(scaled, screened(filled), "gasa", config.budget, rng)
        else:
            shift, scale = y.mean(), y.std() or 1.0
            scaled = replace(filled, y=(y - shift) / scale)
            fitted = fit_default(scaled, REGRESSION, "gasa", config.budget, rng)
        fitted = fitted.rescaled(scale, shift)
        rows = Rows(dataset.x, imputer)
        extrapolation_slope, cases, sensitivity = _probe(dataset, rows.filled, fitted.kelm, rng)
        intervals = fit_intervals(filled, fitted, rows.imputation_std, sensitivity)
    regressor = Regressor(imputer, fitted.kelm, extrapolation_slope, cases, intervals, floor)
    return FittedPredictor(regressor, regressor.link(fitted.held_out), fitted.tuning)


def fit_classifier(dataset: Dataset, config: TrainingConfig) -> FittedPredictor[Classifier]:
    require_rows(len(dataset), FEWEST_ROWS)
    if np.ptp(dataset.y) == 0:
        raise FiredampError("one_class")
    rng = np.random.default_rng(config.seed)
    with threadpool_limits(1):
        if config.method is Method.PAPER:
            imputer, x = fit_paper_imputer(dataset, rng)
            fitted = fit_paper_classifier(replace(dataset, x=x), "phho", config.budget, rng)
        else:
            imputer = fit_imputer(dataset, rng)
            filled = replace(dataset, x=fill_with_draws(dataset, imputer, rng))
            fitted = fit_default(filled, CLASSIFICATION, "phho", config.budget, rng)
        fitted = calibrate_odds(fitted, dataset.y)
        extrapolation_slope, cases, _ = _probe(
            dataset, imputer.fill(dataset.x)[0], fitted.kelm, rng
        )
    probabilities = sigmoid(fitted.held_out)
    threshold = alarm_threshold(probabilities[dataset.y == 1])
    classifier = Classifier(imputer, fitted.kelm, extrapolation_slope, cases, threshold)
    return FittedPredictor(classifier, probabilities, fitted.tuning)


def fit_paper_classifier(
    filled: Dataset, search: str, budget: SearchBudget, rng: Generator
) -> FittedKelm:
    """Scores are positive for an outburst."""
    signed, everything = replace(filled, y=2 * filled.y - 1), np.ones(len(filled.factors), bool)
    return fit_paper(signed, everything, search, budget, rng).rescaled(PAPER_LOG_ODDS, 0.0)


def _probe(
    dataset: Dataset, filled: Array, kelm: Kelm, rng: Generator
) -> tuple[Array, Cases, Array]:
    """Probe a fitted KELM for its slope toward danger and its sensitivity to each factor."""
    factors, kept = dataset.factors, at_most(MOST_CASES, len(dataset), rng)
    x = filled[kept][at_most(300, len(kept), rng)]
    scores = kelm.score(factors.along_axis(x))[0]
    moves = np.empty(len(factors))
    for j in range(len(factors)):
        swapped = x.copy()
        swapped[:, j] = rng.permutation(x[:, j])
        moves[j] = np.sqrt(np.mean((kelm.score(factors.along_axis(swapped))[0] - scores) ** 2) / 2)

    deviation = np.where(factors.is_category | (np.ptp(x, axis=0) == 0), 1.0, x.std(axis=0))
    standardised = (x - x.mean(axis=0)) / deviation * ~factors.is_category
    slopes = Ridge(alpha=1.0).fit(standardised, scores).coef_ / deviation
    extrapolation_slope = np.maximum(slopes * factors.side, 0.0) * factors.span

    relevance = 0.05 + moves / (moves.max() or 1.0)
    names = tuple(dataset.names[row] for row in kept)
    cases = Cases(names, filled[kept], dataset.x[kept], dataset.y[kept], relevance)
    return extrapolation_slope, cases, moves / deviation
