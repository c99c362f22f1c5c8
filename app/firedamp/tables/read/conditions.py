"""`--where COL=VALUE`. Conditions on one column are alternatives; all columns must fit."""

from collections.abc import Sequence

import numpy as np

from firedamp.tables.read.column import Column
from firedamp.tables.read.inspection import first_few
from firedamp.tables.read.ledger import Ledger, no_such_column
from firedamp.tables.read.options import pair
from firedamp_models.arrays import Mask
from firedamp_models.domain.levels import level_key, level_name, spellings
from firedamp_models.messages import FiredampError


def conditions(where: Sequence[str]) -> dict[str, list[str]]:
    wanted: dict[str, list[str]] = {}
    for column, value in map(pair, where):
        wanted.setdefault(column, []).append(value)
    return wanted


def pick_rows(ledgers: Sequence[Ledger], where: Sequence[str]) -> list[Mask]:
    """A ledger that lacks the column has no row that fits."""
    picked = [np.ones(ledger.rows, dtype=bool) for ledger in ledgers]
    for text, values in conditions(where).items():
        columns = [next(iter(ledger.find(text)), None) for ledger in ledgers]
        if not any(columns):
            raise no_such_column(text, ledgers)
        for rows, column in zip(picked, columns, strict=True):
            rows &= np.any([_equal(column, value) for value in values], axis=0) if column else False
        for value in values:  # a misspelt alternative would silently leave its rows out
            if not any(_equal(column, value).any() for column in filter(None, columns)):
                names = [name for column in filter(None, columns) for name in column.levels()]
                known = first_few(level[0] for level in spellings(names, None))
                raise FiredampError("no_such_value", column=text, value=value, values=known)
    return picked


def _equal(column: Column, value: str) -> Mask:
    names, key = column.levels(), level_key(level_name(value), column.role)
    fitting = {name for name in set(names) if name and level_key(name, column.role) == key}
    return np.array([name in fitting for name in names], dtype=bool)
