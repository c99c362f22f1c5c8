"""Marking the cells that were not understood, in a ledger and in JSON alike."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np

from firedamp_models.arrays import Mask
from firedamp_models.domain.harmless import (
    Test,
    is_understood,
    remark_key,
    unlike_their_column,
    without_codes,
)

MOST_NAMES = 100  # that are listed one by one; more are listed as their column


def unread_cells(
    cells: Iterable[Any], test: Test | None, settled: Collection[str] = ()
) -> set[Any]:
    """The distinct ones. `settled` holds the texts that the user has said to be harmless."""
    return {
        cell
        for cell in without_codes(set(cells), test)
        if cell is not None and not is_understood(cell, test) and remark_key(cell) not in settled
    }


def unread_in_column(
    cells: Collection[Any], test: Test | None, settled: Collection[str]
) -> set[Any]:
    """With the bare words that are unlike the names beside them."""
    odd = unlike_their_column(set(cells) - {None}, test)
    return unread_cells(cells, test, settled) | {c for c in odd if remark_key(c) not in settled}


def rows_holding(cells: Sequence[Any], wanted: Collection[Any]) -> Mask:
    return np.fromiter(map(wanted.__contains__, cells), bool, len(cells))


def by_key(
    column: str, cells: Sequence[Any], unread: set[Any], *, is_name: bool
) -> dict[str, Mask]:
    """The rows, under what `--ignore` would call them. A column of names is needed, so there
    each name is set aside by its text."""
    if not unread:
        return {}
    if not is_name or len(unread) > MOST_NAMES:
        return {column: rows_holding(cells, unread)}
    alike: dict[str, set[Any]] = {}
    for cell in sorted(unread, key=str):
        alike.setdefault(remark_key(cell) or column, set()).add(cell)
    return {key: rows_holding(cells, each) for key, each in alike.items()}
