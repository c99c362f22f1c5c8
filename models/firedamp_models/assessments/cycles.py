"""Which cycle of which face each reading belongs to, and which cycle came before."""

import re
from functools import cached_property

import numpy as np

from firedamp_models.arrays import Array, Indices, Mask
from firedamp_models.assessments.grouping import (
    UNSTATED,
    Coded,
    Groups,
    any_compatible,
    encode,
    lacks_a_name,
)
from firedamp_models.domain.calendar import cycle_number, day_numbers
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.roles import Role

FACE_ROLES = (Role.MINE, Role.SEAM, Role.FACE, Role.SITE, Role.DATE, Role.SHIFT, Role.CYCLE)
_HOLE = re.compile(
    r".{0,4}孔.{0,3}|[a-z]{0,4}[-# ]?\d{1,3}[#号]?|[左中右上下]|left|middle|right", re.I
)


class Cycles:
    """A cycle is a face's day, or its numbered cycle. Where a ledger has neither, there is none."""

    def __init__(self, readings: Readings) -> None:
        self.named = {role: encode(readings.names(role), role) for role in FACE_ROLES}
        date, cycle = self.named[Role.DATE], self.named[Role.CYCLE]
        self.exist = bool(date.names or cycle.names)
        self.face = self.named[Role.FACE] if self.named[Role.FACE].names else self._location()
        days = day_numbers(date.names)
        when = np.column_stack([
            _numbered(date, list(map(days.get, date.names))),
            _numbered(cycle, list(map(cycle_number, cycle.names))),
        ])  # fmt: skip
        where = [self.named[Role.MINE].codes, self.named[Role.SEAM].codes, self.face.codes]
        written = np.column_stack([date.codes, cycle.codes])
        # What could not be put in order still groups the rows that share its text.
        unordered = np.where(when == UNSTATED, written, UNSTATED)
        self.groups = Groups(np.column_stack([*where, when, unordered]))
        self._keys = self.groups.keys[:, :5]
        self.faces = Groups(self._keys[:, :3])  # of cycles
        self._timed = self.groups.any((written != UNSTATED).any(axis=1))
        self._unordered = (self.groups.keys[:, 5:] != UNSTATED).any(axis=1)

    def _location(self) -> Coded:
        """With no column for the face, a location names it, unless that only numbers the holes."""
        site = self.named[Role.SITE]
        if all(_HOLE.fullmatch(name) for name in site.names):
            return Coded(np.full_like(site.codes, UNSTATED), [])
        return site

    @cached_property
    def unclear(self) -> Mask:
        """Cycles that cannot be told from others of the face, or put in order among them."""
        alone = self.faces.sum(np.ones(self.groups.count))[self.faces.of_row] == 1
        lacking = (lacks_a_name(self._keys[:, :parts]) for parts in (3, 4, 5))
        return np.any([self._unordered & ~alone, *lacking], axis=0)

    @cached_property
    def rounds(self) -> Groups:
        """The readings that make up one test: a cycle's, or one shift's of it."""
        undated = ~self._timed[self.groups.of_row]
        own = np.where(undated, np.arange(len(undated)), UNSTATED)
        shift = [self.named[role].codes for role in (Role.DATE, Role.SHIFT)]
        return Groups(np.column_stack([self.groups.of_row, own, *shift]))

    def sharing(self, rows: Mask) -> Mask:
        """The rows that surely are of one cycle with any of these."""
        return (self.groups.any(rows) & self._timed)[self.groups.of_row]

    def maybe_sharing(self, rows: Mask) -> Mask:
        """The rows that may be of one cycle with any of these."""
        marked = self.groups.any(rows)
        perhaps = any_compatible(self._keys, self._keys[marked & self.unclear])
        return ((marked & self._timed) | perhaps)[self.groups.of_row]

    def following(self, rows: Mask) -> Mask:
        """The rows of the cycle after that of any of these."""
        marked = self.groups.any(rows)
        following = self._before(marked.astype(float)) == 1
        # Rows with a name missing may be a cycle of their own, between two of any face that fits.
        if (unplaced := marked & self.unclear).any():
            for column in (3, 4):
                following |= self._next_after(self._keys[unplaced], column)
        return following[self.groups.of_row]

    def _next_after(self, unplaced: Indices, column: int) -> Mask:
        """The cycles that come first after one of these, by the day or else by the number."""
        unplaced = unplaced[unplaced[:, column] != UNSTATED]
        times, found = self._keys[:, column], np.zeros(self.groups.count, dtype=bool)
        before = np.nan_to_num(self._before(times.astype(float)), nan=UNSTATED).astype(int)
        span, patterns = times.max() + 2, Groups(unplaced[:, :3] != UNSTATED)
        for stated, rows in zip(patterns.keys, patterns.members, strict=False):
            # Each face gets its own stretch of one time line, so that one search serves them all.
            faces = Groups(np.concatenate([self._keys, unplaced[rows]])[:, :3][:, stated]).of_row
            start, of_unplaced = np.split(faces * span, [len(times)])
            own = np.sort(of_unplaced + unplaced[rows, column])
            found |= own.searchsorted(start + times) > own.searchsorted(start + before)
        return found

    def rising(self, values: Array, times: int) -> Mask:
        """The rows whose cycle's highest value has risen so many times running."""
        highest, rising = self.groups.highest(values), np.ones(self.groups.count, dtype=bool)
        for _ in range(times):
            before = self._before(highest)
            rising, highest = rising & (highest > before), before
        return rising[self.groups.of_row]

    def _before(self, by_cycle: Array) -> Array:
        """Each cycle's predecessor's value. Cycles are sorted by face and then by time."""
        placed, before = np.flatnonzero(~self.unclear & self._timed), np.full(len(by_cycle), np.nan)
        same_face = np.diff(self.faces.of_row[placed]) == 0
        before[placed[1:][same_face]] = by_cycle[placed[:-1][same_face]]
        return before


def _numbered(column: Coded, numbers: list[int | None]) -> Indices:
    return np.array([*(UNSTATED if n is None else n for n in numbers), UNSTATED])[column.codes]
