"""The record, as commands and routes use it. One of these may serve many threads."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from threading import Lock
from typing import Any

from firedamp.record import limits_log, saved_pasts
from firedamp.record.asking import as_table, ledger_rows
from firedamp.record.board import Board
from firedamp.record.board_view import BoardView
from firedamp.record.change import Change
from firedamp.record.configuration import Configuration
from firedamp.record.database import Database
from firedamp.record.directory import Directory
from firedamp.record.evidence import Evidence
from firedamp.record.face_rows import leave_to_an_engineer
from firedamp.record.history import history
from firedamp.record.in_force import InForce
from firedamp.record.keys import KeyRole
from firedamp.record.kinds import EVIDENCE_KINDS, FACES, Kind
from firedamp.record.listed_limits import ListedLimits
from firedamp.record.location import Location
from firedamp.record.preview import preview
from firedamp.record.reading import rows_of
from firedamp.record.rows import Entry, Row, RowCells
from firedamp.record.shown import Filter, as_listed
from firedamp.record.snapshot import Head, Snapshot
from firedamp.record.sources import Import
from firedamp.record.writing import Outcome, Writer
from firedamp.tables.write import to_csv, to_file
from firedamp_models.messages import FiredampError, Language, quoted

PAGE = 500  # entries read at a time


class Record:
    def __init__(self, location: Location) -> None:
        self.database, self._configuration = Database(location), Configuration()
        self._left: tuple[Head, Directory] | None = None  # by this process's last change
        self._boards: dict[str, Board] = {}
        self._lock = Lock()

    def close(self) -> None:
        self.database.close()

    @contextmanager
    def snapshot(self, at: str | None = None) -> Iterator[Snapshot]:
        with self.database.reading() as connection:
            yield Snapshot(connection, at)

    def latest(self) -> tuple[Head, Configuration]:
        with self.snapshot() as snapshot:
            return snapshot.head, self.configuration_of(snapshot)

    def configuration_of(self, snapshot: Snapshot) -> Configuration:
        if (known := self._configuration).at != snapshot.head.configured_at:
            self._configuration = known = snapshot.configuration()
        return known

    @contextmanager
    def changing(self, by: str, *, dry_run: bool = False) -> Iterator[Change]:
        with self.database.writing(dry_run=dry_run) as connection:
            change = Change(connection, quoted(by))
            places = self.configuration_of(change).places
            (head, directory), self._left = self._left or (Head(), None), None
            if not (directory and directory.places is places and change.follows(head)):
                directory = Directory(places)
            change.take_up(directory)
            yield change
            # If the commit fails, no later change follows this one.
            self._left = change.finish(), change.directory

    @contextmanager
    def writing(self, by: str, in_force: InForce, *, dry_run: bool = False) -> Iterator[Writer]:
        with self.changing(by, dry_run=dry_run) as change:
            configuration = self.configuration_of(change)
            limits_log.note(change, configuration, in_force.registry)
            yield Writer(change, configuration, in_force)

    def add(
        self, sent: Import, by: str, in_force: InForce, idempotency_key: str | None = None
    ) -> Outcome:
        files = _rows_in(sent)
        with self.writing(by, in_force) as writer:
            return writer.take(sent, files, idempotency_key)

    @contextmanager
    def trying(self, sent: Import, by: str, in_force: InForce) -> Iterator[tuple[Outcome, Change]]:
        """A dry run: what would become of the rows, and the record that they would leave."""
        files = _rows_in(sent)
        with self.writing(by, in_force, dry_run=True) as writer:
            yield writer.take(sent, files), writer.change

    @contextmanager
    def amending(
        self, entry: str, by: str, in_force: InForce, *, dry_run: bool = False
    ) -> Iterator[tuple[Writer, Entry]]:
        at = int(entry) if re.fullmatch("[0-9]{1,10}", entry) else 0
        if not 0 < at <= self.latest()[0].last_entry:
            raise FiredampError("unknown_entry", entry=entry)
        with self.writing(by, in_force, dry_run=dry_run) as writer:
            yield writer, writer.change.entries([at])[0]

    def foresee(
        self, tried: Change, outcome: Outcome, in_force: InForce, language: Language
    ) -> dict[str, Any]:
        """Within a dry run, which keeps other writers from coming between the two boards."""
        before, board = self.view(in_force, language), Board.of(tried, in_force)
        seen = preview(tried, before, board, language)
        return {**board.state_of(outcome, language), "preview": seen}

    def note_limits(self, in_force: InForce) -> None:
        """For `at`, which needs the limits of its time."""
        if limits_log.differing(self.latest()[1], in_force.registry) and self.database.exists():
            with self.writing("limits.toml", in_force):
                pass

    @contextmanager
    def board(self, in_force: InForce, most_seconds: float = -1) -> Iterator[Board]:
        """Up to date, and for one thread at a time. It may be given a time to wait for its turn."""
        signature = in_force.signature
        if not self._lock.acquire(timeout=most_seconds):
            raise FiredampError("busy")
        with ExitStack() as stack:
            stack.callback(self._lock.release)
            snapshot = stack.enter_context(self.snapshot())
            board = self._boards.pop(in_force.name, None)
            if not (board and board.signature == signature and snapshot.follows(board.head)):
                board = Board(in_force)
            board.update(snapshot, self.configuration_of(snapshot))
            self._boards[in_force.name] = board
            yield board

    def pasts_to_save(self) -> list[dict[str, Any]]:
        """Those that took long to make, each only once."""
        each = (board.faces.saved.unsaved for board in list(self._boards.values()))
        return [past for some in each for key in list(some) if (past := some.pop(key, None))]

    def save_pasts(self, pasts: list[dict[str, Any]]) -> None:
        """If they cannot be written, they are made again."""
        if pasts:
            with suppress(FiredampError), self.database.writing() as connection:
                saved_pasts.save(connection, pasts)

    def view(
        self, in_force: InForce, language: Language, shown: Filter | None = None, at: str = ""
    ) -> BoardView:
        """`at` is a time as stored."""
        if not at:
            with self.board(in_force) as board:
                return board.chosen(shown, language) if shown else board.view(language)
        with self.snapshot(at) as snapshot:
            board = Board.of(snapshot, limits_log.in_force_at(snapshot, in_force))
            return board.chosen(shown, language) if shown else board.view(language)

    def history(self, in_force: InForce, names: RowCells, language: Language) -> dict[str, Any]:
        with self.board(in_force) as board:
            return history(board, names, language)

    def unchanged(self, head: Head, in_force: InForce, language: Language) -> BoardView | None:
        """The board, if it is at hand for this very change. It neither waits nor reads."""
        board = self._boards.get(in_force.name)
        is_current = board and board.signature == in_force.signature
        return board.views.get((head, language)) if board and is_current else None

    def rows(self, kind: Kind) -> list[RowCells]:
        """The entries that count, as the rows of a ledger. Pending ones have the key `pending`."""
        with self.snapshot() as snapshot:
            spellings = snapshot.spellings(live=True)[kind]
            placements = self.configuration_of(snapshot).places.placements(kind, spellings)
            return ledger_rows(snapshot.of_kind(kind), placements)

    def evidence(self) -> Evidence:
        with self.snapshot() as snapshot:
            return Evidence.of(snapshot, self.configuration_of(snapshot).places)

    def listed_limits(self) -> ListedLimits | None:
        with self.snapshot() as snapshot:
            return ListedLimits.of(snapshot, self.configuration_of(snapshot).places)

    def bears_on_models(self, outcome: Outcome) -> bool:
        """Whether these rows may. It never fails, as what is stored must be acknowledged."""
        if outcome.kind is FACES and outcome.ids and not outcome.pending:
            with suppress(FiredampError), self.snapshot() as snapshot:
                found = snapshot.gas_at_faces(since=min(outcome.ids) - 1)
                return not {each.id for each in found}.isdisjoint(outcome.ids)
        return outcome.kind in (*EVIDENCE_KINDS, FACES)

    def export(self, kind: Kind, shown: Filter, form: str, language: Language) -> bytes:
        """With no `form`, CSV for a terminal."""
        shown.check_names(rows := self.rows(kind))
        table = as_table(kind, list(filter(shown.fits, rows)) if shown else rows)
        return to_file(table, form, language) if form else to_csv(table, for_excel=False)

    def listing(
        self, kind: Kind, shown: Filter, after: int, language: Language, *, newest: bool = False
    ) -> Iterator[dict[str, Any]]:
        """Every entry, void or not, from the oldest or the newest on."""
        with self.snapshot() as snapshot:
            places = self.configuration_of(snapshot).places
            while page := snapshot.page(kind, after, PAGE, newest=newest):
                for entry, facts in page:
                    row = as_listed(entry, facts, language)
                    if not shown or shown.fits(row | places.placement(kind, entry.reading).names):
                        yield row
                after = page[-1][0].id


def _rows_in(sent: Import) -> list[list[Row]]:
    files = [rows_of(sent.kind, each) for each in sent.ledgers]
    if sent.kind is FACES and not sent.role.includes(KeyRole.ENGINEER):
        leave_to_an_engineer([row for rows in files for row in rows])
    return files
