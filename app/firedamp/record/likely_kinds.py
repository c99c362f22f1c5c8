"""Which kind of ledger a file looks like. A log that is stored as points would lose its outbursts.

Points need a measurement to show for it, so a log that does not call itself one is still noticed.
"""

import re
from collections.abc import Iterator
from copy import copy
from itertools import takewhile

from firedamp.record.kinds import CHECKS, EVENTS, FACES, PLACES, POINTS, UNITS, Kind
from firedamp.record.rows import Doubt, Row, Why
from firedamp.tables.read.layout import Reason
from firedamp.tables.read.ledger import Ledger
from firedamp.tables.read.notes import row_text
from firedamp.tables.read.remembered import holds_numbers
from firedamp_models.domain import fields as f
from firedamp_models.domain.headers import recognise
from firedamp_models.domain.roles import Role
from firedamp_models.domain.units import folded

_OF_A_LOG = re.compile(
    r"突出(日期|时间|地点|位置|煤岩?量|瓦斯量|强度|类型|事故|事件|记录|台[账帐]|卡片|点)|历次突出"
    r"|outburst(log|date|time|location|size)|event(s|log|date|time)"
)
_MARKS = {
    FACES: {*f.FACE_INDICES, f.ADVANCE},
    UNITS: {f.FROM, f.TO, f.DRAINED, f.RESERVES, f.LONGEST_DAYS},
    CHECKS: set(f.RESIDUALS),
}
_OF_POINTS = {
    f.CONTENT,
    f.PRESSURE,
    f.FIRMNESS,
    f.VELOCITY,
    f.DESTRUCTION,
    f.POROSITY,
    *f.ADSORPTION,
}


def likely_kinds(ledger: Ledger) -> list[Kind]:
    """There are none if its numbers stand under headers that are not known."""
    if any(_OF_A_LOG.search(folded(text)) for text in _headings(ledger)):
        return [EVENTS]
    # A column that this kind has no use for was left unread, and has only its header.
    headings = (recognise(c.header) for c in ledger.in_use if not c.field)
    fields = {c.field for c in ledger.in_use if c.field} | {h.field for h in headings if h}
    roles = {column.role for column in ledger.in_use}
    found = [kind for kind, marks in _MARKS.items() if fields & marks]
    if fields & _OF_POINTS and not {UNITS, CHECKS} & set(found):
        found.append(POINTS)
    if found or Role.STAGE in roles:
        return found or [FACES]
    if any(not (c.field or c.role or c.name == f.ID) and holds_numbers(c) for c in ledger.in_use):
        return []
    has_only_names = fields <= {f.FACE_LENGTH, f.INCLINED} and Role.DATE not in roles
    return [PLACES if has_only_names else EVENTS]


def of_another_kind(kind: Kind, ledger: Ledger, rows: list[Row]) -> list[Row]:
    """Those that must wait. Only points and places would take a log's rows with no other doubt."""
    if kind not in (POINTS, PLACES):
        return []
    if likely := likely_kinds(ledger):
        fits = kind in likely
    else:  # its numbers are unread, and might be set aside, so a point needs more than a position
        fits = kind is PLACES or any(c.field not in (None, *f.POSITIONS) for c in ledger.in_use)
    return [] if fits else [row for row in rows if kind is PLACES or not _speaks_for_itself(row)]


def why_it_does_not_fit(kind: Kind, ledger: Ledger) -> Doubt:
    """A list of places with a depth looks like a log for that alone, and is told so."""
    if kind is PLACES and (positions := [c for c in ledger.in_use if c.field in f.POSITIONS]):
        rest = copy(ledger)
        rest.in_use = [column for column in ledger.in_use if column not in positions]
        if likely_kinds(rest) == [PLACES]:
            return Doubt(Why.UNUSED_POSITION, ", ".join(column.header for column in positions))
    return Doubt(Why.WRONG_KIND, cell=kind.name)


def _speaks_for_itself(point: Row) -> bool:
    return f.OUTBURST.name in point.reading or point.reading.get(f.PRECURSOR.name) is True


def _headings(ledger: Ledger) -> Iterator[str]:
    layout = ledger.layout
    yield from (ledger.source.name, layout.sheet, *(column.header for column in ledger.columns))
    yield from (row_text(row.cells) for row in layout.non_data if row.reason is Reason.TITLE)
    # A title that may state danger has been taken in as a row.
    for at, _ in enumerate(takewhile(layout.included.__contains__, layout.lines)):
        yield row_text([column.cells[at] for column in ledger.columns])
