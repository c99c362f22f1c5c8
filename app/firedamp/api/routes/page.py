"""The web page."""

from pathlib import Path

from fastapi import APIRouter, Response

from firedamp.api.downloads import page

WEB = Path(__file__).parent.parent.parent / "web"
router = APIRouter(include_in_schema=False)


@router.get("/")
async def web_page() -> Response:
    return page((WEB / "index.html").read_bytes())
