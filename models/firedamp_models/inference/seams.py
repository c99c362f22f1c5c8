"""Each mine's seams as a model knows them: where they were sampled, and how deep.

A level is a depth, or else an elevation with its sign turned, so that it grows downward.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from firedamp_models.arrays import Array, Indices, Mask, chunks
from firedamp_models.domain.measurements import LEVELS
from firedamp_models.domain.roles import Role
from firedamp_models.inference.factors import Factor
from firedamp_models.inference.predictor import Regressor
from firedamp_models.inference.rows import Rows

STEPS = 80  # at least, from the shallowest measurement to a little past the deepest
BEYOND = 0.2  # that little, in training ranges
SAME_LEVEL_M = 50.0  # a place known only by its level may be at any borehole so near in level
PROBES = 4
FEWEST_SURFACES = 10


def mine_and_seam(factors: Sequence[Factor]) -> list[int]:
    """Their columns, for those of the two that are factors."""
    roles = [factor.role if factor.levels else None for factor in factors]
    return [roles.index(role) for role in (Role.MINE, Role.SEAM) if role in roles]


@dataclass(frozen=True, eq=False)
class Seam:
    """What a row names. If it leaves out the mine or the seam, that is every seam which fits."""

    place: Array  # the codes of its mine and seam; NaN where left out
    members: Array  # the places in the ledger that fit, a row for each
    rows: Indices  # its reference rows among the model's cases
    top: float  # their shallowest level; inf if none has one
    bottom: float  # their deepest level; -inf if none has one
    sampled_to: float  # the level down to which every member was sampled
    is_sampled: bool  # every member has a reference row


class Seams:
    """Looked up by a number for each combination of a mine and a seam."""

    def __init__(self, regressor: Regressor) -> None:
        self.factors, self.cases = factors, cases = regressor.factors, regressor.cases
        self.columns, self._regressor = mine_and_seam(factors.each), regressor
        numbers = {factors.names[j]: j for j in factors.numbers.tolist()}
        self.level_columns = {numbers[f.name]: f for f in LEVELS if f.name in numbers}
        # Depth, unless most rows lack it and fewer lack the elevation.
        gaps = np.isnan(cases.measured[cases.is_reference]).mean(axis=0).clip(0.5)
        varying = [j for j in self.level_columns if factors.high[j] > factors.low[j]]
        self.axis = min(varying, key=lambda j: gaps[j], default=None)
        self.sign = 1.0 if self.axis is None else float(self.level_columns[self.axis].side)
        self._unseen = factors.high[self.columns]
        self._shape = tuple(self._unseen.astype(int) + 2)  # then come an unseen name and a gap
        self._columns, self._gap = np.array(self.columns, dtype=np.intp), self._unseen + 1
        self._strides = np.array(
            [math.prod(self._shape[at + 1 :]) for at in range(len(self._shape))], float
        )
        self._telling = self._columns[self._unseen > 1]
        self.count, self._found = int(np.prod(self._shape)), dict[int, Seam]()

    def numbers(self, x: Array) -> Indices:
        if not self.columns:
            return np.zeros(len(x), dtype=np.intp)
        codes = np.fmin(x.take(self._columns, axis=1), self._gap)
        return (codes @ self._strides).astype(np.intp)

    def __getitem__(self, number: int) -> Seam:
        if number not in self._found:
            codes = np.array(np.unravel_index(number, self._shape), dtype=float)
            self._found[number] = self._seam(np.where(codes > self._unseen, np.nan, codes))
        return self._found[number]

    def named(self, x: Array, among: Mask) -> Iterator[tuple[Indices, Array]]:
        """Rows that leave out the mine or the seam, under each full name that fits, some at a time.
        With them comes the row that each is of."""
        if not len(self._telling):
            return
        rows = np.flatnonzero(among & np.isnan(x[:, self._telling]).any(axis=1))
        numbers = self.numbers(x[rows])
        for number in set(numbers.tolist()):
            members, own = self[number].members, rows[numbers == number]
            members = members[~np.isnan(members).any(axis=1)]
            for some in (own[chunk] for chunk in chunks(len(own), len(members), 2000)):
                completed = x[some].repeat(len(members), axis=0)
                completed[:, self.columns] = np.tile(members, (len(some), 1))
                if len(members):
                    yield some.repeat(len(members)), completed

    def plausible_ranges(self, rows: Rows) -> tuple[Array, Array]:
        """Those of the imputation. A depth and an elevation add up to the surface's elevation, so
        either narrows the other to what the ledger's surfaces allow."""
        low, high = rows.ranges
        if self._surfaces is not None:
            levels, (low, high) = list(self.level_columns), (low.copy(), high.copy())
            ends = self._surfaces[:, None, None] - rows.x[:, levels[::-1]]
            narrowed = ends.clip(low[:, levels], high[:, levels])
            ranges = [low[:, levels], high[:, levels]]
            low[:, levels], high[:, levels] = np.where(np.isnan(ends), ranges, narrowed)
        return low, high

    @cached_property
    def _surfaces(self) -> Array | None:
        """The lowest and the highest, if enough rows state both levels."""
        surfaces = self.cases.measured[:, list(self.level_columns)].sum(axis=1)
        surfaces = surfaces[~np.isnan(surfaces)]
        known = len(self.level_columns) == 2 and len(surfaces) >= FEWEST_SURFACES
        return np.array([surfaces.min(), surfaces.max()]) if known else None

    def probes(self, seam: Seam) -> Array:
        """A few of a sampled seam's rows, with typical values in their gaps."""
        x = self.cases.measured[seam.rows[:: math.ceil(len(seam.rows) / PROBES)]]
        return np.where(np.isnan(x), self.factors.typical, x)

    @cached_property
    def level_range(self) -> list[float]:
        """The shallowest and the deepest level in the training range."""
        ends = self.factors.low[self.axis], self.factors.high[self.axis]
        return sorted(end.item() * self.sign for end in ends)

    @cached_property
    def steps(self) -> Array:
        """Round levels, from the shallowest reference row to a little past the deepest."""
        top, bottom = self.level_range
        rough = (bottom - top) * (1 + BEYOND) / STEPS
        unit = 10.0 ** math.floor(math.log10(rough))
        step = unit * max(size for size in (1, 2, 5) if unit * size <= rough * (1 + 1e-9))
        last = math.ceil((bottom + BEYOND * (bottom - top)) / step)
        multiples = np.arange(math.ceil(top / step), last + 1) * step
        return np.unique(np.append(top, multiples.round(9).clip(top)))

    @cached_property
    def places(self) -> Array:
        """Each case's mine and seam. Where the ledger names only one, a blank is that one."""
        places = self.cases.measured[:, self.columns]
        return np.where(np.isnan(places) & (self._unseen == 1), 0.0, places)

    @cached_property
    def levels(self) -> Array:
        """Each case's level. One with only the other of depth and elevation lies where it is
        imputed, and one with neither has none."""
        measured = self.cases.measured
        if self.axis is None:
            return np.full(len(measured), np.nan)
        levels = measured[:, self.axis].copy()
        by_other = np.isnan(levels) & ~np.isnan(measured[:, [*self.level_columns]]).all(axis=1)
        if by_other.any():
            levels[by_other] = self._regressor.transform(measured[by_other]).filled[:, self.axis]
        return levels * self.sign

    @cached_property
    def distinct(self) -> tuple[Array, Indices]:
        """The places in the ledger, and each case's among them."""
        places, of_case = np.unique(np.fmin(self.places, np.inf), axis=0, return_inverse=True)
        return np.where(np.isinf(places), np.nan, places), of_case

    @cached_property
    def _extents(self) -> tuple[Array, Mask]:
        """Each distinct place's deepest level, and whether it has a reference row."""
        (places, of_case), reference = self.distinct, self.cases.is_reference
        bottoms = np.full(len(places), -np.inf)
        np.fmax.at(bottoms, of_case[reference], self.levels[reference])
        return bottoms, np.isin(np.arange(len(places)), of_case[reference])

    def _seam(self, place: Array) -> Seam:
        (places, of_case), (bottoms, sampled) = self.distinct, self._extents
        fitting = ((places == place) | np.isnan(place)).all(axis=1)
        rows = np.flatnonzero(fitting[of_case] & self.cases.is_reference)
        # Rows that lack a name are no seam of their own, where others that fit have it.
        if (named := fitting & ~np.isnan(places).any(axis=1)).any():
            fitting = named
        return Seam(
            place,
            places[fitting],
            rows,
            top=np.fmin.reduce(self.levels[rows], initial=np.inf),
            bottom=bottoms[fitting].max(initial=-np.inf),
            sampled_to=bottoms[fitting].min() if fitting.any() else -np.inf,
            is_sampled=bool(fitting.any() and sampled[fitting].all()),
        )


class BySeam:
    """A cache of figures for each seam, which many rows look up at once. Seams, and so rows, run
    along the last axis, where NumPy is quick."""

    def __init__(
        self, seams: Seams, shape: tuple[int, ...], compute: Callable[[Seam], ArrayLike]
    ) -> None:
        self._seams, self._compute = seams, compute
        self._values, self._unknown = np.empty((*shape, seams.count)), np.ones(seams.count, bool)

    def table(self, numbers: Indices) -> Array:
        """With a place for every seam, and with the figures of at least these."""
        if np.count_nonzero(unknown := self._unknown[numbers]):
            for number in set(numbers[unknown].tolist()):
                self._values[..., number] = self._compute(self._seams[number])
                self._unknown[number] = False
        return self._values

    def __getitem__(self, numbers: Indices) -> Array:
        return self.table(numbers).take(numbers, axis=-1)
