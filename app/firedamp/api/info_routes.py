"""The routes that only tell: models, health, metrics and the web page."""

from pathlib import Path

from fastapi import FastAPI
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.staticfiles import StaticFiles

from firedamp.api.errors import json_response
from firedamp.api.service import Service, caller_of, choice
from firedamp.store import report_file
from firedamp_models.fields import FIELDS, Task
from firedamp_models.messages import LANGUAGES, FiredampError

WEB = Path(__file__).parent.parent / "web"
# Reports carry their style inline.
POLICY = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; frame-ancestors 'self'"
}


def add_to(app: FastAPI, service: Service) -> None:
    shelf = service.shelf

    def add_task(task: Task) -> None:
        async def card(request: Request) -> Response:
            served = service.served(request, task)
            return json_response(served.model.card | {"limits": served.limits})

        async def report(request: Request) -> Response:
            asked = choice(request, "lang", LANGUAGES) or caller_of(request).language
            path = service.served(request, task).folder / report_file(
                "zh" if asked == "zh" else "en"
            )
            try:
                return HTMLResponse(path.read_bytes(), headers=POLICY)
            except OSError as error:
                raise FiredampError("not_found") from error

        app.router.add_route(f"/models/{task}", card)
        app.router.add_route(f"/models/{task}/report", report)

    async def models(request: Request) -> Response:
        shelf.refresh()
        caller = caller_of(request)
        cards = [slot.model.card for slot in shelf.slots.values() if slot.model]
        shown = [card for card in cards if caller.trusted or card["demo"]]
        if not shown and not caller.trusted and shelf.holds_trained:
            raise FiredampError("local_only")
        return json_response({"models": shown, "faults": faults(request)})

    def faults(request: Request) -> list[dict[str, str]]:
        """A message may name models and paths, so a stranger gets the code alone."""
        _, language, trusted = caller_of(request)
        found = [fault.message.as_json(language) for fault in shelf.faults()]
        return found if trusted else [{"code": f["code"], "message": f["code"]} for f in found]

    async def live(request: Request) -> Response:
        return json_response({"status": "live"})

    async def ready(request: Request) -> Response:
        shelf.refresh()
        if not shelf.ready:
            causes = [fault["message"] for fault in faults(request)]
            raise FiredampError("not_ready", causes=causes or "no_model")
        return json_response({"status": "ready", "faults": faults(request)})

    async def metrics(request: Request) -> Response:
        shelf.refresh()
        if not caller_of(request).trusted and shelf.holds_trained:
            raise FiredampError("local_only")
        text = service.metrics.exposition(len(shelf.faults()))
        return Response(text, media_type=CONTENT_TYPE_LATEST)

    async def fields(request: Request) -> Response:
        keys = ("english", "chinese", "unit", "kind", "low", "high")
        return json_response({
            "fields": {name: {key: getattr(f, key) for key in keys} for name, f in FIELDS.items()},
            "rule_fields": {task.value: [f.name for f in task.rule_fields] for task in Task},
        })  # fmt: skip

    async def page(request: Request) -> Response:
        return HTMLResponse((WEB / "index.html").read_bytes(), headers=POLICY)

    for task in Task:
        add_task(task)
    routes = {"/models": models, "/health/live": live, "/health/ready": ready, "/metrics": metrics}
    for path, endpoint in (routes | {"/fields": fields, "/": page}).items():
        app.router.add_route(path, endpoint)
    app.mount("/static", StaticFiles(directory=WEB))
