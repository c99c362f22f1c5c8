"""What a route takes and gives, for OpenAPI. The shapes that these name are in `openapi`."""

from typing import Any, TypeAlias

from firedamp import input_limits
from firedamp.api.downloads import MEDIA_TYPES
from firedamp_models.assessments import Assessment

Schema: TypeAlias = dict[str, Any]
JSON, BINARY = "application/json", {"type": "string", "format": "binary"}
LEDGER = BINARY | {
    "examples": [
        "depth_m,thickness_m,gas_pressure_mpa,gas_content_m3_t,k1,cuttings_kg_m\n"
        "450,5.2,0.9,9.5,0.31,3.2\n"
    ]
}
_MEDIA_TYPES = MEDIA_TYPES | {"html": "text/html", "txt": "text/plain"}


def ref(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def closed_object(**properties: Schema) -> Schema:
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def array(items: Schema) -> Schema:
    return {"type": "array", "items": items, "maxItems": input_limits.REQUEST_ROWS}


def replying(shape: str | Schema | None, *files: str) -> Schema:
    content = {_MEDIA_TYPES[kind]: {"schema": BINARY} for kind in files}
    if shape:
        content[JSON] = {"schema": ref(shape) if isinstance(shape, str) else shape}
    return {"responses": {"200": {"description": "The answer", "content": content}}}


def answering(assessment: type[Assessment], example: str, *, many: bool) -> Schema:
    """The body depends on the model in service, so `openapi` fills it in from `x-rows`."""
    one = ref(assessment.__name__)
    results = closed_object(results=array({"anyOf": [one, ref("Error")]}))
    reply = {"anyOf": [results, ref("Columns")]} if many else one
    return replying(reply) | {"x-rows": {"of": example, "many": many}}


def taking_rows(shape: str | Schema, *files: str, of: str = "check/gas-content") -> Schema:
    return replying(shape, *files) | {"x-rows": {"of": of, "many": True}}


def uploading(shape: str | Schema, *files: str) -> Schema:
    form = {"multipart/form-data": {"schema": closed_object(file=LEDGER)}}
    return replying(shape, *files) | {"requestBody": {"required": True, "content": form}}


def assessing(assessment: type[Assessment]) -> Schema:
    return taking_rows(_results(assessment.__name__), "html", of=f"assess/{assessment.name}")


def uploading_sections(*files: str) -> Schema:
    parts = closed_object(file={"type": "array", "items": LEDGER}, events=BINARY)
    form = {"multipart/form-data": {"schema": parts | {"required": ["file"]}}}
    body = {"requestBody": {"required": True, "content": form}}
    return replying(_results("Section"), *files) | body


def _results(shape: str) -> Schema:
    results = closed_object(results=array({"anyOf": [ref(shape), ref("Error")]}))
    notes = {"warnings": array(ref("Notice")), "reading": array({"type": "string"})}
    return results | {"properties": results["properties"] | notes}
