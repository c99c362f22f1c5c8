"""A model's gas map as GeoJSON, a page, a picture or a CAD drawing."""

import math
from collections.abc import Sequence

import orjson
from shapely import Geometry

from firedamp.maps.geojson import feature_collection
from firedamp.maps.options import MapOptions
from firedamp.maps.plan import Plan
from firedamp.store.registry import Served
from firedamp.tables.read.cells import read_flag
from firedamp.tables.read.conditions import conditions
from firedamp_models.assessments.gas_map import GasMap
from firedamp_models.domain.fields import ZONE
from firedamp_models.domain.headers import recognise
from firedamp_models.messages import FiredampError, Language, Message


def draw_map(
    served: Served, where: Sequence[str], options: MapOptions, boundary: Geometry | None = None
) -> Plan:
    wanted = conditions(where)
    zone = _take_zone(wanted)
    plan = Plan(GasMap(served.require_model(), served.limits, wanted, zone), options, boundary)
    if served.is_fallback:
        plan.warnings.append(Message("fallback_model"))
    return plan


def map_file(plan: Plan, kind: str, language: Language) -> bytes:
    if kind == "geojson":
        return orjson.dumps(feature_collection(plan, language), option=orjson.OPT_SERIALIZE_NUMPY)
    from firedamp.documents.maps import map_dxf, map_page, map_svg

    return {"svg": map_svg, "dxf": map_dxf}.get(kind, map_page)(plan, language)


def _take_zone(wanted: dict[str, list[str]]) -> float:
    """Whether the ground is in a structural zone sets the limit, though it is seldom a factor."""
    names = [name for name in wanted if (heading := recognise(name)) and heading.field is ZONE]
    stated = {read_flag(value, ZONE).value for name in names for value in wanted.pop(name)}
    if len(stated) > 1 or any(map(math.isnan, stated)):
        raise FiredampError("zone_condition")
    return stated.pop() if stated else math.nan
