"""What happens around every request: its id, access, the size limit, errors, log and metrics.

Plain ASGI, as Starlette's `@app.middleware` would cost more than a prediction does.
"""

import logging
import re
import secrets
import time
from functools import lru_cache

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from firedamp import ceilings
from firedamp.api.errors import error_response
from firedamp.api.service import Caller, Service
from firedamp_models.messages import FiredampError, Language

log = logging.getLogger("firedamp")
_REQUEST_ID = re.compile(rb"[\w.:-]{1,64}")
_ACCEPTED = re.compile(rb"(?:^|,)\s*(en|zh)\b[^,;]*(?:;\s*q=(1|0(?:\.\d+)?))?")
CLIENT_LEFT = 499


class Gate:
    def __init__(
        self, app: ASGIApp, service: Service, routes: set[str], shortcuts: dict[str, ASGIApp]
    ) -> None:
        """A POST to one of `shortcuts` skips the router, which costs half a prediction."""
        self.app, self.service, self.routes, self.shortcuts = app, service, routes, shortcuts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        start, headers, status = time.perf_counter(), dict(scope["headers"]), CLIENT_LEFT
        given = headers.get(b"x-request-id", b"")
        request_id = given.decode() if _REQUEST_ID.fullmatch(given) else secrets.token_hex(8)
        language = _language(headers.get(b"accept-language", b"")[:200])

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [
                    *message["headers"],
                    (b"x-request-id", request_id.encode()),
                    (b"x-content-type-options", b"nosniff"),
                ]
            await send(message)

        try:
            trusted = self.service.access.trusts(scope, headers)
            scope["firedamp.caller"] = Caller(request_id, language, trusted)
            shortcut = self.shortcuts.get(scope["path"]) if scope["method"] == "POST" else None
            await (shortcut or self.app)(
                scope, _bounded(receive, scope["path"], headers), send_marked
            )
        except FiredampError as error:
            await error_response(error, language)(scope, receive, send_marked)
        except ClientDisconnect:
            pass
        except Exception:
            log.exception("request failed", extra={"details": {"request_id": request_id}})
            if status == CLIENT_LEFT:
                response = error_response(FiredampError("internal_error"), language)
                await response(scope, receive, send_marked)

        # Known routes only: a caller's text belongs in neither labels nor the log.
        route = scope["path"] if scope["path"] in self.routes else "other"
        seconds = time.perf_counter() - start
        self.service.metrics.time(route, status, seconds)
        details = {
            "request_id": request_id,
            "method": scope["method"],
            "route": route,
            "status": status,
            "ms": round(1000 * seconds, 2),
        }
        log.info("request", extra={"details": details})


@lru_cache(maxsize=64)
def _language(accepted: bytes) -> Language:
    found = _ACCEPTED.findall(accepted.lower())
    name, _ = max(found, key=lambda choice: float(choice[1] or 1), default=(b"en", b""))
    return "zh" if name == b"zh" else "en"


def _bounded(receive: Receive, path: str, headers: dict[bytes, bytes]) -> Receive:
    most = ceilings.BULK_BYTES if path.endswith(("/batch", "/file")) else ceilings.ROW_BODY_BYTES
    declared, received = headers.get(b"content-length", b"")[:20], 0
    if declared.isdigit() and int(declared) > most:
        raise FiredampError("too_large", most=most)

    async def receive_bounded() -> Message:
        nonlocal received
        message = await receive()
        if (received := received + len(message.get("body", b""))) > most:
            raise FiredampError("too_large", most=most)
        return message

    return receive_bounded
