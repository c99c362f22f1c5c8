"""The geometry of the report's charts; `templates/charts.html` draws them."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

LEFT, RIGHT, TOP, BOTTOM = 56, 388, 10, 270  # the plot inside a 400 × 310 picture


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    step: float
    start: int
    end: int

    @classmethod
    def around(cls, values: ArrayLike, start: int, end: int) -> Self:
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        rough = (high - low or abs(high) or 1.0) / 6
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= rough)
        first = math.floor(low / step)
        return cls(first * step, max(math.ceil(high / step), first + 1) * step, step, start, end)

    def __call__(self, value: float) -> float:
        share = min(1.0, max(0.0, (value - self.low) / (self.high - self.low)))
        return round(self.start + share * (self.end - self.start), 1)

    @property
    def ticks(self) -> list[float]:
        return [
            self.low + i * self.step for i in range(round((self.high - self.low) / self.step) + 1)
        ]


class Chart(NamedTuple):
    x: Axis
    y: Axis

    @classmethod
    def around(cls, xs: ArrayLike, ys: ArrayLike) -> Self:
        return cls(Axis.around(xs, LEFT, RIGHT), Axis.around(ys, BOTTOM, TOP))
