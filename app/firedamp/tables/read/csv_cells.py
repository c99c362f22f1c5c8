"""Delimited text as columns of cells. Arrow splits it, and makes no Python string for a repeat."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from firedamp import input_limits
from firedamp.tables.read.encoded import Cells, plain_numbers
from firedamp.tables.read.sheets import check_size
from firedamp_models.arrays import Array, Indices
from firedamp_models.messages import FiredampError

LONGEST_QUOTED = 131_072  # bytes; any more, and a stray quotation mark has swallowed rows
MANY_ROWS = 10_000  # with fewer, Arrow's functions are not worth their import


def split(data: bytes, delimiter: str, usual_width: int) -> tuple[list[Cells], Indices | None]:
    """The columns of UTF-8 text and, if the rows differ in length, the length of each."""
    data = data if data.endswith((b"\n", b"\r")) else data + b"\n"
    feeds, returns, delimiters = (_count(data, each) for each in ("\n", "\r", delimiter))
    check_size(lines := max(feeds, returns), 1)
    if delimiters > input_limits.CELLS:
        raise FiredampError("too_many_cells", most=input_limits.CELLS)
    input_limits.check_columns(usual_width)
    is_plain = b'"' not in data and returns <= feeds and delimiters == lines * (usual_width - 1)
    if not is_plain:
        # Arrow gives a blank line this many cells, before they can be counted.
        usual_width = min(usual_width, input_limits.CELLS // lines)
        data, is_whole = _up_to_a_stray_quote(data, delimiter)
        if not is_whole:
            columns, _ = _rows_of_any_width(data + b"?\n", delimiter, usual_width)
            raise FiredampError("broken_csv", row=len(columns[0]))
    return _rows_of_any_width(data, delimiter, usual_width)


def _count(data: bytes, character: str) -> int:
    """Several times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(character)))


def _up_to_a_stray_quote(data: bytes, delimiter: str) -> tuple[bytes, bool]:
    """Without the spaces that start a cell, and whether that is all of the data. Arrow sees no
    quotation mark behind a space, and takes one that is never closed without complaint."""
    starts = (f"{before} ".encode() for before in (delimiter, "\n", "\r"))
    is_spaced = b" " in data and (data.startswith(b" ") or any(each in data for each in starts))
    marks = '" ' if is_spaced else '"'  # the scan is three times as fast for one
    in_a_cell, inside = rf"[^{delimiter}\r\n]", f'[^"]{{0,{LONGEST_QUOTED}}}+'
    # The repeated groups are atomic, as a possessive repeat goes wrong without that before 3.11.5.
    quoted = f'"{inside}(?>""{inside})*+"(?!{in_a_cell})'
    cells = f'(?:{quoted}|(?!"))(?>[^{marks}]++|(?<={in_a_cell})[{marks}]|{quoted})*+'
    runs, kept = re.finditer(f' *+(?:({cells})|")'.encode(), data), bytearray()
    for run in runs:
        if (text := run[1]) is None:
            return bytes(kept), False
        kept += text
    return bytes(kept), True


def _rows_of_any_width(
    data: bytes, delimiter: str, usual_width: int
) -> tuple[list[Cells], Indices | None]:
    """Arrow reads rows of one width. The others are padded, read apart, and put in their places."""
    import pyarrow as pa

    usual, others = _rows_of_width(data, delimiter, usual_width)
    if not others:
        return list(map(_cells, usual)), None
    lengths = np.full(len(usual[0]) + len(others), usual_width)
    lengths[[number - 1 for number, _, _ in others]] = [width for _, width, _ in others]
    input_limits.check_columns(widest := int(lengths.max()))
    check_size(len(lengths), widest)
    padded = "".join(f"{text}{delimiter * (widest - width)}\n" for _, width, text in others)
    # One more row, which is blank, pads the usual ones.
    rest, _ = _rows_of_width(f"{padded}\n".encode(), delimiter, widest)
    is_usual, columns = lengths == usual_width, []
    in_rest, in_usual = (~is_usual).cumsum() - 1, is_usual.cumsum() - 1 + len(rest[0])
    for own, other in zip(usual, rest, strict=False):
        joined = _cells(pa.concat_arrays([other, own]))
        columns.append(joined.take(np.where(is_usual, in_usual, in_rest)))
    for other in rest[usual_width:]:
        columns.append(_cells(other).take(np.where(is_usual, len(others), in_rest)))
    return columns, lengths


def _rows_of_width(
    data: bytes, delimiter: str, width: int
) -> tuple[list[Any], list[tuple[int, int, str]]]:
    """Their columns; and the number, width and text of every other row."""
    import pyarrow as pa  # here, so that a server that gets no upload never loads it
    from pyarrow import csv

    others, names = [], list(map(str, range(width)))

    def set_aside(row: Any) -> str:
        others.append((row.number, row.actual_columns, row.text))
        return "skip"

    # In Arrow's own memory, as its thread would abort an exiting process by freeing Python's.
    copy = pa.BufferOutputStream()
    copy.write(codecs.BOM_UTF8)  # Arrow drops one, which must not be the first cell's
    copy.write(data)
    table = csv.read_csv(
        pa.BufferReader(content := copy.getvalue()),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=content.size + 1),
        csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            check_utf8=False,
        ),
    )
    return [column.chunk(0) for column in table.columns], others


def _cells(texts: Any) -> Cells:
    if len(texts) < MANY_ROWS:
        return Cells.of(texts.to_pylist())
    import pyarrow.compute as pc

    if len(texts[:MANY_ROWS].unique()) < 0.8 * MANY_ROWS:
        return Cells(*_encoded(texts))
    # Finding the repeats among finely measured numbers costs more than reading them all.
    is_decimal = pc.match_substring_regex(texts, r"^-?\d{1,15}(\.\d+)?$")
    decimals, rest = texts.filter(is_decimal), texts.filter(pc.invert(is_decimal))
    others, numbers, of_others = _encoded(rest)
    rows = np.from_dlpack(is_decimal.cast("int8")) > 0  # `to_numpy` would import pandas
    entries = np.empty(len(texts), np.intp)
    entries[rows], entries[~rows] = np.arange(len(decimals)), len(decimals) + of_others
    numbers = np.concatenate([np.from_dlpack(decimals.cast("float64")), numbers])
    return Cells(_Dictionary(decimals, others), numbers, entries)


def _encoded(texts: Any) -> tuple[list[str], Array, Indices]:
    encoded = texts.dictionary_encode()
    dictionary = encoded.dictionary.to_pylist()
    return dictionary, plain_numbers(dictionary), np.from_dlpack(encoded.indices).astype(np.intp)


@dataclass
class _Dictionary(Sequence[str]):
    """Numbers stay in Arrow, as they need no Python strings unless they are written back."""

    decimals: Any
    others: list[str]

    def __len__(self) -> int:
        return len(self.decimals) + len(self.others)

    def __getitem__(self, at: Any) -> Any:
        other = at - len(self.decimals)
        return self.decimals[at].as_py() if other < 0 else self.others[other]

    def __iter__(self) -> Iterator[str]:
        return chain(self.decimals.to_pylist(), self.others)
