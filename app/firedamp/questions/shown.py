"""`--where`, `--from` and `--to` choose what is shown. Every row still counts."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from firedamp.questions.run import Run, Tables
from firedamp.tables.read.conditions import conditions, pick_rows
from firedamp.tables.read.ledger import Ledger
from firedamp_models.arrays import Indices, Mask
from firedamp_models.assessments.answer import Answer
from firedamp_models.assessments.base import ROWS
from firedamp_models.assessments.face.faces import Faces
from firedamp_models.domain.calendar import day_numbers, one_day
from firedamp_models.domain.choices import CHOICES, Stage, choice_of
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.roles import Role, role_of


class Chosen(NamedTuple):
    rows: dict[str, Mask]  # by table

    def results(self, answer: Answer) -> Indices:
        """Those that rest on a chosen row."""
        if all(rows.all() for rows in self.rows.values()):
            return np.arange(answer.count)
        if answer.assessment.is_by_row:
            return np.flatnonzero(self.rows[ROWS])
        return np.flatnonzero(list(map(self._has_any, answer.sources)))

    def _has_any(self, sources: Mapping[str, Sequence[int]]) -> bool:
        """A place with no rows of the first table, such as an unsampled unit, goes by its own."""
        tables = [ROWS] if sources.get(ROWS) else sources.keys() & self.rows.keys()
        return any(self.rows[name][list(sources[name])].any() for name in tables)


def is_filtered(options: Mapping[str, Any]) -> bool:
    return any(options.get(name) for name in ("where", "from", "to"))


def choose(run: Run, tables: Tables, answer: Answer) -> Chosen:
    if not is_filtered(run.options):
        return Chosen({ROWS: tables.readings[ROWS].every_row})
    names = [name for name, spec in run.question.inputs.items() if not spec.is_log]
    where, readings = run.options.get("where") or (), tables.readings[ROWS]
    if isinstance(faces := answer.assessment.parts.get("faces"), Faces):
        readings = faces.filled  # a ledger may name the face and the day only once
        chosen = {ROWS: _fitting_readings(_ledgers(tables, ROWS), readings, where)}
    else:
        chosen = _fitting_rows(tables, names, where)
    for name in set(names) - {ROWS}:  # what a unit's own row says holds for its check points
        for sources in answer.sources:
            chosen[ROWS][list(sources[ROWS])] |= chosen[name][list(sources[name])].any()
    chosen[ROWS] &= _within_period(readings, run.options)
    return Chosen(chosen)


def _fitting_rows(tables: Tables, names: Sequence[str], where: Sequence[str]) -> dict[str, Mask]:
    every = [(name, ledger) for name in names for ledger in _ledgers(tables, name)]
    picked = list(zip(every, pick_rows([ledger for _, ledger in every], where), strict=True))
    return {
        name: np.concatenate([np.zeros(0, bool), *(rows for (of, _), rows in picked if of == name)])
        for name in names
    }


def _fitting_readings(ledgers: Sequence[Ledger], filled: Readings, where: Sequence[str]) -> Mask:
    """Names are compared as the rules read them, and any other column as it was typed."""
    chosen = filled.every_row.copy()
    for text, values in conditions(where).items():
        found = (column.role for ledger in ledgers for column in ledger.find(text))
        role, among = next(found, role_of(text)), ledgers
        if role in CHOICES:
            default = Stage.PREDICTION if role is Role.STAGE else ""
            cells = [choice_of(role, c) or c if c else default for c in filled.names(role)]
            values = [choice_of(role, value) or value for value in values]
            text, among = role, [Ledger.of_columns({role: list(map(str, cells))})]
        elif role and role in filled.values:
            text, among = role, [Ledger.of_columns({role: [c or "" for c in filled.names(role)]})]
        chosen &= np.concatenate(pick_rows(among, [f"{text}={value}" for value in values]))
    return chosen


def _within_period(readings: Readings, options: Mapping[str, Any]) -> Mask:
    """A row whose date cannot be told is shown, as it may lie within the period."""
    first, last = (one_day(text) if (text := options.get(end)) else None for end in ("from", "to"))
    dates = readings.names(Role.DATE)
    outside = {
        date
        for date, (earliest, latest) in day_numbers(dates).items()
        if latest < (first or latest) or earliest > (last or earliest)
    }
    return np.array([date not in outside for date in dates], dtype=bool)


def _ledgers(tables: Tables, name: str) -> list[Ledger]:
    if name in tables.ledgers:
        return [each.ledger for each in tables.ledgers[name]]
    readings: Readings = tables.readings[name]
    columns = {c: ["" if v is None else v for v in readings.names(c)] for c in readings.values}
    return [Ledger.of_columns(columns)] if columns else []
