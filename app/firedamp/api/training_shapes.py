"""What the routes of training take and give, for OpenAPI."""

from dataclasses import replace
from typing import Literal, NotRequired

from pydantic import TypeAdapter
from typing_extensions import TypedDict

from firedamp.api.errors import Problem
from firedamp.api.request_shapes import BINARY, JSON, Models
from firedamp.api.route import Schema
from firedamp.questions.question import Question
from firedamp.questions.registry import SECTION
from firedamp.store.forgetting import ForgottenMeasurement
from firedamp.training_jobs.job import Status, Step
from firedamp_models.artifact.card import Notice, SideBySide
from firedamp_models.assessments.base import ROWS
from firedamp_models.domain.fields import Task

# A question of one table in several files, for the code that receives tables.
LEDGERS: Question = replace(SECTION, inputs={ROWS: SECTION.inputs[ROWS]})


class Comparison(TypedDict):
    """`unseen_rows` are those of `all_rows` that the active version was not trained on."""

    active_version: str
    metric: Literal["rmse", "brier"]
    rows: int
    active_trained_on: int
    all_rows: SideBySide | None
    unseen_rows: SideBySide | None
    summary: str


class TrainingJob(TypedDict):
    """`version` is stored, and not active. `objections` speak against activating it."""

    id: int
    task: Task
    name: str
    started_by: str
    started_at: str
    ended_at: str | None
    status: Status
    step: Step
    stage: str
    progress: float
    error: Problem | None
    version: str | None
    summary: str | None
    comparison: Comparison | None
    reading: list[str]
    warnings: list[Notice]
    objections: list[Notice]


class TrainingJobs(TypedDict):
    jobs: list[TrainingJob]


class StoredVersion(TypedDict):
    """One that cannot be loaded has an `error` in place of its figures."""

    task: Task
    name: str
    version: str
    active: bool
    method: NotRequired[str]
    rows: NotRequired[int]
    no_skill: NotRequired[bool]
    rmse: NotRequired[float]
    brier: NotRequired[float]
    trained_at: NotRequired[str]
    source: NotRequired[str]
    error: NotRequired[str]


class StoredVersions(TypedDict):
    active: str | None
    versions: list[StoredVersion]


class ActivateBody(TypedDict):
    version: str


class Activated(TypedDict):
    """`forgotten` is the measured danger that counted before, and that this version lacks."""

    task: Task
    name: str
    version: str
    previous: str | None
    forgotten: list[ForgottenMeasurement]
    warnings: list[Notice]


def activation_body(task: Task, models: Models) -> Schema:
    """The example names the active version, so that trying it changes nothing."""
    model = models.get(task)
    examples = {}
    if model and not model.card.demo:
        examples["active"] = {"value": {"version": model.card.version}}
    return {JSON: {"schema": TypeAdapter(ActivateBody).json_schema(), "examples": examples}}


def ledgers_body(models: Models) -> Schema:
    parts = {"file": {"type": "array", "items": BINARY}}
    schema = {"type": "object", "properties": parts, "required": ["file"]}
    return {"multipart/form-data": {"schema": schema}}
