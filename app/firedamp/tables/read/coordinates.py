"""Columns headed X and Y. Surveyors call the northing X, and CAD calls the easting X."""

import re
from collections.abc import Sequence

import numpy as np

from firedamp.tables.read.column import Column
from firedamp_models.domain.fields import EAST, NORTH, Field
from firedamp_models.domain.units import folded
from firedamp_models.messages import FiredampError

_AXIS = re.compile(
    r"(?:孔口|钻孔|测点)?(?:坐标)?[(/]?([xy])\)?(?:坐标|-?coord(?:inate)?)?([(/\[]m[)\]]?)?"
)
# In Gauss-Krüger metres a northing has 7 digits, and an easting 6, or 8 with its zone.
_BY_DIGITS = {6: EAST, 7: NORTH, 8: EAST}


def _axis_columns(columns: Sequence[Column]) -> list[Column]:
    """X and Y, if the table has one of each that is not yet named."""
    found = [(m[1], c) for c in columns if (m := _AXIS.fullmatch(folded(c.name)))]
    return [column for _, column in found] if sorted(a for a, _ in found) == ["x", "y"] else []


def name_coordinates(columns: Sequence[Column]) -> None:
    """Only where the digits settle it."""
    if not (axes := _axis_columns(columns)) or any(c.field in (EAST, NORTH) for c in columns):
        return
    fields = list(map(_by_digits, axes))
    if set(fields) == {EAST, NORTH}:
        for column, field in zip(axes, filter(None, fields), strict=True):
            column.name = field.name


def ask_which_axis(columns: Sequence[Column]) -> None:
    axes = _axis_columns(columns)
    if axes and not any(c.field in (EAST, NORTH) or (c in axes and c.is_category) for c in columns):
        raise FiredampError("which_axis", first=axes[0].header, second=axes[1].header)


def _by_digits(column: Column) -> Field | None:
    numbers = column.cells.numbers
    stated = numbers[numbers > 0]
    return _BY_DIGITS.get(len(str(int(np.median(stated))))) if len(stated) else None
