"""FastAPI's OpenAPI document, completed with what depends on the models in service.

Its examples are the served model's typical row, so they work.
"""

from copy import deepcopy
from functools import cache

from fastapi import FastAPI, Request, Response
from fastapi.routing import APIRoute
from pydantic import TypeAdapter
from starlette.routing import Route

from firedamp.api.errors import CODES, INVALID, json_response
from firedamp.api.inputs import Name, row_schema, value_type
from firedamp.api.schemas import JSON, Schema, array, closed_object, ref
from firedamp.api.service import CALLER, Service
from firedamp.results.names import IMPUTED
from firedamp.store.versions import DEFAULT_NAME
from firedamp_models.artifact.model import Model
from firedamp_models.domain.fields import ID, Task
from firedamp_models.messages import FiredampError, label

EXAMPLE = {"depth_m": 450, "thickness_m": 5.2, "gas_pressure_mpa": 0.9, "gas_content_m3_t": 9.5}
ASSESS_EXAMPLES = {
    "face": {"rows": [{"face": "1121", "date": "2026-03-04", "k1": 0.31, "cuttings_kg_m": 3.2}]},
    "section": {
        "rows": [{"section": "East 2", "strike_m": 0, **EXAMPLE}],
        "events": [{"depth_m": 640}],
    },
}
KEYS = {
    "key": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
    "bearer": {"type": "http", "scheme": "bearer"},
}


def operation_id(route: APIRoute) -> str:
    """A route that is made for each task goes by its path: predict_gas_content_batch."""
    words = route.path.strip("/").replace("/", "_").replace("-", "_")
    return words if route.name == "endpoint" else route.name


def add_to(app: FastAPI, service: Service) -> None:
    generated = cache(app.openapi)

    def visible(request: Request, task: Task) -> Model | None:
        try:
            return service.served(request.scope[CALLER], task, DEFAULT_NAME).model
        except FiredampError:
            return None  # the document is public, and a model's factors are not

    async def document(request: Request) -> Response:
        models = {task.value: visible(request, task) for task in Task}
        prefix = request.scope.get("root_path")
        servers = {"servers": [{"url": prefix}]} if prefix else {}
        return json_response(_completed(generated(), models) | servers)

    app.router.routes.insert(0, Route("/openapi.json", document))  # ahead of FastAPI's own
    app.openapi = lambda: _completed(generated(), {})  # type: ignore[method-assign]


def _completed(generated: Schema, models: dict[str, Model | None]) -> Schema:
    from firedamp.api.shapes import components

    document = deepcopy(generated)
    meanings = {status: ", ".join(codes) for status, codes in CODES.items()}
    errors = {
        str(status): {"description": meaning, "content": {JSON: {"schema": ref("Error")}}}
        for status, meaning in sorted((meanings | {INVALID: "The input is not valid"}).items())
    }
    for operation in (each for path in document["paths"].values() for each in path.values()):
        operation["responses"] |= errors
        if rows := operation.pop("x-rows", None):
            verb, _, task = rows["of"].partition("/")
            content = (
                _assessed(task)
                if verb == "assess"
                else _body(models.get(task), verb, many=rows["many"])
            )
            operation["requestBody"] = {"required": True, "content": {JSON: content}}
    own = {n: s for n, s in document["components"]["schemas"].items() if "ValidationError" not in n}
    document["components"] = {"schemas": own | components(), "securitySchemes": KEYS}
    return document | {"security": [{}, *({name: []} for name in KEYS)]}


def _body(model: Model | None, verb: str, *, many: bool) -> Schema:
    row, factors = _row(model), model.predictor.factors.each if model else ()
    example = {factor.name: factor.decode(factor.typical) for factor in factors} or dict(EXAMPLE)
    if verb == "check" and model:
        example[model.card.task.target.name] = float(model.predictor.cases.target[0])
    if verb == "impute" and len(example) > 1:
        example[list(example)[-1]] = None
    example = {ID: "B-17", **example}
    if not many:
        return {"schema": row, "example": example}
    columns = row | {
        "properties": {name: array(cell) for name, cell in row["properties"].items()},
        "additionalProperties": array(row["additionalProperties"]),
    }
    examples = {
        "rows": {"value": {"rows": [example]}},
        "columns": {"value": {"columns": {name: [value] for name, value in example.items()}}},
    }
    forms = [closed_object(rows=array(row)), closed_object(columns=columns)]
    return {"schema": {"oneOf": forms}, "examples": examples}


def _assessed(subject: str) -> Schema:
    body = closed_object(rows=array(_row(None)))
    if subject == "section":
        body["properties"]["events"] = array(_row(None) | {"properties": {}})
    return {"schema": body, "example": ASSESS_EXAMPLES[subject]}


def _row(model: Model | None) -> Schema:
    properties = {
        name: TypeAdapter(value_type(field) if field else Name).json_schema()
        | ({"description": f"{label('field', name, 'en')} {field.unit}".strip()} if field else {})
        for name, field in row_schema(model).fields.items()
    }
    properties[IMPUTED] = TypeAdapter(list[str] | None).json_schema()
    other_spellings = TypeAdapter(Name | bool).json_schema()
    return {"type": "object", "properties": properties, "additionalProperties": other_spellings}
