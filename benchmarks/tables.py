"""Real tables with fixed folds, and the peers that are refitted on them."""

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor
from joblib import Parallel, delayed
from sklearn import ensemble, linear_model
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from firedamp_models.domain.fields import Task
from firedamp_models.domain.limits import STATUTE
from firedamp_models.inference.clearing import ClearingRules
from firedamp_models.inference.measured_danger import measurements_in
from firedamp_training.config import TrainingConfig
from firedamp_training.dataset import Dataset, encode
from firedamp_training.evaluation.baselines import prepared
from firedamp_training.fit import fit_classifier, fit_regressor

SEEDS = range(3)
GAS = ["jiulishan", "huainan_boreholes", "huainan_pressure", "well_logs"]
REGRESSION = [*GAS, "concrete", "yacht"]
CLASSIFICATION = ["outburst_22", "rockburst", "seismic_bumps"]

QUIET = {"verbose": False, "allow_writing_files": False, "thread_count": 1}
KELM_GRID = {"alpha": np.logspace(-3, 1, 5), "gamma": np.logspace(-3, 1, 5)}
REGRESSORS = {
    "mean": DummyRegressor(),
    "ridge": linear_model.RidgeCV(np.logspace(-3, 3, 13)),
    "plain KELM": TransformedTargetRegressor(
        GridSearchCV(
            KernelRidge(kernel="rbf"),
            KELM_GRID,
            cv=KFold(5, shuffle=True, random_state=0),
            scoring="neg_mean_squared_error",
        ),
        transformer=StandardScaler(),
    ),
    "random forest": ensemble.RandomForestRegressor(200, random_state=0),
    "extra trees": ensemble.ExtraTreesRegressor(200, random_state=0),
    "boosting": ensemble.HistGradientBoostingRegressor(random_state=0),
    "CatBoost": CatBoostRegressor(**QUIET),
}
CLASSIFIERS = {
    "base rate": DummyClassifier(),
    "logistic": linear_model.LogisticRegression(max_iter=1000),
    "SVM": CalibratedClassifierCV(SVC(), cv=4, ensemble=False),
    "random forest": ensemble.RandomForestClassifier(200, random_state=0),
    "extra trees": ensemble.ExtraTreesClassifier(200, random_state=0),
    "boosting": ensemble.HistGradientBoostingClassifier(random_state=0),
    "CatBoost": CatBoostClassifier(**QUIET),
}


class Table:
    def __init__(self, folder, name):
        frame = pd.read_csv(folder / f"{name}.csv")
        self.folds = frame.pop("fold").to_numpy()
        self.groups = frame.pop("group") if "group" in frame else None
        self.y = frame.pop("gas_content_m3_t" if "gas_content_m3_t" in frame else frame.columns[-1])
        self.X = frame

    def out_of_fold(self, work):
        """Pool `work(X, y, groups, held_out_X)` over the folds."""
        tests = [self.folds == fold for fold in np.unique(self.folds)]
        groups = self.groups
        parts = Parallel(-1)(
            delayed(work)(self.X[~t], self.y[~t], None if groups is None else groups[~t], self.X[t])
            for t in tests
        )
        order = np.concatenate([np.flatnonzero(test) for test in tests])
        return np.concatenate(parts)[order.argsort()]

    def peer_error(self, peer):
        def work(X, y, groups, new):
            model = prepared(peer).fit(X, y)
            has_odds = hasattr(model, "predict_proba")
            return model.predict_proba(new)[:, 1] if has_odds else model.predict(new)

        return self.squared_error(self.out_of_fold(work))

    def estimates(self, seed, **config):
        """Firedamp's estimate, lower and upper bound, and whether it clears at 8, for each row."""

        def work(X, y, groups, new):
            floor = 0.0 if y.name == "gas_content_m3_t" else -np.inf
            dataset = Dataset.of(X, y, groups)
            model = fit_regressor(dataset, TrainingConfig(seed=seed, **config), floor).predictor
            rows = model.transform(encode(model.factors, new))
            estimates = model.estimate(rows)
            # The list of measured danger holds the fold's training rows, and no others.
            content = Task.GAS_CONTENT.target  # looked up here, as a copy of a field is not it
            rules = ClearingRules(model, [measurements_in(model, content)], content, STATUTE)
            cleared = rules.clears(rows, estimates.as_shown())[0]
            return np.column_stack([*estimates[:3], cleared])

        return self.out_of_fold(work).T

    def probabilities(self, seed, **config):
        """Firedamp's probability and alarm for each row."""

        def work(X, y, groups, new):
            dataset = Dataset.of(X, y, groups)
            model = fit_classifier(dataset, TrainingConfig(seed=seed, **config)).predictor
            probability = model.predict(model.transform(encode(model.factors, new)))
            return np.column_stack([probability, model.alarms(probability)])

        return self.out_of_fold(work).T

    def squared_error(self, answers):
        return np.mean((answers - self.y) ** 2)


def show(title, rows):
    print(f"\n{title}\n{pd.DataFrame(rows).T.to_string(float_format='{:.4g}'.format)}", flush=True)


def mean_of(runs):
    return dict(pd.DataFrame(list(runs)).mean())
