"""How much gas does the seam hold here, and is that under the limit?"""

from collections.abc import Collection
from typing import ClassVar, Literal

import numpy as np

from firedamp_models.arrays import Mask
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.base import MODEL_OUTPUTS
from firedamp_models.assessments.decision import REASONS, Decision
from firedamp_models.assessments.outputs import Output
from firedamp_models.domain.fields import CONTENT, PRESSURE, ZONE, Field, Task
from firedamp_models.domain.findings import Finding
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.rules import RULE_NAMES, apply_rules
from firedamp_models.inference.intervals import LEVEL
from firedamp_models.inference.predictor import Estimates, Regressor

DECIMALS = 3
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


class Estimate(Decision):
    task: ClassVar[Task]
    outcomes = ("uncertain", "below", "above")
    level = LEVEL

    def __init__(self, readings: Readings, limits: Limits, model: Model | None) -> None:
        super().__init__(readings, limits, model)
        self._fail_unanswerable(also_answerable=self.tripped)
        self._warn_of_readings()
        target = self.task.target
        self._zone = readings.worst_case(ZONE)
        self.limit, clears_under = limits.of(target, self._zone)
        self.estimate = self.lower = self.upper = self.scale = readings.absent
        near = near_if_structural = readings.no_row
        if model:
            near, near_if_structural = self._estimate(model)
        self.danger = self.alarm
        if target.name in readings.values:
            supplied = readings.worst_case(target)
            self.danger = self.alarm | (supplied >= self.limit)
            near_if_structural = near_if_structural | (supplied >= clears_under)
        if self.findings:
            self.warn("rule_tripped", self.tripped & ~self.danger)
        self.warn("near_limit", near & ~self.danger, blocks=True)
        self.warn(
            "structural_zone_unknown", near_if_structural & ~(near | self.danger), blocks=True
        )
        self.cleared = self.modelled & ~(self.danger | self.tripped | self._blocked())

    @classmethod
    def enough(cls, model: Model | None) -> Collection[str]:
        return super().enough(model) or RULE_NAMES

    def _apply_rules(self) -> list[Finding]:
        stated = not RULE_NAMES.isdisjoint(self.readings.values)
        return apply_rules(self.readings, self.limits) if stated else []

    def _estimate(self, model: Model) -> tuple[Mask, Mask]:
        """Returns the rows that may measure over their limit, and over the structural one."""
        regressor = model.predictor
        assert isinstance(regressor, Regressor) and self.rows
        *figures, self.scale = regressor.estimate(self.rows)
        shown = np.array(figures).round(
            DECIMALS
        )  # limits are judged on the digits that a reply shows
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
        ordinary, structural = self.limits.both(self.task.target)
        near = self.modelled & ~regressor.clears(estimates, ordinary)
        if structural == ordinary:
            return near, near
        if_structural = self.modelled & ~regressor.clears(estimates, structural)
        if ZONE.name not in self.readings.values:
            return near, if_structural
        return near | (if_structural & (self._zone == 1)), if_structural & (self._zone != 0)


class GasContent(Estimate):
    """The estimate, its 90% interval, and its place against the limit."""

    name = task = Task.GAS_CONTENT
    fields = (CONTENT, ZONE)
    outputs = _outputs(CONTENT)


class GasPressure(Estimate):
    """The estimate, its 90% interval, and its place against the limit."""

    name = task = Task.GAS_PRESSURE
    fields = (PRESSURE,)
    outputs = _outputs(PRESSURE)
