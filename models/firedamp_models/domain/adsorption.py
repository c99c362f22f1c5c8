"""Gas content from pressure, by AQ 1026-2006 §5.1. It may raise an alarm, and never clears."""

import numpy as np

from firedamp_models.arrays import Array
from firedamp_models.domain.units import ATMOSPHERE_MPA


def calculated_content(
    pressure: Array,
    a: Array,
    b: Array,
    ash: Array,
    moisture: Array,
    porosity: Array,
    density: Array,
) -> Array:
    """From gauge pressure, with ash, moisture and porosity in percent. The free gas, which is the
    smaller part, is left out where porosity or density is not known."""
    absolute = pressure + ATMOSPHERE_MPA
    on_pure_coal = a * b * absolute / (1 + b * absolute)
    adsorbed = on_pure_coal * (100 - ash - moisture) / 100 / (1 + 0.31 * moisture)
    return adsorbed + np.nan_to_num(10 * porosity / 100 * absolute / density)
