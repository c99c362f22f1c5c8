"""From a parsed ledger to rows that stand alone, each with whatever keeps it pending."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np

from firedamp.record import clock
from firedamp.record.face_rows import keep_what_the_ledger_implies
from firedamp.record.kinds import FACES, Kind
from firedamp.record.likely_kinds import of_another_kind, why_it_does_not_fit
from firedamp.record.rows import BAD_CELL, Doubt, Row, RowCells, Why
from firedamp.tables.read.column import Column, unescaped
from firedamp.tables.read.layout import EXTRA_CELLS
from firedamp.tables.read.parsed_ledger import ParsedLedger
from firedamp_models.arrays import Array
from firedamp_models.assessments.face.rows import filled_down
from firedamp_models.domain.calendar import NO_YEAR, day_numbers, read_date
from firedamp_models.domain.choices import CHOICES, choice_of
from firedamp_models.domain.days import possible_days
from firedamp_models.domain.fields import (
    ID,
    OF_DRAINAGE,
    Field,
    field_named,
)
from firedamp_models.domain.harmless import NOTE
from firedamp_models.domain.levels import level_name
from firedamp_models.domain.roles import Role, role_of
from firedamp_models.messages import FiredampError, quoted

CLOCKS_DIFFER = timedelta(minutes=15)


def rows_of(kind: Kind, parsed: ParsedLedger) -> list[Row]:
    ledger, readings = parsed.ledger, parsed.readings
    headers, doubts = _headers(ledger.columns), defaultdict[int, list[Doubt]](list)
    columns = _names(kind, parsed) | _numbers(parsed, headers, doubts)
    _note_unread(parsed, headers, doubts)
    for name in (name for name in columns if readings.unread_names and role_of(name)):
        for row, cell in enumerate(columns[name]):  # a name that was filled down brings its doubt
            if cell in readings.unread_names and row not in doubts:
                doubts[row].append(Doubt(Why.UNREAD, name, cell))
    if dates := columns.get("date"):
        columns["date"], future = _dates(dates)
        faulty = dict.fromkeys(future, Why.FUTURE_DATE)
        if kind is FACES:  # whose rows must be put in order
            faulty |= {d: Why.BAD_VALUE for d in set(dates) if d and not read_date(d).days}
        for row in (row for row, cell in enumerate(dates) if cell in faulty):
            doubts[row].append(Doubt(faulty[dates[row]], "date", dates[row]))
    typed = {header: column.typed for column, header in headers.items()}
    source = _source(parsed)
    rows = [
        Row(cells, reading, doubts.get(at, []), source, line)
        for at, (cells, reading, line) in enumerate(
            zip(_by_row(typed, "", ledger.rows), _by_row(columns, None, ledger.rows),
                ledger.layout.lines, strict=True)
        )
    ]  # fmt: skip
    for at in readings.non_data:  # a total that trips a rule may be of any place
        rows[at].reading = {n: v for n, v in rows[at].reading.items() if not role_of(n)}
    if kind is FACES:
        keep_what_the_ledger_implies(rows, readings)
    placed_by = set(kind.placed_by)
    for each in rows:
        if placed_by.isdisjoint(each.reading):
            each.doubts.append(Doubt(Why.NO_PLACE))
    if misfits := [] if readings.is_from_record else of_another_kind(kind, ledger, rows):
        doubt = why_it_does_not_fit(kind, ledger)
        for each in misfits:
            each.doubts.append(doubt)
    return [*rows, *_notes(parsed, source, rows)]


def names_by_row(kind: Kind, parsed: ParsedLedger) -> list[RowCells]:
    """Those that say where each row is."""
    columns = {name: cells for name, cells in _names(kind, parsed).items() if name in kind.names}
    return _by_row(columns, None, parsed.ledger.rows)


def _by_row(columns: Mapping[str, Sequence[Any]], blank: object, rows: int) -> list[RowCells]:
    found = [
        dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)
    ]
    for name, column in columns.items():
        for row in [row for row, cell in enumerate(column) if cell == blank] * (blank in column):
            del found[row][name]
    return found or [{} for _ in range(rows)]


def _headers(columns: Sequence[Column]) -> dict[Column, str]:
    """Each is unlike the others."""
    found: dict[Column, str] = {}
    for column in columns:
        header = column.header or f"column_{column.letter}"
        found[column] = header + " " * sum(each.rstrip() == header for each in found.values())
    return found


def _source(parsed: ParsedLedger) -> str | None:
    name, sheet = parsed.ledger.source.name, parsed.ledger.layout.sheet
    return quoted(sheet if sheet.startswith(name) else f"{name}, {sheet}") or None


def _names(kind: Kind, parsed: ParsedLedger) -> dict[str, Sequence[Any]]:
    """With those that the question has no use for, such as an event's face."""
    readings = filled_down(parsed.readings) if kind is FACES else parsed.readings
    found: dict[str, Sequence[Any]] = {}
    for name, cells in readings.values.items():
        role = name if name in (Role.HOLE, Role.LOCATION) else role_of(name)
        if role in CHOICES:
            codes = {cell: cell and str(choice_of(role, cell) or cell) for cell in set(cells)}
            found[str(role)] = list(map(codes.get, cells))
        elif not isinstance(cells, np.ndarray):
            found[str(role or name)] = cells
    for column in (column for column in parsed.ledger.in_use if column not in parsed.read):
        name = str(column.role or column.name)
        is_taken = name in found or (kind is FACES and column.role is Role.SITE)
        if (column.role or name == ID) and not is_taken:
            unread = parsed.unread_in.get(column, parsed.readings.no_row).tolist()
            found[name] = [None if u else n for n, u in zip(column.levels(), unread, strict=True)]
    return found


def _numbers(
    parsed: ParsedLedger, headers: Mapping[Column, str], doubts: dict[int, list[Doubt]]
) -> dict[str, Sequence[Any]]:
    """Every known field, as training may want those that the rules do not."""
    ledger, readings, found = parsed.ledger, parsed.readings, dict[str, Sequence[Any]]()
    numbers = {
        name: (values, readings.worst.get(name, values))
        for name, values in readings.values.items()
        if isinstance(values, np.ndarray)
    }
    for of in (column.field for column in ledger.in_use if column not in parsed.read):
        if of and of.name not in numbers and of not in OF_DRAINAGE:
            with suppress(FiredampError):  # and then its cells were marked as unread
                numbers[of.name] = ledger.numbers(ledger.stating(of), of, ranges_suffice=True)[:2]
    failed = defaultdict[str, set[int]](set)
    for row, faults in readings.faults.items():
        for fault in faults:
            failed[fault.field].add(row)
    for name, (values, worst) in numbers.items():
        of = field_named(name)
        own = [c for c in ledger.in_use if c.name == name or c.field is of]
        found[name], bad = _as_cells(of, values, worst)
        for column in own:
            bad.update(np.flatnonzero(parsed.unread_in.pop(column, False)).tolist())
        for row in sorted(bad | failed[name]):
            found[name][row] = _as_bad_cell(of, worst[row])  # type: ignore[index]
            cells = {headers[c]: c.cells[row] for c in own if c.cells[row] != ""}
            quote = " ".join(_text(c.typed[row]) for c in own).strip()
            doubts[row].append(Doubt(Why.BAD_VALUE, next(iter(cells), name), quote, name, cells))
    return found


def _as_cells(of: Field, values: Array, worst: Array) -> tuple[list[Any], set[int]]:
    """And the rows that have only a worst case."""
    cells, bad = values.tolist(), set[int]()
    if of.kind == "flag":
        cells = [cell == 1 for cell in cells]
    for row in np.flatnonzero(values != worst).tolist():  # which NaN never equals
        value, end = values[row], worst[row]
        if value == value and end == end:  # a range, by its midpoint and its dangerous end
            cells[row] = "~".join(map(_digits, sorted([round(2 * value - end, 10), end])))
        elif value != value:
            cells[row] = None
            bad.update([row] * bool(end == end))
    return cells, bad


def _as_bad_cell(of: Field, worst: float) -> str:
    """One that is bad again when it is read, and trips the same rules."""
    says_nothing = worst != worst or (of.kind == "flag" and not worst)
    return BAD_CELL if says_nothing else f"{_digits(worst)} (?)"


def _digits(number: float) -> str:
    return np.format_float_positional(number, trim="-")


def _text(cell: Any) -> str:
    return level_name(unescaped(cell))


def _note_unread(
    parsed: ParsedLedger, headers: Mapping[Column, str], doubts: dict[int, list[Doubt]]
) -> None:
    unread = {column: np.flatnonzero(rows).tolist() for column, rows in parsed.unread_in.items()}
    unread |= {c: [*parsed.ledger.overlong()] for c in headers if c.header == EXTRA_CELLS}
    for column, rows in unread.items():
        header, key = headers[column], parsed.ledger.key_of(column)
        for row in rows:
            cell = column.cells[row]
            cells = {} if column in parsed.read else {header: cell}
            doubts[row].append(Doubt(Why.UNREAD, header, _text(cell), cells=cells, key=key))


def _notes(parsed: ParsedLedger, source: str | None, rows: Sequence[Row]) -> Iterator[Row]:
    """A note may speak of any place, and so is a row with none. Only the rows beside it tell it
    from the same words in another ledger."""
    for key, note in parsed.readings.notes.items():
        said: dict[str, Any] = note.details
        text, own = said.get("sheet") or said["cell"], parsed.ledger.source
        is_a_title = text == own.sheet and not own.is_one_of_several
        why = Why.UNREAD_SHEET if "sheet" in said and not is_a_title else Why.UNREAD
        doubt = Doubt(
            why, NOTE, text, cells={NOTE: text}, beside=rows[0].digest if rows else "", key=key
        )
        yield Row(dict(doubt.cells), {}, [doubt], source, said.get("row"))


def _dates(cells: Sequence[str | None]) -> tuple[list[str | None], set[str]]:
    """Year first and in the mine's zone, wherever the ledger leaves no doubt of the day; and the
    cells that lie in the future."""
    now, written = clock.now(), dict[str | None, str]()
    latest = (now + CLOCKS_DIFFER).replace(tzinfo=None)
    stated = filter(None, map(possible_days, set(cells)))
    future = {days.text for days in stated if days.first > latest.toordinal()}
    for cell, (first, last) in day_numbers(cells).items():
        assert isinstance(cell, str)
        _, minute, shift = read_date(cell)
        time = datetime.fromordinal(first) + timedelta(minutes=minute or 0)
        with suppress(ValueError, OverflowError):
            exact = datetime.fromisoformat(cell)
            time = (exact.astimezone(clock.zone()) if exact.tzinfo else exact).replace(tzinfo=None)
        if time > latest:
            future.add(cell)
        if first == last and date.fromordinal(first).year > NO_YEAR:
            text = time.isoformat(" ", "seconds").removesuffix(":00").removesuffix(" 00:00")
            written[cell] = f"{text} {shift}" if shift else text
    return [written.get(cell, cell) for cell in cells], future
