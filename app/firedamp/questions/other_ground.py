"""A model clears no place that it was not trained on, even where that name is not a factor."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import product, starmap

import numpy as np

from firedamp.questions.own_limits import Ledgers, names_in
from firedamp.store.recorded import Names, Recorded
from firedamp.store.registry import ModelRegistry
from firedamp.tables.read.conditions import conditions
from firedamp.tables.read.ledger import Ledger
from firedamp.tables.read.notes import row_text
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.answer import Answer
from firedamp_models.assessments.base import ROWS
from firedamp_models.domain.levels import level_key, level_name, renamed
from firedamp_models.domain.readings import Aliases, RowWarning
from firedamp_models.domain.respelling import seams_named_in
from firedamp_models.domain.roles import PLACES, Role, role_of
from firedamp_models.messages import FiredampError

_PLACES, _SEAM = frozenset(PLACES), PLACES.index(Role.SEAM)
_LISTED = _PLACES - {Role.MINE, Role.SEAM}


@lru_cache(maxsize=16)
def trained_on(model: Model) -> dict[Role, frozenset[str]]:
    """The keys of its places, of each kind that its ledgers or `--where` named."""
    own = {role: model.names(role) for role in (Role.MINE, Role.SEAM)}
    for column, values in conditions(model.card.where).items():
        if role := role_of(column):
            own[role] = frozenset(level_key(level_name(value), role) for value in values)
    return {role: keys for role, keys in own.items() if keys}


def hold_other_ground(
    answer: Answer, model: Model, ledgers: Ledgers, recorded: Recorded | None
) -> None:
    readings = answer.assessment.readings
    if not (ledgers or not _PLACES.isdisjoint(readings.values)) or not answer.cleared.any():
        return
    factors, own = {factor.role for factor in model.predictor.factors.each}, trained_on(model)
    roles = [role for role in PLACES if role in own and role not in factors]
    if not (roles or ledgers or (recorded and not _LISTED.isdisjoint(readings.values))):
        return
    places, known = names_in(readings, ledgers.get(ROWS, ())), _Known(model, readings.aliases or {})
    distinct = set(places)

    def hold(code: str, test: Callable[[Names], bool], *fields: str) -> None:
        held = set(filter(test, distinct))
        if held and (rows := np.array([each in held for each in places]) & answer.cleared).any():
            answer.hold(RowWarning(code, rows[None] if fields else rows, fields, blocks=True))

    for role in roles:
        hold("unseen_category", partial(known.is_unseen_in, role), str(role))
    if recorded:
        hold("listed_in_other_ground", partial(known.is_listed_elsewhere, recorded))
    if not all(place[_SEAM] for place in distinct):
        named = (seam for each in ledgers.get(ROWS, ()) for seam in _seams_in(each.ledger))
        if any(known.is_unseen(Role.SEAM, seam) for seam in named):
            hold("may_be_unseen", lambda place: not place[_SEAM], str(Role.SEAM))


def require_own_ground(
    model: Model, where: Mapping[str, Sequence[str]], registry: ModelRegistry | None
) -> None:
    """Of the places that a profile or a map is asked for."""
    if registry and (recorded := registry.record.recorded):
        known, named = _Known(model, recorded.aliases), {role_of(c): v for c, v in where.items()}
        for place in product(*(named.get(role, [None]) for role in PLACES)):
            if known.is_listed_elsewhere(recorded, place):
                raise FiredampError("listed_in_other_ground")


class _Known:
    """A model's places, under any of their names."""

    def __init__(self, model: Model, aliases: Aliases) -> None:
        self._own, self._aliases = trained_on(model), aliases

    def is_unseen(self, role: Role, name: str | None) -> bool:
        if not (name and role in self._own):
            return False
        return all(self._differ(role, name, own) for own in self._own[role])

    def is_unseen_in(self, role: Role, place: Names) -> bool:
        return self.is_unseen(role, place[PLACES.index(role)])

    def is_listed_elsewhere(self, recorded: Recorded, place: Names) -> bool:
        """In other ground than it states or, where it states none, than the model's."""
        listed = recorded.listed_under(place)
        fitting = [each for each in listed if not any(map(self._differ, PLACES, place, each))]
        left_out = (
            (role, name)
            for each in fitting
            for role, stated, name in zip(PLACES, place, each, strict=False)
            if not stated
        )
        return bool(listed and not fitting) or any(starmap(self.is_unseen, left_out))

    def _differ(self, role: Role, a: str | None, b: str | None) -> bool:
        same = self._aliases.get(role, ())
        return len({level_key(renamed(name, role, same), role) for name in (a, b) if name}) > 1


def _seams_in(ledger: Ledger) -> set[str]:
    """Those that it names anywhere: in their column, a remark, its title or its sheet's name."""
    words = [ledger.source.sheet, *(row_text(row.cells) for row in ledger.non_data_rows)]
    words += (text for column in ledger.in_use for text in column.cells.texts)
    stated = {name for each in ledger.naming(Role.SEAM) for name in each.value_levels if name}
    return stated.union(*map(seams_named_in, filter(None, words)))
