"""One cell's meaning as a number, a grade or a yes or no."""

import math
import re
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from firedamp.tables.read.sheets import Cell
from firedamp_models.domain.fields import (
    CHAINAGE,
    FROM,
    HOLE_ANGLE,
    OUTBURST,
    PRECURSOR,
    THICKNESS,
    TO,
    WET,
    ZONE,
    Field,
    Side,
)
from firedamp_models.domain.units import Conversion, conversion
from firedamp_models.domain.wording import (
    NO,
    NO_STRUCTURE,
    NOTHING,
    STRUCTURE,
    WETNESS,
    YES,
    begins_with_yes,
    is_gap,
    is_plain_denial,
    names_danger,
    outburst_label,
    plain,
)

GRADES = {
    name: grade
    for names in ("1 2 3 4 5", "i ii iii iv v", "一 二 三 四 五")
    for grade, name in enumerate(names.split(), 1)
}
LONGEST_NUMBER = 200  # with its notes; the patterns below are slow on far longer text
NARROW = 0.2  # a range no wider than this share of its size reads as its midpoint
MERGED = "(merged)"  # follows a number that several cells share

_DIGITS = r"[-+]?(?:\d+(?:[.,]\d+)?|\.\d+)"
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?")
_DECIMAL_COMMA = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}([. ]\d{3})+),\d+(e[-+]?\d+)?")
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+") for mark in ".,"}
_GROUPED_WITH_POINT = re.compile(r"[-+]?[1-9]\d{0,2}([, ']\d{3})+(\.\d+)?")
_UNIT = r"[a-z%一-龥][^\s~〜]*?"
_RANGE = re.compile(
    rf"(?P<first>{_DIGITS}) ?(?P<first_unit>{_UNIT})?? ?(?P<dash>~|〜|-{{1,2}}|至|to) ?"
    rf"(?P<second>{_DIGITS}) ?(?P<unit>{_UNIT})?"
)
_SPLIT_SEAM = re.compile(r"(\d+(\.\d+)? ?\(\d+(\.\d+)?\) ?)+\d+(\.\d+)?")  # coal (parting) coal
# K1+120 is 1,120 m. With no K it takes three digits, since 5+20 may be a sum.
_STAKE = re.compile(r"(?:k|(?=\d ?\+ ?\d{3}))(\d{1,3}) ?\+ ?(\d{1,3}(?:\.\d+)?)")
_TO_ONE_SIDE = re.compile(r"[左右]偏? ?(\d+(?:\.\d+)?) ?[°度]?")
_WITH_UNIT = re.compile(r"([-+]?[\d.,]*\d) ?([^\d\s.,(].*)")
_NAMES = re.compile(r"[a-z]?\d+(-\d+)?[a-z]?[#号]?(煤|号|#|年|月|日)")  # the 5 of 5煤 is a seam


class Decimal(Enum):
    """Which mark a table's unambiguous numbers use."""

    POINT = auto()
    COMMA = auto()
    UNKNOWN = auto()


class Reading(NamedTuple):
    value: float = math.nan
    worst: float = math.nan  # what the rules must heed, even of a bad cell
    fault: str = ""  # a message code


def looks_numeric(cell: Cell) -> bool:
    return not isinstance(cell, str) or _number(plain(cell), Decimal.POINT) is not None


def starts_as_number(cell: Cell) -> bool:
    """>2, 0.5MPa or 5.2(含水压)."""
    text = plain(cell).lstrip("<≤>≥约 ")
    return looks_numeric(text.split("(")[0].split("~")[0].rstrip("abcdefghijklmnopqrstuvwxyz "))


def as_merged(cell: Cell) -> Cell:
    """A gap stays one."""
    text = plain(cell)
    is_left = is_gap(text) or text in NOTHING or text.endswith(MERGED)
    return cell if is_left else f"{str(cell).removesuffix('.0')} {MERGED}"


def decimal_mark(cells: Iterable[Cell]) -> Decimal:
    marks = set()
    for text in (plain(cell) for cell in set(cells) if isinstance(cell, str)):
        if _DECIMAL_COMMA.fullmatch(text) and not _GROUPED[","].fullmatch(text):
            marks.add(Decimal.COMMA)
        elif Decimal.POINT not in marks and "." in text and not _GROUPED["."].fullmatch(text):
            marks |= {Decimal.POINT} if looks_numeric(text) else set()
    return marks.pop() if len(marks) == 1 else Decimal.UNKNOWN


def read_flag(cell: Cell, field: Field) -> Reading:
    if is_gap(text := plain(cell).removesuffix(".0")):
        return Reading()
    if field is PRECURSOR and not text.startswith("#"):  # anything described is a precursor
        stated: bool | None = not is_plain_denial(text)
    elif field is OUTBURST:
        stated = outburst_label(text)
    elif field is ZONE and (STRUCTURE.fullmatch(text) or NO_STRUCTURE.fullmatch(text)):
        stated = bool(STRUCTURE.fullmatch(text))
    elif field is WET and text in WETNESS:
        stated = WETNESS[text]
    else:
        stated = text in YES if text in YES or text in NO else None
    if stated is not None:
        return Reading(float(stated), float(stated))
    says_yes = begins_with_yes(text) or (field is OUTBURST and names_danger(text))
    return Reading(worst=1 if says_yes else math.nan, fault="not_flag")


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
    if text.endswith(MERGED):
        shared = read_number(text.removesuffix(MERGED), field, unit, mark)
        return Reading(worst=shared.worst, fault="merged_number")
    if (number := _number(text, mark)) is not None:
        return Reading(converted(number), converted(number))
    if (match := _WITH_UNIT.fullmatch(text)) and field.unit:
        number, own = _number(match[1], mark), _own_unit(match[2], field, unit)
        if number is not None and own and match[2].strip("-~*/"):
            return Reading(converted(number, own), converted(number, own))

    if field in (CHAINAGE, FROM, TO) and (stake := _STAKE.fullmatch(text)):
        return Reading(metres := 1000 * int(stake[1]) + float(stake[2]), metres)
    if field is HOLE_ANGLE and (angle := _TO_ONE_SIDE.fullmatch(text)):
        return Reading(float(angle[1]), float(angle[1]))
    if field is THICKNESS and _SPLIT_SEAM.fullmatch(text):
        coal = converted(sum(map(float, re.split(r"\(.*?\)", text))))
        return Reading(coal, coal)

    most_dangerous = min if field.side is Side.LOW else max
    match = _RANGE.fullmatch(text)
    if match and (ends := _ends(match, mark)) and (by := _range_unit(match, field, unit)):
        low, high = sorted(converted(end, by) for end in ends)
        middle, worst = round((low + high) / 2, 10), most_dangerous(low, high)
        return Reading(middle, worst, "" if high - low <= NARROW * abs(middle) else "wide_range")
    numbers = [converted(float(digits.replace(",", "."))) for digits in _worst_cases(text, field)]
    fault = "ambiguous_number" if _GROUPED[","].fullmatch(text) else "not_number"
    return Reading(worst=most_dangerous(numbers, default=math.nan), fault=fault)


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


def _own_unit(written: str, field: Field, column: Conversion) -> Conversion | None:
    """A unit in the cell replaces its column's, but an absolute pressure stays absolute."""
    own = conversion(field, written)
    return own and own._replace(offset=own.offset or column.offset)


def _range_unit(match: re.Match[str], field: Field, column: Conversion) -> Conversion | None:
    if not match["unit"]:
        return None if match["first_unit"] else column
    agree = field.unit and match["first_unit"] in (None, match["unit"])
    return _own_unit(match["unit"], field, column) if agree else None


def _ends(match: re.Match[str], mark: Decimal) -> tuple[float, float] | None:
    first, second = _number(match["first"], mark), _number(match["second"], mark)
    if match["dash"] == "--" and first is not None and first < 0 and second is not None:
        second = -second  # -500--510
    if first is None or second is None or (match["dash"] == "-" and second < first):
        return None  # 13-1 is a seam
    return first, second


def _worst_cases(text: str, field: Field) -> list[str]:
    """The numbers in a bad cell that may trip a rule."""
    safe_bound = r"[>≥]|大于|高于|以上" if field.side is Side.LOW else r"[<≤]|小于|低于|以下"
    if re.search(safe_bound, text) or text.startswith("#"):
        return []
    text = _NAMES.sub(" ", text)
    outside_notes = re.findall(rf"(?<![\da-z.]){_DIGITS}", re.sub(r"\([^(]*?\)", " ", text))
    return outside_notes or re.findall(_DIGITS, text)[:1]
