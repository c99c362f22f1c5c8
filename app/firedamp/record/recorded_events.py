"""The record's outbursts and precursors, held against rows that come from outside it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain

from firedamp.questions.registry import SECTION
from firedamp.questions.run import Run
from firedamp.record.asking import readings_of
from firedamp.record.kinds import EVENTS, FACES, POINTS
from firedamp.record.places import PlaceList, key_of, section_of
from firedamp.record.rows import RowCells
from firedamp.store.recorded import Files, Names, Reaching
from firedamp.store.registry import Served
from firedamp.tables.read.ledger import RECORD_ENTRY
from firedamp_models.assessments.by_place import Judgement
from firedamp_models.assessments.events import EVENT_FIELDS, is_event
from firedamp_models.assessments.outburst_log import EVENTS as LOG
from firedamp_models.assessments.outburst_log import GROUND, OutburstLog
from firedamp_models.assessments.points import Point
from firedamp_models.domain.levels import level_key
from firedamp_models.domain.limits import STATUTE
from firedamp_models.domain.places import Place, Places, has_no_other_name
from firedamp_models.domain.readings import Readings, concatenate
from firedamp_models.domain.respelling import is_numbered, is_respelling, mentions, share_a_number
from firedamp_models.domain.roles import Role

_OF_AN_EVENT = {RECORD_ENTRY, *POINTS.names, *(of.name for of in EVENT_FIELDS)}
MOST_CITED = 5


class RecordedEvents:
    """Of one moment."""

    def __init__(
        self,
        logged: Sequence[RowCells],
        at_points: Sequence[RowCells],
        in_workings: Sequence[RowCells],
        pending: Sequence[RowCells],
        named: Sequence[RowCells],
        places: PlaceList,
    ) -> None:
        """`in_workings` are at faces, units and check points. `named` are all the record's rows."""
        self._places = places
        self._pending = {key_of(row, FACES.names): f"#{row[RECORD_ENTRY]}" for row in pending}
        self._named = _table([*{section_of(row): row for row in named}.values()])
        logged = [each for row in logged for each in self._in_its_sections(row)]
        in_workings = [
            each
            for row in in_workings
            for each in ([row] if "section" in row else self._in_its_sections(row))
        ]
        self._logs = self._read([*logged, *_bare(at_points)]), self._read(_bare(in_workings))
        self._rows = [*logged, *at_points], in_workings  # those of each log, whole
        self._cached = lru_cache(maxsize=256)(self._reaching)

    def reaching(self, files: Files, distinct: tuple[str, ...], *, of_sections: bool) -> Reaching:
        return self._cached(files, distinct, of_sections=of_sections)

    def _in_its_sections(self, row: RowCells) -> list[RowCells]:
        """A log may name only a face, or put a numbered one in the wrong section."""
        ground = key_of(row, POINTS.names)
        unplaced_face = "" if "section" in row else row.get("face", "")
        sections = {
            listed["section"]: None
            for listed in self._places.listed
            if "section" in listed
            and (face := key_of(listed, ["face"])[0])
            and has_no_other_name(
                ground[:GROUND] if is_numbered(face) else ground, key_of(listed, POINTS.names)
            )
            and (_is_at(row, face) or share_a_number(unplaced_face, face))
        }
        # The row itself stays, as one with no section reaches further.
        return [row, *(row | {"section": name} for name in sections if name != row.get("section"))]

    def _read(self, rows: Sequence[RowCells]) -> Readings:
        log = readings_of(EVENTS, rows, Run(SECTION, Served(None)), self._places)
        log.labels = [f"#{row[RECORD_ENTRY]}" for row in rows]
        return log

    def _reaching(self, files: Files, distinct: tuple[str, ...], *, of_sections: bool) -> Reaching:
        asked = concatenate([_table(list(map(self._renamed, file))) for file in files])
        distinct = (*distinct, *self._places.distinct)
        logged, in_workings = (
            _reaching(Places(POINTS.names, [asked, log, self._named], distinct), asked, log, whole)
            for log, whole in zip(self._logs, self._rows, strict=True)
        )
        rows = {names: at for at, names in enumerate(chain(*files))}

        def entries(names: Names, points: Sequence[Point]) -> list[str]:
            # Few faces state a level. As on the board, their events then hold their own section.
            waived = "event_level_unknown" if of_sections else ""
            row, face = rows[names], key_of(self._renamed(names), ["face"])[0]
            found = (*logged(row, face, points, ""), *in_workings(row, face, points, waived))
            return list(dict.fromkeys([*found, *self._pending_at(names)]))[:MOST_CITED]

        return entries

    def _pending_at(self, names: Names) -> Iterator[str]:
        """Whatever they say, they hold the face that they name, or else their section or seam."""
        own = key_of(self._renamed(names), FACES.names)
        for place, entry in self._pending.items():
            stated = [at for at in range(GROUND, len(place)) if place[at]][-1:]
            if all(own[at] for at in stated) and all(
                _may_be_one(own[at], place[at], FACES.names[at]) for at in (*range(GROUND), *stated)
            ):
                yield entry

    def _renamed(self, names: Names) -> RowCells:
        stated = {column: name for column, name in zip(FACES.names, names, strict=False) if name}
        return self._places.renamed(stated)


def _reaching(
    places: Places, asked: Readings, log: Readings, rows: Sequence[RowCells]
) -> Callable[[int, str | None, Sequence[Point], str], Iterator[str]]:
    outbursts, (of_asked, of_log, *_) = OutburstLog(places, asked, log, STATUTE), places.of_rows
    events = is_event(log, is_log=True).nonzero()[0].tolist()

    @cache
    def in_ground(ground: Place) -> list[int]:
        return [at for at in events if places.may_be(ground, of_log[at])]

    def entries(row: int, face: str | None, points: Sequence[Point], waived: str) -> Iterator[str]:
        found, ground = Judgement(None, {LOG: []}), of_asked[row][:GROUND]
        outbursts.apply(of_asked[row], points, found)
        yield from (str(each.details["row"]) for each in found.causes if "row" in each.details)
        yield from map(log.label, found.rows[LOG])
        if face and is_numbered(face):
            yield from (log.label(at) for at in in_ground(ground) if _is_at(rows[at], face))
        if not found.dangers and any(each.code != waived for each in found.obstacles):
            yield from map(log.label, in_ground(ground) or range(log.rows))

    return entries


def _may_be_one(a: str | None, b: str | None, column: str) -> bool:
    return not (a and b) or is_respelling(a, b, Role(column))


def _bare(rows: Sequence[RowCells]) -> list[RowCells]:
    return [{name: cell for name, cell in row.items() if name in _OF_AN_EVENT} for row in rows]


def _table(rows: Sequence[RowCells]) -> Readings:
    return Readings(len(rows), {name: [row.get(name) for row in rows] for name in POINTS.names})


def _is_at(row: RowCells, face: str) -> bool:
    """A log may name a face only in the words of its location."""
    (own,), words = key_of(row, ["face"]), level_key(row.get("location", ""), None)
    if own and is_numbered(own) and is_numbered(face) and is_respelling(own, face, Role.FACE):
        return True
    return own == face or (is_numbered(face) and mentions(words, face))
