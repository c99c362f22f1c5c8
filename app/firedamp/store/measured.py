"""The measurements of stored versions. What was measured stays true whichever version is active."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

from firedamp_models import artifact
from firedamp_models.artifact.model import Model
from firedamp_models.domain.fields import Task
from firedamp_models.domain.measurements import Measurements
from firedamp_models.messages import FiredampError

Stamp: TypeAlias = tuple[int, int] | None


class Measured(NamedTuple):
    lists: tuple[Measurements, ...] = ()  # the same objects for as long as the files are the same
    is_whole: bool = True  # every version could be read


def measured_beyond(known: Measurements | None, task: Task, folders: Sequence[Path]) -> Measured:
    """What the versions in these folders add to `known`."""
    lists = []
    for path in (folder / artifact.MODEL_FILE for folder in folders):
        with suppress(FiredampError):
            lists.append(_measurements_in(path, task, stamp_of(path)))
    return Measured(_additions(known, *lists) if lists else (), len(lists) == len(folders))


def load_model(path: Path, task: Task) -> Model:
    model = artifact.load(path)
    if model.card.task is not task:
        raise FiredampError("damaged_model", path=str(path), cause=f"a {model.card.task} model")
    return model


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


@lru_cache(maxsize=1024)
def _measurements_in(path: Path, task: Task, stamp: Stamp) -> Measurements:
    return load_model(path, task).measurements


@lru_cache(maxsize=256)
def _additions(known: Measurements | None, *lists: Measurements) -> tuple[Measurements, ...]:
    """Each keeps all its names, since two that one ledger uses are two places."""
    seen, added = [known] if known else [], []
    for each in lists:
        if new := each.not_in(Measurements.joined(seen)) if seen else each:
            names = Measurements.of_places({*zip(each.mines, each.seams, strict=True)}, "")
            added.append(Measurements.joined([new, names]) if seen else new)
            seen.append(new)
    return tuple(added)
