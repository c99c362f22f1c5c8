"""A form states its face, date and shift once, above the rows that they hold for."""

from bisect import bisect

from firedamp.tables.read.encoded import Cells
from firedamp.tables.read.layout import Reason
from firedamp.tables.read.ledger import Ledger
from firedamp.tables.read.notes import labelled_values
from firedamp.tables.read.parsed_ledger import ColumnSpec
from firedamp_models.domain.headers import recognise
from firedamp_models.domain.roles import Role, has_role
from firedamp_models.domain.titles import face_type_in


def with_values_stated_above(ledger: Ledger, spec: ColumnSpec) -> tuple[Ledger, set[str]]:
    """The ledger with a column for each such value, and the labels that were so read."""
    layout, labels = ledger.layout, set[str]()
    columns: dict[str, tuple[str, list[str]]] = {}  # by meaning: the first label, and the cells
    rows = [r for r in ledger.non_data_rows if r.reason in (Reason.TITLE, Reason.NOTE)]
    for row in rows if spec.names else ():
        if (first := bisect(layout.lines, row.line)) == ledger.rows:
            continue  # no row comes under it
        for label, value in labelled_values(row.cells):
            if not label and (kind := face_type_in(value)):
                label, value = Role.FACE_TYPE, kind
            if meaning := _lacking(label, ledger, spec):
                header, cells = columns.setdefault(meaning, (label, [""] * ledger.rows))
                if label == header or meaning in spec.names:  # a field's label may hold its unit
                    cells[first:] = [value] * (ledger.rows - first)
                    labels.add(label)
    if not columns:
        return ledger, labels
    wider = layout.with_columns({header: Cells.of(cells) for header, cells in columns.values()})
    return ledger.with_layout(wider), labels


def _lacking(label: str, ledger: Ledger, spec: ColumnSpec) -> str | None:
    """The role or field that a label names, if it is wanted and no column holds it."""
    if heading := recognise(label):
        is_lacking = heading.field in spec.fields and not ledger.stating(heading.field)
        return heading.field.name if is_lacking else None
    roles = (name for name in spec.names if isinstance(name, Role) and has_role(label, name))
    return next((role for role in roles if not ledger.naming(role)), None)
