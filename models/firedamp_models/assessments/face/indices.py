"""Each row's own numbers against the limits."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from firedamp_models.arrays import Array, Mask, distinct_rows
from firedamp_models.arrays import Indices as Codes
from firedamp_models.assessments.doubts import LASTING, doubts_in, doubts_of_calculation
from firedamp_models.assessments.face.holes import Measured
from firedamp_models.assessments.grouping import Groups
from firedamp_models.domain import fields as f
from firedamp_models.domain.face_rules import RULES, FaceRules
from firedamp_models.domain.findings import Finding
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.readings import Readings, RowWarning
from firedamp_models.domain.rules import apply_rules

NEAR = 0.9  # of a limit: our own early warning
INDICES = ("unsettled", "under_limits", "over_limit")


class Indices:
    def __init__(self, given: Readings, tests: Groups, may_uncover: Mask, limits: Limits) -> None:
        """`may_uncover` marks the rows that are, or may be, of a cross-cut."""
        self.readings = readings = _as_each_test_has_it(given, tests, may_uncover)
        # A face is safe only if nothing else is abnormal, so every supplied value counts.
        self.findings = [
            each if each.listed is not None else each._replace(listed=stated)
            for each in apply_rules(readings, limits)
            if (stated := readings.supplied(each.fields[0])).any() or each.listed is not None
        ]
        self.over_limit = _tripped([each for each in self.findings if each.id in RULES], given)
        self.regional = _tripped([each for each in self.findings if each.id not in RULES], given)
        self.structural_zone: list[bool] = (readings.worst_case(f.ZONE) == 1).tolist()
        # Rows that may say anything, a blow-out too, which no later test can make up for.
        self.unread: Mask = np.any([given.no_row, *given.unread.values()], axis=0)
        self.unread[list(given.unintelligible)] = True
        # In a ledger that has a column for residuals, a regional check is its measurements.
        residuals = [r.is_real(readings.measured(r)) for r in f.RESIDUALS if r.name in given.values]
        residuals = [] if given.is_from_record else residuals  # which asked that of each ledger
        self.lacks_residual: Mask = ~np.any(residuals or [readings.every_row], axis=0)
        kinds = ((f.K1, f.DELTA_H2), f.ANY_CUTTINGS, (f.GAS_FLOW,))
        real = [np.any([i.is_real(readings.measured(i)) for i in kind], axis=0) for kind in kinds]
        self.measured = list(map(Measured, *(each.tolist() for each in real)))
        self.rules = FaceRules(readings, limits)
        shares = [self._share(index) for index in self.rules.indices]
        highest = np.fmax.reduce([readings.absent, *shares])
        self.share: list[float | None] = [None if s != s else s for s in highest.tolist()]
        self.warnings = self._warnings(limits, shares)
        doubts = [each.rows for each in self.warnings if each.blocks]
        self.is_doubtful = np.any([~readings.valid, *doubts], axis=0)
        self.in_doubt: list[bool] = self.is_doubtful.tolist()
        self.codes = self._codes(highest, np.any(real, axis=0))

    def _share(self, index: f.Field) -> Array:
        return np.round(self.readings.worst_case(index) / self.rules.limits[index][0], 10)

    def _warnings(self, limits: Limits, shares: list[Array]) -> list[RowWarning]:
        readings, names = self.readings, [index.name for index in self.rules.indices]
        found = [each for each in doubts_in(readings, limits) if each.code not in LASTING]
        found += doubts_of_calculation(readings, limits)
        for content in (f.CONTENT, f.RESIDUAL_CONTENT):
            between = limits.hangs_on_zone(
                readings.worst_case(content), readings.worst_case(f.ZONE)
            )
            found.append(RowWarning("structural_zone_unknown", between, blocks=True))
        if names:
            worst = np.array([readings.worst_case(index) for index in self.rules.indices])
            clears_under = np.array([self.rules.limits[index][1] for index in self.rules.indices])
            near = (worst >= np.round(NEAR * clears_under, 10)) & ~np.any(
                np.array(shares) >= 1, axis=0
            )
            found += [
                RowWarning("near_face_limit", near, names),
                RowWarning("zero_measurement", worst == 0, names),
            ]
        return [each for each in found if each.where.any()]

    def _codes(self, highest: Array, has_reading: Mask) -> Codes:
        """Places in `INDICES`."""
        readings, names = self.readings, {index.name for index in f.FACE_INDICES}
        unsettled = self.rules.between_limits(*self.rules.indices)
        unsettled[
            [r for r, bad in readings.faults.items() if any(x.field in names for x in bad)]
        ] = True
        unsettled |= np.any(
            [readings.no_row, *(w.rows for w in self.warnings if w.code == "zero_measurement")],
            axis=0,
        )
        return np.where(highest >= 1, 2, has_reading & ~unsettled)


def _as_each_test_has_it(readings: Readings, tests: Groups, may_uncover: Mask) -> Readings:
    """If one hole's coal is wet, so is the test's."""
    values, worst = dict(readings.values), dict(readings.worst)
    if f.WET.name in values:
        values[f.WET.name] = worst[f.WET.name] = tests.worst(f.WET, readings.worst_case(f.WET))[
            tests.of_row
        ]
    crosscut = readings.worst_case(f.CROSSCUT)
    if may_uncover.any():
        values[f.CROSSCUT.name] = worst[f.CROSSCUT.name] = np.where(
            may_uncover & np.isnan(crosscut), 1, crosscut
        )
    return replace(readings, values=values, worst=worst)


def _tripped(findings: Sequence[Finding], readings: Readings) -> list[tuple[str, ...]]:
    patterns, codes = distinct_rows([readings.no_row, *(each.tripped for each in findings)])
    rules = [tuple(compress((each.id for each in findings), pattern[1:])) for pattern in patterns]
    return [rules[code] for code in codes.tolist()]
