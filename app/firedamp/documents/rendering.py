"""What every document shares: its words, its figures and the template engine."""

import re
from functools import cache, partial
from pathlib import Path

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from firedamp.documents.charts import Chart
from firedamp.results.wording import describe_card
from firedamp_models.domain.fields import field_named
from firedamp_models.domain.limits import LIMITS, Scope
from firedamp_models.messages import Language, Message, in_plain_words, label, row_label

# Control characters but for tabs and line ends, those that turn the direction of what follows,
# and what XML or UTF-8 cannot hold.
_CONTROLS = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


class Phrase(Message):
    book = "documents"


def render(template: str, language: Language, /, **content: object) -> str:
    document = _environment(in_plain_words(language)).get_template(template).render(content)
    return without_controls(document)  # of the whole, so that no template can let one by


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
        "described": partial(describe_card, language=language),
        "field_named": field_named,
        "unit_of": lambda name: (LIMITS.get(name) or field_named(name)).unit,
        "row_label": partial(row_label, language=language),
        "zip": zip,
        "REGIONAL": Scope.REGIONAL,
        "Chart": Chart,
    }
    return environment


def figure(value: float | None, digits: int = 3) -> str:
    if value is None or value != value:
        return "–"
    whole = len(str(int(abs(value))))  # no digit before the point is rounded away
    return np.format_float_positional(value + 0.0, max(digits, whole), True, False, "-")


def _percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"
