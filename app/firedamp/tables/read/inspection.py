"""Reading whole columns for training or inspection, and saying how each was read."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from firedamp.results.names import is_result_column
from firedamp.tables.read.column import Column
from firedamp.tables.read.comments import COMMENTS
from firedamp.tables.read.layout import EXTRA_CELLS, Reason
from firedamp.tables.read.ledger import Ledger
from firedamp_models.arrays import Array, Mask
from firedamp_models.domain.fields import OUTBURST, Field, field_named
from firedamp_models.domain.readings import Values
from firedamp_models.domain.units import Conversion
from firedamp_models.messages import FiredampError, Message


@dataclass
class ColumnReader:
    """Columns read so far. A bad cell becomes a gap and is listed in `bad`."""

    ledger: Ledger
    picked: Mask | None = None  # the rows whose bad cells matter, if not all
    values: dict[str, Values] = field(default_factory=dict)
    read_log: list[Message] = field(default_factory=list)
    bad: list[Message] = field(default_factory=list)

    def read(self, name: str, *, as_text: bool = False) -> None:
        column = self.columns(name)[0]
        if not (as_text or column.is_category):
            self.numbers(name, field_named(name))
            return
        self.values[name] = levels = column.levels()
        kind = Message("as_categories", count=len(set(levels) - {None}))
        self.read_log.append(_log_line(column, kind, levels.count(None), 0))

    def columns(self, name: str) -> list[Column]:
        earlier = [column for column in self.ledger.earlier.columns if column.name == name]
        return self.ledger.holding(name) or earlier

    def numbers(self, name: str, field: Field) -> Array:
        columns = self.columns(name)
        if field is OUTBURST:
            values, _, bad, notes = columns[0].labels(self.ledger.options.positive)
            bad = {row: self.ledger.place(row, columns[0], fault) for row, fault in bad.items()}
        else:
            values, _, bad, notes = self.ledger.numbers(columns, field)
        self.values[name] = values
        self.bad += [fault for row, fault in bad.items() if self.picked is None or self.picked[row]]
        gaps = int(np.isnan(values).sum()) - len(bad)
        self.read_log += [_log_line(c, how_read(c, field), gaps, len(bad)) for c in columns]
        self.read_log += notes
        return values


def data_names(ledger: Ledger) -> list[str]:
    names = (column.name for column in ledger.in_use if column.name not in (EXTRA_CELLS, COMMENTS))
    return list(dict.fromkeys(name for name in names if not is_result_column(name)))


def inspect(ledger: Ledger) -> list[Message]:
    """How every column reads. What training would refuse is shown, not raised."""
    reader = ColumnReader(ledger)
    for name in data_names(ledger):
        try:
            reader.read(name)
        except FiredampError as error:
            reader.read_log.append(error.message)
    return [*overview(ledger), *reader.read_log, *reader.bad, *ledger.overlong().values()]


def overview(ledger: Ledger) -> list[Message]:
    found = [Message("read_sheet", sheet=ledger.layout.sheet, rows=ledger.rows)]
    for reason in Reason:
        if lines := [row.line for row in ledger.layout.non_data if row.reason is reason]:
            found.append(Message(f"rows_of_{reason}", rows=lines))
    if ledger.source.other_sheets:
        code = "sheets_not_chosen" if ledger.options.sheet else "sheets_without_table"
        found.append(Message(code, sheets=ledger.source.other_sheets))
    if filled := sum(len(column.fills) for column in ledger.columns):
        found.append(Message("earlier_fills", count=filled))
    return found


def how_read(column: Column, field: Field) -> Message:
    if field.kind != "number":
        return Message(f"as_{field.kind}")
    unit = column.unit_for(field)
    if unit == Conversion():
        return Message("as_unit", unit=field.unit) if field.unit else Message("as_number")
    return Message("as_converted", scale=unit.scale, offset=unit.offset, unit=field.unit)


def first_few(items: Iterable[object], count: int = 20) -> list[object]:
    everything = list(items)
    return everything[:count] + ["…"] * (len(everything) > count)


def _log_line(column: Column, kind: Message, gaps: int, bad: int) -> Message:
    names = {"letter": column.letter, "header": column.header, "name": column.name}
    return Message("read_column", **names, kind=kind, gaps=gaps, bad=bad)
