"""The shapes of replies. Building them is slow, so only the OpenAPI document imports this."""

from dataclasses import dataclass
from typing import Any, Literal, NotRequired

from pydantic import ConfigDict, TypeAdapter, with_config
from typing_extensions import TypedDict

from firedamp.api.inputs import Name
from firedamp.api.schemas import Schema
from firedamp.workflows.check import CheckReply
from firedamp.workflows.profile import Profiles
from firedamp_models.artifact.card import Card, Identity, Notice
from firedamp_models.assessments import ASSESSMENTS, Assessment, Decision, Imputation
from firedamp_models.assessments.explanation import Explanation
from firedamp_models.assessments.face import Face
from firedamp_models.assessments.section import Section
from firedamp_models.domain.limits import Limits


class FieldError(TypedDict):
    field: str
    message: str


class Problem(TypedDict):
    code: str
    message: str
    fields: list[FieldError]


class Error(TypedDict):
    error: Problem


class Columns(TypedDict):
    """`warnings` explains the codes in the column of that name."""

    columns: dict[str, list[Any]]
    warnings: list[Notice]
    model: Identity | None


class SkippedRow(TypedDict):
    row: int
    reason: Literal["title", "header", "total", "note"]


class Upload(Columns):
    headers: list[str]
    cells: list[list[str]]
    sheet_rows: list[int]
    unread_columns: list[str]
    missing_factors: list[str]
    skipped_rows: list[SkippedRow]
    reading: list[str]


@dataclass(frozen=True, kw_only=True)
class ServedCard(Card):
    limits: Limits


class Models(TypedDict):
    models: list[Card]
    faults: list[Notice]


class Catalogue(TypedDict):
    fields: dict[str, dict[str, Any]]
    rule_fields: dict[str, list[str]]


class Health(TypedDict):
    status: Literal["live", "ready"]
    faults: NotRequired[list[Notice]]


def reply_shape(assessment: type[Assessment]) -> Any:
    """From the assessment's own description of its outputs."""
    keys: dict[str, Any] = {"id": Name} if assessment.has_ids else {}
    for output in (output for output in assessment.outputs if output.key):
        parent, _, key = output.key.rpartition(".")
        (keys.setdefault(parent, {}) if parent else keys)[key] = output.kind
    if issubclass(assessment, Decision) and assessment.task:
        keys |= {o.key: NotRequired[o.kind] for o in Explanation.outputs if o.key}
    shape = _closed(assessment.__name__, keys)
    shape.__doc__ = assessment.__doc__
    return shape


def _closed(name: str, keys: dict[str, Any]) -> Any:
    kinds = {
        key: _closed(name + key.title(), kind) if isinstance(kind, dict) else kind
        for key, kind in keys.items()
    }
    return with_config(ConfigDict(extra="forbid"))(TypedDict(name, kinds))  # type: ignore[operator]


def components() -> Schema:
    replies = map(reply_shape, (*ASSESSMENTS.values(), Imputation, Face, Section))
    shapes = (
        *replies,
        Upload,
        Columns,
        Models,
        ServedCard,
        Catalogue,
        Health,
        Error,
        Profiles,
        CheckReply,
    )
    adapters = [(shape, "validation", TypeAdapter(shape)) for shape in shapes]
    _, found = TypeAdapter.json_schemas(adapters, ref_template="#/components/schemas/{model}")  # type: ignore[arg-type]
    return found["$defs"]
