"""Who may see a mine's own models. Decided for each request, so it holds however the app starts."""

import hashlib
import hmac
import ipaddress
import re
from functools import lru_cache

from starlette.types import Scope

from firedamp.settings import Settings
from firedamp_models.messages import FiredampError

OPEN_PATHS = {
    "", "/", "/words", "/docs", "/openapi.json", "/fields", "/health/live", "/health/ready",
}  # fmt: skip
OPEN_FOLDERS = ("/static/", "/static-offline-docs/")
FORWARDING = (b"forwarded", b"x-forwarded", b"x-real-ip", b"via", b"x-original-", b"x-envoy-")
CLIENT_IP = (b"client-ip", b"connecting-ip")
_HOST = re.compile(r"\[(.*)\](?::\d*)?|([^:]*)(?::\d*)?")


class Access:
    def __init__(self, settings: Settings) -> None:
        key = settings.api_key
        self._key = _digest(key.get_secret_value().encode()) if key else None
        self._open_to_all = settings.no_auth

    def trusts(self, scope: Scope, path: str, headers: dict[bytes, bytes]) -> bool:
        """Whether trained models may be shown. Raises if the request needs a key it lacks."""
        if self._key is None:
            return self._open_to_all or _is_local(scope, headers)
        scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
        offered = (headers.get(b"x-api-key", b""), token if scheme.lower() == b"bearer" else b"")
        # Digests are of one length, so the time taken does not even tell the key's length.
        if any(key and hmac.compare_digest(_digest(key), self._key) for key in offered):
            return True
        if path in OPEN_PATHS or path.startswith(OPEN_FOLDERS):
            return False
        raise FiredampError("unauthorized")


def _digest(key: bytes) -> bytes:
    return hashlib.sha256(key.strip()).digest()


def _is_local(scope: Scope, headers: dict[bytes, bytes]) -> bool:
    """A proxy on this machine makes every peer local, and DNS rebinding does so for a web page."""
    peer, _ = scope.get("client") or ("", 0)
    host = headers.get(b"host", b"").decode("latin-1")
    forwarded = any(name.startswith(FORWARDING) or name.endswith(CLIENT_IP) for name in headers)
    return not forwarded and _is_loopback(peer) and _names_loopback(host[:100])


@lru_cache(maxsize=64)
def _names_loopback(host: str) -> bool:
    match = _HOST.fullmatch(host.lower())
    name = (match[1] or match[2] or "") if match else ""
    return name == "localhost" or _is_loopback(name)


@lru_cache(maxsize=64)
def _is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return False
