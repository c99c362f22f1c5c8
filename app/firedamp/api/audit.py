"""The audit log: a JSON line for each answered row, written before the reply is sent."""

import logging
import os
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from firedamp.results import as_list
from firedamp_models.assessment import Assessment
from firedamp_models.messages import FiredampError

FORMAT_VERSION = 1
LINES_PER_WRITE = 1000
log = logging.getLogger("firedamp")


class AuditLog:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._maybe_torn = True  # by a crash before this start, or by a failed write
        self._lock: AbstractContextManager[object] = nullcontext()
        if os.name == "nt":  # where appends from several workers are not atomic
            from filelock import FileLock

            self._lock = FileLock(f"{path}.lock")

    def append(
        self,
        assessment: Assessment,
        request_ids: Iterable[str],
        ids: Iterable[object],
        results: Iterable[dict[str, Any]],
    ) -> None:
        model, readings = assessment.model, assessment.readings
        shared = {"format": FORMAT_VERSION, "time": datetime.now(UTC), "task": model.task}
        shared |= {"model": model.identity, "limits": assessment.limits}
        values = {name: as_list(column) for name, column in readings.values.items()}
        worst = {name: as_list(column) for name, column in readings.worst.items()}

        def line(row: int, request_id: str, row_id: object, result: dict[str, Any]) -> bytes:
            inputs = {name: cells[row] for name, cells in values.items() if cells[row] is not None}
            record = shared | {"request_id": request_id, "id": row_id, "inputs": inputs}
            # What the rules read of a range or a bad cell.
            if heeded := {n: c[row] for n, c in worst.items() if c[row] != values[n][row]}:
                record["heeded"] = heeded
            return orjson.dumps(record | {"result": result}, option=orjson.OPT_APPEND_NEWLINE)

        rows = enumerate(zip(request_ids, ids, results, strict=False))
        lines = (line(row, *parts) for row, parts in rows if list(parts[2]) != ["error"])
        try:
            while block := b"".join(islice(lines, LINES_PER_WRITE)):
                self._write(block)
        except OSError as error:
            self._maybe_torn = True
            log.error("audit log not written", extra={"details": {"cause": ascii(error)}})
            raise FiredampError("audit_failed") from error

    def _write(self, block: bytes) -> None:
        # Opened anew, so that the file can be rotated; unbuffered, so that a kill loses nothing.
        with self._lock, self.path.open("a+b", buffering=0) as file:
            if self._maybe_torn and os.fstat(file.fileno()).st_size:
                file.seek(-1, os.SEEK_END)
                block = block if file.read(1) == b"\n" else b"\n" + block
            if file.write(block) != len(block):
                raise OSError("the disk is full")
            self._maybe_torn = False
