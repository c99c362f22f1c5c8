"""A form states its place, date and shift once, above the rows that they hold for."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

from firedamp.tables.read.encoded import Cells
from firedamp.tables.read.layout import Reason
from firedamp.tables.read.ledger import Ledger
from firedamp.tables.read.naming import name_by_role
from firedamp.tables.read.notes import labelled_values
from firedamp.tables.read.parsed_ledger import ColumnSpec
from firedamp.tables.read.titled_places import TitledPlaces
from firedamp_models.domain.fields import OUTBURST, PRECURSOR
from firedamp_models.domain.headers import recognise
from firedamp_models.domain.roles import PLACES, Role, has_role
from firedamp_models.domain.titles import face_type_in


def with_values_stated_above(ledger: Ledger, spec: ColumnSpec) -> tuple[Ledger, set[str]]:
    """The ledger with a column for each such value, and the labels that were so read."""
    labels = set[str]()
    if not spec.names or not (above := _pairs_by_first_row(ledger)):
        return ledger, labels
    columns: dict[str, tuple[str, list[str]]] = {}  # by meaning: the first label, and the cells
    texts = {at: [value for label, value in pairs if not label] for at, pairs in above.items()}
    titled = _places_in(texts, ledger, spec)
    for first, pairs in above.items():
        types = ((Role.FACE_TYPE, kind) for kind in map(face_type_in, texts[first]) if kind)
        # A label outranks a title, and so comes after it.
        for label, value in (*types, *titled.get(first, ()), *pairs):
            if meaning := _lacking(label, ledger, spec):
                header, cells = columns.setdefault(meaning, (label, [""] * ledger.rows))
                if label == header or meaning in spec.names:  # a field's label may hold its unit
                    cells[first:] = [value] * (ledger.rows - first)
                    labels.add(label)
    if not columns:
        return ledger, labels
    added = {header: Cells.of(cells) for header, cells in columns.values()}
    return ledger.with_layout(ledger.layout.with_columns(added)), labels


def with_ground_stated_above(ledgers: Sequence[Ledger]) -> list[Ledger]:
    """Each with its mine and seam, under the names that the first to have such a column gives."""
    roles = Role.MINE, Role.SEAM
    wider = [with_values_stated_above(each, ColumnSpec(names=roles))[0] for each in ledgers]
    for role in roles:
        names = [column.name for each in (*ledgers, *wider) if (column := each.with_role(role))]
        for ledger in wider:
            name_by_role(ledger.in_use, names[:1])
    return wider


def stated_by(ledger: Ledger, spec: ColumnSpec) -> set[str]:
    """The fields and roles that the table states, which its title may thus speak of."""
    stating = (column for column in ledger.in_use if not (ledger.rows and column.is_blank))
    has = {str(column.role or column.name) for column in stating}
    return has | {OUTBURST.name, PRECURSOR.name} if spec.is_log else has


def _pairs_by_first_row(ledger: Ledger) -> dict[int, list[tuple[str, str]]]:
    """The labels and values outside the table, by the row that comes next. The first is the tab."""
    pairs = defaultdict[int, list[tuple[str, str]]](list)
    if sheet := ledger.source.sheet:
        pairs[0].append(("", sheet))
    for row in (r for r in ledger.non_data_rows if r.reason in (Reason.TITLE, Reason.NOTE)):
        pairs[bisect(ledger.layout.lines, row.line)] += labelled_values(row.cells)
    return {first: each for first, each in pairs.items() if first < ledger.rows}


def _places_in(
    texts: Mapping[int, Sequence[str]], ledger: Ledger, spec: ColumnSpec
) -> dict[int, list[tuple[str, str]]]:
    """Those that the words with no label name, and that are wanted and in no column."""
    if not (roles := [role for role in PLACES if _lacking(role, ledger, spec)]):
        return {}
    places = TitledPlaces(ledger, chain(*texts.values()), stated_by(ledger, spec))
    return {
        first: [(role, name) for role in roles if (name := places.under(own, role))]
        for first, own in texts.items()
    }


def _lacking(label: str, ledger: Ledger, spec: ColumnSpec) -> str | None:
    """The role or field that a label names, if it is wanted and no column holds it."""
    if heading := recognise(label):
        is_lacking = heading.field in spec.fields and not ledger.stating(heading.field)
        return heading.field.name if is_lacking else None
    roles = (name for name in spec.names if isinstance(name, Role) and has_role(label, name))
    return next((role for role in roles if not ledger.naming(role)), None)
