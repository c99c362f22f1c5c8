"""The record's outbursts and precursors, held against rows that come from outside it."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain

from firedamp.questions.registry import SECTION
from firedamp.questions.run import Run
from firedamp.record.asking import readings_of
from firedamp.record.kinds import EVENTS, POINTS
from firedamp.record.places import PlaceList, key_of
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
from firedamp_models.domain.places import Places, has_no_other_name
from firedamp_models.domain.readings import Readings, concatenate
from firedamp_models.domain.respelling import is_numbered, mentions

_OF_AN_EVENT = {RECORD_ENTRY, *POINTS.names, *(of.name for of in EVENT_FIELDS)}
MOST_CITED = 5


class RecordedEvents:
    """Of one moment."""

    def __init__(
        self,
        logged: Sequence[RowCells],
        at_points: Sequence[RowCells],
        in_workings: Sequence[RowCells],
        named: Sequence[RowCells],
        places: PlaceList,
    ) -> None:
        """`in_workings` are at faces, units and check points. `named` are all the record's rows."""
        self._places = places
        self._named = _table([*{tuple(map(row.get, POINTS.names)) for row in named}])
        logged = [each for row in logged for each in self._in_its_sections(row)]
        self._logs = self._read([*logged, *_bare(at_points)]), self._read(_bare(in_workings))
        self._cached = lru_cache(maxsize=256)(self._reaching)

    def reaching(self, files: Files, distinct: tuple[str, ...], *, of_sections: bool) -> Reaching:
        return self._cached(files, distinct, of_sections=of_sections)

    def _in_its_sections(self, row: RowCells) -> list[RowCells]:
        """A log may name only a face, also in the words of its location."""
        ground, words = key_of(row, POINTS.names), level_key(row.get("location", ""), None)
        sections = {
            listed["section"]: None
            for listed in self._places.listed
            if "section" in listed
            and has_no_other_name(ground, key_of(listed, POINTS.names))
            and (face := key_of(listed, ["face"])[0])
            and (face == key_of(row, ["face"])[0] or (is_numbered(face) and mentions(words, face)))
        }
        # The row itself stays, as one with no section reaches further.
        return [row, *(row | {"section": name} for name in sections if "section" not in row)]

    def _read(self, rows: Sequence[RowCells]) -> Readings:
        log = readings_of(EVENTS, rows, Run(SECTION, Served(None)), self._places)
        log.labels = [f"#{row[RECORD_ENTRY]}" for row in rows]
        return log

    def _reaching(self, files: Files, distinct: tuple[str, ...], *, of_sections: bool) -> Reaching:
        asked = concatenate([_table(list(map(self._renamed, file))) for file in files])
        distinct = (*distinct, *self._places.distinct)
        logged, in_workings = (
            _reaching(Places(POINTS.names, [asked, log, self._named], distinct), asked, log)
            for log in self._logs
        )
        rows = {names: at for at, names in enumerate(chain(*files))}

        def entries(names: Names, points: Sequence[Point]) -> list[str]:
            # Few faces state a level. As on the board, their events then hold their own section.
            waived = "event_level_unknown" if of_sections else ""
            found = (*logged(rows[names], points, ""), *in_workings(rows[names], points, waived))
            return list(dict.fromkeys(found))[:MOST_CITED]

        return entries

    def _renamed(self, names: Names) -> Names:
        stated = {column: name for column, name in zip(POINTS.names, names, strict=False) if name}
        return tuple(map(self._places.renamed(stated).get, POINTS.names))


def _reaching(
    places: Places, asked: Readings, log: Readings
) -> Callable[[int, Sequence[Point], str], Iterator[str]]:
    outbursts, (of_asked, of_log, *_) = OutburstLog(places, asked, log, STATUTE), places.of_rows
    events = is_event(log, is_log=True).nonzero()[0].tolist()

    def entries(row: int, points: Sequence[Point], waived: str) -> Iterator[str]:
        found, ground = Judgement(None, {LOG: []}), of_asked[row][:GROUND]
        outbursts.apply(of_asked[row], points, found)
        yield from (str(each.details["row"]) for each in found.causes if "row" in each.details)
        yield from map(log.label, found.rows[LOG])
        if not found.dangers and any(each.code != waived for each in found.obstacles):
            suspects = [at for at in events if places.may_be(ground, of_log[at])]
            yield from map(log.label, suspects or range(log.rows))

    return entries


def _bare(rows: Sequence[RowCells]) -> list[RowCells]:
    return [{name: cell for name, cell in row.items() if name in _OF_AN_EVENT} for row in rows]


def _table(places: Sequence[Names]) -> Readings:
    columns = {name: [each[at] for each in places] for at, name in enumerate(POINTS.names)}
    return Readings(len(places), {**columns})
