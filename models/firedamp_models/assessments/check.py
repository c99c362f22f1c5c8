"""Does a stored model still hold on new measurements?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, cast

import numpy as np

from firedamp_models.arrays import Array, Mask
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.estimate import Estimate
from firedamp_models.assessments.modelled import Modelled
from firedamp_models.assessments.outburst import Outburst
from firedamp_models.assessments.prediction import predict
from firedamp_models.domain.fields import PRESSURE, ZONE
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.readings import Readings
from firedamp_models.inference.predictor import Regressor

FEWEST_TO_JUDGE, FEWEST_TO_HOLD = 5, 10
# A good model is called drifted 1 time in 20 at most: 3 in 100 for its bias, and the rest for
# its intervals and its clearances.
BIAS_DEVIATIONS = 2.2
RARE = 0.003
LEAST_BIAS = 1 / 3  # of the held-out error; on many rows a harmless bias would be significant
WILDEST = 3.0  # deviations that one row may count for
# What a good model may do, allowing for the luck of its own training rows.
OUTSIDE, ABOVE, FALSE_CLEARS, MISSES = 0.14, 0.08, 0.05, 0.05
Status = Literal["holds", "drifted", "too_few"]


@dataclass(frozen=True)
class Checked:
    version: str
    status: Status
    reasons: list[str]  # what drifted
    rows: int
    trained_on: int  # rows that this version learned from; no version is scored on them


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


class Trial(NamedTuple):
    """A version, and the rows as it reads them."""

    model: Model
    readings: Readings


class Check:
    def __init__(self, trials: Sequence[Trial], limits: Limits) -> None:
        self.trials, self.limits = trials, limits
        task = trials[0].model.card.task
        verdicts = [predict(_blind(trial), limits, trial.model) for trial in trials]
        self.answers = [cast(Modelled, each.assessment) for each in verdicts]
        self.measured = np.fmax.reduce([readings.measured(task.target) for _, readings in trials])
        self._worst = np.fmax.reduce([readings.worst_case(task.target) for _, readings in trials])
        if task.target is PRESSURE:
            self.measured = np.where(PRESSURE.is_real(self.measured), self.measured, np.nan)
        known = [_learned_from(trial, self.measured) for trial in trials]
        self.trained_on: Mask = np.any(known, axis=0)
        self._new = np.all([answer.modelled for answer in self.answers], axis=0) & ~self.trained_on
        self.scored: Mask = self._new & ~np.isnan(self.measured)
        self.versions: list[EstimatesChecked | AlarmsChecked] = []
        for verdict, (model, _), rows in zip(verdicts, trials, known, strict=True):
            answer = verdict.assessment
            if isinstance(answer, Estimate):
                self.versions.append(
                    self._estimates(answer, verdict.cleared, model, int(rows.sum()))
                )
            elif isinstance(answer, Outburst):
                self.versions.append(self._alarms(answer, model, int(rows.sum())))

    def _estimates(
        self, answer: Estimate, cleared: Mask, model: Model, trained_on: int
    ) -> EstimatesChecked:
        y, rows = self.measured[self.scored], int(self.scored.sum())
        errors = answer.estimate[self.scored] - y
        above, below = y > answer.upper[self.scored], y < answer.lower[self.scored]
        over = self._new & (self._worst >= answer.limit)  # >10 has no error, but is over the limit
        false_clears = int((over & cleared).sum())
        drifts = {
            "biased": rows > 0 and _is_biased(errors, answer.scale[self.scored], model),
            "intervals_miss": _is_rare((above | below).sum(), rows, OUTSIDE)
            or _is_rare(above.sum(), rows, ABOVE),
            "clears_wrongly": _is_rare(false_clears, over.sum(), FALSE_CLEARS),
        }
        validation = model.card.validation
        return EstimatesChecked(
            model.card.version,
            *_verdict(drifts, rows, enough=rows >= FEWEST_TO_HOLD),
            rows,
            trained_on,
            rmse=round(math.sqrt(np.mean(errors**2)), 4) if rows else None,
            bias=_mean(errors),
            coverage=_mean(~(above | below)),
            above_upper=int(above.sum()),
            false_clears=false_clears,
            rows_over_limit=int(over.sum()),
            held_out_rmse=validation.scores.error if validation else None,
        )

    def _alarms(self, answer: Outburst, model: Model, trained_on: int) -> AlarmsChecked:
        outburst, rows = self.measured[self.scored] == 1, int(self.scored.sum())
        probability, alarm = answer.probability[self.scored], answer.alarm[self.scored]
        missed = int((outburst & ~alarm).sum())
        # Spiegelhalter's test: honest probabilities p have a mean Brier score of p (1 - p).
        p = probability.clip(0.02, 0.98)
        excess = (p - outburst) ** 2 - p * (1 - p)
        chance = math.sqrt(((1 - 2 * p) ** 2 * p * (1 - p)).sum())
        drifts = {
            "misses_outbursts": _is_rare(missed, outburst.sum(), MISSES, chance=0.02),
            "miscalibrated": bool(excess.sum() > max(3 * chance, 0.05 * rows)),
        }
        return AlarmsChecked(
            model.card.version,
            *_verdict(drifts, rows, enough=rows >= FEWEST_TO_HOLD and bool(outburst.any())),
            rows,
            trained_on,
            brier=_mean((probability - outburst) ** 2),
            caught=_mean(alarm[outburst]),
            false_alarms=_mean(alarm[~outburst]),
            outbursts=int(outburst.sum()),
            missed=missed,
        )


def _blind(trial: Trial) -> Readings:
    """What the model would have been asked before the measurement was made."""
    model, given = trial
    names = (*model.predictor.factors.names, ZONE.name)
    blind = Readings(
        given.rows, {name: given.values[name] for name in names if name in given.values}
    )
    for row, faults in given.faults.items():
        if own := [fault for fault in faults if fault.field != model.card.task.target.name]:
            blind.faults[row] = own
    for warning in given.warnings:
        if warning.blocks:  # a total or a note is no measurement
            blind.faults.update({row: [] for row in np.flatnonzero(warning.rows).tolist()})
    return blind


def _learned_from(trial: Trial, measured: Array) -> Mask:
    """Rows that equal a training row in the target and in every factor that they state."""
    predictor, readings = trial.model.predictor, trial.readings
    new = np.column_stack([predictor.factors.encode(readings.values, readings.rows), measured])
    old = np.column_stack([predictor.cases.measured, predictor.cases.target])
    new, old, known = new.round(6) + 0.0, old.round(6) + 0.0, np.zeros(len(new), dtype=bool)
    stated = ~np.isnan(new)
    candidates = np.flatnonzero(np.isin(new[:, -1], old[:, -1]) & (stated.sum(axis=1) > 1))
    patterns, pattern_of = np.unique(stated[candidates], axis=0, return_inverse=True)
    for at, columns in enumerate(patterns):
        rows, learned = candidates[pattern_of == at], set(map(tuple, old[:, columns].tolist()))
        known[rows] = [tuple(row) in learned for row in new[rows][:, columns].tolist()]
    return known


def _is_biased(errors: Array, scales: Array, model: Model) -> bool:
    """The mean error, weighted by precision, against what the held-out errors allow. A model
    fitted to few rows is itself off by chance, which is allowed for."""
    assert isinstance(model.predictor, Regressor)
    intervals = model.predictor.intervals
    deviations = scales * math.sqrt(
        np.mean(intervals.scores**2) * np.mean(np.square(intervals.skew))
    )
    deviations = np.maximum(deviations, 1e-9)
    bias = (errors / deviations).clip(-WILDEST, WILDEST) @ (1 / deviations)
    bias /= math.sqrt(np.mean(deviations**-2)) * len(errors)
    by_chance = math.sqrt(1 / len(errors) + 1 / model.card.rows)
    return bool(abs(bias) > max(BIAS_DEVIATIONS * by_chance, LEAST_BIAS))


def _is_rare(hits: int, trials: int, rate: float, chance: float = RARE) -> bool:
    """Would so many hits, or more, come less often than `chance`? The binomial's upper tail."""
    counts = np.arange(1, trials + 1)
    odds = np.log((trials - counts + 1) / counts * rate / (1 - rate))
    return (
        bool(hits) and np.exp(trials * math.log1p(-rate) + odds.cumsum())[hits - 1 :].sum() < chance
    )


def _verdict(drifts: dict[str, bool], rows: int, *, enough: bool) -> tuple[Status, list[str]]:
    if rows >= FEWEST_TO_JUDGE and any(drifts.values()):
        return "drifted", [reason for reason, found in drifts.items() if found]
    return "holds" if enough else "too_few", []


def _mean(values: Array | Mask) -> float | None:
    return round(float(values.mean()), 4) + 0.0 if len(values) else None
