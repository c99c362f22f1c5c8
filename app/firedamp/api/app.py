"""Assembling the service."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.routing import Route

from firedamp.api import answer_routes, info_routes, openapi
from firedamp.api.errors import on_http_error
from firedamp.api.gate import Gate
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
    tune_process()
    service = Service(settings or Settings())
    app = FastAPIOffline(
        title="Firedamp",
        version=version("firedamp"),
        description=DESCRIPTION,
        redoc_url=None,
        redirect_slashes=False,
        swagger_ui_parameters={"validatorUrl": None},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={HTTPException: on_http_error},
    )
    shortcuts = answer_routes.add_to(app, service)
    info_routes.add_to(app, service)
    openapi.add_to(app, service)
    routes = {route.path for route in app.routes if isinstance(route, Route)}
    app.add_middleware(Gate, service=service, routes=routes, shortcuts=shortcuts)
    return app
