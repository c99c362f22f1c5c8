"""Measured danger outranks an estimate: no ground clears near a measurement that reached a limit.

Near means in a seam that may be the same, and
- if the ground and the measurement both have coordinates: nearer to it than to any other borehole,
  or within half the boreholes' spacing;
- otherwise: from 10 m above it downward, or 50 m if only the ground lacks coordinates.
  One with no level may lie anywhere.

An outburst or a precursor counts from 20 m above it downward, wherever it lies (article 58).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from firedamp_models.arrays import Array, Indices, Mask
from firedamp_models.domain.fields import Field
from firedamp_models.domain.levels import level_key
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.measurements import REACH_M, Measurements
from firedamp_models.domain.places import Names
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.respelling import is_one_mine
from firedamp_models.domain.roles import Role
from firedamp_models.inference.drilled import Drilled, Locations
from firedamp_models.inference.predictor import Predictor
from firedamp_models.inference.rows import Rows
from firedamp_models.inference.seams import SAME_LEVEL_M, BySeam, Seam, Seams

NEARBY = "measured_danger_nearby"
MISPLACED = 10.0  # radii beyond the drilled ground; such coordinates are an error, or another grid
ROWS_OF_A_MINE = 10


def measurements_in(predictor: Predictor, target: Field, source: str = "") -> Measurements:
    """Those in the training rows, for a model that was given no ledger's list or stored none."""
    cases = predictor.cases
    readings = Readings(len(cases.target), labels=[*cases.names, *[""] * len(cases.target)])
    for factor, column in zip(predictor.factors.each, cases.measured.T, strict=True):
        names = [factor.decode(code) for code in column.tolist()] if factor.levels else None
        readings.values[factor.name] = names or column
    readings.values[target.name] = cases.target
    return Measurements.of(readings, source)


@dataclass(frozen=True, eq=False)
class Boreholes(Locations):
    """Of one seam: the dangerous ones, then those of its reference rows."""

    counts: list[int]  # that are dangerous at each limit

    def near_danger(self, points: Array, radius: float) -> Mask:
        near = np.zeros((len(self.counts), len(points)), dtype=bool)
        for rows, squared in self.squared_distances(points):
            reach = np.maximum(squared.min(axis=1) * (1 + 1e-9), radius**2)
            for limit, count in enumerate(self.counts):
                near[limit, rows] = squared[:, :count].min(axis=1, initial=np.inf) <= reach
        return near


class MeasuredDanger:
    def __init__(
        self,
        lists: Sequence[Measurements],
        seams: Seams,
        drilled: Drilled | None,
        target: Field,
        limits: Limits,
    ) -> None:
        """The first of `lists` is the model's own. Results have a row for each of `self.limits`:
        the target's ordinary limit, then any lower one for a structural zone."""
        self._lists, self._seams, self._drilled = lists, seams, drilled
        self.limits = list(dict.fromkeys(limits.both(target)))
        self.measurements = found = Measurements.joined(lists)
        self.values = found.values(target)
        over = self.values >= np.array(self.limits)[:, None]
        self.dangerous: Mask = over | found.reach_a_limit(limits)
        self.is_located = np.zeros(len(found), dtype=bool)
        if drilled:
            stated = ~np.isnan(found.locations).any(axis=1)
            self.is_located[stated] = drilled.excess(found.locations[stated]) < MISPLACED
        # A model with neither depth nor elevation cannot tell one level from another.
        levels = [found.danger_from(level) for level in seams.level_columns.values()]
        self.danger_from = np.array(levels or [np.full(len(found), -np.inf)])
        self._tops = BySeam(seams, (2, len(self.limits), len(self.danger_from)), self._tops_in)
        self._boreholes: dict[int, Boreholes] = {}

    def nearby(self, rows: Rows, numbers: Indices, levels: Array) -> Mask:
        """(limits, rows), given each row's seam and the deepest that its level factors may be."""
        tops = self._tops[numbers]
        if not self._drilled:
            return np.logical_or.reduce(levels >= tops[0], axis=1)
        near = np.logical_or.reduce(levels >= np.where(rows.is_located, tops[1], tops[0]), axis=1)
        for number in set(numbers[rows.is_located].tolist()):
            holes = self.boreholes(number)
            if holes.counts[-1]:
                at = (rows.is_located & (numbers == number)).nonzero()[0]
                near[:, at] |= holes.near_danger(
                    rows.x[at][:, rows.factors.coordinates], self.radius
                )
        return near

    @property
    def radius(self) -> float:
        """Around a dangerous borehole, whatever was measured beside it."""
        assert self._drilled
        return self._drilled.spacing / 2

    def boreholes(self, number: int) -> Boreholes:
        if number not in self._boreholes:
            seams, seam = self._seams, self._seams[number]
            sampled = seams.cases.measured[seam.rows][:, seams.factors.coordinates]
            own = self.dangerous & self.may_be_in(seam) & self.is_located
            # Each lower limit adds to the holes of the one before.
            added = [
                self.measurements.locations[each] for each in np.diff(own, axis=0, prepend=False)
            ]
            parts = [
                np.unique(each[~np.isnan(each).any(axis=1)], axis=0) for each in (*added, sampled)
            ]
            counts = np.cumsum([len(each) for each in parts[:-1]]).tolist()
            self._boreholes[number] = Boreholes(np.vstack(parts), counts)
        return self._boreholes[number]

    def _tops_in(self, seam: Seam) -> Array:
        """The levels from which nothing clears: for ground with no coordinates, and with them."""
        own = self.dangerous & self.may_be_in(seam)
        by_level = np.array([own, own & self.bars_by_level])[:, :, None]
        # Ground with no coordinates may lie beside any borehole at about its level.
        beside = self.danger_from - (SAME_LEVEL_M - REACH_M) * self.is_located
        tops = np.array([beside, self.danger_from])[:, None]
        return np.where(by_level, tops, np.inf).min(axis=3, initial=np.inf)

    @cached_property
    def bars_by_level(self) -> Mask:
        """The measurements that count at their level and below, even for located ground."""
        return ~self.is_located | (self.measurements.event == 1)

    @cached_property
    def shown(self) -> Mask:
        """The points of a profile or a map: the model's own measurements of its target, and any
        others that reach its limit. One that stands in two lists is shown once."""
        found, own = self.measurements, len(self._lists[0])
        shown = self.values >= self.limits[-1]
        shown[:own] = ~np.isnan(self.values[:own])
        figures = np.column_stack([self.values, found.depth, found.elevation, found.locations])
        keys = list(
            zip(found.mines, found.seams, map(bytes, np.fmin(figures, np.inf)), strict=True)
        )
        listed = set(keys[:own])
        shown[own:] &= np.array([key not in listed for key in keys[own:]], dtype=bool)
        return shown

    def may_be_in(self, seam: Seam) -> Mask:
        mines, seams = (names.may_be(self._name(seam, names.role)) for names in self._names)
        return mines & seams

    def is_in(self, seam: Seam) -> Mask:
        """The measurements that name this seam, and leave out any name that it does."""
        roles = [self._seams.factors.each[j].role for j in self._seams.columns]
        own = np.ones(len(self.measurements), dtype=bool)
        for names in (names for names in self._names if names.role in roles):
            own &= names.equal(self._name(seam, names.role))
        return own

    def _name(self, seam: Seam, role: Role) -> str | None:
        factors = (self._seams.factors.each[j] for j in self._seams.columns)
        codes = zip(factors, seam.place.tolist(), strict=True)
        stated = (factor.decode(code) for factor, code in codes if factor.role is role)
        return None if (name := next(stated, None)) is None else str(name)

    @cached_property
    def _names(self) -> list["_NameColumn"]:
        return [
            _NameColumn(Role.MINE, [each.mines for each in self._lists]),
            _NameColumn(Role.SEAM, [each.seams for each in self._lists]),
        ]


class _NameColumn:
    """The measurements' mines, or their seams. Each list counts as a file in `Names`."""

    def __init__(self, role: Role, lists: Sequence[Sequence[str]]) -> None:
        spellings = [[name or None for name in dict.fromkeys(each)] for each in lists]
        self.role = role
        self._names = Names(role, [Readings(len(each), {role: each}) for each in spellings], ())
        key_of = {
            name or "": key
            for names, keys in zip(spellings, self._names.of_rows, strict=True)
            for name, key in zip(names, keys, strict=True)
        }
        self._keys = list(dict.fromkeys(key_of.values()))
        self._own = set(self._names.of_rows[0]) - {None}
        code_of = {name: self._keys.index(key) for name, key in key_of.items()}
        self._codes = np.array([code_of[name] for each in lists for name in each], dtype=np.intp)
        self._alike: dict[str | None, Mask] = {}
        # Neighbouring mines are named alike, as 潘一 and 潘一东 are, but a stray spelling is rare.
        counts = np.bincount(self._codes[: len(lists[0])], minlength=len(self._keys))
        common = self._own.intersection(compress(self._keys, counts >= ROWS_OF_A_MINE))
        self._separate = common if role is Role.MINE else set()

    def may_be(self, name: str | None) -> Mask:
        """Ground that has no name may have any that the model's own ledger uses."""
        if name not in self._alike:
            asked = {level_key(name, self.role)} if name else self._own or {None}
            alike = [any(self._may_be_one(a, key) for a in asked) for key in self._keys]
            self._alike[name] = np.array(alike, dtype=bool)
        return self._alike[name][self._codes]

    def _may_be_one(self, a: str | None, b: str | None) -> bool:
        if a and b and {a, b} <= self._separate:
            return is_one_mine(a, b)
        return self._names.may_be(a, b)

    def equal(self, name: str | None) -> Mask:
        """Where the ledger uses only one name, a blank is that one."""
        keys = {name and level_key(name, self.role), *[None] * (len(self._own) == 1)}
        return np.array([key in keys for key in self._keys], dtype=bool)[self._codes]
