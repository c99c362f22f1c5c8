"""A row of the record: its cells as typed, how they were read, and what keeps it pending."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

import orjson

from firedamp.tables.read.cells import MERGED
from firedamp.tables.read.pending_column import PENDING
from firedamp_models.assessments.face.resume import position_of
from firedamp_models.messages import Message, quoted

RowCells: TypeAlias = dict[str, Any]  # by header; none is blank
BAD_CELL = "#VALUE!"
READ_AGAIN = "read again"  # the reason for a void that an answer or the list of places brings about


class Why(StrEnum):
    UNREAD = "unread"
    UNREAD_SHEET = "unread_sheet"
    BAD_VALUE = "bad_value"
    NO_PLACE = "no_place"
    FUTURE_DATE = "future_date"
    CHANGED = "changed"
    SEEN_BEFORE = "seen_before"
    WRONG_KIND = "wrong_kind"
    BACKDATED = "backdated"
    UNMEASURED_CHECK = "unmeasured_check"
    LISTED_ELSEWHERE = "listed_elsewhere"
    UNUSED_POSITION = "unused_position"


# Doubts that a row cannot show alone, and so keeps when it is read again.
OF_THE_LEDGER = (
    Why.CHANGED,
    Why.SEEN_BEFORE,
    Why.WRONG_KIND,
    Why.BACKDATED,
    Why.UNMEASURED_CHECK,
    Why.UNUSED_POSITION,
)


class Doubt(NamedTuple):
    why: str
    header: str = ""  # of a changed row, what differs
    cell: str = ""  # of one that has changed, was seen before or is backdated, an earlier id
    field: str = ""  # of a bad value
    cells: Mapping[str, Any] = {}  # that the reading lacks, for when the row is read again
    beside: str = ""  # of a note, the digest of its ledger's first row
    listed: str = ""  # what the list of places has in place of the cell
    key: str = ""  # what `--ignore` called its row or column in the file, such as row_8

    @property
    def text(self) -> str:
        return " ".join(filter(None, [f"[{self.why}]", quoted(self.header), quoted(self.cell)]))

    @property
    def message(self) -> Message:
        if self.why == Why.BAD_VALUE and MERGED in self.cell:
            return Message("pending_merged_number", header=self.header, cell=self.cell)
        listed = {"listed": self.listed} if self.listed else {}
        return Message(f"pending_{self.why}", header=self.header, cell=self.cell, **listed)


@dataclass(slots=True, eq=False)
class Row:
    """The reading is itself a ledger's row, which needs no other row and no option to be read."""

    cells: RowCells
    reading: RowCells
    doubts: list[Doubt] = field(default_factory=list)
    source: str | None = None
    line: int | None = None

    @property
    def position(self) -> int | None:
        return position_of(self.reading.get("date"), self.reading.get("cycle"))

    def has(self, why: Why) -> bool:
        return any(doubt.why == why for doubt in self.doubts)

    @property
    def digest(self) -> str:
        return hashlib.sha256(to_json(self.cells).encode()).hexdigest()[:16]


@dataclass(slots=True, eq=False, kw_only=True)
class Entry(Row):
    id: int
    kind: str
    names_id: int
    is_void: bool = False
    successor: int | None = None


def doubts_as_text(doubts: list[Doubt]) -> str:
    """A row that was exported as pending says what it said then, and anything more."""
    said = next((doubt.cell for doubt in doubts if doubt.header == PENDING), "")
    more = (d.text for d in doubts if not said or (d.why == Why.UNREAD and d.cell not in said))
    return "; ".join(filter(None, [said, *more]))


def to_json(value: Any) -> str:
    """A workbook's dates are kept as they are shown."""
    return orjson.dumps(value, _as_plain, orjson.OPT_PASSTHROUGH_DATETIME).decode()


def _as_plain(value: Any) -> Any:
    return value._asdict() if isinstance(value, Doubt) else str(value)


def doubts_from(text: str | None) -> list[Doubt]:
    return [Doubt(**each) for each in orjson.loads(text)] if text else []
