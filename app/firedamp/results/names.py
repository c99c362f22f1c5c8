"""The names of result columns, by which a result file is known when it is read again."""

from collections.abc import Sequence
from typing import Any

from firedamp_models.assessments import ASSESSMENTS
from firedamp_models.assessments.base import MODEL_OUTPUTS
from firedamp_models.assessments.explanation import Explanation

IMPUTED, FILLS, UNREAD_CELLS = "imputed", "fills", "unread_cells"
CLOSING_COLUMNS = {output.column for output in MODEL_OUTPUTS} - {""}
OUTCOMES = {outcome for each in ASSESSMENTS.values() for outcome in each.outcomes}

_OUTPUTS = [
    *(output for each in ASSESSMENTS.values() for output in (*each.outputs, *each.explains)),
    *Explanation.outputs,
]
_NAMES = {FILLS, UNREAD_CELLS, *(output.column for output in _OUTPUTS if output.column)}
_PREFIXES = tuple(name.removesuffix("{}") for name in _NAMES if name.endswith("{}"))
_OUTCOME_COLUMNS = {output.column for output in _OUTPUTS if output.attribute == "outcome"}


def is_result_column(name: str) -> bool:
    return name in _NAMES or name.startswith(_PREFIXES)


def column_name(header: str) -> str:
    return header.strip().lower()


def is_outcome_column(name: str, cells: Sequence[Any]) -> bool:
    return name in _OUTCOME_COLUMNS and not OUTCOMES.isdisjoint(cells)


def warns_of(code: str, warnings: str) -> bool:
    return code in warnings
