"""Pending entries that may tell of regional danger. Each holds its own place whatever it says;
these hold the ground around it too, as they would once they were understood."""

from collections.abc import Iterable, Iterator, Mapping

from firedamp.record.kinds import ANSWERS, FACES, STORED_KINDS, Kind
from firedamp.record.places import Placement, key_of
from firedamp.record.rows import Doubt, Entry, Why
from firedamp_models.assessments.events import Event
from firedamp_models.domain import fields as f
from firedamp_models.domain.wording import names_danger, plain

_REGIONAL = {of.name for of in (f.PRESSURE, f.CONTENT, *f.RESIDUALS, f.PRECURSOR, f.OUTBURST)}


def suspected_in(
    pending: Iterable[Entry], placements: Mapping[Kind, Mapping[int, Placement]]
) -> Iterator[Event]:
    for entry in pending:
        if (kind := STORED_KINDS[entry.kind]) is not ANSWERS and is_suspect(entry.doubts):
            place = key_of(placements[kind][entry.names_id].names, FACES.names)
            stated = (entry.reading.get(of.name) for of in (f.DEPTH, f.ELEVATION))
            depth, elevation = (at if isinstance(at, int | float) else None for at in stated)
            yield Event("", None, place, depth, elevation, location=None)


def is_suspect(doubts: Iterable[Doubt]) -> bool:
    return any(map(_alarms, doubts))


def _alarms(doubt: Doubt) -> bool:
    if doubt.why == Why.BAD_VALUE and doubt.field in _REGIONAL:
        return doubt.cell not in ("", "0")
    return doubt.why in (Why.UNREAD, Why.BAD_VALUE) and names_danger(plain(doubt.cell))
