"""The board, and each face, section and unit on it."""

from functools import partial
from typing import TYPE_CHECKING

from fastapi import Response

from firedamp.api.downloads import send
from firedamp.api.errors import json_response
from firedamp.api.record_shapes import BoardReply, FaceHistory, SectionState, UnitState
from firedamp.api.route import LANG, MODEL, Call, Route, one_of
from firedamp.api.routes.record import TAG, in_force
from firedamp.questions.options import AT, SHOWN, Option
from firedamp.record import clock
from firedamp.record.keys import KeyRole
from firedamp.record.kinds import FACES, POINTS
from firedamp.record.shown import Filter
from firedamp.tables.write import language_for
from firedamp_models.domain.levels import level_name
from firedamp_models.messages import Language, in_plain_words

if TYPE_CHECKING:
    from firedamp.record.forms import Found
    from firedamp.record.record import Record


def _language(call: Call) -> Language:
    kind, language = call.query["format"], call.caller.language
    return in_plain_words(language) if kind == "html" else language_for(kind, language)


async def _board(call: Call) -> Response:
    service, query, keys = call.service.record, call.query, call.keys
    language, as_of = _language(call), clock.stored(clock.now())
    await service.screen(keys, KeyRole.READER)
    now, shown, at = in_force(call), Filter(query), query["at"] and clock.asked(query["at"])
    if (at or shown) and service.is_there:
        await service.admit(keys, KeyRole.READER)
        view = await service.run("read", lambda record: record.view(now, language, shown, at))
    else:
        view = await service.board(now, language, keys)
    render = partial(view.render, query["format"], at or as_of, language, query)
    if query["format"] != "json":
        return send(await call.service.in_thread(render), query["format"], "board")
    headers = {"ETag": view.etag, "Cache-Control": "private, no-cache", "Vary": "Accept-Language"}
    if view.etag[2:] in call.request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    response = send(render(), "json")
    response.headers.update(headers)
    return response


async def _place(own: str, call: Call) -> Response:
    service, query = call.service.record, call.query
    await service.admit(call.keys, KeyRole.READER)
    names = {name: level_name(query[name]) for name in _NAMES[own] if query[name]}
    now, language, shown = in_force(call), _language(call), Filter(query)
    if own == "face" and query["format"] == "json":
        history = await service.run("read", lambda record: record.history(now, names, language))
        steps = [step for step in history["steps"] if shown.fits(history["face"]["face"] | step)]
        return json_response(history | {"steps": steps})

    def find(record: "Record") -> "Found":
        from firedamp.record import forms

        with record.board(now) as board:
            return forms.find(board, own, names, language)

    found = await service.run("read", find)
    if query["format"] == "json":
        return json_response(found.result)
    return send(await call.service.in_thread(partial(found.form, query, language)), "html")


def _route(own: str, summary: str, reply: object) -> Route:
    names = (Option(name, str | None, "As on the board, or any spelling.") for name in _NAMES[own])
    kind = one_of("format", ["json", "html"], "html is the form to sign.", "json")
    options = (MODEL, LANG, *names, kind, *SHOWN)
    handle = partial(_place, own)
    return Route("GET", f"/board/{own}", handle, summary, TAG, options, reply, ["html"])


_NAMES = {"face": FACES.names, "section": POINTS.names, "unit": ("mine", "seam", "unit")}
_FORMAT = one_of("format", ["json", "html", "xlsx"], "The daily sheet, or a workbook.", "json")
BOARD = Route(
    "GET", "/board", _board, "Every face, section and unit, and what is pending.", TAG,
    (MODEL, LANG, AT, _FORMAT, *SHOWN), BoardReply, ["html", "xlsx"], statuses=(200, 304),
)  # fmt: skip
PLACES = [
    _route("face", "A face's tests, measures and advances, in order.", FaceHistory),
    _route("section", "One section, as on the board.", SectionState),
    _route("unit", "One drainage unit, as on the board.", UnitState),
]
