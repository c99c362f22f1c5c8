"""The web page and its words."""

from functools import cache
from pathlib import Path

from fastapi import Response
from typing_extensions import TypedDict

from firedamp.api.downloads import send
from firedamp.api.errors import json_response
from firedamp.api.route import Call, Route
from firedamp_models.domain.fields import FIELDS, Side
from firedamp_models.domain.limits import LIMITS
from firedamp_models.messages import Language, Message, in_plain_words, phrasebook

WEB = Path(__file__).parent.parent.parent / "web"


class Wording(TypedDict):
    page: dict[str, str]
    labels: dict[str, dict[str, str]]


class Words(TypedDict):
    """The page's texts, and the label of every field, verdict and reason."""

    en: Wording
    zh: Wording
    units: dict[str, str]
    dangerous_when_low: list[str]


async def web_page() -> Response:
    return send((WEB / "index.html").read_bytes(), "html")


async def _words(call: Call) -> Response:
    return json_response(_all_words())


@cache
def _all_words() -> Words:
    return Words(
        en=_words_in("en"),
        zh=_words_in("zh"),
        units={name: each.unit for name, each in (*LIMITS.items(), *FIELDS.items())},  # type: ignore[attr-defined]
        dangerous_when_low=[name for name, field in FIELDS.items() if field.side is Side.LOW],
    )


def _words_in(language: Language) -> Wording:
    def worded(book: dict[str, dict[str, str]]) -> dict[str, str]:
        return {code: phrase[language] for code, phrase in book.items()}

    disclaimer = Message("disclaimer").text(in_plain_words(language))
    return Wording(
        page=worded(phrasebook("page")) | {"disclaimer": disclaimer},
        labels={kind: worded(book) for kind, book in phrasebook("labels").items()},
    )


ROUTES = [Route("GET", "/words", _words, "The page's words.", "page", reply=Words)]
