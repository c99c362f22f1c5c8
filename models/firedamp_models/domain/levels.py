"""Names of mines, seams and other categories, and when two spellings are one name."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

from firedamp_models.domain.roles import Role

_DASHES = str.maketrans(dict.fromkeys("−–—―‐‑_~〜", "-"))
# What may be written or left off. 13-1, 13-1煤 and 13—1 are one seam; 潘一 and 潘一矿 one mine.
_OPTIONAL = {
    Role.SEAM: re.compile(r"^(coal|seam|no\.|#|第)+|(煤层?|[号#槽层]|coal|seam|\.0)+$|(?<=-)-+"),
    Role.MINE: re.compile(r"(煤?矿井?|(coal)?mine|colliery)(?=$|\()"),
}


def level_name(value: object) -> str:
    """A category as text, so that 8, 8.0 and "８ " are one seam."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return " ".join(unicodedata.normalize("NFKC", str(value)).split())


def level_key(name: str, role: Role | None) -> str:
    """Equal for the spellings of one name."""
    name = "".join(filter(str.isprintable, name)).casefold()  # exports leave NULs and the like
    if role is None:
        return name
    key = name.replace(" ", "").translate(_DASHES)
    return (_OPTIONAL[role].sub("", key) or key) if role in _OPTIONAL else key


def spellings(names: Iterable[str | None], role: Role | None) -> list[list[str]]:
    """Each level's spellings. The commonest level comes first, as does its commonest spelling."""
    counts, levels = Counter(filter(None, names)), defaultdict(list)
    for name in sorted(counts, key=lambda name: (-counts[name], name)):
        levels[level_key(name, role)].append(name)
    return sorted(levels.values(), key=lambda level: (-sum(counts[n] for n in level), level[0]))
