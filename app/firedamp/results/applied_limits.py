"""Which limit each row was held to, so that a client need not know the rules to show it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from firedamp_models.arrays import Array
from firedamp_models.assessments.answer import Answer
from firedamp_models.assessments.base import Assessment
from firedamp_models.domain.face_rules import FaceRules
from firedamp_models.domain.fields import CONTENT, PRESSURE, ZONE, Field

Figures = float | list[float | None] | None


@dataclass(frozen=True)
class AppliedLimit:
    """Each figure is a list with an entry for each row, or one value that all rows share.

    The two limits differ where something that decides the limit was not stated.
    """

    field: str
    measured: Figures
    trips_from: Figures
    clears_under: Figures


def applied_limits(answer: Answer) -> list[AppliedLimit]:
    """Of the field that is estimated, and of each that some row states."""
    assessment = answer.assessment
    readings, by_field = assessment.readings, _by_field(assessment)
    for rows, other in answer.stricter:
        theirs = _by_field(other.assessment)
        by_field = {of: np.where(rows, theirs[of], both) for of, both in by_field.items()}
    estimated = getattr(assessment, "target", None)
    return [
        AppliedLimit(field.name, *map(_shared, (readings.worst_case(field), *both)))
        for field, both in by_field.items()
        if field is estimated or readings.supplied(field).any()
    ]


def _by_field(assessment: Assessment) -> dict[Field, Array]:
    readings, limits = assessment.readings, assessment.limits
    zone = readings.worst_case(ZONE)
    regional = {field: limits.of(field, zone) for field in (PRESSURE, CONTENT)}
    every = regional | FaceRules(readings, limits).limits
    return {field: np.array(both) for field, both in every.items()}


def _shared(values: Array) -> Any:
    distinct = np.unique(values)  # NaN counts once
    return float(distinct[0]) if len(distinct) == 1 else np.ascontiguousarray(values, float)
