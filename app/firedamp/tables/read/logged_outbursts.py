"""An outburst log may state gas too, and would then pass for a ledger of measuring points."""

import numpy as np

from firedamp.tables.read.column import Column
from firedamp.tables.read.ledger import Ledger
from firedamp_models.domain.fields import OUTBURST
from firedamp_models.domain.measurements import LEVELS
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.roles import Role, is_of_an_event
from firedamp_models.domain.wording import is_gap, is_plain_denial, plain
from firedamp_models.messages import Message


def read_logged_outbursts(ledger: Ledger, readings: Readings) -> list[Message]:
    """A row that says when or where its outburst was is one, unless its own label says otherwise.
    Returns what to tell the user."""
    columns = list(filter(_places_an_outburst, ledger.in_use))
    if not columns:
        return []
    rows = np.any([column.cells.where(_is_stated) for column in columns], axis=0)
    rows &= ledger.layout.is_data & (readings.measured(OUTBURST) != 0)
    if not rows.any():
        return []
    outbursts = np.where(rows, 1.0, np.nan)
    readings.add(OUTBURST, outbursts, outbursts)
    headers = [column.header for column in columns]
    return [Message("read_as_outbursts", count=int(rows.sum()), headers=headers)]


def _places_an_outburst(column: Column) -> bool:
    places = column.role in (Role.DATE, Role.SITE) or column.field in LEVELS
    return places and is_of_an_event(column.header)


def _is_stated(cell: object) -> bool:
    return not (is_gap(text := plain(cell)) or is_plain_denial(text))
