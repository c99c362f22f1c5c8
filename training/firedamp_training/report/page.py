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
from firedamp_models.fields import Task, field_named
from firedamp_models.messages import LANGUAGES, Language, Message, phrasebook
from firedamp_models.model import Card
from firedamp_training.comparison.baselines import simple_baselines
from firedamp_training.grey import SCREEN, grey_grades, min_max
from firedamp_training.kelm.paper import BOUNDS, LeaveOneOut
from firedamp_training.report.charts import Chart
from firedamp_training.sample import Sample, at_most
from firedamp_training.scores import main_error
from firedamp_training.search import SEARCHES
from firedamp_training.study import Study
from firedamp_training.training import data_warnings

HERE = Path(__file__).parent
MOST_POINTS = 400
RACE_ROWS, RACE_BUDGET, RACE_POPULATION = 150, 300, 10


def render_reports(study: Study, card: Card, notes: list[Message]) -> dict[Language, str]:
    """`card` needs `source` only; a comparison has no model to describe."""
    table, sample = study.table, study.table.sample()
    rng = np.random.default_rng(study.recipe.seed)
    results = _alarms if table.task is Task.OUTBURST else _estimates
    content = {
        "study": study,
        "card": card,
        "outburst": table.task is Task.OUTBURST,
        "notes": notes + data_warnings(sample),
        "factors": _factors(sample),
        "screen": SCREEN,
        "race": _race(sample, rng),
        "error": main_error(table.task),
        "gains": _gains(study),
        **results(study, rng),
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


def _gains(study: Study) -> dict[str, float]:
    """By what share the model's error is under each simple baseline's."""
    error = main_error(study.table.task)
    names = [name for name in simple_baselines(study.table) if name in study.scores]
    ours = study.scores[study.subject][error]
    return {name: 1 - ours / max(study.scores[name][error], 1e-12) for name in names}


def _factors(sample: Sample) -> list[dict[str, Any]]:
    numbers = sample.factors.numbers
    grades = grey_grades(_at_typical(sample)[:, numbers], sample.y)
    graded = dict(zip(numbers.tolist(), grades.tolist(), strict=True))
    return [
        {
            "factor": factor,
            "field": field_named(factor.name),
            "gaps": int(sample.gaps[:, j].sum()),
            "grade": graded.get(j),
        }
        for j, factor in enumerate(sample.factors.each)
    ]


def _at_typical(sample: Sample) -> Array:
    return np.where(sample.gaps, sample.factors.typical, sample.x)


def _race(sample: Sample, rng: np.random.Generator) -> dict[str, Any]:
    """All six optimisers on one problem: the papers' two-parameter KELM on this table."""
    rows = at_most(RACE_ROWS, len(sample), rng)
    part = replace(sample, x=_at_typical(sample)[rows], y=min_max(sample.y)[rows])
    fitness = LeaveOneOut(part, np.ones(len(sample.factors), dtype=bool), rng)
    with threadpool_limits(1):
        histories = {
            name: search(fitness, BOUNDS, budget=RACE_BUDGET, rng=rng, population=RACE_POPULATION)
            .history[RACE_POPULATION - 1 :].tolist()
            for name, search in SEARCHES.items()
        }  # fmt: skip
    chart = Chart.around([0, RACE_BUDGET], list(histories.values()))
    return {"chart": chart, "histories": histories, "first": RACE_POPULATION, "rows": len(rows)}


def _estimates(study: Study, rng: np.random.Generator) -> dict[str, Any]:
    held_out = study.held_out[study.subject]
    shown = at_most(MOST_POINTS, len(held_out.rows), rng)
    points = np.column_stack([study.table.y[held_out.rows], held_out.answers])[shown]
    return {"points": points.tolist(), "chart": Chart.around(points, points)}


def _alarms(study: Study, rng: np.random.Generator) -> dict[str, Any]:
    held_out = study.held_out[study.subject]
    labels, (probability, alarm) = study.table.y[held_out.rows], held_out.answers.T
    bins = int(np.clip(len(labels) // 20, 3, 10))
    observed, stated = calibration_curve(labels, probability, n_bins=bins, strategy="quantile")
    return {
        "confusion": confusion_matrix(labels, alarm, labels=[1, 0]).tolist(),
        "points": np.column_stack([stated, observed]).tolist(),
        "chart": Chart.around([0, 1], [0, 1]),
    }
