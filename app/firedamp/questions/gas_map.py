"""A model's gas map as GeoJSON, a page, a picture or a CAD drawing."""

import math
from typing import TYPE_CHECKING

import orjson

from firedamp.maps.features import FeatureCollection
from firedamp.maps.options import MapOptions
from firedamp.questions.options import reading_options
from firedamp.questions.other_ground import require_own_ground
from firedamp.questions.result import Report
from firedamp.questions.run import Run, Source
from firedamp.store.limits_by_place import limits_of_ground
from firedamp.tables.read.cells import read_flag
from firedamp.tables.read.conditions import conditions
from firedamp.tables.read.ledger import Ledger
from firedamp_models.assessments.conditions import only_for, take_places
from firedamp_models.assessments.gas_map import GasMap
from firedamp_models.assessments.own_limits import place_limits
from firedamp_models.domain.fields import ZONE
from firedamp_models.domain.headers import recognise
from firedamp_models.messages import FiredampError, Language

if TYPE_CHECKING:
    from firedamp.maps.plan import Plan


class MapReport(Report):
    formats = ("geojson", "html", "svg", "dxf")
    reply = FeatureCollection

    def __init__(self, run: Run, source: Source) -> None:
        # The geometry libraries are slow to import.
        from firedamp.maps.boundary import read_boundary
        from firedamp.maps.plan import Plan

        super().__init__(run, source)
        options, boundary = MapOptions(run.options["step"], run.options["grid"]), None
        if path := run.options.get("boundary"):
            boundary = read_boundary(Ledger.from_path(path, reading_options(run.options)))
        where = conditions(run.options["where"])
        require_own_ground(self.model, where, run.registry)
        zone, places = _take_zone(where), take_places(self.model, where)
        self.warnings = [*self.warnings, *only_for(places)]
        gas_map = GasMap(self.model, asked := run.served.limits, where, zone)
        if (
            own := limits_of_ground(run.registry, self.model, asked, places)(gas_map.where)
        ) != asked:
            gas_map = GasMap(self.model, own, where, zone)
            self.warnings = [*self.warnings, *(each.message for each in place_limits(own, asked))]
        self.plan = Plan(gas_map, options, boundary)
        self.plan.warnings[:0] = self.warnings
        self.warnings, self.summary = self.plan.warnings, self.plan.notes

    def render(self, kind: str, language: Language) -> bytes:
        return map_file(self.plan, kind, language)


def map_file(plan: "Plan", kind: str, language: Language) -> bytes:
    if kind == "geojson":
        from firedamp.maps.geojson import feature_collection

        return orjson.dumps(feature_collection(plan, language), option=orjson.OPT_SERIALIZE_NUMPY)
    from firedamp.documents.maps import map_dxf, map_page, map_svg

    return {"svg": map_svg, "dxf": map_dxf, "html": map_page}[kind](plan, language)


def _take_zone(where: dict[str, list[str]]) -> float:
    """Whether the ground is in a structural zone sets the limit, though it is seldom a factor."""
    names = [name for name in where if (heading := recognise(name)) and heading.field is ZONE]
    stated = {read_flag(value, ZONE).value for name in names for value in where.pop(name)}
    if len(stated) > 1 or any(map(math.isnan, stated)):
        raise FiredampError("zone_condition")
    return stated.pop() if stated else math.nan
