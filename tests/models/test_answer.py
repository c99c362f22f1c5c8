"""Which results a row's doubt reaches, for a question that would clear everything."""

from dataclasses import dataclass

import numpy as np
import pytest

from firedamp_models.assessments.answer import Caveat, answer
from firedamp_models.assessments.base import ROWS, Assessment, Inputs
from firedamp_models.assessments.by_place import ByPlace, Judgement, outputs_of
from firedamp_models.assessments.doubts import doubtful_rows
from firedamp_models.assessments.outputs import VERDICT
from firedamp_models.domain.limits import STATUTE, Limits
from firedamp_models.domain.readings import Readings, RowWarning
from firedamp_models.messages import Fault, Message
from tests.support import readings

ROW_COUNT = 5


@dataclass
class Result:
    place: dict[str, str]


class TwoPlaces(ByPlace):
    """Of rows 0 and 1, and of 2 and 3, in each table. Row 0 is superseded; row 4 has no place."""

    outputs = outputs_of(Result)

    def judge(self):
        first, second = (
            Judgement(Result({}), dict.fromkeys(self.inputs.tables, rows), evidence=True)
            for rows in ([0, 1], [2, 3])
        )
        first.superseded = [0]
        return [first, second]


class ByRow(Assessment):
    outputs = (VERDICT,)

    def __init__(self, inputs):
        super().__init__(inputs)
        self.evidence = self.readings.every_row
        self.warn("remark", self.readings.every_row)


def with_doubt(kind, row):
    rows, where = Readings(ROW_COUNT), np.arange(ROW_COUNT) == row
    if kind in ("failed", "unintelligible"):
        rows.faults[row].append(Fault("depth_m", Message("not_a_number")))
    if kind == "unintelligible":
        rows.unintelligible.add(row)
    if kind == "unread":
        rows.unread["remark"] = where
    if kind in ("blocking", "harmless"):
        rows.warnings.append(RowWarning(kind, where, blocks=kind == "blocking"))
    return rows


def cleared(judge, *caveats, **tables):
    return answer(judge, Inputs({ROWS: Readings(ROW_COUNT)} | tables), caveats).cleared.tolist()


def warned(found):
    return {each.code: np.flatnonzero(each.rows).tolist() for each in found.row_warnings}


DOUBTS = ["failed", "unintelligible", "unread", "blocking"]


@pytest.mark.parametrize("table", [ROWS, "events"])
@pytest.mark.parametrize("kind", DOUBTS)
def test_a_doubt_holds_its_own_place_or_else_every_place(kind, table):
    assert cleared(TwoPlaces, **{table: with_doubt(kind, 1)}) == [False, True]
    assert cleared(TwoPlaces, **{table: with_doubt(kind, 2)}) == [True, False]
    assert cleared(TwoPlaces, **{table: with_doubt(kind, 4)}) == [False, False]


@pytest.mark.parametrize("kind", DOUBTS)
def test_a_later_test_replaces_only_a_row_that_was_understood(kind):
    is_replaced = kind in ("failed", "blocking")
    assert cleared(TwoPlaces, rows=with_doubt(kind, 0)) == [is_replaced, True]
    assert cleared(TwoPlaces, events=with_doubt(kind, 0)) == [False, True]


def test_one_doubtful_row_with_no_place_among_others_holds_every_place():
    rows = Readings(ROW_COUNT + 1, unread={"remark": np.arange(ROW_COUNT + 1) == 4})
    assert cleared(TwoPlaces, rows=rows) == [False, False]


@pytest.mark.parametrize("kind", DOUBTS)
def test_by_row_a_doubt_holds_its_row_and_another_tables_holds_all(kind):
    assert cleared(ByRow, rows=with_doubt(kind, 1)) == [True, False, True, True, True]
    assert not any(cleared(ByRow, rows=with_doubt("harmless", 1), events=with_doubt(kind, 1)))


def test_a_warning_or_a_caveat_holds_nothing_unless_it_says_so():
    assert all(cleared(ByRow, Caveat("remark"), rows=with_doubt("harmless", 1)))
    assert not any(cleared(ByRow, Caveat("remark", blocks=True)))
    of_no_place = answer(TwoPlaces, Inputs({ROWS: with_doubt("harmless", 4)}))
    assert warned(of_no_place) == {"harmless": []}


def test_a_failed_row_keeps_the_caveats_and_no_warning_about_its_values():
    found = answer(ByRow, Inputs({ROWS: with_doubt("failed", 1)}), [Caveat("demo_model")])
    assert warned(found) == {"demo_model": [0, 1, 2, 3, 4], "remark": [0, 2, 3, 4]}


def test_looser_face_limits_are_named_beside_each_index():
    rows = readings({"k1": 0.2}, {"depth_m": 400}, {"q_l_min": 1})
    found = answer(ByRow, Inputs({ROWS: rows}, Limits(k1=0.6, source="approval")))
    assert warned(found)["looser_limits"] == [0, 2]


def test_a_pressure_that_no_gauge_shows_is_in_doubt():
    rows = readings(*({"gas_pressure_mpa": each} for each in (0, 0.009, 0.01)))
    assert doubtful_rows(rows, STATUTE).tolist() == [False, True, False]


def test_a_question_with_no_verdict_is_given_no_doubts():
    class Fills(Assessment):
        outputs = ()

    assert warned(answer(Fills, Inputs({ROWS: with_doubt("unread", 1)}))) == {}


def test_the_legend_has_each_code_with_the_fields_that_it_named():
    legend = answer(ByRow, Inputs({ROWS: with_doubt("unread", 1)})).legend
    named = {each.code: each.details["fields"] for each in legend}
    assert named == {"unread_danger": ["remark"], "remark": []}


def test_a_result_quotes_the_last_note_then_its_own_cells_then_other_notes():
    notes = {f"note {n}": Message(f"note {n}") for n in range(21)}
    rows = Readings(1, notes=notes, quotes={0: [Message("cell")]})
    found = answer(ByRow, Inputs({ROWS: rows}))
    [quoted] = found.unread_cells.values
    assert [each.code for each in quoted.parts] == ["note 20", "cell", *list(notes)[:6]]
    assert found.row_warnings[0].fields == list(notes)[:20]
    [quoted] = answer(
        ByRow, Inputs({ROWS: Readings(1, notes=dict(list(notes.items())[:3]))})
    ).unread_cells.values
    assert [each.code for each in quoted.parts] == ["note 2", "note 0", "note 1"]


def test_each_place_is_audited_with_its_own_rows_and_the_first_with_the_other_tables():
    rows = readings(*({"depth_m": depth} for depth in range(ROW_COUNT)))
    audited = answer(TwoPlaces, Inputs({ROWS: rows, "events": rows})).audited_inputs
    assert audited.entries[ROWS].values[1] == [{"depth_m": 2}, {"depth_m": 3}]
    assert [mask.tolist() for mask in audited.masks] == [[True, True], [True, False]]


def test_a_table_with_none_of_the_fields_is_told_which_would_do():
    class OfDepth(ByRow):
        @classmethod
        def sufficient_fields(cls, model):
            return ["depth_m"]

    assert OfDepth.missing_input(None).message.details["factors"] == ["depth_m"]
