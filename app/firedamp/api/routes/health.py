"""Health and metrics."""

from typing import Literal, NotRequired

from fastapi import Response
from prometheus_client import CONTENT_TYPE_LATEST
from typing_extensions import TypedDict

from firedamp.api.errors import json_response
from firedamp.api.metrics import of_the_board
from firedamp.api.route import Call, Route
from firedamp.record.board_view import BoardView
from firedamp.record.in_force import InForce
from firedamp.store.versions import DEFAULT_NAME
from firedamp_models.artifact.card import Notice
from firedamp_models.messages import FiredampError, Message


class Health(TypedDict):
    status: Literal["live", "ready"]
    faults: NotRequired[list[Notice]]


def faults(call: Call) -> list[Notice]:
    """A message may name models and paths, so a stranger gets the code alone."""
    found, caller = call.service.registry.faults(), call.caller
    return [
        Notice(f.code, f.message.text(caller.language) if caller.trusted else f.code) for f in found
    ]


async def _live(call: Call) -> Response:
    return json_response(Health(status="live"))


async def _ready(call: Call) -> Response:
    service = call.service
    service.registry.refresh()
    if service.audit and not service.audit.is_writable():
        raise FiredampError("not_ready", causes=[Message("audit_unwritable")])
    if not service.registry.ready:
        raise FiredampError("not_ready", causes=[fault.message for fault in faults(call)])
    return json_response(Health(status="ready", faults=faults(call)))


async def _metrics(call: Call) -> Response:
    service = call.service
    service.registry.refresh()
    service.require_trust(call.caller)
    text = service.metrics.exposition(len(service.registry.faults()))
    if call.caller.trusted and service.record.is_there:
        text += of_the_board(await _board(call))
    return Response(text, media_type=CONTENT_TYPE_LATEST)


async def _board(call: Call) -> BoardView | None:
    in_force = InForce.now(call.service.registry, DEFAULT_NAME)
    try:
        return await call.service.record.board(in_force, "en", keys=None)
    except FiredampError:
        return None


ROUTES = [
    Route("GET", "/health/live", _live, "The process runs.", "operations", reply=Health),
    Route("GET", "/health/ready", _ready, "It can answer.", "operations", reply=Health),
    Route("GET", "/metrics", _metrics, "For Prometheus.", "operations", files=["txt"]),
]
