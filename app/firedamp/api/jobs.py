"""Bulk work, in threads, so that health checks and single requests are not held up.

Large jobs take turns, which bounds memory. A small one never waits for them. A job whose client
has left is stopped.
"""

import asyncio
import time
from collections.abc import Callable
from threading import Event, Semaphore
from typing import TypeVar

from anyio import CapacityLimiter, to_thread

from firedamp.api.bodies import BODY
from firedamp_models.messages import FiredampError
from firedamp_models.work import SUPERVISOR, Abandoned, Supervisor

SMALL_SECONDS = 0.5  # of work, expected or already done
SMALL_AT_ONCE, LARGE_WAITING, THREADS = 4, 32, 64
SECONDS_PER_BYTE = 2e-7
Result = TypeVar("Result")


class Jobs:
    def __init__(self) -> None:
        self.small, self.large = Semaphore(SMALL_AT_ONCE), Semaphore(1)
        self.queue = Semaphore(LARGE_WAITING)
        self._threads = CapacityLimiter(THREADS)

    async def run(self, work: Callable[[], Result]) -> Result:
        """The request's body must have been read."""
        body, job = BODY.get(), _Job(self)

        async def watch() -> None:
            await body.until_disconnect()
            job.abandoned.set()

        watcher = asyncio.create_task(watch())
        try:
            seconds = SECONDS_PER_BYTE * body.received
            return await to_thread.run_sync(job.run, work, seconds, limiter=self._threads)
        finally:
            watcher.cancel()


class _Job(Supervisor):
    def __init__(self, jobs: Jobs) -> None:
        self._jobs, self.abandoned = jobs, Event()
        self._lane: Semaphore | None = None
        self._started = 0.0

    def run(self, work: Callable[[], Result], seconds: float) -> Result:
        SUPERVISOR.set(self)
        self._started = time.thread_time()
        try:
            self.expect(seconds)
            if self._lane is None:
                self._enter(self._jobs.small)
            return work()
        finally:
            self._leave()

    def expect(self, seconds: float) -> None:
        if self.abandoned.is_set():
            raise Abandoned
        if seconds > SMALL_SECONDS and self._lane is not self._jobs.large:
            self._leave()
            if not self._jobs.queue.acquire(blocking=False):
                raise FiredampError("busy")
            try:
                self._enter(self._jobs.large)
            finally:
                self._jobs.queue.release()

    def checkpoint(self) -> None:
        self.expect(time.thread_time() - self._started)

    def _enter(self, lane: Semaphore) -> None:
        while not lane.acquire(timeout=0.1):
            if self.abandoned.is_set():
                raise Abandoned
        self._lane = lane

    def _leave(self) -> None:
        if self._lane:
            self._lane.release()
        self._lane = None
