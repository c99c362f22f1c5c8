"""Totals that only say again what the rows above them say."""

import numpy as np

from firedamp.tables.read.encoded import plain_numbers
from firedamp.tables.read.layout import Layout, NonDataRow, Reason
from firedamp_models.domain.wording import is_gap, plain

ROUNDING = 0.005


def only_sums_up(row: NonDataRow, layout: Layout) -> bool:
    """Whether each number is a sum of the last rows above it, or lies among their values."""
    if row.reason is not Reason.TOTAL:
        return False
    numbers, above = plain_numbers(row.cells), int(np.searchsorted(layout.lines, row.line))
    texts = {
        plain(cell) for cell, number in zip(row.cells, numbers, strict=True) if number != number
    }
    if len([text for text in texts if not is_gap(text)]) > 1:  # more than its label
        return False
    for at in np.flatnonzero(~np.isnan(numbers)).tolist():
        values = layout.columns[at].numbers[:above]
        values = values[~np.isnan(values)]
        among = len(values) and values.min() <= numbers[at] <= values.max()
        if not (among or np.isclose(values[::-1].cumsum(), numbers[at], rtol=ROUNDING).any()):
            return False
    return True
