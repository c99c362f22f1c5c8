"""The shape of a map's GeoJSON. This module imports no geometry."""

from typing import Any, Literal

from typing_extensions import TypedDict

from firedamp_models.artifact.card import Identity, Notice


class Geometry(TypedDict):
    type: Literal["MultiPolygon", "LineString", "Point"]
    coordinates: list[Any]


class Properties(TypedDict, total=False):
    """A zone has a status and an area; a contour, a level; a point, a value; and a next borehole,
    a rank and an estimate."""

    kind: Literal["zone", "contour", "point", "next_borehole"]
    status: Literal["above", "uncertain", "below"]
    area_m2: float
    level: float
    limit: bool
    extrapolated: bool
    value: float
    over_limit: bool
    name: str | None
    rank: int
    estimate: float
    lower: float
    upper: float


class Feature(TypedDict):
    type: Literal["Feature"]
    geometry: Geometry
    properties: Properties


class MapLimit(TypedDict):
    value: float
    clears_under: float
    source: str


class FeatureCollection(TypedDict):
    """In the mine's own metres, east first."""

    type: Literal["FeatureCollection"]
    crs: dict[str, Any]
    bbox: list[float]
    field: str
    unit: str
    where: dict[str, Any]
    limit: MapLimit
    step: float
    no_skill: bool
    warnings: list[Notice]
    notes: list[Notice]
    model: Identity
    outline: Geometry
    features: list[Feature]
