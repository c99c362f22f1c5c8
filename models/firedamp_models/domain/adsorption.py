"""Gas content from pressure, and the reverse. Either may raise an alarm, and never clears."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from firedamp_models.domain.fields import ADSORPTION, DENSITY, POROSITY, PRESSURE, Field
from firedamp_models.domain.units import ATMOSPHERE_MPA

# The rules for drainage divide the free gas by this, where AQ 1026-2006 has 0.1.
STANDARD_ATMOSPHERE_MPA = 0.101325


class Coal(NamedTuple):
    """Numbers or arrays, with ash, moisture and porosity in percent. The free gas, which is the
    smaller part, is left out where porosity or density is not known."""

    a: Any
    b: Any
    ash: Any
    moisture: Any
    density: Any = math.nan
    porosity: Any = math.nan

    @classmethod
    def of(cls, values: Mapping[Field, float]) -> Self | None:
        if not all(field in values for field in ADSORPTION if field is not DENSITY):
            return None
        coal = cls(*(values.get(field, math.nan) for field in (*ADSORPTION, POROSITY)))
        return coal if coal._adsorbing > 0 else None

    def content(self, pressure: Any, atmosphere: float = ATMOSPHERE_MPA) -> Any:
        """From gauge pressure, by AQ 1026-2006 §5.1."""
        p = pressure + ATMOSPHERE_MPA
        return self._adsorbing * p / (1 + self.b * p) + self._free(atmosphere) * p

    def content_at_most(self, pressure: Any) -> Any:
        """With no ash and no moisture, where those are not known."""
        purest = self._replace(ash=np.nan_to_num(self.ash), moisture=np.nan_to_num(self.moisture))
        return purest.content(pressure)

    def pressure(self, content: float) -> float:
        """The positive root of k·b·p² + (A + k − W·b)·p − W = 0, as a gauge shows it."""
        k = float(self._free(STANDARD_ATMOSPHERE_MPA))
        middle = self._adsorbing + k - content * self.b
        divisor = middle + math.sqrt(middle**2 + 4 * k * self.b * content)  # this form allows k = 0
        return 2 * content / divisor - ATMOSPHERE_MPA if divisor > 0 else PRESSURE.high

    @property
    def _adsorbing(self) -> Any:
        return self.a * self.b * (100 - self.ash - self.moisture) / 100 / (1 + 0.31 * self.moisture)

    def _free(self, atmosphere: float) -> Any:
        return np.nan_to_num(self.porosity / 100 / (atmosphere * self.density))
