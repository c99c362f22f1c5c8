"""Why a newly trained model must not go live by itself."""

from itertools import compress

import numpy as np

from firedamp_models.artifact.model import Model
from firedamp_models.assessments.prediction import predict
from firedamp_models.domain.fields import DEPTH, EAST, ELEVATION, NORTH, ZONE
from firedamp_models.domain.levels import level_key
from firedamp_models.domain.limits import STATUTE
from firedamp_models.domain.measurements import Measurements
from firedamp_models.domain.readings import Readings, Values
from firedamp_models.domain.roles import Role
from firedamp_models.inference.predictor import Regressor
from firedamp_models.messages import Message

MOST_NAMED = 5
MOST_STRANGE = 0.5  # the share of a ledger's rows that may be news to the active model


def objections(model: Model, active: Model | None) -> list[Message]:
    found = []
    if opposed := model.card.contradicted_sides:
        found.append(Message("held_contradicts_sides", factors=opposed))
    if model.card.no_skill:
        found.append(Message("held_no_skill"))
    if active is None:
        return found
    if "wrong_quantity" in model.caveats and "wrong_quantity" not in active.caveats:
        found.append(Message("held_wrong_quantity"))
    before, mines = active.predictor.factors.names, _mines(model)
    if mines and (lost := [name for key, name in _mines(active).items() if key not in mines]):
        found.append(Message("held_other_mine", mines=sorted(lost)))
    # A caller who leaves out an added factor is still answered, with that doubt in the interval.
    if not _inputs(active) <= _inputs(model):
        found.append(Message("held_other_factors", factors=before))
    elif not (_mines(model) and _mines(active)) and _is_other_ground(model, active):
        found.append(Message("held_other_ground"))
    if isinstance(model.predictor, Regressor) and (rows := _forgotten_danger(model, active)):
        found.append(Message("held_forgets_danger", rows=rows[:MOST_NAMED]))
    return found


def _forgotten_danger(model: Model, active: Model) -> list[str]:
    """The dangerous measurements that the active model obeys, where the new one would clear."""
    obeyed = Measurements.joined([active.measurements, *active.other_measurements])
    lost = obeyed.not_in(model.measurements)
    lost = lost.take(lost.reach_a_limit(STATUTE))
    if not len(lost):
        return []
    places = {Role.MINE: lost.mines, Role.SEAM: lost.seams}
    values: dict[str, Values] = {
        DEPTH.name: lost.depth,
        ELEVATION.name: lost.elevation,
        EAST.name: lost.east,
        NORTH.name: lost.north,
        ZONE.name: np.nan_to_num(lost.zone),
    }
    for factor in model.predictor.factors.each:
        if factor.role and factor.role in places:
            values[factor.name] = [name or None for name in places[factor.role]]
    return list(compress(lost.labels, predict(Readings(len(lost), values), STATUTE, model).cleared))


def _inputs(model: Model) -> set[str]:
    """A mine or a seam is taken under any of its headers."""
    return {factor.role or factor.name for factor in model.predictor.factors.each}


def _mines(model: Model) -> dict[str, str]:
    factors = [f for f in model.predictor.factors.each if f.role is Role.MINE]
    names = [*model.card.mines, *(level for f in factors for level in f.levels)]
    return {level_key(name, Role.MINE): name for name in names}


def _is_other_ground(model: Model, active: Model) -> bool:
    """With no mine named, the rows must tell: few are the old ones, and most lie elsewhere."""
    old, cases = active.predictor, model.predictor.cases
    called = {factor.role: factor.name for factor in old.factors.each if factor.role}
    columns = {
        (factor.role and called.get(factor.role)) or factor.name: [
            None if v != v else factor.decode(v) for v in values.tolist()
        ]
        for factor, values in zip(model.predictor.factors.each, cases.measured.T, strict=True)
    }
    if any(
        bool(f.levels) != isinstance(next(filter(None, columns[f.name]), 0), str)
        for f in old.factors.each
    ):
        return True
    x = old.factors.encode(columns, len(cases.target))
    known = {row.tobytes() for row in np.nan_to_num(old.cases.measured)}
    if len(known & {row.tobytes() for row in np.nan_to_num(x)}) > len(known) / 2:
        return False  # the same ledger, grown or mended
    rows = old.transform(x)
    strange = ((rows.excess != 0) | rows.unseen).mean(axis=0).max()
    if isinstance(old, Regressor):
        _, lower, upper, _ = old.estimate(rows)
        outside = (cases.target < lower) | (cases.target > upper)
        strange = max(strange, outside[cases.is_reference].mean())
    return bool(strange > MOST_STRANGE)
