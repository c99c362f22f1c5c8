"""Accuracy, intervals and imputation on fixed folds, with the peers refitted in the same run.

python -m benchmarks.accuracy FOLDER [regression] [classification] [imputation] [gaps]
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import gmean
from sklearn import ensemble, linear_model
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from firedamp_models.inference.predictor import Rows
from firedamp_training import GasaKelmRegressor, MiceForestImputer, PhhoKelmClassifier
from firedamp_training.evaluation.baselines import prepared

GAS = ["jiulishan", "huainan_boreholes", "huainan_pressure", "well_logs"]
REGRESSION = [*GAS, "concrete", "yacht"]
CLASSIFICATION = ["outburst_22", "rockburst", "seismic_bumps"]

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
}
CLASSIFIERS = {
    "base rate": DummyClassifier(),
    "logistic": linear_model.LogisticRegression(max_iter=1000),
    "SVM": CalibratedClassifierCV(SVC(), cv=4, ensemble=False),
    "random forest": ensemble.RandomForestClassifier(200, random_state=0),
    "extra trees": ensemble.ExtraTreesClassifier(200, random_state=0),
    "boosting": ensemble.HistGradientBoostingClassifier(random_state=0),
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

        return np.mean((self.out_of_fold(work) - self.y) ** 2)


def our_estimates(X, y, groups, new):
    model = GasaKelmRegressor().fit(X, y, groups)
    return np.column_stack([model.predict(new), model.predict_interval(new)])


def our_alarms(X, y, groups, new):
    model = PhhoKelmClassifier().fit(X, y, groups)
    return np.column_stack([model.predict_proba(new)[:, 1], model.predict(new)])


def split_conformal(peer):
    """Fit on three quarters of the groups and calibrate on the rest; at least nine rows."""

    def work(X, y, groups, new):
        labels = np.arange(len(y)) if groups is None else pd.factorize(groups)[0]
        order = np.random.default_rng(0).permutation(labels.max() + 1)[labels]
        calibrating = order <= np.sort(order)[max(9, len(y) // 4) - 1]
        model = prepared(peer).fit(X[~calibrating], y[~calibrating])
        errors = np.sort(np.abs(model.predict(X[calibrating]) - y[calibrating]))
        half_width = errors[int(np.ceil(0.9 * (len(errors) + 1))) - 1]
        bounds = model.predict(new)[:, None] + [-half_width, half_width]
        return bounds.clip(0) if y.name == "gas_content_m3_t" else bounds

    return work


def coverage(bounds, y):
    return np.mean((bounds[:, 0] <= y) & (y <= bounds[:, 1]))


def show(title, rows):
    print(f"\n{title}\n{pd.DataFrame(rows).T.to_string(float_format='{:.4g}'.format)}", flush=True)


def regression(folder):
    errors, intervals = {}, {}
    for name in REGRESSION:
        table = Table(folder, name)
        peers = {peer: table.peer_error(model) ** 0.5 for peer, model in REGRESSORS.items()}
        best = min(peers, key=peers.get)
        ours = table.out_of_fold(our_estimates)
        rmse = np.mean((ours[:, 0] - table.y) ** 2) ** 0.5
        errors[name] = peers | {"Firedamp": rmse, "ratio": rmse / peers[best]}
        theirs = table.out_of_fold(split_conformal(REGRESSORS[best]))
        intervals[name] = {
            "coverage": coverage(ours[:, 1:], table.y),
            "over upper": np.mean(table.y > ours[:, 2]),
            "width": np.diff(ours[:, 1:]).mean(),
            "lowest": ours[:, 1].min(),
            "peer coverage": coverage(theirs, table.y),
            "peer width": np.diff(theirs).mean(),
        }
    show("RMSE", errors)
    for label, names in {"all six": REGRESSION, "four gas tables": GAS}.items():
        print(f"Geometric mean ratio, {label}: {gmean([errors[n]['ratio'] for n in names]):.3f}")
    show("90% intervals, beside split-conformal intervals around the best peer", intervals)


def classification(folder):
    rows = {}
    for name in CLASSIFICATION:
        table = Table(folder, name)
        peers = {peer: table.peer_error(model) for peer, model in CLASSIFIERS.items()}
        probability, alarm = table.out_of_fold(our_alarms).T
        brier = np.mean((probability - table.y) ** 2)
        rows[name] = peers | {
            "Firedamp": brier,
            "ratio": brier / min(peers.values()),
            "caught": alarm[table.y == 1].mean(),
            "false alarms": alarm[table.y == 0].mean(),
        }
    show("Brier score", rows)


def imputation_errors(table, seed):
    """Hide a fifth of all numbers, fit on four folds of what is left and fill the fifth."""
    numbers = table.X.select_dtypes("number")
    numbers = numbers.loc[:, numbers.std() > 0]
    truth = ((numbers - numbers.mean()) / numbers.std()).to_numpy()
    hidden = (np.random.default_rng(seed).random(truth.shape) < 0.2) & ~np.isnan(truth)
    holed = np.where(hidden, np.nan, truth)
    errors = {name: np.empty(truth.shape) for name in ("iterative", "KNN", "Firedamp")}
    covered = np.empty(truth.shape, dtype=bool)
    warnings.simplefilter("ignore")  # IterativeImputer stops at its default ten rounds
    for fold in range(5):
        test, ours = table.folds % 5 == fold, MiceForestImputer(random_state=seed)
        for name, imputer in zip(errors, (IterativeImputer(), KNNImputer(), ours), strict=True):
            errors[name][test] = imputer.fit(holed[~test]).transform(holed[test]) - truth[test]
        low, high = Rows(holed[test], ours.imputer_).ranges
        covered[test] = (low <= truth[test]) & (truth[test] <= high)
    squared = {name: np.mean(error[hidden] ** 2) for name, error in errors.items()}
    return squared | {"in range": covered[hidden].mean() ** 2}


def imputation(folder):
    rows = {}
    for name in REGRESSION + CLASSIFICATION:
        table = Table(folder, name)
        seeds = range(2 if len(table.y) > 1000 else 10)
        runs = Parallel(-1)(delayed(imputation_errors)(table, seed) for seed in seeds)
        rmse = pd.DataFrame(runs).mean() ** 0.5
        rows[name] = dict(rmse) | {"ratio": rmse["Firedamp"] / rmse[["iterative", "KNN"]].min()}
    show("Standardised RMSE of hidden numbers", rows)


def blanking_shift(seed):
    rng = np.random.default_rng(seed)
    draw = (rng.normal, rng.uniform, rng.lognormal)[seed % 3]
    X, new, y = draw(size=(133, 5)), draw(size=(500, 5)), np.arange(133) < 62
    X[:, 2:][y[:, None] & (rng.random((133, 3)) < 0.6)] = np.nan
    model = PhhoKelmClassifier().fit(X, y)
    whole = model.predict_proba(new)[:, 1].mean()
    new[:, 2:] = np.nan
    return abs(model.predict_proba(new)[:, 1].mean() - whole)


def gaps(folder):
    shifts = Parallel(-1)(delayed(blanking_shift)(seed) for seed in range(30))
    print(
        "\nSynthetic noise in which only outburst rows have gaps, 30 tables: blanking moves the "
        f"mean probability by {np.mean(shifts):.3f} on average and {max(shifts):.3f} at most"
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (regression, classification, imputation, gaps)}
    for part in sys.argv[2:] or parts:
        parts[part](Path(sys.argv[1]))
