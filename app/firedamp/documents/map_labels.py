"""Placing a map's labels so that they do not hide one another."""

import math
from itertools import product

import numpy as np

from firedamp.documents.drawing import Text, text_width
from firedamp_models.arrays import Array

CONTOUR_SIZE = 2.4
LABEL_EVERY = 70.0  # millimetres along a contour
SHORTEST_LABELLED = 12.0
LIFT = 1.4  # millimetres from a line up to its label


class Labels:
    """Keeps an occupancy grid of the sheet: small squares, each of them free or taken."""

    def __init__(self, size: float) -> None:
        self.size = size  # of the text beside a hole
        self._square, self._taken = size / 2, set[tuple[int, int]]()
        self._crossed = set[tuple[int, int]]()  # by a limit line, which holes' labels avoid

    def reserve(self, x: float, y: float, radius: float) -> None:
        self._taken |= self._squares(x, y, 2 * radius, 2 * radius)

    def avoid(self, line: Array) -> None:
        self._crossed.update(map(tuple, np.rint(line / self._square).astype(int).tolist()))

    def beside(self, layer: str, x: float, y: float, lines: list[str], gap: float) -> list[Text]:
        """Lines of text on the least crowded side of a point. None is ever left out."""
        width, height = max(text_width(line, self.size) for line in lines), len(lines) * self.size
        across, up = gap + width / 2, gap + height / 2
        sides = [(x + across, y), (x - across, y), (x, y + up), (x, y - up)]
        squares = [self._squares(*side, width * 0.9, height - 0.3 * self.size) for side in sides]
        crowding = [2 * len(own & self._taken) + len(own & self._crossed) for own in squares]
        best = crowding.index(min(crowding))
        self._taken |= squares[best]
        middle, top = sides[best][0], sides[best][1] + (height - self.size) / 2
        return [
            Text(layer, middle, top - at * self.size, line, self.size, "middle")
            for at, line in enumerate(lines)
        ]

    def along(self, layer: str, line: Array, text: str) -> list[Text]:
        """In each stretch of a contour, at the free spot nearest to its middle."""
        along = np.append(0, np.hypot(*np.diff(line, axis=0).T).cumsum())
        if along[-1] < SHORTEST_LABELLED:
            return []
        count, width = math.ceil(along[-1] / LABEL_EVERY), text_width(text, CONTOUR_SIZE) + 2
        tries = np.array(sorted(np.linspace(0.15, 0.85, 15), key=lambda share: abs(share - 0.5)))
        placed = []
        for stretch in range(count):
            spots = (stretch + tries[:, None]) * along[-1] / count + [-width / 2, 0, width / 2]
            for xs, ys in zip(*(np.interp(spots, along, axis) for axis in line.T), strict=True):
                if not (squares := self._squares(xs[1], ys[1], width, width)) & self._taken:
                    self._taken |= squares
                    placed.append(_above_line(layer, xs, ys, text))
                    break
        return placed

    def _squares(self, x: float, y: float, width: float, height: float) -> set[tuple[int, int]]:
        columns, rows = (
            range(round((at - size / 2) / self._square), round((at + size / 2) / self._square) + 1)
            for at, size in ((x, width), (y, height))
        )
        return set(product(columns, rows))


def _above_line(layer: str, xs: Array, ys: Array, text: str) -> Text:
    """Over the middle one of three points of a line, parallel to it and never upside down."""
    angle = (math.atan2(ys[2] - ys[0], xs[2] - xs[0]) + math.pi / 2) % math.pi - math.pi / 2
    x, y = xs[1] - LIFT * math.sin(angle), ys[1] + LIFT * math.cos(angle)
    return Text(layer, x, y, text, CONTOUR_SIZE, "middle", math.degrees(angle))
