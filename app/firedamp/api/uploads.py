"""An uploaded ledger, answered as a file or, for the web page, as JSON."""

from itertools import repeat
from pathlib import PureWindowsPath
from urllib.parse import quote

from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request
from starlette.responses import Response

from firedamp import ceilings
from firedamp.api.batches import as_rows
from firedamp.api.errors import json_response
from firedamp.api.service import Question, Service
from firedamp.results import legend
from firedamp.tables.answering import Answered, predict_table
from firedamp.tables.ledger import Choices, Ledger
from firedamp.tables.write_csv import as_text, to_csv
from firedamp_models.fields import ID
from firedamp_models.messages import Fault, FiredampError, Language, Message, quoted

MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
READING_KEYS = ("sheet", "rename", "unit", "ignore", "encoding")
LONGEST_HEADER = 1500


class _InMemoryParser(MultiPartParser):
    spool_max_size = ceilings.BULK_BYTES  # so that a read-only root is enough


async def receive_upload(request: Request) -> tuple[bytes, str, Choices]:
    """The file, its name, and the choices, which may come in the query or in the form."""
    try:
        form = await _InMemoryParser(request.headers, request.stream(), max_files=1).parse()
    except (MultiPartException, KeyError, ValueError) as error:
        if isinstance(error, FiredampError):
            raise
        raise FiredampError("invalid_upload") from error
    if not isinstance(file := form.get("file"), UploadFile):
        raise FiredampError("invalid_upload")
    if strange := [key for key in form if key not in ("file", *READING_KEYS)]:
        raise FiredampError("invalid_input", [Fault(strange[0], Message("belongs_in_query"))])
    sheets, rename, unit, ignore, encodings = (
        [*request.query_params.getlist(key), *map(str, form.getlist(key))] for key in READING_KEYS
    )
    sheet, encoding = (next(filter(None, given), None) for given in (sheets, encodings))
    choices = Choices.parse(sheet, rename, unit, ",".join(ignore), encoding=encoding)
    return await file.read(), quoted(PureWindowsPath(file.filename or "table").name), choices


def answer_upload(
    service: Service,
    question: Question,
    upload: tuple[bytes, str, Choices],
    wanted: str | None,
    request_id: str,
) -> Response:
    served, _, language, explained = question
    ledger = Ledger.read(*upload, served.model.predictor.factors.names)
    ceilings.check_rows(ledger.rows)
    answered = predict_table(ledger, served, language, explained)
    kind = wanted or ("xlsx" if ledger.source.is_workbook else "csv")
    response = (
        _as_json(answered, language) if kind == "json" else _as_file(answered, kind, language)
    )
    ids = next(
        (map(as_text, c.typed) for c in answered.ledger.columns if c.name == ID), repeat(None)
    )
    service.account_for(answered.assessment, repeat(request_id), ids, as_rows(answered.results))
    return response


def _as_file(answered: Answered, kind: str, language: Language) -> Response:
    from firedamp.tables.write_xlsx import to_xlsx

    content = to_xlsx(answered, language) if kind == "xlsx" else to_csv(answered, for_excel=True)
    name = quote(
        f"{PureWindowsPath(answered.ledger.source.name).stem[:60]}-firedamp.{kind}", safe=""
    )
    headers = {
        "Content-Disposition": f"attachment; filename=firedamp.{kind}; filename*=UTF-8''{name}",
        "X-Firedamp-Model": _header(list(answered.assessment.model.identity.values())[:2]),
        "X-Firedamp-Unread-Columns": _header(answered.gathered.unread_columns),
        "X-Firedamp-Missing-Factors": _header(answered.gathered.not_found),
        "X-Firedamp-Skipped-Rows": _header([str(line) for line in _skipped_rows(answered)]),
        "X-Firedamp-Unread-Sheets": _header(list(answered.ledger.source.other_sheets)),
        "X-Firedamp-Failed-Rows": str(len(answered.assessment.errors)),
    }
    return Response(content, media_type=MEDIA_TYPES[kind], headers=headers)


def _skipped_rows(answered: Answered) -> dict[int, str]:
    return {aside.line: aside.reason for aside in answered.ledger.layout.asides}


def _header(names: list[str]) -> str:
    """Percent-encoded, so that a user's text cannot end the header."""
    text = ",".join(quote(name[:60], safe="") for name in names)
    return (
        text if len(text) <= LONGEST_HEADER else text[:LONGEST_HEADER].rpartition(",")[0] + ",..."
    )


def _as_json(answered: Answered, language: Language) -> Response:
    inputs, asides = answered.columns[: answered.inputs], answered.ledger.layout.asides
    return json_response({
        "headers": answered.headers[: len(inputs)],
        "cells": [[c if type(c) is str else as_text(c) for c in column] for column in inputs],
        "sheet_rows": answered.ledger.layout.lines,
        "columns": answered.results,
        "unread_columns": answered.gathered.unread_columns,
        "missing_factors": answered.gathered.not_found,
        "skipped_rows": [{"row": line, "reason": reason} for line, reason, _ in asides],
        "reading": [message.text(language) for message in answered.gathered.account],
        "warnings": [message.as_json(language) for message in legend(answered.assessment)],
        "model": answered.assessment.model.identity,
    })  # fmt: skip
