"""Training: a table in; out come a model, its card and the study behind the card."""

import hashlib
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from firedamp_models.arrays import Array
from firedamp_models.factors import Factor
from firedamp_models.fields import Side, Task, field_named
from firedamp_models.messages import Message
from firedamp_models.model import Card, Model
from firedamp_models.predictor import Classifier
from firedamp_training.comparison.baselines import TRIVIAL, as_answers
from firedamp_training.comparison.systems import fit
from firedamp_training.imputation.draws import gaps_track_target
from firedamp_training.pipeline import Fit, Recipe
from firedamp_training.sample import Sample
from firedamp_training.sides import contradicted_sides
from firedamp_training.study import Study, validate
from firedamp_training.validation import HeldOut, Progress, Protocol, Table


def train(
    table: Table, recipe: Recipe, protocol: Protocol, progress: Progress, **provenance: Any
) -> tuple[Model, Study]:
    """`provenance` goes on the card: name, version, target, group and the like."""
    table.check()
    study = validate(table, recipe, protocol, progress) if protocol.folds != 0 else None
    fitted = fit(table, recipe)
    study = study or _closed_form_study(table, recipe, fitted)
    card = {"demo": False, "synthetic": False} | provenance | _card(study, fitted)
    return Model(card, fitted.predictor), study


def data_warnings(sample: Sample) -> list[Message]:
    tracking = np.array(sample.factors.names)[gaps_track_target(sample)].tolist()
    return [Message("gaps_track_target", fields=tracking)] if tracking else []


def _closed_form_study(table: Table, recipe: Recipe, fitted: Fit[Any]) -> Study:
    rows, answers = np.arange(len(table.y)), as_answers(table.task, fitted.held_out)
    if isinstance(fitted.predictor, Classifier):
        answers[:, 1] = fitted.predictor.alarms(fitted.held_out)
    trivial = as_answers(table.task, np.full(len(rows), table.y.mean()))
    named = {recipe.method.value: answers, TRIVIAL[table.task]: trivial}
    held_out = {name: HeldOut(rows, 0 * rows, values, 0.0) for name, values in named.items()}
    return Study(table, recipe, Protocol(folds=0), held_out)


def _card(study: Study, fitted: Fit[Any]) -> Card:
    table, sample, predictor = study.table, study.table.sample(), fitted.predictor
    warnings = data_warnings(sample)
    if study.no_skill:
        warnings.append(Message("no_skill"))
    if not study.protocol.folds:
        warnings.append(Message("validation_skipped"))
    gaps = sample.gaps.sum(axis=0).tolist()
    card = {
        "task": table.task.value,
        "method": study.recipe.method.value,
        "trained_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "firedamp": version("firedamp"),
        "seed": study.recipe.seed,
        "rows": len(sample),
        "data_digest": _digest(table),
        "factors": [_factor(*pair) for pair in zip(sample.factors.each, gaps, strict=True)],
        "tuning": fitted.tuning,
        "approximation": _approximation(fitted, len(sample)),
        "validation": _validation(study),
        "no_skill": study.no_skill,
        "contradicted_sides": contradicted_sides(sample),
        "warnings": [warning.as_json("en") for warning in warnings],
    }
    if table.task is Task.OUTBURST:
        card["alarm"] = _alarm(predictor, fitted.held_out, table.y)
    return card


def _digest(table: Table) -> str:
    columns = [table.frame.reset_index(drop=True), pd.Series(table.y), pd.Series(table.groups)]
    return hashlib.sha256(
        pd.concat(columns, axis=1).to_csv(lineterminator="\n").encode()
    ).hexdigest()


def _factor(factor: Factor, gaps: int) -> dict[str, Any]:
    described = {"name": factor.name, "unit": field_named(factor.name).unit, "gaps": gaps}
    if factor.levels:
        return described | {"kind": "category", "levels": factor.levels}
    return described | {
        "kind": field_named(factor.name).kind,
        "range": [factor.low, factor.high],
        "dangerous_side": Side(factor.side).name.lower(),
    }


def _approximation(fitted: Fit[Any], rows: int) -> dict[str, int] | None:
    used = {"tuned_on_rows": fitted.tuning["rows"], "landmarks": len(fitted.predictor.kelm.weights)}
    return {name: count for name, count in used.items() if count < rows} or None


def _validation(study: Study) -> dict[str, Any]:
    # Seconds differ from run to run, and a card should not.
    scores = {
        name: {key: value for key, value in scores.items() if key != "seconds"}
        for name, scores in study.scores.items()
    }
    return {
        "skipped": not study.protocol.folds,
        "folds": study.protocol.folds,
        "repeats": study.protocol.repeats,
        "holdout": study.protocol.holdout,
        "scores": scores.pop(study.subject),
        "baselines": scores,
    }


def _alarm(classifier: Classifier, probabilities: Array, labels: Array) -> dict[str, float]:
    alarms = classifier.alarms(probabilities)
    return {
        "threshold": classifier.threshold,
        "caught": float(alarms[labels == 1].mean()),
        "false_alarm_rate": float(alarms[labels == 0].mean()),
    }
