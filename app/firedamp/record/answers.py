"""What is worth remembering of the options that a user gave for some ledgers."""

from collections import Counter
from collections.abc import Iterator, Sequence

from firedamp.record.configuration import is_known
from firedamp.record.kinds import ALIASES, DISTINCT, NAME, PLACES, Kind
from firedamp.record.rows import RowCells
from firedamp.tables.read.column import Column
from firedamp.tables.read.comments import COMMENTS, words_of
from firedamp.tables.read.ledger import RECORD_ENTRY, Ledger
from firedamp.tables.read.notes import row_text
from firedamp.tables.read.options import ReadingOptions
from firedamp.tables.read.pending_column import PENDING
from firedamp.tables.read.remembered import holds_numbers
from firedamp_models.domain.fields import FIELDS
from firedamp_models.domain.harmless import NOTE, holds_remarks, remark_key
from firedamp_models.domain.levels import level_key, level_name
from firedamp_models.domain.places import ALL, Names
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.respelling import is_respelling
from firedamp_models.domain.roles import Role
from firedamp_models.domain.wording import NO, YES, has_words, plain

OTHERS = "others"  # in `distinct`, where a name has no respelling to list


def about_headers(kind: Kind, ledger: Ledger, options: ReadingOptions) -> Iterator[RowCells]:
    """By header, as a letter means another column in the next file."""
    options = options.of_file(ledger.source.file)
    counts = Counter(column.header for column in ledger.columns)
    named = [column for text in (*options.rename, *options.units) for column in ledger.find(text)]
    ignored = [column for text in options.ignore for column in ledger.find(text)]
    for column in ledger.columns:
        if counts[column.header] > 1 or column.header in ("", PENDING, RECORD_ENTRY, *FIELDS):
            continue
        about = {"kind": kind.name, "header": column.header}
        if column in ignored:
            if not is_known(column.header) and holds_numbers(column):
                yield about
        elif column in named:
            unit = {"unit": column.chosen_unit} if column.chosen_unit else {}
            yield about | {"meaning": column.name} | unit


def about_remarks(ledger: Ledger, options: ReadingOptions) -> Iterator[RowCells]:
    """A text is harmless under its own header only, unless it is a note or a remark. Of an unknown
    column that is set aside, only the yes or no that it now holds is remembered."""
    own = options.of_file(ledger.source.file)
    texts = [remark_key(row_text(row.cells)) for row in ledger.ignored_rows]
    tab = remark_key(ledger.source.sheet or "")
    texts += [tab] * (tab in own.settled and not ledger.source.is_one_of_several)
    cells = list(_ignored_cells(ledger, options, are_names=False))
    for column in (c for text in own.ignore for c in ledger.find(text) if not is_known(c.header)):
        cells += ((column, remark_key(c)) for c in column.cells.values if _is_yes_or_no(c))
    texts = [text for text in texts if not _is_remembered_by_words(text)]
    for column, text in (each for each in cells if not _is_remembered_by_words(each[1])):
        if holds_remarks(column.header):
            texts.append(text)
        elif has_words(text) and column.header != PENDING:
            yield {"remark": text, "under": column.header}
    yield from ({"remark": text} for text in texts if _stands_alone(text))


def about_comments(ledger: Ledger, options: ReadingOptions) -> Iterator[RowCells]:
    """By their words, in whichever cell. A bare yes, no or number speaks of its own cell."""
    said = options.of_file(ledger.source.file).settled
    cells = [cell for c in ledger.in_use if c.header in (COMMENTS, NOTE) for cell in c.cells.values]
    found = {words for cell in cells if remark_key(cell) in said for words in words_of(cell)}
    found.update(words for row in ledger.ignored_rows for words in words_of(row_text(row.cells)))
    cells += (row_text(row.cells) for row in ledger.non_data_rows)
    found.update(words for cell in cells for words in words_of(cell) if words in said)
    return ({"remark": words, "under": COMMENTS} for words in sorted(found) if _stands_alone(words))


def _stands_alone(words: str) -> bool:
    return has_words(words) and not _is_yes_or_no(words)


def _is_remembered_by_words(text: str) -> bool:
    return bool(comments := words_of(text)) and all(map(_stands_alone, comments))


def _is_yes_or_no(cell: object) -> bool:
    return plain(cell) in YES | NO


def about_names(
    ledgers: Sequence[Ledger], options: ReadingOptions, stored: Sequence[Sequence[RowCells]]
) -> Iterator[RowCells]:
    """As rows of places. `stored` has the places that each kind of entry has named."""
    for ledger in ledgers:
        yield from ({NAME: name} for _, name in _ignored_cells(ledger, options, are_names=True))
    yield from ({NAME: name, ALIASES: other} for other, name in options.same)
    if options.distinct:
        yield from _told_apart(options.distinct, ledgers, stored)


def _ignored_cells(
    ledger: Ledger, options: ReadingOptions, *, are_names: bool
) -> Iterator[tuple[Column, str]]:
    ignored = options.of_file(ledger.source.file).ignore
    wanted = {remark_key(text) for text in ignored if not ledger.find(text)}
    for column in ledger.in_use if wanted else ():
        if bool(column.role) == are_names and column.header != PENDING:
            found = wanted.intersection(map(remark_key, column.cells.values))
            yield from ((column, text) for text in sorted(found))


def _told_apart(
    given: Sequence[str], ledgers: Sequence[Ledger], stored: Sequence[Sequence[RowCells]]
) -> Iterator[RowCells]:
    """From the respellings that are known now, as a later one may be the same place after all.
    `all` takes only the names that are in doubt."""
    respellings = {name: set[str]() for name in given if name != ALL}
    for role in map(Role, PLACES.names):
        own = (c for each in ledgers for c in each.in_use if c.role is role)
        sent = [name for column in own for name in set(column.levels())]
        columns = [sent, *([row.get(role) for row in rows] for rows in stored)]
        names = Names(role, [Readings(len(each), {role: each}) for each in columns], ())
        for key in sorted(filter(None, set(names.of_rows[0]))) if ALL in given else ():
            if any(other != key and names.may_be(key, other) for other in names.shown):
                respellings.setdefault(names.shown[key], set())
        for name, found in respellings.items():
            key = level_key(level_name(name), role)
            alike = (k for k in names.shown if k != key and is_respelling(key, k, role))
            found.update(map(names.shown.__getitem__, alike))
    for name, found in respellings.items():
        yield {NAME: name, DISTINCT: "; ".join(sorted(found)) or OTHERS}
