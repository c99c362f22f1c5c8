"""An uploaded ledger, answered as a file or, for the web page, as JSON."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from firedamp import input_limits
from firedamp.api import schemas
from firedamp.api.batches import as_rows
from firedamp.api.downloads import download, listed_header, page
from firedamp.api.errors import json_response
from firedamp.api.page_shapes import UPLOAD
from firedamp.api.queries import FileQuery
from firedamp.api.service import Service, TheCaller, TheService
from firedamp.api.uploads import Upload, receive_uploads
from firedamp.results.applied_limits import applied_limits
from firedamp.tables.read.ledger import Ledger
from firedamp.tables.write import language_for, to_file
from firedamp.tables.write.csv_file import as_text
from firedamp.workflows.face import face_form
from firedamp.workflows.predict import Answered, predict_ledger
from firedamp.workflows.question import Question
from firedamp_models.assessments import ASSESSMENTS, Decision
from firedamp_models.domain.fields import ID, Task
from firedamp_models.domain.roles import Role
from firedamp_models.messages import Language


def add_to(router: APIRouter) -> None:
    for task in Task:
        router.add_api_route(
            f"/predict/{task}/file",
            _endpoint(task),
            methods=["POST"],
            summary="A ledger",
            tags=["predict"],
            openapi_extra=schemas.uploading(UPLOAD, "csv", "xlsx"),
        )


def _endpoint(task: Task) -> Callable[..., Awaitable[Response]]:
    async def endpoint(
        request: Request,
        query: Annotated[FileQuery, Query()],
        service: TheService,
        caller: TheCaller,
    ) -> Response:
        served = service.served(caller, task, query.model)
        question = Question(ASSESSMENTS[task], served, caller.speaking(query.lang), query.explain)
        [upload] = await receive_uploads(request, query)
        arguments = service, question, upload, query.format, caller.request_id
        return await service.run(partial(answer_upload, *arguments))

    return endpoint


def answer_upload(
    service: Service, question: Question, upload: Upload, wanted: str | None, request_id: str
) -> Response:
    ledger = upload.ledger(question.served.factor_names)
    input_limits.check_rows(ledger.rows)
    kind = wanted or ("xlsx" if ledger.source.is_workbook else "csv")
    language = language_for(kind, question.language)
    answered = predict_ledger(ledger, question._replace(language=language))
    if kind == "json":
        response = _as_json(answered, language)
    elif kind == "html":
        response = page(face_form(answered, language))
    else:
        response = _as_file(answered, kind, language)
    lines = partial(as_rows, answered.results)
    service.record(question, answered.assessment, request_id, answered.ids, lines)
    return response


def _as_file(answered: Answered, kind: str, language: Language) -> Response:
    parsed, table, ledger = answered.parsed, answered.table, answered.parsed.ledger
    response = download(to_file(table, kind, language), f"{ledger.source.stem}-firedamp", kind)
    lists = {
        "Model": list((answered.assessment.identity or {}).values())[:2],
        "Unread-Columns": parsed.unread_columns,
        "Missing-Factors": parsed.not_found,
        "Skipped-Rows": [row.line for row in ledger.layout.non_data],
        "Unread-Sheets": ledger.source.other_sheets,
        "Failed-Rows": [len(answered.assessment.errors)],
    }
    response.headers.update({f"X-Firedamp-{key}": listed_header(of) for key, of in lists.items()})
    return response


def _as_json(answered: Answered, language: Language) -> Response:
    parsed, layout = answered.parsed, answered.parsed.ledger.layout
    inputs = [column for column in answered.table.columns if column.is_input]
    decision = answered.assessment
    assert isinstance(decision, Decision)
    rules = [
        {
            "id": each.id,
            "source": each.source.text(language),
            "fields": [field.name for field in each.fields],
            "limits": each.limits,
        }
        for each in decision.findings
    ]
    return json_response({
        "headers": [column.header for column in inputs],
        "cells": [[c if type(c) is str else as_text(c) for c in column.cells] for column in inputs],
        "sheet_rows": layout.lines,
        "columns": answered.results,
        "unread_columns": parsed.unread_columns,
        "missing_factors": parsed.not_found,
        "skipped_rows": [{"row": line, "reason": reason} for line, reason, _ in layout.non_data],
        "reading": [message.text(language) for message in parsed.read_log],
        "warnings": [message.as_json(language) for message in decision.legend],
        "model": decision.identity,
        "place_columns": _place_columns(parsed.ledger),
        "rules": rules,
        "applied_limits": applied_limits(decision),
    })  # fmt: skip


def _place_columns(ledger: Ledger) -> list[int]:
    """Which of the ledger's own columns say where a row is from; failing those, its id."""
    own = [column for column in ledger.columns if column not in ledger.earlier.columns]
    places = [at for at, column in enumerate(own) if column.role not in (None, Role.ROOF)]
    return places or [at for at, column in enumerate(own) if column.name == ID]
