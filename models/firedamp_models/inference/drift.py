"""Tests of whether new measurements contradict a model.

A sound model fails one of them 1 time in 20 at most: 3 in 100 for its bias, and the rest for its
intervals and its clearances.
"""

import math

import numpy as np

from firedamp_models.arrays import Array, Mask
from firedamp_models.inference.intervals import Intervals

BIAS_DEVIATIONS = 2.2
LEAST_BIAS = 1 / 3  # of the held-out error; on many rows a harmless bias would be significant
CLIPPED_AT = 3.0  # deviations that one row may count for
# The rates that a sound model may have, allowing for the luck of its own training rows.
OUTSIDE, ABOVE, FALSE_CLEARS, MISSES = 0.14, 0.08, 0.05, 0.05
# Levels of significance. Less evidence is asked of the errors that clear danger.
FOR_INTERVALS, FOR_DANGER = 0.003, 0.02


def is_biased(errors: Array, scales: Array, intervals: Intervals, training_rows: int) -> bool:
    """The mean error, weighted by precision, against what the held-out errors allow. A model
    fitted to few rows is itself off by chance, which is allowed for."""
    unit = math.sqrt(np.mean(intervals.scores**2) * np.mean(np.square(intervals.skew)))
    deviations = np.maximum(scales * unit, 1e-9)
    bias = (errors / deviations).clip(-CLIPPED_AT, CLIPPED_AT) @ (1 / deviations)
    bias /= math.sqrt(np.mean(deviations**-2)) * len(errors)
    by_chance = math.sqrt(1 / len(errors) + 1 / training_rows)
    return bool(abs(bias) > max(BIAS_DEVIATIONS * by_chance, LEAST_BIAS))


def intervals_miss(above: Mask, below: Mask) -> bool:
    return _exceeds(above | below, OUTSIDE, FOR_INTERVALS) or _exceeds(above, ABOVE, FOR_INTERVALS)


def clears_wrongly(cleared: Mask) -> bool:
    """Of the rows that measured over the limit."""
    return _exceeds(cleared, FALSE_CLEARS, FOR_DANGER)


def misses_outbursts(missed: Mask) -> bool:
    return _exceeds(missed, MISSES, FOR_DANGER)


def is_miscalibrated(probability: Array, outburst: Mask) -> bool:
    """Spiegelhalter's test: honest probabilities p have a mean Brier score of p (1 - p)."""
    p = probability.clip(0.02, 0.98)
    excess = (p - outburst) ** 2 - p * (1 - p)
    deviation = math.sqrt(((1 - 2 * p) ** 2 * p * (1 - p)).sum())
    return bool(excess.sum() > max(3 * deviation, 0.05 * len(p)))


def _exceeds(hits: Mask, rate: float, significance: float) -> bool:
    """The one-sided binomial test."""
    count, trials = int(hits.sum()), len(hits)
    counts = np.arange(1, trials + 1)
    odds = np.log((trials - counts + 1) / counts * rate / (1 - rate))
    tail = np.exp(trials * math.log1p(-rate) + odds.cumsum())[count - 1 :].sum()
    return bool(count and tail < significance)
