"""The regional limits: the statutory ones, or those approved for a mine."""

from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np

from firedamp_models.arrays import Array


@dataclass(frozen=True)
class Limits:
    gas_pressure_mpa: float = 0.74
    gas_content_m3_t: float = 8.0
    structural_gas_content_m3_t: float = 6.0
    source: str | None = None  # None: article 58

    @cached_property
    def looser(self) -> list[str]:
        """The limits that allow more than the statute's."""
        statute = asdict(Limits())
        return [key for key, limit in statute.items() if limit and getattr(self, key) > limit]

    def content_limits(self, zone: Array) -> tuple[Array, Array]:
        """The content that trips and the content that clears. They differ if `zone` is unstated."""
        ordinary, structural = self.gas_content_m3_t, self.structural_gas_content_m3_t
        return np.where(zone == 1, structural, ordinary), np.where(zone == 0, ordinary, structural)
