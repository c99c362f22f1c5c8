"""An assessment as one JSON reply for each row."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import compress
from typing import Any, TypeAlias

import numpy as np

from firedamp.results import EXPLANATION_DECIMALS, as_list, completed_values, outcomes
from firedamp_models.assessment import Assessment, Decision, GasAssessment
from firedamp_models.explanation import explain
from firedamp_models.fields import Field
from firedamp_models.intervals import LEVEL
from firedamp_models.messages import Language, Message
from firedamp_models.rules import RULE_FIELDS
from firedamp_models.verdict import OutburstAssessment

Reply: TypeAlias = dict[str, Any]
Part: TypeAlias = Callable[[int], Reply]  # some keys of a row's reply
RULE_STATUSES = ("not_evaluated", "clear", "tripped")
_AS_KIND: dict[str, Callable[[float], object]] = {"number": float, "grade": int, "flag": bool}


def replies(a: Assessment, ids: list[Any], language: Language, explained: bool) -> Iterator[Reply]:
    """A failed row's reply is its error."""
    if isinstance(a, GasAssessment):
        answer = _gas_content(a)
    elif isinstance(a, OutburstAssessment):
        answer = _outburst(a, language)
    else:
        answer, explained = _imputation(a), False
    explanation = _explanation(a) if explained else None
    imputed, warnings, in_domain = _imputed(a), _warnings(a, language), a.in_domain.tolist()
    for row, row_id in enumerate(ids):
        if row in a.errors:
            yield a.errors[row].as_json(language)
            continue
        reply = {
            "id": row_id,
            **answer(row),
            "in_domain": in_domain[row],
            "imputed": imputed.get(row, {}),
            "warnings": warnings[row],
            "model": a.model.identity,
        }
        if isinstance(a, Decision):
            reply["reasons"] = [reason for reason, where in a.reasons.items() if where[row]]
        yield reply | explanation(row) if explanation else reply


def _gas_content(a: GasAssessment) -> Part:
    estimate, lower, upper, limit = (x.tolist() for x in (a.estimate, a.lower, a.upper, a.limit))
    statuses = outcomes(a)
    return lambda row: {
        "gas_content_m3_t": estimate[row],
        "interval": {"lower": lower[row], "upper": upper[row], "level": LEVEL},
        "limit": {"value": limit[row], "status": statuses[row]},
    }


def _outburst(a: OutburstAssessment, language: Language) -> Part:
    verdicts, probabilities, alarms = outcomes(a), as_list(a.probability), a.alarm.tolist()
    supplied = {
        field.name: _typed(a, field) for field in RULE_FIELDS if field.name in a.readings.values
    }
    rules = [
        (
            rule,
            rule.source.text(language),
            (rule.clear + 2 * rule.tripped).tolist(),
            [(field.name, supplied[field.name]) for field in rule.fields if field.name in supplied],
        )
        for rule in a.findings
    ]

    def part(row: int) -> Reply:
        prediction = {
            "outburst": alarms[row],
            "probability": probabilities[row],
            "threshold": a.classifier.threshold,
        }
        return {
            "verdict": verdicts[row],
            "prediction": None if probabilities[row] is None else prediction,
            "rules": [
                {
                    "id": rule.id,
                    "source": source,
                    "status": RULE_STATUSES[statuses[row]],
                    "values": {name: cells[row] for name, cells in read if cells[row] is not None},
                    "limits": rule.limits,
                }
                for rule, source, statuses, read in rules
                if statuses[row] or rule.id != "outburst"
            ],
            "measure_next": a.measure_next.get(row, []),
        }

    return part


def _typed(a: Assessment, field: Field) -> list[Any]:
    typed = _AS_KIND[field.kind]
    return [
        None if value != value else typed(value) for value in a.readings.at_worst(field).tolist()
    ]


def _imputation(a: Assessment) -> Part:
    values, (low, high) = completed_values(a), a.rows.ranges
    ranges: dict[int, Reply] = {}
    for row, j, *ends in _at_gaps(a, low, high):
        factor = a.factors.each[j]
        ranges.setdefault(row, {})[factor.name] = factor.levels or list(map(factor.decode, ends))
    return lambda row: {
        "values": {name: column[row] for name, column in values.items()}
        | ({"imputed": list(ranges[row])} if row in ranges else {}),
        "ranges": ranges.get(row, {}),
    }


def _at_gaps(a: Assessment, *matrices: Any) -> Iterator[tuple[Any, ...]]:
    """The row and factor of each imputed cell, and each matrix's value there."""
    at = np.nonzero(a.imputed)
    return zip(*(index.tolist() for index in at), *(m[at].tolist() for m in matrices), strict=True)


def _imputed(a: Assessment) -> dict[int, Reply]:
    imputed: dict[int, Reply] = {}
    for row, j, value in _at_gaps(a, a.rows.filled) if a.rows.has_gaps else ():
        imputed.setdefault(row, {})[a.factors.names[j]] = a.factors.each[j].decode(value)
    return imputed


def _warnings(a: Assessment, language: Language) -> list[list[dict[str, str]]]:
    warnings = [[Message(code).as_json(language) for code in a.model.caveats]] * a.readings.rows
    for code, where, fields, _ in a.cautions:
        worded: dict[tuple[bool, ...], dict[str, str]] = {}
        for row, chosen in enumerate(map(tuple, where.tolist())):
            if any(chosen):
                if chosen not in worded:
                    message = Message(code, fields=list(compress(fields, chosen)))
                    worded[chosen] = message.as_json(language)
                warnings[row] = [*warnings[row], worded[chosen]]
    return warnings


def _explanation(a: Assessment) -> Part:
    predictor, factors = a.model.predictor, a.factors
    why, cases = explain(predictor, a.rows), predictor.cases
    contributions, similar = why.contributions.round(EXPLANATION_DECIMALS), why.similar.tolist()
    missing: dict[int, Reply] = {}
    ends = (end.round(EXPLANATION_DECIMALS) for end in (why.low, why.high, why.high - why.low))
    for row, j, low, high, swing in sorted(_at_gaps(a, *ends), key=lambda gap: -gap[-1]):
        missing.setdefault(row, {})[factors.names[j]] = {"low": low, "high": high, "swing": swing}

    @cache
    def case(at: int) -> Reply:
        cells = zip(factors.each, cases.measured[at].tolist(), strict=True)
        values = {f.name: None if value != value else f.decode(value) for f, value in cells}
        return {"case": cases.names[at], "values": values, "target": float(cases.target[at])}

    return lambda row: {
        "explanation": {
            "baseline": round(why.baseline, EXPLANATION_DECIMALS),
            "contributions": dict(zip(factors.names, contributions[row].tolist(), strict=True)),
            "similar_cases": [case(at) for at in similar[row]],
            "missing": missing.get(row, {}),
        }
        if a.modelled[row]
        else None
    }
