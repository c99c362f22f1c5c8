"""Accuracy, intervals and imputation on fixed folds, with the peers refitted in the same run.

python -m benchmarks.accuracy FOLDER [regression] [classification] [ablations] [imputation] [gaps]
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import gmean
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer

from benchmarks.blanking import blanking_shift
from benchmarks.tables import (
    CLASSIFICATION,
    CLASSIFIERS,
    GAS,
    REGRESSION,
    REGRESSORS,
    SEEDS,
    Table,
    mean_of,
    show,
)
from firedamp_models.inference.rows import Rows
from firedamp_training.dataset import Dataset
from firedamp_training.evaluation.baselines import prepared
from firedamp_training.imputation.fit import fit_imputer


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


def regression(folder):
    errors, intervals = {}, {}
    for name in REGRESSION:
        table = Table(folder, name)
        peers = {peer: table.peer_error(model) ** 0.5 for peer, model in REGRESSORS.items()}
        best, y = min(peers, key=peers.get), table.y
        ours = mean_of(
            {
                "RMSE": table.squared_error(estimate) ** 0.5,
                "coverage": np.mean((lower <= y) & (y <= upper)),
                "over upper": np.mean(y > upper),
                "width": np.mean(upper - lower),
                "cleared at 8": cleared.sum(),
                "wrongly": cleared[y >= 8].sum(),
                "rows over 8": np.sum(y >= 8),
            }
            for estimate, lower, upper, cleared in map(table.estimates, SEEDS)
        )
        rmse = ours.pop("RMSE")
        errors[name] = peers | {"Firedamp": rmse, "ratio": rmse / peers[best]}
        lower, upper = table.out_of_fold(split_conformal(REGRESSORS[best])).T
        intervals[name] = ours | {
            "peer coverage": np.mean((lower <= y) & (y <= upper)),
            "peer width": np.mean(upper - lower),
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
        ours = mean_of(
            {
                "Firedamp": table.squared_error(probability),
                "caught": alarm[table.y == 1].mean(),
                "false alarms": alarm[table.y == 0].mean(),
            }
            for probability, alarm in map(table.probabilities, SEEDS)
        )
        rows[name] = peers | ours | {"ratio": ours["Firedamp"] / min(peers.values())}
    show("Brier score", rows)


def ablations(folder):
    variants = {
        "default": {},
        "no search": {"search": "none"},
        "random search": {"search": "random"},
        "no forests": {"forests": False},
    }
    rows = {}
    for name in REGRESSION + CLASSIFICATION:
        table = Table(folder, name)
        answer, root = (table.estimates, 0.5) if name in REGRESSION else (table.probabilities, 1)
        rows[name] = {
            variant: np.mean([table.squared_error(answer(s, **config)[0]) ** root for s in SEEDS])
            for variant, config in variants.items()
        }
    show("RMSE or Brier score with one part taken out", rows)
    shares = pd.DataFrame(rows).apply(lambda errors: errors / errors["default"])
    print("Geometric mean ratio to the default:", shares.apply(gmean, axis=1).round(3).to_dict())


def imputation_errors(table, seed):
    """Hide a fifth of all numbers, fit on four folds of what is left and fill the fifth."""
    numbers = table.X.select_dtypes("number")
    numbers = numbers.loc[:, numbers.std() > 0]
    truth = ((numbers - numbers.mean()) / numbers.std()).to_numpy()
    hidden = (np.random.default_rng(seed).random(truth.shape) < 0.2) & ~np.isnan(truth)
    holed = np.where(hidden, np.nan, truth)
    fills = {name: np.empty(truth.shape) for name in ("iterative", "KNN", "no forests", "Firedamp")}
    held = {name: np.empty(truth.shape, dtype=bool) for name in ("in range", "in clearing range")}
    warnings.simplefilter("ignore")  # IterativeImputer stops at its default ten rounds
    for fold in range(5):
        test = table.folds % 5 == fold
        for name, peer in {"iterative": IterativeImputer(), "KNN": KNNImputer()}.items():
            fills[name][test] = peer.fit(holed[~test]).transform(holed[test])
        dataset = Dataset.of(pd.DataFrame(holed[~test]), np.zeros(np.sum(~test)))
        for name in ("no forests", "Firedamp"):
            imputer = fit_imputer(dataset, np.random.default_rng(seed), forests=name == "Firedamp")
            rows = Rows(holed[test], imputer)
            fills[name][test] = rows.filled
        ranges = rows.ranges, imputer.possible_ranges(rows.filled, rows.spread)
        for inside, (low, high) in zip(held.values(), ranges, strict=True):
            inside[test] = (low <= truth[test]) & (truth[test] <= high)
    errors = {name: np.mean((fill - truth)[hidden] ** 2) ** 0.5 for name, fill in fills.items()}
    return errors | {name: inside[hidden].mean() for name, inside in held.items()}


def imputation(folder):
    rows = {}
    for name in REGRESSION + CLASSIFICATION:
        table = Table(folder, name)
        seeds = SEEDS if len(table.y) > 1000 else range(10)
        runs = Parallel(-1)(delayed(imputation_errors)(table, seed) for seed in seeds)
        rmse = pd.DataFrame(runs).mean()
        rows[name] = dict(rmse) | {"ratio": rmse["Firedamp"] / rmse[["iterative", "KNN"]].min()}
    show("Standardised RMSE of hidden numbers", rows)


def gaps(folder):
    shifts = Parallel(-1)(delayed(blanking_shift)(seed) for seed in range(30))
    print(
        "\nSynthetic noise in which only outburst rows have gaps, 30 tables: blanking moves the "
        f"mean probability by {np.mean(shifts):.3f} on average and {max(shifts):.3f} at most"
    )


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in (regression, classification, ablations, imputation, gaps)
    }
    for part in sys.argv[2:] or parts:
        parts[part](Path(sys.argv[1]))
