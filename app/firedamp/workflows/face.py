"""The form for a ledger of face readings, which are answered as any ledger is."""

from firedamp.workflows.predict import Answered
from firedamp_models.assessments.face import Face
from firedamp_models.messages import Language


def face_form(answered: Answered, language: Language) -> bytes:
    from firedamp.documents import forms

    assert isinstance(answered.assessment, Face)
    ledger = answered.parsed.ledger
    return forms.face_form(
        answered.assessment, ledger.layout.lines, ledger.source.name, language
    ).encode()
