"""A table of text that fits the paper: columns that do not fit go on in a table below."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Self
from unicodedata import east_asian_width

import numpy as np

from firedamp.tables.write.result_table import ResultTable
from firedamp_models.messages import Language

# In ems of a table's type. Letters are reckoned wide, as the reader's fonts are not known.
PAGE_WIDTH, PADDING, LETTER = 59.0, 0.8, 0.66
LONGEST_UNBROKEN, ROOM_FOR_A_NAME, NARROWEST_HEADER = 7.0, 12.0, 2.0
SMALL = 0.85  # a unit's type
LONG_TABLE = 5  # rows
_UNIT = re.compile(r"\(.{1,16}\)$")


@dataclass
class Column:
    header: str
    cells: Sequence[str]
    marks: Mapping[int, str] = field(default_factory=dict)  # a row's verdict, if it shows here
    room: float = LONGEST_UNBROKEN  # that its longer texts get at least

    @cached_property
    def _longest(self) -> float:
        return max((_width(cell[:20]) for cell in set(self.cells)), default=0)

    def opening(self, row: int) -> str:
        classes = ("" if self.wraps else "short ") + self.marks.get(row, "")
        return f'<td class="{classes.strip()}">' if classes else "<td>"

    @property
    def wraps(self) -> bool:
        """A number, a date or a short name is never broken."""
        return self._longest > LONGEST_UNBROKEN

    @property
    def unit(self) -> str:
        """With its brackets. It stands on a line of its own."""
        return found[0] if (found := _UNIT.search(self.header)) else ""

    @property
    def name(self) -> str:
        return self.header.removesuffix(self.unit).rstrip()

    @property
    def has_long_word(self) -> bool:
        return any(_width(word) > LONGEST_UNBROKEN for word in self.name.split())

    @property
    def least_width(self) -> float:
        word = max((_width(w) for w in self.name.split() if w.isascii()), default=0)
        header = max(NARROWEST_HEADER, min(word, LONGEST_UNBROKEN), SMALL * _width(self.unit))
        return round(max(header, min(self._longest, self.room)), 1)


@dataclass
class Table:
    """A column with nothing in it is left out."""

    columns: Sequence[Column]
    notes: Mapping[int, Sequence[str]] = field(default_factory=dict)  # lines under a row
    keys: int = 1  # the first columns, which name each row in every part

    @classmethod
    def of_results(cls, table: ResultTable, language: Language) -> Self:
        worded = table.in_words(language).columns
        return cls([Column(each.header, texts(each.cells)) for each in worded])

    @property
    def rows(self) -> int:
        return len(self.columns[0].cells)

    @cached_property
    def shared_notes(self) -> list[str]:
        """What holds for every row of a long table is said once."""
        notes = [self.notes.get(row, ()) for row in range(self.rows)]
        if len(notes) < LONG_TABLE:
            return []
        return [line for line in notes[0] if all(line in lines for lines in notes)]

    @property
    def own_notes(self) -> dict[int, list[str]]:
        shared = self.shared_notes
        return {row: [x for x in lines if x not in shared] for row, lines in self.notes.items()}

    @property
    def parts(self) -> list[list[Column]]:
        keys, others = self.columns[: self.keys], self.columns[self.keys :]
        parts = [[*keys]]
        for column in (each for each in others if any(each.cells)):
            if sum(each.least_width + PADDING for each in (*parts[-1], column)) > PAGE_WIDTH:
                parts.append([*keys])
            parts[-1].append(column)
        return parts


def texts(cells: Iterable[object]) -> list[str]:
    return [number(c) if isinstance(c, float) else "" if c is None else str(c) for c in cells]


@lru_cache(maxsize=4096)
def number(value: float) -> str:
    """As it was measured, so that none is rounded across a limit."""
    if value != value:
        return ""
    return np.format_float_positional(value + 0.0, 12, True, False, "-")


def _width(text: str) -> float:
    return sum(1 if east_asian_width(letter) in "WF" else LETTER for letter in text)
