"""The days that a date may mean, for rules that ask whether a check came after a danger.

Only a blank is no date. One that is not understood may be of any day.
"""

import re
from calendar import monthrange
from collections.abc import Collection
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from firedamp_models.domain.calendar import NO_YEAR, read_date
from firedamp_models.domain.wording import plain
from firedamp_models.messages import Message, quoted

_FIRST_DAY, _LAST_DAY = date.min.toordinal(), date.max.toordinal()
_YEAR_AND_MONTH = re.compile(r"((?:19|20)\d\d) ?(?:年|[-/.年] ?(0?[1-9]|1[0-2]) ?(?:月份?)?)?")
_BETWEEN = re.compile(r" ?[-~至到] ?|( )")
_END_OF_RANGE = re.compile(r"(?:(\d\d?) ?[-/.月] ?)?(\d\d?) ?[日号]?")
_LONGEST = 80  # characters


class Days(NamedTuple):
    first: int
    last: int
    text: str = ""  # as it was typed


def possible_days(cell: object) -> Days | None:
    if not cell:
        return None
    text = str(cell)
    return Days(*_bounds(text) or (_FIRST_DAY, _LAST_DAY), text)


def is_after(later: Days | None, earlier: Days | None) -> bool:
    """Whichever days they mean."""
    return later is not None and earlier is not None and later.first > earlier.last


def unclear_dates(later: Days | None, earlier: Days | None) -> list[Message]:
    """Those whose correction could show that they are in this order."""
    if not (later and earlier) or is_after(later, earlier) or later.last <= earlier.first:
        return []
    unclear = (each for each in (earlier, later) if each.first < each.last)
    return [Message("date_unclear", date=quoted(each.text)) for each in unclear]


def earliest(several: Collection[Days]) -> Days | None:
    if not several:
        return None
    return min(several)._replace(last=min(each.last for each in several))


def latest(several: Collection[Days]) -> Days | None:
    if not several:
        return None
    last = max(several, key=lambda each: each.last)
    return last._replace(first=max(each.first for each in several))


@lru_cache(maxsize=8192)
def _bounds(cell: str) -> tuple[int, int] | None:
    if days := read_date(cell).days.values():
        return (min(days), max(days)) if date.fromordinal(min(days)).year > NO_YEAR else None
    text = plain(cell)
    if match := _YEAR_AND_MONTH.fullmatch(text):
        year = int(match[1])
        first, last = (int(match[2]),) * 2 if match[2] else (1, 12)
        if text.endswith(".1"):  # a spreadsheet drops the zero of 2026.10
            last = 10
        end = date(year, last, monthrange(year, last)[1])
        return date(year, first, 1).toordinal(), end.toordinal()
    return _of_several(text) if len(text) <= _LONGEST else None


def _of_several(text: str) -> tuple[int, int] | None:
    """A range, or the cells of several columns, such as the days of drilling and of measuring."""
    for between in _BETWEEN.finditer(text):
        if not (start := _bounds(text[: between.start()])):
            continue
        rest, is_range = text[between.end() :], not between[1]
        is_year_first = start[0] == start[1] and text[:4].isdigit()
        if is_range and is_year_first and (day := _end_of_range(start[0], rest)):
            return start[0], day
        # A hyphen also joins the parts of one date, so 2026-13-1-2 is no range from 2026.
        if (between[0] != "-" or re.match(r"\d{4}", rest)) and (end := _bounds(rest)):
            return min(*start, *end), max(*start, *end)
    return None


def _end_of_range(start: int, text: str) -> int | None:
    """The 3.2 of 2026.2.18-3.2, or the 20 of 2026.2.18-20."""
    if not (match := _END_OF_RANGE.fullmatch(text)):
        return None
    began = date.fromordinal(start)
    month = int(match[1] or began.month)
    try:
        end = date(began.year + (month < began.month), month, int(match[2])).toordinal()
    except ValueError:
        return None
    return end if end >= start else None
