"""What a user may choose about a map, and the limits on it. This module imports no geometry."""

import math
from dataclasses import dataclass

from firedamp_models.domain.fields import CONTENT, PRESSURE
from firedamp_models.messages import FiredampError

STEPS = {CONTENT.name: 2.0, PRESSURE.name: 0.2}  # as gas-geology maps are drawn
NODES, FEWEST_NODES, MOST_NODES = 300, 20, 1000  # along the longer side
LEAST_STEP = 0.001  # estimates have three decimals
MOST_LEVELS = 200
MOST_DISTANCES = 10**10  # about half a minute's work


@dataclass(frozen=True)
class MapOptions:
    step: float | None = None  # between contours
    nodes: int = NODES

    def __post_init__(self) -> None:
        if self.step is not None and not LEAST_STEP <= self.step < math.inf:
            raise FiredampError("bad_step", least=LEAST_STEP)
