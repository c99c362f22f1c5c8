"""What a model says of one seam from above: its measured points, and its answer at any location.

A location is asked exactly as a request that gives only its coordinates and the map's conditions.
"""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from firedamp_models.arrays import Array, Mask, chunks
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.conditions import named, read_conditions
from firedamp_models.assessments.estimate import Estimate
from firedamp_models.assessments.prediction import predict
from firedamp_models.domain.fields import EAST, NORTH, ZONE
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.readings import Readings, Values
from firedamp_models.inference.drilled import refuse_degrees
from firedamp_models.inference.measured_danger import NEARBY
from firedamp_models.inference.predictor import Estimates, Regressor
from firedamp_models.messages import FiredampError

CELLS_AT_ONCE = 2**16  # locations by factors
MOST_LISTED = 20


class Answers(NamedTuple):
    estimate: Array
    lower: Array
    upper: Array
    highest: Array  # that a clearance must allow for
    above: Mask
    below: Mask
    in_domain: Mask


class MeasuredHoles(NamedTuple):
    locations: Array  # east and north
    values: Array
    names: list[str | None]


class GasMap:
    def __init__(
        self, model: Model, limits: Limits, where: Mapping[str, Sequence[str]], zone: float = np.nan
    ) -> None:
        """`zone` is 1 if all the ground is in a structural zone, 0 if none is, else NaN."""
        regressor, factors = model.predictor, model.predictor.factors
        if not isinstance(regressor, Regressor):
            raise FiredampError("map_task")
        if not {EAST.name, NORTH.name} <= set(factors.names):
            raise FiredampError("no_coordinates", factors=factors.names)
        if not (regressor.kelm.spatial and regressor.imputer.drilled):
            raise FiredampError("no_spatial_term")
        self.model, self.limits, self.regressor, self.zone = model, limits, regressor, zone
        self.spatial, self.drilled = regressor.kelm.spatial, regressor.imputer.drilled
        self.task, self.target = model.card.task, model.card.task.target
        self.limit, self.clears_under = map(float, limits.of(self.target, np.array(zone)))
        self._coordinates = [factors.names.index(field.name) for field in (EAST, NORTH)]
        refuse_degrees(self.drilled.holes)
        rules = model.clearing_rules(limits)
        self._mine_and_seam, danger = rules.seams.columns, rules.danger
        self._row = self._one_seam(read_conditions(model, where))

        [number] = rules.seams.numbers(self._row[None]).tolist()
        seam, at, found = (
            rules.seams[number],
            rules.limits.index(self.clears_under),
            danger.measurements,
        )
        boreholes, self.danger_radius = danger.boreholes(number), danger.radius
        self.boreholes, self.dangerous = boreholes.holes, boreholes.holes[: boreholes.counts[at]]
        # A row that does not say which seam it is of counts only against clearing.
        dangerous = danger.dangerous[at] & danger.may_be_in(seam)
        own = danger.shown & (danger.is_in(seam) | dangerous)
        drawn = own & danger.is_located
        names = [label or None for label in compress(found.labels, drawn)]
        self.points = MeasuredHoles(found.locations[drawn], danger.values[drawn], names)
        self.unlocated = int(((own | dangerous) & ~danger.is_located).sum())
        self.unlocated_dangerous = int((dangerous & ~danger.is_located).sum())

    @property
    def where(self) -> dict[str, float | str | None]:
        stated = {} if np.isnan(self.zone) else {ZONE.name: bool(self.zone)}
        return named(self.model, self._row) | stated

    @property
    def applied_limits(self) -> list[float]:
        """The value that is danger, then any lower one that a clearance must stay under."""
        if "wrong_quantity" in self.model.caveats:
            return []
        return list(dict.fromkeys([self.limit, self.clears_under]))

    @property
    def cost(self) -> int:
        """Distances worked out for one location."""
        holes = len(self.drilled.holes) + len(self.boreholes)
        return self.regressor.cost + holes + len(self.regressor.imputer.donors.numbers)

    def at(self, locations: Array) -> Answers:
        pieces = chunks(max(1, len(locations)), len(self._row), CELLS_AT_ONCE)
        answers = [self._ask(locations[rows]) for rows in pieces]
        return Answers(*map(np.concatenate, zip(*answers, strict=True)))

    def near_danger(self, locations: Array) -> Mask:
        """Those that would be below, but for a measurement that reached the map's lowest limit."""
        rules = self.model.clearing_rules(self.limits)
        at, near = rules.limits.index(self.clears_under), np.zeros(len(locations), dtype=bool)
        for part in chunks(len(locations), len(self._row), CELLS_AT_ONCE):
            rows = self.regressor.transform(self._factors_at(locations[part]))
            estimates = self.regressor.estimate(rows).as_shown()
            is_low = self.regressor.highest(estimates, self.clears_under) < self.clears_under
            near[part] = is_low & rules.obstacles(rows, estimates)[NEARBY][at]
        return near

    def kernel_places(self, locations: Array) -> Array:
        x = self._factors_at(locations)
        return self.spatial.places(self.regressor.factors.along_axis(x)[:, self.spatial.factors])

    def _factors_at(self, locations: Array) -> Array:
        x = np.tile(self._row, (len(locations), 1))
        x[:, self._coordinates] = locations
        return x

    def _ask(self, locations: Array) -> Answers:
        count = len(locations)
        values: dict[str, Values] = {EAST.name: locations[:, 0], NORTH.name: locations[:, 1]}
        for factor, value in zip(self.regressor.factors.each, self._row.tolist(), strict=True):
            if not np.isnan(value):
                is_name = bool(factor.levels)
                column = [factor.decode(value)] * count if is_name else np.full(count, value)
                values[factor.name] = column
        if not np.isnan(self.zone):
            values[ZONE.name] = np.full(count, self.zone)
        answer = predict(Readings(count, values), self.limits, self.model)
        found = answer.assessment
        assert isinstance(found, Estimate)
        figures = Estimates(found.estimate, found.lower, found.upper, found.scale)
        highest = self.regressor.highest(figures, self.clears_under)
        return Answers(*figures[:3], highest, answer.danger, answer.cleared, found.in_domain)

    def _one_seam(self, conditions: dict[int, list[float]]) -> Array:
        """The factors that are the same all over the map, with NaN for the others."""
        factors, measured = self.regressor.factors, self.regressor.cases.measured
        row, fitting = np.full(len(factors), np.nan), np.ones(len(measured), dtype=bool)
        for j, values in conditions.items():
            if len(set(values)) > 1 or j in self._coordinates:
                raise FiredampError("one_value", name=factors.names[j])
            row[j] = values[0]
            if j in self._mine_and_seam:
                fitting &= measured[:, j] == row[j]
        if not fitting.any():
            raise FiredampError("no_such_ground")
        for j in self._mine_and_seam:
            codes = np.unique(measured[fitting & (measured[:, j] < factors.high[j]), j])
            if len(codes) > 1:
                levels = [*map(factors.each[j].decode, codes[:MOST_LISTED])]
                more = ["…"] * (len(codes) > MOST_LISTED)
                raise FiredampError("which_seam", name=factors.names[j], values=levels + more)
            row[j] = codes[0] if len(codes) else np.nan
        return row
