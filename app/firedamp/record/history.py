"""A face's history along its chainage: each test, what it allowed, and what was then driven."""

from collections.abc import Iterator
from typing import Any, cast

from firedamp.questions.registry import FACE
from firedamp.questions.run import Run
from firedamp.record.asking import readings_of, results_of
from firedamp.record.board import Board
from firedamp.record.kinds import FACES
from firedamp.record.rows import RowCells
from firedamp.tables.read.ledger import RECORD_ENTRY
from firedamp_models.assessments.base import ROWS
from firedamp_models.assessments.face.faces import Faces, FollowedFace
from firedamp_models.assessments.ground import CLEARED
from firedamp_models.domain.limits import Scope
from firedamp_models.domain.places import has_no_other_name
from firedamp_models.domain.roles import Role
from firedamp_models.messages import FiredampError, Language

_WORST_FIRST = ["danger", "undetermined", CLEARED]


def history(board: Board, names: RowCells, language: Language) -> dict[str, Any]:
    """`face` is as on the board. Each step has the verdict of the face's own tests."""
    wanted = board.listed.key(FACES, names)
    fitting = [
        face
        for face in board.every_face
        if face[-1] == wanted[-1] and has_no_other_name(wanted, face)
    ]
    if len(fitting := [wanted] if wanted in fitting else fitting) != 1:
        raise FiredampError(
            "several_faces" if fitting else "unknown_face", name=names.get("face", "")
        )
    steps, served = [], board.served_at(place := fitting[0])
    face_type = board.listed.placement(FACES, names).layout.get(Role.FACE_TYPE)
    if group := board.faces.group_of.get(place):
        rows = board.faces.rows(group, board.snapshot, {})
        run = Run(FACE, served, options={"distinct": board.listed.distinct})
        answer = run.ask({ROWS: readings_of(FACES, rows, run, board.listed)})
        faces = cast(Faces, answer.assessment.parts["faces"])
        face = next(each for each in faces.followed if each.place == place)
        steps = list(_steps(face, faces, rows, results_of(answer, language)))
        face_type = _type_of(face)
    return {
        "face": board.face(place, language),
        "face_type": face_type,
        "limits": served.limits.within(Scope.FACE),
        "steps": steps,
    }


def _type_of(face: FollowedFace) -> str | None:
    """As it was last known, so never a change that has been stated only once."""
    layouts = (entry.test.face for entry in reversed(face.entries))
    return next((each.type.value for each in layouts if each.is_known), None)


def _steps(
    face: FollowedFace, faces: Faces, rows: list[RowCells], results: list[dict[str, Any]]
) -> Iterator[dict[str, Any]]:
    before = None
    values = {i.name: faces.readings.numbers(i, worst=True) for i in faces.indices.rules.indices}
    for visit, test, state, _ in face.entries:
        own = [row.at for row in visit.rows]
        # A row with a bad value has its error in place of a result.
        verdicts = [results[at].get("verdict", "undetermined") for at in own]
        verdict = "danger" if state.dangers else min(verdicts, key=_WORST_FIRST.index)
        allowed = state.covered if verdict == CLEARED else 0
        has_both = allowed is not None and state.chainage is not None
        read = {
            name: [v for at in own if (v := each[at]) is not None] for name, each in values.items()
        }
        moved = None if before is None or state.chainage is None else state.chainage - before
        yield {
            "entries": [rows[at][RECORD_ENTRY] for at in own],
            "date": visit.rows[0].date,
            "shift": visit.shift,
            "cycle": visit.cycle,
            "stage": visit.stage.value,
            "chainage_m": state.chainage,
            "driven_m": test.advance if moved is None else round(moved, 6),
            "holes_reach_m": test.holes.length and round(test.holes.length, 2),
            "highest": {name: max(each) for name, each in read.items() if each},
            "verdict": verdict,
            "reasons": sorted({r for at in own for r in results[at].get("reasons", ())}),
            "allowed_m": allowed,
            "allowed_to_m": round(state.chainage + allowed, 6) if has_both else None,  # type: ignore[operator]
        }
        before = state.chainage
