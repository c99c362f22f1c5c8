"""Is this location prone to outbursts? The model can raise an alarm and can never cancel one."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
from typing_extensions import TypedDict

from firedamp_models.artifact.model import Model
from firedamp_models.assessments.base import MODEL_OUTPUTS
from firedamp_models.assessments.decision import REASONS, RULES, VERDICT, Decision
from firedamp_models.assessments.outputs import Nullable, OneOf, Output
from firedamp_models.domain import fields as f
from firedamp_models.domain.findings import Finding
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.rules import POINT_FIELDS, RULE_NAMES, apply_rules
from firedamp_models.inference.predictor import PROBABILITY_DECIMALS, Classifier
from firedamp_models.inference.rows import Rows
from firedamp_models.inference.sensitivity import (
    answer_ranges,
    highest_over_gaps,
    highest_over_safer_twins,
)
from firedamp_models.messages import FiredampError

REGIONAL = (f.PRESSURE, f.CONTENT)
REGIONAL_NAMES = [field.name for field in REGIONAL]


class Prediction(TypedDict):
    outburst: bool
    probability: float
    threshold: float


class Outburst(Decision):
    """`undetermined` is to be treated as dangerous."""

    name = task = f.Task.OUTBURST
    fields = POINT_FIELDS
    outputs = (
        VERDICT,
        Output("probability", float | None, column="probability"),
        Output("prediction", Prediction | None, "prediction"),
        RULES,
        Output("measure_next", list[str], "measure_next"),
        *MODEL_OUTPUTS,
        REASONS,
    )
    explains = (Output("measure_next", list[str], column="measure_next"),)

    def __init__(self, readings: Readings, limits: Limits, model: Model | None) -> None:
        super().__init__(readings, limits, model)
        self._fail_unanswerable()
        self._warn_of_readings()
        self.probability, self.danger = readings.absent, self.tripped
        self.cleared = self._hinges_on_gaps = readings.no_row
        self._classifier = model.predictor if model else None
        if isinstance(self._classifier, Classifier) and self.rows:
            self._ask(self._classifier, self.rows)
        self.undetermined = ~(self.danger | self.cleared)
        if np.count_nonzero(self.undetermined):
            self._warn_of_gaps()

    @classmethod
    def enough(cls, model: Model | None) -> Collection[str]:
        return {*super().enough(model), *RULE_NAMES} if model else f.FIELDS

    @classmethod
    def too_little(cls, model: Model | None) -> FiredampError:
        names = model.predictor.factors.names if model else [field.name for field in cls.fields]
        return FiredampError("no_factors", factors=names)

    def _apply_rules(self) -> list[Finding]:
        return apply_rules(self.readings, self.limits)

    def _ask(self, classifier: Classifier, rows: Rows) -> None:
        self.probability = classifier.predict(rows).round(PROBABILITY_DECIMALS)
        if self.modelled is not self.readings.every_row:
            self.probability[~self.modelled] = np.nan
            self.warn("rules_only", ~self.modelled, blocks=True)
        self.alarm = self.probability >= classifier.threshold
        self.danger = self.tripped | self.alarm
        pressure, content = self.findings[:2]
        cleared = (
            pressure.clear & content.clear & ~(self.danger | self._blocked(but="out_of_domain"))
        )
        if rows.has_strangers:  # only the known safe side of the training range may clear
            cleared &= ~((rows.excess != 0) & (rows.excess * rows.factors.side >= 0)).any(axis=1)
        if rows.has_gaps and len(among := np.flatnonzero(cleared & rows.gaps.any(axis=1))):
            self._hinges_on_gaps = self.readings.no_row.copy()
            self._hinges_on_gaps[among] = classifier.alarms(
                highest_over_gaps(classifier, rows, among)
            )
            self.warn("alarm_within_ranges", self._hinges_on_gaps, blocks=True)
        self.cleared = cleared & ~self._hinges_on_gaps
        if not classifier.is_monotone and len(among := np.flatnonzero(self.cleared)):
            cancelled = self.readings.no_row.copy()  # more danger must never cancel an alarm
            cancelled[among] = classifier.alarms(highest_over_safer_twins(classifier, rows, among))
            self.warn("safer_twin_alarms", cancelled)
            self.cleared &= ~cancelled
            self.danger = self.danger | cancelled
            self.other_alarms["safer_twin_alarms"] = cancelled

    def _warn_of_gaps(self) -> None:
        measured, doubtful = (
            np.array(list(map(self.readings.measured, REGIONAL))),
            self.undetermined,
        )
        self._zone_matters = (measured[1] > 0) & ~self.findings[1].clear
        self.warn("missing_measurement", doubtful & np.isnan(measured), REGIONAL_NAMES, blocks=True)
        self.warn("zero_measurement", doubtful & (measured == 0), REGIONAL_NAMES, blocks=True)
        self.warn("structural_zone_unknown", doubtful & self._zone_matters, blocks=True)

    @property
    def prediction(self) -> Nullable | None:
        if not isinstance(self._classifier, Classifier):
            return None
        figures = {"probability": self.probability, "threshold": self._classifier.threshold}
        return Nullable({"outburst": self.alarm, **figures}, self.modelled)

    @cached_property
    def measure_next(self) -> OneOf:
        """For each undetermined row, the fields that would settle it, the most telling first."""
        codes = np.zeros(self.count, dtype=np.intp)
        if not len(among := np.flatnonzero(self.undetermined)):
            return OneOf([[]], codes)
        # How far each field could move the probability; NaN if it is not needed.
        swings = {
            field.name: np.where(
                field.is_real(self.readings.measured(field)[among]), np.nan, np.inf
            )
            for field in REGIONAL
        }
        swings[f.ZONE.name] = np.where(self._zone_matters[among], np.inf, np.nan)
        if isinstance(self._classifier, Classifier) and self.rows and self.imputed:
            possible = self.rows.imputer.possible_ranges(self.rows.filled, self.rows.spread)
            low, high = answer_ranges(self._classifier, self.rows, among, possible)
            gaps = self.rows.gaps[among] & self.modelled[among, None]
            decisive = gaps & self._classifier.alarms(high)
            # Where no gap could raise the alarm alone, only all of them together settle the row.
            decisive |= gaps & (self._hinges_on_gaps[among] & ~decisive.any(axis=1))[:, None]
            for j, name in enumerate(self.rows.factors.names):
                before = swings.get(name, np.full(len(among), np.nan))
                needed = decisive[:, j] | (gaps[:, j] & ~np.isnan(before))
                swings[name] = np.where(needed, high[:, j] - low[:, j], before)
        table, names = np.array(list(swings.values())).T, list(swings)
        order = np.argsort(-table, axis=1, kind="stable")
        order[np.isnan(np.take_along_axis(table, order, axis=1))] = -1
        lists: dict[tuple[int, ...], int] = {(): 0}
        codes[among] = [lists.setdefault(tuple(row), len(lists)) for row in order.tolist()]
        return OneOf([[names[j] for j in listed if j >= 0] for listed in lists], codes)
