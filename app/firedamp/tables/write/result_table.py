"""A table to write: a ledger's own columns, then the results."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from types import NoneType
from typing import Any, Self

import orjson

from firedamp.results.wording import cell_label, column_label, key_label, value_label
from firedamp_models.domain.fields import FIELDS
from firedamp_models.messages import Language, label


@dataclass
class ResultColumn:
    header: str
    cells: list[Any]
    fills: Collection[int] = ()  # the rows that hold an imputed value
    is_input: bool = False
    holds_numbers: bool = False  # as text, having come from a text file
    is_added: bool = False  # an input that Firedamp named, and not the user

    def as_texts(self, write: Callable[[Any], str]) -> list[str]:
        """Every cell as text. Numbers are written all at once, and any other value only once."""
        kinds = set(map(type, self.cells))
        if float in kinds and kinds <= {float, NoneType}:
            numbers = (orjson.dumps(self.cells)[1:-1].decode() + ",").replace(".0,", ",")
            return numbers.replace("null", write(None)).split(",")[:-1]
        if bool in kinds and kinds & {int, float}:  # True equals 1
            return list(map(write, self.cells))
        written = {cell: write(cell) for cell in set(self.cells)}
        return list(map(written.__getitem__, self.cells))

    def in_words(self, language: Language) -> Self:
        if self.is_input and not self.is_added:
            return self
        header = column_label(self.header, language)
        if (
            self.header in FIELDS
            and not header.endswith(")")
            and (unit := FIELDS[self.header].unit)
        ):
            header += f"({unit})"
        words = {
            cell: cell_label(self.header, cell, language)
            for cell in set(self.cells)
            if isinstance(cell, str | bool)
        }
        cells = [words[cell] if isinstance(cell, str | bool) else cell for cell in self.cells]
        return replace(self, header=header, cells=cells)


@dataclass
class ResultTable:
    columns: list[ResultColumn]
    from_text: bool = False
    provenance: list[tuple[str, object]] = field(
        default_factory=list
    )  # the model, rules and reading
    name: str = "results"
    source_rows: Sequence[int] = ()  # where each row stands in the ledger
    failed: Collection[int] = ()

    @property
    def rows(self) -> int:
        return len(self.columns[0].cells)

    def take(self, rows: Sequence[int]) -> Self:
        def kept(marked: Collection[int]) -> set[int]:
            return {at for at, row in enumerate(rows) if row in marked}

        columns = [
            replace(each, cells=[each.cells[row] for row in rows], fills=kept(each.fills))
            for each in self.columns
        ]
        lines = [self.source_rows[row] for row in rows] if self.source_rows else ()
        return replace(self, columns=columns, source_rows=lines, failed=kept(self.failed))

    def in_words(self, language: Language) -> Self:
        """With no code left in it. The user's own columns stay as they are."""
        record = [(key_label(k, language), value_label(k, v, language)) for k, v in self.provenance]
        columns = [column.in_words(language) for column in self.columns]
        return replace(
            self, columns=columns, provenance=record, name=label("sheet", self.name, language)
        )
