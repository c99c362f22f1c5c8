"""At what depth does each seam turn dangerous?

All work is done on the level downward, which is the depth, or else the elevation with its sign
turned. In the curves, factors that the question leaves open follow their trend, with their doubt
in the band. What clears is what a prediction would clear.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache
from typing import Self, TypeAlias

import numpy as np

from firedamp_models.arrays import Array, Mask
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.conditions import named, read_conditions
from firedamp_models.assessments.own_limits import stricter_keys
from firedamp_models.domain.fields import CONTENT, PRESSURE, Field
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.measurements import Measurements
from firedamp_models.domain.rules import regional_source
from firedamp_models.inference.clearing import NEAR_SAMPLES_M
from firedamp_models.inference.gradients import gradients
from firedamp_models.inference.measured_danger import NEARBY
from firedamp_models.inference.predictor import DECIMALS, Regressor
from firedamp_models.inference.seams import SAME_LEVEL_M, Seam, Seams
from firedamp_models.messages import FiredampError, Message

MOST_PROFILES = 2000
LimitsAt: TypeAlias = Callable[[Mapping[str, object]], Limits]  # by a seam's `where`


@dataclass(frozen=True)
class Gradient:
    """Of the measurements, per 100 m downward, with its 90% interval."""

    value: float | None
    lower: float | None
    upper: float | None


@dataclass(frozen=True)
class Measurement:
    source: str
    row: str
    position: float | None
    gas_content_m3_t: float | None
    gas_pressure_mpa: float | None
    outburst_or_precursor: bool

    @staticmethod
    def of(found: Measurements, row: int, position: float | None) -> "Measurement":
        values = _figure(found.content[row]), _figure(found.pressure[row])
        return Measurement(
            found.sources[row], found.labels[row], position, *values, bool(found.event[row])
        )

    @property
    def message(self) -> Message:
        values = ((self.gas_content_m3_t, CONTENT), (self.gas_pressure_mpa, PRESSURE))
        found: list[object] = [f"{value:g} {of.unit}" for value, of in values if value is not None]
        found += [Message("an_event")] * self.outburst_or_precursor
        where = {"position": self.position, "source": self.source, "row": self.row}
        code = "measurement_anywhere" if self.position is None else "measurement_at"
        return Message(code, found=found or [Message("a_lower_bound")], **where)


@dataclass(frozen=True)
class Critical:
    """A level is null where there is none within 100 m of the seam's own samples."""

    limit: float
    clears_down_to: float | None
    estimate_reaches: float | None
    reaches_from: float | None  # where the interval's upper bound does
    reaches_by: float | None  # where its lower bound does
    extrapolated: bool  # the estimate reaches the limit outside the seam's own samples
    over_throughout: bool  # it has done so already above them
    over_limit: int  # measurements, with a level or without
    first_measured: float | None
    measured_danger: Measurement | None  # the shallowest, of either quantity; nothing clears below


@dataclass(frozen=True)
class Curve:
    position: list[float]
    estimate: list[float]
    lower: list[float]
    upper: list[float]
    extrapolated: list[bool]


@dataclass(frozen=True)
class Measured:
    position: list[float]
    value: list[float]


@dataclass(frozen=True)
class SeamProfile:
    """A seam none of whose samples has a level has no gradient, and its curve is empty."""

    where: dict[str, float | str | None]
    points: int
    highest_measured: float | None
    gradient_per_100m: Gradient
    critical: list[Critical]
    curve: Curve
    measured: Measured


def axis_of(model: Model) -> Field | None:
    if not isinstance(model.predictor, Regressor):
        return None
    seams = Seams(model.predictor)
    return None if seams.axis is None else seams.level_columns[seams.axis]


class Profile:
    def __init__(self, model: Model, limits: Limits, where: Mapping[str, Sequence[str]]) -> None:
        if not (along := axis_of(model)):
            raise FiredampError("no_depth_factor", factors=model.predictor.factors.names)
        self.model, self.limits, self.along = model, limits, along
        self._rules = rules = model.clearing_rules(limits)
        self._seams, self._danger, self.applied_limits = rules.seams, rules.danger, rules.limits
        self._levels = self._danger.measurements.downward(along)
        self._danger_from = self._danger.measurements.danger_from(along)
        self._stopped_by_danger = False
        self.of_places: list[Limits] = []  # the stricter limits that some seams have
        self._asked = limits

        places, _ = self._seams.distinct
        rows = np.full((len(places), len(model.predictor.factors)), np.nan)
        rows[:, self._seams.columns] = places
        chosen = self._choose(rows, read_conditions(model, where))
        rows, slopes = rows[chosen], self._gradients()[chosen]
        seams = [self._seams[number] for number in self._seams.numbers(rows).tolist()]
        clear_to = rules.clears_down_to(rows).T + (math.nan if model.caveats else 0.0)
        columns = zip(seams, rows, slopes, self._bands(rows, seams), clear_to, strict=True)
        self.profiles = [self._describe(*each) for each in columns]

    @classmethod
    def by_place(
        cls,
        model: Model,
        asked: Limits,
        where: Mapping[str, Sequence[str]],
        limits_at: LimitsAt | None,
    ) -> Self:
        """Each seam under its own limits."""
        under = cache(lambda limits: cls(model, limits, where))
        own = [limits_at(seam.where) if limits_at else asked for seam in under(asked).profiles]
        whole = under(own[0] if len(set(own)) == 1 else asked)
        for at, limits in enumerate(own):
            whole.profiles[at] = under(limits).profiles[at]
            whole._stopped_by_danger |= under(limits)._stopped_by_danger
        whole._asked, whole.of_places = (
            asked,
            [each for each in dict.fromkeys(own) if each != asked],
        )
        return whole

    @property
    def target(self) -> Field:
        return self.model.card.task.target

    @property
    def source(self) -> Message:
        return regional_source(self.limits)

    @property
    def warnings(self) -> list[Message]:
        found = [Message(NEARBY)] if self._stopped_by_danger else []
        keys = {key: None for own in self.of_places for key in stricter_keys(own, self._asked)}
        return found + [Message("place_limits", fields=list(keys))] * bool(keys)

    def _choose(self, rows: Array, conditions: dict[int, list[float]]) -> Mask:
        """A condition picks among mines and seams, and holds any other factor at its value."""
        fitting = np.ones(len(rows), dtype=bool)
        for factor, values in conditions.items():
            if factor in self._seams.columns:
                fitting &= np.isin(rows[:, factor], values)
            elif len(values) == 1 and factor != self._seams.axis:
                rows[:, factor] = values[0]
            else:
                raise FiredampError("one_value", name=self._seams.factors.names[factor])
        if not fitting.any():
            raise FiredampError("no_such_ground")
        if fitting.sum() > MOST_PROFILES:
            raise FiredampError("too_many_profiles", most=MOST_PROFILES)
        return fitting

    def _gradients(self) -> Array:
        """For every seam, from the reference rows that were learned from and have a level."""
        (places, of_case), cases, levels = (
            self._seams.distinct,
            self._seams.cases,
            self._seams.levels,
        )
        usable, suspects = cases.is_reference & ~np.isnan(levels), self.model.card.suspects
        usable[np.flatnonzero(np.isin(cases.names, [each.row for each in suspects]))] = False
        members = (usable & (of_case == place) for place in range(len(places)))
        return 100 * gradients([(levels[own], cases.target[own]) for own in members])

    def _bands(self, rows: Array, seams: list[Seam]) -> Array:
        """The estimate and its bounds: (seams, 3, steps)."""
        regressor, steps = self._rules.regressor, self._seams.steps
        asked = self._rules.at_levels(rows, np.tile(steps, (len(rows), 1)))
        if asked.has_gaps:
            # A request's gaps are filled from the nearest rows, which would make a ragged curve.
            typical = asked.x.copy()
            for j in regressor.factors.categories:
                commonest = [_commonest(regressor.cases.measured[seam.rows, j]) for seam in seams]
                typical[:, j] = np.where(
                    asked.gaps[:, j], np.repeat(commonest, len(steps)), typical[:, j]
                )
            asked = copy(asked)
            asked.filled = regressor.imputer.regress(regressor.factors.clip(typical))
        band = regressor.estimate(asked).as_shown()[:3]
        return np.reshape(band, (3, len(rows), len(steps))).swapaxes(0, 1)

    def _describe(
        self, seam: Seam, row: Array, slope: Array, band: Array, clear_to: Array
    ) -> SeamProfile:
        steps, sign, values = self._seams.steps, self._seams.sign, self._danger.values
        if seam.top > seam.bottom:  # no sample has a level
            steps, band, slope = steps[:0], band[:, :0], slope * np.nan
        own = self._danger.shown & self._danger.is_in(seam)
        placed = np.flatnonzero(own & ~np.isnan(self._levels))
        placed = placed[np.argsort(self._levels[placed], kind="stable")]
        outside = (steps < seam.top) | (steps > seam.bottom)
        estimate, lower, upper = band.tolist()
        return SeamProfile(
            named(self.model, row),
            int(own.sum()),
            _figure(np.fmax.reduce(values[own], initial=np.nan)),
            Gradient(*map(_figure, slope)),
            [self._critical(seam, own, at, band, level) for at, level in enumerate(clear_to)],
            Curve((steps * sign + 0.0).tolist(), estimate, lower, upper, outside.tolist()),
            Measured((self._levels[placed] * sign).round(6).tolist(), values[placed].tolist()),
        )

    def _critical(self, seam: Seam, own: Mask, at: int, band: Array, clear_to: float) -> Critical:
        limit, steps = self.applied_limits[at], self._seams.steps[: band.shape[1]]
        near = (steps >= seam.top - NEAR_SAMPLES_M) & (steps <= seam.bottom + NEAR_SAMPLES_M)
        reaches, by, start = (_first_reaching(steps[near], curve[near], limit) for curve in band)
        over = own & (self._danger.values >= limit)
        return Critical(
            limit,
            clears_down_to=self._position(clear_to),
            estimate_reaches=self._position(reaches),
            reaches_from=self._position(start),
            reaches_by=self._position(by),
            extrapolated=bool(reaches < seam.top or reaches > seam.bottom),
            over_throughout=bool(near.any() and band[0, near][0] >= limit),
            over_limit=int(over.sum()),
            first_measured=self._position(np.fmin.reduce(self._levels[over], initial=np.nan)),
            measured_danger=self._first_danger(seam, at, clear_to),
        )

    def _first_danger(self, seam: Seam, at: int, clear_to: float) -> Measurement | None:
        found = self._danger.measurements
        if not len(
            rows := np.flatnonzero(self._danger.dangerous[at] & self._danger.may_be_in(seam))
        ):
            return None
        row = rows[self._danger_from[rows].argmin()]
        reach = np.fmax(clear_to, seam.top) + SAME_LEVEL_M
        self._stopped_by_danger |= bool(self._danger_from[row] <= reach)
        return Measurement.of(found, row, self._position(self._levels[row]))

    def _position(self, level: float) -> float | None:
        return round(float(level) * self._seams.sign, 6) + 0.0 if math.isfinite(level) else None


def _figure(value: float) -> float | None:
    return None if math.isnan(value) else round(float(value), DECIMALS) + 0.0


def _commonest(codes: Array) -> int:
    """With none stated, the ledger's commonest level, which is coded 0."""
    return int(np.bincount(codes[~np.isnan(codes)].astype(int), minlength=1).argmax())


def _first_reaching(steps: Array, values: Array, limit: float) -> float:
    """NaN if the curve never does; its top if it is over the limit already there."""
    if not (over := values >= limit).any():
        return math.nan
    at = int(over.argmax())
    around = slice(max(at - 1, 0), at + 1)
    return round(float(np.interp(limit, values[around], steps[around])), 1)
