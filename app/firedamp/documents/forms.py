"""Forms to sign, one for each face, section or unit. They print the answer and judge nothing."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, Self

from firedamp import input_limits, local_time
from firedamp.documents.face_form import FaceForms
from firedamp.documents.point_forms import SectionForms, UnitForms
from firedamp.documents.rendering import Phrase, render_form
from firedamp_models.arrays import Mask
from firedamp_models.assessments.answer import Answer
from firedamp_models.messages import Language, Message, Verbatim

FORMS: dict[str, type[FaceForms | SectionForms | UnitForms]] = {
    "face.html": FaceForms,
    "section.html": SectionForms,
    "drainage.html": UnitForms,
}


class Place(NamedTuple):
    at: int | None  # among the answer's places; None for a face that was never tested
    result: dict[str, Any]  # as the reply or the board gives it
    answer: Answer | None = None  # if it has limits of its own


class Origin(NamedTuple):
    """What a document was made from, and when."""

    sources: Sequence[str | Message]
    conditions: Sequence[Message]  # that chose what it shows
    time: str

    @classmethod
    def of(
        cls, sources: Sequence[str | Message], options: Mapping[str, Any], time: str | None = None
    ) -> Self:
        conditions: list[Message] = [Verbatim(each) for each in options.get("where") or ()]
        conditions += (Phrase(f"day_{e}", day=options[e]) for e in ("from", "to") if options.get(e))
        return cls(sources, conditions, local_time.printed(time))


def print_places(
    template: str,
    answer: Answer,
    places: Sequence[Place],
    chosen: Mask,
    origin: Origin,
    language: Language,
) -> bytes:
    """`chosen` marks the rows to print. Only one place's form is held at a time."""
    forms = cache(lambda own: FORMS[template](own, chosen, language))
    input_limits.check_printed(rows=sum(len(forms(answer).rows(place.at)) for place in places))
    if not places:
        return render_form("nothing.html", language, origin=origin)
    each = (forms(place.answer or answer).form(place.at, place.result) for place in places)
    return render_form(template, language, forms=each, origin=origin, assessment=answer.assessment)
