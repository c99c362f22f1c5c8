"""Dates and cycle numbers as people write them, put in order."""

import re
from collections.abc import Collection
from datetime import date

_TIME = re.compile(r"[ t]\d{1,2}:\d\d.*|[ ,]*(早|中|晚|夜|白|[零八四]点)班?$")
_THREE_PARTS = re.compile(r"(\d{1,4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,4}) ?[日号]?")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)")
_MONTH_AND_DAY = re.compile(r"(\d{1,2})月(\d{1,2})[日号]?")
_EXCEL_SERIAL = re.compile(r"([2-7]\d{4})(\.\d+)?")
_EXCEL_EPOCH = date(1899, 12, 30).toordinal()
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_HALF_A_YEAR = 183


def day_numbers(texts: Collection[str]) -> dict[str, int]:
    """Of the texts whose day is certain. 3/4/2024 needs another date to show which comes first."""
    dates = {text: _TIME.sub("", text.casefold()) for text in texts}
    days, open_order, yearless = dict[str, int | None](), {}, {}
    for text, written in dates.items():
        if match := _THREE_PARTS.fullmatch(written) or _COMPACT.fullmatch(written):
            first, second, third = map(int, match.groups())
            if len(match[1]) == 4 or "年" in written:
                days[text] = _day(first, second, third)
            else:
                open_order[text] = first, second, third
        elif match := _EXCEL_SERIAL.fullmatch(written):
            days[text] = _EXCEL_EPOCH + int(match[1])
        elif named := _with_month_name(written):
            days[text] = named
        elif match := _MONTH_AND_DAY.fullmatch(written):
            yearless[text] = _day(2000, int(match[1]), int(match[2])) or 0
    days |= _in_the_one_possible_order(open_order)
    if yearless and not days and max(yearless.values()) - min(yearless.values()) < _HALF_A_YEAR:
        days |= yearless  # a longer span may be one that crosses New Year
    return {text: day for text, day in days.items() if day}


def cycle_number(text: str) -> int | None:
    """第3循环 is 3."""
    numbers = re.findall(r"\d+", text)
    return int(numbers[0]) if len(numbers) == 1 and len(numbers[0]) < 13 else None


def _with_month_name(written: str) -> int | None:
    """4-Mar-26, 4 March 2026 or March 4, 2026."""
    months = [at for at, name in enumerate(_MONTHS, 1) if re.search(rf"(?<![a-z]){name}", written)]
    numbers = re.findall(r"\d{1,4}", written)
    if len(months) != 1 or len(numbers) != 2:
        return None
    day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
    return _day(int(year), months[0], int(day))


def _in_the_one_possible_order(dates: dict[str, tuple[int, int, int]]) -> dict[str, int | None]:
    readings = [
        {text: _day(parts[year], parts[month], parts[day]) for text, parts in dates.items()}
        for year, month, day in ((0, 1, 2), (2, 1, 0), (2, 0, 1))
    ]
    possible = [days for days in readings if all(days.values())]
    orders = {tuple(sorted(days, key=lambda text: days[text] or 0)) for days in possible}
    return possible[0] if len(orders) == 1 else {}


def _day(year: int, month: int, day: int) -> int | None:
    try:
        return date(year + 2000 * (year < 100), month, day).toordinal()
    except ValueError:
        return None
