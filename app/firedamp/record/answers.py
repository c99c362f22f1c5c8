"""What is worth remembering of the options that a user gave for some ledgers."""

from collections import Counter
from collections.abc import Iterator, Sequence

from firedamp.record.configuration import is_known
from firedamp.record.kinds import ALIASES, DISTINCT, NAME, PLACES, Kind
from firedamp.record.rows import PENDING, RowCells
from firedamp.tables.read.ledger import RECORD_ENTRY, Ledger, ReadingOptions
from firedamp.tables.read.notes import row_text
from firedamp.tables.read.remembered import holds_numbers
from firedamp_models.domain.fields import FIELDS
from firedamp_models.domain.harmless import remark_key
from firedamp_models.domain.places import ALL, Names
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.wording import NO, YES, has_words, plain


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
    """Not a number or a bare yes or no, which would mean something else under another header."""
    texts = _ignored_cells(ledger, options, are_names=False)
    texts += (remark_key(row_text(row.cells)) for row in ledger.ignored_rows)
    tab, settled = (
        remark_key(ledger.source.sheet or ""),
        options.of_file(ledger.source.file).settled,
    )
    texts += [tab] * (tab in settled and not ledger.source.is_one_of_several)
    return ({"remark": t} for t in texts if has_words(t) and plain(t) not in YES | NO)


def about_names(
    ledgers: Sequence[Ledger], options: ReadingOptions, stored: Sequence[Sequence[RowCells]]
) -> Iterator[RowCells]:
    """As rows of places. `stored` has the places that each kind of entry has named."""
    for ledger in ledgers:
        yield from ({NAME: name} for name in _ignored_cells(ledger, options, are_names=True))
    yield from ({NAME: name, ALIASES: other} for other, name in options.same)
    distinct = [name for name in options.distinct if name != ALL]
    if ALL in options.distinct:
        distinct += (name for role in PLACES.names for name in _in_doubt(role, ledgers, stored))
    yield from ({NAME: name, DISTINCT: "yes"} for name in distinct)


def _ignored_cells(ledger: Ledger, options: ReadingOptions, *, are_names: bool) -> list[str]:
    ignored = options.of_file(ledger.source.file).ignore
    wanted = {remark_key(text) for text in ignored if not ledger.find(text)}
    columns = (
        column
        for column in (ledger.in_use if wanted else ())
        if bool(column.role) == are_names and column.header != PENDING
    )
    return sorted(wanted & {remark_key(cell) for column in columns for cell in set(column.cells)})


def _in_doubt(
    role: str, ledgers: Sequence[Ledger], stored: Sequence[Sequence[RowCells]]
) -> Iterator[str]:
    """No respelling ever again holds a name of its own, so `all` takes only those in doubt."""
    sent = [
        name for each in ledgers for c in each.in_use if c.role == role for name in set(c.levels())
    ]
    columns = [sent, *([row.get(role) for row in rows] for rows in stored)]
    names = Names(role, [Readings(len(each), {role: each}) for each in columns], ())
    for key in sorted(filter(None, set(names.of_rows[0]))):
        if any(other != key and names.may_be(key, other) for other in names.shown):
            yield names.shown[key]
