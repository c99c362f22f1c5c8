"""What a change would do beyond its own rows, for whoever must decide on it."""

from collections.abc import Iterator
from typing import Any

from firedamp.record.board_view import MOST_PENDING, BoardView, Results
from firedamp.record.change import Change
from firedamp.record.kinds import ANSWERS
from firedamp.record.shown import as_pending
from firedamp_models.assessments.region import CLEARED
from firedamp_models.messages import Language

_RANKS = {"danger": 0, "undetermined": 1, CLEARED: 2}
# How far a clearance reaches, and the sign of going further.
_REACH = {"metres_left": 1, "allowed_to_m": 1, "valid_to_depth_m": 1, "valid_to_elevation_m": -1}
_STATE = ("verdict", *_REACH)

State = dict[str, Any]


def preview(change: Change, before: BoardView, after: BoardView, language: Language) -> State:
    """Of a dry run. Every place is compared, as a remembered answer may settle rows anywhere."""
    withdrawn = [
        as_pending(entry.id, entry.kind, entry, language) | {"is_replaced": successor is not None}
        for entry, successor in list(change.voided.items())[:MOST_PENDING]
    ]
    answers = change.of_kind(ANSWERS)
    changes = [
        *_changes("face", before.faces, after.faces),
        *_changes("section", before.sections, after.sections),
        *_changes("unit", before.units, after.units),
    ]
    return {
        "changes": sorted(changes, key=lambda each: not each["eases"]),
        "withdrawn": withdrawn,
        "withdrawn_count": len(change.voided),
        "remembered": [each.reading for each in answers if each.id > change.before.last_entry],
    }


def _changes(of: str, before: Results, after: Results) -> Iterator[State]:
    def states(results: Results) -> dict[tuple[tuple[str, str], ...], State]:
        return {
            tuple((name, text) for name, text in each[of].items() if text): {
                key: each[key] for key in _STATE if key in each
            }
            for each in results
        }

    old, new = states(before), states(after)
    for place in old | new:
        if (was := old.get(place)) != (will_be := new.get(place)):
            eases = _eases(was or {}, will_be or {})
            yield {"of": of, "place": dict(place), "before": was, "after": will_be, "eases": eases}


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
