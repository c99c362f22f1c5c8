"""A ledger's column: its cells as typed, and their values."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from firedamp.tables.read import cells
from firedamp.tables.read.cells import Decimal, Reading
from firedamp.tables.read.encoded import Cells
from firedamp.tables.read.sheets import Cell
from firedamp_models.arrays import Array
from firedamp_models.domain.fields import DEPTH, FIELDS, OUTBURST, POROSITY, Field
from firedamp_models.domain.headers import IDENTIFIER, REMARKS, recognise, written_unit
from firedamp_models.domain.levels import DITTO_MARKS, level_name, renamed, without_dittos
from firedamp_models.domain.roles import Role, role_of
from firedamp_models.domain.units import Conversion, conversion, folded, states_scale
from firedamp_models.domain.wording import is_gap, plain
from firedamp_models.messages import FiredampError, Message

TEXT, NUMBER = "text", "number"  # as a unit: how to read a mine's own column
SAMPLED_CELLS = 200


class Numbers(NamedTuple):
    values: Array  # NaN for a gap or a bad cell
    worst: Array
    bad: dict[int, Message]
    notes: Sequence[Message] = ()


@dataclass(eq=False)
class Column:
    header: str
    letter: str
    name: str  # a field's name, or else the header
    typed: Cells
    chosen_unit: str | None = None
    table_mark: Callable[[], Decimal] = lambda: Decimal.UNKNOWN

    def __post_init__(self) -> None:
        # Rows that an earlier `impute` filled: True where the cell surely is that fill still.
        self.fills: Mapping[int, bool] = MappingProxyType({})
        self.same: Sequence[tuple[str, str]] = ()  # names that the user says are one

    @property
    def field(self) -> Field | None:
        """Also of a column that an older model knows under its header."""
        heading = recognise(self.name)
        return heading.field if heading else None

    @property
    def role(self) -> Role | None:
        return role_of(self.name)

    @cached_property
    def cells(self) -> Cells:
        """What was measured: earlier fills are gaps again, and 同上 is the cell above."""
        measured = self.typed.blanked(self.fills)
        if DITTO_MARKS.isdisjoint(measured.texts):
            return measured
        return Cells.of(without_dittos(measured[:]))

    def retype(self, typed: Cells) -> None:
        self.typed = typed
        vars(self).pop("cells", None)

    @cached_property
    def sample(self) -> list[Cell]:
        """Stated cells from all over the column."""
        spread = self.cells[:: max(1, len(self.cells) // SAMPLED_CELLS)]
        stated = [cell for cell in spread if not is_gap(plain(cell))]
        return stated or [c for c in set(self.cells.values) if not is_gap(plain(c))]

    @property
    def is_blank(self) -> bool:
        """Its first cell usually shows that it is not, which spares taking a sample."""
        return not len(self.cells) or (is_gap(plain(self.cells[0])) and not self.sample)

    @cached_property
    def mark(self) -> Decimal:
        own = cells.decimal_mark(self.sample)
        return self.table_mark() if own is Decimal.UNKNOWN else own

    @property
    def is_category(self) -> bool:
        """Decided by the majority, so that a bad cell never turns numbers into categories."""
        if self.name in FIELDS or self.chosen_unit in (TEXT, NUMBER):
            return self.name not in FIELDS and self.chosen_unit == TEXT
        if self.role not in (None, Role.ROOF, Role.DATE, Role.SHIFT, Role.CYCLE):
            return True  # seams 8 and 13-1 only look like numbers
        field, unit = Field(self.name), Conversion()
        readings = [cells.read_number(cell, field, unit, Decimal.POINT) for cell in self.sample]
        return 2 * sum(bool(reading.fault) for reading in readings) > len(readings)

    @property
    def is_row_number(self) -> bool:
        counted = self.cells.numbers
        return bool(len(counted) and counted[0] in (0, 1) and (np.diff(counted) == 1).all())

    @property
    def is_identifier(self) -> bool:
        key = folded(self.header)
        if not key or self.role is Role.SITE or IDENTIFIER.fullmatch(key) or REMARKS.fullmatch(key):
            return True
        if self.is_category:
            return len(set(self.sample)) > max(10, 0.9 * len(self.sample))
        return self.is_row_number

    def levels(self) -> list[str | None]:
        return np.array(self.value_levels, dtype=object)[self.cells.codes].tolist()

    @property
    def value_levels(self) -> list[str | None]:
        """The name that each of `cells.values` states, or None."""
        names = _levels(self.cells.values)
        if self.same:
            names = [name and renamed(name, self.role, self.same) for name in names]
        return names

    def unit_for(self, field: Field) -> Conversion:
        if field.name not in FIELDS:
            return Conversion()
        written = field.unit if folded(self.header) == folded(field.name) else self.written_unit
        stated = conversion(field, written)
        found = stated if self.chosen_unit is None else conversion(field, self.chosen_unit)
        if found is None:
            usual = field.unit or "1"
            raise FiredampError("unknown_unit", header=self.header, field=field.name, unit=usual)
        if stated is None:
            return found
        # Excel stores a cell shown as 5.6% as 0.056, so a header's % settles nothing.
        if states_scale(field, written) and stated.scale != found.scale and field.unit != "%":
            raise FiredampError("unit_conflict", header=self.header, unit=self.chosen_unit)
        return found._replace(offset=found.offset or stated.offset)

    @property
    def written_unit(self) -> str:
        return written_unit(self.header)

    def numbers(self, field: Field, *, ranges_suffice: bool = False) -> Numbers:
        """`ranges_suffice` where only the rules read the column, as they need no midpoint."""
        unit = self.unit_for(field)
        values, worst, bad, _ = self._read_cells(field, unit)
        notes = []
        if ranges_suffice:
            bad = {row: fault for row, fault in bad.items() if fault.code != "wide_range"}
        for row in (row for row, surely in self.fills.items() if not surely):
            worst[row] = self.read(self.typed[row], field, unit, self.mark).worst
        if field is DEPTH and (negative := np.count_nonzero(values < 0)):
            values, worst = np.abs(values), np.fmax(np.abs(values), worst)
            notes.append(Message("negative_depths", header=self.header, count=negative))
        for row in np.flatnonzero(~(field.admits(values) | np.isnan(values))).tolist():
            bad[row] = Message("impossible", cell=plain(self.cells[row]), bounds=field.bounds)
            # Too much gas still trips a rule; a firmness of 0 or -1 is a blank, not soft coal.
            worst[row] = worst[row] if worst[row] > field.high else np.nan
        if field is POROSITY:
            bad |= self._fractions(np.where(field.admits(values), values, np.nan))
        values[list(bad)] = np.nan
        return Numbers(values, worst, bad, notes)

    def labels(self, positive: Sequence[str]) -> Numbers:
        if positive:
            return self._chosen_labels({plain(value) for value in positive})
        labels = self.numbers(OUTBURST)
        strange = {plain(self.cells[row]) for row in labels.bad}
        if any(map(cells.looks_numeric, strange)) or 5 * len(labels.bad) > len(self.cells):
            raise FiredampError("unknown_labels", header=self.header, values=self._distinct())
        return labels

    def _chosen_labels(self, positive: set[str]) -> Numbers:
        texts = [plain(cell) for cell in self.cells]
        if not positive <= set(texts):
            raise FiredampError("unknown_labels", header=self.header, values=self._distinct())
        values = np.array([math.nan if is_gap(text) else text in positive for text in texts], float)
        return Numbers(values, values, {})

    def _distinct(self) -> list[str]:
        return sorted(set(map(plain, self.sample)))[:10]

    def _read_cells(self, field: Field, unit: Conversion) -> Numbers:
        """Only those that are no plain number need a closer look."""
        values = self.cells.numbers
        if field.kind != "number" or self.mark is Decimal.COMMA:
            values[:] = np.nan
        if unit != Conversion():
            values = (values.clip(-1e99, 1e99) * unit.scale + unit.offset).round(10)
        worst, rows = values.copy(), np.isnan(values).nonzero()[0]
        if not len(rows):
            return Numbers(values, worst, {})
        others = self.cells.take(rows)
        readings = [self.read(cell, field, unit, self.mark) for cell in others.values]
        values[rows] = np.array([each.value for each in readings])[others.codes]
        worst[rows] = np.array([each.worst for each in readings])[others.codes]
        faults = [
            Message(each.fault, cell=str(cell).removesuffix(".0")) if each.fault else None
            for cell, each in zip(others.values, readings, strict=True)
        ]
        pairs = zip(rows.tolist(), others.codes.tolist(), strict=True) if any(faults) else ()
        return Numbers(values, worst, {row: fault for row, at in pairs if (fault := faults[at])})

    @staticmethod
    def read(cell: Cell, field: Field, unit: Conversion, mark: Decimal) -> Reading:
        if field.kind == "flag":
            return cells.read_flag(cell, field)
        if field.kind == "grade":
            return cells.read_grade(cell)
        return cells.read_number(cell, field, unit, mark)

    def _fractions(self, values: Array) -> dict[int, Message]:
        """A column of fractions is refused. One among percentages is a bad cell."""
        if self.chosen_unit or not len(stated := values[values > 0]):
            return {}
        small = np.flatnonzero((values > 0) & (values < POROSITY.high / 100)).tolist()
        says_percent = bool(self.written_unit) or self.header == POROSITY.name
        typical = np.median(stated) < (POROSITY.high / 100 if says_percent else 1.0)
        if typical and not any("%" in plain(cell) for cell in self.sample):
            raise FiredampError("porosity_fraction", header=self.header)
        texts = {row: plain(self.cells[row]) for row in small}
        return {r: Message("maybe_fraction", cell=t) for r, t in texts.items() if "%" not in t}


def _levels(cells: list[Cell]) -> list[str | None]:
    names: list[Any] = cells if _are_names(cells) else [level_name(unescaped(c)) for c in cells]
    # Most of a long list of names end in a number, and no mark for a gap does.
    return [
        name if name[-1:].isdigit() or not is_gap(plain(cell)) else None
        for name, cell in zip(names, cells, strict=True)
    ]


def _are_names(cells: list[Any]) -> bool:
    """Whether each is a name as it stands. Asking once of them all is twenty times as quick."""
    if set(map(type, cells)) != {str}:
        return False
    joined = "|".join(cells)
    return " " not in joined and "'" not in joined and level_name(joined) == joined


def unescaped(cell: Cell) -> Cell:
    """Without the apostrophe that keeps text from becoming a formula in a CSV file."""
    return cell[1:] if isinstance(cell, str) and cell[:2] in ("'=", "'+", "'-", "'@") else cell
