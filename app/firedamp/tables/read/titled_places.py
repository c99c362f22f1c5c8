"""A ledger of one mine, seam, section or face often names it only in its title."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache

from firedamp.tables.read.ledger import Ledger
from firedamp.tables.read.notes import row_text
from firedamp_models.domain.levels import level_key
from firedamp_models.domain.named_in_words import written_in
from firedamp_models.domain.roles import Role
from firedamp_models.domain.titles import is_title

_GROUND = (Role.MINE, Role.SEAM, Role.SECTION)


class TitledPlaces:
    def __init__(self, ledger: Ledger, has: Collection[str]) -> None:
        """`has` names the table's fields and roles."""
        self._ledger, self._has = ledger, has
        self._mentioned = cache(lambda role: _names_in(self._other_words(), role))

    def under(self, texts: Sequence[str], role: Role) -> str:
        """The name of the rows under these words. Any other that the table mentions joins it in a
        list, so that no danger is moved away from a place where it may lie."""
        if role is Role.FACE and self._ledger.naming(Role.LOCATION):
            return ""  # the title may name the panel, and the rows its roadways
        titles = (text for text in texts if written_in(text, role) and is_title(text, self._has))
        names = _names_in(titles, role)
        return "、".join((self._mentioned(role) | names).values()) if names else ""

    def _other_words(self) -> Iterator[str]:
        """The cells, and the notes among the rows that are not read as titles."""
        yield from words_in_cells(self._ledger)
        layout, set_aside = self._ledger.layout, self._ledger.ignored_rows
        for row in (r for r in layout.non_data if layout.lines[0] < r.line < layout.lines[-1]):
            if row in set_aside or not is_title(row_text(row.cells), self._has):
                yield row_text(row.cells)


def _names_in(texts: Iterable[str], role: Role) -> dict[str, str]:
    """By their keys."""
    return {level_key(name, role): name for text in texts for name in written_in(text, role)}


def words_in_cells(ledger: Ledger) -> Iterator[str]:
    """But for the names of mines, seams and sections."""
    columns = (column for column in ledger.in_use if column.role not in _GROUND)
    return (text for column in columns for text in column.cells.texts if text)
