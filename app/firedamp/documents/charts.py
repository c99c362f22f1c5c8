"""The geometry of the charts; `templates/charts.html` draws them."""

import math
from collections.abc import Sequence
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
        return self.places([value])[0]

    def places(self, values: Sequence[float]) -> list[float]:
        return np.interp(values, [self.low, self.high], [self.start, self.end]).round(1).tolist()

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

    @classmethod
    def down(cls, xs: ArrayLike, levels: ArrayLike, grows_downward: bool) -> Self:
        ends = (TOP, BOTTOM) if grows_downward else (BOTTOM, TOP)
        return cls(Axis.around(xs, LEFT, RIGHT), Axis.around(levels, *ends))

    def path(self, xs: Sequence[float], ys: Sequence[float]) -> str:
        return " ".join(map("{},{}".format, self.x.places(xs), self.y.places(ys)))

    def dots(self, xs: Sequence[float], ys: Sequence[float]) -> list[tuple[float, float, float]]:
        """Each point's place and its x. Of points that would hide one another, one is drawn."""
        dots = zip(self.x.places(xs), self.y.places(ys), xs, strict=True)
        return list({(dot[0] // 2, dot[1] // 2): dot for dot in sorted(dots)}.values())
