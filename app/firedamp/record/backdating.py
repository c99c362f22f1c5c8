"""A face's rows go by their dates. Where the order of entry says otherwise, and a date would hide
danger or metres that were driven, the row is pending until an engineer confirms that date."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from firedamp.questions.registry import FACE
from firedamp.questions.run import Run
from firedamp.record.asking import readings_of
from firedamp.record.change import Change
from firedamp.record.directory import Spelling, names_of, spelling_of
from firedamp.record.in_force import InForce
from firedamp.record.kinds import FACES
from firedamp.record.place_limits import limits_of_new_rows
from firedamp.record.places import Placement
from firedamp.record.rows import Doubt, Entry, Row, Why
from firedamp.tables.read.ledger import RECORD_ENTRY
from firedamp_models.assessments.base import ROWS, Inputs
from firedamp_models.assessments.face.faces import Faces
from firedamp_models.assessments.face.history import TESTS
from firedamp_models.assessments.face.late import any_is_late, hidden_by_their_dates
from firedamp_models.assessments.face.rows import WHEN, rows_of
from firedamp_models.domain.choices import Stage
from firedamp_models.domain.fields import CHAINAGE
from firedamp_models.domain.readings import Readings, Values
from firedamp_models.domain.roles import Role

FIRST, LAST = 0, 2**62  # of positions


class Backdating:
    """Rows of one change count as entered together, so a ledger may come in any order."""

    def __init__(self, change: Change, in_force: InForce) -> None:
        self._change, self._in_force, self._directory = change, in_force, change.directory

    def mark(self, coming: Mapping[Row, Entry | None]) -> None:
        """Rows that are about to be added, each with any entry whose place it takes."""
        by_face = defaultdict[str | None, dict[Row, Entry | None]](dict)
        for row, earlier in coming.items():
            place, _ = self._directory.placed(FACES, spelling_of(FACES, row.reading))
            by_face[place[-1]][row] = earlier
        for name, own in by_face.items():
            if name and (ids := self._directory.of_face.get(name)):
                self._mark_at(ids, own)

    def _mark_at(self, ids: Sequence[int], coming: Mapping[Row, Entry | None]) -> None:
        now, replaced = self._change.before.last_entry + 1, {e.id for e in coming.values() if e}
        own = [entry.id if entry else now for entry in coming.values()]

        def stored_from(position: int) -> list[Entry]:
            near = self._change.near(ids, (position, LAST))
            return [each for each in near if not (each.is_void or each.id in replaced)]

        recent = stored_from(min(row.position or FIRST for row in coming))
        tests = [e for e in recent if e.reading.get("stage", Stage.PREDICTION) in TESTS]
        tests = [each for each in tests if each.id < max(own)]
        if not tests or not any_is_late(
            rows_of(_times_of([*coming, *tests])), [now] * len(coming) + [0] * len(tests)
        ):
            return
        stored = stored_from(FIRST)
        rows, entered = [*coming, *stored], [*own, *(min(each.id, now) for each in stored)]
        for at, test in dict(hidden_by_their_dates(self._followed(rows), entered)).items():
            if at < len(coming) and test >= len(coming):
                rows[at].doubts.append(Doubt(Why.BACKDATED, "date", str(entered[test])))

    def _followed(self, rows: Sequence[Row]) -> Faces:
        listed, run = self._directory.places, Run(FACE, self._in_force.to_read(FACES))

        @cache
        def placement(spelling: Spelling) -> Placement:
            return listed.placement(FACES, names_of(FACES, spelling))

        placed = [
            {RECORD_ENTRY: at} | placement(spelling_of(FACES, row.reading)).of(row.reading)
            for at, row in enumerate(rows, 1)
        ]
        tables = {ROWS: readings_of(FACES, placed, run, listed)}
        limits = limits_of_new_rows(self._in_force, listed, FACES, placed)
        return Faces(Inputs(tables, limits, options={"distinct": listed.distinct}))


def _times_of(rows: Sequence[Row]) -> Readings:
    """Only what puts them in order, which needs no parsing."""
    values: dict[str, Values] = {
        str(role): [row.reading.get(role) for row in rows] for role in (*WHEN, Role.HOLE)
    }
    chainages = (row.reading.get(CHAINAGE.name) for row in rows)
    values[CHAINAGE.name] = np.array([c if type(c) is float else np.nan for c in chainages])
    return Readings(len(rows), values)
