"""Results as columns: the shape of tables and of the column form of a batch."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from firedamp_models.arrays import Mask, distinct_rows
from firedamp_models.assessments import Assessment, Decision
from firedamp_models.assessments.explanation import Explanation
from firedamp_models.assessments.outputs import Each, Listing, OneOf, Output, Sparse, Texts
from firedamp_models.messages import Language, Message

Columns: TypeAlias = dict[str, NDArray[Any] | list[Any]]
SEPARATOR = ";"


def outputs_of(assessment: Assessment, explained: bool) -> Iterator[tuple[object, Output]]:
    """Each output, and the object that holds its result."""
    yield from ((assessment, output) for output in assessment.outputs)
    if explained and assessment.model and isinstance(assessment, Decision):
        explanation = Explanation(assessment)
        yield from ((explanation, output) for output in explanation.outputs)
        yield from ((assessment, output) for output in assessment.explains)


def result_columns(assessment: Assessment, language: Language, explained: bool = False) -> Columns:
    columns = {}
    for holder, output in outputs_of(assessment, explained):
        if output.column:
            result = getattr(holder, output.attribute)
            for key, each in result.items() if "{}" in output.column else [("", result)]:
                columns[output.column.format(key)] = as_column(each, assessment.count, language)
    return columns


def as_column(result: Any, rows: int, language: Language) -> NDArray[Any] | list[Any]:
    match result:
        case np.ndarray():
            return np.ascontiguousarray(result)
        case OneOf(options, codes):
            return np.array(list(map(_joined, options)), dtype=object)[codes].tolist()
        case Each(values):
            return list(map(_joined, values))
        case Texts(by_row):
            texts: list[str | None] = [None] * rows
            for row, words in by_row.items():
                texts[row] = words.text(language)
            return texts
        case Listing(items, masks):
            return _listed([i.code if isinstance(i, Message) else i for i in items], masks, rows)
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


def _joined(value: Any) -> Any:
    return SEPARATOR.join(value) if type(value) is list else value


def _listed(names: Sequence[str], masks: Sequence[Mask], rows: int) -> list[str]:
    if not masks:
        return [""] * rows
    patterns, codes = distinct_rows(masks)
    texts = [SEPARATOR.join(dict.fromkeys(compress(names, pattern))) for pattern in patterns]
    return np.array(texts, dtype=object)[codes].tolist()
