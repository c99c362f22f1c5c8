"""Training with miceforest, and exporting its trees to arrays.

Only `mice` is used. `impute_new_data` is slow, answers a row differently inside a batch and, as
documented, returns its random starting values.
"""

from typing import Any

import numpy as np
import pandas as pd
from lightgbm import Booster
from miceforest import ImputationKernel

from firedamp_models.arrays import Array, Indices
from firedamp_models.inference.forest import Forest

FEWEST_VALUES = 8  # miceforest needs more than its five mean-matching candidates


class Chain(ImputationKernel):
    """miceforest on standardised float64 columns c0…cN, the only input it handles reliably."""

    def __init__(self, z: Array, targets: list[int], *, fills: int, matches: int, seed: int):
        super().__init__(
            pd.DataFrame(z).add_prefix("c"),
            num_datasets=fills,
            variable_schema=[f"c{j}" for j in targets],
            mean_match_candidates=matches,
            random_state=seed,
        )

    def _get_nonmissing_index(self, variable: str) -> Indices:
        # The original counts rows in uint8 when no gap lies past row 255, and drops the rest.
        return np.setdiff1d(np.arange(self.shape[0]), self.na_where[variable])

    def _get_candidate_preds_mice(
        self,
        variable: str,
        lgbmodel: Booster,
        candidate_features: Any,
        dataset: int,
        iteration: int,
    ) -> pd.DataFrame:
        # The original calls a private method that LightGBM 4.7 no longer has.
        return pd.DataFrame({variable: lgbmodel.predict(candidate_features, num_threads=1)})

    def start_from(self, start: Array) -> None:
        """Replace the random starting values."""
        for name in self.imputed_variables:
            self[name, 0, 0] = start[self.na_where[name], int(name[1:])]

    def run(self, iterations: int, **parameters: Any) -> None:
        # One thread: results repeat, and LightGBM does not hang after a fork.
        self.mice(iterations, num_threads=1, min_data_in_bin=1, force_col_wise=True, **parameters)

    def forest(self, factor: int, fill: int = 0) -> Forest:
        return export(self.get_model(f"c{factor}", fill), factor)


def forest_targets(z: Array, numbers: Indices) -> list[int]:
    """The numbers that a forest can learn: varied, often enough measured, and not alone."""
    measured = [(j, z[~np.isnan(z[:, j]), j]) for j in numbers.tolist()]
    learnable = [j for j, values in measured if len(values) >= FEWEST_VALUES and np.ptp(values) > 0]
    varied = sum(len(set(column[~np.isnan(column)])) > 1 for column in z.T)
    return learnable if varied > 1 else []


def export(booster: Booster, factor: int) -> Forest:
    dump = booster.dump_model()
    columns = [int(name[1:]) for name in dump["feature_names"]]
    nodes = [(tree["tree_structure"], 0) for tree in dump["tree_info"]]
    trees, rows = len(nodes), []
    for index, (node, depth) in enumerate(nodes):  # the list grows as it is walked
        if "leaf_value" in node:
            rows.append((0, np.inf, index, node["leaf_value"]))
        else:
            rows.append((columns[node["split_feature"]], node["threshold"], len(nodes), 0.0))
            nodes += [(node["left_child"], depth + 1), (node["right_child"], depth + 1)]
    feature, threshold, left, value = (np.array(column) for column in zip(*rows, strict=True))
    value = value / (trees if dump["average_output"] else 1)
    return Forest(factor, max(1, nodes[-1][1]), np.arange(trees), feature, threshold, left, value)
