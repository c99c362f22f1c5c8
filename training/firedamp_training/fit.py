"""The whole fit: fill gaps, tune and solve the KELM, calibrate it and build the predictor."""

from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

import numpy as np
from numpy.random import Generator
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_limits

from firedamp_models.arrays import Array, Indices, Mask, sigmoid
from firedamp_models.artifact.card import Suspect, Tuning
from firedamp_models.inference.auxiliary import AuxiliaryTrend
from firedamp_models.inference.kelm import Kelm
from firedamp_models.inference.predictor import Cases, Classifier, Predictor, Regressor
from firedamp_models.inference.rows import Rows
from firedamp_models.messages import FiredampError
from firedamp_training.auxiliary import Auxiliary, proven_weight
from firedamp_training.calibration import alarm_threshold, calibrate_odds, fit_intervals
from firedamp_training.config import Method, SearchBudget, TrainingConfig
from firedamp_training.dataset import FEWEST_ROWS, Dataset, require_rows, sample_rows
from firedamp_training.imputation.draws import fill_with_draws
from firedamp_training.imputation.fit import fit_imputer, fit_paper_imputer
from firedamp_training.kelm.default import fit_default, untuned_held_out
from firedamp_training.kelm.design import Design
from firedamp_training.kelm.fitted import FittedKelm
from firedamp_training.kelm.paper import fit_paper, screened
from firedamp_training.kelm.priors import CLASSIFICATION, REGRESSION, Hyperprior
from firedamp_training.kelm.tuning import tune
from firedamp_training.outliers import decimal_errors
from firedamp_training.search import SEARCHES
from firedamp_training.search.random_search import random_search
from firedamp_training.table import FEWEST_TO_TRAIN, Table

MOST_SHOWN_CASES = 2500
FEWEST_TO_SUSPECT = 10
PAPER_LOG_ODDS = 3.0  # a first guess at the log-odds of a score of 1, which calibration refines
P = TypeVar("P", bound=Predictor, covariant=True)


@dataclass(frozen=True)
class FittedPredictor(Generic[P]):
    predictor: P
    held_out: Array  # estimates or probabilities from the other groups, in closed form
    tuning: Tuning
    history: Array | None  # the best fitness after each evaluation of the search
    landmarks: int
    suspects: dict[int, Suspect] = field(default_factory=dict)  # by row
    auxiliary_weight: float = 0.0


def fit_table(
    table: Table, config: TrainingConfig
) -> FittedPredictor[Regressor] | FittedPredictor[Classifier]:
    if table.task.is_classification:
        return fit_classifier(table.dataset, config)
    return fit_regressor(table.dataset, config, table.floor, table.auxiliary)


def fit_regressor(
    dataset: Dataset,
    config: TrainingConfig,
    floor: float = -np.inf,
    auxiliary: Auxiliary | None = None,
) -> FittedPredictor[Regressor]:
    require_rows(len(dataset), FEWEST_ROWS)
    rng, by_paper = np.random.default_rng(config.seed), config.method is Method.PAPER
    dataset = dataset.without_spatial_term() if by_paper else dataset
    with threadpool_limits(1):  # the same sums on any number of cores, and faster at this size
        imputer = fit_imputer(dataset, rng, forests=config.forests)
        filled = replace(dataset, x=fill_with_draws(dataset, imputer, rng))
        usable = _locatable_rows(dataset)
        if by_paper:
            kept, fitted = usable, _fit_paper_regressor(filled, config, rng)
        else:
            kept, fitted = _fit_without_suspects(filled, usable, config, rng)
        trend, weight = auxiliary.trend(dataset.factors) if auxiliary else None, 0.0
        if trend:
            fitted, trend, weight = _with_trend(filled.take(kept), fitted, trend, config)
        rows = Rows(dataset.x, imputer)
        slope, cases, sensitivity = _slopes_and_cases(dataset, rows.filled, fitted.kelm, rng, trend)
        fitted = replace(fitted, held_out=np.maximum(fitted.held_out, floor))
        calibrating = filled.take(kept), fitted, Rows(dataset.x[kept], imputer), sensitivity
        intervals, clearance = fit_intervals(*calibrating)
        regressor = Regressor(
            imputer, fitted.kelm, slope, cases, intervals, floor, clearance, trend
        )
        held_out = regressor.predict(rows) if len(kept) < len(dataset) else np.empty(len(kept))
    held_out[kept] = fitted.held_out
    suspects = {
        row: Suspect(dataset.names[row], float(dataset.y[row]), round(float(held_out[row]), 3))
        for row in np.setdiff1d(usable, kept).tolist()
    }
    landmarks = len(fitted.centres) + len(dataset) - len(kept)
    if auxiliary:
        cases = auxiliary.added_to(cases, dataset.factors, MOST_SHOWN_CASES)
        unsampled = auxiliary.unsampled_seams(dataset, sensitivity)
        regressor = replace(regressor, cases=cases, unsampled=unsampled)
    return FittedPredictor(
        regressor, held_out, fitted.tuning, fitted.history, landmarks, suspects, weight
    )


def fit_classifier(dataset: Dataset, config: TrainingConfig) -> FittedPredictor[Classifier]:
    require_rows(len(dataset), FEWEST_ROWS)
    if np.ptp(dataset.y) == 0:
        raise FiredampError("one_class")
    rng = np.random.default_rng(config.seed)
    with threadpool_limits(1):
        if config.method is Method.PAPER:
            imputer, x = fit_paper_imputer(dataset := dataset.without_spatial_term(), rng)
            fitted = fit_paper_classifier(replace(dataset, x=x), "phho", config.budget, rng)
        else:
            imputer = fit_imputer(dataset, rng, forests=config.forests)
            filled = replace(dataset, x=fill_with_draws(dataset, imputer, rng))
            fitted = _fit_default(filled, CLASSIFICATION, config.search or "phho", config, rng)
        fitted = calibrate_odds(fitted, dataset.y)
        slope, cases, _ = _slopes_and_cases(dataset, imputer.fill(dataset.x)[0], fitted.kelm, rng)
    probabilities = sigmoid(fitted.held_out)
    threshold = alarm_threshold(probabilities[dataset.y == 1])
    classifier = Classifier(imputer, fitted.kelm, slope, cases, threshold)
    return FittedPredictor(
        classifier, probabilities, fitted.tuning, fitted.history, len(fitted.centres)
    )


def _fit_default(
    filled: Dataset, hyper: Hyperprior, search: str, config: TrainingConfig, rng: Generator
) -> FittedKelm:
    design, searches = Design(filled, hyper), SEARCHES | {"random": random_search}
    return fit_default(design, tune(design, searches.get(search), config.budget, rng), search, rng)


def _with_trend(
    filled: Dataset, alone: FittedKelm, trend: AuxiliaryTrend, config: TrainingConfig
) -> tuple[FittedKelm, AuxiliaryTrend | None, float]:
    """The fit to what the weighted trend leaves, that trend, and its weight. Unless the trend
    proves to help, the fit is `alone`, as if there were no auxiliary rows."""
    scores = trend.score(filled.x)

    def fit_at(weight: float) -> FittedKelm:
        added, rng = weight * (scores - scores.mean()), np.random.default_rng(config.seed)
        rest = replace(filled, y=filled.y - added)
        if config.method is Method.PAPER:
            fitted = _fit_paper_regressor(rest, config, rng)
        else:
            fitted = _fit_default(rest, REGRESSION, config.search or "gasa", config, rng)
        return replace(fitted, held_out=fitted.held_out + added, tuning_size=fitted.tuning_size + 1)

    whole = fit_at(1.0)
    if not (weight := proven_weight(filled.y, alone.held_out, whole.held_out, filled.groups)):
        return alone, None, 0.0
    weighted = trend.kelm.rescaled(weight, -weight * scores.mean())
    return whole if weight == 1 else fit_at(weight), replace(trend, kelm=weighted), weight


def _locatable_rows(dataset: Dataset) -> Indices:
    """A row with no coordinates, and nothing to guess them from, would be learned as a borehole in
    the middle of the map."""
    informative = [
        len(factor.levels) != 1 and factor.high > factor.low for factor in dataset.factors.each
    ]
    locatable = np.flatnonzero(~dataset.gaps[:, informative].all(axis=1))
    enough = len(dataset.factors.coordinates) and len(locatable) >= FEWEST_TO_TRAIN
    return locatable if enough else np.arange(len(dataset))


def _fit_without_suspects(
    filled: Dataset, kept: Indices, config: TrainingConfig, rng: Generator
) -> tuple[Indices, FittedKelm]:
    """The rows that were kept, and their fit. One decimal error would spoil the tuning, so an
    untuned fit looks for those first. The tuned fit may then show subtler ones."""
    design = Design(filled.take(kept), REGRESSION)
    kept = kept[~_suspected(filled.y[kept], untuned_held_out(design, rng))]
    for last_round in (False, False, True):
        fitted = _fit_default(filled.take(kept), REGRESSION, config.search or "gasa", config, rng)
        if last_round or not (suspected := _suspected(filled.y[kept], fitted.held_out)).any():
            break
        kept = kept[~suspected]
    return kept, fitted


def _suspected(y: Array, held_out: Array) -> Mask:
    return decimal_errors(y, held_out) & (len(y) >= FEWEST_TO_SUSPECT)


def _fit_paper_regressor(filled: Dataset, config: TrainingConfig, rng: Generator) -> FittedKelm:
    shift, scale = filled.y.min(), np.ptp(filled.y) or 1.0
    scaled = replace(filled, y=(filled.y - shift) / scale)
    return fit_paper(scaled, screened(filled), "gasa", config.budget, rng).rescaled(scale, shift)


def fit_paper_classifier(
    filled: Dataset, search: str, budget: SearchBudget, rng: Generator
) -> FittedKelm:
    """Scores are positive for an outburst."""
    signed, everything = replace(filled, y=2 * filled.y - 1), np.ones(len(filled.factors), bool)
    return fit_paper(signed, everything, search, budget, rng).rescaled(PAPER_LOG_ODDS, 0.0)


def _slopes_and_cases(
    dataset: Dataset, filled: Array, kelm: Kelm, rng: Generator, trend: AuxiliaryTrend | None = None
) -> tuple[Array, Cases, Array]:
    """The slopes for extrapolation, the stored training rows, and each factor's sensitivity."""
    factors, shown = dataset.factors, sample_rows(MOST_SHOWN_CASES, len(dataset), rng)

    def score(x: Array) -> Array:
        return kelm.score(factors.along_axis(x)) + (trend.score(x) if trend else 0.0)

    x = filled[shown][sample_rows(300, len(shown), rng)]
    scores, moves = score(x), np.empty(len(factors))
    for j in range(len(factors)):
        swapped = x.copy()
        swapped[:, j] = rng.permutation(x[:, j])
        moves[j] = np.sqrt(np.mean((score(swapped) - scores) ** 2) / 2)

    deviation = np.where(factors.is_category | (np.ptp(x, axis=0) == 0), 1.0, x.std(axis=0))
    standardised = (x - x.mean(axis=0)) / deviation * ~factors.is_category
    slopes = Ridge(alpha=1.0).fit(standardised, scores).coef_ / deviation
    extrapolation_slope = np.maximum(slopes * factors.side, 0.0) * factors.span

    relevance = 0.05 + moves / (moves.max() or 1.0)
    names = tuple(dataset.names[row] for row in shown)
    order = np.append(shown, np.setdiff1d(np.arange(len(dataset)), shown))
    cases = Cases(names, filled[shown], dataset.x[order], dataset.y[order], relevance, len(dataset))
    return extrapolation_slope, cases, moves / deviation
