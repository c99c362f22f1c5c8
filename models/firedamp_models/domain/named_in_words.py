"""The mines, seams and sections that a title or a remark names: 潘一矿11-2煤层瓦斯含量表."""

import re

from firedamp_models.domain.levels import level_key, level_name
from firedamp_models.domain.respelling import aliases, in_digits
from firedamp_models.domain.roles import Role

_NUMBER = r"(?:\d\d?|[一二三四五六七八九十]{1,3})"
_SEAM = rf"[a-z甲乙丙丁戊己庚]?{_NUMBER}(?:[-—–~]?{_NUMBER})?[上下]?"
_SECTION = rf"[东南西北甲乙丙丁戊己庚]*{_NUMBER}"
_AND = r" ?[、,/和与及至—~-] ?"
# Each has one group, the name as it is written. That may be a list, as in 13-1、11-2煤层.
_PATTERNS = {
    Role.MINE: (
        r"(?:[一-龥]*(?:集团|公司|矿务局|[年月]度?))?([一-龥]+?煤?矿)(?![业区务长压山工层石物])井?",
        r"([a-z]+(?: coal)? (?:mine|colliery))\b",
    ),
    Role.SEAM: (
        rf"(?<![a-z\d.单同表-])((?:{_SEAM}[#号]?{_AND}){{0,9}}?{_SEAM}[#号]?(?:煤层?|槽))"
        "(?![样芯矿业巷仓])",
        rf"(?:煤层(?:编号)?:|\bseam:?) ?({_SEAM})",
    ),
    Role.SECTION: (
        rf"((?:{_SECTION}{_AND}){{0,9}}{_SECTION}(?:[采盘]区(?:{_SECTION}区段)?|区段))",
    ),
}
_COMPILED = {role: [re.compile(f"(?i){p}") for p in each] for role, each in _PATTERNS.items()}
_MAY_NAME_ONE = re.compile("(?i)[矿煤槽区]|mine|colliery|seam")
# 本矿 and 突出矿井 are no names.
_ANY_MINE = re.compile(
    r"(?i)([某本我全该的年月日]|^|突出|瓦斯)煤?矿$|^((the|a|our)( coal)?|coal) (mine|colliery)$"
)


def written_in(words: str, role: Role) -> list[str]:
    """A mine's name comes without its company's, but may have other words before it."""
    if not _MAY_NAME_ONE.search(words):
        return []
    text = level_name(words)
    found = (name for pattern in _COMPILED.get(role, ()) for name in pattern.findall(text))
    return [name for name in found if not _ANY_MINE.search(name)]


def named_in(words: str, role: Role) -> set[str]:
    """Their keys."""
    return {level_key(name, role) for name in written_in(words, role)}


def without_mines(text: str) -> str:
    """And their companies."""
    for pattern in _COMPILED[Role.MINE]:
        text = pattern.sub(" ", text)
    return text


def may_be_a_seam(text: str) -> bool:
    """11-2, which may as well be a day."""
    return bool(re.fullmatch(r"(?i)[a-z]?[1-9]\d?-[1-9]", level_name(text)))


def may_mean(found: str, key: str, role: Role) -> bool:
    """Whether a name from `named_in` is this one."""
    if role is Role.MINE:
        return any(found.endswith(name) or name.endswith(found) for name in aliases(key, role))
    return in_digits(found) == in_digits(key)
