"""Every gas measurement of a ledger, at its worst case, with where it was made.

Those under the limits are kept too, since a mine may lower its limits after training.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from itertools import chain, compress
from typing import Any, Self

import numpy as np

from firedamp_models.arrays import Array, Mask
from firedamp_models.domain.fields import (
    CONTENT,
    DEPTH,
    EAST,
    ELEVATION,
    NORTH,
    OUTBURST,
    PRECURSOR,
    PRESSURE,
    ZONE,
    Field,
)
from firedamp_models.domain.levels import level_name
from firedamp_models.domain.limits import Limits
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.roles import Role

QUANTITIES = (CONTENT, PRESSURE)
LEVELS = (DEPTH, ELEVATION)
REACH_M = 10.0  # above a measurement; our choice, as positions so close count as one
EVENT_REACH_M = 20.0  # above an outburst or a precursor: article 58(2)


def upper_ends(readings: Readings, level: Field) -> Array:
    """A range's value is its middle, and its worst case is its lower end."""
    return 2 * readings.measured(level) - readings.worst_case(level)


@dataclass(frozen=True, eq=False)
class Measurements:
    """Columns. A name that was not stated is empty, and a number is NaN."""

    sources: tuple[str, ...]
    labels: tuple[str, ...]  # by which a user finds each row in its source
    mines: tuple[str, ...]
    seams: tuple[str, ...]
    boreholes: tuple[str, ...]
    depth: Array  # of a range, the upper end, since the danger runs downward from there
    elevation: Array
    east: Array
    north: Array
    content: Array
    pressure: Array
    zone: Array  # 1 in a structural zone
    event: Array  # 1 for an outburst or a precursor
    censored: Array  # 1 where a value is only a lower bound, as >0.5 is

    @classmethod
    def of(cls, readings: Readings, source: str, censored: Mask | None = None) -> Self:
        """Rows that state no content, pressure, outburst or precursor are left out."""

        def names(role: Role) -> tuple[str, ...]:
            column = readings.names(role)
            texts = {name: "" if name is None else level_name(name) for name in set(column)}
            return tuple(map(texts.__getitem__, column))

        content, pressure = map(readings.worst_case, QUANTITIES)
        pressure = np.where(PRESSURE.is_real(pressure), pressure, np.nan)
        event = (readings.worst_case(OUTBURST) == 1) | (readings.worst_case(PRECURSOR) == 1)
        every_row = cls(
            (source,) * readings.rows,
            tuple(map(readings.label, range(readings.rows))),
            mines=names(Role.MINE),
            seams=names(Role.SEAM),
            boreholes=names(Role.SITE),
            depth=upper_ends(readings, DEPTH),
            elevation=upper_ends(readings, ELEVATION),
            east=readings.measured(EAST),
            north=readings.measured(NORTH),
            content=content,
            pressure=pressure,
            zone=readings.worst_case(ZONE),
            event=event.astype(float),
            censored=(readings.no_row if censored is None else censored).astype(float),
        )
        return every_row.take(
            event | (every_row.censored == 1) | ~np.isnan(content) | ~np.isnan(pressure)
        )

    @classmethod
    def of_places(cls, places: Collection[tuple[str, str]], source: str) -> Self:
        """Rows that only name a mine and a seam, and hold no measurement."""
        ordered, blank = sorted(places), ("",) * len(places)
        mines, seams = tuple(each[0] for each in ordered), tuple(each[1] for each in ordered)
        numbers = {f.name: np.full(len(places), np.nan) for f in fields(cls) if f.type is Array}
        return cls((source,) * len(places), blank, mines, seams, blank, **numbers)

    @classmethod
    def of_a_note(cls, source: str) -> Self:
        """One that was not understood may tell of any value, anywhere."""
        readings = Readings(1, labels=["note"])
        return cls.of(readings, source, censored=readings.every_row)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        columns = zip(*(part._columns for part in parts), strict=True)
        return cls(*(tuple(chain(*c)) if type(c[0]) is tuple else np.hstack(c) for c in columns))  # type: ignore[arg-type]

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def _columns(self) -> list[Any]:
        return [getattr(self, column.name) for column in fields(self)]

    def take(self, rows: Mask) -> Self:
        columns = (tuple(compress(c, rows)) if type(c) is tuple else c[rows] for c in self._columns)
        return type(self)(*columns)  # type: ignore[arg-type]

    def without(self, labels: Collection[str]) -> Self:
        return self.take(np.array([label not in labels for label in self.labels], dtype=bool))

    def not_in(self, other: Self) -> Self:
        """Without those that the other list has too, at the same place with the same figures."""
        known = set(other._identities)
        return self.take(np.array([each not in known for each in self._identities], dtype=bool))

    @property
    def _identities(self) -> list[tuple[str, str, bytes]]:
        figures = np.column_stack([each for each in self._columns if type(each) is not tuple])
        return list(zip(self.mines, self.seams, map(bytes, np.fmin(figures, np.inf)), strict=True))

    def values(self, of: Field) -> Array:
        columns = {CONTENT: self.content, PRESSURE: self.pressure}
        return (columns | {DEPTH: self.depth, ELEVATION: self.elevation})[of]

    @property
    def locations(self) -> Array:
        return np.column_stack([self.east, self.north])

    def reach_a_limit(self, limits: Limits) -> Mask:
        """Either quantity's, by article 58. A lower bound may hide any value."""
        content_limit, _ = limits.of(CONTENT, self.zone)
        over = (self.content >= content_limit) | (self.pressure >= limits.gas_pressure_mpa)
        return over | (self.event == 1) | (self.censored == 1)

    def danger_from(self, level: Field) -> Array:
        """The highest that each one's danger may begin, in metres downward; -inf if anywhere."""
        reach = np.where(self.event == 1, EVENT_REACH_M, REACH_M)
        return np.fmax(self.downward(level) - reach, -np.inf)

    def downward(self, level: Field) -> Array:
        """The depth, or the elevation with its sign turned, at its shallowest.

        Where only the other of depth and elevation is stated, the two add up to the surface's
        elevation, which is known from the mine's rows that state both.
        """
        downward, surfaces = self.values(level) * level.side, self.depth + self.elevation
        mines, known = np.array(self.mines), ~np.isnan(surfaces)
        for mine in np.unique(mines[known]):
            rows, own = (mines == mine) & np.isnan(downward), surfaces[(mines == mine) & known]
            if level is DEPTH:
                downward[rows] = own.min() - self.elevation[rows]
            else:
                downward[rows] = self.depth[rows] - own.max()
        return downward
