"""A question that ends in danger, a clearance, or doubt. Clearing needs positive evidence."""

from collections.abc import Sequence
from functools import cached_property, reduce
from operator import or_
from typing import Any, ClassVar, Literal

import numpy as np
from typing_extensions import TypedDict

from firedamp_models.arrays import Indices, Mask
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.base import Assessment, as_result
from firedamp_models.assessments.outputs import Listing, OneOf, Output, Sparse
from firedamp_models.domain.face_rules import FACE_NAMES, FaceRules
from firedamp_models.domain.fields import CUTTINGS, DELTA_H2, K1, PRESSURE, Field
from firedamp_models.domain.findings import Finding
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.readings import Readings

Verdict = Literal["undetermined", "no_danger_indicated", "danger"]
RULE_STATUSES = ("not_evaluated", "clear", "tripped")


class Rule(TypedDict):
    id: str
    source: str
    status: Literal["not_evaluated", "clear", "tripped"]
    values: dict[str, float | bool]
    limits: dict[str, Any]


VERDICT = Output("outcome", Verdict, "verdict", "verdict")
RULES = Output("rules", list[Rule], "rules")
REASONS = Output("reasons", list[str], "reasons", "reasons")


class Decision(Assessment):
    outcomes: ClassVar[Sequence[str]] = ("undetermined", "no_danger_indicated", "danger")
    explains: ClassVar[tuple[Output, ...]] = ()  # further columns of an explanation
    danger: Mask
    cleared: Mask

    def __init__(self, readings: Readings, limits: Limits, model: Model | None) -> None:
        super().__init__(readings, limits, model)
        self.findings = self._apply_rules()
        self.tripped: Mask = reduce(or_, (f.tripped for f in self.findings), readings.no_row)
        self.alarm = readings.no_row  # the model's own
        self.other_alarms: dict[str, Mask] = {}  # by the code of the warning that explains each

    def _apply_rules(self) -> list[Finding]:
        raise NotImplementedError

    def _warn_of_readings(self) -> None:
        """What stands in the way whatever the question."""
        readings = self.readings
        if self.task and not self.model:
            self.warn("no_model", readings.every_row, blocks=True)
        if unread := readings.unread | dict.fromkeys(readings.notes[:20], readings.every_row):
            self.warn("unread_danger", np.array(list(unread.values())), list(unread), blocks=True)
        if PRESSURE.name in readings.values:
            pressure = readings.measured(PRESSURE)
            tiny = (pressure > 0) & (pressure < PRESSURE.least_real)
            self.warn("implausible_measurement", tiny[None], [PRESSURE.name], blocks=True)
        if at_face := not FACE_NAMES.isdisjoint(readings.values):
            between = FaceRules(readings, self.limits).between_limits
            self.warn("wet_unknown", between(K1, DELTA_H2), blocks=True)
            self.warn("cuttings_unit_unknown", between(CUTTINGS), blocks=True)
        if looser := [key for key in self.limits.looser if at_face or key in self.limits.regional]:
            self.warn("looser_limits", np.ones((len(looser), readings.rows), dtype=bool), looser)

    def _blocked(self, *, but: str = "") -> Mask:
        masks = (w.rows for w in self.row_warnings if w.blocks and w.code != but)
        return reduce(or_, masks, ~self.sound if self.errors else self.readings.no_row)

    @cached_property
    def outcome_codes(self) -> Indices:
        return np.where(self.danger, 2, self.cleared)

    @property
    def outcome(self) -> OneOf:
        return OneOf(self.outcomes, self.outcome_codes)

    @property
    def reasons(self) -> Listing:
        """Why each row does not clear: what tripped, or else what stood in the way."""
        reasons = {finding.id: finding.tripped for finding in self.findings}
        reasons |= {"model_alarm": self.alarm} | self.other_alarms
        doubtful = self.outcome_codes == 0
        for row, error in self.errors.items():
            if error.code not in reasons:
                reasons[error.code] = self.readings.no_row.copy()
            reasons[error.code][row] = doubtful[row]
        for warning in self.row_warnings:
            if warning.blocks:
                reasons[warning.code] = reasons.get(warning.code, False) | (doubtful & warning.rows)
        return Listing(list(reasons), list(reasons.values()))

    @property
    def rules(self) -> Sparse:
        readings, entries, listed = self.readings, [], []
        read: dict[Field, tuple[Any, Mask]] = {}
        for finding in self.findings:
            values, stated = {}, []
            for field in finding.fields:
                if field not in read and type(readings.values.get(field.name)) is np.ndarray:
                    worst = readings.worst_case(field)
                    read[field] = as_result(field, worst), worst == worst
                if field in read:
                    values[field.name] = read[field][0]
                    stated.append(read[field][1])
            entries.append({
                "id": finding.id,
                "source": finding.source,
                "status": self._status(finding),
                "values": Sparse(values, stated) if values else {},
                "limits": finding.limits,
            })  # fmt: skip
            listed.append(readings.every_row if finding.listed is None else finding.listed)
        return Sparse(entries, listed)

    def _status(self, finding: Finding) -> OneOf | str:
        if finding.tripped is finding.clear is self.readings.no_row:  # nothing of it was supplied
            return RULE_STATUSES[0]
        return OneOf(RULE_STATUSES, np.where(finding.tripped, 2, finding.clear))
