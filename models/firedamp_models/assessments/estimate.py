"""How much gas does the seam hold here, and is that under the limit?"""

from collections.abc import Collection
from functools import reduce
from operator import or_
from typing import ClassVar, Literal

import numpy as np

from firedamp_models.arrays import Mask
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.base import Inputs
from firedamp_models.assessments.doubts import doubts_of_calculation
from firedamp_models.assessments.modelled import MODEL_OUTPUTS, Modelled
from firedamp_models.assessments.outputs import REASONS, Output
from firedamp_models.domain.fields import CONTENT, PRESSURE, ZONE, Field
from firedamp_models.domain.rules import RULE_NAMES, apply_rules
from firedamp_models.inference.intervals import LEVEL
from firedamp_models.inference.predictor import Regressor

OWN_RULES = {CONTENT: "regional_content", PRESSURE: "regional_pressure"}
LimitStatus = Literal["uncertain", "below", "above"]


def _outputs(target: Field) -> tuple[Output, ...]:
    return (
        Output("estimate", float | None, target.name, f"predicted_{target.name}"),
        Output("lower", float | None, "interval.lower", "lower"),
        Output("upper", float | None, "interval.upper", "upper"),
        Output("level", float, "interval.level"),
        Output("limit", float, "limit.value"),
        Output("outcome", LimitStatus, "limit.status", "limit_status"),
        *MODEL_OUTPUTS,
        REASONS,
    )


class Estimate(Modelled):
    target: ClassVar[Field]
    outcomes = ("uncertain", "below", "above")
    level = LEVEL

    def __init__(self, inputs: Inputs) -> None:
        super().__init__(inputs)
        readings, target, tripped = self.readings, self.target, self.readings.no_row
        if not RULE_NAMES.isdisjoint(readings.values):
            self.findings = apply_rules(readings, self.limits)
            self.row_warnings += doubts_of_calculation(readings, self.limits)
            tripped = reduce(or_, (finding.tripped for finding in self.findings))
        self._fail_unanswerable(also_answerable=tripped)
        self._zone = readings.worst_case(ZONE)
        self.limit, clears_under = self.limits.of(target, self._zone)
        self.estimate = self.lower = self.upper = self.scale = readings.absent
        self.alarm = readings.no_row
        obstacles, if_structural = self._estimate(self.model) if self.model else ({}, self.alarm)
        self.dangers["model_alarm"] = above = self.alarm
        if target.name in readings.values:
            supplied = readings.worst_case(target)
            self.dangers[OWN_RULES[target]] = supplied >= self.limit
            above = above | (supplied >= self.limit)
            if_structural = if_structural | (supplied >= clears_under)
        if self.findings:
            self.warn("rule_tripped", tripped & ~above)
        explained = above
        for code, rows in obstacles.items():
            self.warn(code, rows & ~above, blocks=True)
            explained = explained | rows
        self.warn("structural_zone_unknown", if_structural & ~explained, blocks=True)
        self.evidence = self.modelled & ~tripped

    @classmethod
    def sufficient_fields(cls, model: Model | None) -> Collection[str]:
        return super().sufficient_fields(model) or RULE_NAMES

    def _estimate(self, model: Model) -> tuple[dict[str, Mask], Mask]:
        """Returns what keeps rows from clearing, and those that a structural zone would keep."""
        regressor = model.predictor
        assert isinstance(regressor, Regressor) and self.rows
        estimates = regressor.estimate(self.rows).as_shown()
        self.estimate, self.lower, self.upper, self.scale = estimates
        if self.modelled is not self.readings.every_row:
            self.estimate, self.lower, self.upper = np.where(self.modelled, estimates[:3], np.nan)
            self.warn("rules_only", ~self.modelled, blocks=True)
        if "wrong_quantity" not in model.caveats:
            self.alarm = self.estimate >= self.limit
        if PRESSURE.name in model.predictor.factors.names:
            zero = self.readings.measured(PRESSURE) == 0
            self.warn("zero_measurement", zero[None], [PRESSURE.name], blocks=True)
        obstacles, if_structural = dict[str, Mask](), self.readings.no_row
        if np.count_nonzero(self.alarm) == self.count:  # no row is left that might clear
            return obstacles, if_structural
        rules = model.clearing_rules(self.limits)
        found = rules.obstacles(self.rows, estimates, self.readings.worst)
        if not (found := {code: rows for code, rows in found.items() if np.count_nonzero(rows)}):
            return obstacles, if_structural
        in_zone = self._zone == 1
        for code, rows in found.items():
            by_limit = rows & self.modelled[None]
            obstacles[code] = by_limit[0] | (by_limit[-1] & in_zone)
            if_structural = if_structural | by_limit[-1]
        return obstacles, if_structural & (self._zone != 0)


class GasContent(Estimate):
    """The estimate, its 90% interval, and its place against the limit."""

    target = CONTENT
    outputs = _outputs(CONTENT)


class GasPressure(Estimate):
    """The estimate, its 90% interval, and its place against the limit."""

    target = PRESSURE
    outputs = _outputs(PRESSURE)
