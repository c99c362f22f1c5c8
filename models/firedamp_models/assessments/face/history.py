"""One face's tests, one after another through the loop."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

from firedamp_models.assessments.face.holes import Holes, Layout, judge_holes
from firedamp_models.assessments.face.indices import Indices
from firedamp_models.assessments.face.level import Level
from firedamp_models.assessments.face.loop import FaceState, Previous, Step, Test, after, driven
from firedamp_models.assessments.face.order import ANY_TIME, Visit, in_order
from firedamp_models.assessments.face.rows import Row
from firedamp_models.domain.choices import FaceType, Stage
from firedamp_models.domain.limits import Limits
from firedamp_models.messages import Message

Tests: TypeAlias = list[tuple[Visit, Test]]
REGIONAL_STAGES = (Stage.REGIONAL_MEASURE, Stage.REGIONAL_CHECK)
LOOP_ORDER = [Stage.PREDICTION, *REGIONAL_STAGES, Stage.MEASURE, Stage.CHECK, Stage.ADVANCE]
TESTS = (Stage.PREDICTION, Stage.CHECK, Stage.REGIONAL_CHECK)
_EVENTS = frozenset({"precursor", "outburst"})
_RESIDUAL_RULES = {"residual_content", "residual_pressure"}
_STEPS, _PREVIOUS = list(Step), list(Previous)
SURVEY_ERROR_M = 0.5
# Our own early warning, chosen on real readings (docs/assess.md). The rules have none.
NEWEST_WEIGHT, HIGHEST_SHARE, RUNNING_HIGH = 0.2, 2.0, 0.87


class Entry(NamedTuple):
    visit: Visit
    test: Test
    state: FaceState  # the face after it
    running: float | None  # the face's running level after it


@dataclass
class History:
    """All that the next test needs of those before it."""

    layout: Layout
    state: FaceState = field(default_factory=FaceState)
    last: Visit | None = None  # of those with a cycle number
    tested_at: float | None = None  # the chainage of the last test
    danger_at: float = -math.inf  # the furthest chainage at which a test was over a limit
    running: float | None = None  # a running mean of each test's highest share of a limit
    level: Level = field(default_factory=Level)
    # What it has shown of the ground, which no later test takes back.
    event_levels: tuple[Level, ...] = ()  # at each precursor or outburst
    regional_danger: Visit | None = None  # the latest
    regional_check: Visit | None = None  # the latest that passed
    first_day: int | None = None
    is_in_zone: bool = False  # a structural one, until a prediction no longer says so
    longest: float = 0  # of the lengths that a longwall has been given
    tested_as: tuple[Layout, ...] = ()  # at its last two tests

    def follow(
        self, visits: list[Visit], indices: Indices, limits: Limits, then: Sequence[Visit] = ()
    ) -> Iterator[Entry]:
        """`then` are the visits that come next, if these are not the last."""
        groups = list(in_order(visits))
        for group, following in zip(groups, [*groups[1:], then], strict=True):
            entries = list(self._take(group, indices, limits))
            self._note_ground(entries)
            metres = max(self._driven_since(entry) for entry in entries)
            # The next chainage, where there is one, says how far the face has come.
            if metres and all(visit.when.chainage == ANY_TIME for visit in following):
                self.state = driven(self.state, metres)
                if "advanced_too_far" in self.state.dangers:
                    entries = [entry._replace(state=self.state) for entry in entries]
            yield from entries

    def _note_ground(self, entries: list[Entry]) -> None:
        rows = [row for entry in entries for row in entry.visit.rows]
        self.level = self.level.after(rows, is_test=any(e.test.stage in TESTS for e in entries))
        self.longest = max([self.longest, *(row.face_length or 0 for row in rows)])
        for days in filter(None, (entry.visit.possible_days for entry in entries)):
            self.first_day = min(self.first_day or days.first, days.first)
        goes_on = self.is_in_zone and all(e.test.stage is not Stage.PREDICTION for e in entries)
        self.is_in_zone = goes_on or any(entry.test.structural_zone for entry in entries)
        for visit, test, state, _ in entries:
            if test.stage in (Stage.PREDICTION, Stage.CHECK):
                self.tested_as = (*self.tested_as[-1:], test.face)
            if _EVENTS.intersection(test.regional) and self.level not in self.event_levels:
                self.event_levels += (self.level,)
            if test.regional:
                self.regional_danger = visit
            elif test.stage is Stage.REGIONAL_CHECK and _has_passed(test, state):
                self.regional_check = visit

    def _driven_since(self, entry: Entry) -> float:
        """An advance that is not what the chainage shows before the test may have followed it."""
        test, metres = entry.test, [row.driven or 0 for row in entry.visit.rows]
        if test.stage is Stage.ADVANCE:
            return 0
        if test.advance and test.chainage is not None and self.tested_at is not None:
            is_explained = abs(test.chainage - self.tested_at - test.advance) <= SURVEY_ERROR_M
            metres += [] if is_explained else [test.advance]
        self.tested_at = entry.state.chainage
        return max(metres)

    def _take(self, group: list[Visit], indices: Indices, limits: Limits) -> Iterator[Entry]:
        """Where their order cannot be told, each test gets the worst of the orders."""
        tests: Tests = []
        for visit in sorted(group, key=lambda each: LOOP_ORDER.index(each.stage)):
            self.layout = _unless_a_slip(layout_of(visit.rows, self.layout), self.layout)
            tests.append((visit, _test(visit, self.last, self.layout, indices, limits)))
            self.last = self.last if visit.cycle is None else visit
        before = self.state
        runs = [_run(before, order, limits) for order in _orders(tests, before)]
        obstacle = _unplaced(tests, self.state, self.danger_at)
        over = (test.chainage for _, test in tests if test.over_limit or test.regional)
        self.danger_at = max([self.danger_at, *(at for at in over if at is not None)])
        self.state = _held(_worst([[*run.values()][-1] for run in runs]), obstacle, before)
        for visit, test in tests:
            if shares := [s for row in visit.rows if (s := indices.share[row.at]) is not None]:
                self.running = running_level(self.running, max(shares))
            state = _held(_worst([run[id(visit)] for run in runs]), obstacle, before)
            yield Entry(visit, test, state, self.running)


def _has_passed(regional_check: Test, after_it: FaceState) -> bool:
    return not regional_check.in_doubt and after_it.step is not Step.REGIONAL_MEASURE


def running_level(level: float | None, share: float) -> float:
    share = min(share, HIGHEST_SHARE)
    return share if level is None else level + NEWEST_WEIGHT * (share - level)


def layout_of(rows: Sequence[Row], before: Layout) -> Layout:
    """What a row says of the face holds until another says otherwise."""
    types = {row.face_type for row in rows if row.face_type}
    lengths = [row.face_length for row in rows if row.face_length]
    inclined = {row.inclined for row in rows if row.inclined is not None}
    if not (types or lengths or inclined):
        return before
    return Layout(
        min(types, default=before.type),
        max(lengths, default=before.length),
        inclined == {1} if inclined else before.inclined,
        len(types) == 1 if types else before.is_known,
    )


def _unless_a_slip(layout: Layout, before: Layout) -> Layout:
    """Only a cross-cut becomes another kind of face as a matter of course. Any other change might
    allow more metres, and so must be stated twice."""
    is_a_change = before.is_known and before.type not in (layout.type, FaceType.CROSSCUT)
    return before._replace(is_known=False) if is_a_change else layout


def first_layout(rows: Sequence[Row], *, may_be_heading: bool) -> Layout:
    """Before any row says, a face is what all its rows agree on, or else a heading."""
    is_heading = may_be_heading and not any(row.face_length for row in rows)
    found = layout_of(rows, Layout(FaceType.HEADING, None, False, is_heading))
    return found._replace(inclined=False)


def _test(visit: Visit, last: Visit | None, face: Layout, indices: Indices, limits: Limits) -> Test:
    rows, has_holes = visit.rows, visit.stage not in (Stage.ADVANCE, *REGIONAL_STAGES)
    advances = [row.advance for row in rows if row.advance is not None]
    if visit.stage is Stage.ADVANCE:
        advances = advances or [row.driven for row in rows if row.driven is not None]
    advance = (
        (sum(advances) if visit.stage is Stage.ADVANCE else max(advances)) if advances else None
    )
    in_one_cycle = last is not None and visit.cycle is not None and visit.cycle == last.cycle
    if in_one_cycle and visit.stage in (Stage.MEASURE, Stage.CHECK):
        assert last
        repeated = advance in [row.advance for row in last.rows] and last.stage is not Stage.ADVANCE
        advance = None if repeated else advance  # a cycle's advance may stand on all its rows
    holes = judge_holes(rows, indices.measured, face, limits) if has_holes else Holes(None, None)
    in_doubt = any(indices.in_doubt[row.at] for row in rows)
    regional = {rule for row in rows for rule in indices.regional[row.at]}
    may_fail_regionally = not regional.isdisjoint(_RESIDUAL_RULES)
    if visit.stage in REGIONAL_STAGES:
        at = [row.at for row in rows]
        if visit.stage is Stage.REGIONAL_CHECK:
            may_fail_regionally = in_doubt or bool(regional)
            in_doubt |= bool(indices.lacks_residual[at].all())
        # They free the whole section, so nothing may be unread.
        in_doubt |= bool(indices.unread[at].any())
    if in_doubt:
        holes.lacks.append(Message("cycle_not_cleared"))
    return Test(
        visit.stage,
        face,
        holes,
        tuple(sorted({rule for row in rows for rule in indices.over_limit[row.at]})),
        tuple(sorted(regional)),
        in_doubt,
        may_fail_regionally,
        any(indices.structural_zone[row.at] for row in rows),
        None if visit.when.chainage == ANY_TIME else visit.when.chainage[0],
        advance,
        min((row.approved for row in rows if row.approved is not None), default=None),
        visit.cycle,
        _skips_a_cycle(visit, last),
        {row.first_cycle for row in rows} - {None} == {1},
    )


def _skips_a_cycle(visit: Visit, last: Visit | None) -> bool:
    if not last or visit.cycle is None or last.cycle is None:
        return False
    return visit.cycle > last.cycle + 1 or 1 < visit.cycle < last.cycle  # or they start again


def _orders(tests: Tests, state: FaceState) -> list[Tests]:
    """The loop's own order; and, unless one numbered cycle holds them all, the reverse, with
    whatever is unsafe last."""
    if len(tests) == 1:
        return [tests]
    stages, cycles = {test.stage for _, test in tests}, {test.cycle for _, test in tests}
    if len(stages) == len(tests) and len(cycles) == 1 and None not in cycles:
        return [tests]

    def place(pair: tuple[Visit, Test]) -> tuple[bool, int]:
        test = pair[1]
        is_unsafe = test.over_limit or test.regional or test.holes.lacks
        stage = test.stage
        is_local = stage is Stage.MEASURE and state.step is not Step.CHECK
        if is_local or stage is Stage.REGIONAL_MEASURE:
            return bool(is_unsafe), -len(LOOP_ORDER)  # no check comes before its measure
        return bool(is_unsafe or test.structural_zone), -LOOP_ORDER.index(stage)

    backward = tests[::-1]  # so that equals change places too
    return [tests, sorted(backward, key=place)]


def _run(state: FaceState, tests: Tests, limits: Limits) -> dict[int, FaceState]:
    return {id(visit): (state := after(state, test, limits)) for visit, test in tests}


def _worst(states: list[FaceState]) -> FaceState:
    if len(states) == 1:
        return states[0]
    worst = max(states, key=lambda s: (bool(s.dangers), _STEPS.index(s.step), -(s.covered or 0)))
    return replace(
        worst,
        previous=max((each.previous for each in states), key=_PREVIOUS.index),
        regional_check_failed=any(each.regional_check_failed for each in states),
    )


def _unplaced(tests: Tests, state: FaceState, danger_at: float) -> Message | None:
    """Tests whose days cannot be compared, or a chainage that runs backward. Nothing that is done
    short of a dangerous test ends its danger, so that a mistyped date cannot hide one."""
    unread = [visit for visit, _ in tests if visit.day == ANY_TIME and visit.rows[0].date]
    if len({visit.day for visit, _ in tests}) > 1 or (unread and len(tests) > 1):
        return Message("cycle_unclear")
    chainages = [test.chainage for _, test in tests if test.chainage is not None]
    if state.chainage is None:
        return None
    stands_at = min(chainages, default=state.chainage)
    return Message("chainage_unclear") if stands_at < max(state.chainage, danger_at) else None


def _held(state: FaceState, obstacle: Message | None, before: FaceState) -> FaceState:
    if not obstacle:
        return state
    if before.step is Step.REGIONAL_MEASURE:  # which a test that cannot be placed does not end
        failed = before.regional_check_failed or state.regional_check_failed
        state = replace(state.in_danger(before.step, *before.dangers), regional_check_failed=failed)
    step = max(state.step, Step.PREDICT, key=_STEPS.index)
    covered = 0 if state.dangers else None
    state = replace(state, previous=Previous.UNSAFE, unfinished=None, measure=None)
    return state.needs(step, obstacle, *state.obstacles, covered=covered)
