"""One location as text, such as "450,5" or "740 kPa"."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import orjson
from fastapi import Response
from typing_extensions import TypedDict

from firedamp import input_limits
from firedamp.api import inputs
from firedamp.api.errors import json_response
from firedamp.api.request_shapes import typed_row_of
from firedamp.api.route import MODEL, Call, Route
from firedamp.questions.options import EXPLAIN
from firedamp.questions.question import Question
from firedamp.questions.typed import answer_typed
from firedamp.results.applied_limits import AppliedLimit, applied_limits
from firedamp.results.replies import json_rows, replies
from firedamp_models.assessments.rule_results import Rule, rule_results
from firedamp_models.messages import Fault, FiredampError, Message


class TypedAnswer(TypedDict):
    """`answer` is the reply to one row, and `read` has the numbers that the texts gave."""

    answer: dict[str, Any]
    read: dict[str, float | None]
    rules: list[Rule]
    applied_limits: list[AppliedLimit]


def routes(questions: Sequence[Question]) -> Iterator[Route]:
    summary, options = "Each value is text, and is read as a ledger's cell is.", (MODEL, EXPLAIN)
    for each in (each for each in questions if each.verb == "predict"):
        handle, body = partial(_answer, each), partial(typed_row_of, each)
        yield Route(
            "POST", f"/{each.path}/typed", handle, summary, "page", options, TypedAnswer, (), body
        )


async def _answer(question: Question, call: Call) -> Response:
    run = call.service.start(question, call.caller, call.query)
    typed = _texts(inputs.parse(await call.request.body()))

    def work() -> Response:
        answer = answer_typed(typed, run)
        found, results = answer.assessment, replies(answer, None, run.language, run.explained)
        run.record(answer, call.caller.request_id, None, lambda: results)
        values, rules = found.readings.values, rule_results(found.findings, found.readings)
        return json_response({
            "answer": orjson.Fragment(results[0]),
            "read": {name: v.item() for name, v in values.items() if isinstance(v, np.ndarray)},
            "rules": orjson.Fragment(json_rows(rules, 1, run.language)[0]),
            "applied_limits": applied_limits(answer),
        })  # fmt: skip

    return await call.service.in_thread(work)


def _texts(body: Any) -> dict[str, str]:
    if type(body) is not dict:
        raise FiredampError("invalid_input", [Fault("row", Message("not_an_object"))])
    most = input_limits.TEXT_LENGTH
    if bad := [name for name, text in body.items() if type(text) is not str or len(text) > most]:
        complaint = Message("must_be_typed", most=most)
        raise FiredampError(
            "invalid_input", [Fault(n, complaint) for n in bad[: inputs.MOST_FAULTS]]
        )
    return {name: text.strip() for name, text in body.items()}
