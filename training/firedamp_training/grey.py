"""Grey relational grades: equations 8 to 10 of the gas-content paper."""

import numpy as np

from firedamp_models.arrays import Array

RESOLUTION = 0.5  # ρ; the paper gives no value, nor any weights, so those are equal
SCREEN = 0.5


def min_max(x: Array) -> Array:
    span = np.ptp(x, axis=0)
    return (x - x.min(axis=0)) / np.where(span > 0, span, 1.0)  # (8)


def grey_grades(x: Array, y: Array) -> Array:
    apart = np.abs(min_max(x) - min_max(y)[:, None])
    if not apart.any():
        return np.ones(x.shape[1])
    damping = RESOLUTION * apart.max()
    return ((apart.min() + damping) / (apart + damping)).mean(axis=0)  # (9), (10)
