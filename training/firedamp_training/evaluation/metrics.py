"""Scores of held-out answers, and whether they show any skill."""

import math

import numpy as np
from scipy.stats import beta
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from firedamp_models.arrays import Array, Indices, Mask
from firedamp_models.artifact.card import AlarmScores, Clearing, EstimateScores, Scores
from firedamp_training.evaluation.held_out import HeldOut, Predictions
from firedamp_training.table import Table

LEAST_GAIN = 0.02


def score(table: Table, held_out: HeldOut) -> Scores:
    """Rows that a candidate could not answer are left out, and `rows` counts the rest."""
    answered = ~np.isnan(held_out.predictions.value)
    y, predictions = table.y[held_out.rows[answered]], held_out.predictions.take(answered)
    rows = len(set(held_out.rows[answered]))
    if table.task.is_classification:
        return _alarm_scores(y, predictions, rows) if rows else AlarmScores(0)
    return _estimate_scores(y, predictions, held_out.folds[answered], rows)


def clearing(table: Table, held_out: HeldOut) -> Clearing | None:
    judged = ~np.isnan(held_out.predictions.cleared)
    if not judged.any():
        return None
    rows, cleared = held_out.rows[judged], held_out.predictions.cleared[judged] == 1
    over, repeats = table.y[rows] >= table.limit, len(rows) / len(set(rows))
    return Clearing(
        table.limit,
        rows_under=len(set(rows[~over])),
        rows_over=len(set(rows[over])),
        cleared_share=_mean(cleared[~over]),
        false_clear_rate=_mean(cleared[over]),
        false_clear_interval=confidence(cleared[over], repeats),
    )


def has_skill(y: Array, ours: Array, trivial: Array, rows: int, strictness: float = 1.0) -> bool:
    """Is the squared error under the trivial guess's by more than luck would give on `rows`?

    The margin 2 / rows asks for a likelihood ratio of e, which noise seldom reaches held out.
    """
    margin = max(strictness * 2 / rows, LEAST_GAIN)
    return bool(np.mean((ours - y) ** 2) < np.mean((trivial - y) ** 2) * math.exp(-margin))


def _estimate_scores(y: Array, predicted: Predictions, folds: Indices, rows: int) -> EstimateScores:
    errors, bounded = np.abs(predicted.value - y), ~np.isnan(predicted.lower)
    by_fold = [np.sqrt(np.mean(errors[folds == fold] ** 2)) for fold in np.unique(folds)]
    return EstimateScores(
        rows,
        rmse=float(np.sqrt(np.mean(errors**2))),
        mae=float(errors.mean()),
        # A content of zero has no relative error.
        mean_relative_error=_mean(errors[y != 0] / np.abs(y[y != 0])),
        rmse_spread=float(np.std(by_fold)),
        coverage=_mean(((predicted.lower <= y) & (y <= predicted.upper))[bounded]),
        interval_width=_mean((predicted.upper - predicted.lower)[bounded]),
        above_upper=_mean((y > predicted.upper)[bounded]),
    )


def _alarm_scores(y: Array, predicted: Predictions, rows: int) -> AlarmScores:
    alarm, outburst, repeats, both = predicted.alarm == 1, y == 1, len(y) / rows, 0 < y.mean() < 1
    return AlarmScores(
        rows,
        caught=_mean(alarm[outburst]),
        caught_interval=confidence(alarm[outburst], repeats),
        false_alarms=_mean(alarm[~outburst]),
        false_alarms_interval=confidence(alarm[~outburst], repeats),
        accuracy=_mean(alarm == outburst),
        kappa=float(cohen_kappa_score(outburst, alarm)) if both else None,
        auc=float(roc_auc_score(outburst, predicted.value)) if both else None,
        brier=_mean((predicted.value - y) ** 2),
    )


def _mean(values: Array | Mask) -> float | None:
    return float(values.mean()) if len(values) else None


def confidence(hits: Mask, repeats: float = 1.0) -> tuple[float, float] | None:
    """Clopper and Pearson's 95% interval. Repeating the folds adds no cases, so it counts once."""
    if not len(hits):
        return None
    yes, no = hits.sum() / repeats, (~hits).sum() / repeats
    low = beta.ppf(0.025, yes, no + 1) if yes else 0.0
    return float(low), float(beta.ppf(0.975, yes + 1, no) if no else 1.0)
