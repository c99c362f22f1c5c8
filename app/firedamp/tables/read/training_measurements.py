"""Every gas measurement in a training ledger, whether or not its row can be learned from."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import partial
from itertools import compress

import numpy as np

from firedamp.tables.read.column import Column
from firedamp.tables.read.ledger import Ledger
from firedamp.tables.read.logged_outbursts import read_logged_outbursts
from firedamp_models.arrays import Mask
from firedamp_models.assessments.grouping import Groups
from firedamp_models.assessments.points import coal_and_pressure
from firedamp_models.domain.fields import (
    ADSORPTION,
    CONTENT,
    EAST,
    LANGMUIR_A,
    NORTH,
    OUTBURST,
    POROSITY,
    PRECURSOR,
    ZONE,
    Field,
)
from firedamp_models.domain.levels import level_key
from firedamp_models.domain.limits import STATUTE
from firedamp_models.domain.measurements import LEVELS, QUANTITIES, Measurements
from firedamp_models.domain.named_in_words import named_in
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.respelling import is_one_mine, is_respelling
from firedamp_models.domain.roles import Role, has_role
from firedamp_models.domain.wording import names_danger, plain
from firedamp_models.messages import FiredampError, quoted

_LOWER_BOUND = re.compile(r"[>≥]|大于|高于|超过|不[小低]于|以上|超量程")


def read_measurements(
    ledger: Ledger, picked: Mask, target: Field, name: str, unknown: Mask | None = None
) -> Measurements:
    """`name` is the target's column, which a mine may call anything. The `unknown` rows may
    hide any value."""
    readings, hole = Readings(ledger.rows, labels=measurement_labels(ledger)), _hole_column(ledger)
    censored = np.zeros(ledger.rows, dtype=bool) if unknown is None else unknown.copy()
    for of in QUANTITIES:
        columns = [c for c in ledger.in_use if c.field is of or (of is target and c.name == name)]
        for column in columns:
            values, worst, bad, _ = column.numbers(of)
            readings.add(of, values, worst)
            texts = {row: plain(column.cells[row]) for row in bad}
            censored[[row for row, text in texts.items() if _LOWER_BOUND.search(text)]] = True
            # 喷孔 may stand where the gauge's reading would have.
            seen = np.isin(np.arange(ledger.rows), [r for r in texts if names_danger(texts[r])])
            readings.add(PRECURSOR, readings.absent, seen.astype(float))
    for of in (*LEVELS, EAST, NORTH, ZONE, PRECURSOR, OUTBURST, *ADSORPTION, POROSITY):
        for column in (column for column in ledger.in_use if column.field is of):
            with suppress(FiredampError):  # a position that cannot be read may be any
                readings.add(of, *column.numbers(of)[:2])
    read_logged_outbursts(ledger, readings)
    for role in (Role.MINE, Role.SEAM, Role.SITE):
        if named := ledger.with_role(role):
            readings.values[role] = named.levels()
    if hole and EAST.name in readings.values and NORTH.name in readings.values:
        _locate_by_borehole(readings, hole)
    if LANGMUIR_A.name in readings.values:
        censored |= _calculated_danger(readings)
    found = Measurements.of(readings, quoted(ledger.source.name), censored)
    return found.without(set(compress(readings.labels, ~picked)))


def places_in_titles(ledger: Ledger) -> Measurements:
    """Of a ledger that names its mine or seam only in passing, as in a signature."""
    mines, seams = (
        set()
        if ledger.with_role(role)
        else {name for title in ledger.titles for name in named_in(title, role)}
        for role in (Role.MINE, Role.SEAM)
    )
    places = {*((mine, "") for mine in mines), *(("", seam) for seam in seams)}
    return Measurements.of_places(places, quoted(ledger.source.name))


def _calculated_danger(readings: Readings) -> Mask:
    """The rows whose pressure implies a content that might not clear, each seam as one section."""
    seams = defaultdict(list)
    for row, names in enumerate(zip(*map(readings.names, (Role.MINE, Role.SEAM)), strict=True)):
        seams[names].append(row)
    coal, pressure = coal_and_pressure(readings, Groups(list(seams.values())))
    return coal.content_at_most(pressure) >= STATUTE.of(CONTENT, readings.worst_case(ZONE))[1]


def with_rows_that_may_belong(ledger: Ledger, picked: Mask) -> Mask:
    """Besides the chosen rows, those whose mine or seam is blank or may be a chosen one."""
    if picked.all():
        return picked
    may_be, is_chosen = np.ones((2, ledger.rows), dtype=bool)
    for role in (Role.MINE, Role.SEAM):
        if column := ledger.with_role(role):
            keys = [name and level_key(name, role) for name in column.levels()]
            chosen = set(filter(None, compress(keys, picked)))
            is_alike = is_one_mine if role is Role.MINE else partial(is_respelling, role=role)
            alike = {k for k in set(keys) if not k or any(is_alike(k, own) for own in chosen)}
            may_be &= [key in alike for key in keys]
            is_chosen &= [key in chosen for key in keys]
    return picked | (may_be & ~is_chosen)


def measurement_labels(ledger: Ledger) -> list[str]:
    """By the hole's name, which goes on a map."""
    return ledger.row_names(_hole_column(ledger), with_file=ledger.options.shared)


def _hole_column(ledger: Ledger) -> Column | None:
    site = ledger.with_role(Role.SITE)
    return site if site and has_role(site.name, Role.HOLE) else None


def _locate_by_borehole(readings: Readings, site: Column) -> None:
    """Coordinates are often typed once for a borehole. A roadway's name fixes no location."""
    locations = np.column_stack([readings.measured(EAST), readings.measured(NORTH)])
    rows_of = defaultdict(list)
    for row, (mine, hole) in enumerate(zip(readings.names(Role.MINE), site.levels(), strict=True)):
        if hole:
            rows_of[mine, level_key(hole, Role.HOLE)].append(row)
    is_located = ~np.isnan(locations.sum(axis=1))
    for rows in (rows for rows in rows_of.values() if len(rows) > 1):
        if len(stated := {tuple(locations[row]) for row in rows if is_located[row]}) == 1:
            locations[rows] = stated.pop()
    readings.values[EAST.name], readings.values[NORTH.name] = locations.T
