"""Rows that were entered after a test which their dates put them before.

Such a date may be true or a slip. That matters where the date alone puts danger, or metres that
were driven, behind the face. `entered[row]` grows with the time at which a row was entered.
"""

from collections.abc import Iterator, Sequence

from firedamp_models.assessments.face.faces import Faces, FollowedFace
from firedamp_models.assessments.face.history import LOOP_ORDER, SURVEY_ERROR_M, TESTS, Entry
from firedamp_models.assessments.face.loop import Step
from firedamp_models.assessments.face.order import in_order, visits_of
from firedamp_models.assessments.face.rows import Row
from firedamp_models.domain.calendar import days_for_order
from firedamp_models.domain.choices import Stage


def any_is_late(rows: Sequence[Row], entered: Sequence[int]) -> bool:
    """From the times of one face's rows alone, which is quick to tell."""
    days = days_for_order({row.date for row in rows})
    visits = visits_of(rows, {row.at: days[row.date] for row in rows if row.date in days})
    latest = 0
    for group in in_order(visits):
        for visit in sorted(group, key=lambda each: LOOP_ORDER.index(each.stage)):
            own = [entered[row.at] for row in visit.rows]
            if min(own) < latest:
                return True
            latest = max(own)
    return False


def hidden_by_their_dates(faces: Faces, entered: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Each such row, with a row of the test that hides it."""
    for face in faces.followed:
        for at, entry in enumerate(face.entries):
            for rows, test in (
                (_unsafe_rows(faces, entry), _test_that_ends_its_danger),
                (_rows_that_move(entry), _test_that_absorbs_its_metres),
            ):
                if rows and (later := test(face, at)) and not _stands_further_on(later, entry):
                    first = min((row.at for row in later.visit.rows), key=entered.__getitem__)
                    yield from ((row, first) for row in rows if entered[row] > entered[first])


def _unsafe_rows(faces: Faces, entry: Entry) -> list[int]:
    own = faces.indices
    marks = (own.over_limit, own.regional, own.structural_zone, own.in_doubt)
    return [row.at for row in entry.visit.rows if any(mark[row.at] for mark in marks)]


def _rows_that_move(entry: Entry) -> list[int]:
    """By metres that no chainage of their own takes in. A bare advance may be of any length."""
    test, rows = entry.test, entry.visit.rows
    if test.chainage is None and test.stage is Stage.ADVANCE and test.advance is None:
        return [row.at for row in rows]
    return [row.at for row in rows if row.driven or (row.advance and test.chainage is None)]


def _test_that_ends_its_danger(face: FollowedFace, at: int) -> Entry | None:
    own = face.entries[at].state
    if not own.dangers:  # a doubt lasts until the face clears
        return next((e for e in face.entries[at + 1 :] if e.state.step is Step.ADVANCE), None)
    if face.history and set(own.dangers) <= set(face.history.state.dangers):
        return None  # it still shows
    return next((each for each in face.entries[at + 1 :] if not each.state.dangers), None)


def _test_that_absorbs_its_metres(face: FollowedFace, at: int) -> Entry | None:
    """None if they are just what the chainages of the tests on either side leave room for."""
    entries = face.entries
    end = next((n for n in range(at + 1, len(entries)) if entries[n].test.stage in TESTS), None)
    if end is None:
        return None
    start = next((n for n in range(at, -1, -1) if entries[n].test.stage in TESTS), 0)
    first, last = entries[start].test.chainage, entries[end].test.chainage
    metres = sum(each.test.advance or 0 for each in entries[start + 1 : end])
    if first is None or last is None or not metres:
        return entries[end]
    return None if abs(last - first - metres) <= SURVEY_ERROR_M else entries[end]


def _stands_further_on(later: Entry, entry: Entry) -> bool:
    """Then the chainages give the same order as the dates."""
    ahead, own = later.test.chainage, entry.test.chainage
    return ahead is not None and own is not None and ahead > own
