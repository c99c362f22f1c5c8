"""What the record's routes take and give, for OpenAPI."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, NotRequired

from pydantic import TypeAdapter
from typing_extensions import TypedDict

from firedamp.api import request_shapes
from firedamp.api.reply_shapes import result_of
from firedamp.api.route import Schema
from firedamp.questions.question import Question
from firedamp.questions.registry import DRAINAGE, FACE, SECTION
from firedamp.record.keys import KeyRole
from firedamp.record.kinds import Kind
from firedamp.record.rows import Why
from firedamp.store.registry import Served
from firedamp_models.artifact.card import Notice
from firedamp_models.assessments.base import ROWS
from firedamp_models.assessments.check import AlarmsChecked, EstimatesChecked, Status
from firedamp_models.assessments.face.faces import Faces
from firedamp_models.domain.choices import FaceType

Cells = dict[str, Any]
FaceState, SectionState, UnitState = map(result_of, (Faces, SECTION.judge, DRAINAGE.judge))
_PLACE = {"seam": "13-1", "section": "East 2", "face": "1121", "aliases": "1121 return"}


class PendingReason(TypedDict):
    """`settle` is the body that settles it, once any cell in it has been corrected."""

    code: Why
    message: str
    header: str
    cell: str
    settle: Cells


class Pending(TypedDict):
    id: int
    kind: str
    place: dict[str, str]
    source: str | None
    line: int | None
    cells: Cells
    reasons: list[PendingReason]


class States(TypedDict):
    faces: list[FaceState]  # type: ignore[valid-type]
    sections: list[SectionState]  # type: ignore[valid-type]
    units: list[UnitState]  # type: ignore[valid-type]
    pending: list[Pending]
    pending_count: int


class ModelState(TypedDict):
    """`check` is null while the record has no measurement of the model's ground."""

    task: str
    name: str
    version: str
    demo: bool
    status: Status
    drifted: bool
    check: EstimatesChecked | AlarmsChecked | None
    warnings: list[Notice]


class BoardReply(States):
    as_of: str
    models: list[ModelState]


class PlaceChange(TypedDict):
    """A verdict and its reach; null off the board. `eases` says that the place looks safer."""

    of: Literal["face", "section", "unit"]
    place: dict[str, str]
    before: Cells | None
    after: Cells | None
    eases: bool


class Withdrawn(Pending):
    is_replaced: bool


class Preview(TypedDict):
    changes: list[PlaceChange]
    withdrawn: list[Withdrawn]
    withdrawn_count: int
    remembered: list[Cells]


class Misfit(TypedDict):
    """A file whose columns are those of other kinds."""

    source: str
    looks_like: list[str]


class Stored(States):
    """`ids` has one for each row, new or not. The states are of the rows' places. A dry run has a
    `preview`, unless a warning says why no place can be judged."""

    ids: list[int]
    added: int
    voided_before: int
    reading: list[str]
    misfits: list[Misfit]
    warnings: list[Notice]
    preview: NotRequired[Preview]


class Listed(TypedDict):
    """With each field as it was read."""

    id: int
    status: Literal["accepted", "pending", "void"]
    cells: Cells
    source: str | None
    line: int | None
    entered_by: str
    entered_at: str
    reasons: list[PendingReason]
    void: Cells | None


class Page(TypedDict):
    """`next` is the address of the next page."""

    rows: list[Listed]
    next: str | None


class FaceHistory(TypedDict):
    """`face_type` is what the rules take the face for; null while that must still be stated."""

    face: FaceState  # type: ignore[valid-type]
    face_type: FaceType | None
    limits: dict[str, float]
    steps: list[Cells]


class KeyHolder(TypedDict):
    """`now` is the mine's time, by which a device whose clock is wrong can date an entry."""

    name: str
    role: KeyRole
    now: str


class VoidBody(TypedDict):
    """`also` has further entries of the same kind."""

    reason: str
    also: NotRequired[list[int]]


class CorrectBody(TypedDict):
    """Null takes a cell away."""

    cells: Cells
    reason: str


class SettleBody(TypedDict):
    """Any other key is a cell."""

    cells: NotRequired[Cells]
    ignore: NotRequired[list[str]]
    rename: NotRequired[list[str]]
    unit: NotRequired[list[str]]
    same: NotRequired[list[str]]
    distinct: NotRequired[list[str]]
    replace: NotRequired[bool]
    reason: NotRequired[str]


def as_question(kind: Kind) -> Question:
    """A question of this one table, for the code that describes and receives tables."""
    example = kind.question.example[kind.table] if kind.question else [_PLACE]
    spec = replace(kind.spec(Served(None)), is_log=False)
    return replace(FACE, inputs={ROWS: spec}, example={ROWS: example})


def body_of(shape: Any, example: Cells, models: Mapping[Any, Any]) -> Schema:
    schema = TypeAdapter(shape).json_schema()
    return {request_shapes.JSON: {"schema": schema, "examples": {"body": {"value": example}}}}
