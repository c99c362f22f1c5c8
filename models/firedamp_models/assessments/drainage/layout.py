"""Article 72: whether a unit has its check points, and where to measure if it has not."""

import math
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from firedamp_models.assessments.by_place import Judgement
from firedamp_models.assessments.coverage import SAME_POSITION_M
from firedamp_models.assessments.drainage.unit import CheckPoint, Values, add_range, require
from firedamp_models.domain import fields as f
from firedamp_models.domain.choices import RegionalMeasure
from firedamp_models.messages import Message


class Layout(NamedTuple):
    step_m: float
    in_each_step: int
    in_all: int
    shortest_stage_m: float = 200


def layout_of(measure: RegionalMeasure, width: float) -> Layout:
    """Article 72. That a protective layer needs a panel's points is our choice."""
    if measure is RegionalMeasure.STRIP_CROSS_STRATA:
        return Layout(50, 1, 1)
    if measure is RegionalMeasure.STRIP_IN_SEAM:
        return Layout(30, 1, 5)
    if measure is RegionalMeasure.STRIP_DIRECTIONAL:
        return Layout(30, 1, 5, shortest_stage_m=80)
    return Layout(50, 2, 2) if width <= 120 else Layout(50, 3, 3)


def check_layout(judgement: Judgement, unit: Values, points: list[CheckPoint]) -> None:
    """Every stretch of one step's length, the ends included, holds its points."""
    result, start, end = judgement.result, unit.get(f.FROM), unit.get(f.TO)
    is_panel = result.measure in (RegionalMeasure.PANEL, RegionalMeasure.PROTECTIVE_LAYER)
    if is_panel and not require(judgement, unit, f.WIDTH):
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


def check_crosscut(judgement: Judgement, points: Sequence[CheckPoint]) -> None:
    """Article 72: the centre, the top and both sides. The first two may share a position."""
    measured = [point for point in points if point.content]
    distinct = {point.name or point[2:5] for point in measured}
    placed = sorted((p.chainage or 0, p.offset) for p in measured if p.offset is not None)
    if len(distinct) < 4 or (len(placed) == len(measured) and len(_apart(placed, 3)) < 3):
        judgement.obstacles.append(Message("too_few_check_points"))
        judgement.causes.append(Message("sample_crosscut"))
