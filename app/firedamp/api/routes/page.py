"""The web page, its words, and the routes that are there for its sake."""

from functools import cache
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from firedamp.api import schemas
from firedamp.api.downloads import page
from firedamp.api.errors import json_response
from firedamp.api.page_shapes import WORDS
from firedamp.api.queries import NoQuery
from firedamp.api.routes import inspection, setup, typed
from firedamp_models.domain.fields import FIELDS, Side
from firedamp_models.domain.limits import STATUTE
from firedamp_models.messages import LANGUAGES, Language, Message, in_plain_words, phrasebook

WEB = Path(__file__).parent.parent.parent / "web"
router = APIRouter()
for module in (setup, typed, inspection):
    router.include_router(module.router)


@router.get("/", include_in_schema=False)
async def web_page() -> Response:
    return page((WEB / "index.html").read_bytes())


@router.get("/words", tags=["models"], openapi_extra=schemas.replying(WORDS))
async def words_and_labels(_: Annotated[NoQuery, Query()]) -> Response:
    """The page's texts, and the label of every field, verdict and reason, in both languages."""
    return json_response(_words())


@cache
def _words() -> dict[str, Any]:
    # A stricter limit is named after its field, as wet_k1 is, and has that field's unit.
    fields = FIELDS | {
        key: next(field for name, field in FIELDS.items() if key.endswith(name))
        for key in STATUTE.values
    }
    return {language: _words_in(language) for language in LANGUAGES} | {
        "units": {name: field.unit for name, field in fields.items()},
        "dangerous_when_low": [name for name, field in fields.items() if field.side is Side.LOW],
    }


def _words_in(language: Language) -> Any:
    def worded(book: dict[str, Any]) -> dict[str, str]:
        return {code: phrase[language] for code, phrase in book.items()}

    disclaimer = Message("disclaimer").text(in_plain_words(language))
    return {
        "page": worded(phrasebook("page")) | {"disclaimer": disclaimer},
        "labels": {kind: worded(book) for kind, book in phrasebook("labels").items()},
    }
