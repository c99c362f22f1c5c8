"""How much gas does the seam hold here, and is that under the limit?"""

from collections.abc import Collection
from typing import ClassVar, Literal

import numpy as np

from firedamp_models.arrays import Array
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.base import MODEL_OUTPUTS
from firedamp_models.assessments.decision import REASONS, Decision
from firedamp_models.assessments.outputs import Output
from firedamp_models.domain.fields import CONTENT, PRESSURE, ZONE, Field, Task
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.rules import RULE_NAMES, Finding, apply_rules
from firedamp_models.inference.intervals import LEVEL
from firedamp_models.inference.predictor import Regressor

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
        self.limit, clears_under = limits.of(target, readings.worst_case(ZONE))
        self.estimate = self.lower = self.upper = readings.absent
        if model:
            self._estimate(model)
        supplied = readings.worst_case(target)
        self.danger = self.alarm | (supplied >= self.limit)
        if self.findings:
            self.warn("rule_tripped", self.tripped & ~self.danger)
        highest = np.where(self.danger, np.nan, np.fmax(self.upper, supplied))
        if np.count_nonzero(near := highest >= clears_under):
            self.warn("near_limit", highest >= self.limit, blocks=True)
            self.warn("structural_zone_unknown", near & (highest < self.limit), blocks=True)
        self.cleared = self.modelled & ~(self.danger | self.tripped | self._blocked())

    @classmethod
    def enough(cls, model: Model | None) -> Collection[str]:
        return super().enough(model) or RULE_NAMES

    def _apply_rules(self) -> list[Finding]:
        stated = not RULE_NAMES.isdisjoint(self.readings.values)
        return apply_rules(self.readings, self.limits) if stated else []

    def _estimate(self, model: Model) -> None:
        assert isinstance(model.predictor, Regressor) and self.rows
        # Limits are judged on the digits that a reply shows.
        figures: Array = model.predictor.estimate(self.rows).round(DECIMALS)
        if self.modelled is not self.readings.every_row:
            figures[:, ~self.modelled] = np.nan
            self.warn("rules_only", ~self.modelled, blocks=True)
        self.estimate, self.lower, self.upper = figures
        if "wrong_quantity" not in model.caveats:
            self.alarm = self.estimate >= self.limit
        if PRESSURE.name in model.predictor.factors.names:
            zero = self.readings.measured(PRESSURE) == 0
            self.warn("zero_measurement", zero[None], [PRESSURE.name], blocks=True)


class GasContent(Estimate):
    """The estimate, its 90% interval, and its place against the limit."""

    name = task = Task.GAS_CONTENT
    fields = (CONTENT, ZONE)
    outputs = _outputs(CONTENT)
