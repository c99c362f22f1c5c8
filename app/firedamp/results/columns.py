"""Results as columns: the shape of tables and of the column form of a batch."""

from collections.abc import Sequence
from enum import Enum
from itertools import compress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from firedamp_models.arrays import Mask, distinct_rows
from firedamp_models.assessments.answer import Answer
from firedamp_models.assessments.explanation import ExplanationResults
from firedamp_models.assessments.modelled import Modelled
from firedamp_models.assessments.outputs import Each, Listing, OneOf, Output, Sparse, Texts, Warned
from firedamp_models.messages import Language, Message

Columns: TypeAlias = dict[str, NDArray[Any] | list[Any]]
SEPARATOR = ";"


def results_of(answer: Answer, explained: bool, form: str) -> list[tuple[Output, Any]]:
    """Each output that has a `form`, "key" or "column", with its result."""
    assessment = answer.assessment
    results = [(o, answer.result(o)) for o in assessment.outputs if getattr(o, form)]
    if explained and isinstance(assessment, Modelled) and assessment.model:
        why = ExplanationResults(assessment)
        results += ((o, getattr(why, o.attribute)) for o in why.outputs if getattr(o, form))
        results += ((o, answer.result(o)) for o in assessment.explains if getattr(o, form))
    return results


def result_columns(answer: Answer, language: Language, explained: bool = False) -> Columns:
    if not answer.stricter:
        return _columns(answer, language, explained)
    columns = {own: _columns(own, language, explained) for _, own in answer.shares}

    def merged(name: str) -> NDArray[Any] | list[Any]:
        cells, first = answer.merged(lambda own: list(columns[own][name])), columns[answer][name]
        return np.array(cells, first.dtype) if isinstance(first, np.ndarray) else cells

    return {name: merged(name) for name in columns[answer]}


def _columns(answer: Answer, language: Language, explained: bool) -> Columns:
    columns = {}
    for output, result in results_of(answer, explained, "column"):
        for key, each in result.items() if "{}" in output.column else [("", result)]:
            columns[output.column.format(key)] = as_column(each, answer.count, language)
    return columns


def as_column(result: Any, rows: int, language: Language) -> NDArray[Any] | list[Any]:
    match result:
        case np.ndarray():
            return np.ascontiguousarray(result)
        case OneOf(options, codes):
            return np.array([_cell(each, language) for each in options], dtype=object)[
                codes
            ].tolist()
        case Each(values):
            return [_cell(each, language) for each in values]
        case Texts(by_row):
            texts: list[str | None] = [None] * rows
            for row, words in by_row.items():
                texts[row] = words.text(language)
            return texts
        case Listing(items, masks):
            return _listed([i.code if isinstance(i, Warned) else i for i in items], masks, rows)
        case Sparse(entries, masks):
            return _listed(list(entries), masks, rows)
    return [result] * rows


def as_list(column: NDArray[Any] | Sequence[Any]) -> list[Any]:
    """Plain values, with None for NaN."""
    if not isinstance(column, np.ndarray):
        return list(column)
    values = column.tolist()
    for row in np.flatnonzero(column != column).tolist():
        values[row] = None
    return values


def _cell(value: Any, language: Language) -> Any:
    """A list is joined, and a pair of numbers in one is a range."""
    if type(value) is list:
        return SEPARATOR.join(_item(each) for each in value)
    if isinstance(value, Message):
        return value.text(language)
    return value.value if isinstance(value, Enum) else value


def _item(value: Any) -> str:
    if type(value) is list:
        return "~".join(map(_item, value))
    return value if isinstance(value, str) else f"{value:.10g}"


def _listed(names: Sequence[str], masks: Sequence[Mask], rows: int) -> list[str]:
    if not masks:
        return [""] * rows
    by_name: dict[str, Mask] = {}
    for name, mask in zip(names, masks, strict=True):
        by_name[name] = by_name[name] | mask if name in by_name else mask
    patterns, codes = distinct_rows(list(by_name.values()))
    texts = [SEPARATOR.join(compress(by_name, pattern)) for pattern in patterns]
    return np.array(texts, dtype=object).take(codes).tolist()
