"""`limits.toml`: a mine's own approved limits, for each model name."""

import tomllib
from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path
from typing import Any

from firedamp_models.fields import CONTENT
from firedamp_models.limits import Limits
from firedamp_models.messages import FiredampError, Message

STRUCTURAL = "structural_gas_content_m3_t"
# Approved limits lie near the statute's. One past twice that is a slip of a unit or a point.
CEILINGS = {key: 2 * limit for key, limit in asdict(Limits()).items() if key != "source"}


def read_limits(path: Path, names: Collection[str]) -> dict[str, Limits]:
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise FiredampError("bad_limits", cause=str(error)) from error
    for name, table in tables.items():
        if cause := _fault(name, table, names):
            raise FiredampError("bad_limits", cause=cause)
    return {name: _limits(table) for name, table in tables.items()}


def _limits(table: dict[str, Any]) -> Limits:
    given: dict[str, Any] = asdict(Limits()) | {"source": "limits.toml"} | table
    if STRUCTURAL not in table:  # a structural zone is never allowed more than elsewhere
        given[STRUCTURAL] = min(given[STRUCTURAL], given[CONTENT.name])
    return Limits(**{key: float(given[key]) for key in CEILINGS}, source=given["source"])


def _fault(name: str, table: object, names: Collection[str]) -> Message | None:
    if not isinstance(table, dict) or name not in names:
        return Message("limits_unknown_name", name=name, names=sorted(names))
    for key, value in table.items():
        if key not in CEILINGS:
            if key != "source" or not isinstance(value, str):
                return Message("limits_unknown_key", name=name, key=key, keys=list(CEILINGS))
        elif type(value) not in (int, float) or not 0 < value <= CEILINGS[key]:
            return Message("limits_bad_value", name=name, key=key, most=CEILINGS[key])
    limits = _limits(table)
    if limits.structural_gas_content_m3_t > limits.gas_content_m3_t:
        return Message("limits_bad_value", name=name, key=STRUCTURAL, most=limits.gas_content_m3_t)
    if limits.looser and not table.get("source", "").strip():
        return Message("limits_need_source", name=name, keys=limits.looser)
    return None
