"""A square grid over the map, and the lines and regions that are traced on it."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import shapely
from contourpy import contour_generator
from shapely import Geometry

from firedamp_models.arrays import Array, Mask

BISECTIONS = 5


class Grid:
    def __init__(self, bounds: Sequence[float], nodes: int) -> None:
        """`nodes` lie along the longer side. The outer ones are half a cell beyond `bounds`."""
        low, high = np.reshape(bounds, (2, 2))
        self.cell = float((high - low).max() / (nodes - 2))
        columns, rows = np.ceil(((high - low) / self.cell).round(6)).astype(int) + 2
        self.shape, self._origin = (int(rows), int(columns)), low - self.cell / 2
        self.decimals = max(2, 3 - math.floor(math.log10(self.cell)))  # kept in coordinates

    def __len__(self) -> int:
        return math.prod(self.shape)

    def nodes(self) -> Array:
        return self._coordinates(np.indices(self.shape, float)[::-1].reshape(2, -1).T)

    def contours(self, values: Array, levels: Sequence[float]) -> Iterator[Geometry]:
        tracer = contour_generator(z=values.reshape(self.shape))
        for level in levels:
            lines = [self._coordinates(np.asarray(line)) for line in tracer.lines(level)]
            yield shapely.MultiLineString(lines)

    def region(self, inside: Mask, test: Callable[[Array], Mask]) -> Geometry:
        """Where `test` holds, given where it holds among the nodes.

        Marching squares puts a vertex midway between each inner and outer node. Bisection then
        moves it to the last point that passes, so the edge is smooth and just inside.
        """
        inside = inside.reshape(self.shape)
        tracer = contour_generator(z=inside.astype(float), fill_type="ChunkCombinedOffsetOffset")
        filled: Any = tracer.filled(0.5, 2)  # its type depends on `fill_type`
        [vertices], [rings], [polygons] = filled
        if vertices is None:
            return shapely.Polygon()
        ends = np.array([np.floor(vertices), np.ceil(vertices)])
        first_is_inner = inside[ends[0, :, 1].astype(int), ends[0, :, 0].astype(int)]
        inner, outer = np.where(first_is_inner[:, None], ends, ends[::-1])
        for _ in range(BISECTIONS):
            middle = (inner + outer) / 2
            passes = test(self._coordinates(middle))[:, None]
            inner, outer = np.where(passes, middle, inner), np.where(passes, outer, middle)
        offsets = (rings.astype(np.intp), polygons.astype(np.intp))
        kind = shapely.GeometryType.POLYGON
        parts = shapely.from_ragged_array(kind, self._coordinates(inner), offsets)
        return shapely.make_valid(
            shapely.multipolygons(parts), method="structure", keep_collapsed=False
        )

    def _coordinates(self, indices: Array) -> Array:
        return self._origin + indices * self.cell
