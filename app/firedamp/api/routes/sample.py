"""The sample mine, which anyone may look at."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from fastapi import Response
from starlette.concurrency import run_in_threadpool

from firedamp.api.errors import json_response
from firedamp.api.record_shapes import FaceHistory, States
from firedamp.api.route import LANG, Call, Route
from firedamp.questions.options import Option
from firedamp_models.messages import FiredampError, Language, quoted

if TYPE_CHECKING:
    from firedamp.record.sample import Sample


class SampleBoard(States):
    synthetic: bool


class SampleHistory(FaceHistory):
    synthetic: bool


def _sample(language: Language) -> "Sample":
    from firedamp.record.sample import sample  # which loads the database library

    return sample(language)


async def _board(call: Call) -> Response:
    found = await run_in_threadpool(_sample, call.caller.language)
    return json_response({"synthetic": True} | asdict(found.board))


async def _history(call: Call) -> Response:
    found, name = await run_in_threadpool(_sample, call.caller.language), call.query["face"]
    if name not in found.histories:
        raise FiredampError("unknown_face", name=quoted(name or ""))
    return json_response({"synthetic": True} | found.histories[name])


_FACE = Option("face", str | None, "As on the sample's board.")
ROUTES = [
    Route("GET", "/sample/board", _board, "A synthetic board.", "page", (LANG,), SampleBoard),
    Route(
        "GET", "/sample/board/face", _history, "A synthetic face's history.", "page",
        (LANG, _FACE), SampleHistory,
    ),
]  # fmt: skip
