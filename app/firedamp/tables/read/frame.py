"""Ledgers as DataFrames."""

import warnings
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from firedamp.tables.read.inspection import ColumnReader, first_few
from firedamp.tables.read.layout import EXTRA_CELLS
from firedamp.tables.read.ledger import Ledger
from firedamp.tables.read.options import ReadingOptions
from firedamp_models.arrays import Array
from firedamp_models.domain.fields import field_named


def read_table(
    path: str | PathLike[str],
    *,
    sheet: str | None = None,
    rename: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    ignore: Sequence[str] = (),
    positive: Sequence[str] = (),
    encoding: str | None = None,
) -> pd.DataFrame:
    """A csv, tsv, xls, xlsx or ods ledger under Firedamp's field names and in its units.

    Bad cells become NaN; a warning names them, and `attrs["bad_cells"]` lists them all. An
    ambiguous file raises a `ValueError` that names the cause. The keywords are the options of
    `firedamp inspect`.
    """
    options = ReadingOptions(sheet, rename or {}, units or {}, ignore, positive, encoding)
    ledger = Ledger.from_path(Path(path), options)
    columns = [c for c in (*ledger.in_use, *ledger.earlier.columns) if c.name != EXTRA_CELLS]
    reader, overlong = ColumnReader(ledger), ledger.overlong()
    frame = pd.DataFrame(
        {name: _values(reader, name) for name in dict.fromkeys(c.name for c in columns)},
        index=pd.RangeIndex(ledger.rows),
        copy=False,
    )
    if overlong:
        frame.loc[list(overlong)] = np.nan
    frame.attrs["bad_cells"] = bad = [fault.text() for fault in (*reader.bad, *overlong.values())]
    if bad:
        warnings.warn("\n".join(map(str, ["Read as gaps:", *first_few(bad)])), stacklevel=2)
    return frame


def _values(reader: ColumnReader, name: str) -> Array | pd.Categorical:
    if (column := reader.columns(name)[0]).is_category:
        # Categorical, or seams 8 and 13 would later pass for numbers.
        return pd.Categorical(column.value_levels).take(column.cells.codes)
    return reader.numbers(name, field_named(name))
