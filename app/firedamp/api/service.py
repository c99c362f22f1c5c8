"""What the routes share, and the steps that every answer goes through."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, NamedTuple

from fastapi import Depends, Request

from firedamp.api.access import Access
from firedamp.api.audit import AuditLog
from firedamp.api.jobs import Jobs
from firedamp.api.metrics import Metrics
from firedamp.settings import Settings
from firedamp.store.registry import ModelRegistry, Served
from firedamp.store.versions import Store
from firedamp.workflows.question import Question
from firedamp_models.assessments import Assessment, Decision
from firedamp_models.domain.fields import Task
from firedamp_models.messages import LANGUAGES, FiredampError, Language, in_plain_words

CALLER = "firedamp.caller"


class Caller(NamedTuple):
    """What the middleware learned of a request; kept in its scope."""

    request_id: str
    language: Language
    trusted: bool  # may see trained models

    def speaking(self, asked: Language | None) -> Language:
        if asked and self.language not in LANGUAGES:
            return in_plain_words(asked)
        return asked or self.language


class Service:
    def __init__(self, settings: Settings) -> None:
        self.registry = ModelRegistry(Store(settings.models))
        self.access, self.metrics = Access(settings), Metrics()
        self.audit = AuditLog(settings.audit_log) if settings.audit_log else None
        self.run = Jobs().run

    def served(self, caller: Caller, task: Task | None, name: str) -> Served:
        self.registry.refresh()
        # Decided first, so that a stranger does not learn which names exist.
        if not caller.trusted and not self.registry.is_demo(task, name):
            self.require_trust(caller)
        return self.registry.get(task, name)

    def require_trust(self, caller: Caller) -> None:
        if not caller.trusted and self.registry.holds_trained:
            raise FiredampError("local_only")

    def record(
        self,
        question: Question,
        assessment: Assessment,
        request_ids: Any,
        ids: Any,
        results: Callable[[], Sequence[bytes | None]],
    ) -> None:
        """Audit and count decisions before they are sent. None among `results` is no answer."""
        if isinstance(assessment, Decision):
            if self.audit:
                self.audit.append(assessment, request_ids, ids, results())
            self.metrics.count(assessment, question.served.name)


async def _service(request: Request) -> Service:
    return request.app.state.service


async def _caller(request: Request) -> Caller:
    return request.scope[CALLER]


TheService = Annotated[Service, Depends(_service)]
TheCaller = Annotated[Caller, Depends(_caller)]
