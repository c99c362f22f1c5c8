"""A void holds for the ledger that its row came in, and for no other."""

import pytest

from tests.app.record.support import CLEAR, DANGER, HELD, as_csv, cleared, day, prediction

NOTE = "注：2号孔喷孔\n".encode()
CHINESE = {"face": "工作面", "date": "日期", "hole": "孔号", "k1": "K1"}


def ledger(rows):
    return as_csv([{CHINESE.get(name, name): cell for name, cell in row.items()} for row in rows])


def codes(entry):
    return [reason["code"] for reason in entry["reasons"]]


@pytest.mark.parametrize("name", ["1232.csv", "1121.csv"])
def test_a_note_that_was_voided_in_one_ledger_holds_when_it_is_added_to_another(mine, name):
    first, second = ledger(cleared()) + NOTE, ledger(cleared("1232"))
    (note,) = mine.upload("face", first, 202, name="1121.csv")["pending"]
    mine.amend(note["id"], "void", reason="Entered as its own row")
    mine.upload("face", second, name=name)
    assert mine.upload("face", first, name="1121.csv")["voided_before"] == 1
    assert mine.verdicts() == {"1121": CLEAR, "1232": CLEAR}

    (again,) = mine.upload("face", second + NOTE, 202, name=name)["pending"]
    assert (codes(again), mine.verdicts()["1232"]) == (["unread", "seen_before"], HELD)
    assert mine.upload("face", second + NOTE, 202, name=name)["added"] == 0
    mine.amend(again["id"], "void", reason="Entered as its own row")
    assert mine.upload("face", second + NOTE, name=name)["voided_before"] == 1
    assert mine.verdicts()["1232"] == CLEAR


def test_the_same_note_in_two_ledgers_is_voided_twice(mine):
    files = [ledger(cleared(face)) + NOTE for face in ("1121", "1232")]
    notes = [mine.upload("face", each, 202)["pending"][0] for each in files]
    for note, verdict in zip(notes, (HELD, CLEAR), strict=True):
        mine.amend(note["id"], "void", reason="Entered as its own row")
        assert mine.verdicts()["1232"] == verdict


@pytest.mark.parametrize(("k1", "verdict"), [(0.7, DANGER), (0.2, CLEAR)])
def test_rows_voided_in_a_shifts_file_count_when_the_monthly_ledger_has_them(mine, k1, verdict):
    shift = prediction(3, k1=k1)
    mine.upload("face", ledger(cleared()), name="month.csv")
    first, *others = mine.upload("face", ledger(shift), name="shift.csv")["ids"]
    mine.amend(first, "void", reason="Will come with the monthly ledger", also=others)
    pending = mine.upload("face", ledger(cleared() + shift), 202, name="month.csv")["pending"]
    assert list(map(codes, pending)) == [["seen_before"]] * 3
    assert mine.face()["verdict"] == (HELD if verdict == CLEAR else DANGER)
    for each in pending:
        mine.amend(each["id"], "settle")
    assert mine.upload("face", ledger(cleared() + shift), name="month.csv")["added"] == 0
    assert mine.face()["verdict"] == verdict


def test_an_advance_added_to_a_ledger_is_not_taken_for_that_of_another_file(mine):
    advance = [{"face": "1121", "date": day(3), "阶段": "进尺", "进尺": 3}]
    mine.upload("face", cleared(), name="noon.csv")
    mine.upload("face", advance, name="morning.csv")
    assert mine.upload("face", mine.client.get("/record/face?format=csv").content)["added"] == 0
    mine.upload("face", cleared() + advance, 202, name="noon.csv")
    assert mine.face()["metres_left"] < 5
