"""How much gas does the seam hold here, and is that under the limit?"""

from collections.abc import Collection
from functools import reduce
from operator import or_
from typing import ClassVar, Literal

import numpy as np

from firedamp_models.arrays import Mask
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.base import Inputs
from firedamp_models.assessments.modelled import MODEL_OUTPUTS, Modelled
from firedamp_models.assessments.outputs import REASONS, Output
from firedamp_models.domain.fields import CONTENT, PRESSURE, ZONE, Field
from firedamp_models.domain.rules import RULE_NAMES, apply_rules
from firedamp_models.inference.intervals import LEVEL
from firedamp_models.inference.predictor import Estimates, Regressor

DECIMALS = 3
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
            tripped = reduce(or_, (finding.tripped for finding in self.findings))
        self._fail_unanswerable(also_answerable=tripped)
        self._zone = readings.worst_case(ZONE)
        self.limit, clears_under = self.limits.of(target, self._zone)
        self.estimate = self.lower = self.upper = self.scale = readings.absent
        self.alarm = near = near_if_structural = readings.no_row
        if self.model:
            near, near_if_structural = self._estimate(self.model)
        self.dangers["model_alarm"] = above = self.alarm
        if target.name in readings.values:
            supplied = readings.worst_case(target)
            self.dangers[OWN_RULES[target]] = supplied >= self.limit
            above = above | (supplied >= self.limit)
            near_if_structural = near_if_structural | (supplied >= clears_under)
        if self.findings:
            self.warn("rule_tripped", tripped & ~above)
        self.warn("near_limit", near & ~above, blocks=True)
        self.warn("structural_zone_unknown", near_if_structural & ~(near | above), blocks=True)
        self.evidence = self.modelled & ~tripped

    @classmethod
    def sufficient_fields(cls, model: Model | None) -> Collection[str]:
        return super().sufficient_fields(model) or RULE_NAMES

    def _estimate(self, model: Model) -> tuple[Mask, Mask]:
        """Returns the rows that may measure over their limit, and over the structural one."""
        regressor = model.predictor
        assert isinstance(regressor, Regressor) and self.rows
        *figures, self.scale = regressor.estimate(self.rows)
        shown = np.array(figures).round(DECIMALS)  # a limit is judged on the digits that are shown
        if self.modelled is not self.readings.every_row:
            shown[:, ~self.modelled] = np.nan
            self.warn("rules_only", ~self.modelled, blocks=True)
        self.estimate, self.lower, self.upper = shown
        if "wrong_quantity" not in model.caveats:
            self.alarm = self.estimate >= self.limit
        if PRESSURE.name in model.predictor.factors.names:
            zero = self.readings.measured(PRESSURE) == 0
            self.warn("zero_measurement", zero[None], [PRESSURE.name], blocks=True)
        estimates = Estimates(self.estimate, self.lower, self.upper, self.scale)
        ordinary, structural = self.limits.both(self.target)
        near = self.modelled & ~regressor.clears(estimates, ordinary)
        if structural == ordinary:
            return near, near
        if_structural = self.modelled & ~regressor.clears(estimates, structural)
        if ZONE.name not in self.readings.values:
            return near, if_structural
        return near | (if_structural & (self._zone == 1)), if_structural & (self._zone != 0)


class GasContent(Estimate):
    """The estimate, its 90% interval, and its place against the limit."""

    target = CONTENT
    outputs = _outputs(CONTENT)


class GasPressure(Estimate):
    """The estimate, its 90% interval, and its place against the limit."""

    target = PRESSURE
    outputs = _outputs(PRESSURE)
