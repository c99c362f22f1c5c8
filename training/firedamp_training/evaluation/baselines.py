"""The candidates that a model must beat: the trivial guess and linear learners."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from firedamp_models.domain.fields import DEPTH, ELEVATION
from firedamp_training.dataset import MOST_LEVELS
from firedamp_training.evaluation.held_out import Candidate, Predictions
from firedamp_training.table import Table


def trivial_name(table: Table) -> str:
    return "base-rate" if table.task.is_classification else "mean"


def simple_baselines(table: Table) -> dict[str, Candidate]:
    """The quick ones, which every training is set beside."""
    candidates: dict[str, Candidate] = {trivial_name(table): _trivial}
    if table.task.is_classification:
        return candidates | {"logistic": partial(learned, LogisticRegression(max_iter=1000))}
    if depths := [field.name for field in (DEPTH, ELEVATION) if field.name in table.frame]:
        candidates["depth-line"] = partial(learned, LinearRegression(), columns=depths[:1])
    return candidates | {"ridge": partial(learned, RidgeCV(np.logspace(-3, 3, 13)))}


def prepared(learner: Any) -> Pipeline:
    """A learner behind median imputation, scaling and one-hot encoding."""
    fill = SimpleImputer(strategy="median", keep_empty_features=True)
    numbers = make_pipeline(fill, StandardScaler())
    levels = OneHotEncoder(handle_unknown="ignore", sparse_output=False, max_categories=MOST_LEVELS)
    numeric = make_column_selector(dtype_include="number")
    columns = make_column_transformer((numbers, numeric), remainder=levels)
    return make_pipeline(columns, clone(learner))


def _trivial(table: Table, new: pd.DataFrame) -> Predictions:
    return Predictions.of(np.full(len(new), table.y.mean()))


def learned(
    learner: Any, table: Table, new: pd.DataFrame, columns: list[str] | None = None
) -> Predictions:
    columns = columns or list(table.frame)
    with threadpool_limits(1):
        model, new = prepared(learner).fit(table.frame[columns], table.y), new[columns]
    return Predictions.of(
        model.predict_proba(new)[:, 1] if is_classifier(learner) else model.predict(new)
    )
