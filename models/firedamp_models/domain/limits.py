"""The limits of 防治煤与瓦斯突出细则 (2019), or those approved for a mine."""

from dataclasses import dataclass, field, fields
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from firedamp_models.arrays import Array, Mask
from firedamp_models.domain.fields import CONTENT, PRESSURE, Field, Side

HIGH, LOW = Side.HIGH, Side.LOW
_ZONES = np.array([0.0, 1.0])  # NaN sorts after both


class Scope(Enum):
    REGIONAL = auto()
    FACE = auto()  # the indices measured there
    LAYOUT = auto()  # a face's holes and overlaps, which a mine may only make stricter


class Limit(NamedTuple):
    scope: Scope
    danger: Side  # the direction in which it allows more
    article: int
    unit: str
    stricter_case_of: str | None  # it follows that limit, unless a mine sets it too


def _limit(
    value: float, scope: Scope, danger: Side, article: int, unit: str = "", of: str | None = None
) -> Any:
    return field(default=value, metadata={"limit": Limit(scope, danger, article, unit, of)})


@dataclass(frozen=True)
class Limits:
    # fmt: off
    gas_pressure_mpa: float = _limit(0.74, Scope.REGIONAL, HIGH, 58, "MPa")
    gas_content_m3_t: float = _limit(8.0, Scope.REGIONAL, HIGH, 58, "m³/t")
    structural_gas_content_m3_t: float = _limit(
        6.0, Scope.REGIONAL, HIGH, 58, "m³/t", of="gas_content_m3_t")
    source: str | None = None  # None: the statute
    k1: float = _limit(0.5, Scope.FACE, HIGH, 88, "mL/(g·min^½)")
    wet_k1: float = _limit(0.4, Scope.FACE, HIGH, 88, "mL/(g·min^½)", of="k1")
    delta_h2_pa: float = _limit(200.0, Scope.FACE, HIGH, 88, "Pa")
    wet_delta_h2_pa: float = _limit(160.0, Scope.FACE, HIGH, 88, "Pa", of="delta_h2_pa")
    cuttings_kg_m: float = _limit(6.0, Scope.FACE, HIGH, 90, "kg/m")
    cuttings_l_m: float = _limit(5.4, Scope.FACE, HIGH, 90, "L/m")
    q_l_min: float = _limit(5.0, Scope.FACE, HIGH, 91, "L/min")
    r_index: float = _limit(6.0, Scope.FACE, HIGH, 92)
    heading_holes: float = _limit(3, Scope.LAYOUT, LOW, 89)
    inclined_heading_holes: float = _limit(2, Scope.LAYOUT, LOW, 89)
    heading_check_holes: float = _limit(3, Scope.LAYOUT, LOW, 114)
    crosscut_holes: float = _limit(3, Scope.LAYOUT, LOW, 88)
    crosscut_check_holes: float = _limit(5, Scope.LAYOUT, LOW, 113)
    longwall_hole_spacing_m: float = _limit(15, Scope.LAYOUT, HIGH, 93, "m")
    heading_hole_depth_m: float = _limit(8, Scope.LAYOUT, LOW, 89, "m")
    longwall_hole_depth_m: float = _limit(5, Scope.LAYOUT, LOW, 93, "m")
    prediction_overlap_m: float = _limit(2, Scope.LAYOUT, LOW, 76, "m")
    heading_overlap_m: float = _limit(5, Scope.LAYOUT, LOW, 76, "m")
    longwall_overlap_m: float = _limit(3, Scope.LAYOUT, LOW, 76, "m")
    heading_disturbed_overlap_m: float = _limit(7, Scope.LAYOUT, LOW, 76, "m", "heading_overlap_m")
    longwall_disturbed_overlap_m: float = _limit(
        5, Scope.LAYOUT, LOW, 76, "m", of="longwall_overlap_m")
    # fmt: on

    def __hash__(self) -> int:
        """Of two fields only, as each request looks up what is cached under its limits."""
        return hash((self.gas_pressure_mpa, self.source))

    def within(self, *scopes: Scope) -> dict[str, float]:
        """Every limit of these scopes; with none named, all."""
        chosen = (key for key, limit in LIMITS.items() if limit.scope in scopes or not scopes)
        return {key: getattr(self, key) for key in chosen}

    @cached_property
    def looser(self) -> list[str]:
        """The limits that allow more than the statute's."""
        return [key for key in LIMITS if is_looser(key, getattr(self, key), getattr(STATUTE, key))]

    def sets(self, key: str) -> bool:
        """Whether that limit is neither the statute's nor only follows a stricter one down."""
        value, ordinary = getattr(self, key), LIMITS[key].stricter_case_of
        return value != getattr(STATUTE, key) and not (
            ordinary and value == getattr(self, ordinary)
        )

    def both(self, of: Field) -> tuple[float, float]:
        """A field's limit, and its limit in a structural zone."""
        ordinary = getattr(self, of.name)
        return ordinary, self.structural_gas_content_m3_t if of is CONTENT else ordinary

    def of(self, field: Field, zone: Array) -> tuple[Array, Array]:
        """The value that trips and the value that clears. They differ if `zone` is unstated."""
        values = self._by_zone[field.name].take(_ZONES.searchsorted(zone), axis=1)
        return values[0], values[1]

    def hangs_on_zone(self, content: Array, zone: Array) -> Mask:
        """The contents that neither trip nor clear while `zone` is unstated."""
        trips_from, clears_under = self.of(CONTENT, zone)
        return (content >= clears_under) & (content < trips_from)

    @cached_property
    def _by_zone(self) -> dict[str, Array]:
        """Outside a structural zone, inside one, and unstated. By name, which pickles."""
        both = {each.name: self.both(each) for each in (CONTENT, PRESSURE)}
        return {f: np.array([[out, in_, out], [out, in_, in_]]) for f, (out, in_) in both.items()}


def is_looser(key: str, value: float, than: float) -> bool:
    return (value - than) * LIMITS[key].danger > 0


LIMITS: dict[str, Limit] = {f.name: f.metadata["limit"] for f in fields(Limits) if f.metadata}
STATUTE = Limits()
