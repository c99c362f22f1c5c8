"""Each rule with its values, limits and status, as a reply lists them."""

from collections.abc import Sequence
from typing import Any, Literal, get_args

import numpy as np
from typing_extensions import TypedDict

from firedamp_models.arrays import Mask
from firedamp_models.assessments.outputs import OneOf, Output, Sparse, as_result
from firedamp_models.domain.fields import Field
from firedamp_models.domain.findings import Finding
from firedamp_models.domain.readings import Readings

RuleStatus = Literal["not_evaluated", "clear", "tripped"]
_STATUSES = get_args(RuleStatus)


class Rule(TypedDict):
    id: str
    source: str
    status: RuleStatus
    values: dict[str, float | bool]
    limits: dict[str, Any]


RULES = Output("rules", list[Rule], "rules")


def rule_results(findings: Sequence[Finding], readings: Readings) -> Sparse:
    entries, listed = [], []
    read: dict[Field, tuple[Any, Mask]] = {}
    for finding in findings:
        values, stated = {}, []
        for field in finding.fields:
            if field not in read and type(readings.values.get(field.name)) is np.ndarray:
                worst = readings.worst_case(field)
                read[field] = as_result(field, worst), worst == worst
            if field in read:
                values[field.name] = read[field][0]
                stated.append(read[field][1])
        status: str | OneOf = _STATUSES[0]
        if not (finding.tripped is finding.clear is readings.no_row):  # some of it was supplied
            status = OneOf(_STATUSES, np.where(finding.tripped, 2, finding.clear))
        entries.append({
            "id": finding.id,
            "source": finding.source,
            "status": status,
            "values": Sparse(values, stated) if values else {},
            "limits": finding.limits,
        })  # fmt: skip
        listed.append(readings.every_row if finding.listed is None else finding.listed)
    return Sparse(entries, listed)
