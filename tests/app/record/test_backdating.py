"""A date that the order of entry contradicts hides nothing. Each beside a twin that clears."""

import pytest

from tests.app.record.support import CLEAR, DANGER, HELD, cleared, day, prediction

CHINESE = {"face": "工作面", "date": "日期", "cycle": "循环", "chainage_m": "里程", "stage": "阶段"}


@pytest.fixture
def mine(serving):
    mine = serving(None)
    mine.send("face", cleared())
    return mine


def in_chinese(rows):
    return [{CHINESE.get(name, name): cell for name, cell in row.items()} for row in rows]


def remedy(cycle=3, on=5):
    stages = [{"stage": "measure", "hole_depth_m": 15}, {"stage": "check"}]
    return [row | stage | {"date": day(on)} for stage in stages for row in prediction(cycle)]


def reading(on, **cells):
    return [prediction(3, hole=4, date=day(on))[0] | cells]


def advance(on, metres):
    return [{"工作面": "1121", "日期": day(on), "阶段": "进尺", "进尺": metres}]


def reasons(reply):
    return [reason["code"] for each in reply["pending"] for reason in each["reasons"]]


@pytest.fixture
def checked(mine):
    mine.send("face", prediction(3, k1=0.6))
    assert mine.send("face", remedy())["faces"][0]["verdict"] == CLEAR
    return mine


@pytest.mark.parametrize(
    "cells",
    [
        {"k1": 0.8},
        {"k1": 0.8, "chainage_m": None},
        {"k1": 0.8, "cycle": None},
        {"k1": 0.8, "section": "East 1"},
        {"structural_zone": True},
        {"cuttings_kg_m": None, "Smax": 5.7},
    ],
)
@pytest.mark.parametrize("how", ["send", "upload"])
def test_danger_is_not_ended_by_a_check_that_was_entered_before_it(checked, cells, how):
    reply = getattr(checked, how)("face", in_chinese(reading(4, **cells)), 202)
    assert (reasons(reply), checked.face()["verdict"]) == (["backdated"], HELD)


@pytest.mark.parametrize(
    "rows", [reading(3), [prediction(2, hole=4, k1=0.8)[0]]], ids=["safe", "further back"]
)
def test_a_late_row_that_hides_nothing_is_accepted(checked, rows):
    checked.upload("face", in_chinese(rows))
    assert checked.face()["verdict"] == CLEAR


@pytest.mark.parametrize(
    ("more", "reason"), [({}, "pending_here"), ({"备注": "煤体发软"}, "unread_danger")]
)
def test_the_face_says_whether_a_cell_was_not_understood(checked, more, reason):
    checked.upload("face", in_chinese(reading(4, k1=0.8, **more)), 202)
    face = checked.face()
    assert (face["reasons"], face["warnings"][0]["code"]) == ([reason], reason)
    steps = checked.client.get("/board/face?face=1121").json()["steps"]
    said = {code for step in steps for code in step["reasons"]}
    assert said & {"pending_here", "history_unread"} == {"history_unread" if more else reason}


def test_a_cycle_number_hides_no_danger_either(checked):
    assert reasons(checked.send("face", reading(5, k1=0.8), 202)) == ["backdated"]


def test_nor_does_a_regional_check_that_was_entered_before_a_precursor(mine):
    mine.send("face", prediction(3, precursor=True))
    mine.send("face", [{"face": "1121", "date": day(9), "stage": "regional_check"}])
    assert reasons(mine.send("face", reading(4, precursor=True), 202)) == ["backdated"]


@pytest.mark.parametrize(("said", "verdict"), [({}, CLEAR), ({"日期": day(6)}, DANGER)])
def test_an_engineer_confirms_the_date_or_corrects_it(checked, said, verdict):
    ledger = in_chinese(reading(4, k1=0.8))
    (entry,) = checked.upload("face", ledger, 202)["ids"]
    checked.amend(entry, "settle", cells=said)
    assert checked.upload("face", ledger)["added"] == 0
    assert checked.face()["verdict"] == verdict


def test_another_answer_does_not_confirm_the_date(checked):
    (entry,) = checked.send("face", reading(4, k1=0.8, 备注="更换钻头"), 202)["ids"]
    reply = checked.amend(entry, "settle", 202, ignore=["更换钻头"])
    assert reasons(reply) == ["backdated"]
    assert checked.amend(reply["ids"][0], "settle")["faces"][0]["verdict"] == CLEAR


@pytest.mark.parametrize(("value", "status"), [(0.8, 202), (0.2, 200)])
def test_danger_that_is_read_only_later_keeps_its_place_in_the_order(checked, value, status):
    (entry,) = checked.send("face", reading(3, k1=None, X1=value), 202)["ids"]
    checked.amend(entry, "settle", status, rename=["X1=k1"])
    assert (checked.face()["verdict"] == CLEAR) == (status == 200)


def test_an_old_ledger_that_holds_its_own_checks_is_accepted(serving):
    mine = serving(None)
    mine.send("face", remedy(4, on=7))
    mine.upload("face", (cleared() + prediction(3, k1=0.6) + remedy())[::-1])
    assert mine.board()["pending"] == []


@pytest.mark.parametrize("metres", [3, 9, None])
@pytest.mark.parametrize("on", [-24, 1])
def test_an_advance_is_not_absorbed_by_a_test_that_was_entered_before_it(mine, on, metres):
    reply = mine.send("face", advance(on, metres), 202)
    assert reasons(reply) == ["backdated"] and mine.face()["metres_left"] == 0
    mine.amend(reply["ids"][0], "settle", cells={"日期": day(3)})
    assert mine.face()["metres_left"] == (5 if metres == 3 else 0)


@pytest.mark.parametrize(("on", "metres", "left"), [(2, 3, 5), (3, 3, 5), (1, 5, 8), (1, 0, 8)])
def test_an_advance_in_its_turn_or_that_the_chainages_bear_out_is_accepted(mine, on, metres, left):
    mine.send("face", advance(on, metres))
    assert mine.face()["metres_left"] == left


def test_the_chainages_bear_out_those_metres_only_once(mine):
    mine.send("face", advance(1, 5))
    mine.send("face", advance(1, 5), 202, headers={"Idempotency-Key": "another"})
