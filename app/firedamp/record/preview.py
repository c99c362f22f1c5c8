"""What a change would do beyond its own rows, for whoever must decide on it."""

from collections.abc import Iterator
from typing import Any

from firedamp.record.board import Board
from firedamp.record.board_view import MOST_PENDING, BoardView, Results
from firedamp.record.change import Change
from firedamp.record.kinds import ANSWERS, FACES, POINTS, UNITS
from firedamp.record.places import PlaceList
from firedamp.record.shown import as_pending
from firedamp_models.assessments.ground import CLEARED
from firedamp_models.messages import Language

_RANKS = {"danger": 0, "undetermined": 1, CLEARED: 2}
# How far a clearance reaches, and the sign of going further.
_REACH = {"metres_left": 1, "allowed_to_m": 1, "valid_to_depth_m": 1, "valid_to_elevation_m": -1}
_PLACES = {
    "face": (FACES, FACES.names),
    "section": (POINTS, POINTS.names),
    "unit": (UNITS, ("mine", "seam", "unit")),
}

State = dict[str, Any]


def preview(change: Change, before: BoardView, board: Board, language: Language) -> State:
    """Of a dry run. Every place is compared, as a remembered answer may settle rows anywhere."""
    withdrawn = [
        as_pending(entry.id, entry.kind, entry, language) | {"is_replaced": successor is not None}
        for entry, successor in list(change.voided.items())[:MOST_PENDING]
    ]
    answers, after = change.of_kind(ANSWERS), board.view(language)
    changes = [
        *_changes("face", before.faces, after.faces, board.listed),
        *_changes("section", before.sections, after.sections, board.listed),
        *_changes("unit", before.units, after.units, board.listed),
    ]
    return {
        "changes": sorted(changes, key=lambda each: not each["eases"]),
        "withdrawn": withdrawn,
        "withdrawn_count": len(change.voided),
        "remembered": [each.reading for each in answers if each.id > change.before.last_entry],
    }


def _changes(of: str, before: Results, after: Results, listed: PlaceList) -> Iterator[State]:
    """A place that the list of places now spells otherwise is still the same place."""
    kind, columns = _PLACES[of]
    old, new = (
        {tuple((n, text) for n, text in each[of].items() if text): _state(each) for each in some}
        for some in (before, after)
    )
    by_key = {listed.key(kind, dict(place), columns): place for place in new}
    becomes = {
        place: place if place in new else by_key.get(listed.key(kind, dict(place), columns), place)
        for place in old
    }
    pairs = [(now, old[place]) for place, now in becomes.items()]
    continued = set(becomes.values())
    for place, was in [*pairs, *((place, {}) for place in new if place not in continued)]:
        if was != (will_be := new.get(place, {})):
            states = {"before": was or None, "after": will_be or None}
            yield {"of": of, "place": dict(place), **states, "eases": _eases(was, will_be)}


def _state(result: State) -> State:
    return {key: result[key] for key in ("verdict", *_REACH) if key in result}


def _eases(before: State, after: State) -> bool:
    """Whether the place would look safer. A warning that leaves the board does so too."""
    if not after:
        return before.get("verdict") != CLEARED
    if not before:
        return bool(after["verdict"] == CLEARED)
    if before["verdict"] != CLEARED or after["verdict"] != CLEARED:
        return _RANKS[after["verdict"]] > _RANKS[before["verdict"]]
    return any(
        before.get(key) is None or sign * after[key] > sign * before[key]
        for key, sign in _REACH.items()
        if after.get(key) is not None
    )
