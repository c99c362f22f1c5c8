"""Adding, voiding and settling entries, each within one change."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import orjson

from firedamp.record import answers
from firedamp.record.backdated_dangers import mark_backdated_dangers
from firedamp.record.backdated_failures import mark_backdated_failures
from firedamp.record.backdating import Backdating
from firedamp.record.change import Change
from firedamp.record.configuration import Configuration
from firedamp.record.directory import Spelling, spelling_of
from firedamp.record.in_force import InForce
from firedamp.record.kinds import (
    ANSWERS,
    CHECKS,
    EVENTS,
    FACES,
    KINDS,
    OWN_LIMITS,
    PLACES,
    POINTS,
    STORED_KINDS,
    Kind,
)
from firedamp.record.listed_elsewhere import follow_the_list
from firedamp.record.matching import Matcher, only_adds_to
from firedamp.record.reading import rows_of
from firedamp.record.rows import OF_THE_LEDGER, READ_AGAIN, Doubt, Entry, Row, RowCells, Why
from firedamp.record.settlement import Settlement
from firedamp.record.sources import Import
from firedamp.record.stated_limits import limit_stated_under
from firedamp.tables.read.ledger import RECORD_ENTRY, Ledger
from firedamp.tables.read.options import ReadingOptions
from firedamp.tables.read.parsed_ledger import ParsedLedger
from firedamp_models.domain.harmless import remark_key
from firedamp_models.domain.headers import recognise
from firedamp_models.domain.roles import Role, has_role, role_of
from firedamp_models.domain.rules import RULE_NAMES
from firedamp_models.messages import FiredampError, Sentences


@dataclass
class Outcome:
    """What became of the rows that were sent, in their order."""

    kind: Kind
    ids: list[int] = field(default_factory=list)
    added: int = 0
    voided_before: int = 0  # and so left out
    pending: dict[int, Row] = field(default_factory=dict)
    spellings: set[Spelling] = field(default_factory=set)  # of the rows' places

    def take(self, rows: Mapping[int, Row]) -> None:
        void = {at: row for at, row in rows.items() if isinstance(row, Entry) and row.is_void}
        self.pending |= {at: row for at, row in rows.items() if row.doubts and at not in void}
        self.voided_before += sum(not entry.successor for entry in void.values())
        self.spellings.update(spelling_of(self.kind, row.reading) for row in rows.values())


class Writer:
    def __init__(self, change: Change, configuration: Configuration, in_force: InForce) -> None:
        self.change, self.configuration, self._in_force = change, configuration, in_force

    def take(
        self, sent: Import, files: Sequence[Sequence[Row]], idempotency_key: str | None = None
    ) -> Outcome:
        """`files` are the rows of each ledger that was sent."""
        request = idempotency_key and (
            _digest([self.change.by, idempotency_key]),
            _digest([sent.kind.name, [row.cells for rows in files for row in rows]]),
        )
        if request and (ids := self.change.earlier_request(*request)) is not None:
            outcome = Outcome(sent.kind, ids)
            outcome.take({entry.id: entry for entry in self.change.entries(ids)})
            return outcome
        self._remember(sent.kind, [each.ledger for each in sent.ledgers], sent.options)
        outcome = self._add(sent.kind, files, is_new_request=bool(request) and not sent.is_of_files)
        if request:
            self.change.note_request(*request, outcome.ids)
        return outcome

    def _add(self, kind: Kind, files: Iterable[Sequence[Row]], *, is_new_request: bool) -> Outcome:
        outcome = Outcome(kind)
        for rows in filter(None, files):
            self._check_places(kind, rows)
            found = Matcher(kind, self.change).match(rows, is_new_request=is_new_request)
            new = {row: found.better.get(row) for row in rows if row not in found.known}
            ids = dict(zip(new, self._store(kind, new), strict=True))
            self.change.void({entry: ids[row] for row, entry in found.better.items()}, READ_AGAIN)
            outcome.added += len(new)
            outcome.take({at: row for row, at in ids.items()})
            outcome.take({entry.id: entry for entry in found.known.values()})
            ids |= {row: entry.successor or entry.id for row, entry in found.known.items()}
            outcome.ids += map(ids.__getitem__, rows)
        if kind is PLACES and outcome.added:  # a name that is listed is understood
            self._read_pending_again()
        return outcome

    def _check_places(self, kind: Kind, rows: Iterable[Row]) -> None:
        for row in rows if self.change.directory.places.listed else ():
            row.doubts = self.change.directory.checked(kind, row)

    def _rows_of(self, kind: Kind, parsed: ParsedLedger) -> list[Row]:
        self._check_places(kind, rows := rows_of(kind, parsed))
        return rows

    def _store(self, kind: Kind, coming: Mapping[Row, Entry | None]) -> range:
        """Each row with any entry whose place it takes. Returns the new ids."""
        asked = {row: e for row, e in coming.items() if not e or _shows_more(row, than=e)}
        if kind is FACES:
            Backdating(self.change, self._in_force).mark(asked)
        if kind in (POINTS, EVENTS):
            filled_in = {row: e for row, e in coming.items() if e and only_adds_to(e, row)}
            mark_backdated_dangers(self.change, self._in_force, kind, asked | filled_in)
        if kind is CHECKS:
            new = [row for row, earlier in coming.items() if not earlier]
            mark_backdated_failures(self.change, self._in_force, new)
        for row in coming if kind is PLACES else ():
            if OWN_LIMITS in row.reading:  # a misspelt name is refused, as it would stop the board
                self._in_force.limits_named(row.reading[OWN_LIMITS])
        return self.change.add(kind, list(coming))

    def _remember(self, kind: Kind, ledgers: Sequence[Ledger], options: ReadingOptions) -> None:
        """Pending entries that the answers bear on are read again."""
        if not any((options.rename, options.units, options.ignore, options.same, options.distinct)):
            return
        stored = [list(each.values()) for each in self.change.spellings(live=True).values()]
        said = [a for each in ledgers for a in answers.about_headers(kind, each, options)]
        said += (a for each in ledgers for a in answers.about_remarks(each, options))
        said += (a for each in ledgers for a in answers.about_comments(each, options))
        named = list(answers.about_names(ledgers, options, stored))
        # An answer about a header may be given again, after another one.
        subjects = ("kind", "header", "remark", "under")
        latest = {tuple(map(a.get, subjects)): a for a in self.configuration.answers}
        self._add_facts(ANSWERS, said, latest.values())
        self._add_facts(PLACES, named, self.configuration.listed)
        self._read_pending_again(sheets=options.settled)

    def _add_facts(self, kind: Kind, facts: list[RowCells], known: Iterable[RowCells]) -> None:
        had = {frozenset(each.items()) for each in known}
        new = {key: each for each in facts if (key := frozenset(each.items())) not in had}
        self.change.add(kind, [Row(each, each) for each in new.values()])

    def _read_pending_again(self, sheets: Collection[str] = ()) -> None:
        """`sheets` are those that the user has just set aside."""
        self.configuration = self.change.configuration()
        follow_the_list(self.change, self.configuration.places)
        alike, dropped = defaultdict[tuple[str, ...], list[Entry]](list), list[Entry]()
        for entry in self.change.pending():
            known = self.configuration.remembered[KINDS[entry.kind]]
            if entry.doubts[0].why == Why.UNREAD_SHEET:
                dropped += [entry] * (remark_key(entry.doubts[0].cell) in sheets)
            elif any(
                known.speaks_of(doubt.header, doubt.cell) or limit_stated_under(doubt.header)
                for doubt in entry.doubts
            ):
                alike[entry.kind, *_to_read_again(entry)].append(entry)
        self.change.void(dict.fromkeys(dropped), READ_AGAIN)
        # Places last, as a change to their list may put new entries in the place of the others.
        for (name, *_), entries in sorted(alike.items(), key=lambda a: a[0][0] == PLACES.name):
            parsed = self._parse(KINDS[name], list(map(_to_read_again, entries)), ReadingOptions())
            better = {}
            for entry, row in zip(entries, self._rows_of(KINDS[name], parsed), strict=True):
                row.doubts += _still_in_doubt(entry, row)
                if len(row.doubts) < len(entry.doubts) or not _says_anything(row):
                    better[entry] = _in_place_of(entry, row)
            self._succeed(KINDS[name], better, READ_AGAIN)

    def _parse(self, kind: Kind, rows: list[RowCells], options: ReadingOptions) -> ParsedLedger:
        return Import.of_rows(kind, rows, options, self.configuration, self._in_force).ledgers[0]

    def _succeed(self, kind: Kind, rows: Mapping[Entry, Row], reason: str) -> dict[int, Row]:
        """A note that turns out to be harmless leaves no row."""
        kept = {entry: row for entry, row in rows.items() if _says_anything(row)}
        ids = self._store(kind, {row: entry for entry, row in kept.items()})
        self.change.void(dict.fromkeys(rows) | dict(zip(kept, ids, strict=True)), reason)
        if kind is PLACES:
            follow_the_list(self.change, self.change.configuration().places)
        return dict(zip(ids, kept.values(), strict=True))

    def void(self, entry: Entry, reason: str) -> Outcome:
        if entry.successor:
            raise FiredampError("entry_replaced", entry=entry.id, successor=entry.successor)
        if not entry.is_void:  # or it is a retry
            self.change.void({entry: None}, reason)
        if (kind := STORED_KINDS[entry.kind]) is PLACES:
            follow_the_list(self.change, self.change.configuration().places)
        return Outcome(kind, [entry.id], spellings={spelling_of(kind, entry.reading)})

    def void_with(self, entry: Entry, others: Sequence[int], reason: str) -> Outcome:
        """Several of one kind, such as all the rows of a file that was a mistake."""
        outcome, found = self.void(entry, reason), self.change.entries(set(others) - {entry.id})
        alike = {each.id for each in found if each.kind == entry.kind}
        for at in sorted(set(others) - alike - {entry.id}):
            raise FiredampError("unknown_entry", entry=at)
        for each in found:
            outcome.spellings |= self.void(each, reason).spellings
        outcome.ids += sorted(alike)
        return outcome

    def correct(self, entry: Entry, cells: RowCells, reason: str) -> Outcome:
        """In one change, so that the place is never judged without the row."""
        if entry.successor:
            raise FiredampError("entry_replaced", entry=entry.id, successor=entry.successor)
        if entry.is_void or entry.doubts or entry.kind not in KINDS:
            raise FiredampError("not_correctable", entry=entry.id)
        kind, typed = KINDS[entry.kind], _corrected(_to_read_again(entry), cells)
        row = self._rows_of(kind, self._parse(kind, [typed], ReadingOptions()))[0]
        if not _says_anything(row) or (row.reading == entry.reading and not row.doubts):
            raise FiredampError("corrects_nothing", entry=entry.id)
        # The cell that was wrong stays with the void entry.
        kept = _corrected(entry.cells, {header: row.cells.get(header, "") for header in cells})
        row = replace(row, cells=kept, source=entry.source, line=entry.line)
        rows = self._succeed(kind, {entry: row}, reason)
        outcome = Outcome(kind, list(rows), len(rows), spellings={spelling_of(kind, entry.reading)})
        outcome.take(rows)
        return outcome

    def settle(self, entry: Entry, said: Settlement) -> Outcome:
        if entry.is_void or not entry.doubts:
            raise FiredampError("not_pending", entry=entry.id)
        kind, typed = KINDS[entry.kind], _corrected(_to_read_again(entry), said.cells)
        parsed = self._parse(kind, [typed], options := said.options_for(entry.doubts))
        row = _in_place_of(entry, self._rows_of(kind, parsed)[0], said.cells)
        changed, backdated = _doubts(entry, Why.CHANGED), _doubts(entry, Why.BACKDATED)
        if said.replace is None and changed != entry.doubts:  # it was asked about something else
            row.doubts += changed
        if backdated != entry.doubts and row.reading.get("date") == entry.reading.get("date"):
            row.doubts += backdated  # so that no other answer confirms its date by the way
        if row.reading == entry.reading and _cells_in_doubt(row) == _cells_in_doubt(entry):
            causes = Sentences(doubt.message for doubt in entry.doubts)
            raise FiredampError("still_pending", causes=causes)
        rows = self._succeed(kind, {entry: row}, said.reason)
        for earlier in self.change.entries([int(d.cell) for d in changed]) if said.replace else ():
            self.void(earlier, said.reason)
        if entry.doubts[0].why != Why.UNREAD_SHEET:
            self._remember(kind, [parsed.ledger], options)
        outcome = Outcome(kind, list(rows), len(rows), spellings={spelling_of(kind, entry.reading)})
        outcome.take(rows)
        return outcome


def _digest(value: object) -> str:
    return hashlib.sha256(orjson.dumps(value, str, orjson.OPT_SORT_KEYS)).hexdigest()


def _shows_more(row: Row, *, than: Entry) -> bool:
    """As a pending entry may, once it is understood. Its date is asked about only once."""
    return bool(than.doubts) and row.reading != than.reading and not _doubts(than, Why.BACKDATED)


def _doubts(row: Row, why: Why) -> list[Doubt]:
    return [doubt for doubt in row.doubts if doubt.why == why]


def _still_in_doubt(entry: Entry, row: Row) -> list[Doubt]:
    """What its ledger cast on it. A point that newly shows a measurement is of the right kind."""
    was, now = (not RULE_NAMES.isdisjoint(each.reading) for each in (entry, row))
    is_measured = entry.kind == POINTS.name and now and not was
    kept = set(OF_THE_LEDGER) - ({Why.WRONG_KIND} if is_measured else set())
    return [doubt for doubt in entry.doubts if doubt.why in kept]


def _cells_in_doubt(row: Row) -> set[str]:
    return {doubt.cell for doubt in row.doubts if doubt.why != Why.NO_PLACE or row.reading}


def _says_anything(row: Row) -> bool:
    return bool(row.reading) or any(
        doubt.why not in (Why.NO_PLACE, Why.SEEN_BEFORE) for doubt in row.doubts
    )


def _to_read_again(entry: Entry) -> RowCells:
    """What was read, with the rest as it was typed."""
    bad = {doubt.field for doubt in entry.doubts}
    read = {name: value for name, value in entry.reading.items() if name not in bad}
    rest = {header: cell for doubt in entry.doubts for header, cell in doubt.cells.items()}
    return {RECORD_ENTRY: entry.id} | read | rest


def _corrected(cells: RowCells, corrections: Mapping[str, Any]) -> RowCells:
    """A correction goes by a cell's header, or else replaces every cell of its field or role."""
    meant = {_meaning(header) for header in corrections if header not in cells}
    return {h: cell for h, cell in cells.items() if _meaning(h) not in meant} | dict(corrections)


def _meaning(header: str) -> object:
    if heading := recognise(header, at_face=True):
        return heading.field
    return Role.HOLE if has_role(header, Role.HOLE) else role_of(header) or header


def _in_place_of(entry: Entry, row: Row, corrections: RowCells | None = None) -> Row:
    cells = entry.cells | ({h: row.cells.get(h, "") for h in corrections or ()})
    return replace(row, cells=cells, source=entry.source, line=entry.line)
