"""A section's measuring points, each under the limits on one value."""

from typing import Any, NamedTuple

import numpy as np

from firedamp_models.arrays import Array, Mask
from firedamp_models.assessments.base import Assessment, Inputs
from firedamp_models.assessments.grouping import Groups
from firedamp_models.assessments.outburst import REGIONAL, REGIONAL_NAMES, Outburst
from firedamp_models.assessments.outputs import REASONS, Each, Output, as_result
from firedamp_models.domain import fields as f
from firedamp_models.domain.adsorption import Coal
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.roles import Role
from firedamp_models.domain.rules import (
    CALCULATED,
    FOUR_INDICES,
    CalculatedContent,
    apply_rules,
    own_coal_and_pressure,
)

WIDE_GAP = 0.3  # between the calculated and the measured content, as a share of the measured
SOFTEST = 0.01  # an f of zero is a failed measurement, and is not divided by
LEVELS = (f.DEPTH, f.ELEVATION)


class Point(NamedTuple):
    row: int
    depth: float | None
    elevation: float | None
    deepest: float | None  # of a range, its lower end
    lowest: float | None
    strike: float | None
    east: float | None
    north: float | None
    is_measured: bool  # both pressure and content


def coal_and_pressure(readings: Readings, sections: Groups) -> tuple[Coal, Array]:
    """What each point's content is calculated from."""

    def given(field: f.Field, own: Array) -> Array:
        """Constants are seldom measured. A point with none takes its section's worst."""
        return np.where(np.isnan(own), sections.worst(field, own)[sections.of_row], own)

    coal, pressure = own_coal_and_pressure(readings)
    return Coal(*map(given, (*f.ADSORPTION, f.POROSITY), coal)), pressure


class RowsAsRead(Assessment):
    """A table of the rows as the rules read them."""

    outputs = (Output("shown", Any, column="{}"), REASONS)

    def __init__(self, inputs: Inputs, places: list[dict[str, Any]]) -> None:
        super().__init__(inputs)
        self._places, self.calculated = places, self.readings.absent

    @property
    def shown(self) -> dict[str, Any]:
        readings, names = self.readings, next(iter(self._places), ())
        fields = [field for field in f.FIELDS.values() if readings.supplied(field).any()]
        calculated = {"calculated_gas_content_m3_t": self.calculated}
        return {
            "point": Each(list(map(readings.label, range(self.count)))),
            **{name: Each([place[name] for place in self._places]) for name in names},
            **{field.name: as_result(field, readings.worst_case(field)) for field in fields},
            **({} if np.isnan(self.calculated).all() else calculated),
        }


class Points(RowsAsRead):
    """No point clears alone."""

    def __init__(self, inputs: Inputs, sections: Groups, places: list[dict[str, Any]]) -> None:
        super().__init__(inputs, places)
        readings = self.readings
        self._sites, self._dates = readings.names(Role.SITE), readings.names(Role.DATE)
        # The content is calculated below, where a point may also take its section's constants.
        self.findings = [
            each for each in apply_rules(readings, self.limits) if each.id != CALCULATED
        ]
        self.dangers = {finding.id: finding.tripped for finding in self.findings}
        measured = np.array(list(map(readings.measured, REGIONAL)))
        if self.model:
            # From a row of f or depth alone, an alarm would rest on imputed gas.
            asked, has_gas = Outburst(inputs), ~np.isnan(measured).all(axis=0)
            alarm = asked.alarm | asked.dangers.get("safer_twin_alarms", False)
            self.dangers["model_alarm"] = alarm & has_gas
        self.warn("zero_measurement", measured == 0, REGIONAL_NAMES, blocks=True)
        drained = np.any(list(map(readings.supplied, f.RESIDUALS)), axis=0)
        self.warn("residual_values", drained, blocks=True)
        zone = readings.worst_case(f.ZONE)
        self._limit, _ = self.limits.of(f.CONTENT, zone)
        calculated = CalculatedContent(
            *coal_and_pressure(readings, sections), readings, self.limits
        )
        self._take(calculated)
        self._content = np.fmax(readings.worst_case(f.CONTENT), self.calculated)
        between = self.limits.hangs_on_zone(self._content, zone)
        self.warn("structural_zone_unknown", between, blocks=True)
        real = [field.is_real(values) for field, values in zip(REGIONAL, measured, strict=True)]
        self._is_measured: Mask = real[0] & real[1] & readings.valid

    def _take(self, calculated: CalculatedContent) -> None:
        self.calculated, self.at_most = calculated.content, calculated.at_most
        self.dangers[CALCULATED] = calculated.finding.tripped
        self.warn(CALCULATED, self.dangers[CALCULATED])
        measured = self.readings.measured(f.CONTENT)
        self.warn("content_gap", np.abs(self.calculated - measured) > WIDE_GAP * measured)
        self.warn("analysis_missing", calculated.lacks_analysis, blocks=True)

    def records(self) -> list[Point]:
        numbers = self.readings.numbers
        columns = (
            *map(numbers, LEVELS),
            *(numbers(level, worst=True) for level in LEVELS),
            *map(numbers, (f.STRIKE, f.EAST, f.NORTH)),
        )
        return list(map(Point, range(self.count), *columns, self._is_measured.tolist()))

    def nearness(self) -> list[tuple[float, float]]:
        """Of each point, the highest share of a limit that its gas reaches, and the sum of the
        shares that its coal reaches of the other indices in article 11."""
        worst = self.readings.worst_case
        gas = np.fmax(worst(f.PRESSURE) / self.limits.gas_pressure_mpa, self._content / self._limit)
        softness = FOUR_INDICES[f.FIRMNESS.name] / np.maximum(worst(f.FIRMNESS), SOFTEST)
        others = (worst(of) / FOUR_INDICES[of.name] for of in (f.VELOCITY, f.DESTRUCTION))
        coal = np.nansum([softness, *others], axis=0)
        return list(zip(np.nan_to_num(gas).tolist(), coal.tolist(), strict=True))

    def facts(self, row: int) -> list[object]:
        """Where and when a point was measured, and its gas. Its label may give the site already."""
        site, date = self._sites[row], self._dates[row]
        names = [None if site and str(site) in self.readings.label(row) else site, date]
        values = ((of, self.readings.worst_case(of)[row]) for of in (*LEVELS, *REGIONAL))
        stated = (f"{value:g} {of.unit}" for of, value in values if not np.isnan(value))
        return [*filter(None, names), *stated]
