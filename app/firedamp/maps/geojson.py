"""A map as GeoJSON, in the mine's own metres with east first."""

from collections.abc import Iterator
from typing import Any

import shapely
from shapely import Geometry

from firedamp.maps.plan import Plan
from firedamp_models.domain.rules import regional_source
from firedamp_models.messages import Language, row_label

Json = dict[str, Any]
# Without this, a reader takes the coordinates for longitude and latitude (RFC 7946).
LOCAL_GRID = (
    'LOCAL_CS["Mine grid",LOCAL_DATUM["Unknown",0],UNIT["metre",1],'
    'AXIS["Easting",EAST],AXIS["Northing",NORTH]]'
)


def feature_collection(plan: Plan, language: Language) -> Json:
    gas_map = plan.gas_map
    return {
        "type": "FeatureCollection",
        "crs": {"type": "name", "properties": {"name": LOCAL_GRID}},
        "bbox": plan.outline.bounds,
        "field": gas_map.target.name,
        "unit": gas_map.target.unit,
        "where": gas_map.where,
        "limit": {
            "value": gas_map.limit,
            "clears_under": gas_map.clears_under,
            "source": regional_source(gas_map.limits).text(language),
        },
        "step": plan.step,
        "no_skill": gas_map.model.card.no_skill,
        "warnings": [warning.as_json(language) for warning in plan.warnings],
        "notes": [note.as_json(language) for note in plan.notes],
        "model": gas_map.model.identity,
        "outline": _polygons(plan.outline),
        "features": list(_features(plan, language)),
    }


def _features(plan: Plan, language: Language) -> Iterator[Json]:
    """In the order in which they are painted."""
    for status, zone in plan.zones.items():
        if not zone.is_empty:
            yield _feature("zone", _polygons(zone), status=status, area_m2=round(zone.area, 2))
    for level, is_limit, extrapolated, line in plan.contours:
        geometry = {"type": "LineString", "coordinates": line.tolist()}
        yield _feature("contour", geometry, level=level, limit=is_limit, extrapolated=extrapolated)
    locations, values, names = plan.gas_map.points
    for location, value, name in zip(locations.tolist(), values.tolist(), names, strict=True):
        over, row = value >= plan.gas_map.limit, name and row_label(name, language)
        yield _feature("point", _point(*location), value=value, over_limit=over, name=row)
    for rank, east, north, estimate, lower, upper in plan.sites:
        figures = {"rank": rank, "estimate": estimate, "lower": lower, "upper": upper}
        yield _feature("next_borehole", _point(east, north), **figures)


def _feature(kind: str, geometry: Json, **properties: object) -> Json:
    return {"type": "Feature", "geometry": geometry, "properties": {"kind": kind, **properties}}


def _point(east: float, north: float) -> Json:
    return {"type": "Point", "coordinates": [east, north]}


def _polygons(region: Geometry) -> Json:
    """Outer rings run anticlockwise, as RFC 7946 asks."""
    parts = shapely.get_parts(shapely.orient_polygons(region))
    rings = [[shapely.get_coordinates(r).tolist() for r in shapely.get_rings(p)] for p in parts]
    return {"type": "MultiPolygon", "coordinates": rings}
