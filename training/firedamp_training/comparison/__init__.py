"""Firedamp beside the papers' other systems and the standard learners."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from firedamp_models.domain.limits import STATUTE
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.rules import apply_rules
from firedamp_training.comparison.imputers import compare_imputers
from firedamp_training.comparison.systems import BEFORE_FILLING, paper_systems
from firedamp_training.config import CrossValidationConfig, Method, Progress, TrainingConfig
from firedamp_training.evaluation.baselines import learned, simple_baselines
from firedamp_training.evaluation.held_out import Candidate, Predictions
from firedamp_training.evaluation.splits import make_splits
from firedamp_training.evaluation.validation import Evaluation, firedamp, validate
from firedamp_training.far_points import without_far_points
from firedamp_training.sampling import reference_table
from firedamp_training.table import Table


def compare(
    table: Table,
    measurements: pd.DataFrame,
    config: TrainingConfig,
    cross_validation: CrossValidationConfig,
    progress: Progress,
) -> Evaluation:
    """Every system on the same folds. `measurements` holds the fields that the rules read."""
    table.check()
    table = reference_table(without_far_points(table), config)
    forest = RandomForestClassifier if table.task.is_classification else RandomForestRegressor
    candidates: dict[str, Candidate] = {
        Method.DEFAULT.value: partial(firedamp, replace(config, method=Method.DEFAULT)),
        **paper_systems(table.task, config),
        **simple_baselines(table),
        "random-forest": partial(learned, forest(200, random_state=config.seed)),
    }
    if table.task.is_classification:
        candidates["rules"] = partial(_statutory_rules, measurements)
    # On a table without gaps, "before filling" is the same run as after.
    unfilled = (
        [] if table.frame.isna().any(axis=None) else [n for n in candidates if BEFORE_FILLING in n]
    )
    distinct = {name: candidate for name, candidate in candidates.items() if name not in unfilled}
    evaluation = validate(table, config, cross_validation, progress, distinct)
    held_out = {
        name: evaluation.held_out[name.removesuffix(BEFORE_FILLING) if name in unfilled else name]
        for name in (evaluation.subject, *candidates)
    }
    splits = make_splits(table, cross_validation, config.seed)[: evaluation.cross_validation.folds]
    imputers = compare_imputers(table, splits, config.seed, progress)
    return replace(evaluation, held_out=held_out, imputers=imputers)


def _statutory_rules(measurements: pd.DataFrame, table: Table, new: pd.DataFrame) -> Predictions:
    if measurements.columns.empty:
        return Predictions.of(np.full(len(new), np.nan))
    values = {name: column.to_numpy(float) for name, column in measurements.loc[new.index].items()}
    findings = apply_rules(Readings(len(new), values), STATUTE)
    return Predictions.of(np.any([finding.tripped for finding in findings], axis=0).astype(float))
