"""How uploaded files would be read, so that a client can offer the reading options as choices."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from firedamp.api import schemas
from firedamp.api.errors import json_response
from firedamp.api.page_shapes import INSPECTION
from firedamp.api.queries import DocumentQuery, Grouping, ReadingQuery
from firedamp.api.routes.assess import MOST_LEDGERS
from firedamp.api.service import Caller, Service, TheCaller, TheService
from firedamp.api.uploads import receive_uploads
from firedamp.tables.read.ledger import listed
from firedamp.tables.read.parsed_ledger import ColumnSpec
from firedamp.workflows.inspection import inspect_file
from firedamp.workflows.section import grouping, wanted_of_events, wanted_of_points
from firedamp_models.assessments import ASSESSMENTS
from firedamp_models.assessments.face import Face
from firedamp_models.domain.fields import ZONE, Task

router = APIRouter(tags=["predict"])


class InspectQuery(DocumentQuery, ReadingQuery, Grouping):
    route: Literal[
        "predict/gas-content", "predict/gas-pressure", "predict/outburst",
        "check/gas-content", "check/gas-pressure", "check/outburst",
        "assess/section", "assess/face",
    ] = Field("predict/outburst", description="Where the files are going.")  # fmt: skip


_TAKES = {"requestBody": schemas.uploading_sections()["requestBody"]}


@router.post("/inspect/file", openapi_extra=schemas.replying(INSPECTION) | _TAKES)
async def inspect_ledgers(
    request: Request,
    query: Annotated[InspectQuery, Query()],
    service: TheService,
    caller: TheCaller,
) -> Response:
    """Sheets, columns and units. A file that its route would refuse has a `problem`."""
    wanted, language = _wanted(service, caller, query), caller.speaking(query.lang)
    uploads = await receive_uploads(request, query, MOST_LEDGERS, others=["events"])
    at_face, shared = query.route == "assess/face", len(uploads) > 1
    options = replace(uploads[0].options, at_face=at_face, shared=shared)
    parts = {"file": wanted, "events": wanted_of_events(_by(query))}

    def answer() -> Response:
        files = [inspect_file(u.content, u.name, options, parts[u.part], language) for u in uploads]
        return json_response({"files": files})

    return await service.run(answer)


def _wanted(service: Service, caller: Caller, query: InspectQuery) -> ColumnSpec:
    verb, _, subject = query.route.partition("/")
    task = None if verb == "assess" else Task(subject)
    served = service.served(caller, task, query.model)
    if task and verb == "check":
        return ColumnSpec((task.target, ZONE), model=served.require_model())
    if task:
        return ColumnSpec(ASSESSMENTS[task].fields, (), served.model, served.limits)
    if subject == Face.name:
        return ColumnSpec(Face.fields, Face.names, None, served.limits)
    return wanted_of_points(service.registry.rules_and_alarms(query.model), _by(query))


def _by(query: InspectQuery) -> Sequence[str]:
    return grouping(listed(",".join(query.by)))
