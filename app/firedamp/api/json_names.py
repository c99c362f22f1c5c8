"""Names and remarks in JSON, understood as a ledger's are."""

import re
from typing import Any

import numpy as np
import orjson

from firedamp.tables.read.notes import is_note
from firedamp.tables.read.options import ReadingOptions
from firedamp.tables.read.parsed_ledger import ColumnSpec
from firedamp_models.assessments.outputs import Each
from firedamp_models.domain.fields import ID
from firedamp_models.domain.harmless import cell_test, remark_key
from firedamp_models.domain.levels import level_name, renamed, without_dittos
from firedamp_models.domain.place_words import is_name
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.roles import Role, role_of
from firedamp_models.domain.unread import by_key, unread_cells, unread_in_column
from firedamp_models.messages import Message

_MAY_BE_WORDS = re.compile(rb"[\x80-\xff]|[a-zA-Z]{3}")


def read_names(
    readings: Readings, ids: Each | None, spec: ColumnSpec, options: ReadingOptions
) -> None:
    """For rows that come in order, so that a ditto mark has a row above it."""
    factors = spec.model.predictor.factors.names if spec.model else []
    for name, given in list(readings.values.items()):
        if isinstance(given, np.ndarray) or (name in factors and not role_of(name)):
            continue
        cells, is_name = without_dittos(given), name in spec.names or bool(role_of(name))
        settled = options.settled.union(options.remembered.names if is_name else ())
        settled |= options.remembered.harmless_under(name)
        unread = unread_in_column(cells, cell_test(name, spec.names), settled)
        _mark(readings, name, cells, unread, is_name=is_name)
        if is_name and (pairs := options.same_as(role_of(name)) or options.same):
            same = {c: renamed(level_name(c), role_of(name), pairs) for c in set(cells) - {None}}
            cells = list(map(same.get, cells))
        readings.values[name] = cells
    stated = np.sum([readings.no_row, *map(readings.stated, readings.values)], axis=0)
    for row in np.flatnonzero(stated == 1).tolist():  # as in a ledger, a lone text may be a note
        for name, cell in ((name, column[row]) for name, column in readings.values.items()):
            if (
                type(cell) is str
                and is_note(cell, name)
                and remark_key(cell) not in options.settled.union(options.remembered.remarks)
            ):
                readings.notes[remark_key(cell)] = Message("note_row", row=row + 1, cell=cell)
    named = zip(
        ids.values if ids else [None] * readings.rows, readings.names(Role.SITE), strict=True
    )
    labels = (
        next(n for n in (*pair, f"row {at}") if n is not None) for at, pair in enumerate(named, 1)
    )
    readings.labels = [
        each if type(each) is str else orjson.dumps(each).decode() for each in labels
    ]


def check_ids(readings: Readings, ids: list[Any], settled: frozenset[str]) -> None:
    texts = [each for each in ids if type(each) is str]
    if _MAY_BE_WORDS.search("\n".join(texts).encode()):  # most are codes, and cost no more
        _mark(readings, ID, ids, unread_cells(texts, cell_test(ID), settled), is_name=False)


def check_places(readings: Readings, key: str, names: list[Any]) -> None:
    """Of rows that stand alone, so that each is judged without the names beside it."""
    _mark(readings, key, names, unread_cells(names, cell_test(key) or is_name), is_name=True)


def _mark(readings: Readings, name: str, cells: Any, unread: set[Any], *, is_name: bool) -> None:
    readings.add_unread(by_key(remark_key(name), cells, unread, is_name=is_name))
    readings.unread_names |= set(map(level_name, unread if is_name else ()))
    for row in (row for row, cell in enumerate(cells) if unread and cell in unread):
        quote = Message("at_field", field=name, message=str(cells[row]))
        readings.quotes.setdefault(row, []).append(quote)
