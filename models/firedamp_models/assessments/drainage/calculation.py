"""What the drained volume says of a unit: the gas that is left, and the output that it allows.

The calculation is from 煤矿瓦斯抽采达标暂行规定 (2011). It may fail a unit, and never clears one.
"""

import math

import numpy as np

from firedamp_models.assessments.by_place import Judgement
from firedamp_models.assessments.drainage.unit import CheckPoint, Values, require
from firedamp_models.domain import fields as f
from firedamp_models.domain.adsorption import Coal
from firedamp_models.domain.limits import Limits
from firedamp_models.messages import Message

MOST_UNEVEN = 0.3  # of the longest time drained
FAR_UNDER = 0.5  # our choice: a calculation under this share of a measurement contradicts it
# The most desorbable gas in m³/t, and the daily output in tonnes that it allows.
OUTPUTS = {4.0: math.inf, 4.5: 10_000, 5.0: 8000, 5.5: 6000, 6.0: 4000, 7.0: 2500, 8.0: 1000}


def calculate_residual(
    judgement: Judgement,
    unit: Values,
    points: list[CheckPoint],
    limits: Limits,
    estimate: float | None,
) -> None:
    """Article 69: first what should be left. `estimate` is for a missing original content."""
    result, coal = judgement.result, Coal.of(unit)
    result.reserves_t, result.drained_m3 = reserves, drained = (
        _reserves(unit),
        unit.get(f.DRAINED),
    )
    require(judgement, unit, f.CONTENT, f.DRAINED, *([] if reserves else [f.RESERVES]))
    if not (original := unit.get(f.CONTENT)):
        original = estimate
        if original is not None:
            result.original_is_estimate = True
            judgement.warnings.append(Message("content_estimated"))
    result.original_content_m3_t = original
    if original is None or not reserves:
        return
    left = round(original - (drained or 0) / reserves, 4)
    in_zone = any(point.stated.get(f.ZONE) for point in points)
    zone = np.array(1 if in_zone else unit.get(f.ZONE, np.nan))
    trips_from, clears_under = map(float, limits.of(f.CONTENT, zone))
    aim = min(clears_under, float(coal.content(limits.gas_pressure_mpa)) if coal else math.inf)
    result.still_to_drain_m3 = max(
        0, math.ceil(round((original - aim) * reserves - (drained or 0), 6))
    )
    if drained is None or result.original_is_estimate:  # it only sizes the work
        return
    result.calculated_content_m3_t = left
    if left <= 0 or left < FAR_UNDER * (result.max_residual_content_m3_t or 0):
        names = [f.CONTENT.name, f.DRAINED.name, f.RESERVES.name]
        judgement.obstacles.append(Message("contradiction", fields=names))
    if left >= trips_from:
        judgement.dangers.append("calculated_content")
    elif left >= clears_under:
        judgement.obstacles.append(Message("structural_zone_unknown"))
    if coal and left > 0:
        result.calculated_pressure_mpa = round(max(0, coal.pressure(left)), 4)
        if result.calculated_pressure_mpa >= limits.gas_pressure_mpa:
            judgement.dangers.append("calculated_pressure")


def _reserves(unit: Values) -> float | None:
    """G = (L − H1 − H2 + 2R)(l − h1 − h2 + R) m γ, unless it is given."""
    if f.RESERVES in unit or not unit.keys() >= {f.FROM, f.TO, f.WIDTH, f.THICKNESS, f.DENSITY}:
        return unit.get(f.RESERVES)
    radius = unit.get(f.HOLE_RADIUS, 0)
    along = unit[f.TO] - unit[f.FROM] - unit.get(f.DRAINED_ALONG, 0) + 2 * radius
    across = unit[f.WIDTH] - unit.get(f.DRAINED_ACROSS, 0) + radius
    return round(max(along, 0) * max(across, 0) * unit[f.THICKNESS] * unit[f.DENSITY], 6) or None


def check_drained_alike(judgement: Judgement, unit: Values) -> None:
    if not require(judgement, unit, f.LONGEST_DAYS, f.SHORTEST_DAYS):
        return
    longest, shortest = unit[f.LONGEST_DAYS], unit[f.SHORTEST_DAYS]
    if shortest > longest:
        names = [f.LONGEST_DAYS.name, f.SHORTEST_DAYS.name]
        judgement.obstacles.append(Message("contradiction", fields=names))
    elif round((longest - shortest) / longest, 9) >= MOST_UNEVEN:
        judgement.obstacles.append(Message("drained_unevenly"))


def allow_output(judgement: Judgement, unit: Values) -> None:
    """From the higher of the calculated and the measured residual."""
    result, coal, planned = judgement.result, Coal.of(unit), unit.get(f.DAILY_OUTPUT, 0)
    residual = max(result.calculated_content_m3_t or 0, result.max_residual_content_m3_t or 0)
    if not residual:
        return
    # With no constants, all of the residual may be desorbable.
    desorbable = round(max(0, residual - float(coal.content(0))), 4) if coal else residual
    allowed = next((tonnes for most, tonnes in OUTPUTS.items() if desorbable <= most), 0)
    if coal:
        result.desorbable_m3_t = desorbable
        result.max_daily_output_t = None if allowed == math.inf else allowed
    if planned > allowed:
        said = judgement.obstacles if coal else judgement.warnings
        said.append(Message("output_too_high" if coal else "desorbable_unknown"))
