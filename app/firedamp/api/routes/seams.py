"""Depth profiles, and checks against new measurements."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from firedamp import input_limits
from firedamp.api import schemas
from firedamp.api.batches import open_batch, read_batch
from firedamp.api.downloads import document, file_stem
from firedamp.api.errors import json_response
from firedamp.api.inputs import row_schema
from firedamp.api.queries import CheckFileQuery, CheckQuery, ProfileQuery
from firedamp.api.service import Caller, Service, TheCaller, TheService
from firedamp.api.uploads import receive_uploads
from firedamp.store.registry import Served
from firedamp.workflows.check import CheckReport, check_ledger, check_rows, load_versions
from firedamp.workflows.profile import profile_file, profile_reply, profile_seams
from firedamp_models.assessments.check import Trial
from firedamp_models.domain.fields import Task
from firedamp_models.domain.roles import Role

router = APIRouter(tags=["seams"])


@router.get("/profile/{task}", openapi_extra=schemas.replying("Profiles", "html", "xlsx"))
async def depth_profiles(
    task: Task, query: Annotated[ProfileQuery, Query()], service: TheService, caller: TheCaller
) -> Response:
    served, language = service.served(caller, task, query.model), caller.speaking(query.lang)

    def answer() -> Response:
        profile = profile_seams(served, query.where)
        if query.format == "json":
            return json_response(profile_reply(profile, language))
        content = profile_file(profile, query.format, language)
        return document(content, file_stem("profile", profile.model), query.format)

    return await service.run(answer)


@router.post("/check/{task}", openapi_extra=schemas.taking_rows("CheckReply", "html"))
async def check_measurements(
    task: Task,
    request: Request,
    query: Annotated[CheckQuery, Query()],
    service: TheService,
    caller: TheCaller,
) -> Response:
    _admit(service, caller, task, query)
    body = await request.body()

    def answer() -> Response:
        versions, (batch, _) = _versions(service, task, query), open_batch(body)
        known = [*Role, *(name for served in versions for name in served.factor_names)]
        trials = [
            Trial(s.require_model(), read_batch(s, batch, row_schema(s.model, *known))[0])
            for s in versions
        ]
        return _checked(check_rows(trials, versions[0]), query, caller)

    return await service.run(answer)


@router.post("/check/{task}/file", openapi_extra=schemas.uploading("CheckReply", "html"))
async def check_a_ledger(
    task: Task,
    request: Request,
    query: Annotated[CheckFileQuery, Query()],
    service: TheService,
    caller: TheCaller,
) -> Response:
    _admit(service, caller, task, query)
    [upload] = await receive_uploads(request, query)

    def answer() -> Response:
        versions = _versions(service, task, query)
        ledger = upload.ledger(versions[0].factor_names)
        input_limits.check_rows(ledger.rows)
        return _checked(check_ledger(ledger, versions), query, caller)

    return await service.run(answer)


def _admit(service: Service, caller: Caller, task: Task, query: CheckQuery) -> None:
    """Before the body is read. A named version needs no active one."""
    if query.version:
        service.registry.refresh()
        service.require_trust(caller)
    else:
        service.served(caller, task, query.model).require_model()


def _versions(service: Service, task: Task, query: CheckQuery) -> list[Served]:
    return load_versions(service.registry, task, query.model, query.version)


def _checked(report: CheckReport, query: CheckQuery, caller: Caller) -> Response:
    language = caller.speaking(query.lang)
    if query.format == "json":
        return json_response(report.reply(language))
    return document(report.page(language), file_stem("check", report.check.trials[0].model), "html")
