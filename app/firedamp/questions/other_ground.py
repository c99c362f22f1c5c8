"""A model clears no place that it was not trained on, even where that name is not a factor."""

from functools import lru_cache

import numpy as np

from firedamp.questions.own_limits import Ledgers, names_in
from firedamp.tables.read.conditions import conditions
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.answer import Answer
from firedamp_models.assessments.base import ROWS
from firedamp_models.domain.levels import level_key, level_name, renamed
from firedamp_models.domain.readings import RowWarning
from firedamp_models.domain.roles import PLACES, Role, role_of

_PLACES = frozenset(PLACES)


@lru_cache(maxsize=16)
def trained_on(model: Model) -> dict[Role, frozenset[str]]:
    """The keys of its places, of each kind that its ledgers or `--where` named."""
    own = {role: model.names(role) for role in (Role.MINE, Role.SEAM)}
    for column, values in conditions(model.card.where).items():
        if role := role_of(column):
            own[role] = frozenset(level_key(level_name(value), role) for value in values)
    return {role: keys for role, keys in own.items() if keys}


def hold_other_ground(answer: Answer, model: Model, ledgers: Ledgers) -> None:
    readings = answer.assessment.readings
    if not (ledgers or not _PLACES.isdisjoint(readings.values)) or not answer.cleared.any():
        return
    factors, own = {factor.role for factor in model.predictor.factors.each}, trained_on(model)
    if not (roles := [role for role in PLACES if role in own and role not in factors]):
        return
    columns = zip(*names_in(readings, ledgers.get(ROWS, ())), strict=True)
    for role, names in ((r, c) for r, c in zip(PLACES, columns, strict=True) if r in roles):
        same = (readings.aliases or {}).get(role, ())
        known = {level_key(renamed(key, role, same), role) for key in own[role]}
        other = {
            n for n in set(names) if n and level_key(renamed(n, role, same), role) not in known
        }
        if (rows := np.array([name in other for name in names]) & answer.cleared).any():
            answer.hold(RowWarning("unseen_category", rows[None], [str(role)], blocks=True))
