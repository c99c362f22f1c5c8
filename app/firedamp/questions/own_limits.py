"""Where each result may lie, and so under which limits it must be judged."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import chain
from typing import TypeAlias

import numpy as np

from firedamp.questions.question import Question
from firedamp.store.limits_by_place import LimitsByPlace
from firedamp.store.recorded import Files, Names
from firedamp.tables.read.parsed_ledger import ParsedLedger
from firedamp.tables.read.parsing import joined_names
from firedamp_models.arrays import Mask
from firedamp_models.assessments.answer import Answer
from firedamp_models.assessments.base import ROWS
from firedamp_models.assessments.by_place import ByPlace
from firedamp_models.assessments.section import Section
from firedamp_models.domain.fields import FACE_INDICES
from firedamp_models.domain.levels import level_name
from firedamp_models.domain.limits import Limits, Scope
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.roles import PLACES, Role
from firedamp_models.domain.rules import judged_otherwise
from firedamp_models.domain.wording import is_gap, plain

Ledgers: TypeAlias = Mapping[str, Sequence[ParsedLedger]]  # by table; none for JSON
_GROUND = PLACES.index(Role.FACE)  # the names before it are a section's


class RowPlaces:
    """The names of each row of a question's tables, but for its log."""

    def __init__(self, question: Question, tables: Mapping[str, Readings], ledgers: Ledgers):
        self._question, self._readings = question, tables[ROWS]
        self._names = {
            table: names_in(readings, ledgers.get(table, ()))
            for table, readings in tables.items()
            if not question.inputs[table].is_log
        }
        files = defaultdict[tuple[str, int], dict[Names, None]](dict)
        # Rows of JSON that stand alone may be several callers', so they tell no names apart.
        for table, names in self._names.items() if ledgers or not question.rows_stand_alone else ():
            for file, each in zip(tables[table].files, names, strict=True):
                files[table, file][each] = None
        self.files: Files = tuple(map(tuple, files.values()))

    def strictest(self, by_place: LimitsByPlace) -> Limits:
        return by_place.of(set(chain(*self._names.values())))

    def of_rows(self, by_place: LimitsByPlace) -> list[Limits]:
        """Each by its own names."""

        @cache
        def limits_at(names: Names, has_index: bool) -> Limits:
            return by_place.of([names], *scopes_of(self._question, has_index=has_index))

        return list(map(limits_at, self._names[ROWS], has_face_index(self._readings).tolist()))

    def of_results(self, by_place: LimitsByPlace, answer: Answer) -> dict[Answer, list[Limits]]:
        """For an answer and its parts. A row goes by the place that it is judged with."""
        answers, of_rows = [answer, *answer.parts.values()], self.of_rows(by_place)
        found, has_index = dict.fromkeys(answers, of_rows), has_face_index(self._readings)
        matters = cache(partial(judged_otherwise, self._readings))

        def of_point(row: int, shown: Mapping[str, str | None]) -> Names:
            """The limits of a face that a point names bear on its section only if they do on it."""
            names = self._names[ROWS][row]
            ground = (*names[:_GROUND], *map(shown.get, PLACES[_GROUND:]))
            is_own = (
                names != ground and matters(*(limits_of(each) for each in (names, ground)))[row]
            )
            return names if is_own else ground

        limits_of = cache(lambda names: by_place.of([names]))
        for each in answers:
            if isinstance(assessment := each.assessment, ByPlace):
                found[each] = []
                for judgement in assessment.judgements:
                    rows = judgement.rows.get(ROWS, [])
                    scopes = scopes_of(self._question, has_index=bool(has_index[rows].any()))
                    shown = getattr(judgement.result, assessment.outputs[0].attribute)
                    places = self._places_of(judgement.rows, shown)
                    if rows and isinstance(assessment, Section):
                        places = (of_point(row, shown) for row in rows)
                    limits = by_place.of(set(places), *scopes)
                    found[each].append(limits)
                    for row in rows:
                        of_rows[row] = limits
        return found

    def _places_of(
        self, rows: Mapping[str, Sequence[int]], shown: Mapping[str, str | None]
    ) -> Iterator[Names]:
        """A row may leave to the one above it, or a check point to its unit, what `shown` has.
        A unit's own row speaks for its check points."""
        table = next((name for name in reversed(self._names) if rows.get(name)), ROWS)
        stated = {self._names[table][row] for row in rows.get(table, ())}
        for names in stated or {(None,) * len(PLACES)}:
            yield tuple(name or shown.get(role) for role, name in zip(PLACES, names, strict=True))


def scopes_of(question: Question, *, has_index: bool) -> tuple[Scope, ...]:
    """Of the limits that bear on a result."""
    if Role.HOLE in question.inputs[ROWS].names:
        return tuple(Scope)
    return (Scope.REGIONAL, Scope.FACE) if has_index else (Scope.REGIONAL,)


def has_face_index(readings: Readings) -> Mask:
    names = readings.values.keys() | readings.worst.keys()
    stated = (readings.supplied(of) for of in FACE_INDICES if of.name in names)
    return np.logical_or.reduce([readings.no_row, *stated])


def names_in(readings: Readings, ledgers: Sequence[ParsedLedger]) -> list[Names]:
    columns = []
    for role in PLACES:
        cells = readings.names(role)
        if ledgers and not any(cells):  # a name that the question itself has no use for
            cells = [
                name
                for each in ledgers
                for name in joined_names(each.ledger.naming(role)) or [None] * each.ledger.rows
            ]
        texts = {c: level_name(c) for c in set(cells) if c is not None and not is_gap(plain(c))}
        columns.append(map(texts.get, cells))
    return list(zip(*columns, strict=True))
