"""What a user has settled before. Unlike an option, it need not fit the file, and gives way."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from firedamp.tables.read.cells import looks_numeric
from firedamp.tables.read.column import Column
from firedamp.tables.read.comments import COMMENTS, are_settled
from firedamp_models.domain.harmless import holds_remarks, remark_key
from firedamp_models.domain.roles import Role
from firedamp_models.domain.units import folded
from firedamp_models.domain.wording import is_gap, plain


@dataclass(frozen=True)
class Remembered:
    """Headers are folded."""

    meanings: Mapping[str, tuple[str, str | None]] = field(default_factory=dict)  # name and unit
    ignored: Collection[str] = ()  # headers over numbers that do not matter
    remarks: Collection[str] = ()  # that are harmless as a note or a remark, by their exact text
    cells: Mapping[str, Collection[str]] = field(default_factory=dict)  # only under that header
    names: Collection[str] = ()  # that are only names, where a name is expected
    same: Mapping[Role | None, Sequence[tuple[str, str]]] = field(default_factory=dict)

    def name(self, column: Column) -> None:
        if self.meanings and (meaning := self.meanings.get(folded(column.header))):
            column.name, column.chosen_unit = meaning

    def harmless_under(self, header: str) -> set[str]:
        """不合格 may be harmless under 支护验收, and is not under 效检结果."""
        remarks = self.remarks if self.remarks and holds_remarks(header) else ()
        return {*remarks, *self.cells.get(folded(header), ())}

    def speaks_of(self, header: str, cell: str) -> bool:
        key, text = folded(header), remark_key(cell)
        return (
            key in self.meanings
            or key in self.ignored
            or text in self.remarks
            or text in self.cells.get(key, ())
            or text in self.names
            or are_settled(cell, self.harmless_under(COMMENTS))
        )

    def ignores(self, column: Column) -> bool:
        """Never a column with words in it, which may say anything."""
        return (
            bool(self.ignored) and folded(column.header) in self.ignored and holds_numbers(column)
        )


def holds_numbers(column: Column) -> bool:
    return all(looks_numeric(cell) or is_gap(plain(cell)) for cell in set(column.cells))
