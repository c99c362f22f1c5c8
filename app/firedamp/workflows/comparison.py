"""A new version beside the active one, on the same rows.

The new version answers each row from a fold that held it out. The active one answers as it is
stored, which flatters it on the rows that it was trained on. So those are also scored apart.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from firedamp.tables.read.ledger import Ledger
from firedamp.tables.read.parsed_ledger import ColumnSpec
from firedamp.tables.read.parsing import parse
from firedamp.workflows.train import Trained
from firedamp_models.arrays import Mask
from firedamp_models.artifact.card import Compared, SideBySide
from firedamp_models.artifact.model import Model
from firedamp_models.artifact.plain_data import to_plain
from firedamp_models.assessments.check import FEWEST_TO_HOLD, Version, before_measuring
from firedamp_models.assessments.estimate import Estimate
from firedamp_models.assessments.outburst import Outburst
from firedamp_models.assessments.prediction import predict
from firedamp_models.assessments.training_rows import trained_on
from firedamp_models.domain.readings import concatenate
from firedamp_models.domain.roles import Role
from firedamp_models.messages import FiredampError, Language, Message, Sentences
from firedamp_training.evaluation.held_out import HeldOut, Predictions
from firedamp_training.evaluation.metrics import clearing, score
from firedamp_training.table import Table

Reader = Callable[[Collection[str]], list[Ledger]]  # reads the ledgers for a model's factors


@dataclass(frozen=True)
class Comparison:
    active_version: str
    metric: str
    rows: int
    active_trained_on: int
    all_rows: SideBySide | None
    unseen_rows: SideBySide | None
    summary: Message

    def as_json(self, language: Language) -> dict[str, Any]:
        return to_plain(replace(self, summary=self.summary.text(language)))  # type: ignore[arg-type]


def beside_the_active(trained: Trained, active: Model, read: Reader) -> Comparison:
    evaluation, version = trained.evaluation, active.card.version
    table, held_out = evaluation.table, evaluation.held_out[evaluation.subject]
    metric = "brier" if table.task.is_classification else "rmse"
    try:
        predictions, was_learned = _answers_of(active, table, read)
    except FiredampError as error:
        said = Message("active_cannot_read", cause=error.message)
        return Comparison(version, metric, 0, 0, None, None, said)
    if trained.model.caveats:  # such a model clears nothing, whatever its folds would
        never = 0 * held_out.predictions.cleared
        held_out = held_out._replace(predictions=held_out.predictions._replace(cleared=never))
    pair = held_out, held_out._replace(predictions=predictions.take(held_out.rows))
    answered = ~np.isnan(predictions.value) & np.isin(np.arange(len(table.y)), held_out.rows)
    every, unseen = (_side_by_side(table, pair, r) for r in (answered, answered & ~was_learned))
    learned = int((answered & was_learned).sum())
    said = _summary(metric, every, unseen, learned, is_validated=evaluation.cross_validation.folds)
    return Comparison(version, metric, int(answered.sum()), learned, every, unseen, said)


def _answers_of(active: Model, table: Table, read: Reader) -> tuple[Predictions, Mask]:
    """For each of the table's rows: the model's answer, and whether it was trained on it."""
    ledgers = read(active.predictor.factors.names)
    spec = ColumnSpec(names=(Role.SITE,), has_factors=True, comes_back=False, model=active)
    readings = concatenate([parse(ledger, spec).readings for ledger in ledgers])
    names = (n for ledger in ledgers for n in ledger.row_names(with_file=ledger.options.shared))
    position = {name: at for at, name in enumerate(names)}
    rows = np.array([position[name] for name in table.frame.index])
    measured = np.full(readings.rows, np.nan)
    measured[rows] = table.y  # as training read it, under whatever header
    readings.add(table.task.target, measured, measured)

    answer = predict(before_measuring(Version(active, readings)), table.limits, active)
    found = answer.assessment
    if isinstance(found, Outburst):
        predictions = Predictions.of(found.probability, alarm=found.alarm)
    else:
        assert isinstance(found, Estimate)
        bounds = {"lower": found.lower, "upper": found.upper}
        predictions = Predictions.of(found.estimate, **bounds, cleared=answer.cleared)
    predictions.value[~found.modelled] = np.nan
    return predictions.take(rows), trained_on(active, readings)[rows]


def _side_by_side(table: Table, pair: tuple[HeldOut, HeldOut], rows: Mask) -> SideBySide | None:
    if not rows.any():
        return None
    chosen = (each.without(np.flatnonzero(~rows).tolist()) for each in pair)
    new, active = (Compared(score(table, each), clearing(table, each)) for each in chosen)
    return SideBySide(int(rows.sum()), new, active)


def _summary(
    metric: str,
    every: SideBySide | None,
    unseen: SideBySide | None,
    learned: int,
    *,
    is_validated: object,
) -> Message:
    def scores(of: SideBySide) -> Message:
        errors = {"new": of.new.scores.error, "active": of.active.scores.error}
        return Message(f"compared_{metric}", rows=of.rows, **errors)

    if not every:
        return Message("active_answers_none")
    said = [scores(every)]
    if learned:
        said.append(Message("active_trained_on", rows=learned))
        said += [Message("on_unseen_rows"), scores(unseen)] if unseen else []
    if not unseen or unseen.rows < FEWEST_TO_HOLD:
        said.append(Message("too_few_unseen"))
    if not is_validated:
        said.append(Message("validation_skipped"))
    return Sentences(said)
