"""A mine's boundary: a table of its corners, in order."""

import re

import numpy as np
import shapely
from shapely import Polygon

from firedamp.tables.read.ledger import Ledger
from firedamp_models.domain.fields import EAST, NORTH
from firedamp_models.messages import FiredampError

MOST_CORNERS = 10_000


def read_boundary(ledger: Ledger) -> Polygon:
    """Every row must be read: a corner left out would silently change the boundary."""
    if ledger.rows > MOST_CORNERS:
        raise FiredampError("too_many_corners", count=ledger.rows, most=MOST_CORNERS)
    if not (ledger.holding(EAST.name) and ledger.holding(NORTH.name)):
        raise FiredampError("boundary_columns", headers=ledger.layout.headers)
    read = [ledger.numbers(ledger.holding(field.name), field) for field in (EAST, NORTH)]
    for fault in (*read[0].bad.values(), *read[1].bad.values(), *ledger.overlong().values()):
        raise FiredampError("boundary_cell", cause=fault)
    corners, lines = np.column_stack([each.values for each in read]), ledger.layout.lines
    for row in np.flatnonzero(np.isnan(corners).any(axis=1)):
        raise FiredampError("boundary_gap", row=lines[row])
    if len(np.unique(corners, axis=0)) < 3 or not shapely.multipoints(corners).convex_hull.area:
        raise FiredampError("boundary_no_area")
    if not (boundary := Polygon(corners)).is_valid:
        # GEOS gives the place only in words: "Self-intersection[x y]".
        crossing = re.findall(r"-?\d[\d.e+-]*", shapely.is_valid_reason(boundary))
        east, north = map(float, crossing[-2:])
        nearest = np.hypot(*(corners - [east, north]).T).argmin()
        raise FiredampError("boundary_crosses", east=east, north=north, row=lines[nearest])
    return boundary
