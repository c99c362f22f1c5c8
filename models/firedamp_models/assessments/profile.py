"""At what depth does each seam turn dangerous?

All work is done on the level downward, which is the depth, or else the elevation with its sign
turned. Factors that the question leaves open follow their trend, with their doubt in the band.
"""

import math
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from firedamp_models.arrays import Array, Mask
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.conditions import (
    may_be_of,
    named,
    placing_factors,
    read_conditions,
)
from firedamp_models.assessments.estimate import DECIMALS
from firedamp_models.domain.fields import DEPTH, ELEVATION, Field
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.rules import regional_source
from firedamp_models.inference.gradients import gradient_intervals
from firedamp_models.inference.predictor import Estimates, Regressor
from firedamp_models.messages import FiredampError, Message

STEPS = 80  # at least, along each curve
BEYOND = 0.2  # how far past the deepest measurement a curve is drawn, in training ranges
SHORTEST_SPAN_M = 100.0  # that a gradient is read over
MOST_PROFILES = 2000


@dataclass(frozen=True)
class Gradient:
    """Per 100 m downward, with its 90% interval."""

    value: float
    lower: float | None
    upper: float | None


@dataclass(frozen=True)
class Critical:
    """Null where the curve never reaches the limit, no ground clears, or no row is over it."""

    limit: float
    estimate_reaches: float | None
    extrapolated: bool  # it reaches the limit outside the seam's own measurements
    clears_down_to: float | None
    first_measured: float | None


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
    where: dict[str, float | str | None]
    points: int
    gradient_per_100m: Gradient
    critical: list[Critical]
    curve: Curve
    measured: Measured


def axis_of(model: Model) -> Field | None:
    """Depth, unless most rows lack it and fewer lack the elevation."""
    varying = [f.name for f in model.predictor.factors.each if not f.levels and f.high > f.low]
    gaps = {factor.name: max(factor.gaps, model.card.rows / 2) for factor in model.card.factors}
    levels = [field for field in (DEPTH, ELEVATION) if field.name in varying]
    along = min(levels, key=lambda field: gaps[field.name], default=None)
    return along if isinstance(model.predictor, Regressor) else None


class Profile:
    def __init__(self, model: Model, limits: Limits, where: Mapping[str, Sequence[str]]) -> None:
        if not (along := axis_of(model)) or not isinstance(model.predictor, Regressor):
            raise FiredampError("no_depth_factor", factors=model.predictor.factors.names)
        self.model, self.limits, self.along = model, limits, along
        self._regressor = regressor = model.predictor
        self._axis, self._sign = regressor.factors.names.index(along.name), float(along.side)
        self._placing, cases = placing_factors(model), regressor.cases
        self._values, self._of_cases = cases.target, cases.measured[:, self._placing]
        # A row with only the other of depth and elevation lies about where it is imputed.
        rows = regressor.transform(cases.measured)
        self._levels = rows.filled[:, self._axis] * self._sign
        either = np.isin(regressor.factors.names, [DEPTH.name, ELEVATION.name])
        self._measured = np.where(rows.gaps[:, either].all(axis=1), np.nan, self._levels)
        self._shallowest = np.minimum(*(end[:, self._axis] * self._sign for end in rows.ranges))
        self._grid = _grid(self._levels.min(), self._levels.max())

        places, self._seam_of = np.unique(
            np.nan_to_num(self._of_cases, nan=np.inf), axis=0, return_inverse=True
        )
        seams = np.full((len(places), len(regressor.factors)), np.nan)
        seams[:, self._placing] = np.where(np.isinf(places), np.nan, places)
        self._members = [self._seam_of == seam for seam in range(len(seams))]
        self._intervals = 100 * gradient_intervals(
            [(self._levels[own], self._values[own]) for own in self._members]
        )
        chosen = self._choose(seams, read_conditions(model, where))
        estimates, clears = self._curves(seams[chosen], chosen, rows.filled)
        self.profiles = [
            self._describe(seam, seams[seam], estimates[:, at], clears[:, at])
            for at, seam in enumerate(chosen)
        ]

    @property
    def target(self) -> Field:
        return self.model.card.task.target

    @property
    def source(self) -> Message:
        return regional_source(self.limits)

    @property
    def applied_limits(self) -> list[float]:
        return list(dict.fromkeys(self.limits.both(self.target)))

    def _choose(self, seams: Array, conditions: dict[int, list[float]]) -> list[int]:
        """A condition picks among mines and seams, and holds any other factor at its value."""
        fitting = np.ones(len(seams), dtype=bool)
        for factor, values in conditions.items():
            if factor in self._placing:
                fitting &= np.isin(seams[:, factor], values)
            elif len(values) == 1 and factor != self._axis:
                seams[:, factor] = values[0]
            else:
                raise FiredampError("one_value", name=self._regressor.factors.names[factor])
        if not fitting.any():
            raise FiredampError("no_such_ground")
        if fitting.sum() > MOST_PROFILES:
            raise FiredampError("too_many_profiles", most=MOST_PROFILES)
        return np.flatnonzero(fitting).tolist()

    def _curves(self, seams: Array, chosen: list[int], filled_cases: Array) -> tuple[Array, Mask]:
        """Estimates and bounds (3, seams, steps), and what clears (limits, seams, steps)."""
        regressor, steps = self._regressor, len(self._grid)
        typical = seams.copy()
        for j in regressor.factors.categories:
            commonest = [np.bincount(filled_cases[self._members[s], j].astype(int)) for s in chosen]
            typical[:, j] = np.where(
                np.isnan(seams[:, j]), list(map(np.argmax, commonest)), seams[:, j]
            )
        x, typical = np.repeat(seams, steps, axis=0), np.repeat(typical, steps, axis=0)
        x[:, self._axis] = typical[:, self._axis] = np.tile(self._grid * self._sign, len(seams))
        # A request's gaps are filled from the nearest rows, which would make a ragged curve. The
        # curve follows the trend instead, and ground clears only where both do.
        asked = regressor.transform(x)
        answers = [_as_shown(regressor.estimate(asked))]
        if asked.has_gaps:
            trend = copy(asked)
            trend.filled = regressor.imputer.regress(regressor.factors.clip(typical))
            answers.append(_as_shown(regressor.estimate(trend)))
        trusted = ~asked.out_of_domain & (not self.model.caveats)
        clears = [
            np.all([trusted, *(regressor.clears(each, limit) for each in answers)], axis=0)
            for limit in self.applied_limits
        ]
        shape = (-1, len(seams), steps)
        return np.reshape(answers[-1][:3], shape), np.reshape(clears, shape)

    def _describe(self, seam: int, row: Array, band: Array, clears: Mask) -> SeamProfile:
        own, grid = self._members[seam], self._grid
        top, bottom = self._levels[own].min(), self._levels[own].max()
        shown = np.flatnonzero(own & ~np.isnan(self._measured))
        shown = shown[np.argsort(self._measured[shown], kind="stable")]
        maybe_own = may_be_of(self._of_cases, row[self._placing])
        critical = []
        for limit, clear in zip(self.applied_limits, clears, strict=True):
            over = self._values >= limit
            barred = self._shallowest[maybe_own & over].min(initial=np.inf)
            # Evidence ends at the seam's deepest measurement, and at the first doubt above that.
            cleared = grid[np.logical_and.accumulate(clear & (grid < barred) & (grid <= bottom))]
            reaches = _first_reaching(grid, band[0], limit)
            critical.append(
                Critical(
                    limit,
                    self._position(reaches),
                    bool(reaches < top or reaches > bottom),
                    self._position(
                        cleared[-1] if len(cleared) and cleared[-1] >= top else math.nan
                    ),
                    self._position(np.fmin.reduce(self._measured[own & over], initial=np.nan)),
                )
            )
        outside = (grid < top) | (grid > bottom)
        estimate, lower, upper = band.tolist()
        return SeamProfile(
            named(self.model, row),
            int(own.sum()),
            self._gradient(seam, band[0]),
            critical,
            Curve((grid * self._sign + 0.0).tolist(), estimate, lower, upper, outside.tolist()),
            Measured((self._measured[shown] * self._sign).tolist(), self._values[shown].tolist()),
        )

    def _gradient(self, seam: int, estimates: Array) -> Gradient:
        """Of the drawn curve, where the seam was measured."""
        levels = self._levels[self._members[seam]]
        if np.ptp(levels) < SHORTEST_SPAN_M:
            window = levels.mean() + np.linspace(-0.5, 0.5, 9) * SHORTEST_SPAN_M
            levels = window.clip(self._levels.min(), self._levels.max())
        value = 100 * np.polyfit(levels, np.interp(levels, self._grid, estimates), 1)[0]
        lower, upper = self._intervals[seam]
        ends = (None, None) if lower != lower else (min(lower, value), max(upper, value))
        return Gradient(_rounded(value), *(None if e is None else _rounded(e) for e in ends))

    def _position(self, level: float) -> float | None:
        return None if math.isnan(level) else round(float(level) * self._sign, 2) + 0.0


def _rounded(value: float) -> float:
    return round(float(value), DECIMALS) + 0.0


def _as_shown(estimates: Estimates) -> Estimates:
    value, lower, upper = np.round(estimates[:3], DECIMALS)
    return Estimates(value, lower, upper, estimates.scale)


def _grid(top: float, bottom: float) -> Array:
    """Round levels, from the shallowest measurement to a little past the deepest."""
    rough = (bottom - top) * (1 + BEYOND) / STEPS
    unit = 10.0 ** math.floor(math.log10(rough))
    step = unit * max(size for size in (1, 2, 5) if unit * size <= rough * (1 + 1e-9))
    last = math.ceil((bottom + BEYOND * (bottom - top)) / step)
    return np.unique(np.append(top, (np.arange(math.ceil(top / step), last + 1) * step).round(9)))


def _first_reaching(grid: Array, estimates: Array, limit: float) -> float:
    """NaN if the curve never does; its top if it is over the limit already there."""
    if not (over := estimates >= limit).any():
        return math.nan
    at = int(over.argmax())
    steps = slice(max(at - 1, 0), at + 1)
    return (
        round(float(np.interp(limit, estimates[steps], grid[steps])), 1) if at else float(grid[0])
    )
