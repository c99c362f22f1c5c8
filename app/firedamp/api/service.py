"""What the routes share, and the steps that every answer goes through."""

import asyncio
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from anyio import to_thread

from firedamp.api.access import Access
from firedamp.api.audit import AuditLog
from firedamp.api.jobs import Jobs
from firedamp.api.metrics import Metrics
from firedamp.api.record_service import RecordService
from firedamp.api.record_watch import LOOK_SECONDS, RecordWatch
from firedamp.questions.question import ModelUse, Question
from firedamp.questions.run import Lines, Run, serve
from firedamp.settings import Settings
from firedamp.store.registry import ModelRegistry, Served
from firedamp.store.versions import Store
from firedamp.training_jobs.supervisor import JobLimits, TrainingJobs
from firedamp_models.assessments.answer import Answer
from firedamp_models.domain.fields import Task
from firedamp_models.messages import LANGUAGES, FiredampError, Language, in_plain_words

CALLER = "firedamp.caller"


class Caller(NamedTuple):
    """What the middleware learned of a request; kept in its scope."""

    request_id: str
    language: Language
    trusted: bool  # may see trained models

    def speaking(self, asked: Language | None) -> Self:
        if asked and self.language not in LANGUAGES:
            asked = in_plain_words(asked)
        return self._replace(language=asked or self.language)


class Service:
    def __init__(self, settings: Settings) -> None:
        self.registry = ModelRegistry(Store(settings.models))
        self.access, self.metrics = Access(settings), Metrics()
        self.audit = AuditLog(settings.audit_log) if settings.audit_log else None
        self.in_thread, self.record = Jobs().run, RecordService(settings)
        self.watch, self._is_alone = RecordWatch(self.record, self.registry), settings.workers == 1
        limits = JobLimits(settings.training_seconds, settings.training_memory_mib)
        self.training = TrainingJobs(self.registry.store.root.absolute(), limits)

    def start(self, question: Question, caller: Caller, query: Mapping[str, Any]) -> Run:
        name, version = query["model"], query.get("version")
        by_demo = not (version or question.model_use is ModelUse.ADVISES)
        self._admit(caller, question.task if by_demo else None, name)
        served = serve(question, self.registry, name, version)
        return Run(question, served, caller.language, query, self.registry, self._record)

    async def with_answers(self, run: Run, caller: Caller) -> Run:
        """With what users have settled in the record, which is none of a stranger's business."""
        return (await self.record.glance()).applied_to(run) if caller.trusted else run

    async def follow_the_record(self) -> None:
        """Before a change is acknowledged, so that the next prediction obeys it. Other workers
        get the time to see it too."""
        others = asyncio.sleep(0 if self._is_alone else 3 * LOOK_SECONDS)
        await asyncio.gather(to_thread.run_sync(self.watch.look), others)

    def served(
        self, caller: Caller, task: Task | None, name: str, version: str | None = None
    ) -> Served:
        self._admit(caller, None if version else task, name)
        if task and version:
            return self.registry.version(task, name, version)
        return self.registry.get(task, name)

    def _admit(self, caller: Caller, task: Task | None, name: str) -> None:
        """Decided first, so that a stranger does not learn which names exist."""
        self.registry.refresh()
        if not caller.trusted and not self.registry.is_demo(task, name):
            self.require_trust(caller)

    def require_trust(self, caller: Caller) -> None:
        if not caller.trusted and self.registry.holds_trained:
            raise FiredampError("local_only")

    def _record(self, run: Run, answer: Answer, request_ids: Any, ids: Any, lines: Lines) -> None:
        subject = answer.assessment.name or run.question.subject
        if self.audit:
            written = lines()
            for rows, own in answer.shares:  # a line has the limits that its result was held to
                kept = (
                    [
                        line if is_own else None
                        for line, is_own in zip(written, rows.tolist(), strict=True)
                    ]
                    if answer.stricter
                    else written
                )
                self.audit.append(subject, own, request_ids, ids, kept)
        self.metrics.count(subject, run.served.name, answer)
