"""A model's own factors, which no rule reads though they may state danger."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from firedamp.tables.read.column import Column
from firedamp.tables.read.encoded import Cells
from firedamp_models.arrays import Mask
from firedamp_models.artifact.model import Model
from firedamp_models.domain.fields import FIELDS
from firedamp_models.domain.harmless import Test, cell_test
from firedamp_models.domain.headers import Quantity, is_descriptive, quantity_of, recognise
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.rules import RULE_FIELDS
from firedamp_models.domain.unread import by_key, unread_cells
from firedamp_models.domain.wording import is_known_warning, is_plain_denial, names_danger, plain
from firedamp_models.inference.factors import Factor
from firedamp_models.messages import FiredampError


@lru_cache(maxsize=256)
def level_test(factor: Factor) -> Test:
    """A category is understood if the model was trained on it. A new one may still be a name."""
    usual = cell_test(factor.name) if factor.role else lambda cell: not _warns(cell)
    return lambda cell: (cell in factor.levels and not _warns(cell)) or bool(usual and usual(cell))


def danger_in_factor(column: Column, limits: Limits) -> Mask:
    """Under a header such as 最大压力, all but a low number or a denial may be danger."""
    if not _speaks_of_danger(column.header):
        return np.zeros(len(column.cells), dtype=bool)
    safe_under = {
        Quantity.PRESSURE: limits.gas_pressure_mpa,
        Quantity.CONTENT: limits.structural_gas_content_m3_t,
    }.get(quantity_of(column.header) or Quantity.OTHER, 0)
    stated = unread_cells(column.cells.values, lambda cell: is_plain_denial(plain(cell)))
    return column.cells.where(stated.__contains__) & ~(column.cells.numbers < safe_under)


def may_state_danger(factor: Factor) -> bool:
    return bool(factor.levels) or _may_be_a_rules_field(factor.name)


def check_json_factors(
    factors: Sequence[Factor], readings: Readings, limits: Limits, *, with_names: bool
) -> None:
    """What a ledger's reader does with the same columns."""
    for factor in (factor for factor in factors if factor.name in readings.values):
        if factor.levels and (with_names or not factor.role):
            names = readings.names(factor.name)
            unread = unread_cells(names, level_test(factor))
            readings.add_unread(by_key(factor.name, names, unread, is_name=bool(factor.role)))
        if _may_be_a_rules_field(factor.name):
            column = _column_of(factor, readings)
            readings.add_unread({factor.name: _read_for_rules(column, readings, limits)})


def with_factors_in_doubt(model: Model | None, readings: Readings, limits: Limits) -> Readings:
    """Of rows that were read under looser limits than these."""
    readings = replace(readings, unread=dict(readings.unread))
    for factor in model.predictor.factors.each if model else ():
        is_own = factor.name in readings.values and _may_be_a_rules_field(factor.name)
        if is_own and not (column := _column_of(factor, readings)).field:
            readings.add_unread({factor.name: danger_in_factor(column, limits)})
    return readings


def _column_of(factor: Factor, readings: Readings) -> Column:
    cells = ["" if cell is None else cell for cell in readings.names(factor.name)]
    return Column(factor.name, "", factor.name, Cells.of(cells))


def _read_for_rules(column: Column, readings: Readings, limits: Limits) -> Mask:
    """Returns the rows in doubt."""
    if not (column.field and column.field in RULE_FIELDS):
        return danger_in_factor(column, limits)
    try:
        values, worst, bad, _ = column.numbers(column.field)
    except FiredampError:
        return column.cells.where(unread_cells(column.cells.values, None).__contains__)
    readings.add(column.field, values, worst)
    return np.isin(np.arange(readings.rows), list(bad))


@cache
def _may_be_a_rules_field(name: str) -> bool:
    return name not in FIELDS and bool(recognise(name) or _speaks_of_danger(name))


def _warns(cell: str) -> bool:
    return is_known_warning(plain(cell))


def _speaks_of_danger(header: str) -> bool:
    named = names_danger(plain(header)) and not is_descriptive(header)
    return named or quantity_of(header) not in (None, Quantity.OTHER)
