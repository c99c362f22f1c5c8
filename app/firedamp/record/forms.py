"""The form of one face, section or unit of the record. Its conclusion is the board's."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from firedamp.questions.registry import FACE
from firedamp.questions.run import Run
from firedamp.record.asking import readings_of
from firedamp.record.board import Board
from firedamp.record.kinds import CHECKS, FACES, POINTS, UNITS, Kind
from firedamp.record.places import key_of
from firedamp.record.rows import RowCells
from firedamp.record.shown import Filter
from firedamp.tables.read.ledger import RECORD_ENTRY
from firedamp_models.assessments.answer import Answer
from firedamp_models.assessments.base import ROWS
from firedamp_models.assessments.face.faces import Faces
from firedamp_models.domain.choices import Stage
from firedamp_models.domain.places import Place, has_no_other_name
from firedamp_models.messages import FiredampError, Language, in_plain_words

KIND_OF = {"face": FACES, "section": POINTS, "unit": CHECKS}


class Found(NamedTuple):
    """It needs the board no longer, so no poll waits while it is printed."""

    kind: Kind
    result: dict[str, Any]  # as on the board
    rows: Sequence[RowCells]
    judged: Callable[[], tuple[Answer, int | None]]  # and where the place is in that answer

    def form(self, options: Mapping[str, Any], language: Language) -> bytes:
        from firedamp.documents import forms
        from firedamp.documents.rendering import Phrase

        (shown := Filter(options)).check_names(self.rows)
        chosen = np.fromiter(map(shown.fits, self.rows), bool)
        answer, at = self.judged()
        assert self.kind.question and self.kind.question.form
        return forms.print_places(
            self.kind.question.form,
            answer,
            [forms.Place(at, self.result)],
            chosen,
            forms.Origin.of([Phrase("the_record")], options),
            in_plain_words(language),
        )


def find(board: Board, own: str, names: RowCells, language: Language) -> Found:
    """`own` is face, section or unit. The other names are needed only to tell two apart."""
    if (kind := KIND_OF[own]) is FACES:
        places, wanted = board.every_face, board.listed.key(FACES, names)
        return _face(board, places[_index(own, places, wanted, names)], language)
    assert kind.question
    view = board.view(language)  # whose results stand in the order of the answer's
    results = view.sections if kind is POINTS else view.units
    columns = ("mine", "seam", own)
    places = [key_of(each[own], columns) for each in results]
    wanted = board.listed.key(UNITS if kind is CHECKS else kind, names, columns)
    at = _index(own, places, wanted, names)
    answer = board.regional.answers[kind.question][at]
    return Found(kind, results[at], board.regional.rows[kind], lambda: (answer, at))


def _index(own: str, places: Sequence[Place], wanted: Place, names: RowCells) -> int:
    """A section may have no name of its own, and go by its mine and seam."""
    if wanted in places:
        return places.index(wanted)
    fitting = [
        at
        for at, place in enumerate(places)
        if place[-1] == wanted[-1] and has_no_other_name(wanted, place)
    ]
    if len(fitting) != 1:
        name = names.get(own) or " ".join(names.values())
        what = "face" if own == "face" else "place"
        raise FiredampError(f"several_{what}s" if fitting else f"unknown_{what}", name=name)
    return fitting[0]


def _face(board: Board, place: Place, language: Language) -> Found:
    listed, served = board.listed, board.served_at(place)
    rows = board.faces.rows(board.faces.group_of.get(place, ()), board.snapshot, {})

    def judged() -> tuple[Answer, int | None]:
        run = Run(FACE, served, options={"distinct": listed.distinct})
        readings = readings_of(FACES, rows, run, listed)
        readings.labels = [f"#{row[RECORD_ENTRY]}" for row in rows]
        answer = run.ask({ROWS: readings})
        followed = cast(Faces, answer.assessment.parts["faces"]).followed
        return answer, next((at for at, face in enumerate(followed) if face.place == place), None)

    staged = [{"stage": Stage.PREDICTION.value} | row for row in rows]  # as the rules take it
    return Found(FACES, board.face(place, language), staged, judged)
