"""A test is its holes together: their count, depth, angle and method."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from firedamp_models.assessments.face.rows import Row
from firedamp_models.domain import fields as f
from firedamp_models.domain.choices import FaceType, Stage
from firedamp_models.domain.limits import Limits
from firedamp_models.messages import Message

LONGEST_PREDICTION_M = 10.0  # articles 89 and 93
READING_STEP_M = 2.0  # article 90


class Measured(NamedTuple):
    """Which kinds of index a row has, leaving out those that read zero."""

    desorption: bool
    cuttings: bool
    flow: bool


class Layout(NamedTuple):
    """What a face is like."""

    type: FaceType
    length: float | None
    inclined: bool
    is_known: bool


class Hole(NamedTuple):
    name: str | None
    depth: float | None
    angle: float
    measured: Measured

    def along_the_advance(self, most: float = math.inf) -> float:
        return min(self.depth or 0, most) * math.cos(math.radians(self.angle))


@dataclass
class Holes:
    """`length` is how far ahead of the face they all reach, if that is known."""

    length: float | None
    deepest: float | None
    lacks: list[Message] = field(default_factory=list)

    @property
    def is_unstated(self) -> bool:
        return any(each.code == "layout_unstated" for each in self.lacks)


def judge_holes(
    rows: Sequence[Row], measured: Sequence[Measured], face: Layout, limits: Limits
) -> Holes:
    stage, holes = rows[0].stage, _holes(rows, measured)
    depths = [hole.depth for hole in holes if hole.depth is not None]
    most = LONGEST_PREDICTION_M if stage is Stage.PREDICTION else math.inf
    found, unstated = Holes(None, max(depths, default=None)), []
    if len(depths) == len(holes):
        found.length = min(hole.along_the_advance(most) for hole in holes)  # the shortest governs
    elif face.type is not FaceType.CROSSCUT:
        unstated.append(f.HOLE_DEPTH.name)
    if stage is Stage.MEASURE:
        found.deepest = min(depths, default=None)
    else:
        count, needed = _count(rows, holes), _holes_needed(stage, face, limits)
        unstated += ["hole"] * (count is None) + [f.FACE_LENGTH.name] * (needed is None)
        if count is not None and needed is not None and count < needed:
            found.lacks.append(Message("holes_lacking"))
        if not all(_is_a_method(hole.measured, face) for hole in holes):
            found.lacks.append(Message("incomplete_method"))
    if stage is Stage.PREDICTION and min(depths, default=math.inf) < _least_depth(face, limits):
        found.lacks.append(Message("hole_too_short"))
    if unstated := [*unstated, *["face_type"] * (not face.is_known)]:
        found.lacks.append(Message("layout_unstated", fields=unstated))
    return found


def _holes_needed(stage: Stage, face: Layout, limits: Limits) -> float | None:
    is_check = stage is Stage.CHECK
    if face.type is FaceType.LONGWALL:  # articles 93 and 115: one for each 10 to 15 m
        return face.length and math.ceil(round(face.length / limits.longwall_hole_spacing_m, 9))
    if face.type is FaceType.CROSSCUT:  # articles 88 and 113
        return limits.crosscut_check_holes if is_check else limits.crosscut_holes
    if is_check:  # article 114
        return limits.heading_check_holes
    return limits.inclined_heading_holes if face.inclined else limits.heading_holes  # article 89


def _least_depth(face: Layout, limits: Limits) -> float:
    if face.type is FaceType.HEADING:  # article 89
        return limits.heading_hole_depth_m
    return limits.longwall_hole_depth_m if face.type is FaceType.LONGWALL else 0  # article 93


def _is_a_method(has: Measured, face: Layout) -> bool:
    if face.type is FaceType.CROSSCUT:  # article 88
        return has.desorption
    return has.cuttings and (has.desorption or has.flow)  # articles 90, 91 and 93


def _holes(rows: Sequence[Row], measured: Sequence[Measured]) -> list[Hole]:
    by_name = defaultdict[str | None, list[Row]](list)
    for row in rows:
        by_name[row.hole].append(row)
    holes = []
    for name, own in by_name.items():
        depth = _depth(own, measured)
        angle = max(abs(row.angle or 0) for row in own)
        has = Measured(*map(any, zip(*(measured[row.at] for row in own), strict=True)))
        holes.append(Hole(name, depth, angle, has))
    return holes


def _depth(rows: Sequence[Row], measured: Sequence[Measured]) -> float | None:
    """A hole is as deep as its deepest reading, unless one of its indices stops short."""
    given = [(row.depth, measured[row.at]) for row in rows if row.depth is not None]
    read = [(depth, has) for depth, has in given if any(has)] or given
    # Rows that neither name nor count their holes may be of several.
    is_one = rows[0].hole or all(row.holes for row in rows)
    if not read or not is_one or rows[0].stage is Stage.MEASURE:
        return min((depth for depth, _ in read), default=None)
    deepest = max(depth for depth, _ in read)
    cuttings = [depth for depth, has in read if has.cuttings]
    gas = [depth for depth, has in read if has.desorption or has.flow]
    reached = min(max(cuttings, default=deepest), max(gas, default=deepest))
    return deepest if deepest - reached < READING_STEP_M else reached


def _count(rows: Sequence[Row], holes: Sequence[Hole]) -> float | None:
    """One row may sum up a test, and state how many holes it had."""
    named = sum(hole.name is not None for hole in holes)
    stated = min((row.holes for row in rows if row.holes is not None), default=None)
    if stated is None:
        return named or None
    return math.floor(min(stated, named or stated))
