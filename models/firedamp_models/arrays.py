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
_BITS = 1 << np.arange(6, dtype=np.uint8)[:, None]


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
    stacked, rows = np.array(masks), len(masks[0])
    varying = stacked[[0 < np.count_nonzero(mask) < rows for mask in masks]].view(np.uint8)
    codes, examples = np.zeros(rows, dtype=np.intp), np.zeros(min(rows, 1), dtype=np.intp)
    for start in range(0, len(varying), len(_BITS)):  # a few at a time keep the tables small
        some = varying[start : start + len(_BITS)]
        codes <<= len(some)
        codes += np.add.reduce(some * _BITS[: len(some)], dtype=np.uint8)
        table = np.full(len(examples) << len(some), -1)
        table[codes] = np.arange(rows)
        examples = table[present := (table >= 0).nonzero()[0]]
        table[present] = np.arange(len(present))
        codes = table[codes]
    return stacked.T[examples].tolist(), codes
