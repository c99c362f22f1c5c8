"""A batch, in its row form or its column form."""

from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from typing import Any, TypeAlias

import orjson
from starlette.responses import Response

from firedamp import ceilings, results
from firedamp.api import inputs
from firedamp.api.errors import json_response
from firedamp.api.replies import Reply, replies
from firedamp.api.service import Question, Service
from firedamp_models.fields import ID, Task
from firedamp_models.messages import FiredampError

Batch: TypeAlias = list[Any] | dict[str, list[Any]]
QUICK_CELLS = 500_000
ROWS_AT_A_TIME = 2000  # replies are large objects; made in slices, they never pile up


def open_batch(body: bytes) -> tuple[Batch, int]:
    """The rows or the columns, and how many rows that is."""
    match inputs.parse(body):
        case {"rows": list(rows), **rest} if not rest:
            ceilings.check_rows(len(rows))
            inputs.check_keys(set(chain.from_iterable(row for row in rows if type(row) is dict)))
            return rows, len(rows)
        case {"columns": dict(columns), **rest} if not rest:
            inputs.check_keys(columns)
            lengths = {len(column) if type(column) is list else -1 for column in columns.values()}
            if len(lengths) == 1 and (count := lengths.pop()) >= 0:
                ceilings.check_rows(count)
                return columns, count
    raise FiredampError("invalid_batch")


def is_quick(question: Question, rows: int) -> bool:
    """Is this a few milliseconds' work? Explanations and verdicts may score a row many times."""
    model = question.served.model
    passes = 50 if question.explained or model.task is Task.OUTBURST else 1
    return rows * passes * max(200, len(model.predictor.kelm.weights)) <= QUICK_CELLS


def answer_batch(service: Service, question: Question, batch: Batch, request_id: str) -> Response:
    if isinstance(batch, list):
        return _row_form(service, question, batch, request_id)
    return _column_form(service, question, batch, request_id)


def answer_rows(
    service: Service, question: Question, rows: list[Any], request_ids: Iterable[str]
) -> tuple[dict[int, FiredampError], list[Reply]]:
    """The errors by row, and every row's reply."""
    served, predicting, language, explained = question
    readings, ids = inputs.read_rows(served.model, rows, served.limits)
    assessment = served.predict(readings) if predicting else served.impute(readings)
    answers = list(replies(assessment, ids, language, explained))
    if predicting:
        service.account_for(assessment, request_ids, ids, answers)
    return assessment.errors, answers


def _row_form(service: Service, question: Question, rows: list[Any], request_id: str) -> Response:
    parts = []
    for start in range(0, len(rows), ROWS_AT_A_TIME):
        some = rows[start : start + ROWS_AT_A_TIME]
        parts.append(
            orjson.dumps(answer_rows(service, question, some, repeat(request_id))[1])[1:-1]
        )
    return Response(b'{"results":[%b]}' % b",".join(parts), media_type="application/json")


def _column_form(
    service: Service, question: Question, given: dict[str, Any], request_id: str
) -> Response:
    served, predicting, language, explained = question
    readings, ids = inputs.read_columns(served.model, given, served.limits)
    if not served.answerable(predicting) & readings.values.keys():
        raise FiredampError("no_factors", factors=served.model.predictor.factors.names)
    if predicting:
        assessment = served.predict(readings)
        columns = results.prediction_columns(assessment, language, explained)
        service.account_for(assessment, repeat(request_id), ids, as_rows(columns))
    else:
        assessment = served.impute(readings)
        columns = results.imputation_columns(assessment, language)
    return json_response({
        "columns": {ID: ids} | columns if ID in given else columns,
        "warnings": [message.as_json(language) for message in results.legend(assessment)],
        "model": served.model.identity,
    })  # fmt: skip


def as_rows(columns: results.Columns) -> Iterator[dict[str, Any]]:
    for cells in zip(*map(results.as_list, columns.values()), strict=True):
        yield dict(zip(columns, cells, strict=True))
