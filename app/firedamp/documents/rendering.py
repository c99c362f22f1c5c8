"""What every document shares: its words, its figures and the template engine."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from firedamp import input_limits, local_time
from firedamp.documents.charts import Chart
from firedamp.results.wording import describe_card
from firedamp_models.artifact.card import Card, Provenance
from firedamp_models.domain.fields import field_named
from firedamp_models.domain.limits import LIMITS, Scope
from firedamp_models.messages import Language, Message, Verbatim, in_plain_words, label, row_label
from firedamp_models.work import SUPERVISOR

# Control characters but for tabs and line ends, those that turn the direction of what follows,
# and what XML or UTF-8 cannot hold.
_CONTROLS = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_PARTS_IN_A_PIECE = 500


class Phrase(Message):
    book = "documents"


def render(template: str, language: Language, /, **content: object) -> str:
    return "".join(_pieces(template, language, content))


def render_form(template: str, language: Language, /, **content: object) -> bytes:
    """For a document that grows with its input. It is refused as soon as it is too long."""
    document = BytesIO()
    for piece in _pieces(template, language, content):
        document.write(piece.encode())
        input_limits.check_printed(size=document.tell())
    return document.getvalue()


def _pieces(template: str, language: Language, content: Mapping[str, object]) -> Iterator[str]:
    stream = _environment(in_plain_words(language)).get_template(template).stream(content)
    stream.enable_buffering(_PARTS_IN_A_PIECE)
    for piece in stream:
        SUPERVISOR.get().checkpoint()
        yield without_controls(piece)  # here, so that no template can let one by


def without_controls(text: str) -> str:
    return _CONTROLS.sub(" ", text)


@cache
def _environment(language: Language) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "figure": figure,
        "percent": _percent,
        "say": lambda message: message.text(language),
    }
    environment.globals |= {
        "language": language[:2],
        "t": lambda code, /, **details: Phrase(code, **details).text(language),
        "message": lambda code, /, **details: Message(code, **details).text(language),
        "label": partial(label, language=language),
        "described": partial(model_facts, language=language),
        "local_time": local_time.printed,
        "field_named": field_named,
        "unit_of": lambda name: (LIMITS.get(name) or field_named(name)).unit,
        "row_label": partial(row_label, language=language),
        "zip": zip,
        "REGIONAL": Scope.REGIONAL,
        "Chart": Chart,
    }
    return environment


def model_facts(card: Provenance, language: Language) -> dict[str, Any]:
    trained_at = local_time.printed(card.trained_at if isinstance(card, Card) else None)
    described = describe_card(card, language)
    return described | {"name": Verbatim(described["name"]), "trained_at": trained_at}


def figure(value: float | None, digits: int = 3) -> str:
    if value is None or value != value:
        return "–"
    whole = len(str(int(abs(value))))  # no digit before the point is rounded away
    return np.format_float_positional(value + 0.0, max(digits, whole), True, False, "-")


def _percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"
