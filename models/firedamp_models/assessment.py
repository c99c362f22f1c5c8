"""The one path to an answer: columns of readings in, columns of results out."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from firedamp_models.arrays import Array, Mask
from firedamp_models.fields import CONTENT, PRESSURE, ZONE
from firedamp_models.limits import Limits
from firedamp_models.messages import FiredampError
from firedamp_models.model import Model
from firedamp_models.predictor import Regressor
from firedamp_models.readings import Caution, Readings
from firedamp_models.rules import apply_rules

CONTENT_DECIMALS = 3


class Assessment:
    """Rows filled and placed against the training range. By itself, the answer to `impute`."""

    def __init__(self, model: Model, readings: Readings, limits: Limits) -> None:
        self.model, self.readings, self.limits = model, readings, limits
        self.factors = model.predictor.factors
        self.rows = model.predictor.see(self.factors.encode(readings.values, readings.rows))
        self.errors = {
            row: FiredampError("invalid_input", faults) for row, faults in readings.faults.items()
        }
        # The rows that the model speaks for: sound, and with at least one of its factors.
        self.modelled: Mask = ~np.logical_and.reduce(self.rows.gaps, axis=1)
        if self.errors:
            self.modelled[list(self.errors)] = False
        beyond = self.rows.excess != 0
        self.in_domain: Mask = self.modelled & ~(beyond | self.rows.unseen).any(axis=1)
        self.cautions: list[Caution] = list(readings.cautions)
        if not self.in_domain.all():
            self.caution("out_of_domain", beyond, self.factors.names, blocks=True)
            self.caution("unseen_category", self.rows.unseen, self.factors.names, blocks=True)
            answerable = self._answerable()
            for caution in readings.cautions:
                answerable = answerable | (caution.where.any(axis=1) & caution.blocks)
            for row in np.flatnonzero(~answerable).tolist():
                if row not in self.errors:
                    self.errors[row] = FiredampError("no_factors", factors=self.factors.names)

    @cached_property
    def imputed(self) -> Mask:
        return self.rows.gaps & self.modelled[:, None]

    @property
    def warning_codes(self) -> list[str]:
        return self.model.caveats + [caution.code for caution in self.cautions]

    def _answerable(self) -> Mask:
        return self.modelled

    def caution(
        self, code: str, where: Mask, fields: Sequence[str] = ("",), *, blocks: bool = False
    ) -> None:
        where = where.reshape(len(where), len(fields))
        if self.errors:  # a failed row's error says it all
            where = where.copy()
            where[list(self.errors)] = False
        if where.any():
            self.cautions.append(Caution(code, where, fields, blocks))


class Decision(Assessment):
    """An assessment that may clear a location."""

    danger: Mask
    cleared: Mask
    alarm: Mask  # the model's own

    def __init__(self, model: Model, readings: Readings, limits: Limits) -> None:
        super().__init__(model, readings, limits)
        self.findings = apply_rules(readings, limits)
        self.tripped: Mask = np.any([finding.tripped for finding in self.findings], axis=0)
        if readings.unread:
            unread = np.array(list(readings.unread.values())).T
            self.caution("unread_danger", unread, list(readings.unread), blocks=True)
        pressure = readings.measured(PRESSURE)
        tiny = (pressure > 0) & ~PRESSURE.is_real(pressure)
        self.caution("implausible_measurement", tiny, [PRESSURE.name], blocks=True)
        if limits.looser:
            everywhere = np.ones((readings.rows, len(limits.looser)), dtype=bool)
            self.caution("looser_limits", everywhere, limits.looser)

    def _blocked(self, *, but: str = "") -> Mask:
        blocked = np.full(self.readings.rows, bool(self.model.caveats))
        for caution in self.cautions:
            if caution.blocks and caution.code != but:
                blocked |= caution.where.any(axis=1)
        return blocked

    @cached_property
    def reasons(self) -> dict[str, Mask]:
        """Why each row does not clear: what tripped, or else what stood in the way."""
        reasons = {finding.id: finding.tripped for finding in self.findings}
        reasons["model_alarm"] = self.alarm
        doubtful = ~(self.danger | self.cleared)
        for row, error in self.errors.items():
            reasons.setdefault(error.code, np.zeros(len(doubtful), dtype=bool))[row] = doubtful[row]
        reasons |= dict.fromkeys(self.model.caveats, doubtful)
        for caution in (caution for caution in self.cautions if caution.blocks):
            reasons[caution.code] = doubtful & caution.where.any(axis=1)
        return reasons


class GasAssessment(Decision):
    def __init__(self, model: Model, readings: Readings, limits: Limits) -> None:
        super().__init__(model, readings, limits)
        assert isinstance(model.predictor, Regressor)
        # Limits are judged on the digits that a reply shows.
        figures = model.predictor.estimate(self.rows).round(CONTENT_DECIMALS)
        if self.errors:
            figures[:, ~self.modelled] = np.nan
        self.estimate: Array = figures[0]
        self.lower: Array = figures[1]
        self.upper: Array = figures[2]
        self.limit, clears_under = limits.content_limits(readings.at_worst(ZONE))
        supplied = readings.at_worst(CONTENT)
        self.alarm = (self.estimate >= self.limit) & ("wrong_quantity" not in model.caveats)
        self.danger = self.above = self.alarm | (supplied >= self.limit)
        highest = np.fmax(self.upper, supplied)
        self.caution("rule_tripped", self.tripped & ~self.above)
        self.caution("near_limit", ~self.above & (self.upper >= self.limit), blocks=True)
        in_between = (clears_under <= highest) & (highest < self.limit)
        self.caution("structural_zone_unknown", in_between, blocks=True)
        if PRESSURE.name in self.factors.names:
            zero = readings.measured(PRESSURE) == 0
            self.caution("zero_measurement", zero, [PRESSURE.name], blocks=True)
        self.cleared = self.below = self.modelled & ~(self.above | self.tripped | self._blocked())
