"""What an engineer looks at before adding to the record: a file's columns, and the names so far."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from fastapi import Response
from typing_extensions import TypedDict

from firedamp.api import request_shapes
from firedamp.api.errors import json_response
from firedamp.api.record_shapes import as_question
from firedamp.api.route import LANG, MODEL, Call, Route
from firedamp.api.routes.inspection import Inspections
from firedamp.api.routes.record import TAG, in_force
from firedamp.api.uploads import receive_uploads
from firedamp.questions.inspection import inspect_file
from firedamp.questions.options import READING, reading_options
from firedamp.record.columns import stored_spec
from firedamp.record.keys import KeyRole
from firedamp.record.kinds import KINDS, Kind
from firedamp.record.names import Name, names_in
from firedamp.record.sources import for_the_record
from firedamp_models.assessments.base import ROWS

if TYPE_CHECKING:
    from firedamp.record.record import Record


class Names(TypedDict):
    names: list[Name]


def routes() -> Iterator[Route]:
    for kind in KINDS.values():
        yield Route(
            "POST", f"/record/{kind.name}/inspect", partial(_inspect, kind),
            "How a file's columns would be read.", TAG, (MODEL, LANG, *READING), Inspections,
            body=partial(request_shapes.upload_of, as_question(kind)),
        )  # fmt: skip
    summary = "Every place's name, and which may be one."
    yield Route("GET", "/record/names", _names, summary, TAG, (MODEL,), Names)


async def _inspect(kind: Kind, call: Call) -> Response:
    service = call.service.record
    await service.admit(call.keys, KeyRole.TECHNICIAN)
    files, given = await receive_uploads(call, as_question(kind))
    spec, language = stored_spec(kind, in_force(call).to_read(kind)), call.caller.language

    def work(record: "Record") -> Response:
        options = for_the_record(kind, reading_options(given), service.check(record)[1])
        options = replace(options, shared=len(files[ROWS]) > 1)
        found = [
            inspect_file(*file, options.of_file(at), spec, language)
            for at, file in enumerate(files[ROWS])
        ]
        return json_response(Inspections(found))

    return await service.run("read", work)


async def _names(call: Call) -> Response:
    await call.service.record.admit(call.keys, KeyRole.READER)
    now = in_force(call)

    def work(record: "Record") -> Response:
        with record.board(now) as board:
            return json_response(Names(names=list(names_in(board))))

    return await call.service.record.run("read", work)
