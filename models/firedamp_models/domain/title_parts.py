"""A title cut into its places, with nothing dropped: 八矿, 己15煤层, 己四采区 and 14140机巷."""

import re
from collections.abc import Iterator
from itertools import groupby

from firedamp_models.domain.levels import level_name
from firedamp_models.domain.named_in_words import without_mines, written_in
from firedamp_models.domain.roles import Role
from firedamp_models.domain.titles import without_ledger_words

_ENDINGS = {
    Role.SEAM: r"(?<=[\da-zA-Z一二三四五六七八九十#号组上下)])煤(?![巷柱仓])层?",
    Role.SECTION: "[采盘]区|区段",
    Role.FACE: "巷道?|顺槽|切眼|[上下]山|石门|面",
}
_PART = re.compile(rf".*?(?:{'|'.join(_ENDINGS.values())})|.+")
_JOINING = " 、,-—和与及"
_NAMES_NO_PLACE = re.compile(
    "([煤岩]巷|掘进|回采|综[采掘放]|采煤|工作面|巷道|石门|煤层?|[采盘]区|区段|矿井|开采|本|[、和与及])*"
    r"|(19|20)\d\d([-/.]\d\d?)*|\d\d?(\.\d\d?)?|第?[一二三四]?|[早中晚夜]"
)
_ENGLISH_SEAM = re.compile(r"(?i)\bseam:? ?[a-z]?\d[-\d]*")


def parts_of(title: str) -> Iterator[tuple[Role | None, str]]:
    """Each name with its kind. That is None for words such as 东二 or 1122, which do not say."""
    text = level_name(title)
    yield from ((Role.MINE, name) for name in written_in(text, Role.MINE))
    for words in _ENGLISH_SEAM.findall(text):
        yield from ((Role.SEAM, name) for name in written_in(words, Role.SEAM))
    for words in without_ledger_words(_ENGLISH_SEAM.sub(" ", without_mines(text))):
        # Parts of one kind make one name: 1121工作面回风巷, or 1121回风巷、运输巷.
        for role, parts in groupby(_PART.findall(words), key=_kind):
            if not _NAMES_NO_PLACE.fullmatch(name := "".join(parts).strip(_JOINING)):
                yield role, name


def _kind(part: str) -> Role | None:
    return next((role for role, end in _ENDINGS.items() if re.search(f"({end})$", part)), None)
