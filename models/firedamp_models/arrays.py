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
    counts, rows = list(map(np.count_nonzero, masks)), len(masks[0])
    varying = [mask for mask, count in zip(masks, counts, strict=True) if 0 < count < rows]
    codes, examples = np.zeros(rows, dtype=np.intp), np.zeros(min(rows, 1), dtype=np.intp)
    for start in range(0, len(varying), 6):  # a few bits at a time keep the tables small
        for mask in (some := varying[start : start + 6]):
            codes += codes
            codes += mask
        row_of = np.full(len(examples) << len(some), -1)
        row_of[codes] = np.arange(rows)
        examples, codes = row_of[row_of >= 0], (np.cumsum(row_of >= 0) - 1)[codes]
    return np.array([mask[examples] for mask in masks]).T.tolist(), codes
