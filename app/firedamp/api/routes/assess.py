"""Sections and faces. Rows are judged together, so a request is never answered in slices."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Query, Request, Response

from firedamp import input_limits
from firedamp.api import inputs, schemas
from firedamp.api.batches import batch_in, open_batch, read_batch
from firedamp.api.downloads import document, page
from firedamp.api.errors import json_response
from firedamp.api.page_shapes import UPLOAD
from firedamp.api.queries import AssessFileQuery, AssessQuery, SectionFileQuery, SectionQuery
from firedamp.api.routes.files import answer_upload
from firedamp.api.service import Caller, Service, TheCaller, TheService
from firedamp.api.uploads import receive_uploads
from firedamp.results.replies import replies
from firedamp.store.registry import Served
from firedamp.tables.read.ledger import listed
from firedamp.tables.read.workbooks import is_workbook
from firedamp.tables.write import language_for
from firedamp.workflows.question import Question
from firedamp.workflows.section import Assessed, assess_ledgers, assess_points, grouping
from firedamp_models.assessments.events import EVENT_FIELDS
from firedamp_models.assessments.face import Face
from firedamp_models.assessments.outputs import Each
from firedamp_models.assessments.section import Section
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.roles import Role
from firedamp_models.messages import Fault, FiredampError, Language

MOST_LEDGERS = 20
FILES = ("csv", "xlsx", "html")
router = APIRouter(prefix="/assess", tags=["assess"])


@router.post("/face", openapi_extra=schemas.assessing(Face))
async def assess_face(
    request: Request, query: Annotated[AssessQuery, Query()], service: TheService, caller: TheCaller
) -> Response:
    question = Question(
        Face, service.served(caller, None, query.model), caller.speaking(query.lang)
    )
    body = await request.body()

    def answer() -> Response:
        batch, rows = open_batch(body)
        if not rows:
            return _results([])
        schema = inputs.row_schema(None, *Role, at_face=True)
        readings, ids = read_batch(question.served, batch, schema)
        face = Face(readings, question.served.limits)
        results = replies(face, ids, question.language, explained=False)
        service.record(question, face, caller.request_id, ids, lambda: results)
        if query.format == "json":
            return _results(results)
        from firedamp.documents import forms

        return page(forms.face_form(face, range(1, rows + 1), "JSON", question.language))

    return await service.run(answer)


@router.post("/face/file", openapi_extra=schemas.uploading(UPLOAD, *FILES))
async def assess_a_ledger_of_faces(
    request: Request,
    query: Annotated[AssessFileQuery, Query()],
    service: TheService,
    caller: TheCaller,
) -> Response:
    served = service.served(caller, None, query.model)
    [upload] = await receive_uploads(request, query)
    upload = upload._replace(options=replace(upload.options, at_face=True))
    question = Question(Face, served, caller.speaking(query.lang))
    arguments = service, question, upload, query.format, caller.request_id
    return await service.run(partial(answer_upload, *arguments))


@router.post("/section", openapi_extra=schemas.assessing(Section))
async def assess_section(
    request: Request,
    query: Annotated[SectionQuery, Query()],
    service: TheService,
    caller: TheCaller,
) -> Response:
    served, body = _served(service, caller, query.model), await request.body()

    def answer() -> Response:
        given, asked = inputs.parse(body), listed(",".join(query.by))
        events = given.pop("events", None) if type(given) is dict else None
        (batch, rows), by = batch_in(given), grouping(asked)
        if not rows:
            return _results([])
        schema = inputs.row_schema(served.model, *Role, *by)
        points, ids = read_batch(served, batch, schema)
        for name in (name for name in asked if set(points.names(name)) == {None}):
            raise FiredampError("unknown_column", name=name, headers=list(points.values))
        section = assess_points(points, _names(points, ids), _log(served, events, by), by, served)
        language = caller.speaking(query.lang)
        return _deliver(Assessed(section), query.format, language, served, service, caller)

    return await service.run(answer)


@router.post("/section/file", openapi_extra=schemas.uploading_sections(*FILES))
async def assess_ledgers_of_points(
    request: Request,
    query: Annotated[SectionFileQuery, Query()],
    service: TheService,
    caller: TheCaller,
) -> Response:
    served = _served(service, caller, query.model)
    uploads = await receive_uploads(request, query, MOST_LEDGERS, others=["events"])
    files, logs = ([u[:2] for u in uploads if u.part == part] for part in ("file", "events"))
    if len(logs) > 1:
        raise FiredampError("invalid_upload")
    kind = query.format or ("xlsx" if is_workbook(files[0][0]) else "csv")

    def answer() -> Response:
        by, log = listed(",".join(query.by)), next(iter(logs), None)
        assessed = assess_ledgers(
            files, log, uploads[0].options, by, served, input_limits.REQUEST_ROWS
        )
        language = language_for(kind, caller.speaking(query.lang))
        return _deliver(assessed, kind, language, served, service, caller)

    return await service.run(answer)


def _served(service: Service, caller: Caller, name: str) -> Served:
    service.served(caller, None, name)  # who may ask
    return service.registry.rules_and_alarms(name)


def _names(points: Readings, ids: Each | None) -> list[str]:
    pairs = zip(ids.values if ids else [None] * points.rows, points.names(Role.SITE), strict=True)
    firsts = (
        next(n for n in (*pair, f"row {at}") if n is not None) for at, pair in enumerate(pairs, 1)
    )
    return [name if type(name) is str else orjson.dumps(name).decode() for name in firsts]


def _log(served: Served, events: Any, by: Any) -> Readings | None:
    """An event that cannot be read might lie in any section, so the whole request is refused."""
    if events is None:
        return None
    schema = inputs.row_schema(None, *Role, *by, fields=EVENT_FIELDS)
    log, _ = read_batch(served, batch_in({"rows": events})[0], schema)
    for row, faults in sorted(log.faults.items()):
        raise FiredampError("invalid_input", [Fault(f"events[{row}].{f}", m) for f, m in faults])
    return log


def _deliver(
    assessed: Assessed,
    kind: str,
    language: Language,
    served: Served,
    service: Service,
    caller: Caller,
) -> Response:
    section = assessed.section
    results = partial(replies, section, None, language, explained=False)
    if kind == "json":
        more = {
            "warnings": [note.as_json(language) for note in assessed.notes],
            "reading": [message.text(language) for message in assessed.read_log],
        }
        response = _results(results(), **{key: value for key, value in more.items() if value})
    else:
        stem = assessed.sources[0].rpartition(".")[0] or assessed.sources[0]
        response = document(assessed.file(kind, language), f"{stem}-firedamp", kind)
        response.headers["X-Firedamp-Failed-Rows"] = str(len(section.points.errors))
    service.record(Question(Section, served), section, caller.request_id, None, results)
    return response


def _results(results: list[bytes], **more: object) -> Response:
    return json_response({"results": orjson.Fragment(b"[%b]" % b",".join(results)), **more})
