"""The pipelines behind scikit-learn's conventions."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    OneToOneFeatureMixin,
    RegressorMixin,
    TransformerMixin,
)
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)
from threadpoolctl import threadpool_limits

from firedamp_models.arrays import Array
from firedamp_models.domain.fields import FIELDS, Task
from firedamp_models.domain.roles import Role, role_of
from firedamp_models.domain.sampling import (
    Sampling,
    parse_sampling,
    sampling_of_row,
    states_sampling,
)
from firedamp_models.domain.wording import outburst_label, plain
from firedamp_models.inference.factors import Factors
from firedamp_models.inference.intervals import LEVEL
from firedamp_models.inference.rows import Rows
from firedamp_models.messages import FiredampError
from firedamp_training.config import Method, SearchBudget, TrainingConfig
from firedamp_training.dataset import FEWEST_ROWS, Dataset, encode, require_rows
from firedamp_training.fit import fit_classifier, fit_regressor
from firedamp_training.imputation.fit import fit_imputer
from firedamp_training.sampling import reference_table, sampling_card
from firedamp_training.table import Table

_FIRST_IS_OUTBURST = {(True, False), (True, None), (None, False)}
Seed = int | np.random.RandomState | None


class _TableEstimator(BaseEstimator):
    """Takes an array or a DataFrame, with gaps and text columns."""

    random_state: Seed

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _frame(self, X: Any, *, fitting: bool) -> pd.DataFrame:
        if not fitting:
            check_is_fitted(self)
        if isinstance(X, list | tuple):
            X = np.array(X, dtype=object)  # else one text column would turn numbers into text
        if not isinstance(X, pd.DataFrame):
            fewest = FEWEST_ROWS if fitting else 1
            X = check_array(X, dtype=None, ensure_all_finite=False, ensure_min_samples=fewest)
        validate_data(self, X, reset=fitting, skip_check_array=True)
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(X.shape[1])])
        frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X, dtype=_cell_type(X))
        return frame.set_axis(list(names), axis=1)

    def _seed(self) -> int:
        if isinstance(self.random_state, int | np.integer):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31))


def _cell_type(array: NDArray[Any]) -> type:
    return float if array.dtype.kind in "biuf" else object


def _without_sampling(
    frame: pd.DataFrame, given: ArrayLike | None
) -> tuple[pd.DataFrame, list[Sampling | None]]:
    """The factors, and how each row was measured."""
    columns = {
        name: [None if pd.isna(cell) else str(cell) for cell in frame[name]]
        for name in frame
        if role_of(name) is Role.SAMPLING
    }
    telling = {name: cells for name, cells in columns.items() if states_sampling(cells)}
    defaults = [
        None if pd.isna(text) else parse_sampling(str(text))
        for text in np.broadcast_to(np.asarray(given, dtype=object), len(frame))
    ]
    rows = zip(defaults, *telling.values(), strict=True)
    return frame.drop(columns=list(telling)), [sampling_of_row(c, default) for default, *c in rows]


class _KelmEstimator(_TableEstimator):
    def __init__(
        self,
        method: str = "default",
        population: int | None = None,
        iterations: int | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.method = method
        self.population = population
        self.iterations = iterations
        self.random_state = random_state

    def _config(self) -> TrainingConfig:
        return TrainingConfig(
            Method(self.method), SearchBudget(self.population, self.iterations), self._seed()
        )

    def _target(self, frame: pd.DataFrame, y: Any, dtype: type | None) -> NDArray[Any]:
        if y is None:
            raise ValueError("This estimator requires y to be passed, but the target y is None.")
        target = check_array(y, dtype=dtype, ensure_2d=False, input_name="y")
        check_consistent_length(frame, target)
        return column_or_1d(target, warn=True)

    def _transform(self, X: Any) -> Rows:
        frame = self._frame(X, fitting=False)
        return self.predictor_.transform(encode(self.predictor_.factors, frame))


class GasaKelmRegressor(RegressorMixin, _KelmEstimator):
    """The pipeline of `firedamp train gas-content`.

    A target named as a field, such as a Series `gas_content_m3_t`, keeps that field's minimum.
    """

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sampling: ArrayLike | None = None,
        ledgers: ArrayLike | None = None,
    ) -> Self:
        """`sampling` says how each row, or all of them, was measured, as a sampling column of `X`
        does. `ledgers` names each row's ledger. `sampling_` then tells what it answers for."""
        frame, config = self._frame(X, fitting=True), self._config()
        field, target = FIELDS.get(getattr(y, "name", "")), self._target(frame, y, float)
        check_consistent_length(frame, groups, ledgers)
        frame, stated = _without_sampling(frame, sampling)
        table = Table(
            Task.GAS_CONTENT,
            frame,
            target,
            None if groups is None else np.asarray(groups, dtype=object).ravel(),
            sampling=stated,
            ledgers=None if ledgers is None else list(map(str, np.ravel(ledgers))),
        )
        table = reference_table(table, config)
        floor = field.low if field and target.min() >= field.low else -np.inf
        fitted = fit_regressor(table.dataset, config, floor, table.auxiliary)
        self.predictor_, self.sampling_ = fitted.predictor, sampling_card(table, fitted)
        return self

    def predict(self, X: Any) -> Array:
        rows = self._transform(X)
        return self.predictor_.predict(rows)

    def predict_interval(self, X: Any, level: float = LEVEL) -> Array:
        """Lower and upper bounds, shape (n, 2). A level that the rows cannot support is refused."""
        rows = self._transform(X)
        return np.column_stack(self.predictor_.estimate(rows, level)[1:3])


class PhhoKelmClassifier(ClassifierMixin, _KelmEstimator):
    """The pipeline of `firedamp train outburst`.

    The outburst is the label that says so, such as "outburst" or 突出, or else the greater one.
    `predict` is the alarm: it says outburst from `threshold_` up, which may be under 0.5.
    """

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        frame = self._frame(X, fitting=True)
        target = self._target(frame, y, None)
        check_classification_targets(target)
        self.classes_, labels = np.unique(target, return_inverse=True)
        if len(self.classes_) > 2:
            raise ValueError("Only binary classification is supported. Map the labels to 0 and 1.")
        first, *_, last = (outburst_label(plain(label)) for label in [*self.classes_] * 2)
        named = self.classes_.dtype.kind in "OSU" and (first, last) in _FIRST_IS_OUTBURST
        self.outburst_index_ = 0 if named else 1
        dataset = Dataset.of(frame, labels == self.outburst_index_, groups)
        self.predictor_ = fit_classifier(dataset, self._config()).predictor
        self.threshold_ = self.predictor_.threshold
        return self

    def predict_proba(self, X: Any) -> Array:
        rows = self._transform(X)
        probability = self.predictor_.predict(rows)
        return np.column_stack([1 - probability, probability])[
            :, :: 1 if self.outburst_index_ else -1
        ]

    def predict(self, X: Any) -> NDArray[Any]:
        probability = self.predict_proba(X)[:, self.outburst_index_]
        alarms = self.predictor_.alarms(probability)
        return self.classes_[np.where(alarms, self.outburst_index_, 1 - self.outburst_index_)]


class MiceForestImputer(OneToOneFeatureMixin, TransformerMixin, _TableEstimator):
    """The gap filling of `firedamp impute`. A DataFrame comes back as a DataFrame."""

    def __init__(self, random_state: Seed = 0) -> None:
        self.random_state = random_state

    def fit(self, X: Any, y: object = None, groups: ArrayLike | None = None) -> Self:
        frame = self._frame(X, fitting=True)
        require_rows(len(frame), FEWEST_ROWS)
        if empty := [name for name in frame if frame[name].isna().all()]:
            raise FiredampError("empty_column", column=empty)
        with threadpool_limits(1):
            dataset = Dataset.of(frame, np.zeros(len(frame)), groups)
            self.imputer_ = fit_imputer(dataset, np.random.default_rng(self._seed()))
        return self

    def transform(self, X: Any) -> Any:
        frame = self._frame(X, fitting=False)
        factors: Factors = self.imputer_.factors
        x = encode(factors, frame)
        rows = Rows(x, self.imputer_)
        values = np.where(rows.gaps, rows.filled, x)
        if not isinstance(X, pd.DataFrame) and not len(factors.categories):
            return values
        filled = pd.DataFrame(values, index=frame.index, columns=frame.columns)
        for j in factors.categories.tolist():
            levels = np.array([*factors.each[j].levels, None], dtype=object)
            given = frame.iloc[:, j].to_numpy(dtype=object)
            filled.isetitem(j, np.where(rows.gaps[:, j], levels[values[:, j].astype(int)], given))
        return filled.set_axis(X.columns, axis=1) if isinstance(X, pd.DataFrame) else filled.values
