"""Is this section prone to outbursts? By the rules, from all its measuring points together."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache
from itertools import compress

import numpy as np

from firedamp_models.artifact.model import Model
from firedamp_models.assessments.base import ROWS
from firedamp_models.assessments.by_place import ByPlace, Judgement, outputs_of
from firedamp_models.assessments.coverage import shortfalls, stated
from firedamp_models.assessments.doubts import doubtful_rows
from firedamp_models.assessments.grouping import Groups
from firedamp_models.assessments.outburst import REGIONAL_NAMES
from firedamp_models.assessments.outburst_log import EVENTS, OutburstLog
from firedamp_models.assessments.outputs import IDENTITY, Sparse
from firedamp_models.assessments.points import Point, Points
from firedamp_models.assessments.rule_results import RULES, rule_results
from firedamp_models.domain import fields as f
from firedamp_models.domain.findings import Finding
from firedamp_models.domain.places import Place, PlaceIndex, Places, in_order
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.roles import Role, role_of
from firedamp_models.domain.rules import FIRMNESS_BANDS, RULE_FIELDS, RULE_NAMES, identify_seam
from firedamp_models.messages import FiredampError, Message, Sentences

SECTION_NAMES = (Role.MINE, Role.SEAM, Role.SECTION)
MOST_KEYS = 5
_SETTLED_BY = {
    "zero_measurement": (f.PRESSURE, f.CONTENT),
    "structural_zone_unknown": (f.ZONE,),
    "analysis_missing": (f.ASH, f.MOISTURE),
}


@dataclass
class SectionResult:
    section: dict[str, str | None]
    points: int
    max_gas_pressure_mpa: float | None
    max_gas_content_m3_t: float | None
    valid_to_depth_m: float | None = None
    valid_to_elevation_m: float | None = None
    measure_next: list[str] = field(default_factory=list)
    worst_point: str = ""
    advice: Message | None = None
    errors: Message | None = None


class Section(ByPlace):
    """`undetermined` is to be treated as dangerous. A clearance holds down to `valid_to`."""

    outputs = (*outputs_of(SectionResult), RULES, IDENTITY)
    part_types = {"points": Points}  # noqa: RUF012

    @classmethod
    def sufficient_fields(cls, model: Model | None) -> Collection[str]:
        return {*RULE_NAMES, *(of.name for of in f.RESIDUALS)}

    @classmethod
    def missing_input(cls, model: Model | None) -> FiredampError:
        return FiredampError("no_point_values")

    def judge(self) -> list[Judgement]:
        stated_fields = {name for name in self.readings.values if self.readings.stated(name).any()}
        if stated_fields & {of.name for of in f.RESIDUALS} and not stated_fields & {
            *REGIONAL_NAMES
        }:
            raise FiredampError("residual_ledger")
        members = self._group()
        shown = list(map(cache(self._shown), self._of_row))
        self.parts["points"] = self._points = Points(self.inputs, self._groups, shown)
        self._worst = self._worst_values()
        self.findings = self._apply_rules()
        self._log = OutburstLog(
            self._places, self.readings, self.inputs.tables[EVENTS], self.limits
        )
        self.notes = self._log.notes
        records, judgements = self._points.records(), self._from_points(members)
        for judgement, rows in zip(judgements, members, strict=True):
            by_place = defaultdict[Place, list[Point]](list)
            for row in rows:
                by_place[self._of_row[row]].append(records[row])
            reached = [
                r for p in in_order(by_place) for r in self._log.apply(p, by_place[p], judgement)
            ]
            self._name_the_worst(judgement, [records[row] for row in rows], set(reached))
            if not judgement.dangers:
                self._check_coverage(judgement, by_place)
        self._check_neighbours(judgements)
        return judgements

    def measured_to(self, section: int) -> tuple[float | None, float | None]:
        """The depth and the elevation to which it would clear. A dangerous section has neither."""
        ends = self.judgements[section].if_cleared
        return ends.get("valid_to_depth_m"), ends.get("valid_to_elevation_m")

    def _group(self) -> list[list[int]]:
        """Whatever `--by` says, a row keeps its mine, seam and section too."""
        by = [str(role_of(name) or name) for name in self.inputs.options.get("by") or SECTION_NAMES]
        if len(by) > MOST_KEYS:
            raise FiredampError("too_many_keys", most=MOST_KEYS)
        columns = list(dict.fromkeys([*SECTION_NAMES, *by]))
        tables = [self.readings, self.inputs.tables[EVENTS]]
        self._places = Places(columns, tables, self.inputs.options.get("distinct", ()))
        self._by, self._of_row = list(dict.fromkeys(by)), self._places.of_rows[0]
        chosen, members = [columns.index(name) for name in self._by], defaultdict(list)
        for row, place in enumerate(self._of_row):
            members[tuple(place[at] for at in chosen)].append(row)
        listed = [members[key] for key in in_order(members)]
        self._groups = Groups(listed)
        return listed

    def _shown(self, place: Place) -> dict[str, str | None]:
        names = self._places.shown(place)
        return {column: names[column] for column in self._by}

    def _worst_values(self) -> Readings:
        groups, readings, worst = self._groups, self.readings, Readings(self._groups.count)
        for of in (of for of in (*RULE_FIELDS, f.DEPTH) if of.name in readings.values):
            values = readings.measured(of), readings.worst_case(of)
            worst.add(of, *(groups.worst(of, each) for each in values))
        return worst

    def _apply_rules(self) -> list[Finding]:
        """Article 58 judges each point. Article 11 judges the seam on its worst values together."""
        together, groups = {each.id: each for each in identify_seam(self._worst)}, self._groups
        supplied = self.readings.supplied
        return [
            together.get(each.id)
            or each._replace(
                tripped=groups.any(each.tripped),
                clear=groups.any(each.clear) & ~groups.any(~each.clear & supplied(each.fields[0])),
                listed=None if each.listed is None else groups.any(each.listed),
            )
            for each in self._points.findings
        ]

    @property
    def rules(self) -> Sparse:
        return rule_results(self.findings, self._worst)

    def _from_points(self, members: list[list[int]]) -> list[Judgement]:
        """The worst point governs."""
        pressures, contents, firmness, depths = (
            self._worst.numbers(of, worst=True)
            for of in (f.PRESSURE, f.CONTENT, f.FIRMNESS, f.DEPTH)
        )
        judgements = []
        for rows, pressure, content, softest, deepest in zip(
            members, pressures, contents, firmness, depths, strict=True
        ):
            result = SectionResult(self._shown(self._of_row[rows[0]]), len(rows), pressure, content)
            result.errors = self.faults_of({ROWS: rows})
            judgements.append(Judgement(result, {ROWS: rows, EVENTS: []}))
            soft_or_deep = (softest is not None and softest <= 0.5) or (deepest or 0) > 500
            if (pressure or 0) >= 0.5 and soft_or_deep:  # article 14(2)
                judgements[-1].warnings.append(Message("face_tests_due"))
        dangers = {reason: self._groups.any(rows) for reason, rows in self._points.dangers.items()}
        for reason, found in (dangers | {each.id: each.tripped for each in self.findings}).items():
            for judgement in compress(judgements, found):
                judgement.dangers.append(reason)
        for code, where, fields, blocks, _ in self._points.row_warnings:
            for name, rows in zip(fields or [""], np.atleast_2d(where), strict=True):
                for each in compress(judgements, self._groups.any(rows & self.readings.valid)):
                    warning = Message(code, fields=[name] if name else [])
                    (each.obstacles if blocks else each.warnings).append(warning)
        self._is_dangerous = np.any(list(self._points.dangers.values()), axis=0).tolist()
        blocked = [each.rows for each in self._points.row_warnings if each.blocks]
        self._is_doubtful = np.any(
            [doubtful_rows(self.readings, self.limits), *blocked], 0
        ).tolist()
        self._nearness = self._points.nearness()
        return judgements

    def _name_the_worst(self, judgement: Judgement, points: list[Point], reached: set[int]) -> None:
        """Of equals, the deepest and then the first by name, so that no order of rows decides."""

        def severity(point: Point) -> tuple[object, ...]:
            row = point.row
            is_dangerous = self._is_dangerous[row]
            marks = is_dangerous, self._is_doubtful[row] and not is_dangerous, row in reached
            return *marks, self._nearness[row], point.deepest or -(point.lowest or 0)

        def name(point: Point) -> tuple[str, str]:
            label = self.readings.label(point.row)
            return label, str(self._points.facts(point.row)) if times_used[label] > 1 else ""

        times_used = Counter(self.readings.label(point.row) for point in points)
        by_name = sorted(points, key=name)
        rows = [point.row for point in sorted(by_name, key=severity, reverse=True)]
        judgement.result.worst_point = self.readings.label(rows[0])
        behind = (row for reason in judgement.dangers for row in self._rows_behind(reason, rows))
        judgement.causes[:0] = map(self._cause, sorted(set(behind), key=rows.index))

    def _rows_behind(self, reason: str, worst_first: list[int]) -> list[int]:
        """The worst point with this danger. Article 11 may instead join several points' values."""
        if (tripped := self._points.dangers.get(reason)) is None:
            return []  # an event, which the log names
        if (row := next((row for row in worst_first if tripped[row]), None)) is not None:
            return [row]
        found = []
        for of in next(each.fields for each in self.findings if each.id == reason):
            values = self.readings.worst_case(of)[worst_first]
            if not np.isnan(values).all():
                found.append(worst_first[np.nanargmax(-values if of is f.FIRMNESS else values)])
        return found

    def _cause(self, row: int) -> Message:
        facts = [*filter(None, [self._places.text(self._of_row[row])]), *self._points.facts(row)]
        code = "danger_by_point" if facts else "danger_at_point"
        return Message(code, point=self.readings.label(row), facts=facts)

    def _check_coverage(self, judgement: Judgement, by_place: dict[Place, list[Point]]) -> None:
        """Article 59. Each seam and section needs its own points, and none covers another."""
        lacking = [each for place in in_order(by_place) for each in shortfalls(by_place[place])]
        needed = [name for each in lacking for name in each.measure_next]
        needed += [of.name for each in judgement.obstacles for of in _SETTLED_BY.get(each.code, ())]
        judgement.result.measure_next = list(dict.fromkeys(needed))
        judgement.obstacles += (Message(each.code) for each in lacking)
        if advice := {each.advice.code: each.advice for each in lacking}:
            judgement.result.advice = Sentences(advice.values())
        judgement.evidence = not lacking
        measured = [[p for p in points if p.is_measured] for points in by_place.values()]
        depths = [max(stated(p.depth for p in each), default=None) for each in measured]
        elevations = [min(stated(p.elevation for p in each), default=None) for each in measured]
        ends = {
            "depth": None if None in depths else min(stated(depths)),
            "elevation": None if None in elevations else max(stated(elevations)),
        }
        holds = [Message(f"holds_to_{kind}", at=at) for kind, at in ends.items() if at is not None]
        judgement.if_cleared = {f"valid_to_{kind}_m": at for kind, at in ends.items()}
        judgement.if_cleared["advice"] = Sentences([*holds, Message("needs_approval")])

    def _check_neighbours(self, judgements: list[Judgement]) -> None:
        """Article 52: no safe part is carved out of a dangerous section, under whatever name."""
        places, width = self._places, len(SECTION_NAMES)
        unsafe, soft = set[Place](), defaultdict[float, set[Place]](set)
        own = [{self._of_row[row] for row in each.rows[ROWS]} for each in judgements]
        for judgement, found in zip(judgements, own, strict=True):
            if judgement.dangers or any(self._is_doubtful[row] for row in judgement.rows[ROWS]):
                unsafe |= found
        # Where the section is named, a finer grouping does not divide it.
        whole = {p[:width] for p in unsafe if p[width - 1] and len(p) > width}
        for place, firmness in zip(
            self._of_row, self.readings.numbers(f.FIRMNESS, worst=True), strict=True
        ):
            for firmest in (band for band in FIRMNESS_BANDS if firmness and firmness <= band):
                soft[firmest].add(place)
        index, sections = PlaceIndex(places, unsafe), PlaceIndex(places, whole)
        soft_indexes = {firmest: PlaceIndex(places, found) for firmest, found in soft.items()}
        for judgement, found in zip(judgements, own, strict=True):
            for place in in_order(found) if not judgement.dangers else ():
                if any(places.lacks_a_name(place, column) for column in self._by):
                    judgement.obstacles.append(Message("section_unclear"))
                    continue
                judgement.note_other_name(places, place, index)
                if any(sections.possibly(place[:width])):
                    judgement.obstacles.append(Message("unplaced_danger"))
                # Under a mine's looser limit on P, soft coal there would identify the seam.
                for firmest, soft_index in soft_indexes.items():
                    if (judgement.result.max_gas_pressure_mpa or 0) >= FIRMNESS_BANDS[firmest]:
                        judgement.note_other_name(places, place, soft_index)
