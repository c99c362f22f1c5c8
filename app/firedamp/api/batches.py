"""A batch, in its row form or its column form."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
import orjson

from firedamp import input_limits
from firedamp.api import inputs
from firedamp.api.service import Service
from firedamp.results.columns import Columns, result_columns
from firedamp.results.replies import json_rows, replies
from firedamp.store.registry import Served
from firedamp.workflows.question import Question
from firedamp_models.arrays import chunks
from firedamp_models.assessments.outputs import Each
from firedamp_models.domain.fields import ID
from firedamp_models.domain.readings import Readings
from firedamp_models.messages import FiredampError
from firedamp_models.work import SUPERVISOR

Batch: TypeAlias = list[Any] | dict[str, list[Any]]
ROWS_AT_A_TIME = 2000  # replies are large; made in slices, their pieces never pile up


def open_batch(body: bytes) -> tuple[Batch, int]:
    """The rows or the columns, and how many rows that is."""
    return batch_in(inputs.parse(body))


def batch_in(given: Any) -> tuple[Batch, int]:
    match given:
        case {"rows": list(rows), **rest} if not rest:
            input_limits.check_rows(len(rows))
            input_limits.check_columns(len(set[str]().union(*[r for r in rows if type(r) is dict])))
            return rows, len(rows)
        case {"columns": dict(columns), **rest} if not rest:
            input_limits.check_columns(len(columns))
            lengths = {len(column) if type(column) is list else -1 for column in columns.values()}
            if len(lengths) == 1 and (count := lengths.pop()) >= 0:
                input_limits.check_rows(count)
                return columns, count
    raise FiredampError("invalid_batch")


def read_batch(
    served: Served, batch: Batch, schema: inputs.RowSchema
) -> tuple[Readings, Each | None]:
    if isinstance(batch, dict):
        return inputs.read_columns(served, batch, schema)
    return inputs.read_rows(served, batch, schema)


class Read(NamedTuple):
    """A batch's readings and ids, in slices, and the work of answering them."""

    parts: list[tuple[Readings, Each | None]]
    in_columns: bool
    seconds: float


def read_parts(question: Question, body: bytes) -> Read:
    (batch, rows), served = open_batch(body), question.served
    if isinstance(batch, dict):
        parts = [inputs.read_columns(served, batch)]
    else:
        parts = [inputs.read_rows(served, batch[some]) for some in chunks(rows, 1, ROWS_AT_A_TIME)]
    return Read(parts, isinstance(batch, dict), question.check_work(r for r, _ in parts))


def answer_batch(service: Service, question: Question, read: Read, request_id: str) -> bytes:
    SUPERVISOR.get().expect(read.seconds)
    if read.in_columns:
        return _column_form(service, question, *read.parts[0], request_id)
    slices = [b'{"results":[']
    for readings, ids in read.parts:
        SUPERVISOR.get().checkpoint()
        _, answers = answer_rows(service, question, readings, ids, request_id)
        slices += [b","] * (len(slices) > 1) + [b",".join(answers)]
    return b"".join([*slices, b"]}"])


def answer_rows(
    service: Service,
    question: Question,
    readings: Readings,
    ids: Each | None,
    request_ids: str | Each,
) -> tuple[dict[int, FiredampError], list[bytes]]:
    """The errors by row, and every row's reply."""
    assessment = question.ask(readings)
    answers = replies(assessment, ids, question.language, question.explained)
    errors = assessment.errors

    def answered() -> list[bytes | None]:
        return [None if row in errors else answer for row, answer in enumerate(answers)]

    service.record(question, assessment, request_ids, ids, answered)
    return errors, answers


def _column_form(
    service: Service, question: Question, readings: Readings, ids: Each | None, request_id: str
) -> bytes:
    if not question.can_answer(readings):
        raise question.assessment.too_little(question.served.model)
    assessment, language = question.ask(readings), question.language
    columns = result_columns(assessment, language, question.explained)
    service.record(question, assessment, request_id, ids, lambda: as_rows(columns))
    reply = {
        "columns": {ID: ids.values} | columns if ids else columns,
        "warnings": [message.as_json(language) for message in assessment.legend],
        "model": assessment.identity,
    }
    return orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY)


def as_rows(columns: Columns) -> list[bytes]:
    tree = {name: c if isinstance(c, np.ndarray) else Each(c) for name, c in columns.items()}
    return json_rows(tree, len(next(iter(columns.values()))), "en")
