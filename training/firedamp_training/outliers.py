"""Telling a slipped decimal point from a gas pocket."""

import numpy as np

from firedamp_models.arrays import Array, Mask

GROSS = 5.0  # robust standard deviations
HIGH = 3.0
AGREEING = 1.5  # two readings agree if neither is more than this many times the other
SHIFTS = np.array([0.01, 0.1, 10.0, 100.0])


def gas_pockets(y: Array, misses: Array) -> Mask:
    """Readings far above their estimate that another such reading agrees with."""
    high = np.flatnonzero((misses > HIGH * _robust_std(misses)) & (y > 0))
    high = high[np.argsort(y[high])]
    close = y[high[1:]] <= AGREEING * y[high[:-1]]
    agreeing = np.zeros(len(y), dtype=bool)
    agreeing[high[1:][close]] = agreeing[high[:-1][close]] = True
    return agreeing


def decimal_errors(y: Array, held_out: Array) -> Mask:
    """Large errors that moving the decimal point would nearly remove, outside gas pockets."""
    misses = y - held_out
    misses -= np.median(misses)  # a gross error pulls every other row's estimate toward it
    mended = np.abs(misses[:, None] + y[:, None] * (SHIFTS - 1)).min(axis=1)
    gross = np.abs(misses) > GROSS * _robust_std(misses)
    # Any reading near zero is "mended" by a shift down, so the mended value must also be typical.
    typical = mended < np.minimum(np.abs(misses) / 3, GROSS * _robust_std(misses))
    return gross & typical & ~gas_pockets(y, misses)


def _robust_std(misses: Array) -> float:
    return float(1.4826 * np.median(np.abs(misses - np.median(misses))))
