"""Stored rows as a ledger. An export writes this ledger, and the board asks the rules of it."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

import orjson

from firedamp.questions.run import Run
from firedamp.record.kinds import Kind
from firedamp.record.places import PlaceList, Placement
from firedamp.record.rows import RowCells, doubts_as_text
from firedamp.record.sources import stored_ledger
from firedamp.results.replies import replies
from firedamp.tables.read.ledger import RECORD_ENTRY
from firedamp.tables.read.options import ReadingOptions
from firedamp.tables.read.parsing import parse
from firedamp.tables.read.pending_column import PENDING
from firedamp.tables.read.remembered import Remembered
from firedamp.tables.write.result_table import ResultColumn, ResultTable
from firedamp_models.assessments.answer import Answer
from firedamp_models.domain.readings import Readings
from firedamp_models.messages import Language

if TYPE_CHECKING:
    from firedamp.record.snapshot import Stored

_LABELS = dict.fromkeys(("id", "borehole", "hole", "location"), "{}")
_LABELS |= dict.fromkeys(("depth_m", "chainage_m"), "{} m")


def ledger_rows(stored: Sequence["Stored"], placements: Mapping[int, Placement]) -> list[RowCells]:
    return [
        {RECORD_ENTRY: each.id}
        | placements[each.names_id].of(each.reading, each.doubts)
        | ({PENDING: doubts_as_text(each.doubts)} if each.doubts else {})
        for each in stored
    ]


def as_table(kind: Kind, rows: Sequence[RowCells]) -> ResultTable:
    stated = dict.fromkeys([RECORD_ENTRY, *kind.names, *chain.from_iterable(rows)])
    headers = sorted(stated, key=lambda header: header == PENDING)
    columns = [ResultColumn(h, [row.get(h, "") for row in rows], is_input=True) for h in headers]
    return ResultTable(columns, name=kind.name)


def readings_of(kind: Kind, rows: Sequence[RowCells], run: Run, places: PlaceList) -> Readings:
    if not rows:
        return Readings(0)
    options = ReadingOptions(remembered=Remembered(names=places.understood))
    ledger = stored_ledger(rows, options, run.served.factor_names)
    ledger.layout.sheet = kind.name
    readings = parse(ledger, run.spec(kind.table)).readings
    readings.labels, readings.aliases = list(map(_label, rows)), places.same
    return readings


def _label(row: RowCells) -> str:
    """Not by its entry, so that the same rows give the same board in any record."""
    return next((form.format(row[name]) for name, form in _LABELS.items() if name in row), "?")


def results_of(answer: Answer, language: Language) -> list[dict[str, Any]]:
    return list(map(orjson.loads, replies(answer, None, language, explained=False)))
