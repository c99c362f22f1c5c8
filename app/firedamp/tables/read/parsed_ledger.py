"""What is to be read from a ledger, and what came of reading it."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from firedamp.tables.read.column import Column
from firedamp.tables.read.ledger import Ledger
from firedamp_models.arrays import Mask
from firedamp_models.artifact.model import Model
from firedamp_models.domain.fields import ID, Field
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.readings import Readings
from firedamp_models.messages import Message, Verbatim

MOST_QUOTED = 8  # cells for one row; the next show once these are settled


@dataclass(frozen=True)
class ColumnSpec:
    """A bad cell fails its row if it is a factor or one of `fields`."""

    fields: Sequence[Field] = ()
    names: Collection[str] = ()  # roles and other columns that say where a row is from
    has_factors: bool = False  # of the question's model
    is_log: bool = False  # of outbursts: it may be missing or empty, and may describe each event
    not_shared: Sequence[Field] = ()  # each point, unit or test needs a value of its own
    # The runner fills these in.
    comes_back: bool = True  # with its results, and then it must keep its notes
    model: Model | None = None
    limits: Limits | None = None  # None if no rule is applied, and so nothing is cleared
    limits_of_totals: Limits | None = None  # if some of the rows have stricter ones


@dataclass
class ParsedLedger:
    ledger: Ledger
    readings: Readings
    read_log: list[Message]  # how the file was read
    read: list[Column] = field(default_factory=list)
    factor_columns: dict[str, Column] = field(default_factory=dict)
    not_found: list[str] = field(default_factory=list)
    to_settle: dict[str, Message] = field(default_factory=dict)  # an example for each unread key
    unread_in: dict[Column, Mask] = field(default_factory=dict)

    @property
    def unread_columns(self) -> list[str]:
        columns = (column for column in self.ledger.own_columns if column not in self.read)
        return [column.header or column.name for column in columns if column.name != ID]

    def mark_cells(self, column: Column, rows_by_key: Mapping[str, Mask]) -> None:
        """These cells were not understood."""
        self.readings.add_unread(rows_by_key)
        lines = self.ledger.layout.lines
        for key, rows in rows_by_key.items():
            self.unread_in[column] = rows | self.unread_in.get(column, False)
            for row in np.flatnonzero(rows).tolist():
                quotes = self.readings.quotes.setdefault(row, [])
                if len(quotes) < MOST_QUOTED or key not in self.to_settle:
                    cell = str(column.cells[row]).removesuffix(".0")
                    at = f"{column.letter}{lines[row]}"
                    quote = Message("cell", at=at, header=column.header, cell=cell)
                    quotes.append(quote)
                    self.to_settle.setdefault(key, quote)

    def mark_note(self, key: str, quote: Message) -> None:
        """A note may speak of any row, so none clears."""
        self.readings.notes[key] = self.to_settle[key] = quote


def how_to_settle(parsed: Sequence[ParsedLedger]) -> list[Message]:
    """One message for all that was not understood, so that a second run is enough."""
    quotes = {key: quote for each in parsed for key, quote in each.to_settle.items()}
    if not quotes:
        return []
    option = ",".join(quotes)
    option = option if re.fullmatch(r"[\w,.:-]+", option) else f'"{option}"'
    return [Message("settle_unread", cells=list(quotes.values()), option=Verbatim(option))]
