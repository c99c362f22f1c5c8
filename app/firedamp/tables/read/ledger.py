"""A ledger: the table in a file, with each column under its field's name."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from firedamp import input_limits
from firedamp.tables.read.cells import decimal_mark
from firedamp.tables.read.column import Column, Numbers, unescaped
from firedamp.tables.read.comments import COMMENTS, are_settled, words_of
from firedamp.tables.read.coordinates import name_coordinates
from firedamp.tables.read.earlier_results import EarlierResults
from firedamp.tables.read.encoded import Cells
from firedamp.tables.read.file_options import (
    check_files_exist,
    for_all,
    for_one,
    sheets_in,
)
from firedamp.tables.read.layout import EXTRA_CELLS, Layout, NonDataRow
from firedamp.tables.read.naming import (
    are_headers,
    keep_twin_analyses_apart,
    name_by_role,
    name_of,
    new_name,
    own_names,
)
from firedamp.tables.read.notes import row_text
from firedamp.tables.read.options import ReadingOptions
from firedamp.tables.read.remembered import Remembered
from firedamp.tables.read.sheet_choice import choose_tables, has_sheet
from firedamp.tables.read.sheets import column_letter
from firedamp.tables.read.workbooks import is_workbook
from firedamp_models.domain.fields import FIELDS, ID, OUTBURST, Field, Side, field_named
from firedamp_models.domain.harmless import remark_key
from firedamp_models.domain.headers import FACE_SYMBOLS, in_unit, recognise
from firedamp_models.domain.roles import Role, has_role, role_of
from firedamp_models.domain.units import folded
from firedamp_models.messages import FiredampError, Message

RECORD_ENTRY = "record_entry"  # the column that marks an export of the record


@dataclass(frozen=True)
class Source:
    name: str
    is_workbook: bool
    other_sheets: Sequence[str] = ()  # not read, and not empty as far as is known
    sheets_with_notes: Sequence[str] = ()  # those of them that say something
    tables_set_aside: Sequence[str] = ()  # those of them that may hold data
    sheet: str | None = None  # of a workbook
    is_one_of_several: bool = False  # sheets that are read together
    file: int = 0  # its place among the files that are read together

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
        self.unmatched: set[str] = set()  # what shared options name, and this file lacks
        self.rows, own = len(layout.lines), own_names(expected)
        headers, letters = map(unescaped, layout.headers), map(column_letter, layout.indices)
        self.columns = [
            Column(
                header, letter, name_of(header, own, options.at_face) or f"column_{letter}", cells
            )
            for header, letter, cells in zip(headers, letters, layout.columns, strict=True)
        ]
        keep_twin_analyses_apart(self.columns)
        renamed = [(self._meant(header), name) for header, name in options.rename.items()]
        for column in self.columns:
            options.remembered.name(column)
        for columns, name in renamed:
            heading = recognise(name)
            for column in columns:
                column.name = new_name(name, own)
                column.chosen_unit = (heading and heading.unit) or None
        for header, unit in options.units.items():
            for column in self._meant(header):
                column.chosen_unit = unit
                if column.name in FIELDS:
                    column.name = in_unit(FIELDS[column.name], unit).name

        self.settled = options.settled
        self.harmless_comments = self.settled | options.remembered.harmless_under(COMMENTS)
        self.ignored_rows = [
            row
            for row in layout.non_data
            if remark_key(row_text(row.cells)) in options.remembered.remarks
            or are_settled(row_text(row.cells), self.harmless_comments)
        ]
        ignored = [column for text in options.ignore for column in self._ignore(text)]
        chosen = [column for columns, _ in renamed for column in columns]
        ignored += [c for c in self.columns if options.remembered.ignores(c) and c not in chosen]
        ignored += [column for column in self.columns if column.header == RECORD_ENTRY]
        name_by_role([column for column in self.columns if column not in ignored], expected)
        name_coordinates(
            [c for c in self.columns if c not in ignored and c.name not in own.values()]
        )
        self.earlier = EarlierResults(self.columns)
        self.in_use = [c for c in self.columns if c not in (*ignored, *self.earlier.columns)]
        table_mark = cache(lambda: decimal_mark(c for col in self.in_use for c in col.sample[:100]))
        for column in self.columns:
            column.table_mark, column.same = table_mark, options.same_as(column.role)

    @classmethod
    def each_in(
        cls,
        content: bytes,
        name: str,
        options: ReadingOptions,
        expected: Collection[str] = (),
        *,
        may_be_empty: bool = False,
    ) -> list[Self]:
        """One, unless all of a workbook's sheets are asked for."""
        if len(content) > input_limits.BULK_BYTES:
            raise FiredampError("too_large", most=input_limits.BULK_BYTES)
        known = {*own_names(expected), *map(folded, options.rename)} - {ID}
        known |= options.remembered.meanings.keys()
        known |= FACE_SYMBOLS.keys() if options.at_face else set()
        sheet = options.sheet
        if options.shared and not has_sheet(content, name, sheet):
            options, sheet = replace(options, sheet=None), None
        tables, others, noted, aside = choose_tables(content, name, sheet, options.encoding, known)
        found, several = [], len(tables) > 1
        options = replace(options, shared=options.shared or several)
        for layout in tables:
            if not layout.lines and not ((may_be_empty or several) and are_headers(layout.headers)):
                raise FiredampError("no_table")
            tab, own = layout.sheet, f"{name} {layout.sheet}" if several else name
            if options.shared and tab != name:  # so that each cell can be traced to its file
                layout.sheet = f"{name}, {tab}"
            is_book = is_workbook(content)
            source = Source(own, is_book, others, noted, aside, tab if is_book else None, several)
            found.append(cls(layout, source, options, expected))
        return found

    @classmethod
    def read(
        cls, content: bytes, name: str, options: ReadingOptions, expected: Collection[str] = ()
    ) -> Self:
        first, *others = found = cls.each_in(content, name, options, expected)
        if others:
            raise FiredampError("several_sheets", sheets=[each.source.sheet for each in found])
        return first

    @classmethod
    def from_path(cls, path: Path, options: ReadingOptions, expected: Collection[str] = ()) -> Self:
        return cls.read(*load(path), options, expected)

    @classmethod
    def of_columns(
        cls, columns: Mapping[str, list[Any]], expected: Collection[str] = (), rows: int = 0
    ) -> Self:
        """From cells that came in no file."""
        lines = list(range(1, max([rows, *map(len, columns.values())]) + 1))
        cells = list(map(Cells.of, columns.values()))
        layout = Layout("", [*columns], [*range(len(columns))], cells, lines)
        return cls(layout, Source("", is_workbook=False), ReadingOptions(), expected)

    def with_layout(self, layout: Layout) -> Self:
        return type(self)(layout, self.source, replace(self.options, reread=True), self.expected)

    def including(self, rows: Sequence[NonDataRow]) -> Self:
        return self.with_layout(self.layout.including(rows))

    @property
    def non_data_rows(self) -> list[NonDataRow]:
        """Titles, totals and notes that the user has not set aside."""
        return [row for row in self.layout.non_data if row not in self.ignored_rows]

    @property
    def own_columns(self) -> list[Column]:
        """Without the results of an earlier run, which are stale."""
        return [column for column in self.columns if column not in self.earlier.columns]

    def qualified(self, key: str) -> str:
        """Among several files, a row or a column letter needs its file."""
        return f"{remark_key(self.source.name)}:{key}" if self.options.shared else key

    def key_of(self, column: Column) -> str:
        """What an option calls this column and no other."""
        key = remark_key(column.header)
        return (
            key if key and self.find(key) == [column] else self.qualified(f"column_{column.letter}")
        )

    def _ignore(self, text: str) -> list[Column]:
        """`text` names a note's row, a column, or the exact words of a remark."""
        key, own = remark_key(text), folded(self._unqualified(text))
        if rows := [row for row in self.layout.non_data if own == f"row{row.line}"]:
            self.ignored_rows += rows
            return []
        if columns := self.find(text):
            return columns
        rows = [row for row in self.layout.non_data if remark_key(row_text(row.cells)) == key]
        self.ignored_rows += rows
        return [] if rows or key in self._texts else self._meant(text)

    @cached_property
    def _texts(self) -> set[str]:
        cells = {cell for column in self.columns for cell in column.typed.values}
        quoted = EarlierResults(self.columns).unread_sheets
        sheets = [*self.source.other_sheets, self.source.sheet or "", *quoted]
        notes = (row_text(row.cells) for row in self.layout.non_data)
        comments = [words for cell in (*cells, *notes) for words in words_of(cell)]
        return set(map(remark_key, {*cells, *sheets, *comments}))

    def _unqualified(self, text: str) -> str:
        file, colon, rest = text.partition(":")
        return rest if colon and remark_key(file) == remark_key(self.source.name) else text

    def find(self, text: str) -> list[Column]:
        """The columns that an option means: by header, field name, role, or letter as column_C."""
        text = self._unqualified(text)
        key, as_field, role = folded(text), folded(name_of(text, {})), role_of(text)
        return (
            [column for column in self.columns if column.header == text]
            or [column for column in self.columns if folded(column.header) == key]
            or [column for column in self.columns if folded(column.name) == as_field]
            or [column for column in self.columns if role and column.role is role]
            or [column for column in self.columns if f"column{column.letter.lower()}" == key]
        )

    def _meant(self, text: str) -> list[Column]:
        if not (found := self.find(text)):
            if not (self.options.shared or self.options.reread):
                raise no_such_column(text, [self])
            self.unmatched.add(text)
        return found

    def with_role(self, role: Role) -> Column | None:
        """Of a borehole's column and a location's, the borehole's."""
        columns = [column for column in self.in_use if column.role is role]
        return min(
            columns, key=lambda c: not re.search("孔|hole|well", c.name.lower()), default=None
        )

    @property
    def titles(self) -> list[str]:
        """Its sheet's name, and the words of each row that holds no data."""
        rows = (row_text(row.cells) for row in self.non_data_rows)
        return [text for text in (self.source.sheet, *rows) if text]

    def naming(self, name: str) -> list[Column]:
        """The columns of a role, or the one column of this name."""
        if not isinstance(name, Role):
            return [column for column in self.find(name) if column in self.in_use][:1]
        first = self.with_role(name)
        found = [c for c in self.in_use if has_role(c.name, name) and not c.field]
        return sorted(found, key=lambda column: column is not first)

    def holding(self, name: str) -> list[Column]:
        """The column of a field, if any. Only precursors and face indices may fill several."""
        columns = [column for column in self.in_use if column.name == name]
        if len(columns) > 1 and not field_named(name).repeats:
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
        parts = [
            column.labels(self.options.positive)
            if field is OUTBURST and self.options.positive
            else column.numbers(field, ranges_suffice=ranges_suffice)
            for column in columns
        ]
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

    def row_names(self, by: Column | None = None, *, with_file: bool = False) -> list[str]:
        """By sheet row, which is unique and can be found again, with the id where there is one."""
        by = by or next((column for column in self.in_use if column.name == ID), None)
        ids = by.levels() if by else [None] * self.rows
        file = f"{self.source.name} " if with_file else ""
        lines = zip(self.layout.lines, ids, strict=True)
        return [
            f"{name} ({file}row {line})" if name else f"{file}row {line}" for line, name in lines
        ]

    def overlong(self) -> dict[int, Message]:
        lines, sheet = self.layout.lines, self.layout.sheet
        extra = [column.typed for column in self.in_use if column.header == EXTRA_CELLS]
        rows = [row for cells in extra for row in np.flatnonzero(~cells.holding({""})).tolist()]
        return {row: Message("overlong", sheet=sheet, row=lines[row]) for row in rows}


def load(path: Path) -> tuple[bytes, str]:
    """A file's content, up to just past the limit, and its name."""
    with path.open("rb") as file:
        return file.read(input_limits.BULK_BYTES + 1), path.name


def read_ledgers(
    files: Sequence[tuple[bytes, str]],
    options: ReadingOptions,
    expected: Collection[str] = (),
    may_be_empty: Collection[int] = (),
    remembered: Sequence[Remembered] = (),
) -> list[Ledger]:
    """Ledgers that are used together. An option needs to fit only one of them, and a role takes
    its name from the first that has it. `remembered` has one item for each file."""
    ledgers, names = list[Ledger](), [name for _, name in files]
    sheets = sheets_in(options.sheet)
    check_files_exist([*options.column_keys, *sheets], len(files))
    for at, (content, name) in enumerate(files):
        known = remembered[at] if remembered else options.remembered
        shared = replace(options.of_file(at), shared=len(files) > 1, remembered=known)
        name += f" ({names[:at].count(name) + 1})" * (name in names[:at])
        try:
            found = Ledger.each_in(content, name, shared, expected, may_be_empty=at in may_be_empty)
        except FiredampError as error:
            if not shared.shared:
                raise
            raise error.within(name) from error
        _check_options_fit(found, for_one(options.column_keys, at), for_one(sheets, at))
        for ledger in found:
            ledger.source = replace(ledger.source, file=at)
        ledgers += found
        named = (c for c in ledgers[-1].in_use if c.role not in (None, Role.SITE))
        expected = [*expected, *(column.name for column in named)]  # a location is no hole
    _check_options_fit(ledgers, for_all(options.column_keys), for_all(sheets))
    return ledgers


def _check_options_fit(ledgers: Sequence[Ledger], keys: list[str], sheets: list[str]) -> None:
    """Each must mean something in at least one of the ledgers that it is for."""
    for key in keys:
        if all(key in ledger.unmatched for ledger in ledgers):
            raise no_such_column(key, ledgers)
    for sheet in sheets:
        if all(ledger.options.sheet != sheet for ledger in ledgers):
            found = [ledger.layout.sheet for ledger in ledgers]
            raise FiredampError("unknown_sheet", sheet=sheet, sheets=found)


def no_such_column(text: str, ledgers: Sequence[Ledger]) -> FiredampError:
    headers = dict.fromkeys(header for ledger in ledgers for header in ledger.layout.headers)
    return FiredampError("unknown_column", name=text, headers=list(headers))
