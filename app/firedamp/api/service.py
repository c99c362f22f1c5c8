"""What the routes share, and the steps that every answer goes through."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from starlette.requests import Request

from firedamp.api.access import Access
from firedamp.api.audit import AuditLog
from firedamp.api.inputs import unknown_field
from firedamp.api.metrics import Metrics
from firedamp.settings import Settings
from firedamp.shelf import Served, Shelf
from firedamp.store import DEFAULT_NAME, Store
from firedamp_models.assessment import Assessment
from firedamp_models.fields import Task
from firedamp_models.messages import Fault, FiredampError, Language, Message

TRUTHS = {"true": True, "1": True, "false": False, "0": False}
QUERY_KEYS = ("model", "explain", "format", "sheet", "rename", "unit", "ignore", "encoding", "lang")


class Caller(NamedTuple):
    """What the gate learned of a request; kept in its scope."""

    request_id: str
    language: Language
    trusted: bool  # may see trained models


class Question(NamedTuple):
    """What is asked, apart from the rows."""

    served: Served
    predicting: bool  # or imputing
    language: Language
    explained: bool


def caller_of(request: Request) -> Caller:
    return request.scope["firedamp.caller"]


def choice(request: Request, name: str, choices: tuple[str, ...]) -> str | None:
    value = request.query_params.get(name) if request.scope["query_string"] else None
    if value is not None and value.lower() not in choices:
        fault = Fault(name, Message("must_be_one_of", choices=choices))
        raise FiredampError("invalid_input", [fault])
    return value and value.lower()


class Service:
    def __init__(self, settings: Settings) -> None:
        self.shelf = Shelf(Store(settings.models))
        self.access, self.metrics = Access(settings), Metrics()
        self.audit = AuditLog(settings.audit_log) if settings.audit_log else None

    def served(self, request: Request, task: Task) -> Served:
        name = DEFAULT_NAME
        if request.scope["query_string"]:
            name = request.query_params.get("model", name)
            # A misspelt `model` would silently be answered by another seam's model.
            if unknown := [key for key in request.query_params if key not in QUERY_KEYS]:
                raise FiredampError("invalid_input", [unknown_field(unknown[0], QUERY_KEYS)])
        self.shelf.refresh()
        slot = self.shelf.slots.get((task, name))
        is_demo = slot and slot.model and slot.model.card["demo"]
        # Decided first, so that a stranger does not learn which names exist.
        if not caller_of(request).trusted and not is_demo and self.shelf.holds_trained:
            raise FiredampError("local_only")
        return self.shelf.get(task, name)

    def question(self, request: Request, task: Task, predicting: bool) -> Question:
        served = self.served(request, task)
        explained = TRUTHS[choice(request, "explain", tuple(TRUTHS)) or "false"]
        return Question(served, predicting, caller_of(request).language, explained)

    def account_for(
        self,
        assessment: Assessment,
        request_ids: Iterable[str],
        ids: Iterable[object],
        results: Iterable[dict[str, Any]],
    ) -> None:
        """Record predictions before they are sent. `results` is read only for an audit log."""
        if self.audit:
            self.audit.append(assessment, request_ids, ids, results)
        self.metrics.count(assessment)
