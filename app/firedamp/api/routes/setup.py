"""What this caller can ask for now, and what each question's form holds."""

import hashlib
from dataclasses import dataclass
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from firedamp.api import schemas
from firedamp.api.errors import json_response
from firedamp.api.page_shapes import SETUP
from firedamp.api.queries import NoQuery
from firedamp.api.service import Caller, Service, TheCaller, TheService
from firedamp.store.registry import Served
from firedamp.store.versions import DEFAULT_NAME
from firedamp.workflows.check import MOST_VERSIONS
from firedamp.workflows.question import Question
from firedamp.workflows.typed import FACE_FIELDS, rule_fields
from firedamp_models.assessments import ASSESSMENTS
from firedamp_models.assessments.ground import placing_factors
from firedamp_models.domain.fields import Task
from firedamp_models.messages import FiredampError, Language, Message

router = APIRouter(tags=["models"])
RELEASE = version("firedamp")


@dataclass(frozen=True)
class Input:
    name: str
    kind: str
    group: str
    range: tuple[float, ...] | None = None
    levels: tuple[str, ...] | None = None


@router.get("/setup", openapi_extra=schemas.replying(SETUP))
async def what_can_be_asked(
    _: Annotated[NoQuery, Query()], service: TheService, caller: TheCaller
) -> Response:
    """`names` serve sections and faces. `stamp` changes whenever an answer might."""
    service.registry.refresh()
    served, refusals = _served(service, caller)
    if not served:
        raise refusals[0]
    state = [(key, each.model and each.model.identity, each.limits) for key, each in served.items()]
    offers = [
        _offer(service, task, each, caller.language)
        for (task, _), each in served.items()
        if task and (each.model or task is Task.OUTBURST)  # the rules estimate nothing
    ]
    faults = [fault.message for fault in service.registry.faults()]
    if not caller.trusted:  # a fault may name models and paths
        withheld = [refusal.message for refusal in refusals if refusal.code == "local_only"]
        faults = withheld[:1] or [Message("fault_hidden")] * bool(faults)
    return json_response({
        "stamp": hashlib.sha256(repr((RELEASE, state)).encode()).hexdigest()[:16],
        "offers": offers,
        "names": [name for task, name in served if task is None],
        "faults": [fault.text(caller.language) for fault in faults],
    })  # fmt: skip


def _served(
    service: Service, caller: Caller
) -> tuple[dict[tuple[Task | None, str], Served], list[FiredampError]]:
    """Every task under every name, as far as the routes themselves would answer."""
    served, refusals = {}, []
    for task in (*Task, None):
        for name in (DEFAULT_NAME, *sorted(service.registry.names - {DEFAULT_NAME})):
            try:
                served[task, name] = service.served(caller, task, name)
            except FiredampError as refusal:
                refusals.append(refusal)
    return served, refusals


def _offer(service: Service, task: Task, served: Served, language: Language) -> dict[str, Any]:
    model = served.model
    factors = model.card.factors if model else ()
    inputs = [Input(each.name, each.kind, "model", each.range, each.levels) for each in factors]
    inputs += [
        Input(field.name, field.kind, "face" if field in FACE_FIELDS else "rules")
        for field in rule_fields(Question(ASSESSMENTS[task], served))
    ]
    caveats = [*model.caveats] if model else ["no_model"]
    return {
        "task": task,
        "name": served.name,
        "model": model and model.identity,
        "caveats": [Message(code).text(language) for code in caveats],
        "inputs": inputs,
        "places": [served.factor_names[at] for at in placing_factors(model)] if model else [],
        "versions": _latest_versions(service, task, served.name),
    }


def _latest_versions(service: Service, task: Task, name: str) -> list[str]:
    """As many as one check can take beside the active one."""
    try:
        return service.registry.store.history(task, name).versions()[::-1][: MOST_VERSIONS - 1]
    except (OSError, FiredampError):  # an unreadable store, or a name that only limits can have
        return []
