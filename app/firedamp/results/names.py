"""The names of result columns, by which a result file is known when it is read again."""

from collections.abc import Sequence
from typing import Any

from firedamp_models.assessments.base import Assessment
from firedamp_models.assessments.explanation import ExplanationResults
from firedamp_models.assessments.face.assessment import Face
from firedamp_models.assessments.modelled import MODEL_OUTPUTS
from firedamp_models.assessments.prediction import PREDICTIONS
from firedamp_models.domain.fields import FIELDS
from firedamp_models.domain.units import folded
from firedamp_models.messages import label

IMPUTED, FILLS, UNREAD_CELLS, SOURCE_ROW = "imputed", "fills", "unread_cells", "source_row"
SOURCE_FILE = "source_file"
_JUDGES: list[type[Assessment]] = [*PREDICTIONS.values(), Face]
CLOSING_COLUMNS = {output.column for output in MODEL_OUTPUTS} - {""}
OUTCOMES = {outcome for each in _JUDGES for outcome in each.outcomes}
OUTCOMES |= {label("outcome", outcome, "zh") for outcome in OUTCOMES}

_OUTPUTS = [
    *(output for each in _JUDGES for output in (*each.outputs, *each.explains)),
    *ExplanationResults.outputs,
]
_NAMES = {
    FILLS,
    UNREAD_CELLS,
    SOURCE_ROW,
    SOURCE_FILE,
    *(output.column for output in _OUTPUTS if output.column),
}
_PREFIXES = tuple(name.removesuffix("{}") for name in _NAMES if name.endswith("{}"))
_OUTCOME_COLUMNS = {output.column for output in _OUTPUTS if output.attribute == "outcome"}
_BY_CHINESE = {folded(label("column", name, "zh")): name for name in _NAMES}
_FIELDS_BY_CHINESE = {label("field", name, "zh"): name for name in FIELDS}


def is_result_column(name: str) -> bool:
    return name in _NAMES or name.startswith(_PREFIXES)


def column_name(header: str) -> str:
    """The code of a header, which a Chinese workbook gives in words."""
    kind, colon, factor = folded(header).partition(":")
    if pattern := colon and _BY_CHINESE.get(f"{kind}:{{}}"):
        return pattern.format(factor)
    return _BY_CHINESE.get(folded(header)) or header.strip().lower()


def field_name(text: str) -> str:
    return _FIELDS_BY_CHINESE.get(text, text)


def is_outcome_column(name: str, cells: Sequence[Any]) -> bool:
    return name in _OUTCOME_COLUMNS and not OUTCOMES.isdisjoint(cells)


def warns_of(code: str, warnings: str) -> bool:
    return code in warnings or label("reason", code, "zh") in warnings
