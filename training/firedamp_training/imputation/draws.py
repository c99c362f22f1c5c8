"""Keeping gaps from standing in for the target.

Best guesses huddle near the middle of a factor. If mostly outburst rows have gaps, a model
learns that the middle means outburst. Such gaps are filled with draws from measured values.
"""

import numpy as np
from numpy.random import Generator
from scipy import stats

from firedamp_models.arrays import Array, Mask
from firedamp_models.imputer import Imputer
from firedamp_training.sample import Sample

SIGNIFICANCE = 0.05
MATCHES = 10


def gaps_track_target(sample: Sample) -> Mask:
    """For each factor: do its rows with a gap have other targets than its rows without?"""
    return np.array([
        gaps.any() and stats.mannwhitneyu(sample.y[gaps], sample.y[~gaps]).pvalue < SIGNIFICANCE
        for gaps in sample.gaps.T
    ])  # fmt: skip


def fill_with_draws(sample: Sample, imputer: Imputer, rng: Generator) -> Array:
    """Fill the training rows; by predictive mean matching where gaps track the target."""
    filled = imputer.fill(sample.x)[0]
    for j in np.flatnonzero(gaps_track_target(sample)):
        gaps = sample.gaps[:, j]
        measured = sample.x[~gaps, j]
        if sample.factors.is_category[j]:
            filled[gaps, j] = rng.choice(measured, gaps.sum())
            continue
        z = ((sample.x - imputer.mean) / imputer.scale)[:, sample.factors.numbers]
        column = sample.factors.numbers == j
        centre = imputer.gaussian.centre(sample.factors.codes(sample.x))
        expected = centre + imputer.gaussian.expect(z - centre, np.isnan(z) | column)[0]
        guess = expected[:, column].ravel() + 1e-9 * rng.random(len(z))  # breaks ties at random
        order = np.argsort(guess[~gaps])
        matches = min(len(order), max(MATCHES, len(order) // 10))
        first = np.searchsorted(guess[~gaps][order], guess[gaps]) - matches // 2
        picks = first.clip(0, len(order) - matches) + rng.integers(matches, size=gaps.sum())
        filled[gaps, j] = measured[order[picks]]
    return filled
