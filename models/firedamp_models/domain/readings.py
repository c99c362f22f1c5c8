"""What a caller supplied: the one input of every answer."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from firedamp_models.arrays import Array, Mask
from firedamp_models.domain.fields import Field, Side, field_named
from firedamp_models.domain.roles import Role, role_of
from firedamp_models.messages import Fault, Message

Values: TypeAlias = Array | Sequence[object]  # numbers with NaN for a gap, or names with None
Aliases: TypeAlias = Mapping[Role | None, Sequence[tuple[str, str]]]  # pairs of one place's names


class RowWarning(NamedTuple):
    code: str
    where: Mask  # by row; or, if it names `fields`, by field and then by row
    fields: Sequence[str] = ()
    blocks: bool = False  # it stands in the way of a clearance
    waived: Mask | None = None  # except in these rows

    @property
    def rows(self) -> Mask:
        return np.logical_or.reduce(self.where) if self.fields else self.where

    @property
    def blocked(self) -> Mask:
        return self.rows if self.waived is None else self.rows & ~self.waived


@dataclass
class Readings:
    """Columns by field name.

    A bad cell is a gap in `values` and has an entry in `faults`, which fails its row. `worst`
    holds what the rules must still take: the dangerous end of a range, or the 2 of ">2".
    """

    rows: int
    values: dict[str, Values] = field(default_factory=dict)
    worst: dict[str, Array] = field(default_factory=dict)
    faults: defaultdict[int, list[Fault]] = field(default_factory=lambda: defaultdict(list))
    # What was not understood, under the names that `--ignore` takes.
    unread: dict[str, Mask] = field(default_factory=dict)
    notes: dict[str, Message] = field(default_factory=dict)  # these may speak of any row
    quotes: dict[int, list[Message]] = field(default_factory=dict)  # each row's unread cells
    unread_names: set[str] = field(default_factory=set)
    unintelligible: set[int] = field(default_factory=set)  # failed rows that may say anything
    warnings: list[RowWarning] = field(default_factory=list)  # that arose before any assessment
    non_data: set[int] = field(default_factory=set)  # totals and notes that are answered as rows
    labels: Sequence[str] = ()  # how a user finds each row again
    file_of_row: Sequence[int] = ()
    pending: Mask | None = None  # those of the unread rows that only wait in the record
    is_from_record: bool = False  # each row is whole, and owes nothing to the one above it
    aliases: Aliases | None = None  # a model may know a row's place under another name

    def __post_init__(self) -> None:
        self.absent, self.no_row, self.every_row = constant_columns(self.rows)

    @property
    def valid(self) -> Mask:
        """The rows with no fault."""
        valid = self.every_row.copy()
        valid[list(self.faults)] = False
        return valid

    @property
    def files(self) -> Sequence[int]:
        return self.file_of_row or [0] * self.rows

    def label(self, row: int) -> str:
        return self.labels[row] if self.labels else f"row {row + 1}"

    def numbers(self, of: Field, *, worst: bool = False) -> list[float | None]:
        """For rules that go row by row."""
        if of.name not in self.values:
            return [None] * self.rows
        values = self.worst_case(of) if worst else self.measured(of)
        return [None if value != value else value for value in values.tolist()]

    def add(self, of: Field, values: Array, worst: Array) -> None:
        """Where a field is stated twice, the more dangerous value counts."""
        worse = np.fmin if of.side is Side.LOW else np.fmax
        self.worst[of.name] = worse(worst, self.worst_case(of))
        self.values[of.name] = worse(values, self.measured(of))

    def add_unread(self, rows_by_key: Mapping[str, Mask]) -> None:
        for key, rows in rows_by_key.items():
            if rows.any():
                self.unread[key] = rows | self.unread.get(key, False)

    def measured(self, of: Field) -> Array:
        """Valid values only: the ones that may clear a rule."""
        column = self.values.get(of.name)  # an older model may hold names under a field's name
        return column if isinstance(column, np.ndarray) else self.absent

    def worst_case(self, of: Field) -> Array:
        """The values that may trip a rule."""
        return self.worst[of.name] if of.name in self.worst else self.measured(of)

    def supplied(self, of: Field) -> Mask:
        """The rows that give the rules a value, even in a bad cell."""
        return ~np.isnan(self.worst_case(of))

    def names(self, column: str) -> Sequence[object]:
        """A column of names. A role is found under any spelling."""
        role = role_of(column) if column not in (*self.values, Role.HOLE, Role.LOCATION) else None
        alike = (name for name in self.values if role and role_of(name) is role)
        values = self.values.get(next(alike, column), [None] * self.rows)
        if isinstance(values, np.ndarray):
            return [None if value != value else value for value in values.tolist()]
        return values

    def as_rows(self) -> list[dict[str, object]]:
        """What each row states. Of a range or a bad cell, what the rules take."""
        columns = {n: list(c) for n, c in self.values.items() if not isinstance(c, np.ndarray)}
        for name in self.values.keys() - columns.keys():
            columns[name] = self.worst_case(field_named(name)).tolist()
        return [
            {name: cell for name in self.values if (cell := columns[name][row]) == cell is not None}
            for row in range(self.rows)
        ]

    def stated(self, name: str) -> Mask:
        column = self.values.get(name, self.absent)
        if isinstance(column, np.ndarray):
            return column == column
        return np.array([value is not None for value in column], dtype=bool)


@lru_cache(maxsize=16)
def constant_columns(rows: int) -> tuple[Array, Mask, Mask]:
    """NaN, false and true for each row. They are shared among requests, and so read-only."""
    columns = np.full(rows, np.nan), np.zeros(rows, dtype=bool), np.ones(rows, dtype=bool)
    for column in columns:
        column.flags.writeable = False
    return columns


def concatenate(parts: Sequence[Readings]) -> Readings:
    """One after another. A part that lacks a column has gaps in it."""
    if len(parts) == 1:
        return parts[0]
    whole, start = Readings(sum(part.rows for part in parts)), 0
    whole.is_from_record = all(part.is_from_record for part in parts)
    whole.labels = [part.label(row) for part in parts for row in range(part.rows)]
    whole.file_of_row = [at for at, part in enumerate(parts) for _ in range(part.rows)]
    for name, column in {n: c for part in parts for n, c in part.values.items()}.items():
        if isinstance(column, np.ndarray):
            of = field_named(name)
            whole.values[name] = np.concatenate([part.measured(of) for part in parts])
            whole.worst[name] = np.concatenate([part.worst_case(of) for part in parts])
        else:
            whole.values[name] = [cell for part in parts for cell in part.names(name)]
    if any(part.pending is not None for part in parts):
        whole.pending = np.concatenate(
            [p.no_row if p.pending is None else p.pending for p in parts]
        )
    for part in parts:
        padding = (start, whole.rows - start - part.rows)
        whole.faults.update({start + row: faults for row, faults in part.faults.items()})
        whole.add_unread({key: np.pad(rows, padding) for key, rows in part.unread.items()})
        whole.notes |= part.notes
        whole.quotes |= {start + row: quotes for row, quotes in part.quotes.items()}
        whole.non_data |= {start + row for row in part.non_data}
        whole.unread_names |= part.unread_names
        whole.unintelligible |= {start + row for row in part.unintelligible}
        for warning in part.warnings:
            where = np.pad(warning.where, [(0, 0), padding][-warning.where.ndim :])
            whole.warnings.append(warning._replace(where=where))
        start += part.rows
    return whole
