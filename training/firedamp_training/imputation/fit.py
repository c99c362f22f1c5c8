"""The default imputer, and the outburst paper's."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from firedamp_models.arrays import Array, Indices
from firedamp_models.inference.forest import Forest
from firedamp_models.inference.imputer import Imputer
from firedamp_training.dataset import Dataset, assign_folds, sample_rows
from firedamp_training.imputation.forests import Chain, forest_targets
from firedamp_training.imputation.guesses import fit_guesses, hide_cells, refitted

MOST_ROWS = 5000
SMALL_TREES = {
    "boosting": "gbdt", "num_iterations": 40, "learning_rate": 0.15, "num_leaves": 8,
    "max_depth": 5, "min_data_in_leaf": 3, "extra_trees": True, "bagging_freq": 0,
    "bagging_fraction": 1.0, "feature_fraction_bynode": 1.0,
}  # fmt: skip
FOREST_SHARE, SHARE_SPREAD = 0.25, 0.2  # the prior's mean and deviation
LEAST_SHARE = 0.02
PAPER_FILLS, PAPER_ITERATIONS, PAPER_MATCHES = 4, 2, 5


def fit_imputer(dataset: Dataset, rng: Generator, *, forests: bool = True) -> Imputer:
    imputer, rows, _ = _initial_imputer(dataset, rng)
    # Trees split along the axes: they would draw steps on a map, and move them if the axes turned.
    if not forests or imputer.drilled:
        return imputer
    x, held_out = dataset.x[rows], assign_folds(dataset.groups[rows], 4, rng) == 0
    rest = refitted(imputer, x[~held_out], rng)
    shares = _forest_shares(rest, _forests(rest, x[~held_out], rng), x[held_out], rng)
    kept = [f for f in _forests(imputer, x, rng) if shares[f.factor] >= LEAST_SHARE]
    share = shares[[forest.factor for forest in kept]]
    return replace(imputer, forests=tuple(kept), forest_share=share, sweeps=1)


def _forests(imputer: Imputer, x: Array, rng: Generator) -> list[Forest]:
    z, factors = (x - imputer.mean) / imputer.scale, imputer.factors
    if not (targets := forest_targets(z, factors.numbers)):
        return []
    start = imputer.start(x, imputer.guess(x))
    others = np.setdiff1d(np.arange(len(factors)), targets)
    z[:, others] = start[:, others]
    chain = Chain(z, targets, fills=1, matches=0, seed=int(rng.integers(2**31)))
    chain.start_from(start)
    chain.run(1, **SMALL_TREES)  # the start is close, so one pass is enough
    return list(map(chain.forest, targets))


def _forest_shares(imputer: Imputer, forests: list[Forest], x: Array, rng: Generator) -> Array:
    """How far toward its forest each gap should move, by least squares on cells hidden in rows
    that neither has seen. With few such cells, the share stays near that of all factors."""
    truth, hidden = hide_cells(imputer.factors, x, rng)
    incomplete, z = np.where(hidden, np.nan, truth), (truth - imputer.mean) / imputer.scale
    start = imputer.start(incomplete, imputer.guess(incomplete))
    gain, cost, misses = np.zeros((3, len(imputer.factors)))
    for forest in forests:
        j = forest.factor
        if (rows := hidden[:, j] & ~np.isnan(z[:, j])).any():
            step, miss = forest.predict(start[rows]) - start[rows, j], z[rows, j] - start[rows, j]
            gain[j], cost[j], misses[j] = np.mean([step * miss, step * step, miss * miss], axis=1)
    # Each share is known to about √(miss² / (step² · rows)), and is shrunk accordingly.
    weight = len(x) / (misses + 1e-12) * SHARE_SPREAD**2
    shared = (weight @ gain + FOREST_SHARE) / (weight @ cost + 1)
    return ((weight * gain + shared) / (weight * cost + 1)).clip(0, 1)


def fit_paper_imputer(dataset: Dataset, rng: Generator) -> tuple[Imputer, Array]:
    """Section 2.2: fill four times, and keep for each column the fill that moves it least.

    Returns the filled training rows too. The paper never fills a new row; here the kept forests
    do, without mean matching, so that a row always gets the same answer.
    """
    imputer, rows, z = _initial_imputer(dataset, rng)
    if not (targets := forest_targets(z, dataset.factors.numbers)):
        return imputer, imputer.fill(dataset.x)[0]
    gaps = np.isnan(z)
    incomplete = [j for j in targets if gaps[:, j].any()]
    z = imputer.start(dataset.x[rows], imputer.guess(dataset.x[rows]))
    forests, seed = [], int(rng.integers(2**31))
    if incomplete:
        z[:, incomplete] = np.where(gaps, np.nan, z)[:, incomplete]
        chain = Chain(z, incomplete, fills=PAPER_FILLS, matches=PAPER_MATCHES, seed=seed)
        chain.run(PAPER_ITERATIONS)
        fills = np.array([chain.complete_data(fill).to_numpy() for fill in range(PAPER_FILLS)])
        kept = least_moved(fills, z)
        z = fills[kept, :, np.arange(z.shape[1])].T
        forests += [chain.forest(j, int(kept[j])) for j in incomplete]
    if whole := [j for j in targets if j not in incomplete]:  # new rows may have gaps in these too
        chain = Chain(z, whole, fills=1, matches=0, seed=seed)
        chain.run(1)
        forests += map(chain.forest, whole)
    share = np.ones(len(forests))
    imputer = replace(imputer, forests=tuple(forests), forest_share=share, sweeps=PAPER_ITERATIONS)
    filled = imputer.fill(dataset.x)[0]
    filled[rows] = np.where(
        gaps, dataset.factors.clip(z * imputer.scale + imputer.mean), filled[rows]
    )
    return imputer, filled


def least_moved(fills: Array, z: Array) -> Indices:
    """For each column, the fill whose mean and deviation stay nearest the measured ones."""
    moved = np.abs(fills.mean(axis=1) - np.nanmean(z, axis=0))
    return (moved + np.abs(fills.std(axis=1) - np.nanstd(z, axis=0))).argmin(axis=0)


def _initial_imputer(dataset: Dataset, rng: Generator) -> tuple[Imputer, Indices, Array]:
    rows = sample_rows(MOST_ROWS, len(dataset), rng)
    imputer = fit_guesses(dataset, rows, rng)
    return imputer, rows, (dataset.x[rows] - imputer.mean) / imputer.scale
