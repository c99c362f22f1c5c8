"""Starting a job's process, holding it to its limits, and stopping it.

The worker that starts a job supervises it from a thread, and holds the job's lock meanwhile. So any
worker can tell a running job from one whose server has died.
"""

import logging
import os
import pickle
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, NamedTuple

from firedamp.files import make_folder
from firedamp.input_limits import MIB
from firedamp.store.versions import writing_the_store
from firedamp.training_jobs.job import Job, JobFolder, Request, now
from firedamp_models.messages import FiredampError

if TYPE_CHECKING:
    from filelock import BaseFileLock
    from psutil import Popen

JOBS_KEPT = 20
WATCH_SECONDS, STOP_SECONDS, TURN_SECONDS = 0.05, 10.0, 10.0
NICENESS = 10  # a tenth of a core that serving wants too; at 19, a busy server would starve it
WORKER = ("-P", "-m", "firedamp.training_jobs.worker")  # -P: import nothing from this folder
# One core, and no further processes, so that the limits hold for all of the work.
ONE_CORE = dict.fromkeys(("LOKY_MAX_CPU_COUNT", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
log = logging.getLogger("firedamp")


class JobLimits(NamedTuple):
    seconds: float
    memory_mib: int


class TrainingJobs:
    """Every method may wait for the disk, so a server calls them from threads."""

    def __init__(self, store: Path, limits: JobLimits) -> None:
        self._root, self._limits = store / ".jobs", limits

    def start(self, request: Request, by: str) -> Job:
        with writing_the_store():
            make_folder(self._root)
            with _lock(self._root / "lock").acquire(TURN_SECONDS):
                self._require_idle()
                ids = self._ids()
                for old in ids[JOBS_KEPT - 1 :]:
                    shutil.rmtree(self._folder(old).path, ignore_errors=True)
                job = Job(max(ids, default=0) + 1, request.task.value, request.name, by, now())
                (folder := self._folder(job.id)).path.mkdir()
                (lock := _lock(folder.lock_file)).acquire()
                folder.write(job)
        Thread(target=self._supervise, args=(folder, job, request, lock), daemon=True).start()
        return job

    def _require_idle(self) -> None:
        for job in filter(None, map(self._current, self._ids()[:1])):
            if job.status == "running":
                raise FiredampError("training_running", job=job.id)

    def recent(self) -> list[Job]:
        """The newest first."""
        return list(filter(None, map(self._current, self._ids())))

    def get(self, asked: str) -> Job:
        found = (self._current(each) for each in self._ids() if str(each) == asked)
        if not (job := next(found, None)):
            raise FiredampError("unknown_job", job=asked)
        return job

    def stop(self, asked: str) -> Job:
        """It waits until the process has ended. A job that had ended stays as it was."""
        job, deadline = self.get(asked), time.monotonic() + STOP_SECONDS
        if job.status == "running":
            with writing_the_store():
                self._folder(job.id).ask_to_stop()
        while job.status == "running" and time.monotonic() < deadline:
            time.sleep(WATCH_SECONDS)
            job = self.get(asked)
        return job

    def _ids(self) -> list[int]:
        names = (path.name for path in self._root.glob("*"))
        return sorted((int(n) for n in names if n.isascii() and n.isdigit()), reverse=True)

    def _folder(self, job_id: int) -> JobFolder:
        return JobFolder(self._root / str(job_id))

    def _current(self, job_id: int) -> Job | None:
        folder = self._folder(job_id)
        if not (job := folder.read()) or job.status != "running":
            return job
        # A lock that is held raises TimeoutError. Once it is free, the job may just have ended.
        with suppress(OSError), _lock(folder.lock_file).acquire(blocking=False):
            if (job := folder.read()) and job.status == "running":
                job = job.failed(FiredampError("training_interrupted"))
                folder.write(job)
        return job

    def _supervise(
        self, folder: JobFolder, job: Job, request: Request, lock: "BaseFileLock"
    ) -> None:
        try:
            with _started(folder, request) as process:
                broken_limit = self._watch(process, folder)
            job = folder.read() or job
            if job.status == "running" and folder.is_asked_to_stop:
                job = folder.write(job.ended("stopped"))
            elif job.status == "running":
                job = folder.write(
                    job.failed(broken_limit or FiredampError("training_interrupted"))
                )
            details = {"job": job.id, "status": job.status, "version": job.version}
            log.info("training ended", extra={"details": details})
        except Exception:
            log.exception("training failed", extra={"details": {"job": job.id}})
        finally:
            lock.release()

    def _watch(self, process: "Popen", folder: JobFolder) -> FiredampError | None:
        """Until it ends, or must be ended. Returns the limit that it broke, if any."""
        import psutil

        seconds, memory_mib = self._limits
        deadline = time.monotonic() + seconds
        while process.poll() is None and not folder.is_asked_to_stop:
            if time.monotonic() > deadline:
                return FiredampError("training_timed_out", seconds=seconds)
            with suppress(psutil.NoSuchProcess):
                if process.memory_info().rss > memory_mib * MIB:
                    return FiredampError("training_out_of_memory", most=memory_mib)
            time.sleep(WATCH_SECONDS)
        return None


@contextmanager
def _started(folder: JobFolder, request: Request) -> Iterator["Popen"]:
    """Its input stays open, and it ends itself when that closes: so it never outlives a server."""
    import psutil

    command = [sys.executable, *WORKER, str(folder.path)]
    process = psutil.Popen(command, stdin=subprocess.PIPE, env=os.environ | ONE_CORE)
    try:
        with suppress(psutil.Error):
            process.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", NICENESS))  # on Windows
        with suppress(OSError):  # so that Linux, when memory runs out, kills it and not the server
            Path(f"/proc/{process.pid}/oom_score_adj").write_text("1000")
        with suppress(OSError):  # it has died, which is seen next
            pickle.dump(request, process.stdin)
            process.stdin.flush()
        request.files.clear()  # or the server would hold the uploads until the job ends
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            process.kill()
        process.wait()
        with suppress(OSError):
            process.stdin.close()


def _lock(path: Path) -> "BaseFileLock":
    from filelock import FileLock  # a server that only predicts has no use for it

    return FileLock(path, thread_local=False)
