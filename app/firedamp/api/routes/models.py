"""Model cards, reports and the catalogue of fields."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from fastapi import Response
from typing_extensions import TypedDict

from firedamp.api.downloads import send
from firedamp.api.errors import json_response
from firedamp.api.route import LANG, MODEL, Call, Route, one_of
from firedamp.api.routes.health import faults
from firedamp.documents.changes import with_changes
from firedamp.questions.options import Option
from firedamp.questions.registry import question_at
from firedamp.store.limits_by_place import limits_of_ground
from firedamp.store.versions import report_file
from firedamp_models.artifact.card import Card, Notice
from firedamp_models.artifact.plain_data import to_plain
from firedamp_models.assessments.base import ROWS
from firedamp_models.domain.fields import FIELDS, Field, Task
from firedamp_models.domain.limits import Limits
from firedamp_models.messages import LANGUAGES, FiredampError, label


@dataclass(frozen=True, kw_only=True)
class ServedCard(Card):
    limits: Limits


class Models(TypedDict):
    models: list[Card]
    faults: list[Notice]


class Catalogue(TypedDict):
    fields: dict[str, dict[str, Any]]
    rule_fields: dict[str, list[str]]


def routes() -> Iterator[Route]:
    yield Route("GET", "/models", _list, "The models in service.", "models", reply=Models)
    which = MODEL, Option("version", str | None, "A stored version. Default: the active one.")
    as_page = one_of("format", ["html"], "As other documents are asked for.", "html")
    for task in Task:
        card, report, path = partial(_card, task), partial(_report, task), f"/models/{task}"
        yield Route("GET", path, card, "Its card and limits.", "models", which, ServedCard)
        yield Route(
            "GET", f"{path}/report", report, "Its report.", "models", (*which, LANG, as_page), None,
            ["html"],
        )  # fmt: skip
    yield Route("GET", "/fields", _catalogue, "The known fields.", "models", reply=Catalogue)


async def _list(call: Call) -> Response:
    service, caller = call.service, call.caller
    service.registry.refresh()
    cards = [slot.model.card for slot in service.registry.slots.values() if slot.model]
    if not (shown := [card for card in cards if caller.trusted or card.demo]):
        service.require_trust(caller)
    return json_response(Models(models=to_plain(shown), faults=faults(call)))


async def _card(task: Task, call: Call) -> Response:
    served = call.service.served(call.caller, task, call.query["model"], call.query["version"])
    return json_response(
        to_plain(served.require_model().card) | {"limits": to_plain(served.limits)}
    )


async def _report(task: Task, call: Call) -> Response:
    served = call.service.served(call.caller, task, call.query["model"], call.query["version"])
    model, language = served.require_model(), call.caller.language
    try:
        stored = (served.folder / report_file(language)).read_bytes()
    except OSError as error:
        raise FiredampError("not_found") from error
    of_places = limits_of_ground(call.service.registry, model, served.limits)({})
    return send(with_changes(stored, model, served.limits, of_places, language), "html")


async def _catalogue(call: Call) -> Response:
    def described(field: Field) -> dict[str, object]:
        english, chinese = (label("field", field.name, language) for language in LANGUAGES)
        facts = {key: getattr(field, key) for key in ("unit", "kind", "low", "high")}
        return {"english": english, "chinese": chinese, **facts}

    read = {task.value: question_at(f"predict/{task}").inputs[ROWS].fields for task in Task}
    return json_response(
        Catalogue(
            fields={name: described(field) for name, field in FIELDS.items()},
            rule_fields={task: [field.name for field in fields] for task, fields in read.items()},
        )
    )
