"""Just the entries that contradict the list of places are pending for it, whichever came first."""

from firedamp.record.change import Change
from firedamp.record.directory import Directory
from firedamp.record.kinds import KINDS, POINTS
from firedamp.record.places import PlaceList
from firedamp.record.rows import READ_AGAIN, Entry, Row, Why


def follow_the_list(change: Change, places: PlaceList) -> None:
    """`places` is the list as this change has left it."""
    change.take_up(directory := Directory(places))
    doubted = [at for spelling, at in directory.ids.items() if directory.doubts(*spelling)]
    ids = {each.id for each in change.of_places(doubted)}
    ids |= {each.id for each in change.pending() if each.has(Why.LISTED_ELSEWHERE)}
    # A point's face is no part of its spelling.
    points = change.of_places([at for (kind, _), at in directory.ids.items() if kind is POINTS])
    ids |= {e.id for e in points if "face" in e.reading and directory.checked(POINTS, e)}
    entries = change.entries(ids)
    for kind in KINDS.values():
        rows: dict[Entry, Row] = {}
        for entry in (each for each in entries if each.kind == kind.name):
            doubts = directory.checked(kind, entry)
            if len(doubts) != len(entry.doubts) or any(d not in entry.doubts for d in doubts):
                rows[entry] = Row(entry.cells, entry.reading, doubts, entry.source, entry.line)
        added = change.add(kind, list(rows.values()))
        change.void(dict(zip(rows, added, strict=True)), READ_AGAIN)
