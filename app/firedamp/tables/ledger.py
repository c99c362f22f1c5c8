"""A ledger: the table in a file, with each column under its field's name."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from firedamp import ceilings
from firedamp.results import IMPUTED, SEPARATOR
from firedamp.tables.cells import decimal_mark
from firedamp.tables.column import Column, Numbers, unescaped
from firedamp.tables.headers import recognise
from firedamp.tables.layout import Layout, find_layout
from firedamp.tables.sheets import Sheet, column_letter, is_workbook, read_sheets
from firedamp.tables.units import folded
from firedamp_models.fields import FIELDS, ID, PRECURSOR, Field
from firedamp_models.messages import FiredampError, Message

RECORD_SHEET = "Firedamp"


@dataclass(frozen=True)
class Choices:
    """What a user says to settle an ambiguous file. Columns go by header or by field name."""

    sheet: str | None = None
    rename: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    ignore: Sequence[str] = ()
    positive: Sequence[str] = ()

    @classmethod
    def parse(
        cls,
        sheet: str | None,
        rename: Sequence[str] | None,
        unit: Sequence[str] | None,
        ignore: str | None,
        positive: str | None = None,
    ) -> Self:
        """From options as they are typed: HEADER=FIELD, HEADER=UNIT and A,B."""
        return cls(sheet, _pairs(rename), _pairs(unit), listed(ignore), listed(positive))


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


class Ledger:
    def __init__(
        self, content: bytes, source: str, choices: Choices, expected: Collection[str] = ()
    ) -> None:
        """`expected` names columns beyond the catalogue, such as a model's own factors."""
        self.source, self.choices, self.is_workbook = source, choices, is_workbook(content)
        own = {folded(name): name for name in (ID, *expected) if name not in FIELDS}
        known = {*own, *map(folded, choices.rename)} - {ID}
        self.layout = layout = _choose(read_sheets(content, source), choices.sheet, known)
        self.rows = len(layout.lines)
        headers, letters = map(unescaped, layout.headers), map(column_letter, layout.indices)
        self.columns = [
            Column(header, letter, _name(header, own) or f"column_{letter}", cells)
            for header, letter, cells in zip(headers, letters, layout.columns, strict=True)
        ]

        renamed = [(self.named(header), name) for header, name in choices.rename.items()]
        for columns, name in renamed:
            for column in columns:
                column.name = _name(name, own)
        for header, unit in choices.units.items():
            for column in self.named(header):
                column.chosen_unit = unit
        ignored = [column for header in choices.ignore for column in self.named(header)]
        self.in_use = [column for column in self.columns if column not in ignored]

        self.earlier_fills = self._mark_earlier_fills()
        table_mark = cache(lambda: decimal_mark(c for col in self.in_use for c in col.sample[:100]))
        for column in self.columns:
            column.table_mark = table_mark

    @classmethod
    def from_path(cls, path: Path, choices: Choices, expected: Collection[str] = ()) -> Self:
        with path.open("rb") as file:
            return cls(file.read(ceilings.BULK_BYTES + 1), path.name, choices, expected)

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

    def numbers(self, name: str, field: Field, *, ranges_suffice: bool = False) -> Numbers:
        """A column's values, with each bad cell's message giving its place."""
        columns = self.holding(name)
        parts = [column.numbers(field, ranges_suffice=ranges_suffice) for column in columns]
        bad = {
            row: self.place(row, column, message)
            for column, part in zip(columns, parts, strict=True)
            for row, message in part.bad.items()
        }
        values, worst = np.fmax.reduce([(part.values, part.worst) for part in parts])  # any
        return Numbers(values, worst, bad)

    def place(self, row: int, column: Column, message: Message) -> Message:
        where = {"sheet": self.layout.sheet, "row": self.layout.lines[row], "column": column.letter}
        return Message("at_cell", **where, header=column.header, problem=message)

    def overlong(self) -> dict[int, Message]:
        lines, sheet = self.layout.lines, self.layout.sheet
        return {r: Message("overlong", sheet=sheet, row=lines[r]) for r in self.layout.overlong}

    def _mark_earlier_fills(self) -> list[str] | None:
        """Cells named by an `imputed` column are gaps. Returns that column's cells."""
        record = next((c for c in reversed(self.columns) if folded(c.header) == IMPUTED), None)
        if record is None:
            return None
        fills = [str(unescaped(cell)).strip() for cell in record.typed]
        rows_by_fill = defaultdict(list)
        for row, fill in enumerate(fills):
            rows_by_fill[fill].append(row)
        rows_by_name = defaultdict[str, list[int]](list)
        for fill, rows in rows_by_fill.items():
            for name in filter(None, map(folded, fill.split(SEPARATOR))):
                rows_by_name[name] += rows
        for column in self.columns:
            spellings = {folded(column.name), folded(column.header)}
            column.imputed = [row for name in spellings for row in rows_by_name[name]]
        return fills


def _name(header: str, own: Mapping[str, str]) -> str:
    heading = recognise(header)
    plain = " ".join(header.replace(SEPARATOR, ",").split())  # names are listed with SEPARATOR
    return own.get(folded(plain)) or (heading.field.name if heading else plain)


def _choose(sheets: list[Sheet], wanted: str | None, known: set[str]) -> Layout:
    names = [sheet.name for sheet in sheets]
    if wanted is not None:
        sheets = [sheet for sheet in sheets if folded(sheet.name) == folded(wanted)]
        if not sheets:
            raise FiredampError("unknown_sheet", sheet=wanted, sheets=names)
    elif len(sheets) > 1:
        sheets = [sheet for sheet in sheets if not sheet.hidden and sheet.name != RECORD_SHEET]
    layouts = [layout for sheet in sheets if (layout := find_layout(sheet, known)) and layout.lines]
    if not layouts:
        raise FiredampError("no_table")
    with_fields = [
        layout
        for layout in layouts
        if any(recognise(header) or folded(header) in known for header in layout.headers)
    ]
    layouts = with_fields or [layout for layout in layouts if len(layout.headers) > 1] or layouts
    if len(layouts) > 1:
        raise FiredampError("several_sheets", sheets=[layout.sheet for layout in layouts])
    return layouts[0]
