"""The board, and a face's history."""

from fastapi import Response

from firedamp.api.downloads import send
from firedamp.api.errors import json_response
from firedamp.api.record_shapes import BoardReply, FaceHistory
from firedamp.api.route import LANG, MODEL, Call, Route, one_of
from firedamp.api.routes.record import TAG, in_force
from firedamp.questions.options import AT, SHOWN, Option
from firedamp.record import clock
from firedamp.record.keys import KeyRole
from firedamp.record.kinds import FACES
from firedamp.record.shown import Filter
from firedamp.tables.write import language_for
from firedamp_models.domain.levels import level_name


async def _board(call: Call) -> Response:
    service, query, keys = call.service.record, call.query, call.keys
    language, as_of = language_for(query["format"], call.caller.language), clock.stored(clock.now())
    await service.screen(keys, KeyRole.READER)
    now, shown, at = in_force(call), Filter(query), query["at"] and clock.asked(query["at"])
    if (at or shown) and service.is_there:
        await service.admit(keys, KeyRole.READER)
        view = await service.run("read", lambda record: record.view(now, language, shown, at))
    else:
        view = await service.board(now, language, keys)
    headers = {"ETag": view.etag, "Cache-Control": "private, no-cache", "Vary": "Accept-Language"}
    if query["format"] == "json" and view.etag[2:] in call.request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    response = send(view.render(query["format"], at or as_of, language), query["format"], "board")
    response.headers.update(headers if query["format"] == "json" else {})
    return response


async def _history(call: Call) -> Response:
    await call.service.record.admit(call.keys, KeyRole.READER)
    names = {name: level_name(call.query[name]) for name in FACES.names if call.query[name]}
    now, language = in_force(call), call.caller.language
    found = call.service.record.run("read", lambda record: record.history(now, names, language))
    return json_response(await found)


_FORMAT = one_of("format", ["json", "html", "xlsx"], "A page or a workbook, worst first.", "json")
_NAMES = [Option(name, str | None, "As on the board, or any spelling.") for name in FACES.names]
BOARD = Route(
    "GET", "/board", _board, "Every face, section and unit, and what is pending.", TAG,
    (MODEL, LANG, AT, _FORMAT, *SHOWN), BoardReply, ["html", "xlsx"], statuses=(200, 304),
)  # fmt: skip
HISTORY = Route(
    "GET", "/board/face", _history, "A face's tests, measures and advances, in order.", TAG,
    (MODEL, LANG, *_NAMES), FaceHistory,
)  # fmt: skip
