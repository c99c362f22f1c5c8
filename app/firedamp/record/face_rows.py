"""What a face's ledger says only as a whole, written into its rows so that each stands alone."""

from collections import defaultdict

import numpy as np

from firedamp.record.rows import BAD_CELL, Doubt, Row, Why
from firedamp_models.assessments.face.rows import metres_in_name
from firedamp_models.domain.choices import Stage
from firedamp_models.domain.fields import RESIDUALS
from firedamp_models.domain.readings import Readings


def keep_what_the_ledger_implies(rows: list[Row], readings: Readings) -> None:
    if not readings.is_from_record:
        _keep_positions(rows)
        _ask_for_residuals(rows, readings)


def _keep_positions(rows: list[Row]) -> None:
    """A face gets one spelling, so the 120 m of 1121风巷120m move to the row's location."""
    metres = {name: metres_in_name(name) for name in {row.reading.get("face") for row in rows}}
    for reading in (row.reading for row in rows):
        if "location" in reading and reading["location"] == reading.get("face"):
            del reading["location"]
        for each in metres[reading.get("face")]:
            reading["location"] = f"{reading.get('location', '')} {each}m".strip()


def _ask_for_residuals(rows: list[Row], readings: Readings) -> None:
    """In a ledger that has a column for residuals, a regional check is its measurements."""
    if not (asked := [of for of in RESIDUALS if of.name in readings.values]):
        return
    is_real = np.any([of.is_real(readings.measured(of)) for of in asked], axis=0)
    checks = defaultdict[object, list[int]](list)
    for at, reading in enumerate(row.reading for row in rows):
        if reading.get("stage") == Stage.REGIONAL_CHECK:
            checks[tuple(map(reading.get, ("face", "date", "shift", "cycle")))].append(at)
    for first, *_ in (check for check in checks.values() if not is_real[check].any()):
        if not rows[first].doubts:
            name = asked[0].name
            rows[first].reading[name] = BAD_CELL
            rows[first].doubts.append(Doubt(Why.BAD_VALUE, name, field=name))
