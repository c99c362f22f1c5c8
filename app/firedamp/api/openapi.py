"""FastAPI's OpenAPI document, completed from each route's types and the models in service."""

import re
from collections.abc import Sequence
from copy import deepcopy
from functools import cache, partial
from typing import Any

from fastapi import FastAPI, Request, Response
from pydantic import TypeAdapter
from starlette import routing

from firedamp.api.downloads import MEDIA_TYPES
from firedamp.api.errors import CODES, INVALID, Error, json_response
from firedamp.api.request_shapes import BINARY, JSON, Models
from firedamp.api.route import Route, Schema
from firedamp.api.service import CALLER, Service
from firedamp.store.versions import DEFAULT_NAME
from firedamp_models.artifact.model import Model
from firedamp_models.domain.fields import Task
from firedamp_models.messages import FiredampError

KEYS = {
    "key": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
    "bearer": {"type": "http", "scheme": "bearer"},
}


def add_to(app: FastAPI, service: Service, routes: Sequence[Route]) -> None:
    generated = app.openapi
    with_replies = cache(lambda: _with_replies(generated(), routes))

    def completed(models: Models) -> Schema:
        document = deepcopy(with_replies())
        for route in routes:
            if route.body:
                body = {"required": True, "content": route.body(models)}
                _operation(document, route)["requestBody"] = body
        return document

    def visible(request: Request, task: Task) -> Model | None:
        try:
            return service.served(request.scope[CALLER], task, DEFAULT_NAME).model
        except FiredampError:
            return None  # the document is public, and a model's factors are not

    async def document(request: Request) -> Response:
        prefix = request.scope.get("root_path")
        servers = {"servers": [{"url": prefix}]} if prefix else {}
        return json_response(completed({task: visible(request, task) for task in Task}) | servers)

    app.router.routes.insert(0, routing.Route("/openapi.json", document))  # ahead of FastAPI's own
    app.openapi = lambda: completed({})  # type: ignore[method-assign]


def _with_replies(document: Schema, routes: Sequence[Route]) -> Schema:
    """Building the types' schemas is slow, so it waits until the document is asked for."""
    types = {
        at: r.reply() if isinstance(r.reply, partial) else r.reply for at, r in enumerate(routes)
    }
    adapters: list[Any] = [
        (key, "validation", TypeAdapter(kind))
        for key, kind in (*types.items(), (-1, Error))
        if kind
    ]
    schemas, shared = TypeAdapter.json_schemas(
        adapters, ref_template="#/components/schemas/{model}"
    )
    meanings = {status: ", ".join(codes) for status, codes in CODES.items()}
    errors: Schema = {
        str(status): {
            "description": meaning,
            "content": {JSON: {"schema": schemas[-1, "validation"]}},
        }
        for status, meaning in sorted((meanings | {INVALID: "The input is not valid"}).items())
    }
    errors["400"] = {"description": "The server refused it as HTTP; an address may be too long"}
    for at, route in enumerate(routes):
        content: Schema = {MEDIA_TYPES[kind]: {"schema": BINARY} for kind in route.files}
        if types[at]:
            media_type = MEDIA_TYPES["geojson"] if "geojson" in route.files else JSON
            content[media_type] = {"schema": schemas[at, "validation"]}
        answer, operation = (
            {"description": "The answer", "content": content},
            _operation(document, route),
        )
        answers = {
            str(s): {"description": "Unchanged"} if s == 304 else answer for s in route.statuses
        }
        operation["responses"] = answers | errors
        for name in re.findall(r"{(\w+)}", route.path):
            given = {"name": name, "in": "path", "required": True, "schema": {"type": "integer"}}
            operation["parameters"] = [given, *operation.get("parameters", ())]
    document["components"] = {"schemas": shared["$defs"], "securitySchemes": KEYS}
    return document | {"security": [{}, *({name: []} for name in KEYS)]}


def _operation(document: Schema, route: Route) -> Schema:
    return document["paths"][route.path][route.method.lower()]
