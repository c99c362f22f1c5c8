"""The routes that answer: predict and impute, for a row, a batch or a file."""

from collections.abc import Awaitable, Callable

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from firedamp import ceilings
from firedamp.api import inputs
from firedamp.api.batches import Batch, answer_batch, is_quick, open_batch
from firedamp.api.errors import json_response
from firedamp.api.service import Question, Service, caller_of, choice
from firedamp.api.singles import Singles
from firedamp_models.fields import Task

FORMATS = ("csv", "xlsx", "json")


def add_to(app: FastAPI, service: Service) -> dict[str, ASGIApp]:
    """Returns the routes by path, for the gate to call directly."""
    singles, shortcuts = Singles(service), dict[str, ASGIApp]()
    # Bulk work runs in threads, so that health checks and single requests are not held up. Large
    # jobs take turns, which bounds memory, and small ones need not queue behind them.
    large, small = CapacityLimiter(1), CapacityLimiter(1)

    async def single(request: Request, question: Question) -> Response:
        row = inputs.parse(await request.body())
        inputs.check_keys(row if type(row) is dict else {})
        return json_response(await singles.ask(question, row, caller_of(request).request_id))

    async def batch(request: Request, question: Question) -> Response:
        body, request_id = await request.body(), caller_of(request).request_id

        def answer(given: Batch | None = None) -> Response:
            return answer_batch(service, question, given or open_batch(body)[0], request_id)

        if len(body) > ceilings.ROW_BODY_BYTES:
            return await to_thread.run_sync(answer, limiter=large)
        given, rows = open_batch(body)
        if is_quick(question, rows):  # a thread would add a quarter to its cost
            return answer(given)
        return await to_thread.run_sync(answer, given, limiter=small)

    async def file(request: Request, question: Question) -> Response:
        from firedamp.api.uploads import answer_upload, receive_upload

        wanted, upload = choice(request, "format", FORMATS), await receive_upload(request)
        arguments = service, question, upload, wanted, caller_of(request).request_id
        return await to_thread.run_sync(answer_upload, *arguments, limiter=large)

    def add(verb: str, task: Task, form: str, answer: Callable[..., Awaitable[Response]]) -> None:
        async def endpoint(request: Request) -> Response:
            return await answer(request, service.question(request, task, verb == "predict"))

        async def direct(scope: Scope, receive: Receive, send: Send) -> None:
            await (await endpoint(Request(scope, receive)))(scope, receive, send)

        # Starlette routes: bodies are validated as columns, so FastAPI's own parsing is not needed.
        app.router.add_route(f"/{verb}/{task}{form}", endpoint, ["POST"])
        shortcuts[f"/{verb}/{task}{form}"] = direct

    for task in Task:
        add("predict", task, "", single)
        add("predict", task, "/batch", batch)
        add("predict", task, "/file", file)
        add("impute", task, "", single)
        add("impute", task, "/batch", batch)
    return shortcuts
