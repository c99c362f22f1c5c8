"""`limits.toml`: a mine's own approved limits, under each name."""

import tomllib
from collections.abc import Collection
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from firedamp_models.domain.limits import STATUTE, Limits
from firedamp_models.messages import FiredampError, Message


def _near(statutory: float) -> Any:
    """Approved limits lie near the statute's. One past twice that is a typing error."""
    return Field(gt=0, le=2 * statutory)


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    gas_pressure_mpa: Annotated[float | None, _near(STATUTE.gas_pressure_mpa)] = None
    gas_content_m3_t: Annotated[float | None, _near(STATUTE.gas_content_m3_t)] = None
    structural_gas_content_m3_t: Annotated[
        float | None, _near(STATUTE.structural_gas_content_m3_t)
    ] = None
    source: str = ""

    @model_validator(mode="after")
    def _keep_the_stricter_case_stricter(self) -> Self:
        ordinary = self.gas_content_m3_t or STATUTE.gas_content_m3_t
        if self.structural_gas_content_m3_t is None:
            self.structural_gas_content_m3_t = min(STATUTE.structural_gas_content_m3_t, ordinary)
        if self.structural_gas_content_m3_t > ordinary:
            raise ValueError(f"structural_gas_content_m3_t must be at most {ordinary:g}")
        return self


def parse_limits(text: str, names: Collection[str]) -> dict[str, Limits]:
    try:
        tables = TypeAdapter(dict[str, _Table]).validate_python(tomllib.loads(text))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise FiredampError("bad_limits", cause=f"{place}: {first['msg']}") from error
    except tomllib.TOMLDecodeError as error:
        raise FiredampError("bad_limits", cause=str(error)) from error
    return {name: _limits(name, table, names) for name, table in tables.items()}


def _limits(name: str, table: _Table, names: Collection[str]) -> Limits:
    source = table.source.strip()
    given = table.model_dump(exclude_none=True, exclude={"source"})
    limits = Limits(**given, source=source or "limits.toml")
    if name not in names:  # a misspelt name would leave stricter limits unapplied
        cause = Message("limits_unknown_name", name=name, names=sorted(names))
    elif limits.looser and not source:
        cause = Message("limits_need_source", name=name, keys=limits.looser)
    else:
        return limits
    raise FiredampError("bad_limits", cause=cause)
