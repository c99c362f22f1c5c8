"""Does a stored model still hold on new measurements?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, cast

import numpy as np

from firedamp_models.arrays import Array, Mask
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.estimate import Estimate
from firedamp_models.assessments.modelled import Modelled
from firedamp_models.assessments.outburst import Outburst
from firedamp_models.assessments.prediction import predict
from firedamp_models.assessments.training_rows import trained_on
from firedamp_models.domain.fields import PRESSURE, ZONE
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.readings import Readings
from firedamp_models.inference import drift
from firedamp_models.inference.intervals import FALSE_CLEAR_RATE
from firedamp_models.inference.predictor import Regressor

FEWEST_TO_JUDGE, FEWEST_TO_HOLD = 5, 10
Status = Literal["holds", "drifted", "inconclusive", "too_few"]


@dataclass(frozen=True)
class Checked:
    version: str
    status: Status
    reasons: list[str]  # what drifted, or else why the check is inconclusive
    rows: int
    trained_on: int  # rows that this version learned from; no version is scored on them
    wrongly_cleared: list[str]  # rows over the limit, or outbursts
    unscored: list[str]  # likewise, whose value or factors could not be read
    unread_factors: list[str]


@dataclass(frozen=True)
class EstimatesChecked(Checked):
    """Bias is predicted minus measured."""

    rmse: float | None
    bias: float | None
    coverage: float | None
    above_upper: int
    false_clears: int
    rows_over_limit: int
    held_out_rmse: float | None


@dataclass(frozen=True)
class AlarmsChecked(Checked):
    """`caught` and `false_alarms` are shares, as on the card."""

    brier: float | None
    caught: float | None
    false_alarms: float | None
    outbursts: int
    missed: int


class Version(NamedTuple):
    """A model, and the rows as it reads them."""

    model: Model
    readings: Readings


def check_model(model: Model, readings: Readings, limits: Limits) -> Checked:
    """Its `status` is "drifted" if the rows contradict the model. They may include those that it
    was trained on, and it may be the served model, marked as drifted or not."""
    return Check([Version(model, readings)], limits).versions[0]


class Check:
    def __init__(self, asked: Sequence[Version], limits: Limits) -> None:
        # As stored: a model that had been told of these very rows would clear none of them wrongly.
        self.models = [Model(m.card, m.predictor, m.ledger_measurements) for m, _ in asked]
        asked = [each._replace(model=model) for each, model in zip(asked, self.models, strict=True)]
        self._readings, target = asked[0].readings, self.models[0].card.task.target
        answers = [predict(before_measuring(each), limits, each.model) for each in asked]
        self.answers = [cast(Modelled, each.assessment) for each in answers]
        self.measured = np.fmax.reduce([readings.measured(target) for _, readings in asked])
        self._worst = np.fmax.reduce([readings.worst_case(target) for _, readings in asked])
        if target is PRESSURE:
            self.measured = np.where(PRESSURE.is_real(self.measured), self.measured, np.nan)
        known = [trained_on(*each) for each in asked]
        self.trained_on: Mask = np.any(known, axis=0)
        self._new = ~self.trained_on & ~np.isin(range(len(known[0])), [*self._readings.non_data])
        self._answered = self._new & np.all([each.modelled for each in self.answers], axis=0)
        self.scored: Mask = self._answered & ~np.isnan(self.measured)
        self.versions: list[EstimatesChecked | AlarmsChecked] = []
        for answer, rows in zip(answers, known, strict=True):
            if isinstance(found := answer.assessment, Estimate):
                self.versions.append(self._estimates(found, answer.cleared, rows))
            elif isinstance(found, Outburst):
                self.versions.append(self._alarms(found, answer.cleared, rows))

    def _estimates(self, found: Estimate, cleared: Mask, known: Mask) -> EstimatesChecked:
        assert found.model and isinstance(found.model.predictor, Regressor)
        card, regressor, y = found.model.card, found.model.predictor, self.measured[self.scored]
        errors, scales = found.estimate[self.scored] - y, found.scale[self.scored]
        above, below = y > found.upper[self.scored], y < found.lower[self.scored]
        over = self._new & (self._worst >= found.limit)  # >10 has no error, but is over the limit
        enough = len(y) >= FEWEST_TO_JUDGE
        drifts = {
            "biased": enough and drift.is_biased(errors, scales, regressor.intervals, card.rows),
            "intervals_miss": enough and drift.intervals_miss(above, below),
            "clears_wrongly": drift.clears_wrongly(cleared[over & self._answered]),
        }
        return EstimatesChecked(
            **self._judged(
                found, drifts, over, cleared, FALSE_CLEAR_RATE, len(y) >= FEWEST_TO_HOLD
            ),
            trained_on=int(known.sum()),
            rmse=round(math.sqrt(np.mean(errors**2)), 4) if len(y) else None,
            bias=_mean(errors),
            coverage=_mean(~(above | below)),
            above_upper=int(above.sum()),
            false_clears=int((over & cleared).sum()),
            rows_over_limit=int(over.sum()),
            held_out_rmse=card.validation.scores.error if card.validation else None,
        )

    def _alarms(self, found: Outburst, cleared: Mask, known: Mask) -> AlarmsChecked:
        outburst, stated = self.measured[self.scored] == 1, self._new & (self._worst == 1)
        probability, alarm = found.probability[self.scored], found.alarm[self.scored]
        enough = len(outburst) >= FEWEST_TO_JUDGE
        drifts = {
            "misses_outbursts": drift.misses_outbursts(~alarm[outburst]),
            "miscalibrated": enough and drift.is_miscalibrated(probability, outburst),
        }
        may_hold = len(outburst) >= FEWEST_TO_HOLD and bool(outburst.any())
        return AlarmsChecked(
            **self._judged(found, drifts, stated, cleared, drift.MISSES, may_hold),
            trained_on=int(known.sum()),
            brier=_mean((probability - outburst) ** 2),
            caught=_mean(alarm[outburst]),
            false_alarms=_mean(alarm[~outburst]),
            outbursts=int(outburst.sum()),
            missed=int((outburst & ~alarm).sum()),
        )

    def _judged(
        self,
        found: Modelled,
        drifts: dict[str, bool],
        dangerous: Mask,
        cleared: Mask,
        stated_rate: float,
        may_hold: bool,
    ) -> dict[str, Any]:
        """What both kinds of check have. To hold, a model needs more than the absence of drift."""
        assert found.model
        assert found.rows
        # A value in words, or only a lower bound, may be any. A new name may be a known seam's.
        target, faults = found.model.card.task.target.name, self._readings.faults
        unknown = [row for row in faults if any(fault.field == target for fault in faults[row])]
        may_be_dangerous = dangerous | (self._new & np.isin(range(len(self._new)), unknown))
        is_placed = self.scored & ~found.rows.unseen.any(axis=1)
        wrong, unscored = dangerous & cleared, may_be_dangerous & ~is_placed
        unread = self._unread_factors(found)
        doubts = {
            "false_clears_above_rate": wrong.sum() > stated_rate * dangerous.sum(),
            "danger_unscored": unscored.any(),
            "factor_unread": bool(unread),
        }
        status: Status = "holds" if may_hold else "too_few"
        if any(drifts.values()) or any(doubts.values()):
            status = "drifted" if any(drifts.values()) else "inconclusive"
        return {
            "version": found.model.card.version,
            "status": status,
            "reasons": [
                r for r, holds in (drifts if status == "drifted" else doubts).items() if holds
            ],
            "rows": int(self.scored.sum()),
            "wrongly_cleared": self._labels(wrong),
            "unscored": self._labels(unscored),
            "unread_factors": unread,
        }

    def _unread_factors(self, found: Modelled) -> list[str]:
        """Those that the rows state less than half as often as the training rows did. Their gaps
        widen the intervals, which would then hide any drift."""
        assert found.model and found.rows
        factors, cases = found.rows.factors, found.model.predictor.cases
        if not self.scored.any():
            return []
        new = (~found.rows.gaps[self.scored]).mean(axis=0)
        old = (~np.isnan(cases.measured[cases.is_reference])).mean(axis=0)
        return [factors.names[j] for j in np.flatnonzero((new < old / 2) & factors.varies)]

    def _labels(self, rows: Mask) -> list[str]:
        return list(map(self._readings.label, np.flatnonzero(rows).tolist()))


def before_measuring(version: Version) -> Readings:
    """What the model would have been asked before the measurement was made."""
    model, given = version
    names = (*model.predictor.factors.names, ZONE.name)
    asked = Readings(given.rows, {n: given.values[n] for n in names if n in given.values})
    for row, faults in given.faults.items():
        if own := [fault for fault in faults if fault.field != model.card.task.target.name]:
            asked.faults[row] = own
    for warning in given.warnings:
        if warning.blocks:  # a total or a note is no measurement
            asked.faults.update({row: [] for row in np.flatnonzero(warning.rows).tolist()})
    return asked


def _mean(values: Array | Mask) -> float | None:
    return round(float(values.mean()), 4) + 0.0 if len(values) else None
