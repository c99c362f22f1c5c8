"""An outburst log may state gas too, and would then pass for a ledger of measuring points."""

import numpy as np

from firedamp.tables.read.ledger import Ledger
from firedamp_models.arrays import Mask
from firedamp_models.domain.fields import OUTBURST, Field
from firedamp_models.domain.measurements import LEVELS
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.roles import Role, is_of_an_event
from firedamp_models.domain.wording import is_gap, is_plain_denial, plain
from firedamp_models.messages import Message


def read_logged_outbursts(ledger: Ledger, readings: Readings) -> list[Message]:
    """Returns what to tell the user."""
    columns = [c for c in ledger.in_use if places_an_outburst(c.header, c.role, c.field)]
    if not columns:
        return []
    stated = np.any([column.cells.where(is_stated) for column in columns], axis=0)
    count = add_outbursts(readings, stated & ledger.layout.is_data)
    headers = [column.header for column in columns]
    return [Message("read_as_outbursts", count=count, headers=headers)] if count else []


def add_outbursts(readings: Readings, placed: Mask) -> int:
    """A row that says when or where its outburst was is one, unless its own label says otherwise.
    Returns how many are."""
    if (rows := placed & (readings.measured(OUTBURST) != 0)).any():
        outbursts = np.where(rows, 1.0, np.nan)
        readings.add(OUTBURST, outbursts, outbursts)
    return int(rows.sum())


def places_an_outburst(header: str, role: Role | None, field: Field | None) -> bool:
    return (role in (Role.DATE, Role.SITE) or field in LEVELS) and is_of_an_event(header)


def is_stated(cell: object) -> bool:
    return cell is not None and not (is_gap(text := plain(cell)) or is_plain_denial(text))
