"""What a user says to settle an ambiguous file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, Self

from firedamp.tables.read.file_options import (
    applying,
    for_all,
    for_one,
    sheets_in,
)
from firedamp.tables.read.remembered import Remembered
from firedamp_models.domain.harmless import remark_key
from firedamp_models.domain.roles import Role
from firedamp_models.messages import FiredampError


@dataclass(frozen=True)
class ReadingOptions:
    """What a user says to settle an ambiguous file. Columns go by header or by field name."""

    sheet: str | None = None
    rename: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    ignore: Sequence[str] = ()
    positive: Sequence[str] = ()
    encoding: str | None = None
    same: Sequence[tuple[str, str]] = ()
    distinct: Sequence[str] = ()
    at_face: bool = False  # so that a bare S or q is a face index
    shared: bool = False  # by several files, so that a column may be missing from this one
    reread: bool = False  # the options were found to fit when the file was first read
    remembered: Remembered = field(default_factory=Remembered)

    @property
    def settled(self) -> frozenset[str]:
        """The names and remarks that the user has spoken of, which thus count as understood."""
        return frozenset(map(remark_key, (*self.ignore, *self.distinct, *chain(*self.same))))

    @property
    def column_keys(self) -> list[str]:
        return [*self.rename, *self.units, *self.ignore]

    def of_file(self, at: int) -> Self:
        """As they apply to one of the files that are read together."""
        sheets = sheets_in(self.sheet)
        return replace(
            self,
            sheet=next(iter(for_one(sheets, at) or for_all(sheets)), None),
            rename=applying(self.rename, at),
            units=applying(self.units, at),
            ignore=[*for_all(self.ignore), *for_one(self.ignore, at)],
        )

    def same_as(self, role: Role | None) -> list[tuple[str, str]]:
        return [*self.remembered.same.get(role, ()), *self.same] if role else []

    @classmethod
    def parse(
        cls,
        sheet: str | None = None,
        rename: Sequence[str] = (),
        unit: Sequence[str] = (),
        same: Sequence[str] = (),
        **others: Any,
    ) -> Self:
        """From options as they are typed: HEADER=FIELD, HEADER=UNIT and A=B."""
        return cls(sheet, _pairs(rename), _pairs(unit), same=list(map(pair, same)), **others)


def _pairs(options: Sequence[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for header, value in map(pair, options):
        if found.setdefault(header, value) != value:
            raise FiredampError("option_twice", option=header)
    return found


def listed(text: str | None) -> list[str]:
    return [item.strip() for item in (text or "").replace("，", ",").split(",") if item.strip()]


def pair(option: str) -> tuple[str, str]:
    header, _, value = option.replace("＝", "=").rpartition("=")
    if not header.strip() or not value.strip():
        raise FiredampError("bad_pair", option=option)
    return header.strip(), value.strip()
