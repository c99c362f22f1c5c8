"""What a training reads: files, the record's measuring points, or both."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

from firedamp.questions.run import File
from firedamp.record.configuration import Configuration
from firedamp.record.evidence import Evidence
from firedamp.record.kinds import POINTS
from firedamp.record.rows import RowCells
from firedamp.record.sources import stored_ledger
from firedamp.tables.read.file_options import for_all
from firedamp.tables.read.ledger import Ledger, read_ledgers
from firedamp.tables.read.options import ReadingOptions
from firedamp.tables.read.pending_column import PENDING
from firedamp_models.messages import FiredampError, Message


@dataclass(frozen=True)
class TrainingLedgers:
    files: Sequence[File]
    options: ReadingOptions
    points: Sequence[RowCells] = ()
    notes: Sequence[Message] = ()

    def with_answers(self, known: Configuration) -> Self:
        """A model must name its factors as the files that it is asked about will be read."""
        return replace(self, options=replace(self.options, remembered=known.remembered[POINTS]))

    def with_points_of(self, evidence: Evidence) -> Self:
        """A pending point may yet be corrected, so it is not learned from."""
        rows = evidence.points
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
