"""Gathers what the report shows and words it in each language."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from sklearn.calibration import calibration_curve
from sklearn.metrics import confusion_matrix
from threadpoolctl import threadpool_limits

from firedamp_models.arrays import Array
from firedamp_models.artifact.card import Card, Provenance
from firedamp_models.artifact.model import Model
from firedamp_models.domain.fields import field_named
from firedamp_models.messages import LANGUAGES, Language, Message, phrasebook
from firedamp_training.dataset import Dataset, at_most
from firedamp_training.evaluation.baselines import simple_baselines
from firedamp_training.evaluation.validation import Evaluation
from firedamp_training.grey import SCREEN, grey_grades, min_max
from firedamp_training.kelm.paper import BOUNDS, LeaveOneOut
from firedamp_training.report.charts import Chart
from firedamp_training.search import SEARCHES
from firedamp_training.train import data_warnings, suspect_warnings

HERE = Path(__file__).parent
MOST_POINTS = 400
RACE_ROWS, RACE_BUDGET, RACE_POPULATION = 150, 300, 10


def render_reports(
    evaluation: Evaluation, subject: Model | Provenance, notes: list[Message]
) -> dict[Language, str]:
    """A comparison has no model to describe, only what it was run on."""
    table, dataset = evaluation.table, evaluation.table.dataset
    rng = np.random.default_rng(evaluation.config.seed)
    card = subject.card if isinstance(subject, Model) else subject
    doubts = [note for note in notes if note.code == "maybe_group"]
    results = _alarms if table.task.is_classification else _estimates
    content = {
        "evaluation": evaluation,
        "card": card,
        "outburst": table.task.is_classification,
        "headline": _headline(evaluation, flattered=bool(doubts)),
        "doubts": doubts + data_warnings(dataset) + suspect_warnings(card),
        "notes": [note for note in notes if note not in doubts],
        "factors": _factors(dataset),
        "screen": SCREEN,
        "race": _own_search(evaluation, card) if isinstance(card, Card) else _race(dataset, rng),
        "error": "brier" if table.task.is_classification else "rmse",
        "gains": _gains(evaluation),
        **results(evaluation, rng),
    }
    environment = Environment(
        loader=FileSystemLoader(HERE / "templates"), autoescape=True, undefined=StrictUndefined
    )
    environment.filters |= {"figure": _figure, "percent": _percent}
    template = environment.get_template("report.html")
    return {
        language: template.render(content, language=language, t=partial(_say, language))
        for language in LANGUAGES
    }


def _say(language: Language, key: str, /, **details: object) -> str:
    return phrasebook(HERE / "text.toml")[key][language].format_map(details)


def _figure(value: float | None, digits: int = 3) -> str:
    if value is None:
        return "–"
    return np.format_float_positional(value, digits + (abs(value) >= 1000), True, False, "-")


def _percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"


def _gains(evaluation: Evaluation) -> dict[str, float]:
    """By what share the model's error is under each simple baseline's."""
    names = [name for name in simple_baselines(evaluation.table) if name in evaluation.scores]
    ours = evaluation.scores[evaluation.subject].error or 0.0
    return {name: 1 - ours / (evaluation.scores[name].error or 1e-12) for name in names}


def _headline(evaluation: Evaluation, *, flattered: bool) -> str:
    if evaluation.no_skill:
        return "no_skill"
    if flattered or not evaluation.cross_validation.folds:
        return "unproven"
    return "beats_all" if min(_gains(evaluation).values()) > 0 else "beats_some"


def _factors(dataset: Dataset) -> list[dict[str, Any]]:
    numbers = dataset.factors.numbers
    grades = grey_grades(_at_typical(dataset)[:, numbers], dataset.y)
    graded = dict(zip(numbers.tolist(), grades.tolist(), strict=True))
    return [
        {
            "factor": factor,
            "field": field_named(factor.name),
            "gaps": int(dataset.gaps[:, j].sum()),
            "grade": graded.get(j),
        }
        for j, factor in enumerate(dataset.factors.each)
    ]


def _at_typical(dataset: Dataset) -> Array:
    return np.where(dataset.gaps, dataset.factors.typical, dataset.x)


def _own_search(evaluation: Evaluation, card: Card) -> dict[str, Any] | None:
    """The search that chose this model."""
    if evaluation.history is None:
        return None
    history = evaluation.history[np.isfinite(evaluation.history)].tolist()
    first = len(evaluation.history) - len(history) + 1
    chart = Chart.around([0, len(evaluation.history)], history)
    return {"chart": chart, "histories": {card.tuning.search: history}, "first": first}


def _race(dataset: Dataset, rng: np.random.Generator) -> dict[str, Any]:
    """All six optimisers on one problem: the papers' two-parameter KELM on this table."""
    rows = at_most(RACE_ROWS, len(dataset), rng)
    part = replace(dataset, x=_at_typical(dataset)[rows], y=min_max(dataset.y)[rows])
    fitness = LeaveOneOut(part, np.ones(len(dataset.factors), dtype=bool), rng)
    with threadpool_limits(1):
        histories = {
            name: search(fitness, BOUNDS, budget=RACE_BUDGET, rng=rng, population=RACE_POPULATION)
            .history[RACE_POPULATION - 1 :].tolist()
            for name, search in SEARCHES.items()
        }  # fmt: skip
    chart = Chart.around([0, RACE_BUDGET], list(histories.values()))
    return {"chart": chart, "histories": histories, "first": RACE_POPULATION, "rows": len(rows)}


def _estimates(evaluation: Evaluation, rng: np.random.Generator) -> dict[str, Any]:
    held_out = evaluation.held_out[evaluation.subject]
    shown = at_most(MOST_POINTS, len(held_out.rows), rng)
    points = np.column_stack([evaluation.table.y[held_out.rows], *held_out.predictions[:3]])[shown]
    return {"points": points.tolist(), "chart": Chart.around(points, points)}


def _alarms(evaluation: Evaluation, rng: np.random.Generator) -> dict[str, Any]:
    held_out = evaluation.held_out[evaluation.subject]
    labels, ours = evaluation.table.y[held_out.rows], held_out.predictions
    bins = int(np.clip(len(labels) // 20, 3, 10))
    observed, stated = calibration_curve(labels, ours.value, n_bins=bins, strategy="quantile")
    return {
        "confusion": confusion_matrix(labels, ours.alarm, labels=[1, 0]).tolist(),
        "points": np.column_stack([stated, observed]).tolist(),
        "chart": Chart.around([0, 1], [0, 1]),
    }
