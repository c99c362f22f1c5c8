"""From a ledger's columns to the readings that a model and the rules take."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np

from firedamp.tables.read import unread
from firedamp.tables.read.cells import looks_numeric
from firedamp.tables.read.column import Column
from firedamp.tables.read.earlier_results import EARLIER_FILL
from firedamp.tables.read.inspection import how_read, overview
from firedamp.tables.read.layout import EXTRA_CELLS, Aside, Reason
from firedamp.tables.read.ledger import Ledger
from firedamp.tables.read.totals import only_sums_up
from firedamp_models.arrays import Mask
from firedamp_models.artifact.model import Model
from firedamp_models.domain.face_rules import dangerous_if_wet
from firedamp_models.domain.fields import FACE_CONDITIONS, FACE_INDICES, ID, Field
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.readings import Readings, RowWarning
from firedamp_models.domain.roles import role_of
from firedamp_models.domain.rules import RULE_FIELDS, apply_rules
from firedamp_models.domain.wording import may_state_danger, names_precursor, plain
from firedamp_models.inference.factors import Factor
from firedamp_models.messages import Fault, FiredampError, Message

# Whether the coal is wet, or the place a cross-cut, is read only beside a face index.
_ALWAYS_READ = tuple(of for of in RULE_FIELDS if of not in FACE_CONDITIONS)
MOST_TOTALS = 200  # that are checked against their rows; past that, all are heeded
MOST_QUOTED = 8  # cells or notes for one row; the next show once these are settled


@dataclass(frozen=True)
class Wanted:
    """What is to be read. A bad cell fails its row if it is a factor or one of `fields`."""

    model: Model | None = None
    fields: Collection[Field] = ()
    limits: Limits | None = None  # None if no rule is applied, and so nothing is cleared
    names: Collection[str] = ()  # roles and other columns that say where a row is from


@dataclass
class Gathered:
    ledger: Ledger
    readings: Readings
    account: list[Message]  # how the file was read
    read: list[Column] = field(default_factory=list)
    factor_columns: dict[str, Column] = field(default_factory=dict)
    not_found: list[str] = field(default_factory=list)
    unread_cells: defaultdict[int, list[Message]] = field(default_factory=lambda: defaultdict(list))

    @property
    def unread_columns(self) -> list[str]:
        ledger = self.ledger
        columns = (c for c in ledger.columns if c not in (*self.read, *ledger.earlier.columns))
        return [column.header or column.name for column in columns if column.name != ID]

    def doubt(self, column: Column, rows: Mask) -> None:
        """These cells may state danger."""
        if rows.any():
            self.readings.add_unread(column.header or column.name, rows)
        for row in np.flatnonzero(rows).tolist():
            if len(self.unread_cells[row]) == MOST_QUOTED:
                continue
            place = f"{column.letter}{self.ledger.layout.lines[row]}"
            cell = str(column.cells[row]).removesuffix(".0")
            self.unread_cells[row].append(
                Message("cell", at=place, header=column.header, cell=cell)
            )


def gather(ledger: Ledger, wanted: Wanted) -> Gathered:
    heeded = _asides_to_heed(ledger, wanted.limits or Limits())
    if wanted.names and len(heeded) <= MOST_TOTALS:
        # Where rows are judged together, a sum of harmless readings would condemn them all.
        heeded = [aside for aside in heeded if not only_sums_up(aside, ledger.layout)]
    ledger = ledger.including(heeded) if heeded else ledger
    if wanted.model:
        _name_target(ledger, wanted.model)
    gathered = Gathered(ledger, Readings(ledger.rows), overview(ledger))
    for factor in wanted.model.predictor.factors.each if wanted.model else ():
        _read_factor(gathered, factor)
    if wanted.limits:
        _read_for_rules(gathered, wanted, wanted.limits)
    for of in wanted.fields:
        if of.name not in gathered.readings.values and (columns := ledger.stating(of)):
            _fail(gathered, of.name, _read_numbers(gathered, columns, of))
    for name in wanted.names:
        _read_names(gathered, name)
    readings = gathered.readings
    for row, message in ledger.overlong().items():
        readings.faults[row].append(Fault("row", message))
    if heeded:
        _mark_asides(gathered, heeded)
    if filled := [column for column in ledger.columns if column.fills]:
        where = np.zeros((len(filled), ledger.rows), dtype=bool)
        for j, column in enumerate(filled):
            where[j, list(column.fills)] = True
        readings.warnings.append(
            RowWarning(EARLIER_FILL, where, [column.name for column in filled])
        )
    if gathered.unread_columns:
        gathered.account.append(Message("unread_columns", columns=gathered.unread_columns))
    if gathered.not_found:
        gathered.account.append(Message("factors_not_found", factors=gathered.not_found))
    return gathered


def _name_target(ledger: Ledger, model: Model) -> None:
    """The column that a model was trained on holds its task's field, whatever its header."""
    target, own = model.card.task.target, [c for c in ledger.in_use if c.name == model.card.target]
    named = any(column.field is target for column in ledger.in_use)
    if len(own) == 1 and not (named or own[0].field or "wrong_quantity" in model.caveats):
        own[0].name = target.name


def _read_factor(gathered: Gathered, factor: Factor) -> None:
    if not (columns := gathered.ledger.holding(factor.name)):
        gathered.not_found.append(factor.name)
        return
    gathered.factor_columns[factor.name] = columns[0]
    if factor.levels:
        gathered.readings.values[factor.name] = columns[0].levels()
        _account_for(gathered, columns, factor.name, Message("as_text"))
    else:
        _fail(gathered, factor.name, _read_numbers(gathered, columns, factor.field))


def _read_names(gathered: Gathered, name: str) -> None:
    ledger, role = gathered.ledger, role_of(name)
    named = (column for column in ledger.find(name) if column in ledger.in_use)
    column = ledger.with_role(role) if role and role == name else next(named, None)
    if column and column not in gathered.factor_columns.values():
        gathered.readings.values.setdefault(name, column.levels())
        _account_for(gathered, [column], column.name, Message("as_text"))


def _read_for_rules(gathered: Gathered, wanted: Wanted, limits: Limits) -> None:
    ledger, rows = gathered.ledger, np.arange(gathered.ledger.rows)
    for column in [column for column in gathered.read if column.field is None]:
        gathered.doubt(column, unread.danger_in_factor(column, limits))
    at_face = any(column.field in FACE_INDICES for column in ledger.in_use)
    for of in RULE_FIELDS if at_face else _ALWAYS_READ:
        try:
            columns = ledger.stating(of)
            if not columns or (of.name in gathered.readings.values and len(columns) == 1):
                continue
            bad = _read_numbers(gathered, columns, of, ranges_suffice=True)
        except FiredampError:
            if of in wanted.fields:
                raise
            for column in (column for column in ledger.in_use if column.field is of):
                gathered.doubt(column, unread.stated_cells(column))
            continue
        if of in wanted.fields:
            _fail(gathered, of.name, bad)
        elif bad:
            gathered.doubt(columns[0], np.isin(rows, list(bad)))
    for column in ledger.in_use:
        if column not in gathered.read and column.field not in _ALWAYS_READ:
            gathered.doubt(column, unread.unread_danger(column) & (column.name != EXTRA_CELLS))
    # Only between the wet limit and the dry one does a remark that the coal is wet matter.
    if at_face and (between := dangerous_if_wet(gathered.readings, limits)).any():
        for column in (column for column in ledger.in_use if column not in gathered.read):
            gathered.doubt(column, between & unread.wet_cells(column))


def _read_numbers(
    gathered: Gathered, columns: list[Column], of: Field, *, ranges_suffice: bool = False
) -> dict[int, Message]:
    """Returns the bad cells."""
    values, worst, bad, notes = gathered.ledger.numbers(columns, of, ranges_suffice=ranges_suffice)
    gathered.readings.values[of.name], gathered.readings.worst[of.name] = values, worst
    _account_for(gathered, columns, of.name, how_read(columns[0], of))
    gathered.account += notes
    return bad


def _account_for(gathered: Gathered, columns: list[Column], name: str, kind: Message) -> None:
    for column in (column for column in columns if column not in gathered.read):
        gathered.read.append(column)
        named = {"letter": column.letter, "header": column.header, "name": name}
        gathered.account.append(Message("used_column", **named, kind=kind))


def _fail(gathered: Gathered, name: str, bad: dict[int, Message]) -> None:
    for row, message in bad.items():
        if all(fault.field != name for fault in gathered.readings.faults[row]):
            gathered.readings.faults[row].append(Fault(name, message))


def _asides_to_heed(ledger: Ledger, limits: Limits) -> list[Aside]:
    """Rows that are not data, but whose numbers trip a rule or whose words may state danger."""
    asides = [
        aside
        for aside in ledger.layout.asides
        if aside.reason is not Reason.HEADER and aside not in ledger.ignored_asides
    ]
    # A date or a page number in a title is no reading, so only what is laid out like a row counts.
    numeric = [
        aside._replace(cells=[cell if _starts_as_number(cell) else "" for cell in aside.cells])
        for aside in asides
        if aside.reason is Reason.TOTAL or 2 * aside.cells.count("") < len(aside.cells)
    ]
    tripping = set[int]()
    if numeric := [aside for aside in numeric if any(aside.cells)]:
        empty = replace(ledger.layout, columns=[[] for _ in ledger.columns], lines=[])
        rows = Ledger(empty.including(numeric), ledger.source, ledger.options, ledger.expected)
        gathered = Gathered(rows, Readings(rows.rows), [])
        _read_for_rules(gathered, Wanted(), limits)
        tripped = np.any([rule.tripped for rule in apply_rules(gathered.readings, limits)], axis=0)
        tripping = {aside.line for aside, trips in zip(numeric, tripped, strict=True) if trips}
    return [aside for aside in asides if aside.line in tripping or _states_danger(aside)]


def _starts_as_number(cell: object) -> bool:
    text = plain(cell).lstrip(">≥约 ")
    return looks_numeric(text.split("(")[0].split("~")[0].rstrip("abcdefghijklmnopqrstuvwxyz "))


def _states_danger(aside: Aside) -> bool:
    texts = [plain(cell) for cell in aside.cells if isinstance(cell, str)]
    if aside.reason is Reason.TITLE:  # 喷孔记录 names the ledger, and is no finding
        return any(map(names_precursor, list(dict.fromkeys(filter(None, texts)))[1:]))
    test = may_state_danger if aside.reason is Reason.TOTAL else unread.note_states_danger
    return any(map(test, texts))


def _mark_asides(gathered: Gathered, asides: list[Aside]) -> None:
    """They are answered for what they state. A note may speak of any row, so none clears."""
    readings, lines = gathered.readings, gathered.ledger.layout.lines
    rows = np.isin(lines, [aside.line for aside in asides])
    for row in np.flatnonzero(rows).tolist():
        readings.faults.pop(row, None)
    readings.warnings.append(RowWarning("not_a_data_row", rows, blocks=True))
    for aside in [aside for aside in asides if aside.reason is Reason.NOTE][:MOST_QUOTED]:
        readings.add_unread(f"row_{aside.line}", np.ones(readings.rows, dtype=bool))
        text = " ".join(dict.fromkeys(str(cell) for cell in aside.cells if cell != ""))
        note = Message("note_row", row=aside.line, cell=text)
        for row in range(readings.rows):
            gathered.unread_cells[row].append(note)
