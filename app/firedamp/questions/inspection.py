"""How a file would be read for a question. What the question would refuse is shown, not raised."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from firedamp import input_limits
from firedamp.tables.read.column_choices import (
    ColumnChoice,
    NoteChoice,
    TextChoice,
    column_choices,
    meanings,
    note_choices,
    text_choices,
)
from firedamp.tables.read.inspection import overview
from firedamp.tables.read.ledger import Ledger
from firedamp.tables.read.options import ReadingOptions
from firedamp.tables.read.parsed_ledger import ColumnSpec, ParsedLedger
from firedamp.tables.read.parsing import parse
from firedamp.tables.read.sheet_choice import sheet_names
from firedamp_models.artifact.card import Notice
from firedamp_models.domain.readings import Readings
from firedamp_models.messages import FiredampError, Language


@dataclass
class Inspection:
    name: str
    meanings: list[str]
    sheets: Sequence[str] = ()
    sheet: str | None = None
    unread_sheets: Sequence[str] = ()  # that are not known to be empty
    problem: Notice | None = None  # why the file cannot be used as it is
    columns: list[ColumnChoice] = field(default_factory=list)
    notes: list[NoteChoice] = field(default_factory=list)
    texts: list[TextChoice] = field(default_factory=list)
    overview: list[str] = field(default_factory=list)


def inspect_file(
    content: bytes, name: str, options: ReadingOptions, spec: ColumnSpec, language: Language
) -> Inspection:
    found = Inspection(name, meanings(spec))
    factors = spec.model.predictor.factors.names if spec.model else []
    try:
        found.sheets = sheet_names(content, name)
        ledger = Ledger.each_in(content, name, options, factors, may_be_empty=spec.is_log)[0]
        input_limits.check_rows(ledger.rows)
    except FiredampError as error:
        if error.code == "busy":  # says nothing of the file
            raise
        found.problem = Notice(error.code, error.text(language))
        return found
    found.sheet = ledger.layout.sheet.removeprefix(f"{name}, ")
    found.unread_sheets = ledger.source.other_sheets
    try:
        parsed = parse(ledger, spec)
    except FiredampError as error:
        found.problem = Notice(error.code, error.text(language))
        parsed = ParsedLedger(ledger, Readings(ledger.rows), [], read=ledger.in_use)
    found.columns = column_choices(parsed, spec, language)
    found.notes = note_choices(parsed, ledger)
    found.texts = text_choices(parsed)
    found.overview = [message.text(language) for message in overview(parsed.ledger)]
    return found
