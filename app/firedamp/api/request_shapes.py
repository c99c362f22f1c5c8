"""What a question takes, for OpenAPI. Examples are the served model's typical row, so they run."""

import csv
import io
from collections.abc import Mapping
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from firedamp import input_limits
from firedamp.api.inputs import Name, row_schema, value_type
from firedamp.api.route import Schema
from firedamp.questions.question import ModelUse, Question
from firedamp.results.names import IMPUTED
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.base import ROWS
from firedamp_models.domain.fields import ID, Field, Task
from firedamp_models.messages import label

JSON, BINARY = "application/json", {"type": "string", "format": "binary"}
Models = Mapping[Task, Model | None]
WITHOUT_A_MODEL = {"depth_m": 450, "gas_pressure_mpa": 0.9, "gas_content_m3_t": 9.5}


def one_row_of(question: Question, models: Models) -> Schema:
    return _json(
        _row(_model(question, models)), row=_example(question, models).get(ROWS, [None])[0]
    )


def typed_row_of(question: Question, models: Models) -> Schema:
    row = _example(question, models)[ROWS][0] if _model(question, models) else {}
    typed = {k: str(v) for k, v in row.items() if k != ID} or {
        question.inputs[ROWS].fields[0].name: "0.5"
    }
    return _json(TypeAdapter(dict[str, str]).json_schema(), row=typed)


def rows_of(question: Question, models: Models) -> Schema:
    row, example = _row(_model(question, models)), _example(question, models)
    columns = row | {
        "properties": {name: _array(cell) for name, cell in row["properties"].items()},
        "additionalProperties": _array(row["additionalProperties"]),
    }
    others = {name: _array(row | {"properties": {}}) for name in question.inputs if name != ROWS}
    required = [name for name in others if not question.inputs[name].is_log]
    forms = [
        _object({key: form, **others}, [key, *required])
        for key, form in ((ROWS, _array(row)), ("columns", columns))
    ]
    in_columns = None
    if example and not others:
        in_columns = {
            "columns": {key: [r.get(key) for r in example[ROWS]] for key in example[ROWS][0]}
        }
    return _json({"oneOf": forms}, rows=example or None, columns=in_columns)


def upload_of(question: Question, models: Models) -> Schema:
    example, parts = _example(question, models), {}
    for name in question.inputs:
        file = BINARY | ({"examples": [_as_csv(example[name])]} if name in example else {})
        parts["file" if name == ROWS else name] = file if question.takes_one_file else _array(file)
    required = [
        "file",
        *(n for n, spec in question.inputs.items() if n != ROWS and not spec.is_log),
    ]
    return {"multipart/form-data": {"schema": _object(parts, required)}}


def _model(question: Question, models: Models) -> Model | None:
    return models.get(question.task) if question.task and question.is_about_a_task else None


def _example(question: Question, models: Models) -> Mapping[str, Any]:
    """Empty if the question cannot be answered now."""
    if question.example or not question.is_about_a_task:
        return question.example
    if not (model := _model(question, models)):
        return {} if question.model_use is ModelUse.REQUIRED else {ROWS: [WITHOUT_A_MODEL]}
    row = {factor.name: factor.decode(factor.typical) for factor in model.predictor.factors.each}
    if not question.judges_rows:  # it takes measurements
        target, value = model.card.task.target, float(model.predictor.cases.target[0])
        row[target.name] = bool(value) if target.kind == "flag" else value
    elif not question.may_clear and len(row) > 1:  # it fills a gap
        row[list(row)[-1]] = None
    return {ROWS: [{ID: "B-17", **row}]}


def _row(model: Model | None) -> Schema:
    properties = {name: _cell(field) for name, field in row_schema(model).fields.items()}
    properties[IMPUTED] = TypeAdapter(list[str] | None).json_schema()
    other_spellings = TypeAdapter(Name | bool).json_schema()
    return {"type": "object", "properties": properties, "additionalProperties": other_spellings}


@cache
def _cell(field: Field | None) -> Schema:
    if field is None:
        return TypeAdapter(Name).json_schema()
    description = f"{label('field', field.name, 'en')} {field.unit}".strip()
    return TypeAdapter(value_type(field)).json_schema() | {"description": description}


def _json(schema: Schema, **examples: Any) -> Schema:
    shown = {name: {"value": value} for name, value in examples.items() if value}
    return {JSON: {"schema": schema, "examples": shown}}


def _object(properties: Schema, required: list[str]) -> Schema:
    closed = {"required": required, "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def _array(items: Schema) -> Schema:
    return {"type": "array", "items": items, "maxItems": input_limits.REQUEST_ROWS}


def _as_csv(rows: list[dict[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
