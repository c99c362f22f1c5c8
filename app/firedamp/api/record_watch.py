"""Keeps a worker's models informed of the record, from a thread, so that no prediction waits.

Each look at the record vouches for the view for a few seconds. If looks fail, hang or fall behind,
that runs out, and trained models stop clearing: the record may hold danger that they lack.
"""

import logging
import math
import time
import weakref
from threading import Event, Lock, Thread
from typing import TYPE_CHECKING

from firedamp.api.record_service import RecordService
from firedamp.record.evidence import Evidence
from firedamp.record.listed_limits import ListedLimits
from firedamp.store.recorded import NO_RECORD, RecordView
from firedamp.store.registry import ModelRegistry
from firedamp_models.messages import FiredampError

if TYPE_CHECKING:
    from firedamp.record.record import Record
    from firedamp.record.snapshot import Head, Snapshot

LOOK_SECONDS, CURRENT_SECONDS = 0.1, 5.0
RETRY_SECONDS = 1.0
log = logging.getLogger("firedamp")


class RecordWatch:
    def __init__(self, record: RecordService, registry: ModelRegistry) -> None:
        self._record, self._registry = record, registry
        self._head: Head | None = None  # of the view
        self._turn, self._has_looked, self._fault = Lock(), Event(), ""
        registry.record = NO_RECORD.outdated
        Thread(target=_keep_looking, args=(weakref.ref(self),), daemon=True).start()
        self._has_looked.wait(CURRENT_SECONDS)  # so that a server's first answers may clear

    def look(self) -> bool:
        """From a thread. Afterwards, every answer obeys what the record held when this began."""
        if not self._turn.acquire(timeout=CURRENT_SECONDS):
            return False  # and by now the view is no longer current
        try:
            if self._record.is_there:
                if not self._record.is_open:  # it has just been made, and opening takes a while
                    self._registry.record = self._registry.record.outdated
                self._record.do(self._read)
            else:
                self._registry.record = RecordView(None, time.monotonic() + CURRENT_SECONDS)
            self._fault = ""
        except Exception as error:
            self._registry.record = self._registry.record.outdated
            if self._fault != repr(error) and not isinstance(error, FiredampError):
                log.exception("the record was not followed")
            self._fault = repr(error)
        finally:
            self._turn.release()
            self._has_looked.set()
        return not self._fault

    def _read(self, record: "Record") -> None:
        registry, current_until = self._registry, time.monotonic() + CURRENT_SECONDS
        if not record.database.exists():
            registry.record, self._head = RecordView(None, current_until), None
            return
        with record.snapshot() as snapshot:
            recorded, limits = registry.record.recorded, registry.record.limits
            if self._has_new_evidence(snapshot):
                registry.record = registry.record._replace(
                    current_until=-math.inf, limits_current_until=registry.record.current_until
                )
                places = record.configuration_of(snapshot).places
                limits = ListedLimits.of(snapshot, places)
                registry.record = RecordView(recorded, -math.inf, limits, current_until)
                recorded = Evidence.of(snapshot, places)
        if recorded:
            registry.prepare(recorded)
        registry.record, self._head = RecordView(recorded, current_until, limits), snapshot.head

    def _has_new_evidence(self, snapshot: "Snapshot") -> bool:
        if self._head is None or not snapshot.follows(self._head):
            return True
        return snapshot.has_new_evidence(self._head)


def _keep_looking(reference: "weakref.ref[RecordWatch]") -> None:
    """For as long as the service is in use."""
    while watch := reference():
        pause = LOOK_SECONDS if watch.look() else RETRY_SECONDS
        del watch
        time.sleep(pause)
