"""Rows grouped by names, such as mine and seam. A name that is not stated may be any."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firedamp_models.arrays import Array, Indices, Mask
from firedamp_models.domain.fields import Field, Side
from firedamp_models.domain.levels import level_key, level_name, spellings
from firedamp_models.domain.roles import Role
from firedamp_models.domain.wording import is_gap, plain

UNSTATED = -1


class Coded(NamedTuple):
    """A column of names as numbers that do not depend on the order of the rows."""

    codes: Indices
    names: list[str]  # each code's commonest spelling

    def name(self, code: int) -> str | None:
        return None if code == UNSTATED else self.names[code]


def encode(cells: Sequence[object], role: Role | None) -> Coded:
    texts = {c: level_name(c) for c in set(cells) if c is not None and not is_gap(plain(c))}
    levels = spellings(map(texts.get, cells), role)
    levels.sort(key=lambda level: level_key(level[0], role))
    by_text = {text: code for code, level in enumerate(levels) for text in level}
    by_cell = {cell: by_text.get(texts.get(cell, ""), UNSTATED) for cell in set(cells)}
    codes = np.fromiter(map(by_cell.__getitem__, cells), np.intp, len(cells))
    return Coded(codes, [level[0] for level in levels])


class Groups:
    """The distinct rows of `keys`, which has a column of codes for each name, in sorted order."""

    def __init__(self, keys: NDArray[Any]) -> None:
        self.of_row = _ranks(keys)
        self._order = np.argsort(self.of_row, kind="stable")
        self._starts = np.flatnonzero(np.diff(self.of_row[self._order], prepend=-1))
        self.keys, self.count = keys[self._order[self._starts]], len(self._starts)

    @cached_property
    def members(self) -> list[Indices]:
        return np.split(self._order, self._starts[1:])

    def any(self, rows: Mask) -> Mask:
        return np.logical_or.reduceat(rows[..., self._order], self._starts, axis=-1)

    def sum(self, values: Array | Mask) -> Array:
        return np.bincount(self.of_row, values, self.count).astype(float)

    def highest(self, values: Array) -> Array:
        """NaN only where every value is."""
        return np.fmax.reduceat(values[self._order], self._starts)

    def lowest(self, values: Array) -> Array:
        return -self.highest(-values)

    def worst(self, field: Field, values: Array) -> Array:
        return self.lowest(values) if field.side is Side.LOW else self.highest(values)


def highest_compatible(keys: Indices, sources: Indices, values: Array) -> Array:
    """For each key, the highest value among the sources that no stated name sets apart from it."""
    highest = np.full(len(keys), np.nan)
    sources, values = sources[~np.isnan(values)], values[~np.isnan(values)]
    if not len(sources) or not len(keys):
        return highest
    asking, offering = Groups(keys != UNSTATED), Groups(sources != UNSTATED)
    for stated, rows in zip(asking.keys, asking.members, strict=True):
        for also_stated, others in zip(offering.keys, offering.members, strict=True):
            alike = Groups(np.concatenate([keys[rows], sources[others]])[:, stated & also_stated])
            found = alike.highest(np.concatenate([highest[rows] * np.nan, values[others]]))
            highest[rows] = np.fmax(highest[rows], found[alike.of_row[: len(rows)]])
    return highest


def any_compatible(keys: Indices, sources: Indices) -> Mask:
    return highest_compatible(keys, sources, np.ones(len(sources))) == 1


def lacks_a_name(keys: Indices) -> Mask:
    """Keys that leave open a name which a compatible key states."""
    lacking = np.zeros(len(keys), dtype=bool)
    for part in keys.T:
        rows = np.flatnonzero(part == UNSTATED)
        lacking[rows] |= any_compatible(keys[rows], keys[part != UNSTATED])
    return lacking


def _ranks(keys: NDArray[Any]) -> Indices:
    """Column by column, as sorting whole rows is many times slower."""
    ranks = np.zeros(len(keys), dtype=np.intp)
    for part in keys.T.astype(np.intp):
        if len(part) and (span := np.ptp(part)):
            ranks = np.unique(ranks * (span + 1) + part - part.min(), return_inverse=True)[1]
    return ranks
