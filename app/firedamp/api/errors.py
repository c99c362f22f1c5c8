"""The one error shape, and each code's HTTP status."""

from typing import Any

import orjson
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from typing_extensions import TypedDict

from firedamp.api.service import CALLER
from firedamp_models.messages import Fault, FiredampError, Language, Message

CODES = {
    401: ["unauthorized"],
    403: ["local_only", "forbidden"],
    404: ["not_found", "unknown_model", "unknown_version", "unknown_entry", "unknown_face",
          "unknown_job", "unknown_place"],
    405: ["method_not_allowed"],
    408: ["body_timeout"],
    409: ["idempotency_key_reused", "not_pending", "not_correctable", "entry_replaced",
          "training_running"],
    413: ["too_large", "too_many_rows", "too_many_places", "too_many_columns", "too_many_cells",
          "too_nested",
          "unpacks_too_large", "too_much_text", "too_much_work", "too_long_to_print"],
    500: ["internal_error"],
    503: ["not_ready", "no_model", "model_unavailable", "no_store", "store_unreadable",
          "damaged_model", "bad_limits", "audit_failed", "busy", "record_unreadable",
          "record_unwritable", "record_too_new", "no_postgresql_driver", "store_unwritable"],
}  # fmt: skip
STATUSES = {code: status for status, codes in CODES.items() for code in codes}
INVALID = 422  # every other code


class FieldError(TypedDict):
    field: str
    message: str


class Problem(TypedDict):
    code: str
    message: str
    fields: list[FieldError]


class Error(TypedDict):
    error: Problem


def json_response(content: Any, status: int = 200) -> Response:
    body = orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(body, status, media_type="application/json")


def error_response(error: FiredampError, language: Language) -> Response:
    response = json_response(error.as_json(language), STATUSES.get(error.code, INVALID))
    if error.code == "unauthorized":
        response.headers["WWW-Authenticate"] = "Bearer"
    if error.code == "busy":
        response.headers["Retry-After"] = "10"
    if error.code == "body_timeout":
        response.headers["Connection"] = "close"
    return response


async def on_http_error(request: Request, error: HTTPException) -> Response:
    """Starlette's own refusals: an unknown path or method."""
    code = "method_not_allowed" if error.status_code == 405 else "not_found"
    response = error_response(FiredampError(code), request.scope[CALLER].language)
    response.headers.update(error.headers or {})
    return response


async def on_bad_parameters(request: Request, error: RequestValidationError) -> Response:
    """FastAPI's own reply would echo the input."""
    faults = [
        Fault(
            str(each["loc"][1]),
            Message("unknown_parameter")
            if each["type"] == "extra_forbidden"
            else Message("bad_parameter", cause=each["msg"]),
        )
        for each in error.errors()[:10]
    ]
    return error_response(FiredampError("invalid_input", faults), request.scope[CALLER].language)
