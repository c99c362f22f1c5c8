"""Which rows the record has already, which it now reads better, and which have changed."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property

from firedamp.record.change import Change
from firedamp.record.directory import spelling_of
from firedamp.record.kinds import Kind
from firedamp.record.rows import OF_THE_LEDGER, Doubt, Entry, Row, RowCells, Why, doubts_as_text
from firedamp.tables.read.ledger import RECORD_ENTRY
from firedamp_models.domain.places import Place

_OF_THE_MOMENT = (*OF_THE_LEDGER, Why.FUTURE_DATE)  # doubts that are not in a row's cells


@dataclass
class Matches:
    known: dict[Row, Entry] = field(default_factory=dict)
    better: dict[Row, Entry] = field(default_factory=dict)  # each takes its entry's place


class Matcher:
    """A row that a ledger holds twice is stored twice, as two holes may read the same."""

    def __init__(self, kind: Kind, change: Change) -> None:
        self._kind, self._change, self._directory = kind, change, change.directory

    def _place(self, reading: RowCells) -> Place:
        return self._directory.placed(self._kind, spelling_of(self._kind, reading))[0]

    def _content(self, row: Row) -> Hashable:
        place, layout = self._directory.placed(self._kind, spelling_of(self._kind, row.reading))
        values = (layout | row.reading).items()
        return place, frozenset(each for each in values if each[0] not in self._kind.names)

    def match(self, rows: Sequence[Row], *, is_new_request: bool = False) -> Matches:
        """The rows are of one file or request. Those that have changed get a doubt."""
        places = {self._place(row.reading) for row in rows}
        ids = [at for each in places for at in self._directory.at_place.get((self._kind, each), ())]
        positions = {position for row in rows if (position := row.position) is not None}
        stored = self._change.near(ids, positions) if ids else []
        file = _File(rows)
        left = {each.id: each for each in stored if file.may_repeat(each)}
        if not left:
            return Matches()
        # Nothing but its request tells one advance from another of the same length that day.
        rows = [row for row in rows if not (is_new_request and _is_a_bare_advance(row))]
        found, waiting = Matches(), dict.fromkeys(rows)
        others = {at for at, entry in left.items() if file.is_of_another(_latest(entry, left))}
        for among in filter(None, (left.keys() - others, others)):  # its own ledger's come first
            self._compare(waiting, left, among, found)
        self._find_changed(list(waiting), [e for e in left.values() if not e.is_void], found)
        if file.source:
            _doubt_repeats(file, found.known)
        return found

    def _compare(
        self, waiting: dict[Row, None], left: dict[int, Entry], among: set[int], found: Matches
    ) -> None:
        """What is paired leaves `waiting` and `left`."""
        content = cache(self._content)

        def pairs(key: Callable[[Row], Hashable], *, dated: bool = True) -> dict[Row, Entry]:
            pool, paired = defaultdict[Hashable, list[Entry]](list), {}
            for entry in (left[at] for at in sorted(among & left.keys())) if waiting else ():
                if dated or entry.position is None:
                    pool[key(entry)].append(entry)
            for row in list(waiting) if pool else ():
                if first := next((e for e in pool.get(key(row), ()) if e.id in left), None):
                    paired[row] = _take(first, left)
                    del waiting[row]
            return paired

        def typed(row: Row) -> Hashable:
            return self._place(row.reading), frozenset((h, str(c)) for h, c in row.cells.items())

        found.known |= pairs(lambda row: (content(row), doubts_as_text(row.doubts)))
        found.known |= pairs(lambda row: (content(row), doubts_as_text(_in_the_cells(row))))
        for row, entry in self._mended(waiting, left.values()).items():
            found.better[row] = entry
            del waiting[row], left[entry.id]
        # The same cells, read with other options, or with more dates to show their order.
        reread = pairs(lambda row: (typed(row), row.position)) | pairs(typed, dated=False)
        for row, entry in reread.items():
            is_no_better = len(_in_the_cells(row)) >= len(_in_the_cells(entry))
            if entry.is_void or (content(row) == content(entry) and is_no_better):
                found.known[row] = entry
            elif _in_the_cells(entry) or entry.position != row.position:
                row.doubts += (doubt for doubt in entry.doubts if doubt.why in OF_THE_LEDGER)
                found.better[row] = entry
            else:
                _mark_changed(row, entry)

    def _mended(self, rows: Iterable[Row], stored: Iterable[Entry]) -> dict[Row, Entry]:
        """The rows that come again with the names that the list of places has."""
        pool = defaultdict[Hashable, list[Entry]](list)
        for entry in (e for e in stored if e.has(Why.LISTED_ELSEWHERE) and not e.is_void):
            pool[self._content(entry)].append(entry)
        fitting = [row for row in rows if not row.has(Why.LISTED_ELSEWHERE)] if pool else []
        found = {row: alike.pop(0) for row in fitting if (alike := pool.get(self._content(row)))}
        for row, entry in found.items():
            row.doubts += (
                d for d in entry.doubts if d.why in OF_THE_LEDGER and d not in row.doubts
            )
        return found

    def _find_changed(self, rows: list[Row], stored: list[Entry], found: Matches) -> None:
        """A row has changed if it is the same measurement as a stored one and says otherwise, or
        if it stands where a stored row stood, in a ledger whose other rows have not moved."""
        ledgers = {e.source for row, e in found.known.items() if row.source and row.line == e.line}
        by_line = {entry.line: entry for entry in stored if entry.source in ledgers}
        by_identity = defaultdict[Hashable, list[Entry]](list)
        for entry in stored:
            by_identity[self._identity(entry)].append(entry)
        for row in rows if stored else ():
            alike = by_identity.get(self._identity(row) or (), ())
            differing = (entry for entry in alike if self._contradicts(row, entry))
            if not (earlier := next(differing, by_line.get(row.line))):
                continue
            if earlier in alike and only_adds_to(earlier, row):
                found.better[row] = earlier
            else:
                _mark_changed(row, earlier)

    def _identity(self, row: Row) -> Hashable:
        kind, reading = self._kind, {"stage": "prediction"} | row.reading
        if any(reading.keys().isdisjoint(group.split()) for group in kind.identified_by):
            return None
        return self._place(reading), *map(reading.get, kind.identity)

    def _contradicts(self, row: Row, entry: Entry) -> bool:
        shared = (row.reading.keys() & entry.reading.keys()).difference(self._kind.names)
        return any(row.reading[name] != entry.reading[name] for name in shared)


class _File:
    """The rows that were sent. Those of a JSON request have no source."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows, self.source = rows, rows[0].source

    @cached_property
    def _digests(self) -> set[str]:
        return {row.digest for row in self.rows}

    def _has_what_stood_beside(self, entry: Entry) -> bool:
        return all(doubt.beside in self._digests for doubt in entry.doubts if doubt.beside)

    def may_repeat(self, entry: Entry) -> bool:
        """A ledger still holds the row that was voided, but who sends it alone means it again. Of
        another sheet only the name is stored, and it may say something else by now. Each ledger's
        note has an entry of its own, so that to void one leaves the others."""
        if not entry.is_void:
            return self._has_what_stood_beside(entry)
        return bool(self.source or entry.successor) and not entry.has(Why.UNREAD_SHEET)

    def is_of_another(self, entry: Entry) -> bool:
        """Of the entries for which it matters which ledger they came in."""
        return _may_be_meant_again(entry) and not (
            entry.source == self.source and self._has_what_stood_beside(entry)
        )


def _doubt_repeats(file: _File, known: dict[Row, Entry]) -> None:
    """A void holds only for the ledger that its row came in. An advance is also the same one in a
    file that has other rows of that ledger, or in an export."""
    is_unmoved = len(known) > 1 or len(known) == len(file.rows)
    taken_in = {entry.source for entry in known.values() if not _may_be_meant_again(entry)}
    for row, entry in [pair for pair in known.items() if _may_be_meant_again(pair[1])]:
        is_copied = entry.source in taken_in or RECORD_ENTRY in row.cells
        if (is_unmoved and not file.is_of_another(entry)) or (is_copied and not entry.is_void):
            continue
        del known[row]
        row.doubts.append(Doubt(Why.SEEN_BEFORE, cell=str(entry.id)))


def _may_be_meant_again(entry: Entry) -> bool:
    """A row that was voided, or an advance that only its length tells from the next."""
    return (entry.is_void and not entry.successor) or _is_a_bare_advance(entry)


def only_adds_to(entry: Entry, row: Row) -> bool:
    """As when the metres driven are filled in after the shift."""
    return not entry.doubts and entry.reading.items() <= row.reading.items()


def _latest(entry: Entry, stored: dict[int, Entry]) -> Entry:
    return _latest(stored[entry.successor], stored) if entry.successor in stored else entry


def _take(entry: Entry, left: dict[int, Entry]) -> Entry:
    """With those that took its place; the last of them is given."""
    del left[entry.id]
    return _take(left[entry.successor], left) if entry.successor in left else entry


def _is_a_bare_advance(row: Row) -> bool:
    return row.reading.get("stage") == "advance" and "chainage_m" not in row.reading


def _in_the_cells(row: Row) -> list[Doubt]:
    return [doubt for doubt in row.doubts if doubt.why not in _OF_THE_MOMENT]


def _mark_changed(row: Row, earlier: Entry) -> None:
    before, now = earlier.reading, row.reading
    names = [name for name in before | now if before.get(name) != now.get(name)]
    changes = (f"{name} {before.get(name, '-')} → {now.get(name, '-')}" for name in names[:5])
    row.doubts.append(Doubt(Why.CHANGED, ", ".join(changes) or "-", str(earlier.id)))
