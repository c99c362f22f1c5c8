"""How each column of a ledger reads for one question, and what else a user could say it is."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

import numpy as np

from firedamp.tables.read.column import Column
from firedamp.tables.read.ledger import Ledger
from firedamp.tables.read.notes import row_text
from firedamp.tables.read.parsed_ledger import ColumnSpec, ParsedLedger
from firedamp_models.domain.fields import CUTTINGS, CUTTINGS_KG, CUTTINGS_L, FIELDS, ID, Field
from firedamp_models.domain.harmless import remark_key
from firedamp_models.domain.roles import Role, has_role
from firedamp_models.domain.rules import RULE_FIELDS
from firedamp_models.domain.units import Conversion
from firedamp_models.domain.wording import has_words
from firedamp_models.messages import FiredampError, Language, quoted

# What is offered in place of each unit. Headers may state more than these.
OTHER_UNITS = {
    "MPa": ("kPa", "bar", "psi", "atm", "kgf/cm²", "MPa absolute", "kPa absolute"),
    "m³/t": ("scf/ton",),
    "m": ("cm", "mm", "km", "ft"),
    "%": ("fraction",),
    "Pa": ("kPa", "mmH₂O"),
    "L/min": ("mL/min", "m³/min"),
    "1/MPa": ("1/kPa",),
    "t/m³": ("kg/m³",),
}
NO_UNIT = "dimensionless"
SAMPLES = 3
MOST_TEXTS = 30


@dataclass
class ColumnChoice:
    letter: str
    header: str
    key: str  # what an option calls this column and no other
    meaning: str | None  # None if nothing reads it
    ignored: bool
    samples: list[str]
    doubtful_cells: list[str]  # the first that were not read, and may state danger
    unit: str | None = None
    units: Sequence[str] = ()
    bad_cells: int = 0
    problem: str | None = None


@dataclass(frozen=True)
class NoteChoice:
    """A note outside the table that keeps every row from clearing, unless it is ignored."""

    key: str
    row: int
    text: str
    ignored: bool


@dataclass(frozen=True)
class TextChoice:
    """A remark, a name or a sheet that was not understood. Ignoring its `key` settles it alone."""

    key: str
    kind: Literal["cell", "sheet"]
    text: str
    header: str = ""
    row: int | None = None  # the first that holds it
    rows: int = 0


def meanings(spec: ColumnSpec) -> list[str]:
    """Everything that a column could be read as."""
    factors = spec.model.predictor.factors.names if spec.model else []
    fields = [*spec.fields, *(RULE_FIELDS if spec.limits else ())]
    return list(dict.fromkeys([*factors, *(f.name for f in fields), *map(str, spec.names), ID]))


def column_choices(
    parsed: ParsedLedger, spec: ColumnSpec, language: Language
) -> list[ColumnChoice]:
    ledger, offered, choices = parsed.ledger, meanings(spec), []
    for column in ledger.own_columns:
        ignored = column not in ledger.in_use
        choice = ColumnChoice(
            column.letter,
            column.header,
            ledger.key_of(column),
            None if ignored else _meaning(column, offered, is_read=column in parsed.read),
            ignored,
            _first_few(column.sample),
            _doubtful_cells(parsed, column),
        )
        if choice.meaning in FIELDS:
            _read_as(FIELDS[choice.meaning], ledger, column, choice, language)
        choices.append(choice)
    return choices


def note_choices(parsed: ParsedLedger, as_read: Ledger) -> list[NoteChoice]:
    """`as_read` is the ledger before such notes were taken in as rows."""
    choices = []
    for row in as_read.layout.non_data:
        key, ignored = as_read.qualified(f"row_{row.line}"), row in as_read.ignored_rows
        if ignored or key in parsed.readings.notes:
            choices.append(NoteChoice(key, row.line, quoted(row_text(row.cells)), ignored))
    return choices


def text_choices(parsed: ParsedLedger) -> list[TextChoice]:
    """The first `MOST_TEXTS`; the next show once these are settled."""
    ledger = parsed.ledger
    choices = [
        TextChoice(key, "sheet", quoted(str(quote.details["sheet"])))
        for key, quote in parsed.readings.notes.items()
        if quote.code == "unread_sheet"
    ]
    choices += islice(_unread_remarks(parsed), MOST_TEXTS)
    # A remark that is also a column's name, such as 喷孔, would take the column with it.
    return [choice for choice in choices if not ledger.find(choice.key)]


def _unread_remarks(parsed: ParsedLedger) -> Iterator[TextChoice]:
    lines = parsed.ledger.layout.lines
    for column, unread in parsed.unread_in.items():
        if column.field and column in parsed.read:
            continue  # a bad measurement, such as 5.2(含水压), is no remark
        rows_of = defaultdict[object, list[int]](list)
        for row in np.flatnonzero(unread).tolist():
            rows_of[column.cells[row]].append(row)
        for cell, rows in rows_of.items():
            if has_words(cell) and (key := remark_key(cell)) not in parsed.ledger.settled:
                text = quoted(str(cell))
                yield TextChoice(key, "cell", text, column.header, lines[rows[0]], len(rows))


def _meaning(column: Column, offered: list[str], *, is_read: bool) -> str | None:
    if column.name in offered:
        return column.name
    sites = (role for role in (Role.HOLE, Role.LOCATION) if has_role(column.name, role))
    aliases = (column.field and column.field.name, column.role, *sites)
    return next((str(name) for name in aliases if is_read and name in offered), None)


def _doubtful_cells(parsed: ParsedLedger, column: Column) -> list[str]:
    rows = np.flatnonzero(parsed.unread_in.get(column, False))
    return _first_few(column.cells[row] for row in rows.tolist())


def _first_few(cells: Iterable[object]) -> list[str]:
    return [quoted(str(cell).removesuffix(".0")) for cell in islice(dict.fromkeys(cells), SAMPLES)]


def _read_as(
    field: Field, ledger: Ledger, column: Column, choice: ColumnChoice, language: Language
) -> None:
    possible = {
        unit: found for unit in _units(field) if (found := _converting(column, field, unit))
    }
    try:
        ledger.holding(column.name)
        choice.bad_cells = len(column.numbers(field, ranges_suffice=True).bad)
        if field is not CUTTINGS:  # with a unit, they would be one of the two other fields
            used = column.unit_for(field)
            choice.unit = next((unit for unit, found in possible.items() if found == used), None)
    except FiredampError as error:
        choice.problem = error.text(language)
    is_moot = not (field.unit or choice.problem or column.chosen_unit)
    choice.units = [] if is_moot else list(possible)


def _units(field: Field) -> list[str]:
    if field is CUTTINGS:
        return [CUTTINGS_KG.unit, CUTTINGS_L.unit]
    return [field.unit or NO_UNIT, *OTHER_UNITS.get(field.unit, ())]


def _converting(column: Column, field: Field, unit: str) -> Conversion | None:
    """None if the column's header contradicts this unit."""
    try:
        return replace(column, chosen_unit=unit).unit_for(field)
    except FiredampError:
        return None
