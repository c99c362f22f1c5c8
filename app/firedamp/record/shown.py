"""Entries as they are shown, and `--where`, `--from` and `--to`, which choose among them."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from firedamp.record import clock
from firedamp.record.kinds import STORED_KINDS
from firedamp.record.rows import OF_THE_LEDGER, Doubt, Entry, Row, RowCells, Why
from firedamp.tables.read.conditions import conditions
from firedamp.tables.read.inspection import first_few
from firedamp_models.domain.calendar import certain_day, one_day
from firedamp_models.domain.choices import CHOICES, choice_of
from firedamp_models.domain.headers import recognise
from firedamp_models.domain.levels import level_key, level_name
from firedamp_models.domain.roles import Role, has_role, role_of
from firedamp_models.domain.wording import has_words
from firedamp_models.messages import FiredampError, Language

_OWN_COLUMNS = ("id", "status", "source", "entered_by", "verdict", "next_step", "name")


class Filter:
    """Conditions on one column are alternatives. A row whose day is not certain is shown."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._wanted: dict[str, dict[str, str]] = {}
        for column, values in conditions(options.get("where") or ()).items():
            name = _column(column)
            self._wanted.setdefault(name, {}).update({_key(name, v): v for v in values})
        first, last = (one_day(text) if (text := options.get(e)) else None for e in ("from", "to"))
        self.days = (first or 1, last or date.max.toordinal()) if first or last else None

    def __bool__(self) -> bool:
        return bool(self._wanted or self.days)

    def fits(self, row: RowCells) -> bool:
        day = self.days and certain_day(row.get("date") or "")
        if self.days and day and not self.days[0] <= day <= self.days[1]:
            return False
        return all(_key(name, row.get(name)) in keys for name, keys in self._wanted.items())

    def check_names(self, rows: Iterable[RowCells]) -> None:
        """A misspelt name would silently leave its rows out."""
        listed = list(rows)
        for name in (name for name in self._wanted if role_of(name)):
            known = {_key(name, row[name]): row[name] for row in listed if row.get(name)}
            for key in self._wanted[name].keys() - known.keys():
                value, values = self._wanted[name][key], first_few(known.values())
                raise FiredampError("no_such_value", column=name, value=value, values=values)


def _column(text: str) -> str:
    heading = recognise(text, at_face=True)
    role = Role.HOLE if has_role(text, Role.HOLE) and text != Role.SITE else role_of(text)
    if not (role or heading or text in _OWN_COLUMNS):
        raise FiredampError("unknown_column", name=text, headers=[*map(str, Role), *_OWN_COLUMNS])
    return str(role or (heading.field.name if heading else text))


def _key(name: str, value: object) -> str:
    role = role_of(name)
    return str((role in CHOICES and choice_of(role, value)) or level_key(level_name(value), role))


def as_pending(at: int, kind: str, row: Row, language: Language) -> dict[str, Any]:
    names = STORED_KINDS[kind].names
    return {
        "id": at,
        "kind": kind,
        "place": {name: row.reading[name] for name in names if name in row.reading},
        "source": row.source,
        "line": row.line,
        "cells": row.cells,
        "reasons": _reasons(kind, row, language),
    }


def as_listed(entry: Entry, facts: Any, language: Language) -> dict[str, Any]:
    """As it was read, and then all else that is known of it."""
    status = "void" if entry.is_void else "pending" if entry.doubts else "accepted"
    void = entry.is_void and {
        "reason": facts.reason,
        "by": facts.voided_by,
        "at": clock.shown(facts.voided_at),
        "replaced_by": entry.successor,
    }
    return entry.reading | {
        "id": entry.id,
        "status": status,
        "cells": entry.cells,
        "source": entry.source,
        "line": entry.line,
        "entered_by": facts.by,
        "entered_at": clock.shown(facts.at),
        "reasons": _reasons(entry.kind, entry, language),
        "void": void or None,
    }


def _reasons(kind: str, row: Row, language: Language) -> list[dict[str, Any]]:
    return [
        {
            "code": doubt.why,
            "message": doubt.message.text(language),
            "header": doubt.header,
            "cell": doubt.cell,
            "settle": _settle(kind, doubt),
        }
        for doubt in row.doubts
    ]


def _settle(kind: str, doubt: Doubt) -> dict[str, Any]:
    """The body that settles it, once any cell in it has been corrected."""
    if doubt.why == Why.CHANGED:
        return {"replace": False}  # both then count, so this can hide no danger
    if doubt.why in OF_THE_LEDGER:
        return {}
    if doubt.why == Why.LISTED_ELSEWHERE:  # of several, the engineer must choose
        return {"cells": {doubt.header: doubt.cell if "; " in doubt.listed else doubt.listed}}
    if doubt.why == Why.NO_PLACE:
        return {"cells": {STORED_KINDS[kind].placed_by[-1]: ""}}
    if doubt.why in (Why.BAD_VALUE, Why.FUTURE_DATE):
        return {"cells": dict(doubt.cells) or {doubt.header: doubt.cell}}
    return {"ignore": [doubt.cell if has_words(doubt.cell) or not doubt.cells else doubt.header]}
