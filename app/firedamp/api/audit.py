"""The audit log: a JSON line for each answered row, on disk before the reply is sent."""

import logging
import os
import shutil
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from functools import lru_cache
from io import FileIO
from itertools import compress, islice
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from firedamp.files import open_audit_log, sync_folder
from firedamp.results.replies import json_rows
from firedamp_models.assessments.answer import Answer
from firedamp_models.assessments.outputs import Each, Sparse
from firedamp_models.domain.limits import Limits, Scope
from firedamp_models.domain.readings import Readings
from firedamp_models.messages import FiredampError, quoted

FORMAT_VERSION = 1
LINES_PER_WRITE = 1000
ROOM_TO_RECOVER = 2**20
log = logging.getLogger("firedamp")


class AuditLog:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._maybe_torn = True  # by a crash before this start, or by a failed write
        self._failed, self._inode = False, -1
        self._lock: AbstractContextManager[object] = nullcontext()
        if os.name == "nt":  # where appends from several workers are not atomic
            from filelock import FileLock

            self._lock = FileLock(f"{path}.lock")

    def append(
        self, task: str, answer: Answer, request_ids: Any, ids: Any, results: Sequence[bytes | None]
    ) -> None:
        readings = (
            answer.assessment.readings if answer.assessment.is_by_row else Readings(answer.count)
        )
        line = {
            "format": FORMAT_VERSION,
            "time": datetime.now(UTC),
            "task": task,
            "model": answer.identity,
            "limits": _limits_used(answer.limits, at_face=task.startswith("face")),
            "request_id": request_ids,
            "id": ids,
            "inputs": answer.audited_inputs,
            "result": Each([orjson.Fragment(result or b"null") for result in results]),
            "heeded": (worst := _worst_cases(readings)),
        }
        masks = [readings.every_row] * (len(line) - 1)
        masks.append(np.any([readings.no_row, *worst.masks], axis=0))
        every = json_rows(Sparse(line, masks), readings.rows, "en")
        lines = (line + b"\n" for line in compress(every, results))
        try:
            # Opened anew, so that the file can be rotated.
            with self._lock, open_audit_log(self.path) as file:
                before = os.fstat(file.fileno())
                while block := b"".join(islice(lines, LINES_PER_WRITE)):
                    self._write(file, block)
                self._sync(file, before)
        except (OSError, FiredampError) as error:
            self._note_failure(error)
            raise FiredampError("audit_failed") from error
        self._failed = False

    def is_writable(self) -> bool:
        try:
            open_audit_log(self.path).close()
            return not self._failed or shutil.disk_usage(self.path).free > ROOM_TO_RECOVER
        except (OSError, FiredampError) as error:
            if not self._failed:
                self._note_failure(error)
            return False

    def _note_failure(self, error: Exception) -> None:
        """The path goes to the service's log, as a reply may go to a stranger."""
        self._maybe_torn = self._failed = True
        details = {"path": quoted(str(self.path)), "cause": quoted(str(error))}
        log.error("audit log not written", extra={"details": details})

    def _write(self, file: FileIO, block: bytes) -> None:
        if self._maybe_torn and os.fstat(file.fileno()).st_size:
            file.seek(-1, os.SEEK_END)
            block = block if file.read(1) == b"\n" else b"\n" + block
        if file.write(block) != len(block):
            raise OSError("the disk is full")
        self._maybe_torn = False

    def _sync(self, file: FileIO, before: os.stat_result) -> None:
        """Requests that arrive meanwhile form the next group, and share its one sync."""
        os.fsync(file.fileno())
        if before.st_ino != self._inode or not before.st_size:  # a new file may reuse an inode
            sync_folder(self.path.resolve().parent)
            self._inode = before.st_ino


@lru_cache(maxsize=64)
def _limits_used(limits: Limits, *, at_face: bool) -> dict[str, object]:
    scopes = () if at_face else (Scope.REGIONAL, Scope.FACE)
    return {**limits.within(*scopes), "source": limits.source}


def _worst_cases(readings: Readings) -> Sparse:
    """What the rules read of a range or a bad cell."""
    differ = [
        ~np.isnan(worst) & (worst != readings.values[n]) for n, worst in readings.worst.items()
    ]
    return Sparse(dict(readings.worst), differ)
