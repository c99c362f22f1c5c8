"""Assembling the service."""

import re
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

from firedamp.api import openapi
from firedamp.api.errors import on_bad_parameters, on_http_error
from firedamp.api.hot_routes import hot_routes_of
from firedamp.api.middleware import RequestMiddleware
from firedamp.api.routes import (
    board,
    health,
    inspection,
    models,
    page,
    record,
    record_review,
    sample,
    setup,
    training,
    typed,
)
from firedamp.api.routes.questions import routes_of
from firedamp.api.service import Service
from firedamp.logs import ensure_logging
from firedamp.questions.registry import QUESTIONS
from firedamp.runtime import tune_process
from firedamp.settings import Settings

DESCRIPTION = (
    "Seam gas content, coal-and-gas outburst risk and gap filling. "
    "Treat `undetermined`, `uncertain` and every error as dangerous."
)


def create_app(settings: Settings | None = None) -> FastAPI:
    """`uvicorn --factory firedamp.api:create_app`"""
    ensure_logging()
    settings = settings or Settings()
    app = FastAPIOffline(
        title="Firedamp",
        version=version("firedamp"),
        description=DESCRIPTION,
        root_path=settings.root_path.rstrip("/"),
        redoc_url=None,
        redirect_slashes=False,
        swagger_ui_parameters={"validatorUrl": None},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={
            HTTPException: on_http_error,
            RequestValidationError: on_bad_parameters,
        },
    )
    app.state.service = service = Service(settings)
    hot = {each.route.path: each for q in QUESTIONS for each in hot_routes_of(service, q)}
    routes = [
        *(each.route for each in hot.values()),
        *(route for question in QUESTIONS for route in routes_of(question)),
        *typed.routes(QUESTIONS),
        *inspection.routes(QUESTIONS),
        *models.routes(),
        *training.routes(),
        board.BOARD,
        *board.PLACES,
        *record.routes(),
        *record_review.routes(),
        *health.ROUTES,
        *page.ROUTES,
        *setup.ROUTES,
        *sample.ROUTES,
    ]
    for route in routes:
        name = re.sub(r"\W+", "_", route.path).strip("_")
        app.add_api_route(
            route.path,
            route.endpoint(service),
            methods=[route.method],
            summary=route.summary,
            tags=[route.tag],
            operation_id=name if route.method == "POST" else f"{route.method.lower()}_{name}",
        )
    app.add_api_route("/", page.web_page, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=page.WEB))
    openapi.add_to(app, service, routes)
    direct = [route for route in routes if route.tag == record.TAG and "{" not in route.path]
    app.add_middleware(RequestMiddleware, service=service, hot_routes=hot, direct=direct)
    return app


def create_worker() -> FastAPI:
    """For `firedamp serve`, which owns its processes."""
    tune_process()
    return create_app()
