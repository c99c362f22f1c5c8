"""Which of a sheet's first rows are its header, and the name that they give each column."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import zip_longest
from typing import NamedTuple

from firedamp.tables.read.cells import looks_numeric
from firedamp.tables.read.sheets import Cell
from firedamp_models.domain.fields import FACE_INDICES, PRECURSOR
from firedamp_models.domain.harmless import cell_test
from firedamp_models.domain.headers import (
    QUALIFIER,
    REMARKS,
    is_descriptive,
    quantity_of,
    recognise,
    written_unit,
)
from firedamp_models.domain.place_words import is_name
from firedamp_models.domain.roles import PLACES, Role, has_role, role_of
from firedamp_models.domain.units import conversion, folded, is_unit
from firedamp_models.domain.wording import GAPS, is_gap, names_precursor, plain

HEAD_ROWS = 40  # that are searched
LIMITS_HEADERS = ("limits", "临界值", "临界值名称")  # in a list of places
_SQL_TYPE = re.compile(
    r"(n?(var)?char|decimal|numeric|(big|small)?int(eger)?|float|double|real|text|string|number"
    r"|bool(ean)?|date(time)?)(\(\d+(,\d+)?\))?"
)
_DEPTH = re.compile(r"\d\d?(\.5)? ?([m米]处?)?")
_FIGURE_OR_ERROR = re.compile(r"(?<![a-z\d^])\d|^#[a-z]")  # not the 3 of m3/t, nor the 1 of W1
_TITLE = re.compile(r"表$|台[账帐]|记录|统计|table|ledger|record|report")


class Header(NamedTuple):
    names: list[str]
    rows: range  # among the rows that were searched


def find_header(rows: Sequence[Sequence[Cell]], expected: Collection[str]) -> Header | None:
    """`expected` holds folded headers that count as known beside the catalogue's."""
    head = [list(map(header_text, row)) for row in rows]
    wordy = [at for at, row in enumerate(rows) if is_wordy(row)]
    candidates = [at for at in wordy if not is_types(head[at]) and not _is_units(head[at])]
    if not candidates:
        return None
    names = [set(row) - {""} for row in head]
    measured = [
        [j for j, text in enumerate(row) if names_number(text) or folded(text) in expected]
        for row in head
    ]

    def is_wide(at: int) -> bool:
        """A title, or a label and its value, is no header for a wide table."""
        return 2 * len(names[at]) > max(map(len, names))

    def promise(at: int) -> tuple[int, int]:
        known = sum(bool(recognise(n) or role_of(n)) or folded(n) in expected for n in names[at])
        return known * (is_wide(at) or known > 1), len(names[at])

    def heads_data(at: int, later: int) -> bool:
        """Then `later` is a data row with field names for values, or a second table's header."""
        between = rows[at + 1 : later]
        if measured[later]:
            return any(looks_numeric(row[j]) for row in between for j in measured[at])
        return bool(measured[at]) or not all(map(is_wordy, between))

    top = max(candidates, key=promise)
    top = next((at for at in candidates if at < top and is_wide(at) and heads_data(at, top)), top)
    if not promise(top)[0] and any(sum(map(looks_numeric, row)) > 2 for row in rows[:top]):
        return None  # the wordy row is a footer, and the table has no header
    return _with_neighbours(head, top, wordy)


def header_text(cell: Cell) -> str:
    return cell.strip().removeprefix("\ufeff") if isinstance(cell, str) else plain(cell)


def is_wordy(row: Sequence[Cell]) -> bool:
    """Headers hold no numbers, or a few among more names, as many of which are known."""
    numbers, texts = sum(map(looks_numeric, row)), list(filter(None, map(header_text, row)))
    return not numbers or (numbers <= sum(map(names_number, texts)) and 2 * numbers < len(texts))


def names_number(text: str) -> bool:
    """Names of yes-or-no fields, such as 突出 and 喷孔, are also written as their values."""
    heading = recognise(text)
    return heading is not None and heading.field.kind == "number"


def is_heading(text: str) -> bool:
    """A known name, a unit, a gap or a number: what a header row may hold."""
    known = recognise(text, at_face=True) or role_of(text) or cell_test(text)
    return bool(known) or is_unit(text) or is_gap(plain(text)) or looks_numeric(text)


def is_types(cells: Sequence[Cell]) -> bool:
    """A database's export has a row of column types."""
    row = list(map(header_text, cells))
    types = sum(bool(_SQL_TYPE.fullmatch(folded(text))) for text in row)
    return types >= max(2, sum(map(bool, row)) - 1) and len(set(row) - {""}) <= types + 1


def _is_labelled(row: list[str]) -> bool:
    """工作面：1121风巷 beside 日期：2026-03-01."""
    return sum(bool(re.search("[:：].", text)) for text in set(row)) > 1


def _is_units(row: list[str]) -> bool:
    stated = [text for text in row if not is_gap(plain(text))]
    units = sum(is_unit(text) and not recognise(text) for text in stated)
    no_units = not stated and row.count("-") > 1
    return no_units or (units > 0 and 2 * units >= len(stated))


def _with_neighbours(head: list[list[str]], top: int, wordy: list[int]) -> Header:
    """Join the header with a second row of names, and with rows of units or of types."""
    headers, first, below = head[top], top, top + 1
    if below < len(head) and (by_depth := _for_each_depth(headers, head[below])):
        headers, below = by_depth, below + 1
    elif (
        below in wordy
        and not _is_units(head[below])
        and _is_subheader(headers, head[below], _may_hold_numbers(head, below + 1))
    ):
        headers, below = _stacked(headers, head[below], upper_leads=True), below + 1
    elif top - 1 in wordy and not (is_types(head[top - 1]) or _is_labelled(head[top - 1])):
        headers = _stacked(head[top - 1], headers, upper_leads=False)
        first -= headers != head[top]
    while below in wordy and not _states_values(headers, head[below]):
        if _is_units(head[below]) or _has_field_unit(headers, head[below]):
            headers = list(map(_with_unit, headers, head[below]))
        elif not is_types(head[below]):
            break
        below += 1
    return Header(headers, range(first, below))


def _for_each_depth(upper: list[str], lower: list[str]) -> list[str] | None:
    """K1 over 2, 4, 6 and 8 has a column for each depth; over 1, 2 and 3, for each hole."""
    pairs = _spanned(upper, lower)
    marks: dict[str, list[float]] = {}
    for above, below in (pair for pair in pairs if pair[1] not in ("", pair[0])):
        heading = recognise(above, at_face=True)
        if not (heading and heading.field in FACE_INDICES and _DEPTH.fullmatch(plain(below))):
            return None
        marks.setdefault(above, []).append(float(plain(below).rstrip("m米处 ")))
    if not marks or any(len(each) < 2 or each != sorted(set(each)) for each in marks.values()):
        return None
    has_holes = any(has_role(name, Role.HOLE) for name in upper)

    def name(above: str, below: str) -> str:
        if below in ("", above):
            return above
        counts_holes = marks[above][:2] == [1, 2] and not has_holes
        return f"{above} {below}{('#' if counts_holes else 'm') * looks_numeric(below)}"

    return [name(*pair) for pair in pairs]


def _has_field_unit(headers: list[str], row: list[str]) -> bool:
    return any(recognise(name) and is_unit(text) for name, text in zip(headers, row, strict=True))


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


def _states_values(upper: list[str], lower: list[str]) -> bool:
    """Whether a row with no number in it is data all the same: it says 未测, or names a sign."""
    pairs = [(above, below) for above, below in _spanned(upper, lower) if below and below != above]
    if any(plain(below) in GAPS and not below.isascii() for _, below in pairs):  # N/A may be a unit
        return True
    signs = [above for above, below in pairs if names_precursor(plain(below))]
    others = {above for above, below in pairs if re.match("其[他它]|other", plain(below))}
    # Several signs side by side under one heading are the columns of a group.
    return any(signs.count(above) == 1 and above not in others for above in signs)


def _may_hold_numbers(head: list[list[str]], start: int) -> bool:
    return len(head) == HEAD_ROWS or any(re.search(r"\d", "".join(row)) for row in head[start:])


def _is_entry(header: str, text: str) -> bool:
    """约600 or #REF! under 埋深(m), or 13-1 under 煤层: what a row of names never holds."""
    if text == header or is_heading(text):
        return False
    if role_of(header):
        return is_name(text, may_be_bare=False, strict=True) and not role_of(header + text)
    return names_number(header) and bool(_FIGURE_OR_ERROR.search(plain(text)))


def _is_subheader(upper: list[str], lower: list[str], is_over_numbers: bool) -> bool:
    pairs = [(above, below) for above, below in _spanned(upper, lower) if not is_gap(plain(below))]
    if any(plain(below) in GAPS for below in lower if below):
        return False
    if any(
        looks_numeric(below) and ("." in below or names_number(above)) for above, below in pairs
    ):
        return False  # a reading, though another cell of its row spells a field, as East does
    joined = [recognise(above + below) for above, below in pairs if names_number(above + below)]
    spans = Counter(above for above, _ in pairs)

    def holds_words(above: str) -> bool:
        """Then a cell under it may spell a field, as a district or limits called East do."""
        is_of_names = role_of(above) in PLACES or folded(above) in LIMITS_HEADERS
        return bool(REMARKS.fullmatch(folded(above))) or (is_of_names and spans[above] == 1)

    if any(heading and conversion(*heading) for heading in joined) or any(
        names_number(below) and not holds_words(above) for above, below in pairs
    ):
        return True
    if any(spans[above] == 1 and _is_entry(above, below) for above, below in pairs):
        return False
    if joined and is_over_numbers:
        return True  # words that are not understood may change what the numbers below them mean
    # Under a heading that has one column, a second row of names has nothing new to say.
    return (
        max(spans.values(), default=0) > 1
        and all(spans[above] > 1 or below == above or is_unit(below) for above, below in pairs)
        and not _states_values(upper, lower)
    )


def _stacked(upper: list[str], lower: list[str], upper_leads: bool) -> list[str]:
    pairs = _spanned(upper, lower)
    if len(headings := set(upper) - {""}) < 2:
        from_the_left = next(above for above, below in pairs if below)
        if from_the_left or any(_TITLE.search(folded(heading)) for heading in headings):
            return lower  # the lone heading is the table's title
    spans, twins = Counter(above for above, _ in pairs), Counter(lower)

    def name(above: str, below: str) -> str:
        if not above or not below or above == below:
            return above or below
        if is_unit(below) and not recognise(below):
            return _with_unit(above, below)
        both, high, low = f"{above} {below}", recognise(above), recognise(below)
        if high and low and high.field is low.field:  # one name in two languages
            return above if high.unit else below
        if low and high and high.field is PRECURSOR:
            return below
        if REMARKS.fullmatch(folded(below)):
            return below
        if recognise(both) or QUALIFIER.search(folded(both)) or twins[below] > 1:
            return both
        if high and not low and upper_leads:
            return above if spans[above] == 1 else both
        # 最大 under 瓦斯压力 must go on speaking of pressure.
        inherits = (high or quantity_of(above)) and not low and not is_descriptive(below)
        return both if inherits else below

    return [name(above, below) for above, below in pairs]
