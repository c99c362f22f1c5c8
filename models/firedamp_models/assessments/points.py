"""A section's measuring points, each under the rules."""

import numpy as np

from firedamp_models.arrays import Array, Mask
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.decision import REASONS, Decision
from firedamp_models.assessments.grouping import Groups
from firedamp_models.assessments.outburst import REGIONAL, REGIONAL_NAMES, Outburst
from firedamp_models.domain import fields as f
from firedamp_models.domain.adsorption import calculated_content
from firedamp_models.domain.findings import Finding
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.rules import POINT_FIELDS, apply_rules

WIDE_GAP = 0.3  # between the calculated and the measured content, as a share of the measured
PLACES = (f.DEPTH, f.ELEVATION, f.STRIKE, f.EAST, f.NORTH)


class Points(Decision):
    """No point clears alone. `counted` ones have both P and W measured."""

    name = "points"
    fields = (*POINT_FIELDS, *PLACES, *f.ADSORPTION, f.POROSITY)
    outputs = (REASONS,)

    def __init__(
        self, readings: Readings, limits: Limits, model: Model | None, sections: Groups
    ) -> None:
        super().__init__(readings, limits, None)
        self._warn_of_readings()
        measured = np.array(list(map(readings.measured, REGIONAL)))
        self.warn("zero_measurement", measured == 0, REGIONAL_NAMES, blocks=True)
        self.limit, clears_under = limits.of(f.CONTENT, readings.worst_case(f.ZONE))
        self._calculate(sections, clears_under)
        content = np.fmax(readings.worst_case(f.CONTENT), self.calculated)
        between = (content >= clears_under) & (content < self.limit)
        self.warn("structural_zone_unknown", between, blocks=True)
        if model:
            # From a row of f or depth alone, an alarm would rest on imputed gas.
            asked, has_gas = Outburst(readings, limits, model), ~np.isnan(measured).all(axis=0)
            self.alarm = np.any([asked.alarm, *asked.other_alarms.values()], axis=0) & has_gas
        self.danger = self.tripped | self.alarm | self.other_alarms["calculated_content"]
        self.cleared = readings.no_row
        self.blocked = self._blocked()
        real = [field.is_real(values) for field, values in zip(REGIONAL, measured, strict=True)]
        self.counted: Mask = real[0] & real[1] & self.sound

    def _apply_rules(self) -> list[Finding]:
        return apply_rules(self.readings, self.limits)

    def _calculate(self, sections: Groups, clears_under: Array) -> None:
        readings = self.readings

        def given(field: f.Field) -> Array:
            """Constants are seldom measured. A point with none takes its section's worst."""
            own = readings.worst_case(field)
            return np.where(np.isnan(own), sections.worst(field, own)[sections.of_row], own)

        pressure = readings.worst_case(f.PRESSURE)
        pressure = np.where(f.PRESSURE.is_real(pressure), pressure, np.nan)
        a, b, ash, moisture, density = map(given, f.ADSORPTION)
        free_gas = given(f.POROSITY), density
        self.calculated = calculated_content(pressure, a, b, ash, moisture, *free_gas).round(4)
        self.other_alarms["calculated_content"] = self.calculated >= self.limit
        self.warn("calculated_content", self.other_alarms["calculated_content"])
        measured = readings.measured(f.CONTENT)
        self.warn("content_gap", np.abs(self.calculated - measured) > WIDE_GAP * measured)
        at_most = calculated_content(
            pressure, a, b, np.nan_to_num(ash), np.nan_to_num(moisture), *free_gas
        )
        self.warn(
            "analysis_missing", np.isnan(self.calculated) & (at_most >= clears_under), blocks=True
        )

    @property
    def severity(self) -> Array:
        """Orders the points: dangerous, then in doubt, and within each by nearness to a limit."""
        readings = self.readings
        shares = [
            readings.worst_case(f.PRESSURE) / self.limits.gas_pressure_mpa,
            np.fmax(readings.worst_case(f.CONTENT), self.calculated) / self.limit,
        ]
        nearness = np.nan_to_num(np.fmax.reduce(shares)).clip(0, 1e3)
        return nearness + 1e4 * np.where(self.danger, 2, self.blocked)
