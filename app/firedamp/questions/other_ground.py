"""A model clears no place that it was not trained on, even where that name is not a factor."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import product, starmap

import numpy as np

from firedamp.questions.own_limits import Ledgers, names_in
from firedamp.store.recorded import Names, Recorded
from firedamp.store.registry import ModelRegistry
from firedamp.tables.read.conditions import conditions
from firedamp.tables.read.parsed_ledger import ParsedLedger
from firedamp.tables.read.parsing import joined_names
from firedamp.tables.read.titled_places import words_in_cells
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.answer import Answer
from firedamp_models.assessments.base import ROWS
from firedamp_models.domain.levels import level_key, level_name, renamed
from firedamp_models.domain.named_in_words import may_mean, named_in
from firedamp_models.domain.readings import Aliases, RowWarning
from firedamp_models.domain.roles import GROUND, PLACES, Role, role_of
from firedamp_models.messages import FiredampError

_PLACES, _FACE = frozenset(PLACES), PLACES.index(Role.FACE)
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
    files, known = ledgers.get(ROWS, ()), _Known(model, readings.aliases or {})
    places = _with_locations(names_in(readings, files), files)
    distinct = set(places)
    listed = {place: recorded.listed_under(place) if recorded else [] for place in distinct}

    def hold(code: str, test: Callable[[Names], bool], *fields: str) -> None:
        held = set(filter(test, distinct))
        if held and (rows := np.array([each in held for each in places]) & answer.cleared).any():
            answer.hold(RowWarning(code, rows[None] if fields else rows, fields, blocks=True))

    for role in roles:
        hold("unseen_category", partial(known.is_unseen_in, role), str(role))
    if recorded:
        hold("listed_in_other_ground", lambda each: known.is_listed_elsewhere(each, listed[each]))
    titles = [title for each in files for title in each.ledger.titles]
    words = cache(lambda: {*titles, *(t for each in files for t in words_in_cells(each.ledger))})
    in_titles = [each for title in titles for each in recorded.listed_in(title)] if recorded else []
    for at, role in enumerate(GROUND if files else ()):
        # The list speaks for a row that leaves this name out.
        unnamed = {p for p in distinct if not any(each[at] for each in (p, *listed[p]))}
        if not (unnamed and role in own):
            continue
        stated = {each[at] for place in distinct for each in (place, *listed[place])}
        stated |= {each[at] for each in in_titles}
        in_words = {name for text in words() for name in named_in(text, role)}
        if any(known.is_unseen(role, name) for name in stated) or not known.has(role, in_words):
            hold("may_be_unseen", unnamed.__contains__, str(role))


def require_own_ground(
    model: Model, where: Mapping[str, Sequence[str]], registry: ModelRegistry | None
) -> None:
    """Of the places that a profile or a map is asked for."""
    recorded, named = registry and registry.record.recorded, {role_of(c): c for c in where}
    known = _Known(model, recorded.aliases if recorded else {})
    asked = {role: where[named[role]] for role in PLACES if role in named}
    for role in _LISTED.intersection(asked):
        for name in (name for name in asked[role] if known.is_unseen(role, level_name(name))):
            values = sorted(trained_on(model)[role])
            raise FiredampError("no_such_value", column=named[role], value=name, values=values)
    for place in product(*(asked.get(role, [None]) for role in PLACES)):
        if recorded and known.is_listed_elsewhere(place, recorded.listed_under(place)):
            raise FiredampError("listed_in_other_ground")


class _Known:
    """A model's places, under any of their names."""

    def __init__(self, model: Model, aliases: Aliases) -> None:
        self._own, self._aliases = trained_on(model), aliases

    def is_unseen(self, role: Role, name: str | None) -> bool:
        if not (name and role in self._own):
            return False
        names = {name, name.split()[0]} if role is Role.SECTION else {name}  # or its district
        return all(self._differ(role, each, own) for each in names for own in self._own[role])

    def has(self, role: Role, in_words: Iterable[str]) -> bool:
        spellings = {level_key(name, role) for pair in self._aliases.get(role, ()) for name in pair}
        keys = self._own[role] | {key for key in spellings if not self.is_unseen(role, key)}
        return all(any(may_mean(found, key, role) for key in keys) for found in in_words)

    def is_unseen_in(self, role: Role, place: Names) -> bool:
        return self.is_unseen(role, place[PLACES.index(role)])

    def is_listed_elsewhere(self, place: Names, listed: Sequence[Names]) -> bool:
        """In other ground than it states or, where it states none, than the model's."""
        roles = Role.MINE, Role.SEAM
        fitting = [each for each in listed if not any(map(self._differ, roles, place, each))]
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


def _with_locations(places: Sequence[Names], ledgers: Sequence[ParsedLedger]) -> Sequence[Names]:
    """A ledger may name its faces under 施工地点."""
    if not any(each.ledger.naming(Role.LOCATION) for each in ledgers):
        return places
    faces = (
        name and level_key(name, Role.FACE)  # which drops the 120m of 1121风巷120m
        for each in ledgers
        for name in joined_names(each.ledger.naming(Role.LOCATION)) or [None] * each.ledger.rows
    )
    return [
        (*place[:_FACE], place[_FACE] or face, *place[_FACE + 1 :])
        for place, face in zip(places, faces, strict=True)
    ]
