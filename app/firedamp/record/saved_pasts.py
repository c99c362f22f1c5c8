"""Each face's past, saved so that a new process need not follow it through years of rows.

This is only a cache, and may be emptied at any time. A past is used only if it was made by this
very code, under these limits and names, from just the entries that now count.
"""

import hashlib
import io
import pickle
from collections.abc import Mapping
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, select

from firedamp.record.places import PlaceList, Placement
from firedamp.record.schema import pasts
from firedamp.record.snapshot import Snapshot
from firedamp_models.assessments.face import faces, history, holes, level, loop, order, rows
from firedamp_models.assessments.face.resume import Past
from firedamp_models.domain.choices import FaceType, Stage
from firedamp_models.domain.limits import Limits
from firedamp_models.messages import Message

_PARTS = (
    Past, faces.Moves, history.History, holes.Holes, holes.Layout, level.Level, loop.FaceState,
    loop.Measure, loop.Previous, loop.Step, order.Visit, order.When, rows.Row, FaceType, Stage,
    Message,
)  # fmt: skip


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        """Plain data only, so that nothing in a database can run as code."""
        return {(each.__module__, each.__name__): each for each in _PARTS}[module, name]


class SavedPasts:
    def __init__(self) -> None:
        self.unsaved: dict[str, dict[str, Any]] = {}

    def load(
        self, face: Mapping[int, Placement], limits: Limits, listed: PlaceList, snapshot: Snapshot
    ) -> Past | None:
        saved = snapshot.connection.execute(select(pasts).where(pasts.c.key == _key(face, limits)))
        for _, position, digest, content in saved.all():
            if digest == _digest_of(content, position, face, listed, snapshot):
                with suppress(KeyError):  # it has a part that is not listed above
                    return _Unpickler(io.BytesIO(content)).load()
        return None

    def keep(
        self,
        past: Past,
        face: Mapping[int, Placement],
        limits: Limits,
        listed: PlaceList,
        snapshot: Snapshot,
    ) -> None:
        key, position, content = _key(face, limits), past.next_position, pickle.dumps(past)
        digest = _digest_of(content, position, face, listed, snapshot)
        self.unsaved[key] = {"key": key, "position": position, "digest": digest, "past": content}


def _key(face: Mapping[int, Placement], limits: Limits) -> str:
    return hashlib.sha256(repr((limits, min(face))).encode()).hexdigest()


def save(connection: Connection, unsaved: list[dict[str, Any]]) -> None:
    for each in unsaved:
        connection.execute(pasts.delete().where(pasts.c.key == each["key"]))
        connection.execute(pasts.insert(), each)


def _digest_of(
    content: bytes,
    position: int,
    face: Mapping[int, Placement],
    listed: PlaceList,
    snapshot: Snapshot,
) -> str:
    made_from = face, sorted(listed.understood), snapshot.extent(face, position)
    return hashlib.sha256(_CODE + repr(made_from).encode() + content).hexdigest()


def _digest_of_the_code() -> bytes:
    folders = (Path(str(files(package))) for package in ("firedamp", "firedamp_models"))
    sources = sorted(path for folder in folders for path in folder.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).digest()


_CODE = _digest_of_the_code()  # as it is loaded, since an upgrade may come under a running server
