"""Each index of a face over its tests."""

from typing import NamedTuple

import numpy as np

from firedamp_models.assessments.face.faces import Faces
from firedamp_models.domain.fields import Field


class Trend(NamedTuple):
    field: Field
    values: list[float]  # each test's highest
    cycles: list[int]
    limits: list[float]  # the highest that applied, and a stricter one if any may have


def trends(faces: Faces, at: int) -> list[Trend]:
    face, indices, found = faces.followed[at], faces.indices, []
    tests = [[row.at for row in entry.visit.rows] for entry in face.entries]
    for index in indices.rules.indices:
        values, rows = indices.readings.worst_case(index), [row.at for row in face.rows]
        highest = np.array([np.fmax.reduce(values[test]) for test in tests])
        if len(stated := np.flatnonzero(~np.isnan(highest))):
            trips_from, clears_under = indices.rules.limits[index]
            limits = sorted({trips_from[rows].max(), clears_under[rows].min()}, reverse=True)
            found.append(Trend(index, highest[stated].tolist(), (stated + 1).tolist(), limits))
    return found
