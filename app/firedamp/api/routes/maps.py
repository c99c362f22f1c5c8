"""Gas maps."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import Field

from firedamp.api import schemas
from firedamp.api.downloads import MEDIA_TYPES, document, file_stem
from firedamp.api.queries import AnyCase, GroundQuery
from firedamp.api.schemas import Schema, closed_object, ref
from firedamp.api.service import TheCaller, TheService
from firedamp.maps.options import FEWEST_NODES, MOST_NODES, NODES, MapOptions
from firedamp_models.domain.fields import Task

router = APIRouter(tags=["seams"])


class MapQuery(GroundQuery):
    format: Annotated[Literal["geojson", "html", "svg", "dxf"], AnyCase] = "geojson"
    step: float | None = Field(None, description="Between contours. Default: 2 m³/t or 0.2 MPa.")
    grid: int = Field(NODES, ge=FEWEST_NODES, le=MOST_NODES, description="Nodes on a long side.")


def _replying() -> Schema:
    number, text, flag = ({"type": kind} for kind in ("number", "string", "boolean"))

    def list_of(items: Schema) -> Schema:
        return {"type": "array", "items": items}

    def geometry(kind: str) -> Schema:
        return closed_object(type={"const": kind}, coordinates={"type": "array"})

    def feature(kind: str, shape: str, **properties: Schema) -> Schema:
        described = closed_object(kind={"const": kind}, **properties)
        return closed_object(
            type={"const": "Feature"}, geometry=geometry(shape), properties=described
        )

    status, name = {"enum": ["above", "uncertain", "below"]}, {"type": ["string", "null"]}
    features = [
        feature("zone", "MultiPolygon", status=status, area_m2=number),
        feature("contour", "LineString", level=number, limit=flag, extrapolated=flag),
        feature("point", "Point", value=number, over_limit=flag, name=name),
        feature("next_borehole", "Point", rank=number, estimate=number, lower=number, upper=number),
    ]
    collection = closed_object(
        type={"const": "FeatureCollection"},
        bbox=list_of(number),
        field=text,
        unit=text,
        where={"type": "object"},
        limit=closed_object(value=number, clears_under=number, source=text),
        step=number,
        no_skill=flag,
        warnings=list_of(ref("Notice")),
        notes=list_of(ref("Notice")),
        model=ref("Identity"),
        outline=geometry("MultiPolygon"),
        features=list_of({"oneOf": features}),
    )
    extra = schemas.replying(None, "html", "svg", "dxf")
    extra["responses"]["200"]["content"][MEDIA_TYPES["geojson"]] = {"schema": collection}
    return extra


@router.get("/map/{task}", response_class=Response, openapi_extra=_replying())
async def gas_map(
    task: Task, query: Annotated[MapQuery, Query()], service: TheService, caller: TheCaller
) -> Response:
    """In the mine's own metres, east first."""
    served, language = service.served(caller, task, query.model), caller.speaking(query.lang)
    options = MapOptions(query.step, query.grid)

    def answer() -> Response:
        from firedamp.workflows.map import draw_map, map_file

        plan = draw_map(served, query.where, options)
        content = map_file(plan, query.format, language)
        if query.format == "geojson":
            return Response(content, media_type=MEDIA_TYPES["geojson"])
        return document(content, file_stem("map", plan.gas_map.model), query.format)

    return await service.run(answer)
