"""Scores of held-out answers, and whether they show any skill."""

import math
from typing import Any, TypeAlias

import numpy as np
from scipy.stats import beta
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from firedamp_models.arrays import Array, Indices, Mask
from firedamp_models.fields import Task
from firedamp_training.validation import HeldOut, Table

Scores: TypeAlias = dict[str, Any]
LEAST_GAIN = 0.02


def score(table: Table, held_out: HeldOut) -> Scores:
    """Rows that a contender could not answer are left out, and `rows` counts the rest."""
    answered = ~np.isnan(held_out.answers[:, 0])
    rows, answers = held_out.rows[answered], held_out.answers[answered]
    scores: Scores = {"rows": len(set(rows)), "seconds": held_out.seconds}
    if not len(rows):
        return scores
    if table.task is Task.OUTBURST:
        return _alarm_scores(table.y[rows], answers, len(rows) / scores["rows"]) | scores
    return _estimate_scores(table.y[rows], answers, held_out.folds[answered]) | scores


def main_error(task: Task) -> str:
    return "brier" if task is Task.OUTBURST else "rmse"


def has_skill(y: Array, ours: Array, trivial: Array, rows: int, strictness: float = 1.0) -> bool:
    """Is the squared error under the trivial guess's by more than luck would give on `rows`?

    The margin 2 / rows asks for a likelihood ratio of e, which noise seldom reaches held out.
    """
    margin = max(strictness * 2 / rows, LEAST_GAIN)
    return bool(np.mean((ours - y) ** 2) < np.mean((trivial - y) ** 2) * math.exp(-margin))


def _estimate_scores(y: Array, answers: Array, folds: Indices) -> Scores:
    estimate, lower, upper = answers.T
    errors, bounded = np.abs(estimate - y), ~np.isnan(lower)
    by_fold = [np.sqrt(np.mean(errors[folds == fold] ** 2)) for fold in np.unique(folds)]
    return {
        "rmse": float(np.sqrt(np.mean(errors**2))),
        "mae": float(errors.mean()),
        # A content of zero has no relative error.
        "mean_relative_error": _mean(errors[y != 0] / np.abs(y[y != 0])),
        "rmse_spread": float(np.std(by_fold)),
        "coverage": _mean(((lower <= y) & (y <= upper))[bounded]),
        "interval_width": _mean((upper - lower)[bounded]),
    }


def _alarm_scores(y: Array, answers: Array, repeats: float) -> Scores:
    probability, alarm, outburst = answers[:, 0], answers[:, 1] == 1, y == 1
    both = 0 < y.mean() < 1
    return {
        "caught": _mean(alarm[outburst]),
        "caught_interval": _confidence(alarm[outburst], repeats),
        "false_alarms": _mean(alarm[~outburst]),
        "false_alarms_interval": _confidence(alarm[~outburst], repeats),
        "accuracy": _mean(alarm == outburst),
        "kappa": float(cohen_kappa_score(outburst, alarm)) if both else None,
        "auc": float(roc_auc_score(outburst, probability)) if both else None,
        "brier": _mean((probability - y) ** 2),
    }


def _mean(values: Array | Mask) -> float | None:
    return float(values.mean()) if len(values) else None


def _confidence(hits: Mask, repeats: float) -> list[float] | None:
    """Clopper and Pearson's 95% interval. Repeating the folds adds no cases, so it counts once."""
    if not len(hits):
        return None
    yes, no = hits.sum() / repeats, (~hits).sum() / repeats
    low = beta.ppf(0.025, yes, no + 1) if yes else 0.0
    return [float(low), float(beta.ppf(0.975, yes + 1, no) if no else 1.0)]
