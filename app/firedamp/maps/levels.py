"""Which contours are drawn."""

import math

from firedamp.maps.options import LEAST_STEP, MOST_LEVELS
from firedamp_models.messages import FiredampError

READABLE = range(3, 41)  # contours on one map


def round_step(rough: float) -> float:
    """The least of 1, 2 or 5 times a power of ten that is at least `rough`."""
    unit = 10.0 ** math.floor(math.log10(rough))
    return next(unit * size for size in (1, 2, 5, 10) if unit * size >= rough)


def readable_step(low: float, high: float, usual: float, interval: float) -> float:
    """The usual step, unless it would give too few contours or too many. `interval` is the width
    of a typical prediction interval: a step far finer than that would only show noise."""
    if high == low or round((high - low) / usual) in READABLE:
        return usual
    return round_step(max((high - low) / 10, min(usual, interval / 6), LEAST_STEP))


def levels_between(low: float, high: float, step: float) -> list[float]:
    if (high - low) / step > MOST_LEVELS:
        least = round_step((high - low) / MOST_LEVELS)
        raise FiredampError("too_many_levels", step=step, most=MOST_LEVELS, least=least)
    if high == low:
        return []
    multiples = range(math.floor(low / step) + 1, math.ceil(high / step))
    return [round(step * multiple, 9) for multiple in multiples]
