"""Array types and the chunking that keeps row-by-centre work inside the CPU cache."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from firedamp_models.work import SUPERVISOR

Array: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]

CACHED_CELLS = 2**16


def chunks(rows: int, width: int, cells: int = CACHED_CELLS) -> Iterator[slice]:
    """Slice `rows` so that a slice by `width` holds about `cells` numbers."""
    step = max(1, cells // max(1, width))
    for start in range(0, rows, step):
        if start:
            SUPERVISOR.get().checkpoint()
        yield slice(start, start + step)


def sigmoid(log_odds: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)


def distinct_rows(masks: Sequence[Mask]) -> tuple[list[list[bool]], Indices]:
    """The patterns that the masks form across rows, and each row's pattern. There are few."""
    packed = np.ascontiguousarray(np.packbits(masks, axis=0).T)
    keys = packed.ravel() if len(masks) <= 8 else packed.view(f"V{packed.shape[1]}").ravel()
    _, firsts, codes = np.unique(keys, return_index=True, return_inverse=True)
    return np.array([mask[firsts] for mask in masks]).T.tolist(), codes
