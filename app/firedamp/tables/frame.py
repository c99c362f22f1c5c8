"""Ledgers as DataFrames."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from firedamp.tables.layout import EXTRA_CELLS
from firedamp.tables.ledger import Choices, Ledger
from firedamp.tables.survey import Survey, first_few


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
    choices = Choices(sheet, rename or {}, units or {}, ignore, positive, encoding)
    ledger = Ledger.from_path(Path(path), choices)
    columns = [c for c in (*ledger.in_use, *ledger.earlier.columns) if c.name != EXTRA_CELLS]
    survey, names = Survey(ledger), list(dict.fromkeys(c.name for c in columns))
    for name in names:
        survey.read(name)
    overlong = ledger.overlong()
    frame = as_frame(survey, names)
    frame.loc[list(overlong)] = np.nan
    frame.attrs["bad_cells"] = bad = [fault.text() for fault in (*survey.bad, *overlong.values())]
    if bad:
        warnings.warn("\n".join(map(str, ["Read as gaps:", *first_few(bad)])), stacklevel=2)
    return frame


def as_frame(survey: Survey, names: Iterable[str]) -> pd.DataFrame:
    columns = {name: survey.values[name] for name in names}
    return pd.DataFrame(
        {
            # Categorical, or seams 8 and 13 would later pass for numbers.
            name: column if isinstance(column, np.ndarray) else pd.Categorical(column)
            for name, column in columns.items()
        },
        index=pd.RangeIndex(survey.ledger.rows),
    )
