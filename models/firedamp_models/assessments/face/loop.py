"""The statute's loop at one face: predict, advance; on danger, a measure and then its check."""

import math
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from typing import NamedTuple, Self

from firedamp_models.assessments.face.holes import Holes, Layout
from firedamp_models.domain.choices import FaceType, Stage
from firedamp_models.domain.limits import Limits
from firedamp_models.messages import Message


class Step(StrEnum):
    """What the face needs next, the mildest first."""

    ADVANCE = "advance"
    PREDICT = "predict"
    CHECK = "check"
    LOCAL_MEASURE = "local_measure"
    REGIONAL_MEASURE = "regional_measure"


class Previous(Enum):
    """The last prediction."""

    SAFE = auto()
    UNKNOWN = auto()  # none was shown
    UNSAFE = auto()  # over a limit, incomplete or missing


class Test(NamedTuple):
    """All the rows of one stage at one time."""

    stage: Stage
    face: Layout
    holes: Holes
    over_limit: tuple[str, ...]  # the face rules that tripped
    regional: tuple[str, ...]  # a precursor, or a regional rule that tripped
    in_doubt: bool  # a value is bad or lies between two limits, which `holes` lacks too
    may_fail_regionally: bool  # a residual is over its limit, or a regional check's value may be
    structural_zone: bool
    chainage: float | None
    advance: float | None
    approved: float | None  # the mine's own allowance
    cycle: int | None
    skips_a_cycle: bool
    first_cycle: bool


class Measure(NamedTuple):
    holes: Holes
    structural_zone: bool


@dataclass(frozen=True)
class FaceState:
    step: Step = Step.PREDICT
    dangers: tuple[str, ...] = ()
    obstacles: tuple[Message, ...] = (Message("prediction_due"),)
    covered: float | None = None  # metres ahead that may be driven; None if that is not known
    chainage: float | None = None
    allowed_until: float | None = None  # the chainage that it went past
    previous: Previous = Previous.UNKNOWN
    # The cycle whose prediction is still incomplete, and what came before it.
    unfinished: tuple[int | None, Previous] | None = None
    measure: Measure | None = None  # that awaits its check
    structural_zone: bool = False  # met since the last passed check
    regional_check_failed: bool = False  # and no regional measure was taken since

    def in_danger(self, step: Step, *reasons: str) -> Self:
        """Article 76: it stays so until a measure and a passed check end it."""
        step = Step.REGIONAL_MEASURE if self.step is Step.REGIONAL_MEASURE else step
        dangers = tuple(dict.fromkeys([*self.dangers, *reasons]))
        return replace(self, step=step, dangers=dangers, obstacles=(), covered=0, measure=None)

    def needs(self, step: Step, *obstacles: Message, covered: float | None = 0) -> Self:
        return replace(self, step=step, obstacles=obstacles, covered=covered)

    def may_advance(self, metres: float | None) -> Self:
        return replace(self, dangers=(), allowed_until=None).needs(Step.ADVANCE, covered=metres)


def after(state: FaceState, test: Test, limits: Limits) -> FaceState:
    if test.stage is Stage.ADVANCE:
        state = _as_approved(state, test)
    state = _after_stage(_moved(state, test), test, limits)
    return state if test.stage is Stage.ADVANCE else _as_approved(state, test)


def _as_approved(state: FaceState, test: Test) -> FaceState:
    """A mine may allow less than the statute does."""
    if test.approved is None or state.covered is None or test.approved >= state.covered:
        return state
    if test.approved == 0 and state.step is Step.ADVANCE:
        return state.needs(Step.PREDICT, Message("prediction_due"))
    return replace(state, covered=test.approved)


def _after_stage(state: FaceState, test: Test, limits: Limits) -> FaceState:
    if test.skips_a_cycle:  # its prediction is missing
        state = replace(state, previous=Previous.UNSAFE, unfinished=None)
    if test.structural_zone:
        state = replace(state, structural_zone=True)
    if test.stage is Stage.PREDICTION and (test.over_limit or test.regional):
        state = replace(state, previous=Previous.UNSAFE, unfinished=None)
    if test.may_fail_regionally:
        state = replace(state, regional_check_failed=True)
    if test.regional or (test.may_fail_regionally and test.over_limit):  # articles 54 and 86
        return state.in_danger(Step.REGIONAL_MEASURE, *test.regional, *test.over_limit)
    if test.over_limit:  # article 76
        return state.in_danger(Step.LOCAL_MEASURE, *test.over_limit)
    if test.stage is Stage.REGIONAL_CHECK:
        return _after_regional_check(state, test)
    if state.step is Step.REGIONAL_MEASURE:
        is_regional = test.stage is Stage.REGIONAL_MEASURE
        return _after_regional_measure(state, test) if is_regional else state
    if test.stage is Stage.MEASURE:
        return _after_measure(state, test)
    if test.stage is Stage.CHECK:
        return _after_check(state, test, limits)
    if test.stage is Stage.PREDICTION:
        state = _after_prediction(state, test, limits)
    elif test.in_doubt and state.step is Step.ADVANCE:
        state = replace(state, previous=Previous.UNSAFE).needs(Step.PREDICT, *test.holes.lacks)
    if test.structural_zone:  # article 86
        return state.in_danger(Step.LOCAL_MEASURE, "structural_zone")
    return state


def _moved(state: FaceState, test: Test) -> FaceState:
    if test.chainage is not None and state.chainage is not None:
        metres = round(test.chainage - state.chainage, 6)
        if test.stage is Stage.ADVANCE:  # its chainage may be where the advance began
            metres = max(metres, test.advance or metres)
    elif test.advance is not None:
        metres = test.advance
    elif test.stage is Stage.ADVANCE:  # by how much is not known, so nothing may be left
        return replace(driven(state, state.covered or 0), chainage=_either(test, state))
    else:
        metres = 0
    if state.chainage is None and test.chainage is not None:
        state = replace(state, chainage=test.chainage - metres)
    return driven(state, metres)


def _either(test: Test, state: FaceState) -> float | None:
    return state.chainage if test.chainage is None else test.chainage


def driven(state: FaceState, metres: float) -> FaceState:
    if state.chainage is not None and metres:
        state = replace(state, chainage=round(state.chainage + metres, 6))
    if metres <= 0:
        return state
    if state.covered is not None and metres > state.covered + 1e-6:  # article 75
        if state.chainage is not None and state.allowed_until is None:
            state = replace(state, allowed_until=round(state.chainage - metres + state.covered, 6))
        return state.in_danger(Step.LOCAL_MEASURE, "advanced_too_far")
    left = None if state.covered is None else round(state.covered - metres, 6)
    if state.step is Step.ADVANCE and left == 0:
        state = state.needs(Step.PREDICT, Message("prediction_due"))
    return replace(state, covered=left, measure=None, unfinished=None)


def _after_prediction(state: FaceState, test: Test, limits: Limits) -> FaceState:
    previous = state.previous
    if state.unfinished and test.cycle is not None and state.unfinished[0] == test.cycle:
        previous = state.unfinished[1]  # it is done again, and this one counts
    is_complete = not test.holes.lacks
    if state.step in (Step.LOCAL_MEASURE, Step.CHECK):  # article 76: a prediction is no check
        return state if is_complete else replace(state, previous=Previous.UNSAFE)
    if not is_complete:
        # Where the layout is not stated, nobody can say that the face went too far.
        covered = None if test.holes.is_unstated or test.in_doubt else state.covered
        unfinished = None if test.in_doubt else (test.cycle, previous)
        state = replace(state, previous=Previous.UNSAFE, unfinished=unfinished)
        return state.needs(Step.PREDICT, *test.holes.lacks, covered=covered)
    state = replace(state, previous=Previous.SAFE, unfinished=None)
    metres = _metres(test, test.holes.length, limits.prediction_overlap_m)  # article 76
    if previous is Previous.UNSAFE:  # article 84
        return state.needs(Step.LOCAL_MEASURE, Message("previous_cycle_unsafe"))
    if metres == 0:
        return replace(state, previous=Previous.UNSAFE).needs(
            Step.PREDICT, Message("hole_too_short")
        )
    if previous is Previous.UNKNOWN and not test.first_cycle:
        return state.needs(Step.PREDICT, Message("history_unknown"), covered=metres)
    return state.may_advance(metres)


def _after_measure(state: FaceState, test: Test) -> FaceState:
    if state.previous is Previous.UNKNOWN:  # whatever called for it was not shown
        state = replace(state, previous=Previous.UNSAFE)
    if test.holes.lacks:
        return replace(state, measure=None).needs(Step.LOCAL_MEASURE, *test.holes.lacks)
    measure = Measure(test.holes, state.structural_zone)
    return replace(state, measure=measure).needs(Step.CHECK, Message("check_due"))


def _after_check(state: FaceState, test: Test, limits: Limits) -> FaceState:
    if not (measure := state.measure):  # article 76
        return state.needs(Step.LOCAL_MEASURE, Message("no_measure"))
    if test.holes.lacks:  # articles 113 to 115. One in doubt may have failed.
        return replace(state, measure=None if test.in_doubt else measure).needs(
            Step.CHECK, *test.holes.lacks
        )
    if test.face.type is FaceType.CROSSCUT:
        return replace(state, structural_zone=False).may_advance(None)
    if (test.holes.deepest or 0) > (measure.holes.deepest or 0):  # articles 114 and 115
        return state.needs(Step.CHECK, Message("check_too_deep"))
    overlap = _measure_overlap(test.face, limits, measure.structural_zone or state.structural_zone)
    metres = min(  # article 76
        _metres(test, measure.holes.length, overlap) or 0,
        _metres(test, test.holes.length, limits.prediction_overlap_m) or 0,
    )
    if metres == 0:
        return replace(state, measure=None).needs(Step.LOCAL_MEASURE, Message("hole_too_short"))
    return replace(state, structural_zone=False).may_advance(metres)


def _after_regional_measure(state: FaceState, test: Test) -> FaceState:
    """It ends no danger, but the ground may now be checked anew."""
    if test.in_doubt:
        return state.needs(Step.REGIONAL_MEASURE, *test.holes.lacks)
    state = replace(state, regional_check_failed=False)
    return state.needs(Step.REGIONAL_MEASURE, Message("regional_check_due"))


def _after_regional_check(state: FaceState, test: Test) -> FaceState:
    """Article 73 asks for two tests running on such ground, so the history begins again."""
    if state.step is not Step.REGIONAL_MEASURE and not test.may_fail_regionally:
        return state
    if test.in_doubt:
        return state.needs(Step.REGIONAL_MEASURE, *test.holes.lacks)
    if state.regional_check_failed:  # article 70: a later sample does not undo a failure
        return state.needs(Step.REGIONAL_MEASURE, Message("no_regional_measure"))
    state = FaceState(chainage=state.chainage, covered=0, structural_zone=state.structural_zone)
    return state.in_danger(Step.LOCAL_MEASURE, "structural_zone") if test.structural_zone else state


def _measure_overlap(face: Layout, limits: Limits, disturbed: bool) -> float:
    if face.type is FaceType.LONGWALL:
        return limits.longwall_disturbed_overlap_m if disturbed else limits.longwall_overlap_m
    return limits.heading_disturbed_overlap_m if disturbed else limits.heading_overlap_m


def _metres(test: Test, length: float | None, overlap: float) -> float | None:
    """Rounded down to the centimetre. A cross-cut gets a verdict and no metres."""
    if test.face.type is FaceType.CROSSCUT or length is None:
        return None
    return max(0, math.floor(round((length - overlap) * 100, 6)) / 100)
