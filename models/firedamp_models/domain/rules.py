"""The statutory rules of 防治煤与瓦斯突出细则 (2019). They read supplied values only."""

from functools import lru_cache
from typing import Self

import numpy as np

from firedamp_models.arrays import Array, Mask
from firedamp_models.domain.adsorption import Coal
from firedamp_models.domain.face_rules import FACE_INDEX_NAMES, FaceRules
from firedamp_models.domain.fields import (
    ADSORPTION,
    CONTENT,
    DESTRUCTION,
    FACE_CONDITIONS,
    FACE_INDICES,
    FIRMNESS,
    LANGMUIR_A,
    OUTBURST,
    POROSITY,
    PRECURSOR,
    PRESSURE,
    RESIDUAL_CONTENT,
    RESIDUALS,
    VELOCITY,
    ZONE,
    Field,
)
from firedamp_models.domain.findings import Finding
from firedamp_models.domain.limits import STATUTE, Limits, Scope
from firedamp_models.domain.readings import Readings, RowWarning
from firedamp_models.messages import Message

POINT_FIELDS = (PRESSURE, CONTENT, FIRMNESS, VELOCITY, DESTRUCTION, ZONE, PRECURSOR)
RULE_FIELDS = (*POINT_FIELDS, OUTBURST, *FACE_INDICES, *FACE_CONDITIONS)
RULE_NAMES = frozenset(field.name for field in RULE_FIELDS)
CALCULATED = "calculated_content"
FOUR_INDICES = {PRESSURE.name: 0.74, FIRMNESS.name: 0.5, DESTRUCTION.name: 3, VELOCITY.name: 10.0}
# Coal no firmer than each f is outburst-prone from the pressure beside it; any coal from 2 MPa.
FIRMNESS_BANDS = {0.3: 0.74, 0.5: 1.0, 0.8: 1.5}
ANY_COAL_PRESSURE = 2.0


def trips_a_rule(readings: Readings, limits: Limits) -> Mask:
    return np.any([finding.tripped for finding in apply_rules(readings, limits)], axis=0)


def judged_otherwise(readings: Readings, limits: Limits, than: Limits) -> Mask:
    """The rows for which it matters which of the two hold."""

    def outcomes(under: Limits) -> list[Mask]:
        found = [rows for f in apply_rules(readings, under) for rows in (f.tripped, f.clear)]
        if LANGMUIR_A.name in readings.values:
            most = CalculatedContent.of_each_row(readings, under).at_most
            found.append(most >= under.of(CONTENT, readings.worst_case(ZONE))[1])
        return found

    return np.logical_or.reduce(np.not_equal(outcomes(limits), outcomes(than)))


def apply_rules(readings: Readings, limits: Limits) -> list[Finding]:
    findings = [
        _regional_pressure(readings, limits),
        _regional_content(readings, limits),
        *identify_seam(readings),
        _stated(readings, PRECURSOR),
    ]
    if OUTBURST.name in readings.values:
        findings.append(_stated(readings, OUTBURST)._replace(listed=readings.supplied(OUTBURST)))
    findings += (_residual(readings, limits, of) for of in RESIDUALS if of.name in readings.values)
    if LANGMUIR_A.name in readings.values:
        findings.append(CalculatedContent.of_each_row(readings, limits).finding)
    if not FACE_INDEX_NAMES.isdisjoint(readings.values):
        findings += FaceRules(readings, limits).findings
    return findings


def identify_seam(readings: Readings) -> list[Finding]:
    return [_four_indices(readings), _firmness_pressure(readings)]


@lru_cache(maxsize=64)
def regional_source(limits: Limits) -> Message:
    """A mine's source is cited, unless it is only for other limits."""
    changed = {key for key, limit in limits.within().items() if limit != getattr(STATUTE, key)}
    if limits.source is None or (changed and changed.isdisjoint(limits.within(Scope.REGIONAL))):
        return Message("source_regional")
    return Message("source_mine", source=limits.source)


def _all_real(readings: Readings, *fields: Field) -> Mask:
    real = fields[0].is_real(readings.measured(fields[0]))
    for field in fields[1:]:
        real &= field.is_real(readings.measured(field))
    return real


def _regional_pressure(readings: Readings, limits: Limits) -> Finding:
    tripped = readings.worst_case(PRESSURE) >= limits.gas_pressure_mpa
    clear = _all_real(readings, PRESSURE) & ~tripped
    shown = {PRESSURE.name: limits.gas_pressure_mpa}
    return Finding("regional_pressure", regional_source(limits), (PRESSURE,), shown, tripped, clear)


def _regional_content(readings: Readings, limits: Limits) -> Finding:
    content = readings.worst_case(CONTENT)
    trips_from, clears_under = limits.of(CONTENT, readings.worst_case(ZONE))
    clear = _all_real(readings, CONTENT) & (content < clears_under)
    shown = {
        CONTENT.name: limits.gas_content_m3_t,
        "structural_gas_content_m3_t": limits.structural_gas_content_m3_t,
    }
    source, fields = regional_source(limits), (CONTENT, ZONE)
    return Finding("regional_content", source, fields, shown, content >= trips_from, clear)


def own_coal_and_pressure(readings: Readings) -> tuple[Coal, Array]:
    """What each row's content is calculated from. A failed pressure is NaN."""
    pressure = readings.worst_case(PRESSURE)
    coal = Coal(*map(readings.worst_case, (*ADSORPTION, POROSITY)))
    return coal, np.where(PRESSURE.is_real(pressure), pressure, np.nan)


class CalculatedContent:
    """AQ 1026-2006 §5.1. It may trip or hold a row, and never clears."""

    def __init__(self, coal: Coal, pressure: Array, readings: Readings, limits: Limits) -> None:
        self._readings, self._limits, self._zone = readings, limits, readings.worst_case(ZONE)
        self.content: Array = coal.content(pressure).round(4)
        self.at_most: Array = coal.content_at_most(pressure).round(4)

    @classmethod
    def of_each_row(cls, readings: Readings, limits: Limits) -> Self:
        return cls(*own_coal_and_pressure(readings), readings, limits)

    @property
    def finding(self) -> Finding:
        trips_from, _ = self._limits.of(CONTENT, self._zone)
        source, shown = Message("source_calculated"), {CONTENT.name: self._limits.gas_content_m3_t}
        tripped, never = self.content >= trips_from, self._readings.no_row
        listed = ~np.isnan(self.content)
        return Finding(CALCULATED, source, (PRESSURE, *ADSORPTION), shown, tripped, never, listed)

    @property
    def lacks_analysis(self) -> Mask:
        """The rows in which ash and moisture would decide."""
        _, clears_under = self._limits.of(CONTENT, self._zone)
        return np.isnan(self.content) & (self.at_most >= clears_under)

    @property
    def doubts(self) -> list[RowWarning]:
        found = {
            "structural_zone_unknown": self._limits.hangs_on_zone(self.content, self._zone),
            "analysis_missing": self.lacks_analysis,
        }
        return [RowWarning(code, rows, blocks=True) for code, rows in found.items() if rows.any()]


def _residual(readings: Readings, limits: Limits, of: Field) -> Finding:
    """Article 70: what is left after drainage is held to the same limits."""
    original = CONTENT if of is RESIDUAL_CONTENT else PRESSURE
    trips_from, clears_under = limits.of(original, readings.worst_case(ZONE))
    worst, shown = readings.worst_case(of), {original.name: limits.both(original)[0]}
    clear = _all_real(readings, of) & (worst < clears_under)
    rule = "residual_content" if original is CONTENT else "residual_pressure"
    source = Message("source_residual")
    return Finding(rule, source, (of,), shown, worst >= trips_from, clear, readings.supplied(of))


def _four_indices(readings: Readings) -> Finding:
    fields = (PRESSURE, FIRMNESS, DESTRUCTION, VELOCITY)
    tripped = clear = readings.no_row
    if readings.values.keys() >= FOUR_INDICES.keys():
        tripped = readings.worst_case(FIRMNESS) <= FOUR_INDICES[FIRMNESS.name]
        for field in (PRESSURE, DESTRUCTION, VELOCITY):
            tripped &= readings.worst_case(field) >= FOUR_INDICES[field.name]
        clear = _all_real(readings, *fields) & ~tripped
    source = Message("source_four_indices")
    return Finding("four_indices", source, fields, FOUR_INDICES, tripped, clear)


_BAND_EDGES = np.array([*FIRMNESS_BANDS])
_BAND_PRESSURES = np.array([*FIRMNESS_BANDS.values(), ANY_COAL_PRESSURE])
_BANDS_SHOWN = {
    "firmness_at_most": [*FIRMNESS_BANDS, None],
    "gas_pressure_mpa_from": [*FIRMNESS_BANDS.values(), ANY_COAL_PRESSURE],
}


def _firmness_pressure(readings: Readings) -> Finding:
    pressure, firmness = readings.worst_case(PRESSURE), readings.worst_case(FIRMNESS)
    tripped = pressure >= _BAND_PRESSURES[_BAND_EDGES.searchsorted(firmness)]  # NaN sorts last
    fields = (PRESSURE, FIRMNESS)
    clear = _all_real(readings, *fields) & ~tripped
    source = Message("source_identification")
    return Finding("firmness_pressure", source, fields, _BANDS_SHOWN, tripped, clear)


def _stated(readings: Readings, field: Field) -> Finding:
    """A precursor or an outburst is enough alone."""
    tripped = clear = readings.no_row
    if field.name in readings.values:
        tripped = readings.worst_case(field) == 1
        clear = (readings.measured(field) == 0) & ~tripped
    return Finding(field.name, Message("source_identification"), (field,), {}, tripped, clear)
