"""Whether an estimate clears. Predictions, profiles, maps, checks and validation all ask here."""

import math
from collections.abc import Sequence
from functools import cached_property, reduce
from operator import or_

import numpy as np

from firedamp_models.arrays import Array, Indices, Mask, chunks
from firedamp_models.domain.fields import Field
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.measurements import Measurements
from firedamp_models.inference.completions import Completions, Gaps
from firedamp_models.inference.measured_danger import NEARBY, MeasuredDanger
from firedamp_models.inference.predictor import Estimates, Regressor
from firedamp_models.inference.rows import Rows
from firedamp_models.inference.seams import BySeam, Seam, Seams

NEAR_LIMIT = "near_limit"
STEPS = 80  # at least, from the shallowest measurement to a little past the deepest
BEYOND = 0.2  # that little, in training ranges
ANYWHERE = 1e9  # the level of a row that says nothing of where it lies
SUBSTEPS = 20
NEAR_SAMPLES_M = 100.0  # a profile names no level further than this from its seam's samples
STEPS_AT_ONCE = 16
PROBES, PROBED_EVERY = 4, 3  # rows of a seam, and steps, that show where its estimates fall again
ROWS_AT_ONCE = 2000  # each has some tens of completions


class ClearingRules:
    """Results have a row for each of `limits`: the ordinary one, then any structural one."""

    def __init__(
        self, regressor: Regressor, lists: Sequence[Measurements], target: Field, limits: Limits
    ) -> None:
        self.regressor, self.seams = regressor, (seams := Seams(regressor))
        self.danger = MeasuredDanger(lists, seams, regressor.imputer.drilled, target, limits)
        self.limits = self.danger.limits
        self._limits = np.array(self.limits)[:, None]
        self._completions = Completions(regressor, seams)
        self._level_columns = list(seams.level_columns)
        self._signs = np.array([level.side for level in seams.level_columns.values()], dtype=float)
        self._extents = BySeam(seams, (4,), lambda s: (s.is_sampled, s.top, s.bottom, s.sampled_to))
        # The factors that a profile leaves open unless it is told otherwise.
        self._conditions = regressor.factors.varies.copy()
        self._conditions[seams.columns] = False
        if seams.axis is not None:
            self._conditions[seams.axis] = False
            self._profiles = BySeam(seams, (len(self.limits),), self._profile_of)
            self._falls = BySeam(seams, (len(self._probed),), self._falls_in)

    def obstacles(self, rows: Rows, estimates: Estimates) -> dict[str, Mask]:
        """What keeps each row from clearing, by its code. Rows out of domain never clear either."""
        numbers = self.seams.numbers(rows.x)
        found, highest, clear = self._at_their_level(rows, estimates, numbers)
        if self.seams.axis is not None and np.count_nonzero(clear):
            found["uncertain_above"] = clear & self._under_a_doubt(rows, numbers, highest, clear)
        return found

    def clears(self, rows: Rows, estimates: Estimates) -> Mask:
        return ~reduce(or_, self.obstacles(rows, estimates).values(), rows.out_of_domain)

    def _at_their_level(
        self, rows: Rows, estimates: Estimates, numbers: Indices
    ) -> tuple[dict[str, Mask], Array, Mask]:
        """The obstacles, the highest measurement to allow for, and which rows have no obstacle."""
        seams, highest = self.seams, self._highest(estimates)
        is_sampled, top, bottom, sampled_to = self._extents[numbers].T
        locations = rows.x[:, rows.factors.coordinates] if rows.imputer.drilled else None
        levels, unsampled = self._deepest(rows), is_sampled == 0
        in_domain = ~rows.out_of_domain if rows.has_out_of_domain else True
        found = {NEAR_LIMIT: ~(highest < self._limits), "unsampled_seam": unsampled & in_domain}
        if seams.axis is not None:
            level = levels[:, self._level_columns.index(seams.axis)]
            deeper = (np.where(level == ANYWHERE, bottom, level) > sampled_to) | np.isinf(
                sampled_to
            )
            found["deeper_than_sampled"] = deeper & ~unsampled & in_domain
            # Danger at a seam's shallowest sample may begin anywhere above it.
            np.maximum(level, np.minimum(top, bottom), out=level)
        found[NEARBY] = self.danger.nearby(numbers, levels, locations)
        clear = ~reduce(or_, found.values()) & in_domain
        if rows.has_gaps and len(
            among := np.flatnonzero(clear.any(axis=0) & rows.gaps.any(axis=1))
        ):
            for some in (among[chunk] for chunk in chunks(len(among), 1, ROWS_AT_ONCE)):
                highest[:, some] = np.maximum(highest[:, some], self._worst(rows, numbers, some))
            found["limit_within_ranges"] = within = clear & (highest >= self._limits)
            clear = clear & ~within
        return found, highest, clear

    def _highest(self, estimates: Estimates) -> Array:
        return np.array([self.regressor.highest(estimates, limit) for limit in self.limits])

    def _deepest(self, rows: Rows) -> Array:
        """(rows, level factors): the deepest that each row may lie."""
        if not self._level_columns:
            return np.full((len(rows.x), 1), ANYWHERE)
        levels = rows.x[:, self._level_columns] * self._signs
        if rows.has_gaps and np.count_nonzero(gaps := np.isnan(levels)):
            low, high = (end[:, self._level_columns] * self._signs for end in rows.plausible_ranges)
            levels = np.where(gaps, np.maximum(low, high), levels)
            levels[gaps.all(axis=1) & ~rows.is_located] = ANYWHERE
        return levels

    def _worst(self, rows: Rows, numbers: Indices, among: Indices) -> Array:
        """The highest measurement to allow for, over all that these rows' gaps may hold."""
        low, high = (end[among] for end in rows.plausible_ranges)
        gaps = Gaps(rows.x[among], rows.filled[among], low, high, numbers[among])
        owners, completions = self._completions.of(gaps)
        worst = np.full((len(among), len(self.limits)), -np.inf)
        np.maximum.at(worst, owners, self._highest(self.regressor.estimate_at(completions)).T)
        return worst.T

    @cached_property
    def _floor(self) -> float:
        """The deepest level in the training range."""
        ends = (self.regressor.factors.low, self.regressor.factors.high)
        return max(end[self.seams.axis].item() * self.seams.sign for end in ends)

    @cached_property
    def steps(self) -> Array:
        """Round levels, from the shallowest reference row to a little past the deepest."""
        top, bottom = self._floor - self.regressor.factors.span[self.seams.axis], self._floor
        rough = (bottom - top) * (1 + BEYOND) / STEPS
        unit = 10.0 ** math.floor(math.log10(rough))
        step = unit * max(size for size in (1, 2, 5) if unit * size <= rough * (1 + 1e-9))
        last = math.ceil((bottom + BEYOND * (bottom - top)) / step)
        return np.unique(np.append(top, np.arange(math.ceil(top / step), last + 1) * step).round(9))

    def clears_down_to(self, conditions: Array) -> Array:
        """(limits, rows): how far down each row clears without a break, as its level is varied.
        It is -inf unless that comes near the seam's shallowest sample."""
        top, bottom = self._extents[self.seams.numbers(conditions)].T[1:3]
        found = np.empty((len(self.limits), len(conditions)))
        for at in range(len(self.limits)):
            steps = np.minimum(self.steps, bottom[:, None].clip(self.steps[0]))
            last, failed = self._descend(conditions, steps, at)
            if len(between := np.flatnonzero(np.isfinite(last + failed))):
                steps = np.linspace(last[between], failed[between], SUBSTEPS + 1, axis=1).round(6)
                last[between] = self._descend(conditions[between], steps, at)[0]
            found[at] = np.where(last >= top - NEAR_SAMPLES_M, last, -np.inf)
        return found

    def _descend(self, conditions: Array, steps: Array, limit: int) -> tuple[Array, Array]:
        """Each row's last level before the first that does not clear, and that one."""
        failed_at, going = np.full(len(steps), steps.shape[1]), np.arange(len(steps))
        for start in range(0, steps.shape[1], STEPS_AT_ONCE):
            if not len(going):
                break
            levels = steps[going, start : start + STEPS_AT_ONCE]
            rows = self.at_levels(conditions[going], levels)
            estimates = self.regressor.estimate(rows).as_shown()
            clear = self._at_their_level(rows, estimates, self.seams.numbers(rows.x))[2][limit]
            clear = clear.reshape(levels.shape)
            stopped = ~clear.all(axis=1)
            failed_at[going[stopped]] = start + clear[stopped].argmin(axis=1)
            going = going[~stopped]
        padded = np.pad(steps, ((0, 0), (1, 1)), constant_values=-np.inf)
        return padded[np.arange(len(steps)), failed_at], padded[
            np.arange(len(steps)), failed_at + 1
        ]

    def at_levels(self, conditions: Array, levels: Array) -> Rows:
        """Each row, at each of its `levels` in turn."""
        x = np.repeat(conditions, levels.shape[1], axis=0)
        x[:, self.seams.axis] = levels.ravel() * self.seams.sign
        return self.regressor.transform(x)

    def _under_a_doubt(self, rows: Rows, numbers: Indices, highest: Array, clear: Mask) -> Mask:
        """Ground does not clear below ground that does not, unless coordinates tell them apart.

        That takes a profile of each row. A seam's own is kept. One under further conditions is
        needed only where the seam's estimates fall with depth by about as much as the row has to
        spare, which is seldom.
        """
        seams, doubted = self.seams, np.zeros(clear.shape, dtype=bool)
        assert seams.axis is not None
        among = np.logical_or.reduce(clear)
        if rows.imputer.drilled:
            among &= ~rows.is_located
        levels = rows.x[:, seams.axis] * seams.sign
        if rows.has_gaps and np.count_nonzero(rows.gaps[:, seams.axis]):
            deepest = self._deepest(rows)[:, self._level_columns.index(seams.axis)]
            levels = np.minimum(deepest, self._extents[numbers][:, 2])
        if rows.has_gaps or not self._has_conditions:
            plain = among & np.logical_and.reduce(rows.gaps[:, self._conditions], axis=1)
            doubted[:, plain] = levels[plain] > self._profiles[numbers[plain]].T
            among &= ~plain
        if len(at := among.nonzero()[0]):
            step = self._probed[:-1].searchsorted(levels[at])
            falls = self._falls[numbers[at]][np.arange(len(at)), step]
            close = clear[:, at] & (highest[:, at] + 2 * falls >= self._limits)
            if np.count_nonzero(close):
                at = at[close.any(axis=0)]
                conditions = np.nan_to_num(rows.x[at], nan=np.inf)
                conditions[:, self._level_columns] = np.inf
                conditions, of_row = np.unique(conditions, axis=0, return_inverse=True)
                conditions[np.isinf(conditions)] = np.nan
                doubted[:, at] = levels[at] > self.clears_down_to(conditions)[:, of_row]
        return doubted

    @cached_property
    def _has_conditions(self) -> bool:
        return bool(self._conditions.any())

    def row_of(self, seam: Seam) -> Array:
        """One that names the seam and states nothing else."""
        row = np.full(len(self.regressor.factors), np.nan)
        row[self.seams.columns] = seam.place
        return row

    def _profile_of(self, seam: Seam) -> Array:
        return self.clears_down_to(self.row_of(seam)[None])[:, 0]

    @cached_property
    def _probed(self) -> Array:
        return np.append(self.steps[self.steps < self._floor][::PROBED_EVERY], self._floor)

    def _falls_in(self, seam: Seam) -> Array:
        """By level: the most that the seam's estimates fall on the way down to there."""
        seams, factors, levels = self.seams, self.regressor.factors, self._probed
        probes = seam.rows[:: -(-len(seam.rows) // PROBES)]
        x = seams.cases.measured[probes]
        x = np.where(np.isnan(x), factors.typical, x)
        moves = levels - x[:, seams.axis, None] * seams.sign
        x = np.repeat(x, len(levels), axis=0)
        x[:, self._level_columns] += moves.reshape(-1, 1) * self._signs
        highest = self._highest(self.regressor.estimate_at(factors.clip(x)))
        highest = highest.reshape(-1, len(levels))
        passed = np.maximum.accumulate(highest, axis=1)
        passed = np.maximum(
            passed, passed[:, levels[:-1].searchsorted(seam.top - NEAR_SAMPLES_M), None]
        )
        falls = (passed - highest).max(axis=0)
        return np.maximum(falls, np.append(0.0, falls[:-1]))
