"""The ground that a profile or a map is about: conditions on a model's factors."""

from collections.abc import Mapping, Sequence

from firedamp_models.arrays import Array
from firedamp_models.artifact.model import Model
from firedamp_models.domain.headers import recognise
from firedamp_models.domain.levels import level_key, level_name
from firedamp_models.domain.place_words import is_name
from firedamp_models.domain.roles import GEOLOGY, PLACES, Role, role_of
from firedamp_models.domain.units import folded
from firedamp_models.inference.factors import Factor
from firedamp_models.messages import FiredampError, Message


def read_conditions(model: Model, where: Mapping[str, Sequence[str]]) -> dict[int, list[float]]:
    """By the factor's place: the values that it may take, in the model's coding."""
    factors, found = model.predictor.factors, dict[int, list[float]]()
    for text, values in where.items():
        heading, role = recognise(text), role_of(text)
        names = [folded(text), folded(heading.field.name) if heading else ""]
        meant = [j for j, factor in enumerate(factors.each) if folded(factor.name) in names]
        meant += [j for j, factor in enumerate(factors.each) if role and factor.role is role]
        if meant:
            found.setdefault(meant[0], []).extend(_code(factors.each[meant[0]], v) for v in values)
        elif not (role is Role.MINE and _is_only_mine(model, values)):
            raise FiredampError("not_a_models_factor", name=text, factors=factors.names)
    return found


def take_places(model: Model, where: dict[str, list[str]]) -> dict[Role, list[str]]:
    """Those that are no factor of the model. They only say whose limits hold."""
    of_model, found = {f.role for f in model.predictor.factors.each}, dict[Role, list[str]]()
    for text in list(where):
        role = role_of(text)
        if role and role in PLACES and role not in of_model:
            names, own = list(map(level_name, where[text])), model.names(role)
            is_foreign = role in GEOLOGY and not own.issuperset(level_key(n, role) for n in names)
            if role not in found and not is_foreign and all(map(is_name, names)):
                found[role] = names
                del where[text]
    return found


def only_for(places: Mapping[Role, Sequence[str]]) -> list[Message]:
    names = [name for role, some in places.items() if role is not Role.MINE for name in some]
    return [Message("only_for_place", names=names)] if names else []


def _code(factor: Factor, value: str) -> float:
    if factor.levels:
        if (code := factor.code_of(value)) < factor.high:
            return code
        known = [*factor.levels[:20], *["…"] * (len(factor.levels) > 20)]
        raise FiredampError("no_such_value", column=factor.name, value=value, values=known)
    try:
        if factor.low <= (number := float(value)) <= factor.high:
            return number
    except ValueError:
        pass
    bounds = Message("bounds_from", low=factor.low, high=factor.high, unit="")
    raise FiredampError("bad_condition", name=factor.name, bounds=bounds)


def _is_only_mine(model: Model, values: Sequence[str]) -> bool:
    return len({level_key(level_name(n), Role.MINE) for n in (*model.card.mines, *values)}) == 1


def named(model: Model, row: Array) -> dict[str, float | str | None]:
    """The stated factors of one row; a mine or a seam under that word, whatever its header."""
    stated = zip(model.predictor.factors.each, row.tolist(), strict=True)
    return {str(f.role or f.name): f.decode(value) for f, value in stated if value == value}
