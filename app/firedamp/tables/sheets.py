"""A file's bytes as sheets of raw cells."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeAlias

from firedamp import ceilings
from firedamp_models.messages import FiredampError

Cell: TypeAlias = Any  # text, a number, a truth value, a date or a time; "" when empty
Corner: TypeAlias = tuple[int, int]

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252"]
DELIMITERS = ",;\t|"
ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass
class Sheet:
    name: str
    rows: list[list[Cell]]  # from the sheet's first row and column, blank ones included
    merged: Sequence[tuple[Corner, Corner]] = field(default_factory=list)
    hidden: bool = False


def is_workbook(content: bytes) -> bool:
    return content.startswith((ZIP, OLE))


def read_sheets(content: bytes, name: str) -> list[Sheet]:
    """The content tells the format, as names often lie. A text file's sheet takes its `name`."""
    if len(content) > ceilings.BULK_BYTES:
        raise FiredampError("too_large", most=ceilings.BULK_BYTES)
    if is_workbook(content):
        from firedamp.tables.workbooks import read_workbook

        return read_workbook(content)
    return [Sheet(name, _split(_decode(content)))]


def check_size(rows: int, columns: int) -> None:
    if columns > ceilings.COLUMNS:
        raise FiredampError("too_many_columns", most=ceilings.COLUMNS)
    if rows > ceilings.SHEET_ROWS:
        raise FiredampError("too_many_rows", most=ceilings.SHEET_ROWS)
    if rows * columns > ceilings.CELLS:
        raise FiredampError("too_many_cells", most=ceilings.CELLS)


def column_letter(index: int) -> str:
    return (column_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _decode(content: bytes) -> str:
    import chardet

    found = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=ENCODINGS, no_match_encoding=None
    )
    try:
        return content.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        raise FiredampError("not_a_table") from error


def _split(text: str) -> list[list[Cell]]:
    if text[:4].lower() == "sep=" and text[4:5] in DELIMITERS:  # Excel's hint; it is not a row
        delimiter, text = text[4], text[5:].lstrip("\r\n")
    else:
        delimiter = max(DELIMITERS, key=lambda candidate: _regularity(text[:50_000], candidate))
    check_size(max(text.count("\n"), text.count("\r")), 1)
    if text.count(delimiter) > ceilings.CELLS:
        raise FiredampError("too_many_cells", most=ceilings.CELLS)
    rows: list[list[Cell]] = []
    try:
        rows.extend(_records(text, delimiter, strict=True))  # else a stray quote swallows rows
    except csv.Error as error:
        raise FiredampError("broken_csv", row=len(rows) + 1, cause=str(error)) from error
    check_size(len(rows), max(map(len, rows), default=0))
    return rows


def _records(text: str, delimiter: str, strict: bool) -> Iterable[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _regularity(head: str, delimiter: str) -> tuple[int, int]:
    """How many lines split alike. Titles defeat `csv.Sniffer`, and decimal commas split data rows
    but not the header, so the true delimiter is the one that the most lines agree on."""
    widths = Counter(map(len, islice(_records(head, delimiter, strict=False), 200)))
    return max(((lines, width) for width, lines in widths.items() if width > 1), default=(0, 0))
