"""An answered table as CSV."""

import re

from firedamp.tables.read.sheets import Cell
from firedamp.tables.write.result_table import ResultTable

FORMULA_STARTS = frozenset("=+-@\t\r\n ＝＋－＠")
# Excel takes these for a number or for a gap mark, never for a formula.
_HARMLESS = re.compile(r"[-+]?[\d.,]+([eE][-+]?\d+)?\s*|[-\s]*|\s+[^-=+@\s].*", re.DOTALL)
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')


def to_csv(table: ResultTable, *, for_excel: bool) -> bytes:
    """Excel reads a file as UTF-8 only if it starts with a byte-order mark."""
    columns = ([_field(each.header), *each.as_texts(_field)] for each in table.columns)
    lines = map(",".join, zip(*columns, strict=True))
    return "\r\n".join([*lines, ""]).encode("utf-8-sig" if for_excel else "utf-8")


def _field(cell: Cell) -> str:
    """Quoted as `csv.writer` would, but once for each value: it takes four times as long."""
    text = as_text(cell)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def as_text(cell: Cell) -> str:
    if type(cell) is str:
        risky = cell[:1] in FORMULA_STARTS and not _HARMLESS.fullmatch(cell)
        return f"'{cell}" if risky else cell
    if type(cell) is float:
        return repr(cell).removesuffix(".0") if cell == cell else ""
    if type(cell) is bool:
        return "true" if cell else "false"
    return "" if cell is None else str(cell)
