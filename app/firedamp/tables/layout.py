"""Finding the table in a sheet: its headers, and the rows that are data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from firedamp.tables.cells import is_gap, looks_numeric, plain
from firedamp.tables.headers import QUALIFIER, recognise, written_unit
from firedamp.tables.sheets import Cell, Sheet
from firedamp.tables.units import folded, is_unit

HEAD_ROWS = 40
_SQL_TYPE = re.compile(
    r"(n?(var)?char|decimal|numeric|(big|small)?int(eger)?|float|double|real|text|string|number"
    r"|bool(ean)?|date(time)?)(\(\d+(,\d+)?\))?"
)
_TOTAL = re.compile(
    r"(合 ?计|总 ?计|小 ?计|共计|汇总|平 ?均值?|均值|最[大小]值|标准差"
    r"|(grand |sub)?totals?|sum|average|avg|mean|max(imum)?|min(imum)?) ?(\(.*\))?:?"
)
_REMARK = re.compile(
    r"(制表|填表|审核|审批|批准|复核|校核|负责|记录|测定|签字|签名|技术负责|总工(程师)?)人?(:| |$)"
    r"|(备注|注|说明|日期|填表日期|数据来源|notes?|source|date|signature|signed)\d? ?:"
    r"|(prepared|checked|approved|reviewed|signed|exported|generated) (by|on|at)|# "
)
_RULE = re.compile(r"[-=_*+ ]{3,}")


@dataclass
class Layout:
    sheet: str
    headers: list[str]
    indices: list[int]  # of the columns in the sheet
    columns: list[Sequence[Cell]]
    lines: list[int]  # each data row's number in the sheet
    skipped: list[int]  # numbers of the rows below the header that are not data
    overlong: list[int]  # data rows with more cells than the header, so perhaps shifted


def find_layout(sheet: Sheet, expected: set[str]) -> Layout | None:
    """`expected` holds folded headers that count as known beside the catalogue's."""
    _spread_merged(sheet)
    filled = [(line, row) for line, row in enumerate(sheet.rows, 1) if _first_cell(row) != ""]
    head = [[_text(cell) for cell in row] for _, row in filled[:HEAD_ROWS]]
    wordy = [at for at, (_, row) in enumerate(filled[:HEAD_ROWS]) if _is_wordy(row)]

    def promise(at: int) -> tuple[int, int]:
        names = set(head[at]) - {""}
        known = sum(bool(recognise(name)) or folded(name) in expected for name in names)
        # A title, or a label and its value, is no header for a wide table.
        wide = 2 * len(names) > max(len(set(row) - {""}) for row in head) or known > 1
        return known * wide, len(names)

    candidates = [at for at in wordy if not _is_types(head[at]) and not _is_units(head[at])]
    if not candidates:
        return None
    top = max(candidates, key=promise)
    headers, first = _headers(head, top, wordy)
    if not promise(top)[0] and _data_lies_above(filled, top):
        return None

    data, skipped = [], []
    repeated = [row for _, row in filled[top:first]]
    for line, row in filled[first:]:
        if row in repeated or _is_aside(row):
            skipped.append(line)
        else:
            data.append((line, row))
    return _as_columns(sheet.name, headers, data, skipped)


def _as_columns(
    sheet: str, headers: list[str], data: list[tuple[int, list[Cell]]], skipped: list[int]
) -> Layout:
    rows = [row for _, row in data]
    usual = max([len(headers), *(size for size, _ in Counter(map(len, rows)).most_common(1))])
    overlong = [
        at
        for at, row in enumerate(rows)
        if len(row) > len(headers) and (len(row) > usual or any(map(_text, row[len(headers) :])))
    ]
    everything = zip_longest(headers, *rows, fillvalue="")
    kept = [(at, cells) for at, cells in enumerate(everything) if _first_cell(cells) != ""]
    return Layout(
        sheet,
        [cells[0] for _, cells in kept],
        [at for at, _ in kept],
        [cells[1:] for _, cells in kept],
        [line for line, _ in data],
        skipped,
        overlong,
    )


def _spread_merged(sheet: Sheet) -> None:
    """A merged cell speaks for each row it covers. Sideways it does so only as a heading."""
    for (top, left), (bottom, right) in sheet.merged:
        if top < len(sheet.rows) and left < len(first := sheet.rows[top]):
            last = right if top < HEAD_ROWS and _is_wordy(first) else left
            for row in sheet.rows[top : bottom + 1]:
                row[left : last + 1] = [first[left]] * len(row[left : last + 1])


def _text(cell: Cell) -> str:
    return cell.strip().removeprefix("\ufeff") if isinstance(cell, str) else plain(cell)


def _first_cell(row: Sequence[Cell]) -> Cell:
    for cell in row:
        if not isinstance(cell, str) or cell.strip():
            return cell
    return ""


def _is_wordy(row: list[Cell]) -> bool:
    """Headers hold no numbers, or one or two among names that are known."""
    numbers = sum(map(looks_numeric, row))
    return not numbers or numbers < sum(_names_number(_text(cell)) for cell in row)


def _names_number(text: str) -> bool:
    """Names of yes-or-no fields, such as 突出 and 喷孔, are also written as their values."""
    heading = recognise(text)
    return heading is not None and heading.field.kind == "number"


def _is_types(row: list[str]) -> bool:
    types = sum(bool(_SQL_TYPE.fullmatch(folded(text))) for text in row)
    return types >= max(2, sum(map(bool, row)) - 1) and len(set(row) - {""}) <= types + 1


def _is_units(row: list[str]) -> bool:
    stated = [text for text in row if not is_gap(plain(text))]
    units = sum(is_unit(text) and not recognise(text) for text in stated)
    return units > 0 and 2 * units >= len(stated)


def _data_lies_above(filled: list[tuple[int, list[Cell]]], top: int) -> bool:
    """Then the wordy row is a footer, and the table has no header."""
    return any(sum(map(looks_numeric, row)) > 2 for _, row in filled[:top])


def _headers(head: list[list[str]], top: int, wordy: list[int]) -> tuple[list[str], int]:
    """The columns' names, and the index of the first row after all heading rows."""
    headers, below = head[top], top + 1
    if below in wordy and not _is_units(head[below]) and _is_subheader(headers, head[below]):
        headers, below = _stacked(headers, head[below], upper_leads=True), below + 1
    elif top - 1 in wordy and not _is_types(head[top - 1]):
        headers = _stacked(head[top - 1], headers, upper_leads=False)
    while below in wordy:
        if _is_units(head[below]) or _has_field_unit(headers, head[below]):
            pairs = zip_longest(headers, head[below], fillvalue="")
            headers = [_with_unit(header, unit) for header, unit in pairs]
        elif not _is_types(head[below]):
            break
        below += 1
    return headers, below


def _has_field_unit(headers: list[str], row: list[str]) -> bool:
    return any(recognise(name) and is_unit(text) for name, text in zip(headers, row, strict=False))


def _with_unit(header: str, unit: str) -> str:
    if unit == header or is_gap(plain(unit)) or folded(unit) in ("单位", "unit", "units"):
        return header
    if folded(unit).strip("()[]/") == written_unit(header).strip("()[]/"):
        return header  # said twice
    return f"{header} {unit}" if folded(unit)[0] in "([/" else f"{header} ({unit})"


def _spanned(upper: list[str], lower: list[str]) -> list[tuple[str, str]]:
    """Each lower cell with the heading over it. In CSV, a merged heading is followed by blanks."""
    pairs, heading = [], ""
    for above, below in zip_longest(upper, lower, fillvalue=""):
        heading = above or (heading if below else "")
        pairs.append((heading, below))
    return pairs


def _is_subheader(upper: list[str], lower: list[str]) -> bool:
    pairs = [(above, below) for above, below in _spanned(upper, lower) if not is_gap(plain(below))]
    shared = Counter(above for above, _ in pairs)
    return any(
        _names_number(below) or recognise(above + below) or shared[above] > 1
        for above, below in pairs
    )


def _stacked(upper: list[str], lower: list[str], upper_leads: bool) -> list[str]:
    pairs = _spanned(upper, lower)
    # A lone heading from the first column on is the table's title.
    if len(set(upper) - {""}) < 2 and _first_cell(pairs[_first_index(lower)][:1]):
        return lower
    spans, twins = Counter(above for above, _ in pairs), Counter(lower)

    def name(above: str, below: str) -> str:
        if not above or not below or above == below:
            return above or below
        if is_unit(below) and not recognise(below):
            return _with_unit(above, below)
        both, high, low = f"{above} {below}", recognise(above), recognise(below)
        if high and low and high.field is low.field:  # one name in two languages
            return above if high.unit else below
        if recognise(both) or QUALIFIER.search(folded(both)) or twins[below] > 1:
            return both
        if high and not low and upper_leads:
            return above if spans[above] == 1 else both
        return below

    return [name(above, below) for above, below in pairs]


def _first_index(row: list[str]) -> int:
    return next(at for at, text in enumerate(row) if text)


def _is_aside(row: list[Cell]) -> bool:
    """Totals, signatures and notes. Any other doubtful row stays data, where it is seen."""
    first = _first_cell(row)
    if not isinstance(first, str) or (first.isascii() and first[-1].isdigit() and " " not in first):
        return False  # most rows start with a number or an id, and need no closer look
    text = plain(first)
    if _TOTAL.fullmatch(text):
        return True
    if _RULE.fullmatch(text):
        return all(_RULE.fullmatch(_text(cell)) or not _text(cell) for cell in row)
    return bool(_REMARK.match(text)) and not any(looks_numeric(str(cell)) for cell in row)
