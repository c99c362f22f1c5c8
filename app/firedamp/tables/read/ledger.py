"""A ledger: the table in a file, with each column under its field's name."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from firedamp import input_limits
from firedamp.results.columns import SEPARATOR
from firedamp.tables.read.cells import decimal_mark
from firedamp.tables.read.column import Column, Numbers, unescaped
from firedamp.tables.read.earlier_results import EarlierResults
from firedamp.tables.read.layout import EXTRA_CELLS, Aside, Layout
from firedamp.tables.read.sheet_choice import choose_table
from firedamp.tables.read.sheets import column_letter
from firedamp.tables.read.workbooks import is_workbook
from firedamp_models.domain.fields import FIELDS, ID, PRECURSOR, Field, Side
from firedamp_models.domain.headers import recognise
from firedamp_models.domain.units import folded
from firedamp_models.messages import FiredampError, Message


@dataclass(frozen=True)
class ReadingOptions:
    """What a user says to settle an ambiguous file. Columns go by header or by field name."""

    sheet: str | None = None
    rename: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    ignore: Sequence[str] = ()
    positive: Sequence[str] = ()
    encoding: str | None = None

    @classmethod
    def parse(
        cls,
        sheet: str | None,
        rename: Sequence[str] | None,
        unit: Sequence[str] | None,
        ignore: str | None,
        encoding: str | None,
        positive: str | None = None,
    ) -> Self:
        """From options as they are typed: HEADER=FIELD, HEADER=UNIT and A,B."""
        return cls(sheet, _pairs(rename), _pairs(unit), listed(ignore), listed(positive), encoding)


def listed(text: str | None) -> list[str]:
    return [item.strip() for item in (text or "").replace("，", ",").split(",") if item.strip()]


def _pairs(options: Sequence[str] | None) -> dict[str, str]:
    pairs = {}
    for option in options or ():
        header, _, value = option.rpartition("=")
        if not header.strip() or not value.strip():
            raise FiredampError("bad_pair", option=option)
        pairs[header.strip()] = value.strip()
    return pairs


@dataclass(frozen=True)
class Source:
    name: str
    is_workbook: bool
    other_sheets: Sequence[str] = ()  # not read, and not empty as far as is known

    @property
    def stem(self) -> str:
        return self.name.rpartition(".")[0] or self.name


class Ledger:
    def __init__(
        self,
        layout: Layout,
        source: Source,
        options: ReadingOptions,
        expected: Collection[str] = (),
    ) -> None:
        """`expected` names columns beyond the catalogue, such as a model's own factors."""
        self.layout, self.source, self.options, self.expected = layout, source, options, expected
        self.rows, own = len(layout.lines), _own_names(expected)
        headers, letters = map(unescaped, layout.headers), map(column_letter, layout.indices)
        self.columns = [
            Column(header, letter, _name(header, own) or f"column_{letter}", cells)
            for header, letter, cells in zip(headers, letters, layout.columns, strict=True)
        ]
        renamed = [(self.named(header), name) for header, name in options.rename.items()]
        for columns, name in renamed:
            heading = recognise(name)
            for column in columns:
                column.name = _new_name(name, own)
                column.chosen_unit = (heading and heading.unit) or None
        for header, unit in options.units.items():
            for column in self.named(header):
                column.chosen_unit = unit

        lines = {f"row{aside.line}": aside for aside in layout.asides}
        self.ignored_asides = [lines[folded(t)] for t in options.ignore if folded(t) in lines]
        ignored = [
            c for text in options.ignore if folded(text) not in lines for c in self.named(text)
        ]
        self.earlier = EarlierResults(self.columns)
        self.in_use = [c for c in self.columns if c not in (*ignored, *self.earlier.columns)]
        table_mark = cache(lambda: decimal_mark(c for col in self.in_use for c in col.sample[:100]))
        for column in self.columns:
            column.table_mark = table_mark

    @classmethod
    def read(
        cls, content: bytes, name: str, options: ReadingOptions, expected: Collection[str] = ()
    ) -> Self:
        if len(content) > input_limits.BULK_BYTES:
            raise FiredampError("too_large", most=input_limits.BULK_BYTES)
        known = {*_own_names(expected), *map(folded, options.rename)} - {ID}
        layout, others = choose_table(content, name, options.sheet, options.encoding, known)
        return cls(layout, Source(name, is_workbook(content), others), options, expected)

    @classmethod
    def from_path(cls, path: Path, options: ReadingOptions, expected: Collection[str] = ()) -> Self:
        with path.open("rb") as file:
            return cls.read(file.read(input_limits.BULK_BYTES + 1), path.name, options, expected)

    def including(self, asides: Sequence[Aside]) -> Self:
        return type(self)(self.layout.including(asides), self.source, self.options, self.expected)

    def named(self, text: str) -> list[Column]:
        """The columns that an option means: by header, by field name, or by letter as column_C."""
        key, as_field = folded(text), folded(_name(text, {}))
        found = (
            [column for column in self.columns if column.header == text]
            or [column for column in self.columns if folded(column.header) == key]
            or [column for column in self.columns if folded(column.name) == as_field]
            or [column for column in self.columns if f"column{column.letter.lower()}" == key]
        )
        if not found:
            raise FiredampError("unknown_column", name=text, headers=self.layout.headers)
        return found

    def holding(self, name: str) -> list[Column]:
        """The column of a field, if any. Only precursors may fill several."""
        columns = [column for column in self.in_use if column.name == name]
        if len(columns) > 1 and name != PRECURSOR.name:
            headers = [f"{column.header} ({column.letter})" for column in columns]
            raise FiredampError(
                "twin_columns", field=name, headers=headers, letter=columns[-1].letter
            )
        return columns

    def stating(self, field: Field) -> list[Column]:
        """The columns that the rules must read as a field, whatever a model calls them."""
        own = [c for c in self.in_use if c.name != field.name and c.field is field]
        return self.holding(field.name) + own

    def numbers(
        self, columns: Sequence[Column], field: Field, *, ranges_suffice: bool = False
    ) -> Numbers:
        """The columns' most dangerous value. Each bad cell's message gives its place."""
        parts = [column.numbers(field, ranges_suffice=ranges_suffice) for column in columns]
        bad = {
            row: self.place(row, column, message)
            for column, part in zip(columns, parts, strict=True)
            for row, message in part.bad.items()
        }
        worse = np.fmin if field.side is Side.LOW else np.fmax
        values, worst = worse.reduce([(part.values, part.worst) for part in parts])
        return Numbers(values, worst, bad, [note for part in parts for note in part.notes])

    def place(self, row: int, column: Column, message: Message) -> Message:
        where = {"sheet": self.layout.sheet, "row": self.layout.lines[row], "column": column.letter}
        return Message("at_cell", **where, header=column.header, problem=message)

    def overlong(self) -> dict[int, Message]:
        lines, sheet = self.layout.lines, self.layout.sheet
        extra = [column.typed for column in self.in_use if column.header == EXTRA_CELLS]
        rows = [row for cells in extra for row, cell in enumerate(cells) if cell != ""]
        return {row: Message("overlong", sheet=sheet, row=lines[row]) for row in rows}


def _own_names(expected: Collection[str]) -> dict[str, str]:
    return {folded(name): name for name in (ID, *expected) if name not in FIELDS}


def _name(header: str, own: Mapping[str, str]) -> str:
    heading = recognise(header)
    plain = " ".join(header.replace(SEPARATOR, ",").split())  # names are listed with SEPARATOR
    return own.get(folded(plain)) or (heading.field.name if heading else plain)


def _new_name(text: str, own: Mapping[str, str]) -> str:
    """A misspelt field would turn a measurement into a column that nothing reads."""
    name, known = _name(text, own), [*FIELDS, *own.values()]
    if name not in known and (close := get_close_matches(name.lower(), known, 1, cutoff=0.85)):
        raise FiredampError("unknown_rename", name=text, nearest=close[0])
    return name
