"""The audit log: a JSON line for each answered row, on disk before the reply is sent."""

import logging
import os
import shutil
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from datetime import UTC, datetime
from io import FileIO
from itertools import compress, islice
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from firedamp.files import open_audit_log, sync_folder
from firedamp.results.replies import json_rows
from firedamp_models.assessments import Assessment
from firedamp_models.assessments.outputs import Each, Sparse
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
        self, assessment: Assessment, request_ids: Any, ids: Any, results: Sequence[bytes | None]
    ) -> None:
        readings = assessment.readings
        line = {
            "format": FORMAT_VERSION,
            "time": datetime.now(UTC),
            "task": assessment.name,
            "model": assessment.identity,
            "limits": asdict(assessment.limits),
            "request_id": request_ids,
            "id": ids,
            "inputs": assessment.inputs,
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


def _worst_cases(readings: Readings) -> Sparse:
    """What the rules read of a range or a bad cell."""
    differ = [
        ~np.isnan(worst) & (worst != readings.values[n]) for n, worst in readings.worst.items()
    ]
    return Sparse(dict(readings.worst), differ)
