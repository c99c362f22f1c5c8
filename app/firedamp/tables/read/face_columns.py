"""What a face's ledger says by the layout of its columns."""

from collections import defaultdict

import numpy as np

from firedamp.tables.read.column import Column
from firedamp.tables.read.parsed_ledger import ParsedLedger
from firedamp_models.arrays import Array, Mask
from firedamp_models.domain.fields import FACE_INDICES, HOLE_DEPTH, HOLES, Field
from firedamp_models.domain.headers import depth_in, hole_in, recognise
from firedamp_models.messages import FiredampError


def read_layout(parsed: ParsedLedger) -> None:
    """With a column for each depth, a hole is as deep as each index was read. With a column for
    each hole, a test has as many holes as each index was read in."""
    by_index = defaultdict[Field, list[tuple[str, Mask]]](list)
    for column in parsed.read:
        if column.field and column.field in FACE_INDICES:
            values = column.numbers(column.field, ranges_suffice=True).values
            by_index[column.field].append((column.header, column.field.is_real(values)))
    if not by_index:
        _refuse_a_row_for_each_index(parsed.ledger.in_use)
    depths, counts = list[Array](), list[Array]()
    for columns in by_index.values():
        by_depth = [np.where(read, at, np.nan) for name, read in columns if (at := depth_in(name))]
        depths += [np.fmax.reduce(by_depth)] if by_depth else []
        by_hole: dict[str | None, Mask] = {}
        for name, read in columns:
            by_hole[hole_in(name)] = read | by_hole.get(hole_in(name), False)
        count = np.sum([read for hole, read in by_hole.items() if hole], axis=0)
        counts += [np.where(count > 0, count, np.nan)] if set(by_hole) != {None} else []
    for field, found in ((HOLE_DEPTH, depths), (HOLES, counts)):
        if found:
            parsed.readings.add(field, least := np.fmin.reduce(found), least)


def _refuse_a_row_for_each_index(columns: list[Column]) -> None:
    for column in columns:
        headings = [recognise(str(cell), at_face=True) for cell in column.sample[:20]]
        if headings and all(each and each.field in FACE_INDICES for each in headings):
            raise FiredampError("index_per_row", header=column.header)
