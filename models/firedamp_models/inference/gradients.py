"""Each seam's gradient with depth and its interval, from its own rows and the other seams'."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from firedamp_models.arrays import Array
from firedamp_models.inference.intervals import LEVEL

ONE_HOLE_M = 5.0  # samples this close in level may be of one borehole, and then err together
BORROWED_ROWS = 4.0  # a seam's scatter starts from that of all seams, as if seen on so many rows


def gradients(seams: Sequence[tuple[Array, Array]]) -> Array:
    """(seams, 3): each gradient and its bounds, from a seam's levels and measurements. They are NaN
    if no seam shows a gradient.

    Each least-squares gradient is shrunk toward the others. How far seams differ is itself unsure,
    so the result is averaged over that spread, weighted by its restricted likelihood.
    """
    slope, information, squares, freedom, clustered = np.array([_line(*seam) for seam in seams]).T
    if freedom.sum() < 1 or not information.any():
        return np.full((len(seams), 3), np.nan)
    scatter = (squares + BORROWED_ROWS * squares.sum() / freedom.sum()) / (freedom + BORROWED_ROWS)
    known = information > 0
    variance = np.maximum(scatter[known] / information[known], clustered[known]) + 1e-18
    widest = 3 * (np.ptp(slope[known]) + np.sqrt(np.median(variance)))
    between = np.linspace(0, widest, 60)[1:, None] ** 2
    weights = 1 / (variance + between)
    total = weights.sum(axis=1, keepdims=True)
    common = (weights * slope[known]).sum(axis=1, keepdims=True) / total
    loss = (weights * (slope[known] - common) ** 2 - np.log(weights)).sum(axis=1, keepdims=True)
    loss += np.log(total)
    chance = np.exp((loss.min() - loss) / 2)
    chance /= chance.sum()

    own = np.zeros((len(between), len(seams)))  # the share of its own gradient that a seam keeps
    own[:, known] = between * weights
    means = own * slope + (1 - own) * common
    mean = (chance * means).sum(axis=0)
    spread = (1 - own) * between + (1 - own) ** 2 / total + (means - mean) ** 2
    degrees = np.minimum(freedom + BORROWED_ROWS, freedom.sum())
    half_width = _student(degrees) * np.sqrt((chance * spread).sum(axis=0))
    return np.column_stack([mean, mean - half_width, mean + half_width])


def _line(level: Array, value: Array) -> tuple[float, float, float, float, float]:
    """The slope, Σ(level - mean)², the residuals' squares and degrees of freedom, and the slope's
    variance if rows at one level err together."""
    if len(level) < 2 or np.ptp(level) < ONE_HOLE_M:
        return 0.0, 0.0, 0.0, 0.0, 0.0
    level, value = level - level.mean(), value - value.mean()
    information = level @ level
    slope = level @ value / information
    residuals = value - slope * level
    sums = np.bincount(((level - level.min()) // ONE_HOLE_M).astype(np.intp), level * residuals)
    return (slope, information, residuals @ residuals, len(level) - 2, sums @ sums / information**2)


def _student(degrees: Array) -> Array:
    """Student's quantile by Cornish and Fisher's series, as a server has no SciPy."""
    z = NormalDist().inv_cdf((1 + LEVEL) / 2)
    return z + (z**3 + z) / (4 * degrees) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * degrees**2)
