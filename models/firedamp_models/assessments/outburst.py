"""Is this location prone to outbursts? The model can raise an alarm and can never cancel one."""

from collections.abc import Collection
from functools import cached_property, reduce
from operator import or_

import numpy as np
from typing_extensions import TypedDict

from firedamp_models.arrays import Mask
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.base import Inputs
from firedamp_models.assessments.doubts import doubtful_rows, doubts_of_calculation
from firedamp_models.assessments.modelled import MODEL_OUTPUTS, Modelled
from firedamp_models.assessments.outputs import REASONS, VERDICT, Nullable, OneOf, Output, Sparse
from firedamp_models.assessments.rule_results import RULES, rule_results
from firedamp_models.domain import fields as f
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


class Outburst(Modelled):
    """`undetermined` is to be treated as dangerous."""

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

    def __init__(self, inputs: Inputs) -> None:
        super().__init__(inputs)
        self._fail_unanswerable()
        readings, self.findings = self.readings, apply_rules(self.readings, self.limits)
        self.dangers = {finding.id: finding.tripped for finding in self.findings}
        self.row_warnings += doubts_of_calculation(readings, self.limits)
        self.probability, self.alarm = readings.absent, readings.no_row
        self._hinges_on_gaps = readings.no_row
        self._classifier = self.model.predictor if self.model else None
        danger = reduce(or_, self.dangers.values())
        if isinstance(self._classifier, Classifier) and self.rows:
            danger = self._ask(self._classifier, self.rows, danger)
        self._is_open = ~(danger | self.evidence)
        if np.count_nonzero(self._is_open):
            self._warn_of_gaps()

    @classmethod
    def sufficient_fields(cls, model: Model | None) -> Collection[str]:
        return {*super().sufficient_fields(model), *RULE_NAMES} if model else f.FIELDS

    @classmethod
    def missing_input(cls, model: Model | None) -> FiredampError:
        names = model.predictor.factors.names if model else [field.name for field in POINT_FIELDS]
        return FiredampError("no_factors", factors=names)

    def _ask(self, classifier: Classifier, rows: Rows, tripped: Mask) -> Mask:
        """Returns the dangerous rows."""
        assert self.model
        self.probability = classifier.predict(rows).round(PROBABILITY_DECIMALS)
        if self.modelled is not self.readings.every_row:
            self.probability[~self.modelled] = np.nan
            self.warn("rules_only", ~self.modelled, blocks=True)
        self.dangers["model_alarm"] = self.alarm = self.probability >= classifier.threshold
        danger, (pressure, content, *_) = tripped | self.alarm, self.findings
        if self.model.caveats:  # it never clears, so the searches below can be saved
            return danger
        quiet = pressure.clear & content.clear & self.modelled & ~danger
        if rows.has_out_of_domain:
            quiet &= self._on_the_safe_side(rows)
        if rows.has_gaps or not classifier.is_monotone:
            quiet &= ~doubtful_rows(self.readings, self.limits)
        if rows.has_gaps and len(among := np.flatnonzero(quiet & rows.gaps.any(axis=1))):
            self._hinges_on_gaps = self.readings.no_row.copy()
            self._hinges_on_gaps[among] = classifier.alarms(
                highest_over_gaps(classifier, rows, among)
            )
            self.warn("alarm_within_ranges", self._hinges_on_gaps, blocks=True)
        self.evidence = quiet & ~self._hinges_on_gaps
        if not classifier.is_monotone and len(among := self.evidence.nonzero()[0]):
            cancelled = self.readings.no_row.copy()  # more danger must never cancel an alarm
            cancelled[among] = classifier.alarms(highest_over_safer_twins(classifier, rows, among))
            self.warn("safer_twin_alarms", cancelled)
            self.dangers["safer_twin_alarms"] = cancelled
            return danger | cancelled
        return danger

    def _on_the_safe_side(self, rows: Rows) -> Mask:
        """Beyond the training range, only a factor's known safe side may clear."""
        safe: Mask = ~np.logical_or.reduce(
            rows.is_beyond & (rows.excess * rows.factors.side >= 0), axis=1
        )
        self.row_warnings = [
            each._replace(waived=safe) if each.code == "out_of_domain" else each
            for each in self.row_warnings
        ]
        return safe & ~rows.unseen.any(axis=1)

    @property
    def rules(self) -> Sparse:
        return rule_results(self.findings, self.readings)

    def _warn_of_gaps(self) -> None:
        measured, doubtful = np.array(list(map(self.readings.measured, REGIONAL))), self._is_open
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
        if not len(among := self._is_open.nonzero()[0]):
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
