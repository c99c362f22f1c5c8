"""The contenders that a model must beat: trivial guesses, standard learners and the rules."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from firedamp_models.arrays import Array
from firedamp_models.fields import DEPTH, ELEVATION, Task
from firedamp_models.limits import Limits
from firedamp_models.readings import Readings
from firedamp_models.rules import apply_rules
from firedamp_training.sample import MOST_LEVELS
from firedamp_training.validation import Contender, Table

TRIVIAL = {Task.GAS_CONTENT: "mean", Task.OUTBURST: "base-rate"}


def simple_baselines(table: Table) -> dict[str, Contender]:
    """The quick ones, which every training is set beside."""
    contenders: dict[str, Contender] = {TRIVIAL[table.task]: _trivial}
    if table.task is Task.OUTBURST:
        contenders["logistic"] = partial(_learned, LogisticRegression(max_iter=1000))
        return contenders
    if depths := [field.name for field in (DEPTH, ELEVATION) if field.name in table.frame]:
        contenders["depth-line"] = partial(_learned, LinearRegression(), columns=depths[:1])
    return contenders | {"ridge": partial(_learned, RidgeCV(np.logspace(-3, 3, 13)))}


def random_forest(task: Task, seed: int) -> Contender:
    forest = RandomForestClassifier if task is Task.OUTBURST else RandomForestRegressor
    return partial(_learned, forest(200, random_state=seed))


def statutory_rules(measurements: pd.DataFrame, table: Table, new: pd.DataFrame) -> Array:
    """`measurements` holds the fields that the rules read, whether factors or not."""
    if measurements.columns.empty:
        return np.full((len(new), 2), np.nan)
    values = {name: column.to_numpy(float) for name, column in measurements.loc[new.index].items()}
    findings = apply_rules(Readings(len(new), values), Limits())
    return as_answers(Task.OUTBURST, np.any([f.tripped for f in findings], axis=0).astype(float))


def prepared(learner: Any) -> Pipeline:
    """A learner behind median imputation, scaling and one-hot encoding."""
    fill = SimpleImputer(strategy="median", keep_empty_features=True)
    numbers = make_pipeline(fill, StandardScaler())
    levels = OneHotEncoder(handle_unknown="ignore", sparse_output=False, max_categories=MOST_LEVELS)
    numeric = make_column_selector(dtype_include="number")
    columns = make_column_transformer((numbers, numeric), remainder=levels)
    return make_pipeline(columns, clone(learner))


def as_answers(task: Task, values: Array) -> Array:
    """Bare estimates, or probabilities that raise the alarm from one half."""
    if task is Task.OUTBURST:
        return np.column_stack([values, values >= 0.5])
    return np.column_stack([values, np.full((len(values), 2), np.nan)])


def _trivial(table: Table, new: pd.DataFrame) -> Array:
    return as_answers(table.task, np.full(len(new), table.y.mean()))


def _learned(
    learner: Any, table: Table, new: pd.DataFrame, columns: list[str] | None = None
) -> Array:
    columns = columns or list(table.frame)
    model, new = prepared(learner).fit(table.frame[columns], table.y), new[columns]
    values = model.predict_proba(new)[:, 1] if is_classifier(learner) else model.predict(new)
    return as_answers(table.task, values)
