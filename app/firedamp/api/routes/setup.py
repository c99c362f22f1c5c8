"""What this caller can ask for now, and what each question's form holds."""

import hashlib
from dataclasses import dataclass
from importlib.metadata import version
from typing import Literal, cast

import numpy as np
from fastapi import Response

from firedamp.api.errors import json_response
from firedamp.api.route import Call, Route
from firedamp.api.service import Caller, Service
from firedamp.questions.check import MOST_VERSIONS
from firedamp.questions.registry import QUESTIONS, question_at
from firedamp.questions.run import Run
from firedamp.questions.typed import FACE_FIELDS, rule_fields
from firedamp.record.columns import RecordKind, record_kinds
from firedamp.store.registry import Served
from firedamp.store.versions import DEFAULT_NAME
from firedamp_models.artifact.card import Identity
from firedamp_models.assessments.base import ROWS
from firedamp_models.domain.fields import Task
from firedamp_models.inference.predictor import Predictor
from firedamp_models.inference.seams import mine_and_seam
from firedamp_models.messages import FiredampError, Message

RELEASE = version("firedamp")


@dataclass(frozen=True)
class Input:
    name: str
    kind: str
    group: Literal["model", "rules", "other_rules", "face"]
    range: tuple[float, ...] | None = None
    levels: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Offer:
    """`places` names the mine's and the seam's inputs; `sampled` has the values seen together."""

    task: Task
    name: str
    model: Identity | None
    caveats: list[str]
    inputs: list[Input]
    places: list[str]
    sampled: list[list[str | None]]
    versions: list[str]


@dataclass(frozen=True)
class Askable:
    route: str
    tables: list[str]
    formats: tuple[str, ...]


@dataclass(frozen=True)
class Setup:
    """`names` are those of the limits. `stamp` changes whenever an answer might."""

    stamp: str
    offers: list[Offer]
    names: list[str]
    faults: list[str]
    questions: list[Askable]
    kinds: list[RecordKind]


async def _setup(call: Call) -> Response:
    service, caller = call.service, call.caller
    service.registry.refresh()
    served, refusals = _served(service, caller)
    if not served:
        raise refusals[0]
    state = [(key, each.model and each.model.identity, each.limits) for key, each in served.items()]
    offers = [
        _offer(service, task, each, caller)
        for (task, _), each in served.items()
        if task and (each.model or task is Task.OUTBURST)  # the rules estimate nothing
    ]
    faults = [fault.message for fault in service.registry.faults()]
    if not caller.trusted:  # a fault may name models and paths
        withheld = [refusal.message for refusal in refusals if refusal.code == "local_only"]
        faults = withheld[:1] or [Message("fault_hidden")] * bool(faults)
    stamp = hashlib.sha256(repr((RELEASE, state)).encode()).hexdigest()[:16]
    names = [name for task, name in served if task is None]
    questions = [Askable(each.path, list(each.inputs), each.formats) for each in QUESTIONS]
    said = [fault.text(caller.language) for fault in faults]
    return json_response(Setup(stamp, offers, names, said, questions, record_kinds()))


ROUTES = [Route("GET", "/setup", _setup, "What this caller can ask.", "page", reply=Setup)]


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


def _offer(service: Service, task: Task, served: Served, caller: Caller) -> Offer:
    model, run = served.model, Run(question_at(f"predict/{task}"), served)
    factors = model.card.factors if model else ()
    inputs = [Input(each.name, each.kind, "model", each.range, each.levels) for each in factors]
    own = run.question.inputs[ROWS].fields
    inputs += [
        Input(
            field.name,
            field.kind,
            "rules" if field in own else "face" if field in FACE_FIELDS else "other_rules",
        )
        for field in rule_fields(run)
    ]
    places = mine_and_seam(model.predictor.factors.each) if model else []
    return Offer(
        task,
        served.name,
        Identity(**model.identity) if model else None,
        [caveat.message.text(caller.language) for caveat in run.caveats if caveat.blocks],
        inputs,
        [served.factor_names[at] for at in places],
        _sampled(model.predictor, places) if model and places else [],
        _latest_versions(service, task, served.name) if caller.trusted else [],
    )


def _sampled(predictor: Predictor, columns: list[int]) -> list[list[str | None]]:
    factors = [predictor.factors.each[at] for at in columns]
    codes = np.unique(np.nan_to_num(predictor.cases.measured[:, columns], nan=np.inf), axis=0)
    return [
        [cast(str | None, factor.decode(code)) for factor, code in zip(factors, row, strict=True)]
        for row in codes.tolist()
    ]


def _latest_versions(service: Service, task: Task, name: str) -> list[str]:
    """As many as one check can take beside the active one."""
    try:
        return service.registry.store.history(task, name).versions()[::-1][: MOST_VERSIONS - 1]
    except (OSError, FiredampError):  # an unreadable store, or a name that only limits can have
        return []
