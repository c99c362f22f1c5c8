"""How uploaded files would be read, so that a client can offer the reading options as choices."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from fastapi import Response

from firedamp import input_limits
from firedamp.api.errors import json_response
from firedamp.api.request_shapes import upload_of
from firedamp.api.route import LANG, MODEL, Call, Route, one_of
from firedamp.api.uploads import receive_uploads
from firedamp.questions.inspection import Inspection, inspect_file
from firedamp.questions.options import BY, READING
from firedamp.questions.question import Question
from firedamp.questions.registry import SECTION, question_at
from firedamp_models.assessments.base import ROWS
from firedamp_models.domain.roles import Role


@dataclass
class Inspections:
    """A file that its route would refuse has a `problem`."""

    files: list[Inspection]


def routes(questions: Sequence[Question]) -> Iterator[Route]:
    paths = [question.path for question in questions if question.inputs]
    route = one_of("route", paths, "Where the files are going.", "predict/outburst")
    options, body = (MODEL, LANG, *READING, BY, route), partial(upload_of, SECTION)
    summary = "Sheets, columns and units."
    yield Route("POST", "/inspect/file", _inspect, summary, "page", options, Inspections, body=body)


async def _inspect(call: Call) -> Response:
    question = question_at(call.query["route"])
    run = call.service.start(question, call.caller, call.query)
    # Whatever the route, a file may come as a log: it is then read as one of the route's tables.
    accepting = replace(question, inputs={**SECTION.inputs, **question.inputs})
    files, given = await receive_uploads(call, accepting, input_limits.FILES)
    run = await call.service.with_answers(run._replace(options=given), call.caller)
    at_face, shared = Role.HOLE in question.inputs[ROWS].names, sum(map(len, files.values())) > 1
    options = {t: replace(run.reading_options(t), at_face=at_face, shared=shared) for t in files}

    def work() -> Response:
        specs = {table: run._replace(question=accepting).spec(table) for table in files}
        sent = ((table, file) for table in accepting.inputs for file in files.get(table, ()))
        found = [
            inspect_file(*file, options[table].of_file(at), specs[table], run.language)
            for at, (table, file) in enumerate(sent)
        ]
        return json_response(Inspections(found))

    return await call.service.in_thread(work)
