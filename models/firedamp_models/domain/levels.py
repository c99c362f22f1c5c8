"""Names of mines, seams, faces and other categories: one key for all the spellings of a name."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

from firedamp_models.domain.calendar import EXCEL_EPOCH, MONTHS
from firedamp_models.domain.roles import PLACES, Role

DITTO_MARKS = frozenset(
    {
        "同上",
        "同前",
        "仝上",
        "〃",
        "〃〃",
        "々",
        "″",
        '"',
        "＂",
        "”",
        "“",
        "''",
        "↑",
        "ditto",
        "Ditto",
    }
)
_VARIANTS = str.maketrans(
    "−–—―‐‑_~〜【】[]東礦層區號採風運機順進軌門", "---------()()东矿层区号采风运机顺进轨门"
)
# What may be written or left off. 13-1, 13-1煤 and 13—1 are one seam; 潘一 and 潘一矿 one mine.
_OPTIONAL = {
    Role.SEAM: re.compile(r"^(coal|seam|no\.|#|第)+|(煤层?|[号#槽层]|coal|seam|\.0)+$|(?<=-)-+"),
    Role.MINE: re.compile(r"(煤?矿井?|(coal)?mine|colliery)(?=$|\()"),
    Role.SECTION: re.compile(r"([采盘]?区|区段|section|district|panel)$"),
    # A heading keeps its name as it advances: 1121风巷120m.
    Role.FACE: re.compile(
        r"((?<=[巷槽])掘进)?(工作面|迎头|face)$|(?<=[巷槽山眼门面])[\d.+]+[m米]处?$"
    ),
    Role.UNIT: re.compile(r"(抽采)?(评价)?单元$"),
    Role.HOLE: re.compile(r"^(hole|no\.|[#第孔])+|(钻?孔|[#号])+$"),
}
# 东一 三区段 is not 东13, so a space between two numbers stays.
_NUMERALS = "[零〇一二三四五六七八九十]"
_IDLE_SPACE = re.compile(rf" (?!(?<=\d )\d|(?<={_NUMERALS} ){_NUMERALS})")
MAY_BE_RANGES = (Role.MINE, Role.SEAM, Role.SECTION)
_TILDE = re.compile(r"(?:(?<!\d)(\d+))?[~〜](?=(\d*))")
_MONTH_AND_DAY = re.compile(r"(?:20\d\d[-/年])?0?(\d\d?)[-/月]0?(\d\d?)(?:日|00:00:00)?")


def level_name(value: object) -> str:
    """A category as text, so that 8, 8.0 and "８ " are one seam."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return " ".join(unicodedata.normalize("NFKC", str(value)).split())


@lru_cache(maxsize=8192)
def level_key(name: str, role: Role | None) -> str:
    """Equal for the spellings of one name."""
    name = "".join(filter(str.isprintable, name)).casefold()  # exports leave NULs and the like
    if role is None:
        return name
    key = _IDLE_SPACE.sub("", name) if role in PLACES else name.replace(" ", "")
    if role in MAY_BE_RANGES:
        key = _TILDE.sub(_range_or_hyphen, key)
    key = key.translate(_VARIANTS)
    if role is Role.SEAM:
        key = seam_behind_date(key.replace(" ", "")) or key
    return (_OPTIONAL[role].sub("", key) or key) if role in _OPTIONAL else key


def _range_or_hyphen(tilde: re.Match[str]) -> str:
    """A range runs upward, so 8~9 is 8至9, and 13~1 is 13-1."""
    before, after = tilde[1] or "", tilde[2]
    return before + ("-" if before and after and Decimal(before) > Decimal(after) else "至")


def seam_behind_date(text: str) -> str | None:
    """Excel turns seam 11-2 into 11月2日, and 13-1 into 1月13日 or 13-Jan."""
    if named := re.fullmatch(r"0?(\d\d?)-([a-z]{3})|([a-z]{3})-0?(\d\d?)", text):
        parts = [MONTHS.index(p) + 1 if p in MONTHS else p for p in named.groups() if p]
        return "{}-{}".format(*parts) if set(named.groups()) & set(MONTHS) else None
    if re.fullmatch(r"4\d{4}", text):  # the date, shown as a number again
        text = str(date.fromordinal(EXCEL_EPOCH) + timedelta(int(text)))
    if (match := _MONTH_AND_DAY.fullmatch(text)) and (len(text) > 7 or "月" in text):
        month, day = map(int, match.groups())
        return f"{day}-{month}" if day > 12 else f"{month}-{day}"
    return None


def without_dittos(cells: Sequence[Any]) -> Sequence[Any]:
    """A ditto mark is the cell above. In the first row it stays, and is not understood."""
    if DITTO_MARKS.isdisjoint(cells):
        return cells
    filled = list(cells)
    for row in range(1, len(filled)):
        if filled[row] in DITTO_MARKS:
            filled[row] = filled[row - 1]
    return filled


def renamed(name: str, role: Role | None, same: Sequence[tuple[str, str]]) -> str:
    """Under `--same A=B`, every spelling of A reads as B."""
    return _chosen_names(tuple(same), role).get(level_key(name, role), name)


@lru_cache(maxsize=64)
def _chosen_names(same: tuple[tuple[str, str], ...], role: Role | None) -> dict[str, str]:
    chosen: dict[str, str] = {}
    for pair in same:
        keys = [level_key(level_name(name), role) for name in pair]
        earlier = {chosen.get(key) for key in keys}
        keys += [key for key, name in chosen.items() if name in earlier]
        chosen |= dict.fromkeys(keys, chosen.get(keys[1], level_name(pair[1])))
    return chosen


def spellings(names: Iterable[str | None], role: Role | None) -> list[list[str]]:
    """Each level's spellings. The commonest level comes first, as does its commonest spelling."""
    counts, levels = Counter(filter(None, names)), defaultdict(list)
    for name in sorted(counts, key=lambda name: (-counts[name], name)):
        levels[level_key(name, role)].append(name)
    return sorted(levels.values(), key=lambda level: (-sum(counts[n] for n in level), level[0]))
