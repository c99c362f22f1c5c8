"""What is sent to the record, as parsed ledgers. Files and JSON take one reader."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple, Self

from firedamp import input_limits
from firedamp.questions.run import File
from firedamp.record.configuration import Configuration
from firedamp.record.in_force import InForce
from firedamp.record.keys import KeyRole
from firedamp.record.kinds import ALIASES, DISTINCT, FACES, NAME, OWN_LIMITS, PLACES, POINTS, Kind
from firedamp.record.likely_kinds import likely_kinds
from firedamp.record.rows import RowCells
from firedamp.record.stated_limits import check_stated_limits
from firedamp.store.registry import Served
from firedamp.tables.read.cells import Decimal
from firedamp.tables.read.column import Column
from firedamp.tables.read.encoded import Cells
from firedamp.tables.read.header_rows import LIMITS_HEADERS
from firedamp.tables.read.layout import Layout
from firedamp.tables.read.ledger import RECORD_ENTRY, Ledger, Source, read_ledgers
from firedamp.tables.read.options import ReadingOptions
from firedamp.tables.read.parsed_ledger import ParsedLedger, how_to_settle
from firedamp.tables.read.parsing import parse
from firedamp.tables.read.sheets import check_size
from firedamp_models.domain.fields import RESIDUALS
from firedamp_models.domain.harmless import remark_key
from firedamp_models.domain.rules import RULE_FIELDS
from firedamp_models.messages import FiredampError, Message

SOURCE = "record"  # what its own rows go by, as a file's go by its name
_PLACES_OWN = {
    NAME: "name 名称",
    ALIASES: "aliases alias spellings otherspellings othernames also same 别名 曾用名 其他名称",
    DISTINCT: "distinct",
    OWN_LIMITS: " ".join(LIMITS_HEADERS),
}
_OF_PLACES = {h: (name, None) for name, some in _PLACES_OWN.items() for h in some.split()}


class Import(NamedTuple):
    kind: Kind
    ledgers: Sequence[ParsedLedger]
    options: ReadingOptions  # as the user gave them
    role: KeyRole = KeyRole.ENGINEER  # the sender's; whoever can open the record may do anything

    @classmethod
    def of_files(
        cls,
        kind: Kind,
        files: Sequence[File],
        options: ReadingOptions,
        known: Configuration,
        in_force: InForce,
        *,
        most_rows: int,
    ) -> Self:
        served, own = in_force.to_read(kind), for_the_record(kind, options, known)
        ledgers = read_ledgers(files, own, served.factor_names, may_be_empty=range(len(files)))
        input_limits.check_rows(sum(ledger.rows for ledger in ledgers), most_rows)
        return cls(kind, [_read(kind, ledger, known, in_force) for ledger in ledgers], options)

    @classmethod
    def of_rows(
        cls,
        kind: Kind,
        rows: Sequence[Any],
        options: ReadingOptions,
        known: Configuration,
        in_force: InForce,
    ) -> Self:
        served, own = in_force.to_read(kind), for_the_record(kind, options, known)
        objects = [_cells_of(row if type(row) is dict else {"not_a_row": row}) for row in rows]
        check_size(len(rows), len(set[str]().union(*objects)))
        ledger = ledger_of(objects, own, served.factor_names)
        return cls(kind, [_read(kind, ledger, known, in_force)], options)

    @property
    def is_of_files(self) -> bool:
        return bool(self.ledgers[0].ledger.source.name)

    @property
    def read_log(self) -> list[Message]:
        said = (message for each in self.ledgers for message in each.read_log)
        return [*said, *how_to_settle(self.ledgers)] if self.is_of_files else []

    @property
    def misfits(self) -> list[dict[str, Any]]:
        """The files that look like another kind of ledger."""
        ledgers = (each.ledger for each in self.ledgers if self.is_of_files)
        return [
            {"source": ledger.source.name, "looks_like": [kind.name for kind in likely]}
            for ledger in ledgers
            if ledger.rows and (likely := likely_kinds(ledger)) and self.kind not in likely
        ]


def ledger_of(
    rows: Sequence[RowCells],
    options: ReadingOptions,
    expected: Sequence[str] = (),
    lines: Sequence[int] = (),
) -> Ledger:
    headers = list(dict.fromkeys(chain(*rows)))
    columns = [Cells.of(row.get(header, "") for row in rows) for header in headers]
    numbered = list(lines or range(1, len(rows) + 1))
    layout = Layout("", headers, list(range(len(headers))), columns, numbered)
    return Ledger(layout, Source("", is_workbook=False), replace(options, reread=True), expected)


def stored_ledger(
    rows: Sequence[RowCells], options: ReadingOptions, expected: Sequence[str] = ()
) -> Ledger:
    """Of rows that the record gave. Each one's line is the id of its entry."""
    ledger = ledger_of(rows, options, expected, [row[RECORD_ENTRY] for row in rows])
    ledger.source = replace(ledger.source, name=SOURCE)
    for column in ledger.columns:
        column.letter = "#"  # so that a cell is cited by its entry, as #17
        column.mark = Decimal.POINT
    return ledger


def _cells_of(row: Mapping[str, Any]) -> RowCells:
    return {key: _cell(value) for key, value in row.items() if value is not None}


def _cell(value: Any) -> Any:
    """Whatever JSON holds, as a ledger could."""
    if type(value) is list:
        return "; ".join(map(str, value))
    is_number = type(value) in (int, float) and abs(value) < 2**63 and not math.isnan(value)
    return value if is_number or type(value) is bool else str(value)


def for_the_record(kind: Kind, options: ReadingOptions, known: Configuration) -> ReadingOptions:
    """Names are stored as they were typed. Which of them are one is applied when they are used."""
    remembered = known.remembered[kind]
    meanings = {**remembered.meanings, **(_OF_PLACES if kind is PLACES else {})}
    return replace(
        options,
        same=(),
        distinct=[*options.distinct, *chain(*options.same)],
        at_face=kind is FACES,
        remembered=replace(remembered, same={}, meanings=meanings),
    )


def _read(kind: Kind, ledger: Ledger, known: Configuration, in_force: InForce) -> ParsedLedger:
    parsed = _parse(kind, ledger, in_force.to_read(kind))
    check_stated_limits(kind, parsed, known.places, in_force)
    return parsed


def _parse(kind: Kind, ledger: Ledger, served: Served) -> ParsedLedger:
    """A column that `assess` would refuse stays unread, so that the others' danger is stored."""
    spec, said = kind.spec(served), list[Message]()
    if kind is POINTS:  # residual values stay unread, as they would stop every section's answer
        spec = replace(spec, fields=[each for each in spec.fields if each not in RESIDUALS])
    for column in ledger.in_use if kind is PLACES else ():
        if column.name in _PLACES_OWN:  # a name that is spoken of is understood
            ledger.settled |= set(map(remark_key, column.cells))
        elif column.field in (*RULE_FIELDS, *RESIDUALS):  # no rule would ever look here
            _leave_unread(column)
    while True:
        try:
            parsed = parse(ledger, spec)
        except FiredampError as error:
            details = error.message.details
            at_fault = [
                column
                for column in ledger.in_use
                if column.field
                and (
                    column.header == details.get("header") or column.letter == details.get("letter")
                )
            ]
            if not at_fault:
                raise
            _leave_unread(at_fault[-1])
            said.append(error.message)
        else:
            parsed.read_log += said
            return parsed


def _leave_unread(column: Column) -> None:
    column.name = f"column_{column.letter}"
