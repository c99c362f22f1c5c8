"""Rows that stand alone, singly or in a batch: the hot routes.

FastAPI documents them and words their faults. A POST with a valid query skips its router, which
would cost as much as the prediction does. Bodies are validated as columns, in `inputs`.
"""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

from fastapi import Response

from firedamp import input_limits
from firedamp.api import inputs, request_shapes
from firedamp.api.batches import Slices, answer_batch, read_slices
from firedamp.api.bodies import BODY
from firedamp.api.micro_batcher import MicroBatcher
from firedamp.api.reply_shapes import reply_of, result_of
from firedamp.api.route import MODEL, Call, Route, quick_query
from firedamp.api.service import Caller, Service
from firedamp.questions.options import for_interface
from firedamp.questions.question import Question
from firedamp.questions.run import Run

QUICK_SECONDS = 0.02


class HotRoute:
    def __init__(self, service: Service, question: Question, batcher: MicroBatcher | None) -> None:
        """With a `batcher` it takes one row, and else a batch."""
        self._service, self._question, self._batcher = service, question, batcher
        self._options = (MODEL, *for_interface(question.all_options, "http"))
        self.query = lru_cache(maxsize=256)(partial(quick_query, self._options))

    async def reply(self, caller: Caller, query: dict[str, Any]) -> bytes:
        run, body = self._service.start(self._question, caller, query), await BODY.get().read()
        if not self._batcher:
            return await self._answer_batch(run, body, caller.request_id)
        row = inputs.parse(body)
        input_limits.check_columns(len(row) if type(row) is dict else 0)
        return await self._batcher.ask(run, row, caller.request_id)

    async def _answer_batch(self, run: Run, body: bytes, request_id: str) -> bytes:
        def answer(slices: Slices | None = None) -> bytes:
            return answer_batch(run, slices or read_slices(run, body), request_id)

        if len(body) > input_limits.ROW_BODY_BYTES:
            return await self._service.in_thread(answer)
        slices = read_slices(run, body)
        if slices.seconds < QUICK_SECONDS:  # a thread would add a quarter to its cost
            return answer(slices)
        return await self._service.in_thread(partial(answer, slices))

    @property
    def route(self) -> Route:
        async def handle(call: Call) -> Response:
            return Response(
                await self.reply(call.caller, call.query), media_type=request_shapes.JSON
            )

        question = self._question
        route = Route("POST", f"/{question.path}", handle, "One row.", question.verb, self._options)
        if self._batcher:
            reply, body = partial(result_of, question.judge), request_shapes.one_row_of
        else:
            route = route._replace(path=f"{route.path}/batch", summary="Columns are fastest.")
            reply, body = partial(reply_of, question), request_shapes.rows_of
        return route._replace(reply=reply, body=partial(body, question))


def hot_routes_of(service: Service, question: Question) -> Iterator[HotRoute]:
    if question.rows_stand_alone:
        yield from (HotRoute(service, question, each) for each in (MicroBatcher(), None))
