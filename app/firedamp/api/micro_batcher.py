"""Single requests that arrive together are answered as one batch.

NumPy's cost for a row is nearly all per call. Nothing waits: a batch is whatever the event loop
had already received when it took up the first request.
"""

import asyncio
from typing import Any, NamedTuple

from firedamp.api.batches import answer_rows
from firedamp.api.inputs import read_rows, row_schema
from firedamp.questions.run import Run
from firedamp_models.assessments.outputs import Each


class Waiting(NamedTuple):
    row: Any
    request_id: str
    reply: "asyncio.Future[bytes]"


class MicroBatcher:
    def __init__(self) -> None:
        self._batches: dict[tuple[object, ...], list[Waiting]] = {}

    def ask(self, run: Run, row: Any, request_id: str) -> "asyncio.Future[bytes]":
        loop = asyncio.get_running_loop()
        waiting = Waiting(row, request_id, loop.create_future())
        key = loop, run.served, run.language, run.explained
        if not (batch := self._batches.setdefault(key, [])):
            loop.call_soon(lambda: self._settle(run, self._batches.pop(key)))
        batch.append(waiting)
        return waiting.reply

    def _settle(self, run: Run, batch: list[Waiting]) -> None:
        outcomes: list[bytes | Exception]
        try:
            rows, request_ids, _ = zip(*batch, strict=True)
            readings, ids = read_rows(list(rows), row_schema(run.served.model), run.served.limits)
            errors, answers = answer_rows(run, readings, ids, Each(request_ids))
            outcomes = [errors.get(row) or answer for row, answer in enumerate(answers)]
        except Exception as error:
            if len(batch) > 1:  # the fault may be one client's, and must not reach the others
                for waiting in batch:
                    self._settle(run, [waiting])
                return
            outcomes = [error]
        for waiting, outcome in zip(batch, outcomes, strict=True):
            if waiting.reply.cancelled():
                continue
            if isinstance(outcome, Exception):
                waiting.reply.set_exception(outcome)
            else:
                waiting.reply.set_result(outcome)
