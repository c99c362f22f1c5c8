"""A batch, in its row form or its column form."""

from typing import Any, NamedTuple, TypeAlias

import orjson

from firedamp import input_limits
from firedamp.api import inputs
from firedamp.api.json_names import read_names
from firedamp.questions.run import Run, Source, Tables, missing_table
from firedamp.results.columns import result_columns
from firedamp.results.replies import columns_as_rows, replies
from firedamp_models.arrays import chunks
from firedamp_models.assessments.base import ROWS
from firedamp_models.assessments.outputs import Each
from firedamp_models.domain.fields import ID
from firedamp_models.domain.readings import Readings
from firedamp_models.messages import Fault, FiredampError
from firedamp_models.work import SUPERVISOR

Batch: TypeAlias = list[Any] | dict[str, list[Any]]
ROWS_AT_A_TIME = 2000  # replies are large; made in slices, their pieces never pile up


def batch_in(given: Any) -> tuple[Batch, int]:
    """The rows or the columns, and how many rows that is."""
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


def from_json(body: bytes) -> Source:
    """Rows that are judged together, and so never in slices."""

    def read(run: Run) -> Tables:
        given, tables = inputs.parse(body), Tables({})  # anew each time, as reading changes it
        others = [name for name in run.question.inputs if name != ROWS]
        sent = {name: given.pop(name, None) for name in others if type(given) is dict}
        batches = {ROWS: batch_in(given)[0]}
        missing_table(run.question, [ROWS, *(name for name in sent if sent[name] is not None)])
        batches |= {name: batch_in({ROWS: sent[name] or []})[0] for name in others}
        for name, batch in batches.items():
            tables.readings[name], ids = _read_table(run, name, batch)
            tables.ids = ids if name == ROWS else tables.ids
        return tables

    return read


def _read_table(run: Run, name: str, batch: Batch) -> tuple[Readings, Each | None]:
    spec, options = run.spec(name), run.reading_options(name)
    schema = inputs.RowSchema(spec.model, spec, options.ignore)
    read = inputs.read_columns if isinstance(batch, dict) else inputs.read_rows
    readings, ids = read(batch, schema, run.served.limits)  # type: ignore[arg-type]
    read_names(readings, ids, spec, options)
    readings.aliases = options.remembered.same
    if spec.is_log:  # an event that cannot be read might lie in any section
        for row, faults in sorted(readings.faults.items()):
            raise FiredampError(
                "invalid_input", [Fault(f"{name}[{row}].{f}", m) for f, m in faults]
            )
    return readings, ids


class Slices(NamedTuple):
    """A batch's readings and ids, and the work of answering them."""

    parts: list[tuple[Readings, Each | None]]
    in_columns: bool
    seconds: float


def read_slices(run: Run, body: bytes) -> Slices:
    batch, rows = batch_in(inputs.parse(body))
    given = inputs.row_schema(run.served.model), run.served.limits
    if isinstance(batch, dict):
        parts = [inputs.read_columns(batch, *given)]
    else:
        parts = [inputs.read_rows(batch[some], *given) for some in chunks(rows, 1, ROWS_AT_A_TIME)]
    return Slices(parts, isinstance(batch, dict), run.expect_work(r for r, _ in parts))


def answer_batch(run: Run, slices: Slices, request_id: str) -> bytes:
    SUPERVISOR.get().expect(slices.seconds)
    if slices.in_columns:
        return _column_form(run, *slices.parts[0], request_id)
    pieces = [b'{"results":[']
    for readings, ids in slices.parts:
        SUPERVISOR.get().checkpoint()
        _, answers = answer_rows(run, readings, ids, request_id)
        pieces += [b","] * (len(pieces) > 1) + [b",".join(answers)]
    return b"".join([*pieces, b"]}"])


def answer_rows(
    run: Run, readings: Readings, ids: Each | None, request_ids: str | Each
) -> tuple[dict[int, FiredampError], list[bytes]]:
    """The errors by row, and every row's reply."""
    answer = run.ask({ROWS: readings})
    lines, errors = replies(answer, ids, run.language, run.explained), answer.errors
    run.record(
        answer, request_ids, ids, lambda: [None if r in errors else x for r, x in enumerate(lines)]
    )
    return errors, lines


def _column_form(run: Run, readings: Readings, ids: Each | None, request_id: str) -> bytes:
    run.require_columns(readings)
    answer = run.ask({ROWS: readings})
    columns = result_columns(answer, run.language, run.explained)
    run.record(answer, request_id, ids, lambda: columns_as_rows(columns))
    reply = {
        "columns": {ID: ids.values} | columns if ids else columns,
        "warnings": [message.as_json(run.language) for message in answer.legend],
        "model": answer.identity,
    }
    return orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY)
