"""What an engineer says that a pending entry meant."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import NoneType
from typing import Any, Self

from firedamp.record.rows import Doubt, RowCells
from firedamp.tables.read.options import ReadingOptions
from firedamp_models.domain.harmless import NOTE, remark_key
from firedamp_models.messages import Fault, FiredampError, Message

OPTIONS = ("ignore", "rename", "unit", "same", "distinct")
LONGEST_REASON = 1000


@dataclass
class Settlement:
    options: ReadingOptions = field(default_factory=ReadingOptions)
    cells: RowCells = field(default_factory=dict)  # each corrects or adds one; None takes one away
    replace: bool | None = None  # whether a changed row takes the earlier one's place
    reason: str = ""

    @classmethod
    def parse(cls, said: Mapping[str, Any], typed: Mapping[str, Any]) -> Self:
        """From a JSON object, in which any other key is a cell, and from options as typed."""
        cells = dict(said)
        is_a_name = type(cells.get("unit")) is str and "=" not in cells["unit"]
        options: dict[str, Any] = {
            name: [*typed.get(name, ()), *_texts(cells.pop(name, None))]
            for name in OPTIONS
            if not (name == "unit" and is_a_name)
        }
        replace, reason = cells.pop("replace", None), cells.pop("reason", None)
        if type(replace) not in (bool, NoneType):
            raise FiredampError("invalid_input", [Fault("replace", Message("must_be_flag"))])
        for key in ("cells", "row", "rows", "values"):
            match cells.pop(key, {}):
                case dict(more) | [dict(more)]:
                    cells |= more
                case _:
                    raise FiredampError("invalid_input", [Fault(key, Message("not_an_object"))])
        return cls(ReadingOptions.parse(**options), cells, replace, reason_in(reason or "settled"))

    def options_for(self, doubts: Sequence[Doubt]) -> ReadingOptions:
        """An entry is read again without its file, where row_8 or column_J would mean nothing, or
        another cell."""
        meant = {
            key: doubt.cell if doubt.header == NOTE else doubt.header
            for doubt in doubts
            if doubt.key
            for key in (doubt.key, re.sub(r".*:(?=row_|column_)", "", doubt.key))
        }
        ignore = [meant.get(remark_key(text), text) for text in self.options.ignore]
        rename = {meant.get(text, text): name for text, name in self.options.rename.items()}
        return dataclasses.replace(self.options, ignore=ignore, rename=rename)


def _texts(given: Any) -> list[str]:
    if type(given) is dict:
        return [f"{key}={value}" for key, value in given.items()]
    return [] if given is None else list(map(str, given if type(given) is list else [given]))


def reason_in(given: Any) -> str:
    text = (
        "".join(c if c.isprintable() else " " for c in given).strip() if type(given) is str else ""
    )
    if not 0 < len(text) <= LONGEST_REASON:
        raise FiredampError(
            "invalid_input", [Fault("reason", Message("needs_reason", most=LONGEST_REASON))]
        )
    return text
