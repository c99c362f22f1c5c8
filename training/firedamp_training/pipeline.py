"""The whole fit: fill gaps, tune and solve the KELM, calibrate it and wrap it in the guards."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.random import Generator
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_limits

from firedamp_models.arrays import Array, sigmoid
from firedamp_models.kelm import Kelm
from firedamp_models.messages import FiredampError
from firedamp_models.predictor import Cases, Classifier, Predictor, Regressor, Rows
from firedamp_training.calibration import alarm_threshold, calibrate_odds, fit_intervals
from firedamp_training.imputation.draws import fill_with_draws
from firedamp_training.imputation.fit import fit_imputer, fit_paper_imputer
from firedamp_training.kelm.default import fit_default
from firedamp_training.kelm.fitted import Effort, Fitted
from firedamp_training.kelm.paper import fit_paper, screened
from firedamp_training.kelm.priors import CLASSIFICATION, REGRESSION
from firedamp_training.sample import Sample, at_most

FEWEST_ROWS = 4
MOST_CASES = 2500
PAPER_LOG_ODDS = 3.0  # a first guess at the log-odds of a score of 1, which calibration refines
P = TypeVar("P", bound=Predictor, covariant=True)


class Method(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


@dataclass(frozen=True)
class Recipe:
    method: Method = Method.DEFAULT
    effort: Effort = field(default_factory=Effort)
    seed: int = 0


@dataclass(frozen=True)
class Fit(Generic[P]):
    predictor: P
    held_out: Array  # estimates or probabilities from the other groups, in closed form
    tuning: dict[str, Any]


def fit_regressor(sample: Sample, recipe: Recipe, floor: float = -np.inf) -> Fit[Regressor]:
    require_rows(len(sample), FEWEST_ROWS)
    rng, y = np.random.default_rng(recipe.seed), sample.y
    with threadpool_limits(1):  # the same sums on any number of cores, and faster at this size
        imputer = fit_imputer(sample, rng)
        filled = replace(sample, x=fill_with_draws(sample, imputer, rng))
        if recipe.method is Method.PAPER:
            shift, scale = y.min(), np.ptp(y) or 1.0
            scaled = replace(filled, y=(y - shift) / scale)
            fitted = fit_paper(scaled, screened(filled), "gasa", recipe.effort, rng)
        else:
            shift, scale = y.mean(), y.std() or 1.0
            scaled = replace(filled, y=(y - shift) / scale)
            fitted = fit_default(scaled, REGRESSION, "gasa", recipe.effort, rng)
        fitted = fitted.rescaled(scale, shift)
        rows = Rows(sample.x, imputer)
        climb, cases, sway = _survey(sample, rows.filled, fitted.kelm, rng)
        intervals = fit_intervals(filled, fitted, rows.doubt, sway)
    regressor = Regressor(imputer, fitted.kelm, climb, cases, intervals, floor)
    return Fit(regressor, regressor.link(fitted.held_out), fitted.tuning)


def fit_classifier(sample: Sample, recipe: Recipe) -> Fit[Classifier]:
    require_rows(len(sample), FEWEST_ROWS)
    if np.ptp(sample.y) == 0:
        raise FiredampError("one_class")
    rng = np.random.default_rng(recipe.seed)
    with threadpool_limits(1):
        if recipe.method is Method.PAPER:
            imputer, x = fit_paper_imputer(sample, rng)
            fitted = fit_paper_classifier(replace(sample, x=x), "phho", recipe.effort, rng)
        else:
            imputer = fit_imputer(sample, rng)
            filled = replace(sample, x=fill_with_draws(sample, imputer, rng))
            fitted = fit_default(filled, CLASSIFICATION, "phho", recipe.effort, rng)
        fitted = calibrate_odds(fitted, sample.y)
        climb, cases, _ = _survey(sample, imputer.fill(sample.x)[0], fitted.kelm, rng)
    probabilities = sigmoid(fitted.held_out)
    threshold = alarm_threshold(probabilities[sample.y == 1])
    classifier = Classifier(imputer, fitted.kelm, climb, cases, threshold)
    return Fit(classifier, probabilities, fitted.tuning)


def fit_paper_classifier(filled: Sample, search: str, effort: Effort, rng: Generator) -> Fitted:
    """Scores are positive for an outburst."""
    signed, everything = replace(filled, y=2 * filled.y - 1), np.ones(len(filled.factors), bool)
    return fit_paper(signed, everything, search, effort, rng).rescaled(PAPER_LOG_ODDS, 0.0)


def require_rows(rows: int, fewest: int) -> None:
    if rows < fewest:
        raise FiredampError("too_few_rows", rows=rows, fewest=fewest)


def _survey(
    sample: Sample, filled: Array, kelm: Kelm, rng: Generator
) -> tuple[Array, Cases, Array]:
    """Probe a fitted KELM for its climb toward danger and its sway with each factor."""
    factors, kept = sample.factors, at_most(MOST_CASES, len(sample), rng)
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
    climb = np.maximum(slopes * factors.side, 0.0) * factors.span

    relevance = 0.05 + moves / (moves.max() or 1.0)
    names = tuple(sample.names[row] for row in kept)
    cases = Cases(names, filled[kept], sample.x[kept], sample.y[kept], relevance)
    return climb, cases, moves / deviation
