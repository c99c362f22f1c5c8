"""Whether one name may be another, typed differently: 东1 and 东一, or 1121风巷 and 1121回风巷.

This only ever withholds a clearance, so it errs toward yes. Names come as their keys.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from firedamp_models.domain.levels import MAY_BE_RANGES, level_key
from firedamp_models.domain.roles import PLACES, Role

_DIGITS = dict(
    zip("零一二三四五六七八九〇壹贰叁肆伍陆柒捌玖", [*range(10), *range(10)], strict=True)
)
_NUMERAL = re.compile(rf"[{''.join(_DIGITS)}十]+")
_ROMAN_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")
_ROMAN = {name: str(n) for n, name in enumerate(_ROMAN_NUMERALS, 1)}
_SYNONYMS = {
    "e": "东|east(ern)?", "w": "西|west(ern)?", "s": "南|south(ern)?", "n": "北|north(ern)?",
    "回": "回风|风(?=[巷道顺])|上(?=[顺巷])|轨道?(?=顺)|tailgate|return",
    "运": "运输|[胶皮]带机?|输送|进风|机(?=[巷道顺])|下(?=[顺巷])|maingate|intake",
    "1": "one", "2": "two", "3": "three",
    # Words that say only what kind of place it is.
    "": "工作面|采面|[碛掌]头|掘进头?|回采|综[采掘放]|迎头|[采盘]区|区段|单元|顺槽|煤[层矿]"
    "|[第号巷道顺槽区段翼面煤层矿井]"
    "|section|district|panel|face|heading|roadway|road|mine|colliery|coal|seam|unit|no\\.",
}  # fmt: skip
_SYNONYM = re.compile(
    "|".join(f"(?P<s{at}>{words})" for at, words in enumerate(_SYNONYMS.values()))
)
_REPLACEMENTS = {f"s{at}": word for at, word in enumerate(_SYNONYMS)}
_LIE_WITHIN_OTHERS = (Role.SECTION, Role.FACE, Role.UNIT)
_LETTER_FOR_DIGIT = re.compile(r"(?<=\d)[lo](?![a-z])|(?<![a-z])[lo](?=\d)")
_BRACKET = re.compile(r"\(([^()]*)\)")
# Whatever may join two names in a cell that is understood.
_AND = r"[、,;/&+:·]|(?<=.)(?:以?及|[和与至]|(?<=\d)(?:and|to))(?=.)"
_BETWEEN_NAMES = dict.fromkeys(PLACES, re.compile(_AND)) | {
    Role.SEAM: re.compile(rf"{_AND}| |(?<=[煤层槽号#])(?=[a-z]?\d)"),
    Role.MINE: re.compile(rf"{_AND}|(?<=矿)(?![业务区井])(?=[^()]+$)"),
}
# A dash makes a range only between whole names: 11-2—13-1, 一—三采区, 东一—东三 or B4—B8.
_RANGE = re.compile(
    r".至.|\dto[a-z]*\d|\d(-\d+){3}|[一二三四五六七八九十]-[二三四五六七八九十]"
    r"|(?P<wing>[^\W\d])[\d一二三四五六七八九十]\w{0,3}-(?P=wing)"
)
_BETWEEN_DIGITS = re.compile(rf"(?<=[{''.join(_DIGITS)}])(?=[{''.join(_DIGITS)}])")


class Parts(NamedTuple):
    numbers: tuple[str, ...]
    letters: str


def aliases(key: str, role: Role | None) -> list[str]:
    """The name without its bracket, and the bracket alone unless it only numbers: 1262(1)."""
    inside = [each for each in _BRACKET.findall(key) if len(each) > 1 and not each.isdigit()]
    if not inside:
        return [key]
    return [key, *(level_key(name, role) for name in (_BRACKET.sub("", key), *inside) if name)]


@lru_cache(maxsize=2**16)
def names_in(key: str, role: Role | None) -> tuple[str, ...]:
    """The name itself, and each of those that it lists, as 13-1、11-2 does."""
    listed = _BETWEEN_NAMES[role].split(key) if role and role in PLACES else []
    return tuple(dict.fromkeys([key, *(level_key(n, role) for n in listed if n and n != key)]))


def is_respelling(a: str, b: str, role: Role | None) -> bool:
    return any(_fit(x, y, role) for x in _readings(a, role) for y in _readings(b, role))


def mentions(text: str, key: str) -> bool:
    """Whether a longer name, such as 东1采区1121回风巷, holds this one: 东一."""
    return bool(_words(key).strip()) and _words(key) in _words(text)


def index_keys(key: str, role: Role | None) -> set[str]:
    """A name shares one of these with each of its respellings. With none, it may be any's."""
    parts = _readings(key, role)
    if not all(each.numbers for each in parts):
        return set()
    return {number for each in parts for number in (*each.numbers, "".join(each.numbers))}


def _fit(a: Parts, b: Parts, role: Role | None) -> bool:
    """One has the other's numbers and letters, and perhaps more. A face or a section may also be
    preceded by where it lies, but seam 2 is not seam 11-2."""
    short, long = sorted([a.numbers, b.numbers], key=len)
    starts = range(len(long) - len(short) + 1) if role in _LIE_WITHIN_OTHERS else [0]
    alike = any(long[at : at + len(short)] == short for at in starts)
    alike = alike or "".join(short) == "".join(long)
    return alike and _is_within(*sorted([a.letters, b.letters], key=len))


def _is_within(short: Sequence[str], long: Sequence[str]) -> bool:
    rest = iter(long)
    return all(letter in rest for letter in short)


@lru_cache(maxsize=2**16)
def _readings(key: str, role: Role | None) -> list[Parts]:
    if role in MAY_BE_RANGES and _RANGE.search(key):
        return [Parts((), "")]  # any may lie between its ends
    # A listed name with no number fits the whole already, and alone it would fit too much.
    listed = (name for name in names_in(key, role) if name == key or _parts(name).numbers)
    names = [alias for name in listed for alias in aliases(name, role)]
    if role is Role.SECTION:  # 东一三区段 may be the third of 东一
        names += [_BETWEEN_DIGITS.sub(" ", name) for name in names]
    found = list(map(_parts, dict.fromkeys(names)))
    return [each for each in found if each.numbers or each.letters] or found


def _parts(name: str) -> Parts:
    words = _words(name).split()
    return Parts(tuple(filter(str.isdigit, words)), "".join(filter(str.isalpha, words)))


@lru_cache(maxsize=2**16)
def _words(name: str) -> str:
    """Its numbers and letters, each in one spelling and between spaces."""
    text = _LETTER_FOR_DIGIT.sub(lambda letter: "1" if letter[0] == "l" else "0", name)
    text = _SYNONYM.sub(lambda match: f" {_REPLACEMENTS[match.lastgroup or '']} ", text)
    text = re.sub(r"[a-z]+", lambda word: f" {_ROMAN.get(word[0], word[0])} ", text)
    text = _NUMERAL.sub(lambda numeral: f" {_number(numeral[0])} ", text)
    words = (word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\W\d_]", text))
    return f" {' '.join(words)} "


def in_digits(text: str) -> str:
    return _NUMERAL.sub(lambda numeral: _number(numeral[0]), text)


def _number(numeral: str) -> str:
    """十三 is 13, and so is 一三."""
    tens, ten, ones = numeral.partition("十")
    written = [tens or "一", ones or "零"] if ten else [tens]
    return "".join(str(_DIGITS.get(digit, 0)) for part in written for digit in part)


def is_numbered(key: str | None) -> bool:
    """1121回风巷 is one face in its seam, but each section may have its 回风巷."""
    return bool(key and re.search(r"\d{3}", key))


def share_a_number(a: str, b: str) -> bool:
    """As the roadways of one panel do."""
    return not set(numbers_in(a)).isdisjoint(numbers_in(b))


def numbers_in(face: str) -> list[str]:
    return re.findall(r"\d{3,}", face)


def is_one_mine(a: str, b: str) -> bool:
    """With or without its company's name. 潘一东 is not 潘一, and ledgers write it 潘一(潘一东)."""
    pairs = (
        sorted([x, y], key=len) for x in names_in(a, Role.MINE) for y in names_in(b, Role.MINE)
    )
    return any(
        short == long or (len(short) > 1 and long.endswith(short) and len(long) > len(short) + 1)
        for short, long in pairs
    )
