"""An assessment as columns: the shape of tables and of the column form of a batch."""

from collections.abc import Sequence
from itertools import compress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from firedamp_models.arrays import Indices, Mask
from firedamp_models.assessment import Assessment, Decision, GasAssessment
from firedamp_models.explanation import explain
from firedamp_models.messages import Language, Message
from firedamp_models.verdict import OutburstAssessment

Columns: TypeAlias = dict[str, NDArray[Any] | list[Any]]

IMPUTED = "imputed"
FILLS = "fills"
UNREAD_CELLS = "unread_cells"
SEPARATOR = ";"
GAS_COLUMNS = ("predicted_gas_content_m3_t", "lower", "upper", "limit_status")
OUTBURST_COLUMNS = ("verdict", "probability")
CLOSING_COLUMNS = ("in_domain", IMPUTED, "warnings", "error")
EXPLANATION_COLUMNS = ("baseline", "similar_cases", "measure_next")
EXPLANATION_PREFIXES = ("contribution_", "swing_")
EXPLANATION_DECIMALS = 4

LIMIT_STATUSES = np.array(["uncertain", "below", "above"], dtype=object)
VERDICTS = np.array(["undetermined", "no_danger_indicated", "danger"], dtype=object)


def is_result_column(name: str) -> bool:
    closing = (*CLOSING_COLUMNS, "reasons", FILLS, UNREAD_CELLS)
    return name in (*GAS_COLUMNS, *OUTBURST_COLUMNS, *closing) or explains(name)


def column_name(header: str) -> str:
    return header.strip().lower()


def is_outcome_column(name: str, cells: Sequence[Any]) -> bool:
    outcomes = {*LIMIT_STATUSES, *VERDICTS}
    return name in ("verdict", "limit_status") and not outcomes.isdisjoint(cells)


def warns_of(code: str, warnings: str) -> bool:
    return code in warnings


def explains(name: str) -> bool:
    return name in EXPLANATION_COLUMNS or name.startswith(EXPLANATION_PREFIXES)


def legend(assessment: Assessment) -> list[Message]:
    """What each code in the `warnings` column means."""
    return [Message(code) for code in assessment.model.caveats] + [
        Message(code, fields=list(compress(fields, where.sum(axis=0))))
        for code, where, fields, _ in assessment.cautions
    ]


def outcome_codes(assessment: Assessment) -> tuple[NDArray[Any], Indices]:
    """The task's limit statuses or verdicts, and each row's place among them."""
    if isinstance(assessment, GasAssessment):
        return LIMIT_STATUSES, np.where(assessment.above, 2, assessment.below)
    assert isinstance(assessment, OutburstAssessment)
    return VERDICTS, np.where(assessment.danger, 2, assessment.cleared)


def outcomes(assessment: Assessment) -> list[str]:
    names, codes = outcome_codes(assessment)
    return names[codes].tolist()


def prediction_columns(assessment: Assessment, language: Language, explained: bool) -> Columns:
    a, columns = assessment, Columns()
    if isinstance(a, GasAssessment):
        columns.update(zip(GAS_COLUMNS, (a.estimate, a.lower, a.upper, outcomes(a)), strict=True))
    elif isinstance(a, OutburstAssessment):
        columns.update(zip(OUTBURST_COLUMNS, (outcomes(a), a.probability), strict=True))
    columns |= _closing_columns(a, language)
    assert isinstance(a, Decision)
    columns["reasons"] = _listed(np.array(list(a.reasons.values())).T, list(a.reasons))
    return columns | _explanation_columns(a) if explained else columns


def imputation_columns(assessment: Assessment, language: Language) -> Columns:
    return {**completed_values(assessment), **_closing_columns(assessment, language)}


def completed_values(assessment: Assessment) -> dict[str, list[Any]]:
    """Each factor as it was supplied, with its gaps filled. A failed row is not filled."""
    a, columns = assessment, {}
    for j, factor in enumerate(a.factors.each):
        values = as_list(a.readings.values.get(factor.name, [None] * a.readings.rows))
        rows = np.flatnonzero(a.imputed[:, j])
        for row, value in zip(rows.tolist(), a.rows.filled[rows, j].tolist(), strict=True):
            values[row] = factor.decode(value)
        columns[factor.name] = values
    return columns


def imputed_names(assessment: Assessment) -> list[str]:
    return _listed(assessment.imputed, assessment.factors.names)


def as_list(column: NDArray[Any] | Sequence[Any]) -> list[Any]:
    """Plain values, with None for NaN."""
    if not isinstance(column, np.ndarray):
        return list(column)
    return [None if value != value else value for value in column.tolist()]


def _closing_columns(a: Assessment, language: Language) -> Columns:
    errors: list[str | None] = [None] * a.readings.rows
    for row, error in a.errors.items():
        errors[row] = error.text(language)
    warned = [caution.where.any(axis=1) for caution in a.cautions]
    always = np.ones((a.readings.rows, len(a.model.caveats)), dtype=bool)
    warnings = _listed(np.column_stack([always, *warned]), a.warning_codes)
    closing = (a.in_domain, imputed_names(a), warnings, errors)
    return dict(zip(CLOSING_COLUMNS, closing, strict=True))


def _listed(chosen: Mask, names: Sequence[str]) -> list[str]:
    """Each row's chosen names, joined. Rows share few patterns, so each is joined once."""
    if not chosen.any():
        return [""] * len(chosen)
    patterns = np.ascontiguousarray(chosen).view(f"V{len(names)}").ravel().tolist()
    texts = {pattern: SEPARATOR.join(compress(names, pattern)) for pattern in set(patterns)}
    return [texts[pattern] for pattern in patterns]


def _explanation_columns(a: Assessment) -> Columns:
    predictor = a.model.predictor
    why, blank = explain(predictor, a.rows), np.where(a.modelled, 0.0, np.nan)
    columns: Columns = {"baseline": (why.baseline + blank).round(EXPLANATION_DECIMALS)}
    parts = (why.contributions, why.high - why.low)
    for prefix, part in zip(EXPLANATION_PREFIXES, parts, strict=True):
        for name, values in zip(a.factors.names, part.T, strict=True):
            columns[prefix + name] = (values + blank).round(EXPLANATION_DECIMALS)
    columns["similar_cases"] = [
        SEPARATOR.join(predictor.cases.names[case] for case in cases) if modelled else ""
        for cases, modelled in zip(why.similar.tolist(), a.modelled.tolist(), strict=True)
    ]
    if isinstance(a, OutburstAssessment):
        advice = (a.measure_next.get(row, ()) for row in range(a.readings.rows))
        columns["measure_next"] = [SEPARATOR.join(fields) for fields in advice]
    return columns
