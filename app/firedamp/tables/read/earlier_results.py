"""A result file that comes round again. Its results are stale, and its fills are gaps.

`imputed` names what a row lacked. `fills` records the values that `impute` wrote in their place,
so that a measurement typed over one can be told from it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal as Digits
from functools import cache

from firedamp.results import names as results
from firedamp.results.columns import SEPARATOR
from firedamp.results.names import FILLS, IMPUTED, UNREAD_CELLS
from firedamp.tables.read.cells import looks_numeric
from firedamp.tables.read.column import Column, unescaped
from firedamp.tables.read.sheets import Cell
from firedamp_models.domain.fields import CONTENT, PRESSURE, field_named
from firedamp_models.domain.headers import recognise
from firedamp_models.domain.roles import role_of
from firedamp_models.domain.units import folded
from firedamp_models.domain.wording import NOTHING, is_gap, plain
from firedamp_models.messages import LANGUAGES, FiredampError, Message

UNKNOWN_FILL = "?"
EARLIER_FILL = "earlier_fill"
_SHEET = re.compile(
    "(?:^|; )(?:{})([^;]+)".format(
        "|".join(Message("unread_sheet", sheet="").text(language) for language in LANGUAGES)
    )
)


class EarlierResults:
    def __init__(self, columns: Sequence[Column]) -> None:
        """Marks the earlier fills in `columns`."""
        by_header = {results.column_name(column.header): column for column in columns}
        predicted = by_header.keys() >= results.CLOSING_COLUMNS or any(
            results.is_outcome_column(name, column.typed) for name, column in by_header.items()
        )
        self.columns = [
            column
            for column in columns
            if (name := results.column_name(column.header)) in (IMPUTED, FILLS)
            or (predicted and results.is_result_column(name))
        ]
        # By row and name: the fills that are still in the table, to be handed on.
        self.fills: dict[int, dict[str, str]] = defaultdict(dict)
        self._data = [column for column in columns if column not in self.columns]
        self._named = cache(self._columns_named)
        for column in self.columns:
            if (
                recognise(column.name) and column.name != column.header
            ):  # an estimate is no measurement under any name
                raise FiredampError("renamed_result", header=column.header)
        self._predicted, self._by_header = predicted, by_header
        # The sheets that stood in the way did not come along, and must not be forgotten.
        quotes = by_header[UNREAD_CELLS].typed if predicted and UNREAD_CELLS in by_header else ()
        self.unread_sheets = sorted({s for cell in set(quotes) for s in _SHEET.findall(str(cell))})
        if IMPUTED in by_header or FILLS in by_header:
            self._mark_fills(len(columns[0].typed))

    def _cells(self, name: str, rows: int) -> list[str]:
        column = self._by_header.get(name)
        return [str(unescaped(cell)).strip() for cell in column.typed] if column else [""] * rows

    def _mark_fills(self, rows: int) -> None:
        # Only `impute` writes values. `predict` says in its warnings if it handed any on.
        says_if_filled = {"warnings", "reasons"} <= self._by_header.keys()
        has_names = IMPUTED in self._by_header
        listed = cache(lambda text: list(self._listed(text)))
        marks = defaultdict[Column, dict[int, bool]](dict)
        cells = (self._cells(name, rows) for name in (IMPUTED, FILLS, "warnings"))
        for row, (imputed, fills, warnings) in enumerate(zip(*cells, strict=True)):
            pairs = (fill.partition("=") for fill in fills.split(SEPARATOR) if "=" in fill)
            record = {results.field_name(name.strip()): value.strip() for name, _, value in pairs}
            if not says_if_filled or (not record and results.warns_of(EARLIER_FILL, warnings)):
                recorded = {column for name in record for column in self._named(name)}
                for name in listed(imputed):
                    if not recorded.intersection(self._named(name)):
                        record.setdefault(results.field_name(name), UNKNOWN_FILL)
            for name, fill in record.items():
                if not (columns := self._named(name)):
                    self.fills[row][name] = fill  # its column may go by another name this time
                for column in columns:
                    surely = _is_fill(column, row, fill)
                    # Removing a name from `imputed` says that its cell has been measured.
                    still_named = any(column in self._named(other) for other in listed(imputed))
                    if surely or (surely is not None and (still_named or not has_names)):
                        marks[column][row], self.fills[row][name] = surely, fill
        for column, rows_filled in marks.items():
            column.fills = rows_filled

    def _listed(self, text: str) -> Iterator[str]:
        """The names in an `imputed` cell, however a person has separated them."""
        for part in filter(None, map(str.strip, re.split("[;；\n]", text))):
            names = [part] if self._is_name(part) else re.findall(r"[^\s,，、/|+&]+", part)
            for name in names:
                if self._is_name(name) or self._predicted:
                    yield name
                elif not is_gap(word := plain(name)) and word not in (*NOTHING, "and", "和"):
                    yield from (PRESSURE.name, CONTENT.name)  # it might mean either

    def _is_name(self, text: str) -> bool:
        return bool(self._named(text) or recognise(text))

    def _columns_named(self, name: str) -> list[Column]:
        key, heading = folded(name), recognise(name)
        return [
            column
            for column in self._data
            if key in (folded(column.name), folded(column.header))
            or (heading and heading.field is column.field)
            or (column.role and column.role is role_of(name))
        ]


def _is_fill(column: Column, row: int, fill: str) -> bool | None:
    """True if the cell is the fill, False if it may be, and None if it is not."""
    cell: Cell = column.typed[row]
    if is_gap(text := plain(cell).removeprefix("≈")):
        return None
    if fill == UNKNOWN_FILL:
        return False
    if text == plain(fill):
        return True
    if not (looks_numeric(text) and looks_numeric(fill)):
        return None
    try:
        unit = column.unit_for(field_named(column.name))
        written, filled = Digits(text.replace(",", ".")), float(fill)
    except (FiredampError, ArithmeticError, ValueError):
        return False
    apart = abs(float(written) * unit.scale + unit.offset - filled)
    if apart <= 1e-9 * max(1.0, abs(filled)):
        return True
    last_digit = 10.0 ** int(written.as_tuple().exponent) * unit.scale
    return False if apart <= last_digit / 2 + 1e-12 else None  # Excel saves the digits it shows
