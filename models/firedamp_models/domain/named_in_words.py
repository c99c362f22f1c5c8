"""The mines, seams and sections that a title or a remark names: 潘一矿11-2煤层瓦斯含量表."""

import re

from firedamp_models.domain.levels import level_key, level_name
from firedamp_models.domain.respelling import aliases, in_digits
from firedamp_models.domain.roles import Role

_NUMBER = r"(?:\d\d?|[一二三四五六七八九十]{1,3})"
_SEAM = rf"(?<![a-z\d.单同-])([a-z]?{_NUMBER}(?:[-—–~]?{_NUMBER})?[上下]?)"
_PATTERNS = {
    Role.MINE: (
        r"(?:[一-龥]*(?:集团|公司|矿务局|[年月]度?))?([一-龥]+?)煤?矿(?![业区务长压山工层石物])",
        r"([a-z]+)(?: coal)? (?:mine|colliery)\b",
    ),
    Role.SEAM: (
        rf"{_SEAM}[#号]?[煤槽](?![样芯矿业巷仓])",
        rf"(?:煤层(?:编号)?:|\bseam:?) ?{_SEAM}",
    ),
    Role.SECTION: (rf"([东南西北]*{_NUMBER})[采盘]区",),
}
_COMPILED = {role: list(map(re.compile, each)) for role, each in _PATTERNS.items()}
_MAY_NAME_ONE = re.compile("(?i)[矿煤槽区]|mine|colliery|seam")
# 本矿 and 突出矿井 are no names.
_ANY_MINE = re.compile(r"([某本我全该煤的年月日]|突出|瓦斯|\b(the|a|our|coal))$")


def named_in(words: str, role: Role) -> set[str]:
    """Their keys. A mine's comes without its company's, but may have other words before it."""
    if not _MAY_NAME_ONE.search(words):
        return set()
    text = level_name(words).casefold()
    found = (name for pattern in _COMPILED.get(role, ()) for name in pattern.findall(text))
    return {level_key(name, role) for name in found if not _ANY_MINE.search(name)}


def may_mean(found: str, key: str, role: Role) -> bool:
    """Whether a name from `named_in` is this one."""
    if role is Role.MINE:
        return any(found.endswith(name) or name.endswith(found) for name in aliases(key, role))
    return in_digits(found) == in_digits(key)
