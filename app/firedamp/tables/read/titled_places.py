"""A ledger of one mine, seam, section or face often names it only in its title.

Danger with no name may lie anywhere, and a name confines it. So a title's name is taken only where
nothing else in the ledger may speak of another place.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache

from firedamp.tables.read.ledger import Ledger
from firedamp.tables.read.notes import row_text
from firedamp_models.domain.levels import level_key
from firedamp_models.domain.named_in_words import named_in
from firedamp_models.domain.roles import GROUND, Role
from firedamp_models.domain.title_parts import parts_of
from firedamp_models.domain.titles import is_title

_ONLY_A_CODE = re.compile(r"[-\s#.0-9A-Za-z第号测钻孔点左中右]*")


class TitledPlaces:
    def __init__(self, ledger: Ledger, texts: Iterable[str], has: Collection[str]) -> None:
        """`texts` are its sheet's name and its words with no label. `has` names its fields."""
        self._ledger, self._has = ledger, has
        self._parts = {text: list(parts_of(text)) for text in set(texts) if is_title(text, has)}
        self._is_certain = cache(self._nothing_contradicts)

    def under(self, texts: Sequence[str], role: Role) -> str:
        """The name of the rows under these words. Several make a list, of which they may be any."""
        names = self._names(texts, role)
        return "、".join(names.values()) if names and self._is_certain(role) else ""

    def _names(self, texts: Iterable[str], role: Role | None) -> dict[str, str]:
        """By their keys."""
        parts = (part for text in texts for part in self._parts.get(text, ()))
        return {level_key(name, role): name for kind, name in parts if kind is role}

    def _nothing_contradicts(self, role: Role) -> bool:
        if not all(map(self._repeats_a_name, self._names(self._parts, None).values())):
            return False
        if role in (Role.SECTION, Role.FACE) and self._rows_say_where_they_are():
            return False
        mentioned = {key for words in self._other_words() for key in named_in(words, role)}
        return mentioned <= self._names(self._parts, role).keys()

    def _repeats_a_name(self, words: str) -> bool:
        """As a sheet called 东一 does, under the title 东一采区."""
        roles = (*GROUND, Role.FACE)
        return any(level_key(words, role) in self._names(self._parts, role) for role in roles)

    def _rows_say_where_they_are(self) -> bool:
        holes = (text for column in self._ledger.naming(Role.HOLE) for text in column.cells.texts)
        are_codes = all(map(_ONLY_A_CODE.fullmatch, holes))
        return bool(self._ledger.naming(Role.LOCATION)) or not are_codes

    def _other_words(self) -> Iterator[str]:
        """The cells, and the notes that are not read as titles, even if they were set aside."""
        yield from words_in_cells(self._ledger)
        for row in self._ledger.layout.non_data:
            if row in self._ledger.ignored_rows or not is_title(row_text(row.cells), self._has):
                yield row_text(row.cells)


def words_in_cells(ledger: Ledger) -> Iterator[str]:
    """But for the names of mines, seams and sections."""
    columns = (column for column in ledger.in_use if column.role not in GROUND)
    return (text for column in columns for text in column.cells.texts if text)
