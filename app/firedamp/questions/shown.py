"""`--where`, `--from` and `--to` choose what is shown. Every row still counts."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from firedamp.questions.run import Tables
from firedamp.tables.read.conditions import pick_rows
from firedamp.tables.read.ledger import Ledger
from firedamp_models.arrays import Indices, Mask
from firedamp_models.assessments.answer import Answer
from firedamp_models.assessments.base import ROWS
from firedamp_models.domain.calendar import day_numbers, one_day
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.roles import Role


def shown_results(answer: Answer, tables: Tables, options: Mapping[str, Any]) -> Indices:
    """Those that rest on a chosen row."""
    if not any(options.get(name) for name in ("where", "from", "to")):
        return np.arange(answer.count)
    # A place with no rows of the first table, such as an unsampled unit, is chosen by its own.
    names = [
        name
        for name in tables.readings
        if any(s.get(name) and not s.get(ROWS) for s in answer.sources)
    ]
    chosen = {name: _chosen_rows(tables, name, options) for name in (ROWS, *names)}
    return np.flatnonzero([
        any(chosen[name][list(rows)].any() for name, rows in each.items() if name in chosen)
        for each in answer.sources
    ])  # fmt: skip


def _chosen_rows(tables: Tables, name: str, options: Mapping[str, Any]) -> Mask:
    """A row whose date cannot be told is shown, as it may lie within the period."""
    every = {table: _ledgers(tables, table) for table in tables.readings}
    ledgers = [(table, ledger) for table, some in every.items() for ledger in some]
    picked = pick_rows([ledger for _, ledger in ledgers], options.get("where", ()))
    chosen = np.concatenate(
        [rows for (table, _), rows in zip(ledgers, picked, strict=True) if table == name]
    )
    first, last = (one_day(text) if (text := options.get(end)) else None for end in ("from", "to"))
    dates = tables.readings[name].names(Role.DATE)
    days = day_numbers(dates)
    for row, (earliest, latest) in (
        (r, days[date]) for r, date in enumerate(dates) if date in days
    ):
        chosen[row] &= (first or latest) <= latest and earliest <= (last or earliest)
    return chosen


def _ledgers(tables: Tables, name: str) -> list[Ledger]:
    if name in tables.ledgers:
        return [each.ledger for each in tables.ledgers[name]]
    readings: Readings = tables.readings[name]
    columns = {c: ["" if v is None else v for v in readings.names(c)] for c in readings.values}
    return [Ledger.of_columns(columns)] if columns else []
