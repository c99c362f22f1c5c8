"""No location or section clears where an outburst or a precursor in the record may reach it."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

import numpy as np

from firedamp.questions.own_limits import Ledgers, names_in
from firedamp.store.recorded import Names, RecordedEvents, RecordView
from firedamp.tables.read.parsed_ledger import ParsedLedger
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.answer import Answer
from firedamp_models.assessments.base import ROWS
from firedamp_models.assessments.points import LEVELS, Point, Points
from firedamp_models.domain.readings import Readings, RowWarning, concatenate
from firedamp_models.domain.roles import Role
from firedamp_models.messages import FiredampError


def hold_by_recorded_events(answer: Answer, record: RecordView, ledgers: Ledgers) -> None:
    """Only what would clear is looked at, so a log that was given too is not counted twice."""
    if time.monotonic() >= record.current_until:
        if answer.cleared.any():
            answer.hold(RowWarning("events_unavailable", answer.cleared, blocks=True))
        return
    if not (record.recorded and (events := record.recorded.events) and answer.cleared.any()):
        return
    own, points = ledgers.get(ROWS, ()), answer.assessment.parts.get("points")
    if isinstance(points, Points):
        names = names_in(answer.assessment.readings, own)
        reached = _sections(answer, events, names, points.records())
    else:
        reached = _locations(answer, events, own)
    by_entry = defaultdict[str, list[int]](list)
    for result, entries in reached:
        for entry in entries:
            by_entry[entry].append(result)
    if by_entry:
        where = np.array([np.isin(np.arange(answer.count), each) for each in by_entry.values()])
        answer.hold(RowWarning("event_in_record", where, list(by_entry), blocks=True))


def _sections(
    answer: Answer, events: RecordedEvents, names: Sequence[Names], points: Sequence[Point]
) -> Iterator[tuple[int, list[str]]]:
    files, sources = answer.assessment.readings.files, answer.sources
    by_file = defaultdict[int, dict[Names, None]](dict)
    for file, each in zip(files, names, strict=True):
        by_file[file][each] = None
    given = tuple(map(tuple, by_file.values()))
    reaching = events.reaching(given, _distinct(answer), of_sections=True)
    for section in np.flatnonzero(answer.cleared).tolist():
        by_names = defaultdict[Names, list[Point]](list)
        for row in sources[section][ROWS]:
            by_names[names[row]].append(points[row])
        yield from ((section, reaching(*each)) for each in by_names.items())


def _locations(
    answer: Answer, events: RecordedEvents, own: Sequence[ParsedLedger]
) -> Iterator[tuple[int, list[str]]]:
    """Each row stands alone, so the names of one tell no other's apart. Its model's do."""
    levels = concatenate(list(map(_levels_in, own))) if own else answer.assessment.readings
    rows, model = answer.cleared, answer.model
    if model and not model.card.task.is_classification:
        # A model of gas has the events as measured danger, but only by the levels that it takes.
        others = (of for of in LEVELS if of.name not in model.predictor.factors.names)
        rows = rows & np.logical_or.reduce([levels.no_row, *map(levels.supplied, others)])
        if not rows.any():
            return
    names = names_in(answer.assessment.readings, own)
    depths, elevations = (levels.numbers(of, worst=True) for of in LEVELS)
    known, distinct = _names_of(answer.model), _distinct(answer)

    @cache
    def entries(place: Names, depth: float | None, elevation: float | None) -> list[str]:
        if depth is None and elevation is None:
            depth = math.inf
        point = Point(0, depth, elevation, depth, elevation, None, None, None, is_measured=True)
        return events.reaching(((place,), known), distinct, of_sections=False)(place, [point])

    for row in np.flatnonzero(rows).tolist():
        yield row, entries(names[row], depths[row], elevations[row])


def _levels_in(parsed: ParsedLedger) -> Readings:
    """A model that takes no level has not read them."""
    levels = Readings(parsed.ledger.rows)
    for column in parsed.ledger.in_use:
        if column.field and column.field in LEVELS:
            with suppress(FiredampError):  # a level that cannot be read may be any
                levels.add(column.field, *column.numbers(column.field)[:2])
    return levels


def _names_of(model: Model | None) -> tuple[Names, ...]:
    if not model:
        return ()
    mines, seams = (sorted(model.names(role)) for role in (Role.MINE, Role.SEAM))
    return (*((mine, None) for mine in mines), *((None, seam) for seam in seams))


def _distinct(answer: Answer) -> tuple[str, ...]:
    return tuple(answer.assessment.inputs.options.get("distinct", ()))
