"""A synthetic mine, judged as a real one is. It is entered in memory, and in no record."""

from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from firedamp.questions.registry import DRAINAGE, FACE, SECTION
from firedamp.record.board import Board
from firedamp.record.board_view import BoardView
from firedamp.record.history import history
from firedamp.record.in_force import InForce
from firedamp.record.location import Location
from firedamp.record.reading import rows_of
from firedamp.record.record import Record
from firedamp.record.sample_rows import SECTION_OF, sample_rows
from firedamp.record.sources import Import
from firedamp.record.writing import Writer
from firedamp.store.registry import ModelRegistry, Served
from firedamp.store.versions import DEFAULT_NAME, Store
from firedamp.tables.read.options import ReadingOptions
from firedamp_models.messages import Language

NO_MODELS = Path(__file__).parent
NO_RECORD = NO_MODELS / "never-made"  # a dry run on no record stays in memory


class Sample(NamedTuple):
    board: BoardView
    histories: dict[str, dict[str, Any]]  # by the face's name


@cache
def sample(language: Language) -> Sample:
    """Under the statute's limits, so it tells nothing of the mine that serves it."""
    served = dict.fromkeys((FACE, SECTION, DRAINAGE), Served(None))
    in_force = InForce(DEFAULT_NAME, served, [], ModelRegistry(Store(NO_MODELS)))
    with (
        closing(Record(Location(NO_RECORD))) as record,
        record.changing("sample", dry_run=True) as change,
    ):
        writer = Writer(change, change.configuration(), in_force)
        for kind, rows in sample_rows().items():
            sent = Import.of_rows(kind, rows, ReadingOptions(), writer.configuration, in_force)
            writer.take(sent, [rows_of(kind, each) for each in sent.ledgers])
        board = Board.of(change, in_force)
        histories = {face: history(board, {"face": face}, language) for face in SECTION_OF}
        return Sample(board.view(language), histories)
