"""Whether an estimate clears. Predictions, profiles, maps, checks and validation all ask here."""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_
from typing import Any, NamedTuple, Self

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

WITHIN_RANGES = "limit_within_ranges"
NEAR_SAMPLES_M = 100.0  # a profile names no level further than this from its seam's samples
ANYWHERE = 1e9  # the level of a row that says nothing of where it lies
STEPS_AT_ONCE, SUBSTEPS = 8, 10
PEAKS = 6  # the levels above a row at which it is asked again
CLOSE = 0.97  # of the limit; a row that reaches this is searched with more care
ROWS_AT_ONCE = 2000  # each has up to some tens of completions


class _Judged(NamedTuple):
    """Rows, each at its own level."""

    obstacles: dict[str, Mask]
    clear: Mask  # (limits, rows)
    highest: Array  # (limits, rows): the highest measurement to allow for
    worst: Array  # each row, with the values in its gaps that give that
    level: Array  # the deepest that it may lie


class _Extent(NamedTuple):
    """How far a seam was sampled: for one seam, or with a figure for each row."""

    is_unsampled: Any
    top: Any
    bottom: Any
    too_deep_from: Any  # NaN, which no level reaches, if it is unsampled
    danger_from: Any  # danger at its shallowest sample may begin anywhere above that

    @classmethod
    def of(cls, seam: Seam) -> Self:
        too_deep = np.nextafter(seam.sampled_to, np.inf) if seam.sampled_to > -np.inf else -np.inf
        too_deep_from = too_deep if seam.is_sampled else np.nan
        return cls(
            not seam.is_sampled, seam.top, seam.bottom, too_deep_from, min(seam.top, seam.bottom)
        )


class ClearingRules:
    """Results have a row for each of `limits`: the ordinary one, then any structural one."""

    def __init__(
        self, regressor: Regressor, lists: Sequence[Measurements], target: Field, limits: Limits
    ) -> None:
        self.regressor, self.seams = regressor, (seams := Seams(regressor))
        self.danger = MeasuredDanger(lists, seams, regressor.imputer.drilled, target, limits)
        self.limits = self.danger.limits
        self._limits = np.array(self.limits)[:, None]
        self._close = CLOSE * self._limits
        self._completions = Completions(regressor, seams)
        self._level_columns = np.array(list(seams.level_columns), dtype=np.intp)
        self._signs = regressor.factors.side[self._level_columns, None]
        self._extents = BySeam(seams, (len(_Extent._fields),), _Extent.of)
        if seams.axis is not None:
            self._axis_at = list(seams.level_columns).index(seams.axis)
            # The factors that a profile leaves open unless it is told otherwise.
            varying = np.flatnonzero(regressor.factors.varies)
            self._conditions = np.setdiff1d(varying, [*seams.columns, seams.axis])
            self._profiles = np.full((seams.count, len(self.limits)), np.nan)
            deepest = seams.level_range[1]
            self._probed = np.append(seams.steps[seams.steps < deepest][::2], deepest)
            self._falls = BySeam(seams, (2, len(self._probed)), self._falls_in)

    def obstacles(
        self, rows: Rows, estimates: Estimates, worst: Mapping[str, Array] = {}
    ) -> dict[str, Mask]:
        """What keeps each row from clearing, by its code. Rows out of domain never clear either.
        `worst` has the lower ends of any levels that were given as ranges."""
        numbers, levels = self.seams.numbers(rows.x), self._deepest(rows)
        for at, level in enumerate(self.seams.level_columns.values() if worst else ()):
            levels[at] = np.fmax(levels[at], worst.get(level.name, np.nan) * level.side)
        judged = self._judge(rows, estimates, numbers, levels)
        found, clear = judged.obstacles, judged.clear
        if not np.count_nonzero(clear):
            return found
        if self.seams.axis is not None:
            found["uncertain_above"] = clear & self._is_uncertain_above(rows, numbers, judged)
        if rows.has_gaps:  # a row that leaves out its mine or seam must clear under each name
            for owners, x in self.seams.named(rows.x, np.logical_or.reduce(clear)):
                named = self.regressor.transform(x)
                estimates = self.regressor.estimate(named).as_shown()
                limits, failed = np.nonzero(~self.clears(named, estimates))
                found[WITHIN_RANGES][limits, owners[failed]] = clear[limits, owners[failed]]
        return found

    def clears(self, rows: Rows, estimates: Estimates) -> Mask:
        return ~reduce(or_, self.obstacles(rows, estimates).values(), rows.out_of_domain)

    def _judge(self, rows: Rows, estimates: Estimates, numbers: Indices, levels: Array) -> _Judged:
        highest, worst = self._highest(estimates), rows.filled
        extent = _Extent(*self._extents[numbers])
        of_seam, level = {"unsampled_seam": extent.is_unsampled.astype(bool)}, extent.bottom
        if self.seams.axis is not None:
            on_axis = levels[self._axis_at]
            of_seam["deeper_than_sampled"] = on_axis >= extent.too_deep_from
            level = on_axis.copy()
            np.maximum(on_axis, extent.danger_from, out=on_axis)
        if rows.has_out_of_domain:  # which says it all
            of_seam = {code: each & ~rows.out_of_domain for code, each in of_seam.items()}
        nearby = self.danger.nearby(rows, numbers, levels)
        found = {"near_limit": highest >= self._limits, **of_seam, NEARBY: nearby}
        clear = ~reduce(or_, found.values())
        if rows.has_out_of_domain:
            clear &= ~rows.out_of_domain
        if rows.has_gaps and np.count_nonzero(clear):
            worst = worst.copy()
            has_gaps = np.logical_or.reduce(rows.gaps & rows.factors.varies, axis=1)
            among = (has_gaps & np.logical_or.reduce(clear)).nonzero()[0]
            for at in (among[chunk] for chunk in chunks(len(among), 1, ROWS_AT_ONCE)):
                worst[at], over_gaps = self._worst_completions(rows, numbers, at)
                highest[:, at] = np.maximum(highest[:, at], over_gaps)
            found[WITHIN_RANGES] = within = clear & (highest >= self._limits)
            clear = clear & ~within
        return _Judged(found, clear, highest, worst, level)

    def _highest(self, estimates: Estimates) -> Array:
        return np.array([self.regressor.highest(estimates, limit) for limit in self.limits])

    def _deepest(self, rows: Rows) -> Array:
        """(level factors, rows): the deepest that each row may lie."""
        if not len(self._level_columns):
            return np.full((1, len(rows.x)), ANYWHERE)
        levels = rows.x.T.take(self._level_columns, axis=0) * self._signs
        if rows.has_gaps and np.count_nonzero(gaps := np.isnan(levels)):
            low, high = (
                end.T[self._level_columns] * self._signs
                for end in self.seams.plausible_ranges(rows)
            )
            levels = np.where(gaps, np.maximum(low, high), levels)
            levels[:, gaps.all(axis=0) & ~rows.is_located] = ANYWHERE
        return levels

    def _worst_completions(self, rows: Rows, numbers: Indices, at: Indices) -> tuple[Array, Array]:
        """Over all that these rows' gaps may hold: the worst, and the highest to allow for."""
        low, high = self.seams.plausible_ranges(rows)
        gaps = Gaps(rows.x[at], rows.filled[at], low[at], high[at], numbers[at])
        worst, highest = self._worst_of(*self._completions.first_round(gaps))
        close = (highest >= self._close) & (highest < self._limits)
        if np.count_nonzero(again := np.logical_or.reduce(close)):
            gaps = Gaps(*(column[again] for column in gaps._replace(filled=worst)))  # type: ignore[arg-type]
            worst[again], highest[:, again] = self._worst_of(*self._completions.second_round(gaps))
        return worst, highest

    def _worst_of(self, owners: Indices, completions: Array) -> tuple[Array, Array]:
        highest = self._highest(self.regressor.estimate_at(completions))
        order = np.lexsort([-highest[0], owners])
        firsts = owners[order].searchsorted(np.arange(owners.max() + 1))
        return completions[order[firsts]], np.maximum.reduceat(highest[:, order], firsts, axis=1)

    def clears_down_to(self, conditions: Array) -> Array:
        """(limits, rows): how far down each row clears without a break, as its level is varied.
        It is -inf unless that reaches the seam's shallowest sample or, for a row that states more
        than its seam, comes near it."""
        _, top, bottom, *_ = self._extents[self.seams.numbers(conditions)]
        steps = np.minimum(self.seams.steps, bottom[:, None].clip(self.seams.steps[0]))
        last, failed = self._descend(conditions, steps)
        for limit, between in enumerate(map(np.flatnonzero, np.isfinite(last + failed))):
            start, end = last[limit, between], failed[limit, between]
            steps = np.maximum(np.linspace(start, end, SUBSTEPS, False).round(6) // 1, start).T
            last[limit, between] = self._descend(conditions[between], steps)[0][limit]
        for owners, x in self.seams.named(conditions, np.isfinite(last.max(axis=0))):
            np.minimum.at(last.T, owners, self.clears_down_to(x).T)
        has_conditions = ~np.isnan(conditions[:, self._conditions]).all(axis=1)
        return np.where(last >= top - NEAR_SAMPLES_M * has_conditions, last, -np.inf)

    def _descend(self, conditions: Array, steps: Array) -> tuple[Array, Array]:
        """Each row's last level before the first that does not clear, and that one; or -inf."""
        clear = np.zeros((len(self.limits), len(steps), steps.shape[1] + 1), dtype=bool)
        going = np.arange(len(steps))
        for some in chunks(steps.shape[1], 1, STEPS_AT_ONCE):
            if not len(going):
                break
            rows = self.at_levels(conditions[going], steps[going, some])
            estimates = self.regressor.estimate(rows).as_shown()
            judged = self._judge(rows, estimates, self.seams.numbers(rows.x), self._deepest(rows))
            clear[:, :, :-1][:, going, some] = judged.clear.reshape(len(clear), len(going), -1)
            going = going[clear[:, going, : some.stop].all(axis=2).any(axis=0)]
        padded, each = np.pad(steps, ((0, 0), (1, 1)), constant_values=-np.inf), range(len(steps))
        failed = clear.argmin(axis=2)
        return padded[each, failed], padded[each, failed + 1]

    def at_levels(self, conditions: Array, levels: Array) -> Rows:
        """Each row, at each of its `levels` in turn."""
        x = np.repeat(conditions, levels.shape[1], axis=0)
        x[:, self.seams.axis] = levels.ravel() * self.seams.sign
        return self.regressor.transform(x)

    def _is_uncertain_above(self, rows: Rows, numbers: Indices, judged: _Judged) -> Mask:
        """Ground does not clear below ground that does not, unless coordinates tell them apart.

        A row that states only its seam and level gets its seam's profile. Any other is asked again
        at the levels above it where its seam's estimates peak, if they fall on the way down to it
        by half of what it has to spare, or if it has next to nothing to spare. Few rows are.
        """
        found, among = np.zeros(judged.clear.shape, dtype=bool), judged.clear
        if rows.imputer.drilled:
            among = among & ~rows.is_located
        if rows.has_gaps or not len(self._conditions):
            plain = np.logical_and.reduce(rows.gaps[:, self._conditions], axis=1)
            if np.count_nonzero(plain := plain & np.logical_or.reduce(among)):
                found[:, plain] = judged.level[plain] > self._profiles_of(numbers[plain]).T
                among = among & ~plain
        if not np.count_nonzero(among):
            return found
        falls = self._falls.table(numbers)
        fall = falls[0][self._step_of(judged.level), numbers]
        if np.count_nonzero(close := among & (judged.highest + (fall + fall) >= self._close)):
            at = np.logical_or.reduce(close).nonzero()[0]
            curves = falls[1].T[numbers[at]]
            near_top = _Extent(*self._extents[numbers[at]]).top - NEAR_SAMPLES_M
            above = self._probed <= np.maximum(judged.level[at], near_top)[:, None]
            peaks = np.where(above, -curves, np.inf).argsort(axis=1)[:, :PEAKS]
            peaks = np.where(np.take_along_axis(above, peaks, axis=1), peaks, peaks[:, :1])
            highest = self._moved(judged.worst[at], peaks)
            found[:, at] = highest.max(axis=2) >= self._limits
        return found

    def _profiles_of(self, numbers: Indices) -> Array:
        if len(new := numbers[np.isnan(self._profiles[numbers, 0])]):
            new = np.unique(new)
            rows = np.full((len(new), len(self.regressor.factors)), np.nan)
            rows[:, self.seams.columns] = [self.seams[number].place for number in new.tolist()]
            self._profiles[new] = self.clears_down_to(rows).T
        return self._profiles[numbers]

    def _falls_in(self, seam: Seam) -> Array:
        """By level: the most that the seam's estimates fall on the way down, and their mean."""
        if not seam.is_sampled:  # it clears nowhere
            return np.zeros((2, len(self._probed)))
        probes = self.seams.probes(seam)
        steps = np.tile(np.arange(len(self._probed)), (len(probes), 1))
        highest = self._moved(probes, steps).reshape(-1, len(self._probed))
        passed = np.maximum.accumulate(highest, axis=1)
        passed = np.maximum(passed, passed[:, self._step_of(seam.top - NEAR_SAMPLES_M), None])
        falls = (passed - highest).max(axis=0)
        return np.array([np.maximum(falls, np.append(0.0, falls[:-1])), highest.mean(axis=0)])

    def _step_of(self, level: Array | float) -> Indices:
        """The first probed one at or below it."""
        return np.asarray(self._probed[:-1].searchsorted(level))

    def _moved(self, complete: Array, steps: Indices) -> Array:
        """(limits, rows, steps): the highest to allow for, with each row moved to probed levels."""
        moves = self._probed[steps] - complete[:, self.seams.axis, None] * self.seams.sign
        x = complete.repeat(steps.shape[1], axis=0)
        x[:, self._level_columns] += moves.reshape(-1, 1) * self._signs.T
        estimates = self.regressor.estimate_at(self.regressor.factors.clip(x))
        return self._highest(estimates).reshape(-1, *steps.shape)
