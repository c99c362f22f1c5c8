"""What stands in the way of clearing a row, whatever the question."""

from functools import reduce
from operator import or_

import numpy as np

from firedamp_models.arrays import Mask
from firedamp_models.domain.face_rules import FACE_INDEX_NAMES, FaceRules
from firedamp_models.domain.fields import (
    CUTTINGS,
    DELTA_H2,
    K1,
    LANGMUIR_A,
    PRESSURE,
)
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.readings import Readings, RowWarning
from firedamp_models.domain.rules import CalculatedContent

UNREAD, PENDING_HERE = "unread_danger", "pending_here"
LASTING = (UNREAD, PENDING_HERE)  # no later test replaces such a row, as it may say anything


def doubts_in(readings: Readings, limits: Limits) -> list[RowWarning]:
    """Apart from failed rows and notes."""
    found = []
    if readings.unread:
        where = np.array(list(readings.unread.values()))
        if readings.pending is not None:
            where &= ~readings.pending
            found.append(RowWarning(PENDING_HERE, readings.pending, blocks=True))
        found.append(RowWarning(UNREAD, where, list(readings.unread), blocks=True))
    if PRESSURE.name in readings.values:
        tiny = PRESSURE.is_too_small(readings.measured(PRESSURE))
        found.append(RowWarning("implausible_measurement", tiny[None], [PRESSURE.name], True))
    if not FACE_INDEX_NAMES.isdisjoint(readings.values):
        between = FaceRules(readings, limits).between_limits
        found.append(RowWarning("wet_unknown", between(K1, DELTA_H2), blocks=True))
        found.append(RowWarning("cuttings_unit_unknown", between(CUTTINGS), blocks=True))
    return [*readings.warnings, *(each for each in found if np.count_nonzero(each.where))]


def doubts_of_calculation(readings: Readings, limits: Limits) -> list[RowWarning]:
    """For rows that have only their own constants, whose content may not be under its limit."""
    if LANGMUIR_A.name not in readings.values:
        return []
    return CalculatedContent.of_each_row(readings, limits).doubts


def doubtful_rows(readings: Readings, limits: Limits) -> Mask:
    """For a question that must pass a row's doubt on to its neighbours."""
    masks = (each.rows for each in doubts_in(readings, limits) if each.blocks)
    return reduce(or_, masks, ~readings.valid)
