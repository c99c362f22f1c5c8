"""A column of cells, dictionary-encoded, so that a value is looked at once however often it
occurs."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import Any, Self

import numpy as np
from fastnumbers import try_array

from firedamp_models.arrays import Array, Indices, Mask

FEW = 100  # cells, which are quicker to look up than to sort out with NumPy


class Cells(Sequence[Any]):
    def __init__(self, dictionary: Sequence[Any], numbers: Array, entries: Indices) -> None:
        """Row `r` holds `dictionary[entries[r]]`. `numbers` are the dictionary's plain numbers."""
        self._dictionary, self._numbers, self._entries = dictionary, numbers, entries

    @classmethod
    def of(cls, cells: Iterable[Any]) -> Self:
        found: dict[tuple[type, Any], int] = {}  # by type too, since True equals 1
        entries = [found.setdefault((type(cell), cell), len(found)) for cell in cells]
        dictionary = [cell for _, cell in found]
        return cls(dictionary, plain_numbers(dictionary), np.array(entries, dtype=np.intp))

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, at: Any) -> Any:
        if type(at) is slice:
            if len(self._entries) <= FEW:
                return [self._dictionary[entry] for entry in self._entries[at].tolist()]
            part = self.take(at)
            return np.fromiter(part.values, object)[part.codes].tolist()
        return self._dictionary[self._entries.item(at)]

    def __iter__(self) -> Iterator[Any]:
        return iter(self[:])

    def take(self, rows: Indices | slice) -> Self:
        return type(self)(self._dictionary, self._numbers, self._entries[rows])

    def followed_by(self, cells: Iterable[Any]) -> Self:
        more = self.of(cells)
        return type(self)(
            [*self._dictionary, *more._dictionary],
            np.concatenate([self._numbers, more._numbers]),
            np.concatenate([self._entries, more._entries + len(self._dictionary)]),
        )

    def blanked(self, rows: Collection[int]) -> Self:
        if not rows:
            return self
        order = np.arange(len(self))
        order[list(rows)] = len(self)
        return self.followed_by([""]).take(order)

    @cached_property
    def values(self) -> list[Any]:
        """The cells without their repeats, though a few may be listed twice."""
        return self._look_up(self._is_used)

    @cached_property
    def codes(self) -> Indices:
        """Each row's place in `values`."""
        return (self._is_used.cumsum() - 1)[self._entries]

    @property
    def numbers(self) -> Array:
        """For each row. NaN unless its cell holds a number and nothing else."""
        return self._numbers[self._entries]

    @cached_property
    def texts(self) -> list[str]:
        """The values that are text and no number."""
        return [cell for cell in self._non_numbers if type(cell) is str]

    def where(self, test: Callable[[Any], object]) -> Mask:
        """The rows whose cell passes."""
        return np.fromiter(map(test, self.values), bool)[self.codes]

    def holding(self, texts: Collection[str]) -> Mask:
        """The rows with one of these `texts`. Unlike `where`, it looks at no number."""
        if not texts:
            return np.zeros(len(self), dtype=bool)
        found = self._is_used & np.isnan(self._numbers)
        found[found.copy()] = np.fromiter(map(texts.__contains__, self._non_numbers), bool)
        return found[self._entries]

    @cached_property
    def _is_used(self) -> Mask:
        is_used = np.zeros(len(self._dictionary), dtype=bool)
        is_used[self._entries] = True
        return is_used

    @cached_property
    def _non_numbers(self) -> list[Any]:
        return self._look_up(self._is_used & np.isnan(self._numbers))

    def _look_up(self, wanted: Mask) -> list[Any]:
        if len(wanted) > FEW and 10 * np.count_nonzero(wanted) < len(wanted):
            return [self._dictionary[at] for at in np.flatnonzero(wanted).tolist()]
        return list(compress(self._dictionary, wanted.tolist()))


def plain_numbers(cells: Sequence[Any]) -> Array:
    """The cells that hold a number and nothing else, at the speed of C. All others are NaN."""
    values = try_array(cells, on_fail=math.nan, on_type_error=math.nan, inf=math.nan)
    # fastnumbers also takes True, ① and 三 for numbers.
    read = ~np.isnan(values)
    numbers = list(compress(cells, read.tolist()))
    if not _is_ascii_text(numbers):
        doubtful = [type(n) is bool or (type(n) is str and not n.isascii()) for n in numbers]
        values[np.flatnonzero(read)[doubtful]] = np.nan
    return values


def _is_ascii_text(cells: Sequence[Any]) -> bool:
    try:
        return "".join(cells).isascii()
    except TypeError:
        return False
