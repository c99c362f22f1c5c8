"""Has drainage worked? The effect check of articles 65 to 72, unit by unit.

The calculation is from 煤矿瓦斯抽采达标暂行规定 (2011). It may fail a unit, and never clears one.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from firedamp_models.assessments.base import ROWS, Inputs
from firedamp_models.assessments.by_place import ByPlace, Judgement, outputs_of
from firedamp_models.assessments.coverage import SAME_POSITION_M
from firedamp_models.assessments.doubts import doubtful_rows
from firedamp_models.assessments.drainage.neighbours import CheckedUnit, Neighbours
from firedamp_models.assessments.drainage.unit import (
    CheckPoint,
    UnitResult,
    Values,
    add_range,
    fail_around,
    lies_within,
)
from firedamp_models.assessments.estimate import GasContent
from firedamp_models.assessments.outputs import IDENTITY
from firedamp_models.assessments.points import RowsAsRead
from firedamp_models.domain import fields as f
from firedamp_models.domain.adsorption import Coal
from firedamp_models.domain.calendar import certain_day
from firedamp_models.domain.choices import RegionalMeasure, choice_of
from firedamp_models.domain.places import Place, Places, in_order
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.roles import Role
from firedamp_models.domain.rules import apply_rules
from firedamp_models.messages import Message

UNITS = "units"
UNIT_NAMES = (Role.MINE, Role.SEAM, Role.UNIT)
MOST_UNEVEN = 0.3  # of the longest time drained
FAR_UNDER = 0.5  # our choice: a calculation under this share of a measurement contradicts it
# The most desorbable gas in m³/t, and the daily output in tonnes that it allows.
OUTPUTS = {4.0: math.inf, 4.5: 10_000, 5.0: 8000, 5.5: 6000, 6.0: 4000, 7.0: 2500, 8.0: 1000}
_ORIGINAL_RULES = (
    "calculated_content",
    "regional_pressure",
    "regional_content",
    "four_indices",
    "firmness_pressure",
)


class Layout(NamedTuple):
    """Article 72."""

    step_m: float
    in_each_step: int
    in_all: int
    shortest_stage_m: float = 200


class Drainage(ByPlace):
    """`max_daily_output_t` is null where the desorbable gas sets no limit, or is not known."""

    outputs = (*outputs_of(UnitResult), IDENTITY)
    part_types = {"points": RowsAsRead}  # noqa: RUF012

    def judge(self) -> list[Judgement]:
        self.units = units = self.inputs.tables[UNITS]
        distinct = self.inputs.options.get("distinct", ())
        places = Places(UNIT_NAMES, [units, self.readings], distinct)
        self.check_points, self.values = self._check_points(), _stated(units, f.UNIT_FIELDS)
        self._of_units = apply_rules(units, self.limits)
        self._faces = Places((Role.MINE, Role.SEAM, Role.FACE), [units, self.readings], distinct)
        listed, sampled = _members(places)
        doubtful, checked = doubtful_rows(self.readings, self.limits), []
        for place in in_order({*listed, *sampled}):
            rows = {ROWS: sampled.get(place, []), UNITS: listed.get(place, [])}
            judgement = Judgement(UnitResult(places.shown(place)), rows)
            unit = self.values[rows[UNITS][0]] if rows[UNITS] else {}
            points = [self.check_points[row] for row in rows[ROWS]]
            self._judge_unit(judgement, unit, points)
            judgement.result.errors = self.faults_of(rows)
            face, in_doubt = self._face_of(judgement), [p for p in points if doubtful[p.row]]
            checked.append(CheckedUnit(place, face, unit, points, in_doubt, judgement))
        Neighbours(checked, places, self._faces, self.readings.label).restrict(self.limits)
        self.parts["points"] = shown = RowsAsRead(
            self.inputs, list(map(places.shown, places.of_rows[1]))
        )
        for point in self.check_points:
            for reason in point.failures:
                shown.dangers.setdefault(reason, self.readings.no_row.copy())[point.row] = True
        return [each.judgement for each in checked]

    def _check_points(self) -> list[CheckPoint]:
        readings, findings = self.readings, apply_rules(self.readings, self.limits)
        failures = defaultdict[int, list[str]](list)
        # Under a plain header these may be residuals, or may be what the coal held before.
        self._maybe_residual = readings.no_row.copy()
        for finding in findings:
            if finding.id in _ORIGINAL_RULES:
                self._maybe_residual |= finding.tripped
            else:  # article 70
                for row in np.flatnonzero(finding.tripped).tolist():
                    failures[row].append(finding.id)
        real = f.RESIDUAL_CONTENT.is_real(readings.measured(f.RESIDUAL_CONTENT)) & readings.valid
        columns = (
            readings.names(Role.SITE),
            *map(readings.numbers, (f.CHAINAGE, f.OFFSET)),
            readings.numbers(f.RESIDUAL_CONTENT, worst=True),
        )
        stated = _stated(readings, (*f.RESIDUALS, f.ZONE, f.DEPTH))
        dates = readings.names(Role.DATE)
        days = {date: certain_day(str(date or "")) for date in set(dates)}
        return [
            CheckPoint(
                row,
                name,
                chainage,
                offset,
                content,
                failures[row],
                bool(real[row]) and not failures[row],
                days[dates[row]],
                stated[row],
            )
            for row, (name, chainage, offset, content) in enumerate(zip(*columns, strict=True))
        ]

    def _judge_unit(self, judgement: Judgement, unit: Values, points: list[CheckPoint]) -> None:
        result, listed = judgement.result, judgement.rows[UNITS]
        result.from_m, result.to_m, result.points = unit.get(f.FROM), unit.get(f.TO), len(points)
        self._judge_points(judgement, unit, points)
        if len(listed) != 1:
            judgement.obstacles.append(Message("unit_twice" if listed else "unit_not_listed"))
            return
        measure = self.units.names(Role.MEASURE)[listed[0]]
        result.measure = measure and choice_of(Role.MEASURE, measure)
        if not result.measure:
            judgement.obstacles.append(Message("missing_input", fields=[Role.MEASURE]))
        for finding in self._of_units:  # article 70, wherever in the unit it was seen
            if finding.id not in _ORIGINAL_RULES and finding.tripped[listed[0]]:
                judgement.dangers.append(finding.id)
                fail_around(result, None)
        # Article 68: under a protective layer the measurements decide, with no calculation.
        if result.measure is not RegionalMeasure.PROTECTIVE_LAYER:
            self._calculate(judgement, unit, points)
            _check_drained_alike(judgement, unit)
        _allow_output(judgement, unit)
        face, named = self._face_of(judgement), {self._faces.of_rows[1][p.row] for p in points}
        for other in in_order(each for each in named if not self._faces.is_same(face, each)):
            judgement.note_unmatched(self._faces, face, other)
        points = [point for point in points if lies_within(point, result, unit)]
        if result.measure is RegionalMeasure.CROSSCUT:
            _check_crosscut(judgement, points)
        elif result.measure:
            _check_layout(judgement, unit, points)
        if result.measure is RegionalMeasure.STRIP_IN_SEAM:
            _warn_of_in_seam_strip(judgement, unit)
        judgement.evidence = any(point.passes for point in points)

    def _judge_points(self, judgement: Judgement, unit: Values, points: list[CheckPoint]) -> None:
        """Article 70. A point is in a structural zone if it or its unit says so."""
        result, (limit, structural) = judgement.result, self.limits.both(f.CONTENT)
        contents = [point.content for point in points if point.content is not None]
        result.max_residual_content_m3_t = max(contents, default=None)
        for point in points:
            own, failures = point.stated, list(point.failures)
            zone = max((each[f.ZONE] for each in (own, unit) if f.ZONE in each), default=None)
            if structural <= (point.content or 0) < limit and zone != 0:
                if zone:
                    failures.append("residual_content")
                else:
                    judgement.obstacles.append(Message("structural_zone_unknown"))
            if failed := [
                of.name for of in f.RESIDUALS if of in own and not of.is_real(np.array(own[of]))
            ]:
                judgement.obstacles.append(Message("zero_measurement", fields=failed))
            if self._maybe_residual[point.row]:
                judgement.obstacles.append(Message("original_at_check_point"))
            if failures:
                point.failures[:] = failures
                judgement.dangers += failures
                judgement.causes.append(
                    Message("danger_at_point", point=self.readings.label(point.row))
                )
                fail_around(result, point.chainage)
        if not contents:
            judgement.obstacles.append(Message("missing_input", fields=[f.RESIDUAL_CONTENT.name]))

    def _calculate(self, judgement: Judgement, unit: Values, points: list[CheckPoint]) -> None:
        """Article 69: first what should be left."""
        result, coal = judgement.result, Coal.of(unit)
        result.reserves_t, result.drained_m3 = reserves, drained = (
            _reserves(unit),
            unit.get(f.DRAINED),
        )
        _require(judgement, unit, f.CONTENT, f.DRAINED, *([] if reserves else [f.RESERVES]))
        if not (original := unit.get(f.CONTENT)):
            original = self._upper_bound(judgement.rows[UNITS][0], unit, points)
            if original is not None:
                result.original_is_estimate = True
                judgement.warnings.append(Message("content_estimated"))
        result.original_content_m3_t = original
        if original is None or not reserves:
            return
        left = round(original - (drained or 0) / reserves, 4)
        in_zone = any(point.stated.get(f.ZONE) for point in points)
        zone = np.array(1 if in_zone else unit.get(f.ZONE, np.nan))
        trips_from, clears_under = map(float, self.limits.of(f.CONTENT, zone))
        aim = min(
            clears_under, float(coal.content(self.limits.gas_pressure_mpa)) if coal else math.inf
        )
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
            if result.calculated_pressure_mpa >= self.limits.gas_pressure_mpa:
                judgement.dangers.append("calculated_pressure")

    def _upper_bound(self, row: int, unit: Values, points: list[CheckPoint]) -> float | None:
        """Of the mine's gas-content model, at the unit's deepest point."""
        depths = [
            each[f.DEPTH] for each in (unit, *(point.stated for point in points)) if f.DEPTH in each
        ]
        if not self.model or self.model.caveats or not depths:
            return None
        if f.DEPTH.name not in (factors := self.model.predictor.factors.names):
            return None
        given = self.units.values
        asked = {name: given[name][row : row + 1] for name in factors if name in given}
        readings = Readings(1, asked | {f.DEPTH.name: np.array([max(depths)])})
        return float(GasContent(Inputs({ROWS: readings}, self.limits, self.model)).upper[0])

    def _face_of(self, judgement: Judgement) -> Place:
        """As its row among the units has it, or else its points."""
        tables = zip((UNITS, ROWS), self._faces.of_rows, strict=True)
        stated = [of_rows[row] for name, of_rows in tables for row in judgement.rows[name]]
        return next((face for face in stated if face[-1]), stated[0])


def _members(places: Places) -> tuple[dict[Place, list[int]], dict[Place, list[int]]]:
    """Each unit's rows among the units, and among the points."""
    of_units, of_points = places.of_rows
    if len(set(of_units)) == 1 and not any(place[-1] for place in of_points):
        of_points = [(*place[:-1], of_units[0][-1]) for place in of_points]  # there is no other
    completed = places.completions({*of_units, *of_points})
    found: tuple[dict[Place, list[int]], ...] = defaultdict(list), defaultdict(list)
    for members, of_rows in zip(found, (of_units, of_points), strict=True):
        for row, place in enumerate(of_rows):
            members[completed[place]].append(row)
    return found[0], found[1]


def _stated(readings: Readings, fields: Iterable[f.Field]) -> list[Values]:
    """Of a bad cell, the nearest value that is possible."""
    columns = {of: readings.numbers(of, worst=True) for of in fields if of.name in readings.values}
    return [
        {
            of: min(max(value, of.low), of.high)
            for of, column in columns.items()
            if (value := column[row]) is not None
        }
        for row in range(readings.rows)
    ]


def _require(judgement: Judgement, unit: Values, *needed: f.Field) -> bool:
    """A zero is as good as a gap."""
    missing = [of.name for of in needed if not unit.get(of)]
    if missing:
        judgement.obstacles.append(Message("missing_input", fields=missing))
    return not missing


def _reserves(unit: Values) -> float | None:
    """G = (L − H1 − H2 + 2R)(l − h1 − h2 + R) m γ, unless it is given."""
    if f.RESERVES in unit or not unit.keys() >= {f.FROM, f.TO, f.WIDTH, f.THICKNESS, f.DENSITY}:
        return unit.get(f.RESERVES)
    radius = unit.get(f.HOLE_RADIUS, 0)
    along = unit[f.TO] - unit[f.FROM] - unit.get(f.DRAINED_ALONG, 0) + 2 * radius
    across = unit[f.WIDTH] - unit.get(f.DRAINED_ACROSS, 0) + radius
    return round(max(along, 0) * max(across, 0) * unit[f.THICKNESS] * unit[f.DENSITY], 6) or None


def _check_drained_alike(judgement: Judgement, unit: Values) -> None:
    if not _require(judgement, unit, f.LONGEST_DAYS, f.SHORTEST_DAYS):
        return
    longest, shortest = unit[f.LONGEST_DAYS], unit[f.SHORTEST_DAYS]
    if shortest > longest:
        names = [f.LONGEST_DAYS.name, f.SHORTEST_DAYS.name]
        judgement.obstacles.append(Message("contradiction", fields=names))
    elif round((longest - shortest) / longest, 9) >= MOST_UNEVEN:
        judgement.obstacles.append(Message("drained_unevenly"))


def _allow_output(judgement: Judgement, unit: Values) -> None:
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


def layout_of(measure: RegionalMeasure, width: float) -> Layout:
    """Article 72. That a protective layer needs a panel's points is our choice."""
    if measure is RegionalMeasure.STRIP_CROSS_STRATA:
        return Layout(50, 1, 1)
    if measure is RegionalMeasure.STRIP_IN_SEAM:
        return Layout(30, 1, 5)
    if measure is RegionalMeasure.STRIP_DIRECTIONAL:
        return Layout(30, 1, 5, shortest_stage_m=80)
    return Layout(50, 2, 2) if width <= 120 else Layout(50, 3, 3)


def _check_layout(judgement: Judgement, unit: Values, points: list[CheckPoint]) -> None:
    """Every stretch of one step's length, the ends included, holds its points."""
    result, start, end = judgement.result, unit.get(f.FROM), unit.get(f.TO)
    is_panel = result.measure in (RegionalMeasure.PANEL, RegionalMeasure.PROTECTIVE_LAYER)
    if is_panel and not _require(judgement, unit, f.WIDTH):
        return
    if start is None or end is None or end <= start:
        code = "missing_input" if start is None or end is None else "contradiction"
        judgement.obstacles.append(Message(code, fields=[f.FROM.name, f.TO.name]))
        return
    layout = layout_of(result.measure, unit.get(f.WIDTH, 0))
    if end - start < layout.shortest_stage_m:
        judgement.warnings.append(Message("short_stage"))
    inside = sorted(
        (point.chainage, point.offset or 0)
        for point in points
        if point.content and point.chainage is not None
    )
    for gap in _gaps(inside, start, end, layout):
        add_range(result.unsampled_ranges_m, *gap)
    for low, high in result.unsampled_ranges_m:
        steps = math.ceil(round((high - low) / layout.step_m, 9))
        count = max(steps - 1, 1)
        result.sample_at_m += (
            round(low + (high - low) * n / (count + 1), 1) for n in range(1, count + 1)
        )
    lacking = (
        layout.in_all
        - len(_apart(inside, layout.in_all))
        - len(result.sample_at_m) * layout.in_each_step
    )
    for _ in range(lacking):  # in the middle of the widest gap
        known = sorted({start, end, *(at for at, _ in inside), *result.sample_at_m})
        low, high = max(pairwise(known), key=lambda gap: gap[1] - gap[0])
        result.sample_at_m = sorted([*result.sample_at_m, round((low + high) / 2, 1)])
    if result.sample_at_m:
        judgement.obstacles.append(Message("too_few_check_points"))
        judgement.causes.append(
            Message("sample_at", count=layout.in_each_step, at=result.sample_at_m)
        )
    elif not _lie_across(points, layout):
        judgement.obstacles.append(Message("too_few_check_points"))
        judgement.causes.append(Message("sample_across", count=layout.in_each_step))


def _lie_across(points: list[CheckPoint], layout: Layout) -> bool:
    """A panel's points stand side by side, so a single line along it will not do."""
    offsets = [point.offset for point in points if point.content]
    lines = _apart(sorted((0, at) for at in offsets if at is not None), layout.in_each_step)
    return None in offsets or len(lines) == layout.in_each_step


def _gaps(
    points: list[tuple[float, float]], start: float, end: float, layout: Layout
) -> Iterable[tuple[float, float]]:
    """From the start, and from just past each point, enough points must come within one step."""
    for first, since in enumerate([start, *(chainage for chainage, _ in points)]):
        found = _apart(islice(points, first, None), layout.in_each_step)
        until = found[-1][0] if len(found) == layout.in_each_step else end
        is_whole_unit = first == 0 and len(found) < layout.in_each_step
        if round(until - since, 6) > layout.step_m or is_whole_unit:
            yield since, until


def _apart(points: Iterable[tuple[float, float]], most: int) -> list[tuple[float, float]]:
    """The first few that lie over 10 m from one another. Nearer ones count as one: our choice."""
    found: list[tuple[float, float]] = []
    for point in points:
        if all(math.dist(point, other) > SAME_POSITION_M + 1e-6 for other in found):
            found.append(point)
            if len(found) == most:
                break
    return found


def _check_crosscut(judgement: Judgement, points: Sequence[CheckPoint]) -> None:
    """Article 72: the centre, the top and both sides. The first two may share a position."""
    measured = [point for point in points if point.content]
    distinct = {point.name or point[2:5] for point in measured}
    placed = sorted((p.chainage or 0, p.offset) for p in measured if p.offset is not None)
    if len(distinct) < 4 or (len(placed) == len(measured) and len(_apart(placed, 3)) < 3):
        judgement.obstacles.append(Message("too_few_check_points"))
        judgement.causes.append(Message("sample_crosscut"))


def _warn_of_in_seam_strip(judgement: Judgement, unit: Values) -> None:
    """Article 65."""
    firmness, depth = unit.get(f.FIRMNESS, math.inf), unit.get(f.DEPTH, 0)
    if (
        firmness < 0.3
        or (firmness <= 0.5 and depth > 500)
        or (firmness <= 0.8 and depth > 600)
        or depth > 700
        or unit.get(f.PRESSURE, 0) >= 1.5
        or unit.get(f.CONTENT, 0) >= 15
    ):
        judgement.warnings.append(Message("in_seam_barred"))
    least_days = 60 if unit.get(f.EARLIER_PRECURSOR) or unit.get(f.PRECURSOR) else 20
    if unit.get(f.SHORTEST_DAYS, math.inf) < least_days:
        judgement.warnings.append(Message("drained_too_briefly"))
