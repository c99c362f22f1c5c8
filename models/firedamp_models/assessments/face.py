"""May this face advance? By the rules alone, from each shift's drill-cuttings readings."""

import re
from collections.abc import Collection

import numpy as np

from firedamp_models.arrays import Mask
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.base import ERROR, WARNINGS
from firedamp_models.assessments.cycles import FACE_ROLES, Cycles
from firedamp_models.assessments.decision import REASONS, RULES, VERDICT, Decision
from firedamp_models.domain import fields as f
from firedamp_models.domain.face_rules import FACE_NAMES, FaceRules, dangerous_if_wet
from firedamp_models.domain.findings import Finding
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.roles import Role
from firedamp_models.domain.rules import apply_rules
from firedamp_models.messages import FiredampError

# Our own early warnings; the rules have none.
NEAR = 0.9
RISES = 3
_UNCOVERING = re.compile(r"揭煤|揭\w{0,8}煤|石门$|cross-?cut$", re.IGNORECASE)


class Face(Decision):
    """`undetermined` is to be treated as dangerous."""

    name = "face"
    fields = (*f.FACE_INDICES, *f.FACE_CONDITIONS, f.PRECURSOR)
    names = FACE_ROLES
    outputs = (VERDICT, REASONS, RULES, WARNINGS, ERROR)

    def __init__(self, readings: Readings, limits: Limits, model: Model | None = None) -> None:
        super().__init__(readings, limits, None)
        self.cycles, self.face_rules = Cycles(readings), FaceRules(readings, limits)
        self.danger = self.tripped
        self._warn_of_readings()
        self._warn_of_unstated_conditions()
        unsafe = self.tripped | self._blocked()
        self._warn_of_methods()
        if self.cycles.exist:
            self._join_cycles(unsafe)
        self._warn_early()
        self.cleared = ~(self.danger | self._blocked())

    @classmethod
    def enough(cls, model: Model | None) -> Collection[str]:
        return FACE_NAMES

    @classmethod
    def too_little(cls, model: Model | None) -> FiredampError:
        return FiredampError("no_face_index")

    def _apply_rules(self) -> list[Finding]:
        """A face is safe only if nothing else is abnormal, so every supplied value counts."""
        readings, findings = self.readings, []
        for finding in apply_rules(readings, self.limits):
            if finding.listed is not None:
                findings.append(finding)
            elif (stated := readings.supplied(finding.fields[0])).any():
                findings.append(finding._replace(listed=stated))
        return findings

    def _warn_of_unstated_conditions(self) -> None:
        readings = self.readings
        _, clears_under = self.limits.of(f.CONTENT, readings.worst_case(f.ZONE))
        between = (readings.worst_case(f.CONTENT) >= clears_under) & ~self.tripped
        self.warn("structural_zone_unknown", between, blocks=True)
        # A place's name may say that it is a cross-cut, where no column does.
        named = readings.no_row
        for column in (self.cycles.named[Role.FACE], self.cycles.named[Role.SITE]):
            says = [bool(_UNCOVERING.search(name)) for name in column.names]
            named = named | np.array([*says, False])[column.codes]
        named &= np.isnan(readings.measured(f.CROSSCUT)) & ~self.tripped
        self.warn("wet_unknown", named & dangerous_if_wet(readings, self.limits), blocks=True)

    def _warn_of_methods(self) -> None:
        """K1 and S are read at different depths of a hole, so one test may fill several rows."""
        readings, rounds = self.readings, self.cycles.rounds
        measured = np.array([
            np.any([index.is_real(readings.measured(index)) for index in indices], axis=0)
            for indices in ((f.K1, f.DELTA_H2), f.ANY_CUTTINGS, (f.GAS_FLOW,))
        ])  # fmt: skip
        crosscut = readings.measured(f.CROSSCUT) == 1

        def is_complete(desorption: Mask, cuttings: Mask, flow: Mask) -> Mask:
            return desorption & (crosscut | cuttings) | (~crosscut & cuttings & flow)

        together = is_complete(*rounds.any(measured)[:, rounds.of_row]) & measured.any(axis=0)
        self.warn("incomplete_method", ~together & ~self.tripped, blocks=True)
        if indices := self.face_rules.indices:
            zero = np.array([readings.measured(index) == 0 for index in indices])
            zero &= ~is_complete(*measured) & ~self.tripped
            self.warn("zero_measurement", zero, [index.name for index in indices], blocks=True)

    def _join_cycles(self, unsafe: Mask) -> None:
        """`unsafe` rows are dangerous, or may be for all that could be read of them."""
        cycles, blocked = self.cycles, self._blocked()
        shared = cycles.sharing(self.tripped) & ~self.tripped
        self.other_alarms["cycle_dangerous"] = shared
        self.danger = self.tripped | shared
        self.warn("cycle_dangerous", shared)
        others = cycles.maybe_sharing(unsafe | blocked) & ~blocked
        self.warn("cycle_not_cleared", others & ~self.danger, blocks=True)
        self.warn("cycle_unclear", cycles.unclear[cycles.groups.of_row] & ~self.danger, blocks=True)
        self.warn("previous_cycle_unsafe", cycles.following(unsafe) & ~self.danger, blocks=True)

    def _warn_early(self) -> None:
        if not (indices := self.face_rules.indices):
            return
        names, worst = (
            [index.name for index in indices],
            list(map(self.readings.worst_case, indices)),
        )
        limits = [self.face_rules.limits[index][1] for index in indices]
        near = [v >= np.round(NEAR * limit, 10) for v, limit in zip(worst, limits, strict=True)]
        self.warn("near_face_limit", np.array(near) & ~self.danger, names)
        if self.cycles.exist:
            self.warn(
                "rising_index", np.array([self.cycles.rising(v, RISES) for v in worst]), names
            )
