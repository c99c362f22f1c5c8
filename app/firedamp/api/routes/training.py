"""Training as a job, and choosing the version that is served. All of it needs an engineer's key."""

import logging
from collections.abc import Iterator
from functools import partial
from typing import Any

from anyio import to_thread
from fastapi import Response

from firedamp.api import inputs
from firedamp.api import training_shapes as shapes
from firedamp.api.errors import json_response
from firedamp.api.route import LANG, MODEL, Call, Route, one_of
from firedamp.api.uploads import receive_uploads
from firedamp.questions.options import (
    IGNORE,
    POSITIVE,
    READING,
    SAME,
    TARGET,
    WHERE,
    Option,
    Texts,
    reading_options,
)
from firedamp.questions.run import File
from firedamp.record.keys import KeyRole, User
from firedamp.store.forgetting import Forgotten, forgotten_by
from firedamp.store.versions import History, writing_the_store
from firedamp.training_jobs.job import Request
from firedamp_models.assessments.base import ROWS
from firedamp_models.domain.fields import Task
from firedamp_models.messages import Fault, FiredampError, Message

TAG = "training"
# fmt: off
TRAINING = (
    MODEL, LANG, WHERE, TARGET,
    Option("factors", Texts, "Columns to learn from, or all.", "A,B", has_commas=True),
    Option("group", str | None, "Rows to keep in one fold, or none. Default: the borehole."),
    Option("sampling", Texts, "How the rows were measured.", "[TABLE=]underground|core"),
    one_of("method", ["default", "paper"], "paper: as published.", "default"),
    Option("folds", int | None, "Default: 10 under 100 rows, else 5.", bounds=(0, 100)),
    Option("repeats", int, "Rounds of validation.", None, 1, (1, 100)),
    Option("population", int | None, "Of each search.", bounds=(2, 1000)),
    Option("iterations", int | None, "Of each search.", bounds=(1, 10_000)),
    Option("seed", int, "The same rows and seed give the same model.", None, 0, (0, 2**32 - 1)),
)
# fmt: on
FROM_RECORD = Option("from_record", bool, "Learn from the record's points too.", default=False)
DRY_RUN = Option("dry_run", bool, "Only say what danger it would forget.", default=False)
log = logging.getLogger("firedamp")


def routes() -> Iterator[Route]:
    one_job = partial(Route, tag=TAG, options=(LANG,), reply=shapes.TrainingJob)
    yield Route("GET", "/train/jobs", _list, "The newest first.", TAG, (LANG,), shapes.TrainingJobs)
    yield one_job("GET", "/train/jobs/{job}", _follow, "How far it has come, and its result.")
    yield one_job("DELETE", "/train/jobs/{job}", _stop, "Stop it.")
    for task in Task:
        yield one_job(
            "POST", f"/train/{task}", partial(_from_the_record, task), "From the record's points.",
            options=(*TRAINING, IGNORE, SAME), statuses=(202,),
        )  # fmt: skip
        yield one_job(
            "POST", f"/train/{task}/file", partial(_from_uploads, task), "From ledgers.",
            options=(*TRAINING, FROM_RECORD, *READING, POSITIVE), body=shapes.ledgers_body,
            statuses=(202,),
        )  # fmt: skip
        yield Route(
            "GET", f"/models/{task}/versions", partial(_versions, task), "The newest first.", TAG,
            (MODEL, LANG), shapes.StoredVersions,
        )  # fmt: skip
        yield Route(
            "POST", f"/models/{task}/activate", partial(_activate, task), "Serve this version.",
            TAG, (MODEL, LANG, DRY_RUN), shapes.Activated,
            body=partial(shapes.activation_body, task),
        )  # fmt: skip


async def _engineer(call: Call) -> User:
    return await call.service.record.admit(call.keys, KeyRole.ENGINEER)


def _history(task: Task, call: Call) -> History:
    store = call.service.registry.store
    store.require()
    return store.history(task, call.query["model"])


async def _from_the_record(task: Task, call: Call) -> Response:
    user = await _engineer(call)
    # A ledger or an option sent here would be passed over, and the record trained on instead.
    if (await call.request.body()).strip() not in (b"", b"{}"):
        raise FiredampError("invalid_input", [Fault("body", Message("takes_no_body"))])
    return await _start(task, call, user, [], call.query | {"from_record": True})


async def _from_uploads(task: Task, call: Call) -> Response:
    user = await _engineer(call)
    files, options = await receive_uploads(call, shapes.LEDGERS)
    return await _start(task, call, user, files[ROWS], options)


async def _start(
    task: Task, call: Call, user: User, files: list[File], options: dict[str, Any]
) -> Response:
    service, history = call.service, _history(task, call)
    reading_options(options)  # what is wrong whatever the rows hold is refused at once
    if options["folds"] == 1:
        raise FiredampError("one_fold")
    record = service.record.location.address
    request = Request(task, history.name, history.root.absolute(), options, files, record)
    job = await to_thread.run_sync(service.training.start, request, user.name)
    log.info("training started", extra={"details": {"job": job.id, "task": task, "by": user.name}})
    response = json_response(job.as_json(call.caller.language), 202)
    response.headers["Location"] = f"{call.request.scope['root_path']}/train/jobs/{job.id}"
    return response


async def _list(call: Call) -> Response:
    await _engineer(call)
    jobs = await to_thread.run_sync(call.service.training.recent)
    return json_response({"jobs": [job.as_json(call.caller.language) for job in jobs]})


async def _follow(call: Call) -> Response:
    await _engineer(call)
    job = await to_thread.run_sync(call.service.training.get, call.request.path_params["job"])
    return json_response(job.as_json(call.caller.language))


async def _stop(call: Call) -> Response:
    await _engineer(call)
    job = await to_thread.run_sync(call.service.training.stop, call.request.path_params["job"])
    return json_response(job.as_json(call.caller.language))


async def _versions(task: Task, call: Call) -> Response:
    await _engineer(call)
    history = _history(task, call)

    def listed() -> dict[str, Any]:
        versions = [history.summary(each, call.caller.language) for each in history.versions()]
        return {"active": history.active(), "versions": versions[::-1]}

    return json_response(await to_thread.run_sync(listed))


async def _activate(task: Task, call: Call) -> Response:
    user, history = await _engineer(call), _history(task, call)
    said = inputs.parse(await call.request.body())
    if type(said) is not dict or set(said) != {"version"} or type(said["version"]) is not str:
        raise FiredampError("invalid_input", [Fault("version", Message("name_a_version"))])

    version, registry = said["version"], call.service.registry

    def activate() -> tuple[str | None, Forgotten]:
        forgotten = forgotten_by(history.load(version), active := history.active(), registry)
        if call.query["dry_run"]:
            return active, forgotten
        with writing_the_store():
            return history.activate(version), forgotten

    registry.refresh()
    previous, (forgotten, warnings) = await to_thread.run_sync(activate)
    done = {"task": task, "name": history.name, "version": version, "previous": previous}
    if not call.query["dry_run"]:
        registry.refresh(at_once=True)
        details = {**done, "forgotten": len(forgotten), "by": user.name}
        log.info("model activated", extra={"details": details})
    worded = [each.as_json(call.caller.language) for each in warnings]
    return json_response({**done, "forgotten": forgotten, "warnings": worded})
