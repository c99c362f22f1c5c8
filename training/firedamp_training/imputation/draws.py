"""Keeping gaps from standing in for the target.

Imputed values cluster near the middle of a factor. If mostly outburst rows have gaps, a model
learns that the middle means outburst. Such gaps are filled with draws from measured values.
"""

import numpy as np
from numpy.random import Generator
from scipy import stats

from firedamp_models.arrays import Array, Mask
from firedamp_models.inference.imputer import Imputer
from firedamp_training.dataset import Dataset

SIGNIFICANCE = 0.05
MATCHES = 10


def gaps_track_target(dataset: Dataset) -> Mask:
    """For each factor: do its rows with a gap have other targets than its rows without?"""
    return np.array([
        gaps.any() and stats.mannwhitneyu(dataset.y[gaps], dataset.y[~gaps]).pvalue < SIGNIFICANCE
        for gaps in dataset.gaps.T
    ])  # fmt: skip


def fill_with_draws(dataset: Dataset, imputer: Imputer, rng: Generator) -> Array:
    """Fill the training rows; by predictive mean matching where gaps track the target."""
    filled = imputer.fill(dataset.x)[0]
    for j in np.flatnonzero(gaps_track_target(dataset)):
        gaps = dataset.gaps[:, j]
        measured = dataset.x[~gaps, j]
        if dataset.factors.is_category[j]:
            filled[gaps, j] = rng.choice(measured, gaps.sum())
            continue
        z = ((dataset.x - imputer.mean) / imputer.scale)[:, dataset.factors.numbers]
        column = dataset.factors.numbers == j
        centre = imputer.gaussian.centre(dataset.factors.codes(dataset.x))
        expected = centre + imputer.gaussian.expect(z - centre, np.isnan(z) | column)[0]
        guess = expected[:, column].ravel() + 1e-9 * rng.random(len(z))  # breaks ties at random
        order = np.argsort(guess[~gaps])
        matches = min(len(order), max(MATCHES, len(order) // 10))
        first = np.searchsorted(guess[~gaps][order], guess[gaps]) - matches // 2
        picks = first.clip(0, len(order) - matches) + rng.integers(matches, size=gaps.sum())
        filled[gaps, j] = measured[order[picks]]
    return filled
