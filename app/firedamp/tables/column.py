"""A ledger's column: its cells as typed, and their values."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from firedamp.tables import cells
from firedamp.tables.cells import Decimal, Reading
from firedamp.tables.headers import BOREHOLE, CATEGORY, IDENTIFIER, written_unit
from firedamp.tables.sheets import Cell
from firedamp.tables.units import Conversion, conversion, folded
from firedamp_models.arrays import Array
from firedamp_models.factors import level_name
from firedamp_models.fields import FIELDS, OUTBURST, POROSITY, Field
from firedamp_models.messages import FiredampError, Message

TEXT, NUMBER = "text", "number"  # as a unit: how to read a mine's own column
DITTO = "同上"
SAMPLED_CELLS = 200


class Numbers(NamedTuple):
    values: Array  # NaN for a gap or a bad cell
    worst: Array
    bad: dict[int, Message]


@dataclass(eq=False)
class Column:
    header: str
    letter: str
    name: str  # a field's name, or else the header
    typed: Sequence[Cell]
    chosen_unit: str | None = None
    imputed: Sequence[int] = ()  # rows that an earlier `impute` filled
    table_mark: Callable[[], Decimal] = lambda: Decimal.UNKNOWN

    @cached_property
    def cells(self) -> Sequence[Cell]:
        """What was measured: earlier fills are gaps again, and 同上 is the cell above."""
        if not self.imputed and DITTO not in self.typed:
            return self.typed
        measured = list(self.typed)
        for row in self.imputed:
            measured[row] = ""
        for row in range(1, len(measured)):
            if measured[row] == DITTO:
                measured[row] = measured[row - 1]
        return measured

    @cached_property
    def sample(self) -> list[Cell]:
        """Stated cells from all over the column."""
        spread = self.cells[:: max(1, len(self.cells) // SAMPLED_CELLS)]
        stated = [cell for cell in spread if not cells.is_gap(cells.plain(cell))]
        return stated or [c for c in set(self.cells) if not cells.is_gap(cells.plain(c))]

    @cached_property
    def mark(self) -> Decimal:
        own = cells.decimal_mark(self.sample)
        return self.table_mark() if own is Decimal.UNKNOWN else own

    @property
    def is_category(self) -> bool:
        """Decided by the majority, so that a bad cell never turns numbers into categories."""
        if self.name in FIELDS or self.chosen_unit in (TEXT, NUMBER):
            return self.name not in FIELDS and self.chosen_unit == TEXT
        if CATEGORY.fullmatch(folded(self.header)) or self.is_borehole:
            return True
        field, unit = Field(self.name), Conversion()
        readings = [cells.read_number(cell, field, unit, Decimal.POINT) for cell in self.sample]
        return 2 * sum(bool(reading.fault) for reading in readings) > len(readings)

    @property
    def is_borehole(self) -> bool:
        return BOREHOLE.fullmatch(folded(self.header)) is not None

    @property
    def is_identifier(self) -> bool:
        if not self.header or self.is_borehole or IDENTIFIER.fullmatch(folded(self.header)):
            return True
        if self.is_category:
            return len(set(self.sample)) > max(10, 0.9 * len(self.sample))
        counted = self.numbers(Field(self.name)).values
        return bool(counted[0] in (0, 1) and (np.diff(counted) == 1).all())

    def levels(self) -> list[str | None]:
        names = {
            cell: None if cells.is_gap(cells.plain(cell)) else level_name(unescaped(cell))
            for cell in set(self.cells)
        }
        return [names[cell] for cell in self.cells]

    def unit_for(self, field: Field) -> Conversion:
        if field.name not in FIELDS:
            return Conversion()
        unit = written_unit(self.header) if self.chosen_unit is None else self.chosen_unit
        if (found := conversion(field, unit)) is None:
            usual = field.unit or "1"
            raise FiredampError("unknown_unit", header=self.header, field=field.name, unit=usual)
        return found

    def numbers(self, field: Field, *, ranges_suffice: bool = False) -> Numbers:
        """`ranges_suffice` where only the rules read the column, as they need no midpoint."""
        unit = self.unit_for(field)
        values, doubtful = self._plain_numbers(field, unit)
        worst, bad, readings = values.copy(), {}, dict[Cell, Reading]()
        for row in doubtful:
            cell = self.cells[row]
            if (key := (type(cell), cell)) not in readings:
                readings[key] = self._read(cell, field, unit)
            values[row], worst[row], fault = readings[key]
            if fault and not (ranges_suffice and fault == "wide_range"):
                bad[row] = Message(fault, cell=str(cell).removesuffix(".0"))
        for row in np.flatnonzero(~(field.admits(values) | np.isnan(values))).tolist():
            bad[row] = Message("impossible", cell=cells.plain(self.cells[row]), bounds=field.bounds)
            # Too much gas still trips a rule; a firmness of 0 or -1 is a blank, not soft coal.
            worst[row] = worst[row] if worst[row] > field.high else np.nan
        values[list(bad)] = np.nan
        if field is POROSITY:
            self._refuse_fractions(values)
        return Numbers(values, worst, bad)

    def labels(self, positive: Sequence[str]) -> Numbers:
        if positive:
            return self._chosen_labels({cells.plain(value) for value in positive})
        labels = self.numbers(OUTBURST)
        strange = {cells.plain(self.cells[row]) for row in labels.bad}
        if any(map(cells.looks_numeric, strange)) or 5 * len(labels.bad) > len(self.cells):
            raise FiredampError("unknown_labels", header=self.header, values=self._distinct())
        return labels

    def _chosen_labels(self, positive: set[str]) -> Numbers:
        texts = [cells.plain(cell) for cell in self.cells]
        if not positive <= set(texts):
            raise FiredampError("unknown_labels", header=self.header, values=self._distinct())
        values = np.array(
            [math.nan if cells.is_gap(text) else text in positive for text in texts], float
        )
        return Numbers(values, values, {})

    def _distinct(self) -> list[str]:
        return sorted(set(map(cells.plain, self.sample)))[:10]

    def _plain_numbers(self, field: Field, unit: Conversion) -> tuple[Array, list[int]]:
        """What `float` reads correctly, at its speed, and the rows that need a closer look."""
        values = np.full(len(self.cells), np.nan)
        if field.kind == "number" and self.mark is not Decimal.COMMA:
            values[:] = list(map(_float, self.cells))
        doubtful = np.flatnonzero(~np.isfinite(values)).tolist()
        if unit != Conversion():
            values = (values.clip(-1e99, 1e99) * unit.scale + unit.offset).round(10)
        return values, [row for row in doubtful if self.cells[row] != ""]

    def _read(self, cell: Cell, field: Field, unit: Conversion) -> Reading:
        if field.kind == "flag":
            return cells.read_flag(cell, field)
        if field.kind == "grade":
            return cells.read_grade(cell)
        return cells.read_number(cell, field, unit, self.mark)

    def _refuse_fractions(self, values: Array) -> None:
        stated = values[values > 0]
        if self.chosen_unit or not len(stated) or any("%" in cells.plain(c) for c in self.sample):
            return
        # Excel stores a cell shown as 5.6% as 0.056, even under a header that says %.
        says_percent = bool(written_unit(self.header)) or self.header == POROSITY.name
        if np.median(stated) < (POROSITY.high / 100 if says_percent else 1.0):
            raise FiredampError("porosity_fraction", header=self.header)


def unescaped(cell: Cell) -> Cell:
    """Without the apostrophe that keeps text from becoming a formula in a CSV file."""
    return cell[1:] if isinstance(cell, str) and cell[:2] in ("'=", "'+", "'-", "'@") else cell


def _float(cell: Cell) -> float:
    try:
        if cell == "" or type(cell) is bool or (type(cell) is str and "_" in cell):
            return math.nan
        return float(cell)
    except (TypeError, ValueError):
        return math.nan
