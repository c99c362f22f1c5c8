"""Health and metrics."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from prometheus_client import CONTENT_TYPE_LATEST

from firedamp.api import schemas
from firedamp.api.errors import json_response
from firedamp.api.queries import NoQuery
from firedamp.api.service import Caller, Service, TheCaller, TheService
from firedamp_models.messages import FiredampError, Message

router = APIRouter(tags=["operations"])


def faults(service: Service, caller: Caller) -> list[dict[str, str]]:
    """A message may name models and paths, so a stranger gets the code alone."""
    found = [fault.message.as_json(caller.language) for fault in service.registry.faults()]
    return found if caller.trusted else [{"code": f["code"], "message": f["code"]} for f in found]


@router.get("/health/live", openapi_extra=schemas.replying("Health"))
async def liveness(_: Annotated[NoQuery, Query()]) -> Response:
    return json_response({"status": "live"})


@router.get("/health/ready", openapi_extra=schemas.replying("Health"))
async def readiness(
    _: Annotated[NoQuery, Query()], service: TheService, caller: TheCaller
) -> Response:
    service.registry.refresh()
    found = faults(service, caller)
    if service.audit and not service.audit.is_writable():
        raise FiredampError("not_ready", causes=[Message("audit_unwritable")])
    if not service.registry.ready:
        raise FiredampError("not_ready", causes=[fault["message"] for fault in found])
    return json_response({"status": "ready", "faults": found})


@router.get("/metrics", openapi_extra=schemas.replying(None, "txt"))
async def prometheus_metrics(
    _: Annotated[NoQuery, Query()], service: TheService, caller: TheCaller
) -> Response:
    service.registry.refresh()
    service.require_trust(caller)
    text = service.metrics.exposition(len(service.registry.faults()))
    return Response(text, media_type=CONTENT_TYPE_LATEST)
