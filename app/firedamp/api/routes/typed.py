"""One location as text, such as "450,5" or "740 kPa"."""

from typing import Annotated, Any

import numpy as np
import orjson
from fastapi import APIRouter, Query, Request, Response

from firedamp import input_limits
from firedamp.api import inputs, schemas
from firedamp.api.errors import json_response
from firedamp.api.page_shapes import TEXT, TYPED
from firedamp.api.queries import PredictQuery
from firedamp.api.service import TheCaller, TheService
from firedamp.results.applied_limits import applied_limits
from firedamp.results.replies import json_rows, replies
from firedamp.workflows.question import Question
from firedamp.workflows.typed import answer_typed
from firedamp_models.assessments import ASSESSMENTS
from firedamp_models.domain.fields import Task
from firedamp_models.messages import Fault, FiredampError, Message

router = APIRouter(tags=["predict"])
_BODY = {
    "schema": {"type": "object", "additionalProperties": TEXT},
    "example": {"depth_m": "450 m"},
}
_TAKES = {"requestBody": {"required": True, "content": {schemas.JSON: _BODY}}}


@router.post("/predict/{task}/typed", openapi_extra=schemas.replying(TYPED) | _TAKES)
async def one_row_as_typed(
    task: Task,
    request: Request,
    query: Annotated[PredictQuery, Query()],
    service: TheService,
    caller: TheCaller,
) -> Response:
    """Each value is text, and is read as a ledger's cell is. `read` has the numbers so found."""
    served, language = service.served(caller, task, query.model), caller.language
    question = Question(ASSESSMENTS[task], served, language, query.explain)
    typed = _texts(inputs.parse(await request.body()))

    def answer() -> Response:
        decision = answer_typed(typed, question)
        results = replies(decision, None, language, question.explained)
        service.record(question, decision, caller.request_id, None, lambda: results)
        values = decision.readings.values.items()
        return json_response({
            "answer": orjson.Fragment(results[0]),
            "read": {name: read.item() for name, read in values if isinstance(read, np.ndarray)},
            "rules": orjson.Fragment(json_rows(decision.rules, 1, language)[0]),
            "applied_limits": applied_limits(decision),
        })  # fmt: skip

    return await service.run(answer)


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
