"""Cells that no rule read and that may state danger. A row with one never clears."""

import re
from collections.abc import Callable, Sequence
from datetime import date, time, timedelta
from functools import cache

import numpy as np

from firedamp.tables.read.cells import looks_numeric, plain_numbers
from firedamp.tables.read.column import Column
from firedamp.tables.read.sheets import UNCALCULATED
from firedamp_models.arrays import Mask
from firedamp_models.domain.fields import ADSORPTION, FIELDS
from firedamp_models.domain.headers import Quantity, is_descriptive, quantity_of, recognise
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.roles import role_of
from firedamp_models.domain.rules import RULE_FIELDS
from firedamp_models.domain.units import folded
from firedamp_models.domain.wording import (
    NO,
    QUIET_LABELS,
    begins_with_yes,
    is_gap,
    is_plain_denial,
    may_state_danger,
    names_danger,
    names_precursor,
    plain,
    says_wet,
)
from firedamp_models.inference.factors import Factor
from firedamp_models.messages import FiredampError

_QUESTION = re.compile(r"^(是否|有无|(is|has|any)[ _])|(与否|\?)$")
# Under these, it is a no that states danger.
_REASSURING = re.compile(
    r"安全|合格|达标|正常|实测|消突|(?<!有)无|safe|pass|normal|measured|\bno\b"
)
# Alone, these letters may be a face index, or sulphur or a flow. From here they would trip as one.
_BARE_SYMBOLS = {"s": 5.4, "q": 5.0}


def unread_danger(column: Column) -> Mask:
    """For a column that neither the rules nor the model read."""
    header, numbers = plain(column.header), plain_numbers(column.cells)
    if column.field not in ADSORPTION and (
        _speaks_of_danger(column.header) or (_QUESTION.search(header) and not column.field)
    ):
        no_is_danger = bool(_REASSURING.search(header)) and quantity_of(column.header) is None
        return _cells_where(column, lambda text: no_is_danger or not _denies(text))
    if column.field or is_descriptive(column.header):
        return _cells_where(column, may_state_danger, np.isnan(numbers))

    def states_danger(text: str) -> bool:
        says_no = text in NO and bool(_REASSURING.search(header))
        not_known = text == UNCALCULATED.lower() or (not header and looks_numeric(text))
        return begins_with_yes(text) or says_no or not_known or may_state_danger(text)

    stated = numbers[~np.isnan(numbers)]
    if not header and not (column.letter == "A" and column.is_row_number):
        by_number = ~np.isnan(numbers)  # a header may have been merged or lost
    elif np.isin(stated, (0, 1)).all() and not column.written_unit:
        by_number = (numbers == 1) | ((numbers == 0) & bool(_REASSURING.search(header)))
    else:
        by_number = numbers >= _BARE_SYMBOLS.get(folded(column.header), np.inf)
    return by_number | _cells_where(column, states_danger, np.isnan(numbers))


def danger_in_factor(column: Column, limits: Limits) -> Mask:
    """For a mine's own column, which the model reads and no rule does."""
    quantity = quantity_of(column.header)
    trips_from = {
        Quantity.PRESSURE: limits.gas_pressure_mpa,
        Quantity.CONTENT: limits.structural_gas_content_m3_t,
    }
    if quantity in trips_from:
        numbers = plain_numbers(column.cells)
        return unread_danger(column) & ~(numbers < trips_from[quantity])
    if _speaks_of_danger(column.header):
        return unread_danger(column)
    return _cells_where(column, may_state_danger)


def heed_own_factors(factors: Sequence[Factor], readings: Readings, limits: Limits) -> None:
    """In JSON too, a model's own factor may be a rule's field, or speak of one."""
    for factor in factors:
        if factor.name in readings.values and _is_own(factor.name, bool(factor.levels)):
            cells = ["" if c is None or c != c else c for c in list(readings.values[factor.name])]
            column = Column(factor.name, "", factor.name, cells)
            if column.field and column.field in RULE_FIELDS:
                try:
                    values, worst, bad, _ = column.numbers(column.field)
                except FiredampError:
                    readings.add_unread(factor.name, stated_cells(column))
                    continue
                readings.add(column.field, values, worst)
                doubtful = np.isin(np.arange(readings.rows), list(bad))
            else:
                doubtful = danger_in_factor(column, limits)
            if doubtful.any():
                readings.add_unread(factor.name, doubtful)


@cache
def _is_own(name: str, is_text: bool) -> bool:
    worth_a_look = is_text or recognise(name) or _speaks_of_danger(name)
    return name not in FIELDS and not role_of(name) and bool(worth_a_look)


def wet_cells(column: Column) -> Mask:
    return _cells_where(column, says_wet, np.isnan(plain_numbers(column.cells)))


def stated_cells(column: Column) -> Mask:
    """For a rule's column that cannot be read."""
    return _cells_where(column, lambda text: True)


def note_states_danger(text: str) -> bool:
    """A note outside the table may speak of any row. Most mention outbursts in general."""
    return may_state_danger(text) and (names_precursor(text) or not names_danger(text))


def _speaks_of_danger(header: str) -> bool:
    named = names_danger(plain(header)) and not is_descriptive(header)
    return named or quantity_of(header) not in (None, Quantity.OTHER)


def _denies(text: str) -> bool:
    return text in QUIET_LABELS or is_plain_denial(text)


def _cells_where(column: Column, test: Callable[[str], bool], among: Mask | None = None) -> Mask:
    """Each distinct cell is judged once. Gaps and dates state nothing."""
    cells = column.cells
    distinct = (
        set(cells) if among is None else {cells[row] for row in np.flatnonzero(among).tolist()}
    )
    found = {
        cell
        for cell in distinct
        if not isinstance(cell, date | time | timedelta)
        and not is_gap(text := plain(cell))
        and test(text)
    }
    if not found:
        return np.zeros(len(cells), dtype=bool)
    chosen = np.fromiter(map(found.__contains__, cells), bool, len(cells))
    return chosen if among is None else chosen & among
