"""The rows of a training ledger that may state danger in a cell that training does not read."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from firedamp.tables.read.cells import looks_numeric
from firedamp.tables.read.column import Column
from firedamp.tables.read.custom_factors import danger_in_factor
from firedamp.tables.read.ledger import Ledger
from firedamp.tables.read.parsed_ledger import ColumnSpec, ParsedLedger, how_to_settle
from firedamp.tables.read.parsing import parse
from firedamp.tables.read.sheets import Cell
from firedamp_models.arrays import Mask
from firedamp_models.domain.fields import PRESSURE
from firedamp_models.domain.harmless import remark_key
from firedamp_models.domain.headers import Quantity, quantity_of
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.measurements import QUANTITIES
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.rules import apply_rules
from firedamp_models.domain.sampling import Sampling, sampling_of, says_only_core
from firedamp_models.domain.unread import by_key
from firedamp_models.domain.wording import has_words, is_known_warning, plain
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
    listed = ParsedLedger(parsed.ledger, Readings(readings.rows), [], to_settle={**readings.notes})
    for column, unread in parsed.unread_in.items():
        is_learned = column.name in learned
        stated = set(column.cells.take(np.flatnonzero(unread & ~_is_low_gas(column, limits))))
        cells = {cell for cell in stated if _may_hide_danger(cell, column, ledger, is_learned)}
        # A column that training needs cannot be set aside, so its cells go by their texts.
        key, is_needed = parsed.ledger.key_of(column), is_learned or bool(column.role)
        listed.mark_cells(column, by_key(key, column.cells[:], cells, is_name=is_needed))
    rows |= np.any([readings.no_row, *listed.unread_in.values()], axis=0)
    lines = np.array(parsed.ledger.layout.lines)[rows]
    return Doubts(
        np.isin(ledger.layout.lines, lines), bool(readings.notes), how_to_settle([listed])
    )


def _is_low_gas(column: Column, limits: Limits) -> Mask:
    """Under a header such as 最大瓦斯压力, a number under the limit is understood well enough."""
    is_gas = quantity_of(column.header) in (Quantity.PRESSURE, Quantity.CONTENT)
    return ~danger_in_factor(column, limits) & (is_gas and not column.field)


def _may_hide_danger(cell: Cell, column: Column, ledger: Ledger, is_learned: bool) -> bool:
    """Any that a prediction would not understand, unless training does: how a row was measured, a
    number that it learns from, or a level of the mine's own factor."""
    if type(cell) is not str:
        return not is_learned
    is_sampling = says_only_core(cell) or sampling_of(cell) is Sampling.UNDERGROUND
    if remark_key(cell) in ledger.settled or (is_sampling and not is_known_warning(plain(cell))):
        return False
    if not is_learned or column.role:
        return True
    if column.is_category:
        return is_known_warning(plain(cell))
    return has_words(cell) and not looks_numeric(cell)
