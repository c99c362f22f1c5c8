"""What a face's ledger says only as a whole, written into its rows so that each stands alone."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from firedamp.record.rows import BAD_CELL, Doubt, Row, Why
from firedamp_models.assessments.face.rows import FACE_NAMES, WHEN, metres_in_name
from firedamp_models.domain.choices import Stage
from firedamp_models.domain.fields import CHAINAGE, RESIDUALS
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
    if not (asked := [of.name for of in RESIDUALS if of.name in readings.values]):
        return
    for first, *_ in _unmeasured_checks(rows):
        if not first.doubts:
            cell = "0" if first.reading.get(asked[0]) == 0 else ""
            first.reading[asked[0]] = BAD_CELL
            first.doubts.append(Doubt(Why.BAD_VALUE, asked[0], cell, asked[0]))


def leave_to_an_engineer(rows: Sequence[Row]) -> None:
    """A regional check with no measurement is the mine's word, which only an engineer gives."""
    for row in chain.from_iterable(_unmeasured_checks(rows)):
        row.doubts.append(Doubt(Why.UNMEASURED_CHECK))


def _unmeasured_checks(rows: Sequence[Row]) -> list[list[Row]]:
    checks = defaultdict[object, list[Row]](list)
    for row in rows:
        if row.reading.get("stage") == Stage.REGIONAL_CHECK:
            checks[tuple(map(row.reading.get, (*FACE_NAMES, *WHEN, CHAINAGE.name)))].append(row)
    return [own for own in checks.values() if not any(map(_has_a_residual, own))]


def _has_a_residual(row: Row) -> bool:
    """Zero is a failed measurement. A cell that stayed text is a range, or has a doubt."""
    cells = ((of, row.reading[of.name]) for of in RESIDUALS if of.name in row.reading)
    return any(isinstance(cell, str) or of.is_real(cell) for of, cell in cells)
