"""Each question's routes, from its entry in the registry."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

from fastapi import Response

from firedamp import input_limits
from firedamp.api import request_shapes as bodies
from firedamp.api.batches import from_json
from firedamp.api.downloads import send
from firedamp.api.errors import json_response
from firedamp.api.ledger_view import LedgerView, ledger_view
from firedamp.api.reply_shapes import reply_of
from firedamp.api.route import LANG, MODEL, Call, Route, one_of
from firedamp.api.uploads import receive_uploads
from firedamp.questions.answered import Answered, respond
from firedamp.questions.options import OF_ANY_ROWS, READING, for_interface
from firedamp.questions.question import Question
from firedamp.questions.run import Run, Source, Tables, from_files
from firedamp.tables.read.workbooks import is_workbook
from firedamp.tables.write import language_for
from firedamp_models.assessments.base import ROWS


def routes_of(question: Question) -> Iterator[Route]:
    """But for rows that stand alone in JSON, which take the hot routes."""
    options = (MODEL, LANG, *for_interface(question.all_options, "http"))
    reply = partial(reply_of, question)

    def route(method: Literal["GET", "POST"], suffix: str, handle: Any, kinds: list[str]) -> Route:
        default = None if suffix and question.judges_rows else kinds[0]
        kind = one_of(
            "format", kinds, "For a ledger, by default: xlsx for a workbook, else csv.", default
        )
        files = [each for each in kinds if each != "json"]
        path, described = f"/{question.path}{suffix}", (question.summary, question.verb)
        return Route(method, path, handle, *described, (*options, kind), reply, files)

    if not question.inputs:
        yield route("GET", "", partial(_from_the_model, question), list(question.formats))
        return
    if not question.rows_stand_alone:
        kinds = [kind for kind in question.formats if kind in ("json", "html")]
        each = route("POST", "", partial(_from_json, question), kinds)
        body = partial(bodies.rows_of, question)
        yield each._replace(options=(*each.options, *OF_ANY_ROWS), body=body)
    each = route("POST", "/file", partial(_from_upload, question), list(question.formats))
    by_row = question.judges_rows and question.judge.is_by_row
    yield each._replace(
        options=(*each.options, *READING),
        reply=LedgerView if by_row else reply,
        body=partial(bodies.upload_of, question),
    )


async def _from_the_model(question: Question, call: Call) -> Response:
    run = call.service.start(question, call.caller, call.query)
    return await _answer(call, run, lambda run: Tables({}), call.query["format"])


async def _from_json(question: Question, call: Call) -> Response:
    run = call.service.start(question, call.caller, call.query)
    return await _answer(call, run, from_json(await call.request.body()), call.query["format"])


async def _from_upload(question: Question, call: Call) -> Response:
    run = call.service.start(question, call.caller, call.query)  # before the body is read
    files, options = await receive_uploads(call, question)
    kind = call.query["format"] or ("xlsx" if is_workbook(files[ROWS][0][0]) else "csv")
    source = from_files(files, input_limits.REQUEST_ROWS)
    return await _answer(call, run._replace(options=options), source, kind)


async def _answer(call: Call, run: Run, source: Source, kind: str) -> Response:
    language = language_for(kind, run.language)
    run = await call.service.with_answers(run, call.caller) if run.question.inputs else run

    def work() -> Response:
        result = respond(run._replace(language=language), source, kind)
        by_row = isinstance(result, Answered) and result.answer.assessment.is_by_row
        if kind == "json" and isinstance(result, Answered) and by_row and result.ledgers:
            response = json_response(ledger_view(result, language))
        else:
            response = send(result.render(kind, language), kind, result.stem, result.headers)
        result.record(call.caller.request_id)
        return response

    return await call.service.in_thread(work)
