"""Has drainage worked? The effect check of articles 65 to 72, unit by unit."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from firedamp_models.assessments.base import ROWS, Inputs
from firedamp_models.assessments.by_place import ByPlace, Judgement, outputs_of
from firedamp_models.assessments.doubts import doubtful_rows
from firedamp_models.assessments.drainage.calculation import (
    allow_output,
    calculate_residual,
    check_drained_alike,
)
from firedamp_models.assessments.drainage.layout import check_crosscut, check_layout
from firedamp_models.assessments.drainage.neighbours import CheckedUnit, Neighbours
from firedamp_models.assessments.drainage.unit import (
    CheckPoint,
    UnitResult,
    Values,
    fail_around,
    lies_within,
)
from firedamp_models.assessments.estimate import GasContent
from firedamp_models.assessments.outputs import IDENTITY
from firedamp_models.assessments.points import RowsAsRead
from firedamp_models.domain import fields as f
from firedamp_models.domain.choices import RegionalMeasure, choice_of
from firedamp_models.domain.days import possible_days
from firedamp_models.domain.places import Place, Places, in_order
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.roles import Role
from firedamp_models.domain.rules import apply_rules
from firedamp_models.messages import Message

UNITS = "units"
UNIT_NAMES = (Role.MINE, Role.SEAM, Role.UNIT)
_ORIGINAL_RULES = (
    "calculated_content",
    "regional_pressure",
    "regional_content",
    "four_indices",
    "firmness_pressure",
)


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
        days = {date: possible_days(date) for date in set(dates)}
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
            estimate = None if unit.get(f.CONTENT) else self._upper_bound(listed[0], unit, points)
            calculate_residual(judgement, unit, points, self.limits, estimate)
            check_drained_alike(judgement, unit)
        allow_output(judgement, unit)
        face, named = self._face_of(judgement), {self._faces.of_rows[1][p.row] for p in points}
        for other in in_order(each for each in named if not self._faces.is_same(face, each)):
            judgement.note_unmatched(self._faces, face, other)
        points = [point for point in points if lies_within(point, result, unit)]
        if result.measure is RegionalMeasure.CROSSCUT:
            check_crosscut(judgement, points)
        elif result.measure:
            check_layout(judgement, unit, points)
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
