"""Is this section prone to outbursts? By the rules, from all its measuring points together."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from firedamp_models.arrays import Array, Mask
from firedamp_models.artifact.card import Identity
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.advice import advise
from firedamp_models.assessments.base import WARNINGS
from firedamp_models.assessments.coverage import ALONG_DIP, ALONG_STRIKE, Coverage
from firedamp_models.assessments.decision import REASONS, RULES, VERDICT, Decision
from firedamp_models.assessments.events import Events
from firedamp_models.assessments.grouping import Groups, any_compatible, encode, lacks_a_name
from firedamp_models.assessments.outputs import Each, Listing, OneOf, Output, Sparse, Texts
from firedamp_models.assessments.points import Points
from firedamp_models.domain import fields as f
from firedamp_models.domain.findings import Finding
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.roles import Role, role_of
from firedamp_models.domain.rules import FIRMNESS_BANDS, RULE_FIELDS, identify_seam
from firedamp_models.messages import Message, Sentences

BY = (Role.MINE, Role.SEAM, Role.SECTION)
MOST_FAULTS = 10  # worded for one section
# Article 14(2): even a seam that is not prone to outbursts needs face tests from here.
FACE_TESTS = {f.PRESSURE: 0.5, f.FIRMNESS: 0.5, f.DEPTH: 500.0}


def _both(name: str, kind: Any) -> Output:
    return Output(name, kind, name, name)


class Section(Decision):
    """`undetermined` is to be treated as dangerous. A clearance holds down to `valid_to`."""

    name = "section"
    fields = Points.fields
    names = (*BY, Role.SITE)
    has_ids = False
    outputs = (
        Output("place", dict[str, str | None], "section", "{}"),
        VERDICT,
        REASONS,
        Output("point_count", int, "points", "points"),
        _both("max_gas_pressure_mpa", float | None),
        _both("max_gas_content_m3_t", float | None),
        _both("valid_to_depth_m", float | None),
        _both("valid_to_elevation_m", float | None),
        _both("measure_next", list[str]),
        WARNINGS,
        _both("worst_point", str),
        _both("advice", str | None),
        _both("errors_of_points", str | None)._replace(key="errors", column="errors"),
        RULES,
        Output("identity", Identity | None, "model"),
    )

    def __init__(
        self,
        readings: Readings,
        limits: Limits,
        model: Model | None = None,
        *,
        point_names: Sequence[str] = (),
        log: Readings | None = None,
        by: Sequence[str] = BY,
    ) -> None:
        """`readings` are the points', and `log` lists the mine's outbursts."""
        self._named = {str(role_of(n) or n): encode(readings.names(n), role_of(n)) for n in by}
        self.groups = groups = Groups(np.column_stack([c.codes for c in self._named.values()]))
        self.points = points = Points(readings, limits, model, groups)
        self.point_names = point_names or [f"row {row + 1}" for row in range(readings.rows)]
        self.log = log or Readings(0)
        super().__init__(self._worst_values(), limits, None)
        self.model, self.alarm = model, groups.any(points.alarm)
        self.other_alarms = {code: groups.any(rows) for code, rows in points.other_alarms.items()}
        self.coverage = Coverage(readings, groups, points.counted)
        self.events = Events(readings, self.log, by)
        self.other_alarms["event_in_section"] = groups.any(self.events.inside)
        self.other_alarms["event_within_reach"] = groups.any(self.events.within_reach)
        self.danger = np.any([self.tripped, self.alarm, *self.other_alarms.values()], axis=0)
        self._warn_of_points()
        self._warn_of_neighbours()
        self._warn_of_coverage()
        self.cleared = ~(self.danger | self._blocked())

    def _worst_values(self) -> Readings:
        groups, points, worst = self.groups, self.points.readings, Readings(self.groups.count)
        for field in (field for field in (*RULE_FIELDS, f.DEPTH) if field.name in points.values):
            measured, heeded = points.measured(field), points.worst_case(field)
            worst.add(field, groups.worst(field, measured), groups.worst(field, heeded))
        return worst

    def _apply_rules(self) -> list[Finding]:
        """A limit is judged at each point, and the seam on the worst values together."""
        together, groups = {each.id: each for each in identify_seam(self.readings)}, self.groups
        supplied = self.points.readings.supplied
        return [
            together.get(each.id)
            or each._replace(
                tripped=groups.any(each.tripped),
                clear=groups.any(each.clear) & ~groups.any(~each.clear & supplied(each.fields[0])),
                listed=None if each.listed is None else groups.any(each.listed),
            )
            for each in self.points.findings
        ]

    def _warn_of_points(self) -> None:
        groups, worst = self.groups, self.readings.worst_case
        self.warn("failed_point", groups.any(~self.points.sound), blocks=True)
        for code, where, fields, blocks in self.points.row_warnings:
            self.warn(code, groups.any(where), fields, blocks=blocks)
        for code in ("event_in_section", "event_within_reach"):
            self.warn(code, self.other_alarms[code])
        self.warn("event_signs", groups.any(self.events.odd_signs))
        unplaced = groups.any(self.events.not_comparable & self.points.counted)
        self.warn("event_level_unknown", unplaced & ~self.danger, blocks=True)
        soft_or_deep = (worst(f.FIRMNESS) <= FACE_TESTS[f.FIRMNESS]) | (
            worst(f.DEPTH) > FACE_TESTS[f.DEPTH]
        )
        self.warn("face_tests_due", (worst(f.PRESSURE) >= FACE_TESTS[f.PRESSURE]) & soft_or_deep)

    def _warn_of_neighbours(self) -> None:
        """Points that do not name their section may lie in any that fits what they do name."""
        keys, worst = self.groups.keys, self.readings.worst_case
        unclear, unsafe = lacks_a_name(keys), self.danger | self.groups.any(self.points.blocked)
        doubtful = any_compatible(keys, keys[unclear & unsafe])
        for firmest, pressure in FIRMNESS_BANDS.items():  # under a mine's looser limit on P
            soft = any_compatible(keys, keys[unclear & (worst(f.FIRMNESS) <= firmest)])
            doubtful |= soft & (worst(f.PRESSURE) >= pressure)
        self.warn("section_unclear", unclear & ~self.danger, blocks=True)
        self.warn("unplaced_danger", doubtful & ~unclear & ~self.danger, blocks=True)

    def _warn_of_coverage(self) -> None:
        self.short_of_strike = (self.coverage.along_strike < ALONG_STRIKE) & ~self.danger
        self.short_of_dip = (self.coverage.along_dip < ALONG_DIP) & ~self.danger
        self.warn("too_few_along_strike", self.short_of_strike, blocks=True)
        self.warn("too_few_along_dip", self.short_of_dip, blocks=True)

    @property
    def place(self) -> dict[str, OneOf]:
        parts = zip(self._named.items(), self.groups.keys.T, strict=True)
        return {name: OneOf([*column.names, None], codes) for (name, column), codes in parts}

    @property
    def point_count(self) -> Any:
        return np.bincount(self.groups.of_row)

    @property
    def max_gas_pressure_mpa(self) -> Array:
        return self.readings.worst_case(f.PRESSURE)

    @property
    def max_gas_content_m3_t(self) -> Array:
        return self.readings.worst_case(f.CONTENT)

    @property
    def valid_to_depth_m(self) -> Array:
        return np.where(self.cleared, self.coverage.deepest, np.nan)

    @property
    def valid_to_elevation_m(self) -> Array:
        return np.where(self.cleared, self.coverage.lowest, np.nan)

    def _warned(self, code: str) -> Mask:
        masks = (warning.rows for warning in self.row_warnings if warning.code == code)
        return np.any([self.readings.no_row, *masks], axis=0) & ~self.danger

    @property
    def measure_next(self) -> Listing:
        coverage = self.coverage
        more = self.short_of_strike | self.short_of_dip | self._warned("zero_measurement")
        needed = {
            f.PRESSURE: more,
            f.CONTENT: more,
            f.STRIKE: self.short_of_strike & ~coverage.has_coordinates & np.isnan(coverage.strike),
            f.DEPTH: self.short_of_dip & (coverage.along_dip == 0),
            f.ZONE: self._warned("structural_zone_unknown"),
            f.ASH: self._warned("analysis_missing"),
            f.MOISTURE: self._warned("analysis_missing"),
        }
        return Listing([field.name for field in needed], list(needed.values()))

    @cached_property
    def worst_point(self) -> Each:
        """Of equals, the first by name, so that the order of the rows does not decide."""
        events, severity = self.events, self.points.severity
        severity = severity + 5e3 * (events.within_reach | events.inside)
        worst = severity == self.groups.highest(severity)[self.groups.of_row]
        names: dict[int, str] = {}
        tied = zip(
            self.groups.of_row[worst].tolist(), compress(self.point_names, worst), strict=True
        )
        for section, name in tied:
            names[section] = min(name, names.get(section, name))
        return Each([names[section] for section in range(self.count)])

    @cached_property
    def advice(self) -> Texts:
        open_ = np.flatnonzero(~self.danger).tolist()
        said = {at: advise(self.coverage, at, cleared=self.cleared[at]) for at in open_}
        return Texts({at: Sentences(each) for at, each in said.items() if each})

    @cached_property
    def errors_of_points(self) -> Texts:
        faults: dict[int, list[Message]] = {}
        for row, error in sorted(self.points.errors.items()):
            for field, message in error.faults:
                if message.code != "at_cell":  # which names its own place
                    named = Message("at_field", field=field, message=message)
                    message = Message("at_point", point=self.point_names[row], cause=named)
                faults.setdefault(int(self.groups.of_row[row]), []).append(message)
        return Texts({at: Sentences(each[:MOST_FAULTS]) for at, each in faults.items()})

    @property
    def inputs(self) -> Sparse:
        points, events = self.points.readings.as_rows(), self.log.as_rows()
        members = [[points[row] for row in rows.tolist()] for rows in self.groups.members]
        # The log is the same for every section, so only the first line repeats it.
        first = np.arange(self.count) == 0
        return Sparse({"rows": Each(members), "events": events}, [self.readings.every_row, first])
