"""Dates, shifts and cycle numbers as people write them."""

import re
from collections.abc import Collection, Iterable
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from firedamp_models.domain.wording import plain
from firedamp_models.messages import FiredampError

EXCEL_EPOCH = date(1899, 12, 30).toordinal()
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
NO_YEAR = 4  # a leap year, and earlier than any real one
YEAR, _FIRST_REAL_DAY = 366, date(NO_YEAR + 1, 1, 1).toordinal()
_SHIFT = (
    r"(?:[早中晚夜白甲乙丙丁]|[大小]夜|(?:[零八四]|十六|\d\d?)点)班?|[一二三四]班"
    r"|(?:day|night) shift"
)
_CLOCK = r"(\d\d?)[:时](\d\d)(?:分|:\d\d(?:\.\d+)?)?(?: ?([ap])m)?(?:z|[-+]\d\d:?\d\d)?"
_TAIL = re.compile(rf"(?:(?:^|[ t,]|(?<=日)){_CLOCK})?(?:[ ,/(]*({_SHIFT})\)?)?$")
_WEEKDAY = re.compile(
    r"[ (]*(?:星期|周)[一二三四五六日天]\)?|^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
)
_NUMBERS = re.compile(r"(\d{1,4}) ?[-/.年] ?(\d\d?)(?: ?[-/.月] ?(\d{1,4}))? ?[日号.]?")
_MONTH_AND_DAY = re.compile(r"(\d\d?) ?月 ?(\d\d?) ?[日号]?")
_BEFORE_A_YEAR = re.compile(r" (?=(?:19|20)\d\d[-/.年]\d)")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)")
_EXCEL_SERIAL = re.compile(r"([2-7]\d{4})(\.\d+)?")
_MONTH_NAME = re.compile(
    rf"(?<![a-z])({'|'.join(MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?"
)


class Written(NamedTuple):
    """A date as typed. `days` has its day under each order of its parts that is possible."""

    days: dict[str, int]  # by order: "ymd", "dmy" or "mdy"; "" if the order is certain
    minute: int | None
    shift: str | None


@lru_cache(maxsize=8192)
def read_date(cell: str) -> Written:
    text = _WEEKDAY.sub("", plain(cell))
    tail = _TAIL.search(text[:80])
    assert tail  # it matches the empty end of any text
    hour, minute, half, shift = tail.groups()
    clock = None
    if hour:
        clock = 60 * (int(hour) % 12 + 12 * (half == "p") if half else int(hour)) + int(minute)
    days = _days(text[: tail.start()].strip()) if len(text) <= 80 else {}
    return Written({order: day for order, day in days.items() if day}, clock, shift)


def is_time(cell: str) -> bool:
    """A date, a time of day, or a part of one such as 2026 or 3月; or several, joined."""
    if _is_one_time(cell):
        return True
    parts = _BEFORE_A_YEAR.split(cell)
    return len(parts) > 1 and all(map(_is_one_time, parts))


def _is_one_time(cell: str) -> bool:
    parts = r"(\d{1,4} ?[-/.年月日:~至]? ?){1,6}"
    tail = _TAIL.search(text := plain(cell)[:80])
    rest = text[: tail.start()] if tail else text
    return bool(
        read_date(cell).days or not rest or (re.fullmatch(parts, rest[:24]) and len(rest) < 25)
    )


def cycle_number(text: str) -> int | None:
    """第3循环 is 3."""
    numbers = re.findall(r"\d+", text)
    return int(numbers[0]) if len(numbers) == 1 and len(numbers[0]) < 13 else None


def _days(text: str) -> dict[str, int | None]:
    if match := _MONTH_AND_DAY.fullmatch(text):
        return {"": _day(None, int(match[1]), int(match[2]))}
    if match := _EXCEL_SERIAL.fullmatch(text):
        return {"": EXCEL_EPOCH + int(match[1])}
    if match := _NUMBERS.fullmatch(text) or _COMPACT.fullmatch(text):
        first, second = int(match[1]), int(match[2])
        if not match[3]:
            return {"mdy": _day(None, first, second), "dmy": _day(None, second, first)}
        third = int(match[3])
        if len(match[1]) == 4 or "年" in text:
            return {"": _day(first, second, third)}
        year_first = _day(first, second, third) if len(match[1]) == 2 else None
        last = len(match[3]) > 1  # a year has two digits at least
        return {
            "ymd": year_first,
            "dmy": _day(third, second, first) if last else None,
            "mdy": _day(third, first, second) if last else None,
        }
    return {"": _with_month_name(text)}


def _with_month_name(text: str) -> int | None:
    """4-Mar-26, 4 March 2026, March 4, 2026, or 4-Mar."""
    name = _MONTH_NAME.search(text)
    rest = _MONTH_NAME.sub(" ", text, count=1)
    if not name or not re.fullmatch(r"[-/., ]*(\d{1,4}(st|nd|rd|th)?\b[-/., ]*){1,2}", rest):
        return None
    month, numbers = MONTHS.index(name[1]) + 1, re.findall(r"\d+", rest)
    day, *year = numbers[::-1] if len(numbers[0]) == 4 else numbers
    return _day(int(year[0]) if year else None, month, int(day))


def _day(year: int | None, month: int, day: int) -> int | None:
    try:
        return date(NO_YEAR if year is None else year + 2000 * (year < 100), month, day).toordinal()
    except ValueError:
        return None


def day_numbers(cells: Iterable[object]) -> dict[object, tuple[int, int]]:
    """Each date's earliest and latest possible day."""
    likely = _likely_readings(cells)
    return {
        cell: (min(each[cell] for each in likely), max(each[cell] for each in likely))
        for cell in set(likely[0]).intersection(*likely)
    }


def days_for_order(cells: Collection[object]) -> dict[object, tuple[int, int]]:
    """01/03 comes before 02/03 whichever is the month, and then either reading will do."""
    likely = _likely_readings(cells)
    if len({tuple(sorted(each, key=each.__getitem__)) for each in likely}) > 1:
        return day_numbers(cells)
    return {cell: (day, day) for cell, day in min(likely, key=_span).items()}


def _likely_readings(cells: Iterable[object]) -> list[dict[object, int]]:
    """One ledger writes its dates in one order, and of the orders that fit, those that would
    spread them over more years are left out."""
    dates = {cell: read_date(str(cell)).days for cell in set(cells) if cell is not None}
    dates = {cell: days for cell, days in dates.items() if days}
    readings = [
        {cell: days.get(order) or days[""] for cell, days in dates.items()}
        for order in ("ymd", "dmy", "mdy")
        if all("" in days or order in days for days in dates.values())
    ]
    if not (readings := [_with_years(each) for each in readings if each]):
        return [_with_years({cell: days[""] for cell, days in dates.items() if "" in days})]
    least = min(map(_span, readings))
    return [each for each in readings if _span(each) <= least + YEAR]


def _span(days: dict[object, int]) -> int:
    return max(days.values(), default=0) - min(days.values(), default=0)


def certain_day(text: str) -> int | None:
    """Of a date that has its year, and needs no other dates to show its order."""
    day = read_date(text).days.get("", 0)
    return day if day >= _FIRST_REAL_DAY else None


def one_day(text: str) -> int:
    """Of an option."""
    if (day := certain_day(text)) is None:
        raise FiredampError("bad_date", text=text)
    return day


def _with_years(days: dict[object, int]) -> dict[object, int]:
    """Dates without a year are in order only among themselves, and only within half a year. A
    longer span may be one that crosses New Year."""
    if dated := {cell: day for cell, day in days.items() if day >= _FIRST_REAL_DAY}:
        return dated
    return days if _span(days) < YEAR / 2 else {}
