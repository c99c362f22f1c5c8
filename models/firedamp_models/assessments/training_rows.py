"""Which rows of a check a model was trained on. An equal value alone does not tell."""

from collections.abc import Sequence

import numpy as np

from firedamp_models.arrays import Array, Mask
from firedamp_models.artifact.model import Model
from firedamp_models.domain.fields import EAST, NORTH
from firedamp_models.domain.levels import level_key, level_name
from firedamp_models.domain.measurements import LEVELS, upper_ends
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.roles import Role


def trained_on(model: Model, readings: Readings) -> Mask:
    """Rows that equal a training row in the target and in every factor that they state.

    Chance soon gives that where no number is among those factors, so then the gaps must agree too.
    With fewer than two numbers, so must the borehole, if the row and the ledger both name one.
    """
    predictor, target = model.predictor, model.card.task.target
    x = predictor.factors.encode(readings.values, readings.rows, readings.aliases)
    new = np.column_stack([x, readings.measured(target)])
    old = np.column_stack([predictor.cases.measured, predictor.cases.target])
    numbers = (~np.isnan(x[:, predictor.factors.numbers])).sum(axis=1)
    known = np.where(
        numbers > 0, _found(new, old), _found(*(np.fmin(a, np.inf) for a in (new, old)))
    )
    if model.card.task.is_classification:
        return known
    return (known | _listed_only(model, readings)) & ~(
        _of_another_borehole(model, readings) & (numbers < 2)
    )


def _listed_only(model: Model, readings: Readings) -> Mask:
    """A cell such as >2 was not learned from, but the model knows of it and obeys it."""
    listed, target = model.measurements, model.card.task.target
    positions = [upper_ends(readings, level) for level in LEVELS]
    positions += [readings.measured(EAST), readings.measured(NORTH)]
    new = np.column_stack([*positions, readings.worst_case(target)])
    old = np.column_stack([listed.depth, listed.elevation, listed.locations, listed.values(target)])
    unlearned = np.isnan(readings.measured(target)) & ~np.isnan(positions).all(axis=0)
    return unlearned & _found(new, old)


def _of_another_borehole(model: Model, readings: Readings) -> Mask:
    listed, target = model.measurements, model.card.task.target

    def keys(names: Sequence[object], values: Array) -> list[tuple[str, float]]:
        named = ("" if n is None else level_key(level_name(n), Role.HOLE) for n in names)
        return list(zip(named, values.round(6).tolist(), strict=True))

    old = set(keys(listed.boreholes, listed.values(target)))
    new = keys(readings.names(Role.SITE), readings.worst_case(target))
    return np.array([bool(h) and old.isdisjoint([(h, v), ("", v)]) for h, v in new], dtype=bool)


def _found(new: Array, old: Array) -> Mask:
    """The new rows that equal an old one in all that they state, which includes the last column."""
    new, old, found = new.round(6) + 0.0, old.round(6) + 0.0, np.zeros(len(new), dtype=bool)
    candidates = np.flatnonzero(np.isin(new[:, -1], old[:, -1]))
    patterns, pattern_of = np.unique(~np.isnan(new[candidates]), axis=0, return_inverse=True)
    for at, columns in enumerate(patterns):
        rows, known = candidates[pattern_of == at], set(map(tuple, old[:, columns].tolist()))
        found[rows] = [tuple(row) in known for row in new[rows][:, columns].tolist()]
    return found
