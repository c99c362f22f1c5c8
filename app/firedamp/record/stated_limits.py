"""A column such as K1临界值, which only repeats a limit if that is in force at the row's place."""

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from firedamp.record.in_force import InForce
from firedamp.record.kinds import PLACES, Kind
from firedamp.record.place_limits import PlaceLimits
from firedamp.record.places import PlaceList
from firedamp.record.reading import names_by_row
from firedamp.record.rows import RowCells
from firedamp.tables.read.parsed_ledger import ParsedLedger
from firedamp_models.domain.headers import recognise
from firedamp_models.domain.levels import level_name
from firedamp_models.domain.limits import LIMITS, is_looser
from firedamp_models.messages import FiredampError

_LIMIT = re.compile(r"临界值|[ _]limit\b", re.IGNORECASE)
_NUMBER = re.compile(r"\d+(\.\d+)?")


@lru_cache(maxsize=1024)
def limit_stated_under(header: str) -> str | None:
    heading = _LIMIT.search(header) and recognise(_LIMIT.sub("", header), at_face=True)
    return heading.field.name if heading and heading.field.name in LIMITS else None


def check_stated_limits(
    kind: Kind, parsed: ParsedLedger, places: PlaceList, in_force: InForce
) -> None:
    """The limit in force is understood. A stricter one never is, even if it is the statute's."""
    unread = (column for column in parsed.ledger.in_use if column not in parsed.read)
    stating = {column: name for column in unread if (name := limit_stated_under(column.header))}
    if not stating or kind is PLACES:
        return
    rows = list(_places_of(kind, parsed, places))
    try:
        own = PlaceLimits(in_force, places, kind, rows)
        limits = [own.of(row) for row in rows]
    except FiredampError:  # rows are stored even while the limits are not valid
        return
    for column, name in stating.items():
        stated = np.array(list(map(_number, column.cells)))
        holding = np.array([getattr(each, name) for each in limits])
        is_stricter = [is_looser(name, *pair) for pair in zip(holding, stated, strict=True)]
        was_unread, key = parsed.unread_in.pop(column, False), parsed.ledger.key_of(column)
        parsed.to_settle.pop(key, None)
        in_doubt = (was_unread & (stated != holding)) | np.array(is_stricter, bool)
        parsed.mark_cells(column, {key: in_doubt & parsed.ledger.layout.is_data})


def _places_of(kind: Kind, parsed: ParsedLedger, places: PlaceList) -> Iterator[RowCells]:
    known: dict[tuple[object, ...], RowCells] = {}
    for names in names_by_row(kind, parsed):
        if (spelling := tuple(names.items())) not in known:
            known[spelling] = places.placement(kind, names).names
        yield known[spelling]


def _number(cell: object) -> float:
    return float(text) if _NUMBER.fullmatch(text := level_name(cell)) else np.nan
