"""Adding to the record, reading it, and correcting it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from fastapi import Response

from firedamp import input_limits
from firedamp.api import inputs, request_shapes
from firedamp.api import record_shapes as shapes
from firedamp.api.batches import batch_in
from firedamp.api.downloads import send
from firedamp.api.errors import json_response
from firedamp.api.route import LANG, MODEL, Call, Route, one_of
from firedamp.api.uploads import receive_uploads
from firedamp.questions.options import READING, SHOWN, Option, reading_options
from firedamp.record.board_view import MOST_PENDING
from firedamp.record.in_force import InForce
from firedamp.record.keys import KeyRole
from firedamp.record.kinds import KINDS, PLACES, STORED_KINDS, Kind
from firedamp.record.rows import Entry, RowCells
from firedamp.record.settlement import OPTIONS, Settlement, reason_in
from firedamp.record.shown import Filter, as_pending
from firedamp.record.sources import Import
from firedamp_models.assessments.base import ROWS
from firedamp_models.messages import Fault, FiredampError, Message

if TYPE_CHECKING:
    from firedamp.record.board import Board
    from firedamp.record.record import Record
    from firedamp.record.writing import Outcome, Writer

SETTLING = tuple(option for option in READING if option.name in OPTIONS)
DRY_RUN = Option("dry_run", bool, "Say what would happen, and store nothing.", default=False)
LISTING = (
    Option("after", int, "The last id of the page before.", None, 0, (0, 2**31 - 1)),
    Option("limit", int, "Entries to a page.", None, 500, (1, 5000)),
    one_of("status", ["accepted", "pending", "void"], "Default: all."),
    *SHOWN,
)
TAG = "record"
BOARD_SECONDS = 10  # that an acknowledgement waits while another request builds the board


def routes() -> Iterator[Route]:
    for kind in STORED_KINDS.values():
        path, files = f"/record/{kind.name}", ["csv", "xlsx"] * (kind.name in KINDS)
        form = one_of("format", ["json", *files], "A file is the export, in one piece.", "json")
        options, summary = (LANG, *LISTING, form), "Every entry, oldest first."
        yield Route("GET", path, partial(_list, kind), summary, TAG, options, shapes.Page, files)
    for kind in KINDS.values():
        question, path = shapes.as_question(kind), f"/record/{kind.name}"
        for suffix, handle, reading, body in (
            ("", _add_rows, SETTLING, request_shapes.rows_of),
            ("/file", _add_files, READING, request_shapes.upload_of),
        ):
            yield Route(
                "POST", path + suffix, partial(handle, kind), "202 if some are pending.", TAG,
                (MODEL, LANG, DRY_RUN, *reading), shapes.Stored, body=partial(body, question),
                statuses=(200, 201, 202),
            )  # fmt: skip
    yield Route("GET", "/record/user", _user, "Whose key this is.", TAG, (LANG,), shapes.KeyHolder)
    void = partial(shapes.body_of, shapes.VoidBody, {"reason": "Typed for the wrong face"})
    settle = partial(shapes.body_of, shapes.SettleBody, {"cells": {"k1": 0.31}})
    path = "/record/entries/{entry}"
    yield Route(
        "POST", f"{path}/void", _void, "Withdraw it.", TAG, (MODEL, LANG), shapes.Stored, body=void
    )
    yield Route(
        "POST", f"{path}/settle", _settle, "Say what a pending entry meant.", TAG,
        (MODEL, LANG, *SETTLING), shapes.Stored, body=settle, statuses=(200, 202),
    )  # fmt: skip


def in_force(call: Call) -> InForce:
    return InForce.now(call.service.registry, call.query["model"])


async def _user(call: Call) -> Response:
    user = await call.service.record.admit(call.keys, KeyRole.READER)
    return json_response(shapes.KeyHolder(name=user.name, role=user.role))


async def _list(kind: Kind, call: Call) -> Response:
    query, language, url = call.query, call.caller.language, call.request.url
    await call.service.record.admit(call.keys, KeyRole.READER)
    status = [f"status={query['status']}"] if query["status"] else []
    shown, count = Filter(query | {"where": [*query["where"], *status]}), query["limit"]

    def work(record: "Record") -> Response:
        if query["format"] != "json":
            content = record.export(kind, Filter(query), query["format"], language)
            return send(content, query["format"], kind.name)
        rows = list(islice(record.listing(kind, shown, query["after"], language), count + 1))
        kept = [pair for pair in call.request.query_params.multi_items() if pair[0] != "after"]
        page: RowCells = {"rows": rows[:count], "next": None}
        if len(rows) > count:
            page["next"] = f"{url.path}?" + urlencode([*kept, ("after", rows[count - 1]["id"])])
        return json_response(page)

    return await call.service.record.run("read", work)


async def _add_rows(kind: Kind, call: Call) -> Response:
    await call.service.record.screen(call.keys, _role_for(kind, call.query))
    body = await call.request.body()

    def rows() -> list[Any]:
        batch, _ = batch_in(inputs.parse(body))
        if isinstance(batch, list):
            return batch
        return [dict(zip(batch, row, strict=True)) for row in zip(*batch.values(), strict=True)]

    return await _add(kind, call, call.query, lambda *given: Import.of_rows(kind, rows(), *given))


async def _add_files(kind: Kind, call: Call) -> Response:
    await call.service.record.screen(call.keys, _role_for(kind, call.query))
    files, options = await receive_uploads(call, shapes.as_question(kind))
    read = partial(Import.of_files, kind, files[ROWS], most_rows=input_limits.REQUEST_ROWS)
    return await _add(kind, call, options, read)


def _role_for(kind: Kind, options: dict[str, Any]) -> KeyRole:
    """An option that says what a cell means settles it."""
    settles = any(options[name] for name in OPTIONS) or kind is PLACES
    return KeyRole.ENGINEER if settles else KeyRole.TECHNICIAN


async def _add(
    kind: Kind, call: Call, options: dict[str, Any], read: Callable[..., Import]
) -> Response:
    service, now = call.service.record, in_force(call)
    key = call.request.headers.get("idempotency-key")

    def work(record: "Record") -> Response:
        _, configuration = service.check(record)
        user = service.user(call.keys, _role_for(kind, options), configuration)
        sent = read(reading_options(options), configuration, now)
        if call.query["dry_run"]:
            with record.trying(sent, user.name, now) as (outcome, board):
                return _reply(call, outcome, board, 200, sent.read_log)
        outcome = record.add(sent, user.name, now, key)
        status = 202 if outcome.pending else 201
        return _reply(call, outcome, record.board(now, BOARD_SECONDS), status, sent.read_log)

    return await service.run("write", work)


async def _void(call: Call) -> Response:
    def void(writer: "Writer", entry: Entry, said: RowCells) -> "Outcome":
        return writer.void(entry, reason_in(said.get("reason")))

    return await _amend(call, void)


async def _settle(call: Call) -> Response:
    def settle(writer: "Writer", entry: Entry, said: RowCells) -> "Outcome":
        return writer.settle(entry, Settlement.parse(said, call.query))

    return await _amend(call, settle)


async def _amend(call: Call, how: Callable[["Writer", Entry, RowCells], "Outcome"]) -> Response:
    user = await call.service.record.admit(call.keys, KeyRole.ENGINEER)
    said, now = inputs.parse(await call.request.body() or b"{}"), in_force(call)
    if type(said) is not dict:
        raise FiredampError("invalid_input", [Fault("body", Message("not_an_object"))])
    input_limits.check_columns(len(said))

    def work(record: "Record") -> Response:
        with record.amending(call.request.path_params["entry"], user.name, now) as (writer, entry):
            outcome = how(writer, entry, said)
        return _reply(
            call, outcome, record.board(now, BOARD_SECONDS), 202 if outcome.pending else 200
        )

    return await call.service.record.run("write", work)


def _reply(
    call: Call,
    outcome: "Outcome",
    board: AbstractContextManager["Board"],
    status: int,
    read_log: Sequence[Message] = (),
) -> Response:
    """What is stored is acknowledged, even if its places cannot be judged."""
    language, pending = call.caller.language, islice(outcome.pending.items(), MOST_PENDING)
    reply: dict[str, Any] = {
        "ids": outcome.ids,
        "added": outcome.added,
        "voided_before": outcome.voided_before,
        **{name: [] for name in ("faces", "sections", "units", "warnings")},
        "pending": [as_pending(at, outcome.kind.name, row, language) for at, row in pending],
        "pending_count": len(outcome.pending),
        "reading": [message.text(language) for message in read_log],
    }
    try:
        with board as current:
            reply |= current.state_of(outcome, language)
    except FiredampError as error:
        reply["warnings"].append(error.message.as_json(language))
    return json_response(reply, status)
