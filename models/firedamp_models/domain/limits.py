"""The limits: the statutory ones, or those approved for a mine."""

from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np

from firedamp_models.arrays import Array
from firedamp_models.domain.fields import CONTENT, PRESSURE, Field

_ZONES = np.array([0.0, 1.0])  # NaN sorts after both


@dataclass(frozen=True)
class Limits:
    gas_pressure_mpa: float = 0.74
    gas_content_m3_t: float = 8.0
    structural_gas_content_m3_t: float = 6.0
    source: str | None = None  # None: the statute
    k1: float = 0.5
    wet_k1: float = 0.4
    delta_h2_pa: float = 200.0
    wet_delta_h2_pa: float = 160.0
    cuttings_kg_m: float = 6.0
    cuttings_l_m: float = 5.4
    q_l_min: float = 5.0
    r_index: float = 6.0

    @cached_property
    def values(self) -> dict[str, float]:
        return {key: limit for key, limit in asdict(self).items() if key != "source"}

    @cached_property
    def regional(self) -> dict[str, float]:
        return {key: limit for key, limit in self.values.items() if "gas_" in key}

    @cached_property
    def face(self) -> dict[str, float]:
        return {key: limit for key, limit in self.values.items() if key not in self.regional}

    @cached_property
    def looser(self) -> list[str]:
        """The limits that allow more than the statute's."""
        return [key for key, limit in self.values.items() if limit > STATUTE.values[key]]

    def both(self, field: Field) -> tuple[float, float]:
        """A field's limit, and its limit in a structural zone."""
        ordinary = getattr(self, field.name)
        return ordinary, self.structural_gas_content_m3_t if field is CONTENT else ordinary

    def of(self, field: Field, zone: Array) -> tuple[Array, Array]:
        """The value that trips and the value that clears. They differ if `zone` is unstated."""
        trips_from, clears_under = self._by_zone[field].take(_ZONES.searchsorted(zone), axis=1)
        return trips_from, clears_under

    @cached_property
    def _by_zone(self) -> dict[Field, Array]:
        """Outside a structural zone, inside one, and unstated."""
        both = {field: self.both(field) for field in (CONTENT, PRESSURE)}
        return {f: np.array([[out, in_, out], [out, in_, in_]]) for f, (out, in_) in both.items()}


STATUTE = Limits()
