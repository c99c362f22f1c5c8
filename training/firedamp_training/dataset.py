"""A table as the learners take it: factors, a matrix, a target and the groups of rows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from firedamp_models.arrays import Array, Indices, Mask
from firedamp_models.domain.fields import EAST, LARGEST, NORTH, field_named
from firedamp_models.domain.levels import level_name, spellings
from firedamp_models.domain.readings import Values
from firedamp_models.domain.roles import role_of
from firedamp_models.inference.factors import Factor, Factors
from firedamp_models.inference.seams import mine_and_seam
from firedamp_models.messages import FiredampError
from firedamp_training.sites import sites_of

FEWEST_ROWS = 4
MOST_FACTORS = 100
MOST_LEVELS = 255  # rarer levels count as unseen
SHOWN_DIGITS = 4


@dataclass(frozen=True, eq=False)
class Dataset:
    factors: Factors
    x: Array
    y: Array
    groups: Indices  # numbered from 0; rows of one group are never held out apart
    names: tuple[str, ...]

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        auxiliary: pd.DataFrame | None = None,
    ) -> Self:
        """Columns that hold no value are left out. `auxiliary` rows add their mines and seams."""
        columns = {str(name): _column(frame[name]) for name in frame if frame[name].notna().any()}
        if not columns:
            raise FiredampError("no_usable_factor")
        if len(columns) > MOST_FACTORS:
            raise FiredampError("too_many_factors", count=len(columns), most=MOST_FACTORS)
        each = [_describe(name, column) for name, column in columns.items()]
        if auxiliary is not None:
            for j in mine_and_seam(each):
                each[j] = _with_levels_of(each[j], auxiliary[each[j].name])
        located = [f for f in each if f.name in (EAST.name, NORTH.name) and not f.levels]
        if len(located) == 2:
            each = [replace(f, is_coordinate=f in located) for f in each]
        factors = Factors(tuple(each))
        x, target = factors.encode(columns, len(frame)), np.asarray(y, dtype=float)
        joined = _merged_groups(x, target, groups, sites_of(x[:, factors.coordinates]))
        return cls(factors, x, target, joined, tuple(map(str, frame.index)))

    def __len__(self) -> int:
        return len(self.y)

    @property
    def gaps(self) -> Mask:
        return np.isnan(self.x)

    def take(self, rows: Indices) -> Self:
        """These rows, with the factors and their codes unchanged."""
        groups = np.unique(self.groups[rows], return_inverse=True)[1]
        names = tuple(self.names[row] for row in rows)
        return replace(self, x=self.x[rows], y=self.y[rows], groups=groups, names=names)

    def without_spatial_term(self) -> Self:
        plain = tuple(replace(factor, is_coordinate=False) for factor in self.factors.each)
        return replace(self, factors=Factors(plain))

    def shuffled(self, rng: Generator) -> Indices:
        """Row numbers in random order, with each group's rows side by side."""
        return np.argsort(rng.permutation(self.groups.max() + 1)[self.groups], kind="stable")


def require_rows(rows: int, fewest: int) -> None:
    if rows < fewest:
        raise FiredampError("too_few_rows", rows=rows, fewest=fewest)


def sample_rows(count: int, rows: int, rng: Generator) -> Indices:
    return np.sort(rng.permutation(rows)[:count])


def assign_folds(groups: Indices, folds: int, rng: Generator) -> Indices:
    """A fold for each row, assigned by group; by row where all rows are one group."""
    names, members = np.unique(groups, return_inverse=True)
    if len(names) == 1:
        return rng.permutation(len(groups)) % folds
    return rng.permutation(len(names))[members] % folds


def encode(factors: Factors, frame: pd.DataFrame) -> Array:
    """New rows in a fitted model's coding."""
    frame = frame.rename(columns=str)
    columns = {
        factor.name: (_levels if factor.levels else _numbers)(frame[factor.name])
        for factor in factors.each
    }
    return factors.encode(columns, len(frame))


def _with_levels_of(factor: Factor, series: pd.Series) -> Factor:
    others = _describe(factor.name, _levels(series)).levels
    new = [level for level in others if factor.code_of(level) == factor.high]
    levels = (*factor.levels, *new)[:MOST_LEVELS]
    return replace(factor, levels=levels, high=float(len(levels)))


def _column(series: pd.Series) -> Values:
    numeric = pd.api.types.is_numeric_dtype(series) or (
        series.dtype == object and pd.to_numeric(series.dropna(), errors="coerce").notna().all()
    )
    return _numbers(series) if numeric else _levels(series)


def _numbers(series: pd.Series) -> Array:
    values = pd.to_numeric(series).to_numpy(dtype=float, na_value=np.nan)
    if (np.abs(values) > LARGEST).any():
        raise FiredampError("infinite_value", column=str(series.name))
    return values


def _levels(series: pd.Series) -> list[str | None]:
    cells = zip(series.tolist(), series.isna().tolist(), strict=True)
    return [None if gap else level_name(value) or None for value, gap in cells]


def _describe(name: str, column: Values) -> Factor:
    if not isinstance(column, np.ndarray):
        names = (None if name is None else str(name) for name in column)
        levels = tuple(level[0] for level in spellings(names, role_of(name)))[:MOST_LEVELS]
        return Factor(name, 0.0, float(len(levels)), 0.0, 0, 0, levels)
    field, values = field_named(name), column[~np.isnan(column)]
    magnitude = int(np.floor(np.log10(values.std() or 1.0)))
    decimals = max(1, SHOWN_DIGITS - 1 - magnitude) if field.kind == "number" else 0
    typical = float(np.quantile(values, 0.5, method="lower"))
    low, high = float(values.min()), float(values.max())
    return Factor(name, low, high, typical, int(field.side), min(decimals, 200), ())


def _merged_groups(x: Array, y: Array, groups: ArrayLike | None, sites: Indices) -> Indices:
    """Join rows of one group or site, and duplicates, so that none leaks across folds."""
    rows = np.arange(len(y))
    labellings = [_duplicate_ids(x, y), sites]
    if groups is not None:
        labels = pd.factorize(np.asarray(groups, dtype=object).ravel())[0]
        if len(labels) != len(y):
            raise ValueError(f"groups has {len(labels)} entries for {len(y)} rows")
        labellings.append(np.where(labels < 0, len(y) + rows, labels))
    firsts = [pd.Series(rows).groupby(labels).transform("first") for labels in labellings]
    ends = (np.tile(rows, len(firsts)), np.concatenate(firsts))
    links = coo_array((np.ones(len(ends[0])), ends), shape=(len(y), len(y)))
    count, joined = connected_components(links, directed=False)
    return joined.astype(np.intp) if count > 1 else rows


def _duplicate_ids(x: Array, y: Array) -> Indices:
    """Equal numbers for rows that are one record entered more than once."""
    table = pd.DataFrame(x).assign(target=y)
    by_factors = table.groupby(list(range(x.shape[1])), dropna=False)
    # With a few coarse factors, different places agree by chance, and then targets conflict too.
    if (by_factors["target"].transform("nunique") > 1).mean() > 0.5 and table.nunique().max() <= 10:
        return np.arange(len(y))
    return table.groupby(list(table), dropna=False).ngroup().to_numpy()
