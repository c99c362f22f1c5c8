"""Training: from a table to a model, its card and its evaluation."""

import hashlib
from collections.abc import Iterable
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any, Literal

import numpy as np
import pandas as pd

from firedamp_models.arrays import Array
from firedamp_models.artifact import card
from firedamp_models.artifact.model import Model
from firedamp_models.domain.fields import Side, field_named
from firedamp_models.domain.limits import Scope
from firedamp_models.inference.factors import Factor
from firedamp_models.inference.predictor import Classifier
from firedamp_models.messages import Message
from firedamp_training.config import CrossValidationConfig, Progress, TrainingConfig
from firedamp_training.dangerous_sides import contradicted_sides
from firedamp_training.dataset import Dataset
from firedamp_training.evaluation.baselines import trivial_name
from firedamp_training.evaluation.held_out import HeldOut, Predictions
from firedamp_training.evaluation.validation import Evaluation, validate
from firedamp_training.far_points import far_point_warnings, without_far_points
from firedamp_training.fit import FittedPredictor, fit_table
from firedamp_training.imputation.draws import gaps_track_target
from firedamp_training.sampling import reference_table, sampling_card
from firedamp_training.table import Table

_SIDES: dict[int, Literal["low", "unknown", "high"]] = {
    Side.LOW: "low", Side.UNKNOWN: "unknown", Side.HIGH: "high",
}  # fmt: skip


def train(
    table: Table,
    config: TrainingConfig,
    cross_validation: CrossValidationConfig,
    provenance: card.Provenance,
    progress: Progress = lambda done, total: None,
) -> tuple[Model, Evaluation]:
    table.check()
    table = reference_table(without_far_points(table), config)
    if cross_validation.folds == 0:
        whole = _in_closed_form(table, config)
    else:
        whole = validate(table, config, cross_validation, progress)
    fitted = whole.final
    assert fitted
    evaluation = whole.without(fitted.suspects)
    rmse = whole.scores[whole.subject].error if _suspects(table, fitted) else None
    described = _card(evaluation, fitted, provenance, rmse)
    return Model(described, fitted.predictor, table.measurements), evaluation


def data_warnings(dataset: Dataset) -> list[Message]:
    tracking = np.array(dataset.factors.names)[gaps_track_target(dataset)].tolist()
    found = [Message("gaps_track_target", fields=tracking)] if tracking else []
    return found + far_point_warnings(dataset)


def suspect_warnings(of: card.Provenance) -> list[Message]:
    suspects = of.suspects if isinstance(of, card.Card) else ()
    return [Message("suspect_row", **vars(suspect)) for suspect in suspects]


def sampling_notes(of: card.Provenance) -> list[Message]:
    """What a trained model answers for, and what it took from its auxiliary rows."""
    if not isinstance(of, card.Card) or not (sampling := of.sampling):
        return []
    notes = []
    if sampling.answers_for == "underground":
        notes.append(Message("answers_underground", rows=of.rows))
    if rows := sampling.auxiliary_rows:
        code = "auxiliary_helps" if sampling.auxiliary_weight else "auxiliary_unproven"
        notes.append(Message(code, rows=rows, weight=sampling.auxiliary_weight))
    return notes


def notices(messages: Iterable[Message]) -> tuple[card.Notice, ...]:
    return tuple(card.Notice(message.code, message.text()) for message in messages)


def _in_closed_form(table: Table, config: TrainingConfig) -> Evaluation:
    fitted = fit_table(table, config)
    rows, ours = np.arange(len(table.y)), Predictions.of(fitted.held_out)
    if isinstance(fitted.predictor, Classifier):
        ours = Predictions.of(fitted.held_out, alarm=fitted.predictor.alarms(fitted.held_out))
    trivial = Predictions.of(np.full(len(rows), table.y.mean()))
    named = {config.method.value: ours, trivial_name(table): trivial}
    held_out = {name: HeldOut(rows, 0 * rows, values, 0.0) for name, values in named.items()}
    return Evaluation(table, config, CrossValidationConfig(folds=0), held_out, final=fitted)


def _card(
    evaluation: Evaluation,
    fitted: FittedPredictor[Any],
    provenance: card.Provenance,
    rmse_with_suspects: float | None,
) -> card.Card:
    table, dataset, predictor = evaluation.table, evaluation.table.dataset, fitted.predictor
    scores, folds = dict(evaluation.scores), vars(evaluation.cross_validation)
    ours = scores.pop(evaluation.subject)
    return card.Card(
        **vars(provenance),
        task=table.task,
        method=evaluation.config.method.value,
        trained_at=datetime.now(UTC).isoformat(timespec="seconds"),
        firedamp=version("firedamp"),
        seed=evaluation.config.seed,
        rows=len(dataset),
        data_digest=_digest(table),
        factors=tuple(map(_factor, dataset.factors.each, dataset.gaps.sum(axis=0).tolist())),
        tuning=fitted.tuning,
        approximation=_approximation(fitted, len(dataset)),
        validation=card.Validation(
            not folds["folds"],
            **folds,
            scores=ours,
            baselines=scores,
            rmse_with_suspects=rmse_with_suspects,
        ),
        alarm=_alarm(predictor, fitted.held_out, table.y)
        if isinstance(predictor, Classifier)
        else None,
        clearing=evaluation.clearing,
        limits_at_training=table.limits.within(Scope.REGIONAL),
        sampling=sampling_card(table, fitted),
        suspects=_suspects(table, fitted),
        no_skill=evaluation.no_skill,
        contradicted_sides=tuple(contradicted_sides(dataset)),
        warnings=notices([*data_warnings(dataset), *table.exclusions, *evaluation.doubts]),
    )


def _suspects(table: Table, fitted: FittedPredictor[Any]) -> tuple[card.Suspect, ...]:
    return (*fitted.suspects.values(), *(table.auxiliary.suspects if table.auxiliary else ()))


def _digest(table: Table) -> str:
    columns = [table.frame.reset_index(drop=True), pd.Series(table.y), pd.Series(table.groups)]
    text = pd.concat(columns, axis=1).to_csv(lineterminator="\n")
    if others := table.auxiliary:
        text += others.frame.set_axis(others.y).to_csv(lineterminator="\n")
    return hashlib.sha256(text.encode()).hexdigest()


def _factor(factor: Factor, gaps: int) -> card.FactorCard:
    field = field_named(factor.name)
    if factor.levels:
        return card.FactorCard(factor.name, field.unit, gaps, "category", levels=factor.levels)
    span, side = (factor.low, factor.high), _SIDES[factor.side]
    return card.FactorCard(factor.name, field.unit, gaps, field.kind, span, side)


def _approximation(fitted: FittedPredictor[Any], rows: int) -> card.Approximation | None:
    used = (fitted.tuning.rows, fitted.landmarks)
    fewer = [count if 0 < count < rows else None for count in used]
    return card.Approximation(*fewer) if any(fewer) else None


def _alarm(classifier: Classifier, probabilities: Array, labels: Array) -> card.Alarm:
    alarms = classifier.alarms(probabilities)
    caught, false_alarms = (float(alarms[labels == label].mean()) for label in (1, 0))
    return card.Alarm(classifier.threshold, caught, false_alarms)
