"""Splitting rows into folds, with each group in one."""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

from firedamp_models.arrays import Indices
from firedamp_models.messages import FiredampError
from firedamp_training.config import CrossValidationConfig
from firedamp_training.dataset import FEWEST_ROWS
from firedamp_training.table import Table


class Split(NamedTuple):
    train: Indices
    test: Indices


def make_splits(table: Table, config: CrossValidationConfig, seed: int) -> list[Split]:
    groups = table.dataset.groups
    wanted = 5 if config.holdout else config.folds or (10 if len(groups) < 100 else 5)
    folds = min(wanted, int(groups.max()) + 1)
    # Stratifying needs a class as large as the number of folds.
    stratify = table.task.is_classification and np.bincount(table.y.astype(int)).max() >= folds
    splitter = StratifiedGroupKFold if stratify else GroupKFold
    splits = []
    for repeat in range(config.repeats):
        splitting = splitter(folds, shuffle=True, random_state=(seed + repeat) % 2**32)
        with warnings.catch_warnings(action="ignore"):  # a class may be rarer than the folds
            made = [Split(*s) for s in splitting.split(groups, table.y, groups) if len(s[1])]
        splits += made[:1] if config.holdout else made
    for train, _ in splits:
        if len(train) < FEWEST_ROWS or (
            table.task.is_classification and not np.ptp(table.y[train])
        ):
            raise FiredampError("unsplittable")
    return splits
