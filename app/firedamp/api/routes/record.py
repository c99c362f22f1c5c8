"""Adding to the record, reading it, and correcting it."""

from collections.abc import Callable, Iterator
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
from firedamp.record import clock
from firedamp.record.board_view import MOST_PENDING
from firedamp.record.in_force import InForce
from firedamp.record.keys import KeyRole
from firedamp.record.kinds import KINDS, PLACES, STORED_KINDS, Kind
from firedamp.record.rows import Entry, RowCells
from firedamp.record.settlement import OPTIONS, Settlement, reason_in
from firedamp.record.shown import Filter, as_pending
from firedamp.record.sources import Import
from firedamp_models.assessments.base import ROWS
from firedamp_models.domain.places import ALL
from firedamp_models.messages import Fault, FiredampError, Message

if TYPE_CHECKING:
    from firedamp.record.change import Change
    from firedamp.record.record import Record
    from firedamp.record.writing import Outcome, Writer

SETTLING = tuple(option for option in READING if option.name in OPTIONS)
DRY_RUN = Option("dry_run", bool, "Say what would happen, and store nothing.", default=False)
MOST_LISTED = 5000
LISTING = (
    Option("after", int, "The last id of the page before.", None, 0, (0, 2**31 - 1)),
    Option("limit", int, "Entries to a page.", None, 500, (1, MOST_LISTED)),
    Option("newest", bool, "List the newest first.", default=False),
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
    slip = {"reason": "Typed for the wrong face"}
    for verb, how, summary, reading, shape, example in (
        ("void", _void, "Withdraw it.", (), shapes.VoidBody, slip),
        ("settle", _settle, "Say what a pending entry meant.", SETTLING, shapes.SettleBody,
         {"cells": {"k1": 0.31}}),
        ("correct", _correct, "Put a corrected row in an accepted one's place.", (),
         shapes.CorrectBody, {"cells": {"face": "1121"}} | slip),
    ):  # fmt: skip
        yield Route(
            "POST", f"/record/entries/{{entry}}/{verb}", partial(_amend, how), summary, TAG,
            (MODEL, LANG, DRY_RUN, *reading), shapes.Stored,
            body=partial(shapes.body_of, shape, example),
            statuses=(200,) if verb == "void" else (200, 202),
        )  # fmt: skip


def in_force(call: Call) -> InForce:
    return InForce.now(call.service.registry, call.query["model"])


async def _user(call: Call) -> Response:
    user = await call.service.record.admit(call.keys, KeyRole.READER)
    now = clock.now().isoformat(timespec="seconds")
    return json_response(shapes.KeyHolder(name=user.name, role=user.role, now=now))


async def _list(kind: Kind, call: Call) -> Response:
    query, language, url = call.query, call.caller.language, call.request.url
    await call.service.record.admit(call.keys, KeyRole.READER)
    status = [f"status={query['status']}"] if query["status"] else []
    shown, count = Filter(query | {"where": [*query["where"], *status]}), query["limit"]

    def work(record: "Record") -> Response:
        if query["format"] != "json":
            content = record.export(kind, Filter(query), query["format"], language)
            return send(content, query["format"], kind.name)
        listing = record.listing(kind, shown, query["after"], language, newest=query["newest"])
        rows = list(islice(listing, count + 1))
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
    """An option that says what a cell means settles it, as does one that leaves sheets out."""
    settles = any(options[name] for name in OPTIONS) or kind is PLACES
    settles = settles or options.get("sheet") not in (None, [], ALL, [ALL])
    return KeyRole.ENGINEER if settles else KeyRole.TECHNICIAN


async def _add(
    kind: Kind, call: Call, options: dict[str, Any], read: Callable[..., Import]
) -> Response:
    service, now = call.service.record, in_force(call)
    key = call.request.headers.get("idempotency-key")

    def work(record: "Record") -> tuple[Response, bool]:
        """And whether models and sections must learn of it first."""
        _, configuration = service.check(record)
        user = service.user(call.keys, _role_for(kind, options), configuration)
        sent = read(reading_options(options), configuration, now)._replace(role=user.role)
        if call.query["dry_run"]:
            with record.trying(sent, user.name, now) as (outcome, change):
                return _reply(call, record, now, outcome, 200, sent, tried=change), False
        outcome = record.add(sent, user.name, now, key)
        reply = _reply(call, record, now, outcome, 202 if outcome.pending else 201, sent)
        return reply, record.bears_on_models(outcome)

    response, bears_on_answers = await service.run("write", work)
    if bears_on_answers:
        await call.service.follow_the_record()
    return response


def _void(writer: "Writer", entry: Entry, said: RowCells, call: Call) -> "Outcome":
    also = said.get("also", [])
    are_ids = type(also) is list and all(type(at) is int and 0 < at < 2**31 for at in also)
    if not are_ids or len(also) > MOST_LISTED:
        fault = Fault("also", Message("not_entry_ids", most=MOST_LISTED))
        raise FiredampError("invalid_input", [fault])
    return writer.void_with(entry, also, reason_in(said.get("reason")))


def _settle(writer: "Writer", entry: Entry, said: RowCells, call: Call) -> "Outcome":
    return writer.settle(entry, Settlement.parse(said, call.query))


def _correct(writer: "Writer", entry: Entry, said: RowCells, call: Call) -> "Outcome":
    if type(cells := said.get("cells")) is not dict:
        raise FiredampError("invalid_input", [Fault("cells", Message("not_an_object"))])
    return writer.correct(entry, cells, reason_in(said.get("reason")))


async def _amend(
    how: Callable[["Writer", Entry, RowCells, Call], "Outcome"], call: Call
) -> Response:
    user = await call.service.record.admit(call.keys, KeyRole.ENGINEER)
    said, now = inputs.parse(await call.request.body() or b"{}"), in_force(call)
    if type(said) is not dict:
        raise FiredampError("invalid_input", [Fault("body", Message("not_an_object"))])
    input_limits.check_columns(len(said))
    at, dry_run = call.request.path_params["entry"], call.query["dry_run"]

    def work(record: "Record") -> Response:
        with record.amending(at, user.name, now, dry_run=dry_run) as (writer, entry):
            outcome = how(writer, entry, said, call)
            if dry_run:
                return _reply(call, record, now, outcome, 200, tried=writer.change)
        return _reply(call, record, now, outcome, 202 if outcome.pending else 200)

    response = await call.service.record.run("write", work)
    if not dry_run:
        await call.service.follow_the_record()
    return response


def _reply(
    call: Call,
    record: "Record",
    now: InForce,
    outcome: "Outcome",
    status: int,
    sent: Import | None = None,
    *,
    tried: "Change | None" = None,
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
        "reading": [message.text(language) for message in sent.read_log] if sent else [],
        "misfits": sent.misfits if sent else [],
    }
    try:
        if tried:
            reply |= record.foresee(tried, outcome, now, language)
        else:
            with record.board(now, BOARD_SECONDS) as board:
                reply |= board.state_of(outcome, language)
    except FiredampError as error:
        reply["warnings"].append(error.message.as_json(language))
    return json_response(reply, status)
