"""A job's process. It reads, trains, compares and stores, and never activates."""

import logging
import os
import pickle
import signal
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from threading import Thread
from typing import Any

from firedamp import input_limits
from firedamp.logs import ensure_logging
from firedamp.questions.options import reading_options
from firedamp.record.location import Location
from firedamp.record.record import Record
from firedamp.record.training_ledgers import TrainingLedgers
from firedamp.store.recorded import NO_RECORD, RecordView
from firedamp.store.versions import Store, writing_the_store
from firedamp.training_jobs.job import Job, JobFolder, Request, Step
from firedamp_models.messages import FiredampError, Language

# The progress at which each step begins. Fitting takes nearly all of the time.
BEGINS_AT: dict[Step, float] = {"reading": 0.02, "fitting": 0.05, "comparing": 0.9, "storing": 0.95}
log = logging.getLogger("firedamp")


class Training:
    def __init__(self, folder: JobFolder, job: Job, request: Request) -> None:
        self._folder, self._job, self._request = folder, job, request

    def run(self) -> None:
        try:
            self._train()
            self._folder.write(replace(self._job, progress=1.0).ended("succeeded"))
        except FiredampError as error:
            self._folder.write(self._job.failed(error))
        except MemoryError:
            self._folder.write(self._job.failed(FiredampError("out_of_memory")))
        except Exception:
            log.exception("training failed", extra={"details": {"job": self._job.id}})
            self._folder.write(self._job.failed(FiredampError("training_crashed")))

    def _train(self) -> None:
        self._begin("reading")
        # These take seconds to load, and so come after the job has said that it runs.
        from firedamp.tables.read.training_data import Choices, TrainingData
        from firedamp.workflows.comparison import beside_the_active
        from firedamp.workflows.train import limits_for, train_version
        from firedamp_training import config as c

        task, name, root, options, *_ = self._request
        store, (source, recorded) = Store(root), self._inputs()
        history, ledgers = store.history(task, name), source.read()
        input_limits.check_rows(sum(ledger.rows for ledger in ledgers))
        chosen = (options[key] for key in ("target", "factors", "group", "where", "sampling"))
        data = TrainingData(ledgers, task, Choices(*chosen), limits_for(store, name))
        data.notes += source.notes
        read_log = data.read_log
        self._job = self._job.saying(lambda lang: {"reading": [m.text(lang) for m in read_log]})

        self._begin("fitting")
        budget = c.SearchBudget(options["population"], options["iterations"])
        config = c.TrainingConfig(c.Method(options["method"]), budget, options["seed"])
        validation = c.CrossValidationConfig(options["folds"], options["repeats"])
        trained = train_version(data, config, validation, history, recorded, self._fitted)

        self._begin("comparing")
        active = history.active_model()
        comparison = active and beside_the_active(trained, active, source.read)

        self._begin("storing")
        with writing_the_store():
            objections = history.add_inactive(trained.model, trained.reports)

        def result(language: Language) -> dict[str, Any]:
            warnings = [*data.depth_warnings, *trained.warnings, *trained.evaluation.doubts]
            return {
                "summary": trained.evaluation.summary.text(language),
                "comparison": comparison and comparison.as_json(language),
                "warnings": [each.as_json(language) for each in warnings],
                "objections": [each.as_json(language) for each in objections],
            }

        self._job = replace(self._job.saying(result), version=trained.model.card.version)

    def _inputs(self) -> tuple[TrainingLedgers, RecordView]:
        """The report's profiles obey the record, as the served model's will. Uploads are trained
        on even while it cannot be read."""
        request = self._request
        source = TrainingLedgers(request.files, reading_options(request.options))
        try:
            with closing(Record(Location(request.record))) as record:
                source, evidence = source.with_answers(record.latest()[1]), record.evidence()
                limits = record.listed_limits()
        except FiredampError:
            if request.options["from_record"]:
                raise
            return source, NO_RECORD.outdated
        if request.options["from_record"]:
            source = source.with_points_of(evidence)
        return source, RecordView(evidence, limits=limits)

    def _begin(self, step: Step) -> None:
        self._job = self._folder.write(replace(self._job, step=step, progress=BEGINS_AT[step]))

    def _fitted(self, done: int, total: int) -> None:
        first, last = BEGINS_AT["fitting"], BEGINS_AT["comparing"]
        progress = round(first + (last - first) * done / total, 3)
        self._job = self._folder.write(replace(self._job, progress=progress))


def _end_with_the_server() -> None:
    os.read(sys.stdin.fileno(), 1)  # nothing more is sent, so this returns when the pipe closes
    os._exit(1)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C at the server reaches this process too
    ensure_logging()
    log.setLevel(logging.WARNING)  # the models that it loads are not going into service
    folder = JobFolder(Path(sys.argv[1]))
    request = pickle.load(sys.stdin.buffer)  # from the server that started this process
    Thread(target=_end_with_the_server, daemon=True).start()
    if job := folder.read():
        Training(folder, job, request).run()
    os._exit(0)  # the next job may start now, and unloading the libraries would take a second


if __name__ == "__main__":
    main()
