"""A table to write: a ledger's own columns, then the results."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any


@dataclass
class ResultColumn:
    header: str
    cells: list[Any]
    fills: Collection[int] = ()  # the rows that hold an imputed value
    is_input: bool = False
    holds_numbers: bool = False  # as text, having come from a text file


@dataclass
class ResultTable:
    columns: list[ResultColumn]
    from_text: bool
    record: list[tuple[str, object]] = field(default_factory=list)  # the model, rules and reading

    @property
    def rows(self) -> int:
        return len(self.columns[0].cells)
