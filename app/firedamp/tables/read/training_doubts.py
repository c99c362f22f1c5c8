"""The rows of a training ledger that may state danger in a cell that training does not read."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from firedamp.tables.read.column import Column
from firedamp.tables.read.custom_factors import danger_in_factor
from firedamp.tables.read.ledger import Ledger
from firedamp.tables.read.parsed_ledger import ColumnSpec, ParsedLedger, how_to_settle
from firedamp.tables.read.parsing import parse
from firedamp_models.arrays import Mask
from firedamp_models.domain.fields import OF_DRAINAGE, PRESSURE
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.measurements import QUANTITIES
from firedamp_models.domain.roles import Role
from firedamp_models.domain.rules import apply_rules
from firedamp_models.domain.sampling import says_only_core
from firedamp_models.domain.wording import names_danger, plain
from firedamp_models.messages import Message


class Doubts(NamedTuple):
    rows: Mask
    has_notes: bool  # that were not understood, and may speak of any ground
    advice: list[Message]


def doubts_in_ledger(ledger: Ledger, learned: Collection[str], limits: Limits) -> Doubts:
    """It is read as a prediction's ledger is. `learned` are the target and the factors."""
    parsed = parse(ledger, ColumnSpec(comes_back=False, limits=limits))
    readings = parsed.readings
    # Content and pressure are kept by their values, for whatever limits are later in force.
    others = (f for f in apply_rules(readings, limits) if set(f.fields).isdisjoint(QUANTITIES))
    in_another_unit = PRESSURE.is_too_small(readings.measured(PRESSURE))
    rows = np.any([in_another_unit, *(finding.tripped for finding in others)], axis=0)
    hiding = {
        column: _may_hide_danger(column, unread, parsed, limits)
        for column, unread in parsed.unread_in.items()
        if column.name not in learned
    }
    rows |= np.any([readings.no_row, *hiding.values()], axis=0)
    quoted = {id(q) for row in np.flatnonzero(rows).tolist() for q in readings.quotes.get(row, ())}
    headers = {column.header for column, hides in hiding.items() if hides.any()}
    parsed.to_settle = {
        key: quote
        for key, quote in parsed.to_settle.items()
        if key in readings.notes or (id(quote) in quoted and quote.details["header"] in headers)
    }
    lines = np.array(parsed.ledger.layout.lines)[rows]
    return Doubts(
        np.isin(ledger.layout.lines, lines), bool(readings.notes), how_to_settle([parsed])
    )


def _may_hide_danger(column: Column, unread: Mask, parsed: ParsedLedger, limits: Limits) -> Mask:
    """A cell that was not understood stands out, and so may. An odd name of a borehole does not.
    Nor does a column that is unread in most rows, such as an analysis, which is only not a factor.
    Those two are held to what a mine's own factor is."""
    unread = unread & ~column.cells.where(lambda cell: says_only_core(str(cell)))
    stands_out = 2 * unread.sum() <= parsed.readings.rows and column.role is not Role.SITE
    if stands_out or column.field in OF_DRAINAGE:
        return unread
    alarming = column.cells.where(lambda cell: type(cell) is str and names_danger(plain(cell)))
    return unread & (alarming | danger_in_factor(column, limits))
