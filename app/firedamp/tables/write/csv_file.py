"""An answered table as CSV."""

import csv
import io
import re

from firedamp.tables.read.sheets import Cell
from firedamp.tables.write.result_table import ResultTable

FORMULA_STARTS = frozenset("=+-@\t\r\n ＝＋－＠")
# Excel takes these for a number or for a gap mark, never for a formula.
_HARMLESS = re.compile(r"[-+]?[\d.,]+([eE][-+]?\d+)?\s*|[-\s]*|\s+[^-=+@\s].*", re.DOTALL)


def to_csv(table: ResultTable, *, for_excel: bool) -> bytes:
    """Excel reads a file as UTF-8 only if it starts with a byte-order mark."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(as_text(column.header) for column in table.columns)
    writer.writerows(zip(*(column.as_texts(as_text) for column in table.columns), strict=True))
    return text.getvalue().encode("utf-8-sig" if for_excel else "utf-8")


def as_text(cell: Cell) -> str:
    if type(cell) is str:
        risky = cell[:1] in FORMULA_STARTS and not _HARMLESS.fullmatch(cell)
        return f"'{cell}" if risky else cell
    if type(cell) is float:
        return repr(cell).removesuffix(".0") if cell == cell else ""
    if type(cell) is bool:
        return "true" if cell else "false"
    return "" if cell is None else str(cell)
