"""A job's state, in STORE/.jobs/ID/, where every worker of a server can read it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, TypeAlias, get_args

import orjson

from firedamp.files import replace_file
from firedamp_models.domain.fields import Task
from firedamp_models.messages import FiredampError, Language, Message

Status: TypeAlias = Literal["running", "succeeded", "failed", "stopped"]
Step: TypeAlias = Literal["starting", "reading", "fitting", "comparing", "storing", "ended"]
Worded: TypeAlias = dict[str, dict[str, Any]]  # parts of a reply, by language


class Request(NamedTuple):
    """What to train, as a job's process is told it."""

    task: Task
    name: str
    store: Path
    options: dict[str, Any]
    files: list[tuple[bytes, str]]
    record: str  # where it is, or would be


@dataclass(frozen=True)
class Job:
    id: int
    task: str
    name: str
    started_by: str
    started_at: str
    ended_at: str | None = None
    status: Status = "running"
    step: Step = "starting"
    progress: float = 0.0
    version: str | None = None
    worded: Worded = field(default_factory=dict)

    def saying(self, parts: Callable[[Language], dict[str, Any]]) -> Self:
        """A job may be asked about in any language, so what it says is kept in each."""
        worded = {each: self.worded.get(each, {}) | parts(each) for each in get_args(Language)}
        return replace(self, worded=worded)

    def ended(self, status: Status) -> Self:
        return replace(self, status=status, step="ended", ended_at=now())

    def failed(self, error: FiredampError) -> Self:
        return self.saying(error.as_json).ended("failed")

    def as_json(self, language: Language) -> dict[str, Any]:
        own = {key: value for key, value in vars(self).items() if key != "worded"}
        stage = Message(f"job_{self.step if self.status == 'running' else self.status}")
        nothing_yet = {"error": None, "summary": None, "comparison": None}
        lists: dict[str, Any] = {"reading": [], "warnings": [], "objections": []}
        said = self.worded.get(language, {})
        return own | {"stage": stage.text(language)} | nothing_yet | lists | said


class JobFolder:
    """The job's process writes the state while it lives, and its supervisor afterwards."""

    def __init__(self, path: Path) -> None:
        self.path, self._state, self._stop = path, path / "job.json", path / "stop"
        self.lock_file = path / "lock"  # held for as long as the job is supervised

    def read(self) -> Job | None:
        with suppress(FileNotFoundError, ValueError, TypeError):
            return Job(**orjson.loads(self._state.read_bytes()))
        return None

    def write(self, job: Job) -> Job:
        replace_file(self._state, orjson.dumps(job, option=orjson.OPT_SERIALIZE_NUMPY))
        return job

    def ask_to_stop(self) -> None:
        self._stop.touch()

    @property
    def is_asked_to_stop(self) -> bool:
        return self._stop.exists()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
