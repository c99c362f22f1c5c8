"""The outburst verdict. The model can raise an alarm and can never cancel one."""

from functools import cached_property

import numpy as np

from firedamp_models.arrays import Array, Indices, Mask
from firedamp_models.assessment import Decision
from firedamp_models.fields import CONTENT, PRESSURE, ZONE
from firedamp_models.limits import Limits
from firedamp_models.model import Model
from firedamp_models.predictor import PROBABILITY_DECIMALS, Classifier
from firedamp_models.readings import Readings
from firedamp_models.rules import RULE_FIELDS
from firedamp_models.sensitivity import answer_ranges, highest_answer

STATUTORY = (PRESSURE.name, CONTENT.name)


class OutburstAssessment(Decision):
    """Rows that are neither `danger` nor `cleared` are undetermined."""

    def __init__(self, model: Model, readings: Readings, limits: Limits) -> None:
        super().__init__(model, readings, limits)
        assert isinstance(model.predictor, Classifier)
        self.classifier = classifier = model.predictor
        probability = classifier.predict(self.rows)
        self.probability: Array = np.where(
            self.modelled, probability.round(PROBABILITY_DECIMALS), np.nan
        )
        self.alarm = classifier.alarms(self.probability)

        self.danger = self.alarm | self.tripped

        pressure, content = self.findings[:2]
        self.cleared = pressure.clear & content.clear & self.modelled & ~self.danger
        self.cleared &= ~self._blocked(but="out_of_domain")
        if not self.in_domain.all():
            unsafe = (self.rows.excess != 0) & (self.rows.excess * self.factors.side >= 0)
            self.cleared &= ~(unsafe | self.rows.unseen).any(axis=1)
            self.caution("rules_only", ~self.modelled, blocks=True)
        self._hinges_on_gaps = self._alarm_within_ranges()
        self.cleared &= ~self._hinges_on_gaps

        self.undetermined: Mask = ~(self.danger | self.cleared)
        if self.undetermined.any():
            self._give_reasons()

    def _answerable(self) -> Mask:
        ruled = [~np.isnan(self.readings.measured(field)) for field in RULE_FIELDS]
        return self.modelled | np.any(ruled, axis=0)

    def _alarm_within_ranges(self) -> Mask:
        possible = np.zeros(self.readings.rows, dtype=bool)
        if self.rows.has_gaps:
            among = np.flatnonzero(self.cleared & self.rows.gaps.any(axis=1))
            if len(among):
                highest = highest_answer(self.classifier, self.rows, among)
                possible[among] = self.classifier.alarms(highest)
        return possible

    def _give_reasons(self) -> None:
        measured = np.array([self.readings.measured(field) for field in (PRESSURE, CONTENT)]).T
        undetermined = self.undetermined[:, None]
        self._unmeasured = ~np.array([PRESSURE.is_real(measured[:, 0]), measured[:, 1] > 0]).T
        self._zone_matters = (measured[:, 1] > 0) & ~self.findings[1].clear
        self.caution(
            "missing_measurement", undetermined & np.isnan(measured), STATUTORY, blocks=True
        )
        self.caution("zero_measurement", undetermined & (measured == 0), STATUTORY, blocks=True)
        self.caution("structural_zone_unknown", self.undetermined & self._zone_matters, blocks=True)
        self.caution("alarm_within_ranges", self._hinges_on_gaps, blocks=True)

    @cached_property
    def measure_next(self) -> dict[int, list[str]]:
        """For each undetermined row, the fields that would settle it, most telling first."""
        among: Indices = np.flatnonzero(self.undetermined)
        if not len(among):
            return {}
        low, high = answer_ranges(self.classifier, self.rows, among)
        gaps = self.imputed[among]
        decisive = gaps & self.classifier.alarms(high)
        # Where no gap could raise the alarm alone, only all of them together settle the row.
        decisive |= gaps & (self._hinges_on_gaps[among] & ~decisive.any(axis=1))[:, None]
        swings = np.where(gaps, high - low, np.inf).tolist()
        advice = {}
        for row, row_swings, row_decisive in zip(among.tolist(), swings, decisive, strict=True):
            swing = dict(zip(self.factors.names, row_swings, strict=True))
            names = [*STATUTORY, ZONE.name, *self.factors.names]
            wanted = [*self._unmeasured[row], self._zone_matters[row], *row_decisive]
            fields = dict.fromkeys(name for name, want in zip(names, wanted, strict=True) if want)
            advice[row] = sorted(fields, key=lambda name: -swing.get(name, np.inf))
        return advice
