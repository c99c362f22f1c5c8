"""The OpenAPI document. Its examples are the served model's typical row, so they work."""

from typing import Any, TypeAlias

from fastapi import FastAPI
from pydantic import TypeAdapter
from pydantic.json_schema import models_json_schema
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from firedamp import ceilings
from firedamp.api.answer_routes import FORMATS
from firedamp.api.errors import CODES, INVALID, json_response
from firedamp.api.inputs import Name, accepted_fields, value_type
from firedamp.api.service import Service
from firedamp_models.fields import FIELDS, ID, Task
from firedamp_models.messages import LANGUAGES, FiredampError
from firedamp_models.model import Model

Schema: TypeAlias = dict[str, Any]
JSON, TEXT, BINARY = "application/json", {"type": "string"}, {"type": "string", "format": "binary"}
PLAIN_EXAMPLES = {
    Task.GAS_CONTENT: {"depth_m": 450, "thickness_m": 5.2},
    Task.OUTBURST: {"gas_pressure_mpa": 0.9, "gas_content_m3_t": 9.5, "firmness": 0.4},
}


def add_to(app: FastAPI, service: Service) -> None:
    def visible(request: Request, task: Task) -> Model | None:
        try:
            return service.served(request, task).model
        except FiredampError:
            return None  # the document is public, and a model's factors are not

    async def document(request: Request) -> Response:
        return json_response(_document(app, {task: visible(request, task) for task in Task}))

    app.router.routes.insert(0, Route("/openapi.json", document))  # ahead of FastAPI's own
    app.openapi = lambda: _document(app, dict.fromkeys(Task))  # type: ignore[method-assign]


def _document(app: FastAPI, models: dict[Task, Model | None]) -> Schema:
    from firedamp.api import schemas as s  # building these would slow every start

    shapes = (
        s.GasContent,
        s.Outburst,
        s.Imputation,
        s.Upload,
        s.Columns,
        s.Models,
        s.Health,
        s.Error,
    )
    template = "#/components/schemas/{model}"
    _, found = models_json_schema([(m, "serialization") for m in shapes], ref_template=template)
    paths: Schema = {}
    for task, model in models.items():
        paths |= _task_paths(task, model)
    paths |= {
        "/models": {"get": _operation("Every served model's card", {JSON: _ref("Models")})},
        "/fields": {"get": _operation("The catalogue of fields", {JSON: {"type": "object"}})},
        "/health/live": {"get": _operation("The process is up", {JSON: _ref("Health")})},
        "/health/ready": {"get": _operation("The models are loaded", {JSON: _ref("Health")})},
        "/metrics": {"get": _operation("Prometheus metrics", {"text/plain": TEXT})},
    }
    keys = {
        "key": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
        "bearer": {"type": "http", "scheme": "bearer"},
    }
    return {
        "openapi": app.openapi_version,
        "info": {"title": app.title, "version": app.version, "description": app.description},
        "paths": paths,
        "components": {"schemas": found["$defs"], "securitySchemes": keys},
        "security": [{}, *({name: []} for name in keys)],
    }


def _task_paths(task: Task, model: Model | None) -> Schema:
    from firedamp.api.uploads import MEDIA_TYPES

    row, example = _row_schema(model), _example(task, model)
    answer = "Outburst" if task is Task.OUTBURST else "GasContent"
    named = _parameter("model", TEXT, "The model's name. Default: default.")
    explain = _parameter("explain", {"type": "boolean"}, "Add each factor's contribution.")
    paths: Schema = {}
    for verb, shape, query in (
        ("predict", answer, [named, explain]),
        ("impute", "Imputation", [named]),
    ):
        one = {JSON: {"schema": row, "example": example}}
        results = _object(results=_array({"anyOf": [_ref(shape), _ref("Error")]}))
        many = {JSON: {"anyOf": [results, _ref("Columns")]}}
        paths[f"/{verb}/{task}"] = {"post": _operation("One row", {JSON: _ref(shape)}, query, one)}
        paths[f"/{verb}/{task}/batch"] = {
            "post": _operation("Many rows; columns are fastest", many, query, _batch(row, example))
        }

    upload = {"multipart/form-data": {"schema": _object(file=BINARY)}}
    files = dict.fromkeys(MEDIA_TYPES.values(), BINARY) | {JSON: _ref("Upload")}
    choices = [
        _parameter("format", {"enum": FORMATS}, "Default: xlsx for a workbook, else csv."),
        _parameter("sheet", TEXT, "The sheet to read."),
        _parameter("rename", _array(TEXT), "HEADER=FIELD"),
        _parameter("unit", _array(TEXT), "HEADER=UNIT"),
        _parameter("ignore", TEXT, "Columns not to read: A,B"),
        _parameter("encoding", TEXT, "Of a text file that is not UTF-8, GBK or UTF-16."),
    ]
    language = _parameter("lang", {"enum": LANGUAGES}, "Default: by Accept-Language.")
    return paths | {
        f"/predict/{task}/file": {
            "post": _operation("A ledger", files, [named, explain, *choices], upload)
        },
        f"/models/{task}": {"get": _operation("Its card", {JSON: {"type": "object"}}, [named])},
        f"/models/{task}/report": {
            "get": _operation("Its training report", {"text/html": TEXT}, [named, language])
        },
    }


def _row_schema(model: Model | None) -> Schema:
    fields = accepted_fields(model) if model else {**FIELDS, ID: None}
    properties = {
        name: TypeAdapter(value_type(field) if field else Name).json_schema()
        | ({"description": f"{field.english} {field.unit}".strip()} if field else {})
        for name, field in fields.items()
    }
    own = False if model else TypeAdapter(Name).json_schema()  # a mine's own columns
    return {"type": "object", "properties": properties, "additionalProperties": own}


def _example(task: Task, model: Model | None) -> Schema:
    if model is None:
        return {ID: "B-17", **PLAIN_EXAMPLES[task]}
    typical = {
        factor.name: factor.decode(factor.typical) for factor in model.predictor.factors.each
    }
    return {ID: "B-17", **typical}


def _batch(row: Schema, example: Schema) -> Schema:
    most = {"maxItems": ceilings.REQUEST_ROWS}
    columns = row | {
        "properties": {name: _array(cell) | most for name, cell in row["properties"].items()},
        "additionalProperties": row["additionalProperties"] and _array(row["additionalProperties"]),
    }
    examples = {
        "rows": {"value": {"rows": [example]}},
        "columns": {"value": {"columns": {name: [value] for name, value in example.items()}}},
    }
    forms = [_object(rows=_array(row) | most), _object(columns=columns)]
    return {JSON: {"schema": {"oneOf": forms}, "examples": examples}}


def _operation(
    summary: str, replies: Schema, query: list[Schema] | None = None, body: Schema | None = None
) -> Schema:
    error = {JSON: {"schema": _ref("Error")}}
    meanings = {status: ", ".join(codes) for status, codes in CODES.items()}
    responses = {
        str(status): {"description": meaning, "content": error}
        for status, meaning in sorted((meanings | {INVALID: "The input is not valid"}).items())
    }
    content = {media: {"schema": schema} for media, schema in replies.items()}
    operation = {
        "summary": summary,
        "parameters": query or [],
        "responses": {"200": {"description": "The answer", "content": content}, **responses},
    }
    return operation | ({"requestBody": {"required": True, "content": body}} if body else {})


def _parameter(name: str, schema: Schema, description: str) -> Schema:
    return {"name": name, "in": "query", "schema": schema, "description": description}


def _object(**properties: Schema) -> Schema:
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def _array(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}
