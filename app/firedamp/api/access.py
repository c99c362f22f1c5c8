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
OPEN_FOLDERS = ("/static/", "/static-offline-docs/", "/sample/")
RECORD_PATHS = ("/board", "/record/", "/train/")  # each of these routes asks for its own role
FORWARDING = (b"forwarded", b"x-forwarded", b"x-real-ip", b"via", b"x-original-", b"x-envoy-")
CLIENT_IP = (b"client-ip", b"connecting-ip")
_HOST = re.compile(r"\[(.*)\](?::\d*)?|([^:]*)(?::\d*)?")


class Access:
    def __init__(self, settings: Settings) -> None:
        key = settings.api_key
        self._key = _digest(key.get_secret_value().encode()) if key else None
        self._open_to_all = settings.no_auth

    def trusts(self, scope: Scope, headers: dict[bytes, bytes]) -> bool:
        """Whether trained models may be shown, named keys aside."""
        if self._key is None:
            return self._open_to_all or _is_local(scope, headers)
        # Digests are of one length, so the time taken does not even tell the key's length.
        return any(hmac.compare_digest(_digest(key), self._key) for key in offered_keys(headers))

    def admit_stranger(self, path: str) -> None:
        """Raises if the request needs a key."""
        if self._key and not (path in OPEN_PATHS or path.startswith(OPEN_FOLDERS)):
            raise FiredampError("unauthorized")


def offered_keys(headers: dict[bytes, bytes]) -> list[bytes]:
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    offered = (headers.get(b"x-api-key", b""), token if scheme.lower() == b"bearer" else b"")
    return [key.strip() for key in offered if key]


def _digest(key: bytes) -> bytes:
    return hashlib.sha256(key.strip()).digest()


def _is_local(scope: Scope, headers: dict[bytes, bytes]) -> bool:
    """A proxy on this machine makes every peer local, and DNS rebinding does so for a web page."""
    peer, _ = scope.get("client") or ("", 0)
    host = headers.get(b"host", b"").decode("latin-1")
    return not _is_forwarded(*headers) and _is_loopback(peer) and _names_loopback(host[:100])


@lru_cache(maxsize=16)
def _is_forwarded(*names: bytes) -> bool:
    return any(name.startswith(FORWARDING) or name.endswith(CLIENT_IP) for name in names)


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
