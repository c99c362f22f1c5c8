"""`limits.toml`: a mine's own approved limits, under each name."""

import tomllib
from collections.abc import Collection
from difflib import get_close_matches
from typing import Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, create_model

from firedamp.store.versions import DEFAULT_NAME
from firedamp_models.domain.limits import STATUTE, Limits
from firedamp_models.messages import FiredampError, Message


def _near(statutory: float) -> Any:
    """Approved limits lie near the statute's. One past twice that is a typing error."""
    return Field(None, gt=0, le=2 * statutory)


# The stricter case of each limit, which follows it down unless it is given.
_STRICTER = {
    "gas_content_m3_t": "structural_gas_content_m3_t",
    "k1": "wet_k1",
    "delta_h2_pa": "wet_delta_h2_pa",
}
_CUTTINGS = ("cuttings_kg_m", "cuttings_l_m")

_Table: Any = create_model(  # type: ignore[call-overload]
    "_Table",
    __config__=ConfigDict(extra="forbid", strict=True),
    source=(str, ""),
    rules_only=(bool, False),
    **{key: (float | None, _near(limit)) for key, limit in STATUTE.values.items()},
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
    given = table.model_dump(exclude_none=True, include=set(STATUTE.values))
    limits = Limits(**_completed(name, given), source=source or "limits.toml")
    if not (table.rules_only or _is_meant(name, names, for_faces=given.keys() & STATUTE.face)):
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
    limits = STATUTE.values | given
    for ordinary, stricter in _STRICTER.items():
        if stricter not in given:
            limits[stricter] = min(limits[stricter], limits[ordinary])
        elif limits[stricter] > limits[ordinary]:
            cause = f"{name}: {stricter} must be at most {limits[ordinary]:g}"
            raise FiredampError("bad_limits", cause=cause)
    # A lower limit on cuttings in one unit lowers it in the other alike.
    share = min(1, *(limits[key] / STATUTE.values[key] for key in _CUTTINGS))
    for key in _CUTTINGS - given.keys():
        limits[key] = round(share * limits[key], 10)
    return limits
