"""A model's held-out scores beside other candidates: what `train` and `compare` both report."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

import pandas as pd

from firedamp_models.artifact.card import Clearing, Scores
from firedamp_models.inference.clearing import ClearingRules
from firedamp_models.inference.intervals import LEVEL
from firedamp_models.inference.measured_danger import measurements_in
from firedamp_models.inference.predictor import Classifier
from firedamp_models.messages import Message
from firedamp_training.config import CrossValidationConfig, Progress, TrainingConfig
from firedamp_training.dataset import encode
from firedamp_training.evaluation.baselines import simple_baselines, trivial_name
from firedamp_training.evaluation.held_out import Candidate, HeldOut, Predictions, hold_out
from firedamp_training.evaluation.metrics import clearing, has_skill, score
from firedamp_training.evaluation.splits import make_splits
from firedamp_training.fit import FittedPredictor, fit_table
from firedamp_training.sampling import sampling_warnings
from firedamp_training.table import Table


@dataclass(frozen=True, eq=False)
class Evaluation:
    table: Table
    config: TrainingConfig
    cross_validation: CrossValidationConfig  # with the folds really made; 0 if in closed form
    held_out: dict[str, HeldOut]  # the model itself comes first
    imputers: dict[str, dict[str, Any]] = field(default_factory=dict)
    final: FittedPredictor[Any] | None = None  # fitted on all rows; a comparison has none

    @property
    def subject(self) -> str:
        return next(iter(self.held_out))

    @property
    def trivial(self) -> str:
        return trivial_name(self.table)

    def without(self, rows: Collection[int]) -> Self:
        """With these rows unscored, as a bad cell's row would be."""
        held_out = {name: each.without(rows) for name, each in self.held_out.items()}
        return replace(self, held_out=held_out)

    @cached_property
    def clearing(self) -> Clearing | None:
        return clearing(self.table, self.held_out[self.subject])

    @cached_property
    def scores(self) -> dict[str, Scores]:
        return {name: score(self.table, answers) for name, answers in self.held_out.items()}

    @cached_property
    def no_skill(self) -> bool:
        ours, trivial = self.held_out[self.subject], self.held_out[self.trivial]
        # Closed-form scores are optimistic, as the scored rows were used in tuning.
        strictness = 1.0 if self.cross_validation.folds else 4.0
        y, rows = self.table.y[ours.rows], len(set(ours.rows))
        return not has_skill(y, ours.predictions.value, trivial.predictions.value, rows, strictness)

    @property
    def doubts(self) -> list[Message]:
        holding = {"no_skill": self.no_skill, "validation_skipped": not self.cross_validation.folds}
        own = [Message(code) for code, holds in holding.items() if holds]
        return sampling_warnings(self.table) + own

    @property
    def summary(self) -> Message:
        code = "held_out_outburst" if self.table.task.is_classification else "held_out_gas"
        ours, trivial = self.scores[self.subject], self.scores[self.trivial]
        return Message(code, **vars(ours), trivial=trivial.error)


def firedamp(config: TrainingConfig, table: Table, new: pd.DataFrame) -> Predictions:
    """One of Firedamp's own methods, as a candidate."""
    predictor = fit_table(table, config).predictor
    rows = predictor.transform(encode(predictor.factors, new))
    if isinstance(predictor, Classifier):
        probability = predictor.predict(rows)
        return Predictions.of(probability, alarm=predictor.alarms(probability))
    if not predictor.intervals.supports(LEVEL):
        return Predictions.of(predictor.predict(rows))
    estimates = predictor.estimate(rows)
    target, listed = table.task.target, table.measurements
    # The held-out rows are not yet measured, so they keep no ground from clearing.
    held_out = {table.measurement_labels.get(row, row) for row in new.index}
    known = listed.without(held_out) if listed else measurements_in(predictor, target)
    rules = ClearingRules(predictor, [known], target, table.limits)
    cleared = rules.clears(rows, estimates.as_shown())[0]
    return Predictions.of(
        estimates.value, lower=estimates.lower, upper=estimates.upper, cleared=cleared
    )


def validate(
    table: Table,
    config: TrainingConfig,
    cross_validation: CrossValidationConfig,
    progress: Progress,
    others: Mapping[str, Candidate] | None = None,
) -> Evaluation:
    """The configured model beside `others`. Without them, as for a training, it is set beside the
    simple baselines and also fitted on all rows."""
    candidates: dict[str, Candidate] = {
        config.method.value: partial(firedamp, config),
        **(others or simple_baselines(table)),
    }
    splits = make_splits(table, cross_validation, config.seed)
    made = replace(cross_validation, folds=len(splits) // cross_validation.repeats)
    final_fit = None if others else partial(fit_table, table, config)
    held_out, final = hold_out(table, splits, candidates, progress, final_fit)
    return Evaluation(table, config, made, held_out, final=final)
