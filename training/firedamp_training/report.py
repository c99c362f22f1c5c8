"""What the report of a training shows, apart from its words and its layout."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.calibration import calibration_curve
from sklearn.metrics import confusion_matrix
from threadpoolctl import threadpool_limits

from firedamp_models.arrays import Array
from firedamp_models.artifact.card import Card, Provenance
from firedamp_models.messages import Message
from firedamp_training.dataset import Dataset, sample_rows
from firedamp_training.evaluation.baselines import simple_baselines
from firedamp_training.evaluation.validation import Evaluation
from firedamp_training.grey import SCREEN, grey_grades, min_max
from firedamp_training.kelm.paper import BOUNDS, LeaveOneOut
from firedamp_training.sampling import sampling_warnings
from firedamp_training.search import SEARCHES
from firedamp_training.train import data_warnings, sampling_notes, suspect_warnings

MOST_POINTS = 400
COMPARED_ROWS, BUDGET, POPULATION = 150, 300, 10


def report_content(
    evaluation: Evaluation, card: Provenance, notes: Sequence[Message]
) -> dict[str, Any]:
    table, dataset = evaluation.table, evaluation.table.dataset
    rng = np.random.default_rng(evaluation.config.seed)
    doubts = [note for note in notes if note.code == "maybe_group"]
    race = _own_search(evaluation, card) if isinstance(card, Card) else _searches(dataset, rng)
    results = _alarms if table.task.is_classification else _estimates
    return {
        "evaluation": evaluation,
        "card": card,
        "outburst": table.task.is_classification,
        "headline": _headline(evaluation, optimistic=bool(doubts)),
        "doubts": [
            *doubts,
            *sampling_warnings(table),
            *data_warnings(dataset),
            *evaluation.table.exclusions,
            *suspect_warnings(card),
        ],
        "sampling": sampling_notes(card),
        "notes": [note for note in notes if note not in doubts],
        "factors": _factors(dataset),
        "screen": SCREEN,
        "race": race,
        "error": "brier" if table.task.is_classification else "rmse",
        "gains": _gains(evaluation),
        **results(evaluation, rng),
    }


def _gains(evaluation: Evaluation) -> dict[str, float]:
    """By what share the model's error is under each simple baseline's."""
    names = [name for name in simple_baselines(evaluation.table) if name in evaluation.scores]
    ours = evaluation.scores[evaluation.subject].error or 0.0
    return {name: 1 - ours / (evaluation.scores[name].error or 1e-12) for name in names}


def _headline(evaluation: Evaluation, *, optimistic: bool) -> str:
    if evaluation.no_skill:
        return "no_skill"
    if optimistic or not evaluation.cross_validation.folds:
        return "unproven"
    return "beats_all" if min(_gains(evaluation).values()) > 0 else "beats_some"


def _factors(dataset: Dataset) -> list[dict[str, Any]]:
    numbers = dataset.factors.numbers
    grades = grey_grades(_at_typical(dataset)[:, numbers], dataset.y)
    graded = dict(zip(numbers.tolist(), grades.tolist(), strict=True))
    return [
        {
            "factor": factor,
            "gaps": int(dataset.gaps[:, j].sum()),
            "grade": graded.get(j),
        }
        for j, factor in enumerate(dataset.factors.each)
    ]


def _at_typical(dataset: Dataset) -> Array:
    return np.where(dataset.gaps, dataset.factors.typical, dataset.x)


def _own_search(evaluation: Evaluation, card: Card) -> dict[str, Any] | None:
    """The search that chose this model."""
    if not evaluation.final or (whole := evaluation.final.history) is None:
        return None
    history = whole[np.isfinite(whole)].tolist()
    evaluations, histories = len(whole), {card.tuning.search: history}
    return {
        "evaluations": evaluations,
        "histories": histories,
        "first": evaluations - len(history) + 1,
    }


def _searches(dataset: Dataset, rng: np.random.Generator) -> dict[str, Any]:
    """All six optimisers on one problem: the papers' two-parameter KELM on this table."""
    rows = sample_rows(COMPARED_ROWS, len(dataset), rng)
    part = replace(dataset, x=_at_typical(dataset)[rows], y=min_max(dataset.y)[rows])
    fitness = LeaveOneOut(part, np.ones(len(dataset.factors), dtype=bool), rng)
    with threadpool_limits(1):
        histories = {
            name: search(fitness, BOUNDS, budget=BUDGET, rng=rng, population=POPULATION)
            .history[POPULATION - 1 :].tolist()
            for name, search in SEARCHES.items()
        }  # fmt: skip
    return {
        "evaluations": BUDGET,
        "histories": histories,
        "first": POPULATION,
        "rows": len(rows),
    }


def _estimates(evaluation: Evaluation, rng: np.random.Generator) -> dict[str, Any]:
    held_out = evaluation.held_out[evaluation.subject]
    shown = sample_rows(MOST_POINTS, len(held_out.rows), rng)
    points = np.column_stack([evaluation.table.y[held_out.rows], *held_out.predictions[:3]])[shown]
    return {"points": points.tolist()}


def _alarms(evaluation: Evaluation, rng: np.random.Generator) -> dict[str, Any]:
    held_out = evaluation.held_out[evaluation.subject]
    labels, ours = evaluation.table.y[held_out.rows], held_out.predictions
    bins = int(np.clip(len(labels) // 20, 3, 10))
    observed, stated = calibration_curve(labels, ours.value, n_bins=bins, strategy="quantile")
    return {
        "confusion": confusion_matrix(labels, ours.alarm, labels=[1, 0]).tolist(),
        "points": np.column_stack([stated, observed]).tolist(),
    }
