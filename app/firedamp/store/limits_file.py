"""`limits.toml`: a mine's own approved limits, under each name."""

import tomllib
from collections.abc import Collection
from difflib import get_close_matches
from typing import Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, create_model

from firedamp.store.versions import DEFAULT_NAME
from firedamp_models.domain.fields import Side
from firedamp_models.domain.limits import LIMITS, STATUTE, Limits, Scope, is_looser
from firedamp_models.messages import FiredampError, Message


def _bounds(key: str, statutory: float) -> Any:
    """Approved limits lie near the statute's. One past twice that is a typing error."""
    if LIMITS[key].scope is Scope.LAYOUT and LIMITS[key].danger is Side.LOW:
        return Field(None, ge=statutory, le=1000)
    return Field(None, gt=0, le=statutory * (1 if LIMITS[key].scope is Scope.LAYOUT else 2))


_REGIONAL = set(STATUTE.within(Scope.REGIONAL))
_CUTTINGS = ("cuttings_kg_m", "cuttings_l_m")

_Table: Any = create_model(  # type: ignore[call-overload]
    "_Table",
    __config__=ConfigDict(extra="forbid", strict=True),
    source=(str, ""),
    rules_only=(bool, False),
    **{key: (float | None, _bounds(key, limit)) for key, limit in STATUTE.within().items()},
)


def parse_limits(text: str, names: Collection[str]) -> dict[str, Limits]:
    """`names` are those of the mine's own models."""
    try:
        tables = TypeAdapter(dict[str, _Table]).validate_python(tomllib.loads(text))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise FiredampError("bad_limits", cause=f"{place}: {first['msg']}") from error
    except tomllib.TOMLDecodeError as error:
        raise FiredampError("bad_limits", cause=str(error)) from error
    return {name: _limits(name, table, names) for name, table in tables.items()}


def _limits(name: str, table: Any, names: Collection[str]) -> Limits:
    source = table.source.strip()
    given = table.model_dump(exclude_none=True, include=set(LIMITS))
    limits = Limits(**_completed(name, given), source=source or "limits.toml")
    if not (table.rules_only or _is_meant(name, names, for_faces=given.keys() - _REGIONAL)):
        cause = Message("limits_unknown_name", name=name, names=sorted({DEFAULT_NAME, *names}))
    elif limits.looser and not source:
        cause = Message("limits_need_source", name=name, keys=limits.looser)
    else:
        return limits
    raise FiredampError("bad_limits", cause=cause)


def _is_meant(name: str, names: Collection[str], for_faces: object) -> bool:
    """A misspelt name would leave stricter limits unapplied."""
    known = {DEFAULT_NAME, *names}
    misspelt = get_close_matches(name.casefold(), [each.casefold() for each in known], cutoff=0.8)
    return name in known or (not misspelt and bool(for_faces or not names))


def _completed(name: str, given: dict[str, Any]) -> dict[str, Any]:
    limits = STATUTE.within() | given
    for key, ordinary in ((k, each.stricter_case_of) for k, each in LIMITS.items()):
        if ordinary and is_looser(key, limits[key], than=limits[ordinary]):
            if key in given:
                cause = f"{name}: {key} must be no looser than {limits[ordinary]:g}"
                raise FiredampError("bad_limits", cause=cause)
            limits[key] = limits[ordinary]
    # A lower limit on cuttings in one unit lowers it in the other alike.
    share = min(1, *(limits[key] / getattr(STATUTE, key) for key in _CUTTINGS))
    for key in _CUTTINGS - given.keys():
        limits[key] = round(share * limits[key], 10)
    return limits
