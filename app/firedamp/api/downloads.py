"""Sending files and pages."""

from collections.abc import Iterable, Mapping
from urllib.parse import quote

from starlette.responses import HTMLResponse, Response

MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "svg": "image/svg+xml",
    "dxf": "image/vnd.dxf",
    "geojson": "application/geo+json",
    "json": "application/json",
    "html": "text/html",
    "txt": "text/plain",
}
LONGEST_HEADER = 1500
# Reports carry their style inline.
POLICY = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; frame-ancestors 'self'"
}


def send(
    content: bytes, kind: str, stem: str = "", lists: Mapping[str, Iterable[object]] | None = None
) -> Response:
    """A page or JSON is shown, and any other file is saved."""
    if kind in ("json", "geojson"):
        return Response(content, media_type=MEDIA_TYPES[kind])
    headers = {f"X-Firedamp-{key}": _listed(items) for key, items in (lists or {}).items()}
    if kind == "html":
        return HTMLResponse(content, headers=headers | POLICY)
    name = quote(f"{stem[-90:]}.{kind}", safe="")
    headers["Content-Disposition"] = (
        f"attachment; filename=firedamp.{kind}; filename*=UTF-8''{name}"
    )
    return Response(content, 200, headers, MEDIA_TYPES[kind])


def _listed(items: Iterable[object]) -> str:
    """Percent-encoded, so that a user's text cannot end the header."""
    text = ",".join(quote(str(item)[:60], safe="") for item in items)
    return (
        text if len(text) <= LONGEST_HEADER else text[:LONGEST_HEADER].rpartition(",")[0] + ",..."
    )
