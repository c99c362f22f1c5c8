"""A model's inputs, and the matrix they become: one column a factor, NaN for a gap."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from firedamp_models.arrays import Array, Indices, Mask
from firedamp_models.domain.fields import Field, field_named
from firedamp_models.domain.levels import level_key, level_name, renamed
from firedamp_models.domain.readings import Aliases, Values, constant_columns
from firedamp_models.domain.roles import Role, role_of


@dataclass(frozen=True)
class Factor:
    """A category is coded by its place in `levels`; `high`, one past them, means unseen."""

    name: str
    low: float
    high: float
    typical: float
    side: int
    decimals: int
    levels: tuple[str, ...]
    is_coordinate: bool = False  # of the spatial term, and so never clipped

    @cached_property
    def field(self) -> Field:
        """A plain number, if a mine's own column has since become a field of another kind."""
        known = field_named(self.name)
        return known if (known.kind == "number") == bool(self.decimals) else Field(self.name)

    @cached_property
    def role(self) -> Role | None:
        return role_of(self.name)

    @cached_property
    def _codes(self) -> dict[str, float]:
        """A model may hold two spellings of one name as two levels, and then each is its own."""
        coded = list(enumerate(self.levels))
        alike = {level_key(level, self.role): float(code) for code, level in reversed(coded)}
        return {"": np.nan} | alike | {level.casefold(): code for code, level in coded}

    def code_of(self, value: object) -> float:
        name = "" if value is None else level_name(value).casefold()
        return self._codes.get(
            name if name in self._codes else level_key(name, self.role), self.high
        )

    def _code_by_alias(self, value: object, same: Sequence[tuple[str, str]]) -> float:
        """Unseen too if the model has two of the place's names, as either may be meant."""
        places = (renamed(name, self.role, same) for name in (level_name(value), *self.levels))
        own, *known = (level_key(name, self.role) for name in places)
        return known.index(own) if known.count(own) == 1 else self.high

    def encode(self, column: Values, aliases: Aliases | None = None) -> Values:
        if not self.levels:
            return column
        codes = {value: self.code_of(value) for value in set(column)}
        if aliases and (same := aliases.get(self.role)):
            unseen = [value for value, code in codes.items() if code == self.high]
            codes |= {value: self._code_by_alias(value, same) for value in unseen}
        return [codes[value] for value in column]

    def decode(self, value: float) -> float | str | None:
        if self.levels:
            return self.levels[int(value)] if value < self.high else None
        if self.decimals:
            return value
        return bool(value) if self.field.kind == "flag" else int(value)


@dataclass(frozen=True, eq=False)
class Factors:
    each: tuple[Factor, ...]

    def __len__(self) -> int:
        return len(self.each)

    def _vector(self, attribute: str) -> Array:
        return np.array([getattr(factor, attribute) for factor in self.each], dtype=float)

    @cached_property
    def names(self) -> list[str]:
        return [factor.name for factor in self.each]

    @cached_property
    def low(self) -> Array:
        return self._vector("low")

    @cached_property
    def high(self) -> Array:
        return self._vector("high")

    @cached_property
    def typical(self) -> Array:
        return self._vector("typical")

    @cached_property
    def side(self) -> Array:
        return self._vector("side")

    @cached_property
    def span(self) -> Array:
        return np.where(self.high > self.low, self.high - self.low, 1.0)

    @cached_property
    def is_category(self) -> Mask:
        return np.array([bool(factor.levels) for factor in self.each])

    @cached_property
    def varies(self) -> Mask:
        """All but constants, and categories with one level."""
        return self.high > self.low + self.is_category

    @cached_property
    def categories(self) -> Indices:
        return np.flatnonzero(self.is_category)

    @cached_property
    def numbers(self) -> Indices:
        return np.flatnonzero(~self.is_category)

    @cached_property
    def coordinates(self) -> Indices:
        return np.flatnonzero([factor.is_coordinate for factor in self.each])

    @cached_property
    def _edges(self) -> tuple[Array, Array]:
        unbounded = np.where(self._vector("is_coordinate"), np.inf, 0.0)
        return (self.low - unbounded)[None], (self.high + unbounded)[None]

    @cached_property
    def unseen(self) -> Array:
        return np.where(self.is_category, self.high, np.nan)

    @cached_property
    def _steps(self) -> Array:
        return 10.0 ** self._vector("decimals")

    def encode(
        self, columns: Mapping[str, Values], rows: int, aliases: Aliases | None = None
    ) -> Array:
        absent = constant_columns(rows)[0]
        coded = [
            f.encode(columns[f.name], aliases) if f.name in columns else absent for f in self.each
        ]
        return np.array(coded, float).T  # in columns, as NumPy is slow along short rows

    def codes(self, x: Array) -> Indices:
        """The categories' columns, with a gap counted as unseen."""
        return np.fmin(x[:, self.categories], self.high[self.categories]).astype(np.intp)

    def clip(self, x: Array) -> Array:
        """Clip each value to its training range."""
        return np.minimum(np.maximum(x, self._edges[0]), self._edges[1])

    def rounded(self, x: Array) -> Array:
        """Round invented values to digits worth showing, inside the training range."""
        return self.clip(np.rint(x * self._steps) / self._steps)

    def along_axis(self, x: Array) -> Array:
        """Lay the factors end to end, factor j on [2j, 2j + 1], for one lookup to serve all."""
        low, span, starts = self._axis
        return (x - low) / span + starts

    @cached_property
    def _axis(self) -> tuple[Array, Array, Array]:
        """Shaped as one row, which spares NumPy broadcasting them for a single request."""
        return self.low[None], self.span[None], np.arange(0.0, 2 * len(self), 2)[None]
