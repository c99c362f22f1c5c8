"""Sending files and pages."""

from collections.abc import Iterable
from urllib.parse import quote

from starlette.responses import HTMLResponse, Response

from firedamp_models.artifact.model import Model

MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "svg": "image/svg+xml",
    "dxf": "image/vnd.dxf",
    "geojson": "application/geo+json",
}
LONGEST_HEADER = 1500
# Reports carry their style inline.
POLICY = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; frame-ancestors 'self'"
}


def page(content: bytes | str) -> Response:
    return HTMLResponse(content, headers=POLICY)


def download(content: bytes, stem: str, kind: str) -> Response:
    name = quote(f"{stem[-90:]}.{kind}", safe="")
    disposition = f"attachment; filename=firedamp.{kind}; filename*=UTF-8''{name}"
    return Response(content, 200, {"Content-Disposition": disposition}, MEDIA_TYPES[kind])


def document(content: bytes, stem: str, kind: str) -> Response:
    """A page is shown, and any other file is saved."""
    return page(content) if kind == "html" else download(content, stem, kind)


def file_stem(subject: str, model: Model) -> str:
    return f"{subject}-{model.card.task}-{model.card.name}"


def listed_header(items: Iterable[object]) -> str:
    """Percent-encoded, so that a user's text cannot end the header."""
    text = ",".join(quote(str(item)[:60], safe="") for item in items)
    return (
        text if len(text) <= LONGEST_HEADER else text[:LONGEST_HEADER].rpartition(",")[0] + ",..."
    )
