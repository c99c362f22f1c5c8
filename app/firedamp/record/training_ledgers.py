"""What a training reads: files, the record's measuring points, or both."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from firedamp.questions.run import File
from firedamp.record.kinds import POINTS
from firedamp.record.rows import PENDING, RowCells
from firedamp.record.sources import stored_ledger
from firedamp.tables.read.file_options import for_all
from firedamp.tables.read.ledger import Ledger, ReadingOptions, read_ledgers
from firedamp_models.messages import FiredampError, Message

if TYPE_CHECKING:
    from firedamp.record.record import Record


@dataclass(frozen=True)
class TrainingLedgers:
    files: Sequence[File]
    options: ReadingOptions
    points: Sequence[RowCells] = ()
    notes: Sequence[Message] = ()

    def with_points_of(self, record: "Record") -> Self:
        """A pending point may yet be corrected, so it is not learned from."""
        rows = record.evidence().points
        points = [row for row in rows if PENDING not in row]
        pending = len(rows) - len(points)
        if not points:
            raise FiredampError("no_points", pending=pending)
        notes = [Message("pending_left_out", count=pending)] if pending else []
        return replace(self, points=points, notes=notes)

    def read(self, expected: Collection[str] = ()) -> list[Ledger]:
        """With `expected`, the columns go by the names of a model's factors."""
        ledgers = read_ledgers(self.files, self.options, expected) if self.files else []
        if not self.points:
            return ledgers
        # The record's cells were read when they were entered, so a file's options do not apply.
        own = ReadingOptions(ignore=for_all(self.options.ignore), same=self.options.same)
        names = [*expected, *(c.name for each in ledgers for c in each.in_use if c.role)]
        points = stored_ledger(self.points, replace(own, shared=bool(ledgers)), names)
        points.source = replace(points.source, file=len(self.files))
        points.layout.sheet = POINTS.name
        return [*ledgers, points]
