"""Every name of a place in the record, and the others that it is not yet told apart from."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from typing_extensions import TypedDict

from firedamp.record.answers import OTHERS
from firedamp.record.kinds import KINDS, PLACES
from firedamp_models.domain.places import PlaceIndex, Places
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.respelling import is_respelling

if TYPE_CHECKING:
    from firedamp.record.board import Board

MOST_CANDIDATES = 20


class Name(TypedDict):
    """`kinds` are the ledgers that use it. `may_be` has its respellings first. `distinct` is the
    cell of a row of places that tells it apart from them all, and from no later respelling."""

    of: str
    name: str
    kinds: list[str]
    may_be: list[str]
    distinct: str


def names_in(board: "Board") -> Iterator[Name]:
    """As on the board, all the rows of one kind count as one file."""
    rows = {
        kind.name: [each.names for each in board.placements[kind].values()]
        for kind in KINDS.values()
    }
    rows[PLACES.name] = board.listed.listed
    for column in PLACES.names:
        tables = [Readings(len(r), {column: [row.get(column) for row in r]}) for r in rows.values()]
        places = Places([column], tables, board.listed.distinct)
        [names] = places.names
        index = PlaceIndex(places, [(key,) for key in names.shown])
        for key in sorted(names.shown):
            others = {other for (other,) in index.possibly((key,)) if other and other != key}
            alike = sorted(other for other in others if is_respelling(key, other, names.role))
            ranked = [*alike, *sorted(others.difference(alike))]
            yield Name(
                of=column,
                name=names.shown[key],
                kinds=[kind for at, kind in enumerate(rows) if key in names.of_rows[at]],
                may_be=[names.shown[other] for other in ranked[:MOST_CANDIDATES]],
                distinct="; ".join(names.shown[other] for other in alike) or OTHERS,
            )
