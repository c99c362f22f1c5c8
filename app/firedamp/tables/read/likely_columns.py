"""Columns that may be the target or the depth, where no header says so. They are only named."""

import re
from collections.abc import Collection, Sequence

from firedamp.tables.read.column import Column
from firedamp.tables.read.ledger import Ledger
from firedamp_models.domain.fields import CONTENT, DEPTH, ELEVATION, Task
from firedamp_models.domain.headers import Quantity, quantity_of
from firedamp_models.domain.units import folded
from firedamp_models.domain.wording import outburst_label, plain
from firedamp_models.messages import FiredampError, Message, Sentences

_LEVEL = re.compile(r"深|标高|高程|水平|depth|cover|elevation|level|^[hz]\d?($|[(/\[])")


def with_likely_targets(
    error: FiredampError, ledgers: Sequence[Ledger], task: Task
) -> FiredampError:
    columns = [column for ledger in ledgers for column in ledger.in_use]
    if likely := [column.header for column in columns if _may_be_target(column, task)]:
        hint = Message("likely_target", columns=list(dict.fromkeys(likely)))
        error.message = Sentences([error.message, hint])
    return error


def depth_notes(ledgers: Sequence[Ledger], factors: Collection[str]) -> list[Message]:
    """For a model of gas content or pressure."""
    levels = (DEPTH.name, ELEVATION.name)
    has_depth = any(name in factors for name in levels)
    notes = [] if has_depth else [Message("no_depth")]
    for ledger in ledgers:
        if any(column.name in levels for column in ledger.in_use):
            continue
        if likely := [column.header for column in ledger.in_use if _may_be_level(column)]:
            note = Message("likely_depth", columns=likely)
            in_file = Message("in_file", file=ledger.source.name, cause=note)
            notes.append(in_file if ledger.options.shared else note)
    return notes


def _may_be_target(column: Column, task: Task) -> bool:
    if column.field:
        return column.field is task.target
    if task.is_classification:
        labels = {outburst_label(plain(cell)) for cell in column.sample}
        return labels == {True, False} or bool(re.search("突出|outburst", folded(column.header)))
    own = Quantity.CONTENT if task.target is CONTENT else Quantity.PRESSURE
    return quantity_of(column.header) is own and not column.is_category


def _may_be_level(column: Column) -> bool:
    return not (column.field or column.role) and bool(_LEVEL.search(folded(column.header)))
