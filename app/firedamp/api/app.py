"""Assembling the service."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

from firedamp.api import openapi
from firedamp.api.errors import on_bad_parameters, on_http_error
from firedamp.api.middleware import RequestMiddleware
from firedamp.api.routes import answers, assess, files, health, maps, models, page, seams
from firedamp.api.service import Service
from firedamp.logs import ensure_logging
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
        generate_unique_id_function=openapi.operation_id,
        swagger_ui_parameters={"validatorUrl": None},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={
            HTTPException: on_http_error,
            RequestValidationError: on_bad_parameters,
        },
    )
    app.state.service = service = Service(settings)
    hot_routes = answers.add_to(app.router, service)
    files.add_to(app.router)
    for module in (assess, seams, maps, models, health, page):
        app.include_router(module.router)
    app.mount("/static", StaticFiles(directory=page.WEB))
    openapi.add_to(app, service)
    app.add_middleware(RequestMiddleware, service=service, hot_routes=hot_routes)
    return app


def create_worker() -> FastAPI:
    """For `firedamp serve`, which owns its processes."""
    tune_process()
    return create_app()
