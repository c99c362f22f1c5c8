"""A ledger of face readings to a verdict on each."""

from dataclasses import replace

from firedamp.tables.read.ledger import Ledger, ReadingOptions
from firedamp.workflows.predict import Answered
from firedamp_models.assessments.face import Face
from firedamp_models.messages import Language


def read_face_ledger(content: bytes, name: str, options: ReadingOptions) -> Ledger:
    return Ledger.read(content, name, replace(options, at_face=True))


def face_form(answered: Answered, language: Language) -> bytes:
    from firedamp.documents import forms

    assert isinstance(answered.assessment, Face)
    ledger = answered.gathered.ledger
    return forms.face_form(
        answered.assessment, ledger.layout.lines, ledger.source.name, language
    ).encode()
