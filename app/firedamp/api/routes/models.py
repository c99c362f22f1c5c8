"""Model cards, reports and the catalogue of fields."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from firedamp.api import schemas
from firedamp.api.downloads import page
from firedamp.api.errors import json_response
from firedamp.api.queries import DocumentQuery, ModelQuery, NoQuery
from firedamp.api.routes.health import faults
from firedamp.api.service import TheCaller, TheService
from firedamp.store.versions import report_file
from firedamp_models.artifact.plain_data import to_plain
from firedamp_models.assessments import ASSESSMENTS
from firedamp_models.domain.fields import FIELDS, Field, Task
from firedamp_models.messages import LANGUAGES, FiredampError, label

router = APIRouter(tags=["models"])


@router.get("/models", openapi_extra=schemas.replying("Models"))
async def list_models(
    _: Annotated[NoQuery, Query()], service: TheService, caller: TheCaller
) -> Response:
    service.registry.refresh()
    cards = [slot.model.card for slot in service.registry.slots.values() if slot.model]
    if not (shown := [card for card in cards if caller.trusted or card.demo]):
        service.require_trust(caller)
    return json_response({"models": to_plain(shown), "faults": faults(service, caller)})


@router.get("/models/{task}", openapi_extra=schemas.replying("ServedCard"))
async def model_card(
    task: Task, query: Annotated[ModelQuery, Query()], service: TheService, caller: TheCaller
) -> Response:
    served = service.served(caller, task, query.model)
    return json_response(
        to_plain(served.require_model().card) | {"limits": to_plain(served.limits)}
    )


@router.get("/models/{task}/report", openapi_extra=schemas.replying(None, "html"))
async def training_report(
    task: Task, query: Annotated[DocumentQuery, Query()], service: TheService, caller: TheCaller
) -> Response:
    served = service.served(caller, task, query.model)
    served.require_model()
    try:
        return page((served.folder / report_file(caller.speaking(query.lang))).read_bytes())
    except OSError as error:
        raise FiredampError("not_found") from error


@router.get("/fields", openapi_extra=schemas.replying("Catalogue"))
async def field_catalogue(_: Annotated[NoQuery, Query()]) -> Response:
    def described(field: Field) -> dict[str, object]:
        english, chinese = (label("field", field.name, language) for language in LANGUAGES)
        facts = {key: getattr(field, key) for key in ("unit", "kind", "low", "high")}
        return {"english": english, "chinese": chinese, **facts}

    return json_response({
        "fields": {name: described(field) for name, field in FIELDS.items()},
        "rule_fields": {str(name): [f.name for f in a.fields] for name, a in ASSESSMENTS.items()},
    })  # fmt: skip
