"""A worksheet's data rows as XML (ECMA-376, 18.3.1).

A workbook library makes an object for every cell, which costs five times all the rest of a
prediction. Here each distinct value of a column is written once, and the rows are joined.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from html import escape
from itertools import repeat

from firedamp.tables.read.sheets import Cell, column_letter
from firedamp_models.arrays import chunks

LONGEST_TEXT = 32_767
EXACT_DIGITS = 15  # that Excel keeps of a number
_EPOCH, _FIRST_DAY = datetime(1899, 12, 30), datetime(1900, 3, 1)
# What XML cannot hold is written as _xHHHH_, and so that spelling is itself escaped.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")


def cell_xml(cell: Cell, style: str, time_styles: Mapping[type, str]) -> str:
    """What follows a cell's address. `style` is an attribute, or empty. Text is never a formula."""
    kind = type(cell)
    if cell is None or cell == "" or cell != cell:
        return f'"{style}/>'
    if kind is bool:
        return f'"{style} t="b"><v>{cell:d}</v></c>'
    if (kind is float and math.isfinite(cell)) or (kind is int and abs(cell) < 10**EXACT_DIGITS):
        return f'"{style}><v>{cell!r}</v></c>'
    if kind in time_styles and (days := _days(cell)) is not None:
        return f'"{time_styles[kind]}><v>{days!r}</v></c>'
    text = _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", escape(str(cell), quote=False))
    space = ' xml:space="preserve"' if text != text.strip() else ""
    return f'"{style} t="inlineStr"><is><t{space}>{text}</t></is></c>'


def rows_xml(columns: Sequence[list[str]]) -> Iterator[bytes]:
    """From row 2 on. Each cell is as `cell_xml` gave it."""
    count = len(columns[0])
    for rows in chunks(count, len(columns)):
        numbers = list(map(str, range(2, count + 2)[rows]))
        parts = [repeat('<row r="'), numbers, repeat('">')]
        for at, cells in enumerate(columns):
            parts += [repeat(f'<c r="{column_letter(at)}'), numbers, cells[rows]]
        yield "".join(map("".join, zip(*parts, repeat("</row>"), strict=False))).encode()


def _days(cell: date | time | timedelta) -> float | None:
    """None for a date before Excel's calendar is sound."""
    if isinstance(cell, time):
        cell = datetime.combine(_EPOCH, cell, tzinfo=None) - _EPOCH
    if isinstance(cell, date):
        moment = cell if isinstance(cell, datetime) else datetime.combine(cell, time())
        if (moment := moment.replace(tzinfo=None)) < _FIRST_DAY:
            return None
        cell = moment - _EPOCH
    return cell / timedelta(days=1)
