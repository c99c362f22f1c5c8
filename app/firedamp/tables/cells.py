"""One cell's meaning as a number, a grade or a yes or no."""

import math
import re
import unicodedata
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from firedamp.tables.sheets import Cell
from firedamp.tables.units import Conversion, conversion
from firedamp_models.fields import OUTBURST, PRECURSOR, Field, Side

GAPS = {
    "",
    "未测",
    "未测定",
    "不详",
    "未知",
    "缺",
    "缺失",
    "无数据",
    "n/a",
    "n.a.",
    "na",
    "nan",
    "null",
}
NOTHING = {"无", "none"}  # a gap among numbers, but an answer among labels and categories
YES = {"1", "yes", "y", "true", "是", "有", "√", "✓"}
NO = {"0", "no", "n", "false", "否", *NOTHING}
WORDS = {
    OUTBURST: (
        {"突出", "有突出", "有突出危险", "突出危险", "outburst", "小", "中", "大", "特大",
         "小型", "中型", "大型", "特大型", "small", "medium", "large"},
        {"不突出", "非突出", "未突出", "无突出", "无突出危险", "no outburst", "non-outburst"},
    ),
    PRECURSOR: ({"喷孔", "顶钻", "有喷孔", "有顶钻"}, {"无喷孔", "无顶钻", "正常"}),
}  # fmt: skip
GRADES = {
    name: grade
    for names in ("1 2 3 4 5", "i ii iii iv v", "一 二 三 四 五")
    for grade, name in enumerate(names.split(), 1)
}
LONGEST_NUMBER = 200  # with its notes; the patterns below are slow on far longer text
NARROW = 0.2  # a range no wider than this share of its size reads as its midpoint

_DIGITS = r"[-+]?(?:\d+(?:[.,]\d+)?|\.\d+)"
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?")
_DECIMAL_COMMA = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}([. ]\d{3})+),\d+(e[-+]?\d+)?")
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+") for mark in ".,"}
_GROUPED_WITH_POINT = re.compile(r"[-+]?[1-9]\d{0,2}([, ']\d{3})+(\.\d+)?")
_RANGE = re.compile(rf"({_DIGITS}) ?(~|〜|-{{1,2}}|至|to) ?({_DIGITS})")
_WITH_UNIT = re.compile(r"([-+]?[\d.,]*\d) ?([^\d\s.,(].*)")
_NAMES = re.compile(r"[a-z]?\d+(-\d+)?[a-z]?[#号]?(煤|号|#|年|月|日)")  # the 5 of 5煤 is a seam
_DASHES = str.maketrans(dict.fromkeys("−–—‐‑", "-") | {"。": "."})


class Decimal(Enum):
    """Which mark a table's unambiguous numbers use."""

    POINT = auto()
    COMMA = auto()
    UNKNOWN = auto()


class Reading(NamedTuple):
    value: float = math.nan
    worst: float = math.nan  # what the rules must heed, even of a bad cell
    fault: str = ""  # a message code


def plain(cell: Cell) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    text = unicodedata.normalize("NFKC", str(cell)).translate(_DASHES)
    return " ".join(text.casefold().removeprefix("'").split())


def is_gap(text: str) -> bool:
    return text in GAPS or not text.strip("-/\\?")


def looks_numeric(cell: Cell) -> bool:
    return not isinstance(cell, str) or _number(plain(cell), Decimal.POINT) is not None


def decimal_mark(cells: Iterable[Cell]) -> Decimal:
    marks = set()
    for text in (plain(cell) for cell in cells if isinstance(cell, str)):
        if _DECIMAL_COMMA.fullmatch(text) and not _GROUPED[","].fullmatch(text):
            marks.add(Decimal.COMMA)
        elif "." in text and looks_numeric(text) and not _GROUPED["."].fullmatch(text):
            marks.add(Decimal.POINT)
    return marks.pop() if len(marks) == 1 else Decimal.UNKNOWN


def read_flag(cell: Cell, field: Field) -> Reading:
    text, (yes, no) = plain(cell).removesuffix(".0"), WORDS.get(field, ((), ()))
    if text in YES or text in yes:
        return Reading(1.0, 1.0)
    if text in NO or text in no:
        return Reading(0.0, 0.0)
    # "是(喷孔)" is a bad cell, but its first word still counts.
    begins_yes = re.split(r"[ (,、;]", text)[0] in {*YES, *yes}
    return (
        Reading()
        if is_gap(text)
        else Reading(worst=1 if begins_yes else math.nan, fault="not_flag")
    )


def read_grade(cell: Cell) -> Reading:
    """Ⅲ, III, 3 or Ⅲ类; of Ⅲ~Ⅳ, the worst."""
    if is_gap(text := plain(cell).removesuffix(".0")) or text in NOTHING:
        return Reading()
    names = re.split(r"[-~/、,至]", re.sub(r"[类级型第 ]", "", text))
    if not all(name in GRADES for name in names):
        return Reading(fault="not_grade")
    worst = max(GRADES[name] for name in names)
    return Reading(worst, worst)


def read_number(cell: Cell, field: Field, unit: Conversion, mark: Decimal) -> Reading:
    def converted(number: float, by: Conversion = unit) -> float:
        return round(number * by.scale + by.offset, 10)  # so that 740 kPa is exactly 0.74 MPa

    if type(cell) in (int, float):
        return Reading(converted(cell), converted(cell))
    if is_gap(text := plain(cell)[:LONGEST_NUMBER]) or text in NOTHING:
        return Reading()
    if not isinstance(cell, str):
        return Reading(fault="not_number")
    if (number := _number(text, mark)) is not None:
        return Reading(converted(number), converted(number))
    if (match := _WITH_UNIT.fullmatch(text)) and field.unit:
        number, own = _number(match[1], mark), conversion(field, match[2])
        if number is not None and own and match[2].strip("-~*/"):
            value = converted(number, own._replace(offset=own.offset or unit.offset))
            return Reading(value, value)

    most_dangerous = min if field.side is Side.LOW else max
    if (match := _RANGE.fullmatch(text)) and (ends := _ends(match, mark)):
        low, high = sorted(map(converted, ends))
        middle, worst = round((low + high) / 2, 10), most_dangerous(low, high)
        return Reading(middle, worst, "" if high - low <= NARROW * abs(middle) else "wide_range")
    heeded = [converted(float(digits.replace(",", "."))) for digits in _heeded(text, field)]
    fault = "ambiguous_number" if _GROUPED[","].fullmatch(text) else "not_number"
    return Reading(worst=most_dangerous(heeded, default=math.nan), fault=fault)


def _number(text: str, mark: Decimal) -> float | None:
    if mark is Decimal.COMMA and _GROUPED["."].fullmatch(text):
        return float(text.replace(".", ""))
    if _PLAIN.fullmatch(text):
        return float(text)
    if _GROUPED[","].fullmatch(text) and mark is Decimal.UNKNOWN:
        return None
    if _DECIMAL_COMMA.fullmatch(text) and not (
        mark is Decimal.POINT and _GROUPED[","].fullmatch(text)
    ):
        return float(re.sub("[. ]", "", text).replace(",", "."))
    return float(re.sub("[, ']", "", text)) if _GROUPED_WITH_POINT.fullmatch(text) else None


def _ends(match: re.Match[str], mark: Decimal) -> tuple[float, float] | None:
    first, second = _number(match[1], mark), _number(match[3], mark)
    if match[2] == "--" and first is not None and first < 0 and second is not None:
        second = -second  # -500--510
    if first is None or second is None or (match[2] == "-" and second < first):
        return None  # 13-1 is a seam
    return first, second


def _heeded(text: str, field: Field) -> list[str]:
    """The numbers in a bad cell that may trip a rule."""
    safe_bound = r"[>≥]|大于|高于|以上" if field.side is Side.LOW else r"[<≤]|小于|低于|以下"
    if re.search(safe_bound, text) or text.startswith("#"):
        return []
    text = _NAMES.sub(" ", text)
    outside_notes = re.findall(rf"(?<![\da-z.]){_DIGITS}", re.sub(r"\([^(]*?\)", " ", text))
    return outside_notes or re.findall(_DIGITS, text)[:1]
