"""How each column of a ledger reads for one question, and what else a user could say it is."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from firedamp.tables.read.column import Column
from firedamp.tables.read.gathering import Gathered, Wanted
from firedamp.tables.read.layout import Reason
from firedamp.tables.read.ledger import Ledger, listed
from firedamp_models.domain.fields import CUTTINGS, CUTTINGS_KG, CUTTINGS_L, FIELDS, ID, Field
from firedamp_models.domain.rules import RULE_FIELDS
from firedamp_models.domain.units import Conversion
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


@dataclass
class ColumnChoice:
    letter: str
    header: str
    key: str | None  # what an option calls this column and no other
    meaning: str | None  # None if nothing reads it
    ignored: bool
    samples: list[str]
    doubtful_cells: list[str]  # the first that were not read, and may state danger
    unit: str | None = None
    units: Collection[str] = ()
    bad_cells: int = 0
    problem: str | None = None


@dataclass(frozen=True)
class NoteChoice:
    """A note outside the table that keeps every row from clearing, unless it is ignored."""

    key: str
    row: int
    text: str
    ignored: bool


def meanings(wanted: Wanted) -> list[str]:
    """Everything that a column could be read as."""
    factors = wanted.model.predictor.factors.names if wanted.model else []
    fields = [*wanted.fields, *(RULE_FIELDS if wanted.limits else ())]
    return list(dict.fromkeys([*factors, *(f.name for f in fields), *map(str, wanted.names), ID]))


def column_choices(gathered: Gathered, wanted: Wanted, language: Language) -> list[ColumnChoice]:
    ledger, offered, choices = gathered.ledger, meanings(wanted), []
    for column in (column for column in ledger.columns if column not in ledger.earlier.columns):
        ignored = column not in ledger.in_use
        choice = ColumnChoice(
            column.letter,
            column.header,
            _key(ledger, column),
            None if ignored else _meaning(column, offered, is_read=column in gathered.read),
            ignored,
            _first_few(column.sample),
            _doubtful_cells(gathered, column),
        )
        if choice.meaning in FIELDS:
            _read_as(FIELDS[choice.meaning], ledger, column, choice, language)
        choices.append(choice)
    return choices


def note_choices(gathered: Gathered, as_read: Ledger) -> list[NoteChoice]:
    """`as_read` is the ledger before such notes were taken in as rows."""
    choices = []
    for aside in (aside for aside in as_read.layout.asides if aside.reason is Reason.NOTE):
        key, ignored = f"row_{aside.line}", aside in as_read.ignored_asides
        if ignored or key in gathered.readings.unread:
            text = " ".join(dict.fromkeys(str(cell) for cell in aside.cells if cell != ""))
            choices.append(NoteChoice(key, aside.line, quoted(text), ignored))
    return choices


def _key(ledger: Ledger, column: Column) -> str | None:
    if listed(column.header) == [column.header] and ledger.find(column.header) == [column]:
        return column.header
    # Among several files, a letter would also name an unrelated column of each other one.
    return None if ledger.options.shared else f"column_{column.letter}"


def _meaning(column: Column, offered: list[str], *, is_read: bool) -> str | None:
    if column.name in offered:
        return column.name
    aliases = (column.field and column.field.name, column.role)
    return next((str(name) for name in aliases if is_read and name in offered), None)


def _doubtful_cells(gathered: Gathered, column: Column) -> list[str]:
    rows = np.flatnonzero(gathered.readings.unread.get(column.header or column.name, False))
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
