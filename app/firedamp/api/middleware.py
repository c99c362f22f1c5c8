"""What happens around every request: its id, access, the size limit, errors, log and metrics.

Plain ASGI, as Starlette's `@app.middleware` would cost more than a prediction does.
"""

import logging
import re
import time
from collections.abc import Sequence
from functools import lru_cache
from random import getrandbits

from starlette import routing
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from firedamp import input_limits
from firedamp.api.access import RECORD_PATHS, offered_keys
from firedamp.api.bodies import BODY, Body, ByteBudgets
from firedamp.api.errors import error_response
from firedamp.api.hot_routes import HotRoute
from firedamp.api.route import Route, quick_query
from firedamp.api.service import CALLER, Caller, Service
from firedamp.logs import log_request
from firedamp_models.messages import FiredampError, Language, in_plain_words
from firedamp_models.work import Abandoned

log = logging.getLogger("firedamp")
_REQUEST_ID = re.compile(rb"[\w.:-]{1,64}")
_ACCEPTED = re.compile(rb"(?:^|,)\s*(en|zh)\b[^,;]*(?:;\s*q=(1|0(?:\.\d+)?))?")
# Starlette takes these from the Windows registry, where a script may be text/plain.
_STATIC_TYPES = {"js": "text/javascript; charset=utf-8", "css": "text/css; charset=utf-8"}
_JSON = (b"content-type", b"application/json")
CLIENT_LEFT = 499


class RequestMiddleware:
    def __init__(
        self,
        app: ASGIApp,
        service: Service,
        hot_routes: dict[str, HotRoute],
        direct: Sequence[Route],
    ) -> None:
        """The `direct` routes skip the router too, which would cost as much as a poll does."""
        self.app, self.service, self.hot_routes = app, service, hot_routes
        self.direct = {(route.method, route.path): route for route in direct}
        self.budgets = ByteBudgets()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        start, headers, status = time.perf_counter(), dict(scope["headers"]), CLIENT_LEFT
        given = headers.get(b"x-request-id", b"")
        request_id = given.decode() if _REQUEST_ID.fullmatch(given) else f"{getrandbits(64):016x}"
        language, path = _language(headers.get(b"accept-language", b"")[:200]), _own_path(scope)

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [
                    *message["headers"],
                    (b"x-request-id", request_id.encode()),
                    (b"x-content-type-options", b"nosniff"),
                ]
                if status == 200 and (media_type := _STATIC_TYPES.get(path.rpartition(".")[2])):
                    # Asked for anew each time, or an upgrade could mix old and new scripts.
                    static = {"content-type": media_type, "cache-control": "no-cache"}
                    MutableHeaders(scope=message).update(static)
            await send(message)

        declared = b"" if b"transfer-encoding" in headers else headers.get(b"content-length", b"")
        BODY.set(body := Body(receive, declared, self._most_bytes(path), self.budgets))
        try:
            trusted = self.service.access.trusts(scope, headers)
            if not (trusted or path.startswith(RECORD_PATHS)):
                trusted = await self.service.record.is_named(offered_keys(headers))
                if not trusted:
                    self.service.access.admit_stranger(path)
            scope[CALLER] = Caller(request_id, language, trusted)
            body.check_size()
            await self._route(scope, path, body.receive, send_marked)
        except FiredampError as error:
            language = scope[CALLER].language if CALLER in scope else language  # ?lang= may differ
            await error_response(error, language)(scope, receive, send_marked)
        except (ClientDisconnect, Abandoned):
            pass
        except Exception:
            log.exception("request failed", extra={"details": {"request_id": request_id}})
            if status == CLIENT_LEFT:
                response = error_response(FiredampError("internal_error"), language)
                await response(scope, receive, send_marked)
        finally:
            body.release()

        # Known routes only: a caller's text belongs in neither labels nor the log.
        route, seconds = path if path in self.hot_routes else "other", time.perf_counter() - start
        if isinstance(found := scope.get("route"), Route | routing.Route) and status not in (
            404,
            405,
        ):
            route = found.path
        self.service.metrics.time(route, status, seconds)
        details = {
            "request_id": request_id,
            "method": scope["method"],
            "route": route,
            "status": status,
            "ms": round(1000 * seconds, 2),
        }
        log_request(details)

    def _most_bytes(self, path: str) -> int:
        is_one_row = path.endswith(("/typed", "/void", "/settle", "/activate")) or (
            path in self.hot_routes and "/batch" not in path
        )
        return input_limits.ROW_BODY_BYTES if is_one_row else input_limits.BULK_BYTES

    async def _route(self, scope: Scope, path: str, receive: Receive, send: Send) -> None:
        route = self.hot_routes.get(path) if scope["method"] == "POST" else None
        if route and (query := route.query(scope["query_string"])):
            reply = await route.reply(scope[CALLER], query)
            headers = [(b"content-length", b"%d" % len(reply)), _JSON]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            await send({"type": "http.response.body", "body": reply})
        elif response := await self._directly(scope, path, receive):
            await response(scope, receive, send)
        elif path:
            await self.app(scope, receive, send)
        else:  # the page's own addresses are relative, so its address must end in a slash
            await RedirectResponse(f"{scope['root_path']}/")(scope, receive, send)

    async def _directly(self, scope: Scope, path: str, receive: Receive) -> Response | None:
        route = self.direct.get((scope["method"], path))
        if not (route and (query := quick_query(route.options, scope["query_string"]))):
            return None
        scope["route"] = route
        return await route.answer(Request(scope, receive), query, self.service)


def _own_path(scope: Scope) -> str:
    """The path without the prefix. A proxy may strip that or keep it; Starlette needs it kept."""
    path, prefix = scope["path"], scope.get("root_path")
    if not prefix:
        return path
    if path == prefix or path.startswith(f"{prefix}/"):
        return path.removeprefix(prefix)
    scope["path"] = prefix + path
    return path


@lru_cache(maxsize=64)
def _language(accepted: bytes) -> Language:
    found = _ACCEPTED.findall(accepted.lower())
    name, _ = max(found, key=lambda choice: float(choice[1] or 1), default=(b"en", b""))
    language: Language = "zh" if name == b"zh" else "en"
    return in_plain_words(language) if b"-x-plain" in accepted else language
