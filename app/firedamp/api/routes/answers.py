"""Predictions and fills for a row or a batch: the hot routes.

FastAPI documents them and words their faults. A POST with a sound query skips its router, which
would cost as much as the prediction does. Bodies are validated as columns, in `inputs`.
"""

from collections.abc import Awaitable, Callable
from functools import lru_cache, partial
from typing import Annotated, Any, TypeAlias
from urllib.parse import parse_qsl

from fastapi import APIRouter, Query, Request, Response
from pydantic import ValidationError

from firedamp import input_limits
from firedamp.api import inputs, schemas
from firedamp.api.batches import Read, answer_batch, read_parts
from firedamp.api.bodies import BODY
from firedamp.api.micro_batcher import MicroBatcher
from firedamp.api.queries import ModelQuery, PredictQuery
from firedamp.api.service import CALLER, Caller, Service
from firedamp.workflows.question import Question
from firedamp_models.assessments import ASSESSMENTS, Assessment, Imputation
from firedamp_models.domain.fields import Task

Answer: TypeAlias = Callable[[Question, bytes, str], Awaitable[bytes]]
QUICK_SECONDS = 0.02


class HotRoute:
    def __init__(
        self, service: Service, assessment: type[Assessment], task: Task, answer: Answer
    ) -> None:
        self._service, self._answer = service, answer
        self._assessment, self._task = assessment, task
        self.query_model = ModelQuery if assessment is Imputation else PredictQuery
        self.query = lru_cache(maxsize=256)(self._parse_query)

    def _parse_query(self, text: bytes) -> ModelQuery | None:
        try:
            pairs = parse_qsl(text.decode("latin-1"), keep_blank_values=True)
            return self.query_model.model_validate(dict(pairs))
        except ValidationError:
            return None

    async def reply(self, caller: Caller, query: ModelQuery) -> bytes:
        served = self._service.served(caller, self._task, query.model)
        if self._assessment is Imputation:
            served.require_model()
        explained = type(query) is PredictQuery and query.explain
        question = Question(self._assessment, served, caller.language, explained)
        return await self._answer(question, await BODY.get().read(), caller.request_id)


def add_to(router: APIRouter, service: Service) -> dict[str, HotRoute]:
    """Returns the routes by path, for the middleware to call directly."""
    batcher, routes = MicroBatcher(service), {}

    async def single(question: Question, body: bytes, request_id: str) -> bytes:
        row = inputs.parse(body)
        input_limits.check_columns(len(row) if type(row) is dict else 0)
        return await batcher.ask(question, row, request_id)

    async def batch(question: Question, body: bytes, request_id: str) -> bytes:
        def answer(read: Read | None = None) -> bytes:
            return answer_batch(service, question, read or read_parts(question, body), request_id)

        if len(body) > input_limits.ROW_BODY_BYTES:
            return await service.run(answer)
        read = read_parts(question, body)
        if read.seconds < QUICK_SECONDS:  # a thread would add a quarter to its cost
            return answer(read)
        return await service.run(partial(answer, read))

    for task in Task:
        for verb, assessment in (("predict", ASSESSMENTS[task]), ("impute", Imputation)):
            for form, answer in (("", single), ("/batch", batch)):
                path = f"/{verb}/{task}{form}"
                routes[path] = route = HotRoute(service, assessment, task, answer)
                router.add_api_route(
                    path,
                    _endpoint(route),
                    methods=["POST"],
                    summary="Many rows; columns are fastest" if form else "One row",
                    tags=[verb],
                    openapi_extra=schemas.answering(assessment, f"{verb}/{task}", many=bool(form)),
                )
    return routes


def _endpoint(route: HotRoute) -> Callable[..., Awaitable[Response]]:
    async def endpoint(request: Request, query: Any) -> Response:
        return Response(await route.reply(request.scope[CALLER], query), media_type=schemas.JSON)

    endpoint.__annotations__["query"] = Annotated[route.query_model, Query()]
    return endpoint
