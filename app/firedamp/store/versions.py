"""The model store: STORE/TASK/NAME/VERSION/, with the active version named in NAME/active.

A version appears by one rename, whole, and never changes afterwards.
"""

import io
import re
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from firedamp.files import (
    make_folder,
    naming,
    rename_durably,
    replace_file,
    sync_folder,
    write_durably,
)
from firedamp.store.activation import objections
from firedamp.store.measured import Measured, load_model, measured_beyond
from firedamp_models import artifact
from firedamp_models.artifact.model import Model
from firedamp_models.artifact.plain_data import to_plain
from firedamp_models.domain.fields import Task
from firedamp_models.domain.measurements import Measurements
from firedamp_models.messages import FiredampError, Language, Message

DEFAULT_STORE = Path("models/trained")
DEFAULT_NAME = "default"
NAME = re.compile(r"\w([\w.()（）·#-]{0,62}[\w)）#])?")  # safe as a folder name, Chinese included
OTHER_QUANTITY = {Task.GAS_CONTENT: Task.GAS_PRESSURE, Task.GAS_PRESSURE: Task.GAS_CONTENT}


def new_version() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"[:-3] + f"-{secrets.token_hex(2)}"


def report_file(language: Language) -> str:
    return f"report.{language[:2]}.html"


def version_files(model: Model, reports: Mapping[Language, str]) -> dict[str, bytes]:
    import joblib  # only writing needs it, and it is slow to import

    packed = io.BytesIO()
    joblib.dump(artifact.pack(model), packed, protocol=4)
    pages = {report_file(language): page.encode() for language, page in reports.items()}
    return {artifact.MODEL_FILE: packed.getvalue(), **pages}


class Store:
    def __init__(self, root: Path | None) -> None:
        """Without a `root`, the default store, for which alone the demos may stand in."""
        self.named, self.root = root is not None, root or DEFAULT_STORE

    def require(self) -> None:
        if self.named and not self.root.is_dir():
            raise FiredampError("no_store", path=str(self.root))

    def names(self, task: Task) -> list[str]:
        return [name for name in _folders(self.root / task) if self.history(task, name).versions()]

    def history(self, task: Task, name: str) -> "History":
        if not NAME.fullmatch(name):
            raise FiredampError("bad_name", name=name)
        return History(self.root / task / name, task, name)

    def measured_beside(self, model: Model) -> tuple[Measured, ...]:
        """By its own newer versions, and by the other quantity's model of the same name."""
        task, name = model.card.task, model.card.name
        if task not in OTHER_QUANTITY:
            return ()
        own, other = self.history(task, name), self.history(OTHER_QUANTITY[task], name)
        try:
            return own.measured_after(model), other.measured()
        except OSError:
            return (Measured(is_whole=False),)


class History:
    """The versions of one named model."""

    def __init__(self, folder: Path, task: Task, name: str) -> None:
        self.folder, self.task, self.name = folder, task, name
        self._pointer = folder / "active"

    @property
    def root(self) -> Path:
        return self.folder.parent.parent

    def versions(self) -> list[str]:
        return _folders(self.folder)

    def active(self) -> str | None:
        try:
            return self._pointer.read_text(encoding="utf-8-sig", errors="replace").strip()
        except FileNotFoundError:
            return None

    def load(self, version: str) -> Model:
        if version not in self.versions():
            raise FiredampError("unknown_version", version=version, versions=self.versions()[-5:])
        model = load_model(self.folder / version / artifact.MODEL_FILE, self.task)
        # A folder may be copied under another name, and limits go by the name that is served.
        return replace(model, card=replace(model.card, name=self.name, version=version))

    def active_model(self) -> Model | None:
        """None too if it is damaged, as anything sound is better than that."""
        try:
            return self.load(version) if (version := self.active()) else None
        except FiredampError:
            return None

    def measured_after(self, model: Model) -> Measured:
        """What the versions that are newer than this one add to its measurements."""
        newer = [each for each in self.versions() if each > model.card.version]
        return self._measured_by(newer, beyond=model.measurements)

    def measured_since_active(self, model: Model) -> Measured:
        """What the active version and those between add to a newer one's measurements. Only
        activating it withdraws them."""
        try:
            active, versions = self.active(), self.versions()
        except OSError:
            return Measured(is_whole=False)
        if active is None or self.task not in OTHER_QUANTITY:
            return Measured()
        earlier = [
            each for each in sorted({active, *versions}) if active <= each < model.card.version
        ]
        return self._measured_by(earlier, beyond=model.measurements)

    def measured(self) -> Measured:
        """By the active version and those after it. One that was held back for lack of skill has
        true measurements too, so with none active the newest counts."""
        versions, active = self.versions(), self.active()
        if active is None or not versions:
            return self._measured_by(versions[-1:])
        if active not in versions:
            return Measured(is_whole=False)
        return self._measured_by(versions[versions.index(active) :])

    def _measured_by(self, versions: list[str], beyond: Measurements | None = None) -> Measured:
        return measured_beyond(beyond, self.task, [self.folder / each for each in versions])

    def summary(self, version: str, language: Language) -> dict[str, Any]:
        row = {"task": self.task.value, "name": self.name, "version": version}
        try:
            card = to_plain(self.load(version).card)
        except FiredampError as error:
            return row | {"active": version == self.active(), "error": error.text(language)}
        scores = (card["validation"] or {}).get("scores", {})
        return {
            **row,
            "active": version == self.active(),
            **{key: card[key] for key in ("method", "rows", "no_skill")},
            **{key: round(scores[key], 4) for key in ("rmse", "brier") if key in scores},
            **{key: card[key] for key in ("trained_at", "source")},
        }

    def add(self, model: Model, reports: Mapping[Language, str], force: bool) -> Message | None:
        """Store a version and activate it, or return the reason why that needs `force`."""
        with self._adding(model, reports):
            found = [] if force else self._objections(model)
            if not found:
                replace_file(self._pointer, model.card.version.encode())
        return Message("held", causes=found) if found else None

    def add_inactive(self, model: Model, reports: Mapping[Language, str]) -> list[Message]:
        """Returns what speaks against activating it."""
        with self._adding(model, reports):
            return self._objections(model)

    def _objections(self, model: Model) -> list[Message]:
        if (active := self.active_model()) and self.task in OTHER_QUANTITY:
            active = replace(active, other_measurements=self.measured_after(active).lists)
        return objections(model, active)

    @contextmanager
    def _adding(self, model: Model, reports: Mapping[Language, str]) -> Iterator[None]:
        """Entered with the version stored, and the lock held."""
        version, files = model.card.version, version_files(model, reports)
        draft = self.folder / f".draft-{version}"
        make_folder(self.folder)
        draft.mkdir()
        try:
            for name, content in files.items():
                with naming(self.folder / version / name):
                    write_durably(draft / name, content)
            sync_folder(draft)
            with self._lock():
                rename_durably(draft, self.folder / version)
                yield
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def activate(self, version: str) -> str | None:
        """Returns the version that was active."""
        self.load(version)
        with self._lock():
            previous = self.active()
            replace_file(self._pointer, version.encode())
        return previous

    def _lock(self) -> AbstractContextManager[object]:
        from filelock import FileLock  # a server that only predicts never writes

        return FileLock(self.folder / ".lock")


@contextmanager
def writing_the_store() -> Iterator[None]:
    """For a server, whose store may be mounted read-only."""
    try:
        yield
    except OSError as error:
        raise FiredampError("store_unwritable", cause=error.strerror or str(error)) from error


def _folders(parent: Path) -> list[str]:
    try:
        return sorted(p.name for p in parent.iterdir() if NAME.fullmatch(p.name) and p.is_dir())
    except FileNotFoundError:
        return []
