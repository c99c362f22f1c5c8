"""From a ledger's columns to the readings that a model and the rules take.

Every column is either read as a field or checked cell by cell. There is no third way.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from firedamp.tables.read import notes
from firedamp.tables.read.cells import starts_as_number
from firedamp.tables.read.column import Column
from firedamp.tables.read.comments import COMMENTS, are_settled
from firedamp.tables.read.custom_factors import danger_in_factor, level_test
from firedamp.tables.read.earlier_results import EARLIER_FILL
from firedamp.tables.read.encoded import Cells
from firedamp.tables.read.face_columns import read_layout
from firedamp.tables.read.header_rows import header_text, is_heading, is_types
from firedamp.tables.read.inspection import how_read, overview
from firedamp.tables.read.layout import EXTRA_CELLS, NonDataRow, Reason
from firedamp.tables.read.ledger import RECORD_ENTRY, Ledger
from firedamp.tables.read.logged_outbursts import read_logged_outbursts
from firedamp.tables.read.parsed_ledger import ColumnSpec, ParsedLedger
from firedamp.tables.read.pending_column import tell_pending_from_unread
from firedamp.tables.read.shared_values import mark_shared_values
from firedamp.tables.read.stated_above import stated_by, with_values_stated_above
from firedamp.tables.read.totals import only_sums_up
from firedamp_models.artifact.model import Model
from firedamp_models.domain.calendar import is_time
from firedamp_models.domain.fields import (
    ADSORPTION,
    FACE_CONDITIONS,
    FACE_INDICES,
    ID,
    LANGMUIR_A,
    OF_DRAINAGE,
    POROSITY,
    PRESSURE,
    Field,
)
from firedamp_models.domain.harmless import (
    NOTE,
    cell_test,
    describes_an_event,
    remark_key,
)
from firedamp_models.domain.levels import level_name
from firedamp_models.domain.limits import STATUTE, Limits
from firedamp_models.domain.named_in_words import may_be_a_seam
from firedamp_models.domain.readings import Readings, RowWarning
from firedamp_models.domain.roles import PLACES, Role
from firedamp_models.domain.rules import RULE_FIELDS, trips_a_rule
from firedamp_models.domain.titles import is_title
from firedamp_models.domain.units import folded
from firedamp_models.domain.unread import by_key, rows_holding, unread_cells, unread_in_column
from firedamp_models.domain.wording import has_words
from firedamp_models.inference.factors import Factor
from firedamp_models.messages import Fault, FiredampError, Message

# Whether the coal is wet, or the place a cross-cut, is read only beside a face index.
_ALWAYS_READ = tuple(of for of in RULE_FIELDS if of not in FACE_CONDITIONS)
_DATE_PARTS = {"年": "year", "月": "month", "日": "day"}
_NUMBERED_TAB = r"(?i)(sheet|工作表|表|第)? ?\d+[页班]?( ?\(\d+\))?"
MOST_TOTALS = 200  # that are checked against their rows; past that, all are answered


def parse(ledger: Ledger, spec: ColumnSpec) -> ParsedLedger:
    ledger, labels = with_values_stated_above(ledger, spec)
    has = stated_by(ledger, spec)
    unread_notes = _unread_notes(ledger, labels, has)
    kept = unread_notes if spec.comes_back else []
    answered = {row.line: row for row in (*_tripping_rows(ledger, spec), *kept)}
    extra = [row for row in answered.values() if row.reason is not Reason.HEADER]
    ledger = ledger.including(extra) if extra else ledger
    if spec.model:
        _name_target(ledger, spec.model)
    parsed = ParsedLedger(ledger, Readings(ledger.rows), overview(ledger))
    parsed.readings.is_from_record = RECORD_ENTRY in ledger.layout.headers
    _read_fields(parsed, spec)
    if spec.limits and not spec.is_log:
        parsed.read_log += read_logged_outbursts(ledger, parsed.readings)
    if Role.HOLE in spec.names:
        read_layout(parsed)
    for name in spec.names:
        _read_names(parsed, name)
    for of in mark_shared_values(parsed, spec, labels):
        _fail(parsed, of.name, _read_numbers(parsed, ledger.stating(of), of, ranges_suffice=True))
    if spec.names:
        site = None if ledger.holding(ID) else ledger.with_role(Role.SITE)
        parsed.readings.labels = ledger.row_names(site, with_file=ledger.options.shared)
    if spec.limits:
        _check_other_cells(parsed, spec, spec.limits)
        _mark_notes(parsed, unread_notes, has)
        tell_pending_from_unread(parsed)
    if spec.model and spec.limits and not spec.names:
        _mark_blanks_beside_unseen(parsed, spec.model)
    _mark_rows(parsed, extra)
    if parsed.unread_columns:
        parsed.read_log.append(Message("unread_columns", columns=parsed.unread_columns))
    if parsed.not_found:
        parsed.read_log.append(Message("factors_not_found", factors=parsed.not_found))
    return parsed


def _name_target(ledger: Ledger, model: Model) -> None:
    """The column that a model was trained on holds its task's field, whatever its header."""
    target, own = model.card.task.target, [c for c in ledger.in_use if c.name == model.card.target]
    named = any(column.field is target for column in ledger.in_use)
    if len(own) == 1 and not (named or own[0].field or "wrong_quantity" in model.caveats):
        own[0].name = target.name


def _read_fields(parsed: ParsedLedger, spec: ColumnSpec) -> None:
    ledger, values = parsed.ledger, parsed.readings.values
    for factor in spec.model.predictor.factors.each if spec.model else ():
        _read_factor(parsed, factor)
    if spec.limits:
        at_face = any(column.field in FACE_INDICES for column in ledger.in_use)
        for of in RULE_FIELDS if at_face else _ALWAYS_READ:
            _read_for_rules(parsed, of, is_required=of in spec.fields)
        if PRESSURE.name in values and ledger.stating(LANGMUIR_A):  # they give a content
            for of in (of for of in (*ADSORPTION, POROSITY) if of not in spec.fields):
                _read_for_rules(parsed, of, is_required=False)
    for of in spec.fields:
        if of.name not in values and (columns := ledger.stating(of)):
            _fail(parsed, of.name, _read_numbers(parsed, columns, of))


def _read_factor(parsed: ParsedLedger, factor: Factor) -> None:
    if not (columns := parsed.ledger.holding(factor.name)):
        parsed.not_found.append(factor.name)
        return
    parsed.factor_columns[factor.name] = columns[0]
    if factor.levels:
        parsed.readings.values[factor.name] = columns[0].levels()
        _log_as_read(parsed, columns, factor.name, Message("as_text"))
    else:
        _fail(parsed, factor.name, _read_numbers(parsed, columns, factor.field))


def _read_for_rules(parsed: ParsedLedger, of: Field, *, is_required: bool) -> None:
    try:
        columns = parsed.ledger.stating(of)
        if not columns or (of.name in parsed.readings.values and len(columns) == 1):
            return
        bad = _read_numbers(parsed, columns, of, ranges_suffice=True)
    except FiredampError:
        if is_required:
            raise
        return  # the columns stay unread, and stand in the way as such
    if is_required:
        _fail(parsed, of.name, bad)
    elif bad:
        rows = np.isin(np.arange(parsed.ledger.rows), list(bad))
        parsed.mark_cells(columns[0], {parsed.ledger.key_of(columns[0]): rows})


def _read_names(parsed: ParsedLedger, name: str) -> None:
    columns = parsed.ledger.naming(name)
    if name is Role.DATE and not columns:
        _read_date_in_parts(parsed)
    columns = columns if name in (*PLACES, Role.DATE) else columns[:1]
    if not columns or columns[0] in parsed.factor_columns.values():
        return
    parsed.readings.values.setdefault(str(name), joined_names(columns))
    _log_as_read(parsed, columns, columns[0].name, Message("as_text"))


def joined_names(columns: Sequence[Column]) -> list[str | None]:
    """A place may take two columns, as a district and its section do."""
    if len(columns) == 1:
        return columns[0].levels()
    parts = zip(*(column.levels() for column in columns), strict=True)
    return [" ".join(dict.fromkeys(filter(None, each))) or None for each in parts]


def _read_date_in_parts(parsed: ParsedLedger) -> None:
    find = parsed.ledger.naming
    parts = [find(chinese) or find(english) for chinese, english in _DATE_PARTS.items()]
    found = {unit: columns[0] for unit, columns in zip(_DATE_PARTS, parts, strict=True) if columns}

    def joined(cells: Sequence[str | None]) -> str | None:
        """A date that lacks a part keeps its units, so that 2026年3月 is not taken for a day."""
        stated = {u: re.sub("[年月日]", "", c) for u, c in zip(found, cells, strict=True) if c}
        if len(stated) == len(_DATE_PARTS):
            return "-".join(stated.values())
        return "".join(number + unit for unit, number in stated.items()) or None

    if "月" in found and len(found) > 1:
        rows = zip(*(column.levels() for column in found.values()), strict=True)
        parsed.readings.values[str(Role.DATE)] = list(map(joined, rows))
        _log_as_read(parsed, list(found.values()), Role.DATE, Message("as_text"))


def _read_numbers(
    parsed: ParsedLedger, columns: list[Column], of: Field, *, ranges_suffice: bool = False
) -> dict[int, Message]:
    """Returns the bad cells."""
    values, worst, bad, remarks = parsed.ledger.numbers(columns, of, ranges_suffice=ranges_suffice)
    parsed.readings.values[of.name], parsed.readings.worst[of.name] = values, worst
    _log_as_read(parsed, columns, of.name, how_read(columns[0], of))
    parsed.read_log += remarks
    # Words in a bad cell may say anything, and so bear on more than its own value.
    parsed.readings.unintelligible.update(
        row for row in bad for column in columns if has_words(column.cells[row])
    )
    return bad


def _log_as_read(parsed: ParsedLedger, columns: list[Column], name: str, kind: Message) -> None:
    for column in (column for column in columns if column not in parsed.read):
        parsed.read.append(column)
        named = {"letter": column.letter, "header": column.header, "name": name}
        parsed.read_log.append(Message("used_column", **named, kind=kind))


def _fail(parsed: ParsedLedger, name: str, bad: dict[int, Message]) -> None:
    for row, message in bad.items():
        if all(fault.field != name for fault in parsed.readings.faults[row]):
            parsed.readings.faults[row].append(Fault(name, message))


def _check_other_cells(parsed: ParsedLedger, spec: ColumnSpec, limits: Limits) -> None:
    """Every column that was not read as numbers: names, remarks, and those that are not known."""
    ledger, is_data = parsed.ledger, parsed.ledger.layout.is_data
    factors = {f.name: f for f in spec.model.predictor.factors.each} if spec.model else {}
    for column in ledger.in_use:
        key, factor, is_read = (
            ledger.key_of(column),
            factors.get(column.name),
            column in parsed.read,
        )
        if factor and not column.field:
            parsed.mark_cells(column, {key: danger_in_factor(column, limits) & is_data})
        if is_read and not (factor.levels if factor else not column.field):
            continue
        if column.name == EXTRA_CELLS or (spec.is_log and describes_an_event(column.header)):
            continue
        settled = ledger.settled | ledger.options.remembered.harmless_under(column.header)
        if column.field and not is_read:
            unread = _bad_cells(column, column.field)
            unread = {cell for cell in unread if remark_key(cell) not in settled}
        else:
            test = level_test(factor) if factor else cell_test(column.name, spec.names)
            known = ledger.options.remembered.names if column.role else ()
            # The record judged its names as they came.
            find = unread_cells if parsed.readings.is_from_record else unread_in_column
            unread = find(column.cells.values, test, settled.union(known))
        if column.header in (COMMENTS, NOTE):
            unread = {cell for cell in unread if not are_settled(cell, ledger.harmless_comments)}
        is_name = is_read and bool(column.role or not factor) and column.role is not Role.ROOF
        if not unread:
            continue
        cells = column.cells.blanked(np.flatnonzero(~is_data).tolist())
        if is_name:
            parsed.readings.unread_names |= set(map(level_name, unread))
        found = by_key(key, cells.values, unread & set(cells.values), is_name=is_name)
        parsed.mark_cells(column, {each: mask[cells.codes] for each, mask in found.items()})


def _bad_cells(column: Column, of: Field) -> set[object]:
    """Of a field that this question has no use for. Residual values are never its business."""
    try:
        if of not in OF_DRAINAGE and of not in _ALWAYS_READ:
            return {column.cells[row] for row in column.numbers(of, ranges_suffice=True).bad}
    except FiredampError:
        pass
    return unread_cells(column.cells.values, None)


def _unread_notes(ledger: Ledger, labels: set[str], has: set[str]) -> list[NonDataRow]:
    """`labels` are those above the table whose values were read as columns."""
    titles = {notes.row_text(r.cells) for r in ledger.non_data_rows if r.reason is Reason.TITLE}
    headers = list(map(folded, ledger.layout.headers))

    def is_harmless(row: NonDataRow) -> bool:
        if row.reason is Reason.HEADER:  # a heading over several columns may be in no column's name
            texts = {header_text(cell) for cell in row.cells} - {""}
            rest = (t for t in texts if not any(folded(t).strip("()") in each for each in headers))
            return is_types(row.cells) or all(is_heading(t) or is_title(t, has) for t in rest)
        if row.reason is Reason.TOTAL:
            return notes.is_harmless_total(row.cells)
        may_be_title = notes.row_text(row.cells) in titles
        return is_types(row.cells) or notes.is_harmless_row(
            row.cells, may_be_title=may_be_title, has=has, read=labels
        )

    return [row for row in ledger.non_data_rows if not is_harmless(row)]


def _mark_notes(parsed: ParsedLedger, unread: list[NonDataRow], has: set[str]) -> None:
    ledger = parsed.ledger
    for row in unread:
        quote = Message("note_row", row=row.line, cell=notes.row_text(row.cells))
        parsed.mark_note(ledger.qualified(f"row_{row.line}"), quote)
    sheets = [*ledger.source.sheets_with_notes, *ledger.earlier.unread_sheets]
    is_empty_export = parsed.readings.is_from_record and not ledger.rows
    if (tab := ledger.source.sheet) and not (is_empty_export or _is_harmless_tab(tab, ledger, has)):
        sheets.append(tab)
    for sheet in sheets:
        if remark_key(sheet) not in ledger.settled.union(ledger.options.remembered.remarks):
            parsed.mark_note(remark_key(sheet), Message("unread_sheet", sheet=sheet))


def _is_harmless_tab(tab: str, ledger: Ledger, has: set[str]) -> bool:
    """Among several sheets, a name that only the tab gives would be lost, and places be merged."""
    if may_be_a_seam(tab) and has.isdisjoint([Role.SEAM, *(of.name for of in FACE_INDICES)]):
        return False  # only a face's tests are kept by the day
    if not ledger.source.is_one_of_several or is_time(tab) or re.fullmatch(_NUMBERED_TAB, tab):
        return is_title(tab, has, may_be_bare=True)
    names = (name for column in ledger.in_use if column.role for name in set(column.levels()))
    return level_name(tab) in names


def _mark_blanks_beside_unseen(parsed: ParsedLedger, model: Model) -> None:
    """A model takes a blank for one of its own mines or seams, but it may be any of the file's."""
    for factor in model.predictor.factors.each:
        if factor.levels and factor.role in PLACES and factor.name in parsed.factor_columns:
            names = parsed.factor_columns[factor.name].levels()
            stated = set(compress(names, parsed.ledger.layout.is_data))
            if None in stated and any(n and factor.code_of(n) == factor.high for n in stated):
                blank = rows_holding(names, {None})[None]
                warning = RowWarning("may_be_unseen", blank, [factor.name], blocks=True)
                parsed.readings.warnings.append(warning)


def _mark_rows(parsed: ParsedLedger, extra: list[NonDataRow]) -> None:
    """Overlong rows, earlier fills, and the totals and notes that are answered as rows."""
    ledger, readings = parsed.ledger, parsed.readings
    for row, message in ledger.overlong().items():
        readings.faults[row].append(Fault("row", message))
        readings.unintelligible.add(row)
    if extra:
        for row in np.flatnonzero(~ledger.layout.is_data).tolist():
            readings.faults.pop(row, None)
            readings.non_data.add(row)
        readings.warnings.append(RowWarning("not_a_data_row", ~ledger.layout.is_data, blocks=True))
    if filled := [column for column in ledger.columns if column.fills]:
        where = np.array([rows_holding(range(ledger.rows), column.fills) for column in filled])
        readings.warnings.append(RowWarning(EARLIER_FILL, where, [c.name for c in filled]))


def _tripping_rows(ledger: Ledger, spec: ColumnSpec) -> list[NonDataRow]:
    """Rows that are not data, but whose numbers trip a rule."""
    limits = spec.limits_of_totals or spec.limits or STATUTE
    # A date or a page number in a title is no reading, so only what is laid out like a row counts.
    rows = [
        row
        for row in ledger.non_data_rows
        if row.reason is Reason.TOTAL or 2 * row.cells.count("") < len(row.cells)
    ]
    numeric = [
        row._replace(cells=[cell if starts_as_number(cell) else "" for cell in row.cells])
        for row in rows
        if row.reason is not Reason.HEADER
    ]
    if not (numeric := [row for row in numeric if any(row.cells)]):
        return []
    empty = replace(ledger.layout, columns=[Cells.of([]) for _ in ledger.columns], lines=[])
    parsed = ParsedLedger(ledger.with_layout(empty.including(numeric)), Readings(len(numeric)), [])
    _read_fields(parsed, ColumnSpec([f for f in spec.fields if f in OF_DRAINAGE], limits=limits))
    tripped = trips_a_rule(parsed.readings, limits)
    lines = {row.line for row, trips in zip(numeric, tripped, strict=True) if trips}
    found = [row for row in rows if row.line in lines]
    if spec.names and len(found) <= MOST_TOTALS:
        # Where rows are judged together, a sum of harmless readings would condemn them all.
        return [row for row in found if not only_sums_up(row, ledger.layout)]
    return found
