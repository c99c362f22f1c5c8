"""A drawing as plain shapes on named layers, which SVG and DXF both write.

Shapes are in millimetres on the sheet, with y upward. `Drawing.to_mine` converts them to the
mine's own coordinates, so both formats show the same drawing.
"""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from firedamp_models.arrays import Array

Anchor: TypeAlias = Literal["start", "middle"]
WIDE = "\u2e80"  # characters from here on are as wide as they are high


class Layer(NamedTuple):
    colour: str
    cad_colour: int  # AutoCAD's index; 7 is black on white and white on black
    weight: float = 0.18
    dashes: tuple[float, ...] = ()  # the lengths of each dash and each gap in turn
    tint: str = ""  # of an area on paper
    hatch: tuple[float, float] | None = None  # the angle and the gap of an area's lines


DASHED = (2, 1)
LAYERS = {
    "below": Layer("#8cbf9c", 93, tint="#d9eedf", hatch=(0, 3)),
    "uncertain": Layer("#dcc068", 41, tint="#fdf3cd", hatch=(135, 2.5)),
    "above": Layer("#e0877d", 11, tint="#f6c3bd", hatch=(45, 1.5)),
    "frame": Layer("#1b1f23", 7),
    "outline": Layer("#1b1f23", 7, 0.35),
    "contours": Layer("#17557f", 150),
    "extrapolated": Layer("#17557f", 150, dashes=DASHED),
    "limits": Layer("#a11a13", 1, 0.7),
    "extrapolated_limits": Layer("#a11a13", 1, 0.7, DASHED),
    # Dashes and dots as well as a colour of its own, as most maps are printed in black.
    "structural_limits": Layer("#9a4a00", 30, 0.5, (4, 0.8, 0.6, 0.8)),
    "extrapolated_structural_limits": Layer("#9a4a00", 30, 0.5, (0.6, 0.8)),
    "points": Layer("#1b1f23", 7),
    "points_over": Layer("#a11a13", 1),
    "sites": Layer("#5b2a9d", 6, 0.35),
    "legend": Layer("#1b1f23", 7),
    "warnings": Layer("#a11a13", 1),
}


class Area(NamedTuple):
    layer: str
    rings: list[Array]  # closed; a point is inside if an odd number of them surround it


class Line(NamedTuple):
    layer: str
    points: Array


class Circle(NamedTuple):
    layer: str
    x: float
    y: float
    radius: float
    solid: bool = False


class Text(NamedTuple):
    layer: str
    x: float
    y: float  # of the middle of the letters
    text: str
    size: float = 2.6
    anchor: Anchor = "start"
    angle: float = 0.0


Shape: TypeAlias = Area | Line | Circle | Text


@dataclass
class Drawing:
    title: str
    origin: Array  # the mine's coordinates of the sheet's (0, 0)
    scale: float  # metres on the ground to a millimetre
    box: tuple[float, float, float, float] = (0, 0, 0, 0)  # left, bottom, right, top
    areas: list[Area] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    circles: list[Circle] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)

    @property
    def shapes(self) -> list[Shape]:
        """In the order in which they are painted."""
        return [*self.areas, *self.lines, *self.circles, *self.texts]

    def to_sheet(self, locations: ArrayLike) -> Array:
        return (np.asarray(locations) - self.origin) / self.scale

    def to_mine(self, points: ArrayLike) -> Array:
        return self.origin + np.asarray(points) * self.scale

    def line(self, layer: str, *points: tuple[float, float]) -> None:
        self.lines.append(Line(layer, np.array(points, dtype=float)))


def rectangle(left: float, bottom: float, right: float, top: float) -> Array:
    return np.array([(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)])


def text_width(text: str, size: float) -> float:
    """An overestimate, as the reader's font is not known."""
    return size * sum(1.0 if character >= WIDE else 0.56 for character in text)


def wrapped(text: str, size: float, width: float) -> list[str]:
    """Chinese breaks anywhere but before punctuation; other text at spaces, or where it must."""
    lines = [""]
    for word in re.findall(rf"(?:[^ {WIDE}-\U0010ffff]{{1,30}}|\S)[，。；：、）》”]* *", text):
        if lines[-1] and text_width(lines[-1] + word.rstrip(), size) > width:
            lines.append("")
        lines[-1] += word
    return [line.rstrip() for line in lines]


def svg_path(points: Array) -> str:
    """SVG's y runs downward."""
    return "M" + " ".join(f"{x:.2f},{-y:.2f}" for x, y in points.tolist())
