"""Imputers scored on true values that were hidden from them."""

import warnings
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import RandomForestRegressor
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer

from firedamp_models.arrays import Array
from firedamp_training.config import Progress
from firedamp_training.estimators import MiceForestImputer
from firedamp_training.evaluation.held_out import run_jobs, timed
from firedamp_training.evaluation.splits import Split
from firedamp_training.table import Table

HIDDEN_SHARE = 0.2


def compare_imputers(
    table: Table, splits: list[Split], seed: int, progress: Progress
) -> dict[str, dict[str, Any]]:
    """Hide a fifth of the held-out numbers. Errors are in each column's standard deviations."""
    numbers = table.frame.select_dtypes("number")
    numbers = numbers.loc[:, numbers.std() > 0]
    truth, rows = numbers.to_numpy(float), np.concatenate([split.test for split in splits])
    hidden = (np.random.default_rng(seed).random(truth.shape) < HIDDEN_SHARE) & ~np.isnan(truth)
    if not hidden[rows].any():
        return {}
    forest = RandomForestRegressor(20, max_samples=min(1.0, 500 / len(splits[0].train)))
    iterative = partial(IterativeImputer, random_state=seed, keep_empty_features=True)
    imputers = {
        "blend": MiceForestImputer(random_state=seed),
        "knn": KNNImputer(keep_empty_features=True),
        "regression": iterative(),
        "missforest": iterative(forest.set_params(random_state=seed), max_iter=3),
        "mean": SimpleImputer(keep_empty_features=True),
    }
    incomplete = np.where(hidden, np.nan, truth)
    jobs = [
        partial(timed, partial(_fill, imputer, truth[train], incomplete[test]))
        for imputer in imputers.values()
        for train, test in splits
    ]
    results = iter(run_jobs(jobs, 10 * len(truth), progress))
    scores = {}
    for name in imputers:
        fills, seconds = zip(*(next(results) for _ in splits), strict=True)
        filled = np.vstack(fills)
        misses = ((filled - truth[rows]) / np.nanstd(truth, axis=0))[hidden[rows]]
        spread = ((truth - np.nanmean(truth, axis=0)) / np.nanstd(truth, axis=0))[rows][
            hidden[rows]
        ]
        scores[name] = {
            "rmse": float(np.sqrt(np.mean(misses**2))),
            "r2": float(1 - np.mean(misses**2) / (np.mean(spread**2) or 1.0)),
            "seconds": sum(seconds),
            "columns": {
                column: _moved(before, after)
                for column, before, after in zip(numbers, incomplete[rows].T, filled.T, strict=True)
                if not np.isnan(before).all()
            },
        }
    return scores


def _fill(imputer: Any, train: Array, test: Array) -> Array:
    train = np.where(np.isnan(train).all(axis=0), 0.0, train)
    mean, deviation = np.nanmean(train, axis=0), np.nanstd(train, axis=0)
    deviation[deviation == 0] = 1.0
    with warnings.catch_warnings(action="ignore"):  # the chained imputers stop at max_iter
        fitted = clone(imputer).fit((train - mean) / deviation)
        return fitted.transform((test - mean) / deviation) * deviation + mean


def _moved(before: Array, after: Array) -> dict[str, float]:
    return {
        "mean_before": float(np.nanmean(before)),
        "mean_after": float(after.mean()),
        "deviation_before": float(np.nanstd(before)),
        "deviation_after": float(after.std()),
    }
