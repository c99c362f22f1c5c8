"""Single requests that arrive together are answered as one batch.

NumPy's cost for a row is nearly all per call. Nothing waits: a batch is whatever the event loop
had already received when it took up the first request.
"""

import asyncio
from typing import Any, NamedTuple

from firedamp.api.batches import answer_rows
from firedamp.api.inputs import read_rows
from firedamp.api.service import Service
from firedamp.workflows.question import Question
from firedamp_models.assessments.outputs import Each


class Waiting(NamedTuple):
    row: Any
    request_id: str
    reply: "asyncio.Future[bytes]"


class MicroBatcher:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._batches: dict[tuple[object, Question], list[Waiting]] = {}

    def ask(self, question: Question, row: Any, request_id: str) -> "asyncio.Future[bytes]":
        loop = asyncio.get_running_loop()
        waiting, key = Waiting(row, request_id, loop.create_future()), (loop, question)
        if not (batch := self._batches.setdefault(key, [])):
            loop.call_soon(lambda: self._settle(question, self._batches.pop(key)))
        batch.append(waiting)
        return waiting.reply

    def _settle(self, question: Question, batch: list[Waiting]) -> None:
        outcomes: list[bytes | Exception]
        try:
            rows, request_ids, _ = zip(*batch, strict=True)
            readings, ids = read_rows(question.served, list(rows))
            errors, answers = answer_rows(self._service, question, readings, ids, Each(request_ids))
            outcomes = [errors.get(row) or answer for row, answer in enumerate(answers)]
        except Exception as error:
            if len(batch) > 1:  # the fault may be one client's, and must not reach the others
                for waiting in batch:
                    self._settle(question, [waiting])
                return
            outcomes = [error]
        for waiting, outcome in zip(batch, outcomes, strict=True):
            if waiting.reply.cancelled():
                continue
            if isinstance(outcome, Exception):
                waiting.reply.set_exception(outcome)
            else:
                waiting.reply.set_result(outcome)
