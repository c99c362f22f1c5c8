"""Ordinary input that could hide danger from the board, each beside a twin that clears."""

import pytest

from tests.app.record.support import (
    CLEAR,
    DANGER,
    HELD,
    as_csv,
    checks,
    cleared,
    day,
    points,
    prediction,
    unit,
)


@pytest.fixture
def mine(serving):
    mine = serving(None)
    mine.send("face", cleared(section="East 1"))
    return mine


def in_east(rows):
    return [row | {"section": "East 1"} for row in rows]


def drain(mine, checked):
    mine.send("points", points("East 1", 0.9))
    mine.send("units", [unit()])
    mine.send("drainage", [row | {"date": day(checked)} for row in checks()])


@pytest.mark.parametrize("found", [{"outburst": True}, {"precursor": True}, {"瓦斯压力": 1.8}])
@pytest.mark.parametrize(("on", "verdict"), [(-9, CLEAR), (3, DANGER)])
def test_a_unit_covers_only_the_points_from_before_its_check(mine, found, on, verdict):
    mine.send("points", [{"section": "East 1", "date": day(on), "depth_m": 600} | found])
    drain(mine, checked=0)
    assert mine.face()["verdict"] == verdict


@pytest.mark.parametrize(("checked", "verdict"), [(1, CLEAR), (9, HELD)])
def test_after_an_outburst_the_face_is_tested_after_the_units_check(mine, checked, verdict):
    mine.send("events", [{"section": "East 1", "date": day(-5)}])
    drain(mine, checked)
    assert mine.face()["verdict"] == verdict


@pytest.mark.parametrize("found", [{"是否突出": "是"}, {"喷孔": "是"}, {"瓦斯压力": 1.8}])
@pytest.mark.parametrize(("section", "verdict"), [("East 2", CLEAR), ("East 1", HELD)])
def test_regional_danger_at_one_face_holds_its_section(mine, found, section, verdict):
    mine.send("points", points("East 1", 0.3))
    mine.send("face", [{"section": section, "face": "2244", "date": day(3)} | found])
    assert (mine.face()["verdict"], mine.board()["sections"][0]["verdict"]) == (verdict, verdict)
    mine.send("face", [{"section": section, "face": "2244", "date": day(9), "阶段": "区域效检"}])
    assert (mine.face()["verdict"], mine.board()["sections"][0]["verdict"]) == (verdict, verdict)
    mine.send("units", [unit()])
    mine.send("drainage", checks())
    assert mine.face()["verdict"] == CLEAR


@pytest.mark.parametrize(("section", "clears"), [("East 2", True), ("East 1", False)])
def test_a_logged_outburst_lies_in_the_section_of_its_face(mine, section, clears):
    mine.send("points", points("East 1", 0.3))
    mine.send("face", cleared("2244", section=section))
    mine.send("events", [{"face": "2244", "date": day(3), "depth_m": 700}])
    verdicts = mine.face()["verdict"], mine.board()["sections"][0]["verdict"]
    assert [verdict == CLEAR for verdict in verdicts] == [clears, clears]


@pytest.mark.parametrize(
    ("level", "verdict"),
    [({"埋深": 560}, CLEAR), ({"埋深": 561}, HELD), ({"埋深": "550~570"}, HELD),
     ({"标高": -530}, CLEAR), ({"标高": -540}, HELD)],
)  # fmt: skip
def test_a_face_is_held_below_the_depth_to_which_its_section_clears(mine, level, verdict):
    def measured(rows):
        return [row | {"标高": 30 - row["depth_m"]} for row in rows]

    mine.send("points", measured(points("East 1", 0.3) + points("East 2", 0.3)[:2]))
    mine.upload("face", in_east(prediction(3, **level)))
    for cycle in range(4, 8):  # which do not state it again
        face = mine.send("face", in_east(prediction(cycle)))["faces"][0]
    assert (face["verdict"], "below_cleared_depth" in face["reasons"]) == (verdict, verdict == HELD)
    mine.send("points", measured([points("East 1", 0.3)[0] | {"borehole": "B6", "depth_m": 600}]))
    assert mine.face()["verdict"] == CLEAR


@pytest.mark.parametrize("how", ["drained", "rises"])
def test_a_deep_face_clears_in_drained_ground_or_once_it_has_risen(mine, how):
    mine.send("points", points("East 1", 0.3))
    mine.send("face", in_east(prediction(3, depth_m=600)))
    assert mine.face()["verdict"] == HELD
    if how == "drained":
        mine.send("units", [unit()])
        mine.send("drainage", checks())
    else:
        mine.send("face", in_east(prediction(4, depth_m=559)))
    assert mine.face()["verdict"] == CLEAR


@pytest.mark.parametrize(
    ("kind", "cells", "status", "lang", "order"),
    [
        ("face", {"进尺": 1, "备注": "煤体发软"}, 202, "en", "An engineer must settle an entry"),
        ("points", {"瓦斯压力": "待测?"}, 202, "zh", "须由工程师确认记录"),
        ("face", {"工作面": "1121风巷", "进尺": 1}, 201, "en", "must say which place is meant"),
        ("face", {"进尺": 8}, 201, "en", "Make a prediction"),
    ],
)
def test_the_forms_say_what_would_free_a_face(mine, kind, cells, status, lang, order):
    row = {"工作面": "1121", "日期": day(3), "阶段": "进尺"} if kind == "face" else {}
    mine.send(kind, [{"区段": "East 1"} | row | cells], status)
    for path, query in (("/board", {"where": "face=1121"}), ("/board/face", {"face": "1121"})):
        form = mine.client.get(path, params=query | {"format": "html", "lang": lang}).text
        assert order in form
        assert all(each == order or each not in form for each in ("Make a prediction", "进行预测"))


def test_a_mistyped_month_hides_no_dangerous_test(mine):
    mine.send("face", in_east(prediction(3, k1=0.6)))
    for later, stage in enumerate([{"stage": "measure", "hole_depth_m": 15}, {"stage": "check"}]):
        mine.send(
            "face", [row | stage | {"date": day(4 + later)} for row in in_east(prediction(3))]
        )
    assert mine.face()["verdict"] == CLEAR
    mine.send("face", [row | {"date": day(-24)} for row in in_east(prediction(4, k1=0.8))])
    assert mine.face()["verdict"] == DANGER


def test_a_voided_note_stays_void_in_its_own_ledger_alone(mine):
    def report(cycle):
        return as_csv(in_east(prediction(cycle))) + "注：本班有喷孔\n".encode()

    mine.amend(mine.upload("face", report(3), 202)["pending"][0]["id"], "void", reason="Logged")
    assert mine.upload("face", report(3))["voided_before"] == 1
    assert mine.face()["verdict"] == CLEAR
    mine.upload("face", report(4), 202)
    assert mine.face()["verdict"] == HELD


def test_a_note_that_was_settled_is_remembered_for_every_file(mine):
    def report(cycle):
        return as_csv(in_east(prediction(cycle))) + "注：本班更换钻头\n".encode()

    first, second = (mine.upload("face", report(cycle), 202)["pending"][0] for cycle in (3, 4))
    mine.amend(first["id"], "settle", **second["reasons"][0]["settle"])
    mine.upload("face", report(5))
    assert mine.face()["verdict"] == CLEAR


def test_a_voided_row_comes_back_as_pending_in_a_new_file(mine):
    log = [{"section": "East 1", "date": day(3)}]
    mine.amend(mine.upload("events", log)["ids"][0], "void", reason="A slip")
    assert mine.upload("events", log)["voided_before"] == 1
    (pending,) = mine.upload("events", log, 202, name="again.csv")["pending"]
    assert mine.face()["verdict"] == DANGER
    mine.amend(pending["id"], "settle", **pending["reasons"][0]["settle"])
    assert (mine.board()["pending"], mine.face()["verdict"]) == ([], DANGER)


def test_an_advance_in_another_file_is_not_taken_for_a_repeat(mine):
    advance = [{"face": "1121", "date": day(3), "阶段": "进尺", "进尺": 3}]
    for _ in range(2):
        mine.upload("face", advance, name="morning.csv")
    assert mine.face()["metres_left"] == 5
    (pending,) = mine.upload("face", advance, 202, name="noon.csv")["pending"]
    mine.amend(pending["id"], "settle")
    assert mine.upload("face", advance, name="noon.csv")["added"] == 0
    assert mine.face()["metres_left"] == 2


@pytest.mark.parametrize(("name", "verdict"), [("2244风巷", CLEAR), ("1121风巷", HELD)])
def test_an_advance_under_a_respelt_name_holds_the_face(mine, name, verdict):
    mine.send("face", [{"face": name, "date": day(3), "阶段": "进尺", "进尺": 9}])
    assert mine.face()["verdict"] == verdict


@pytest.mark.parametrize(
    ("header", "status"), [("支护验收", 201), ("效检结果", 202), ("备注", 202)]
)
def test_a_text_is_remembered_as_harmless_under_its_own_header(mine, header, status):
    mine.upload("face", in_east(prediction(3, 支护验收="不合格")), ignore="不合格")
    mine.send("face", in_east(prediction(4, **{header: "不合格"})), status)


@pytest.mark.parametrize(
    ("header", "first", "later", "status"),
    [("瓦斯浓度", 0.6, 5, 202), ("是否洒水", "是", "是", 201), ("有无异响", "无", "有", 202)],
)
def test_an_ignored_column_hides_nothing_later(mine, header, first, later, status):
    mine.upload("face", in_east(prediction(3, **{header: first})), ignore=header)
    mine.send("face", in_east(prediction(4, **{header: later})), status)


def test_the_offered_answer_to_a_retest_keeps_the_dangerous_reading(mine):
    mine.send("face", in_east(prediction(3, k1=0.8)))
    (pending,) = mine.send("face", in_east(prediction(3, k1=0.3)), 202)["pending"]
    assert "k1 0.8 → 0.3" in pending["reasons"][0]["message"]
    mine.amend(pending["id"], "settle", **pending["reasons"][0]["settle"])
    assert mine.face()["verdict"] == DANGER


def test_metres_filled_in_after_the_shift_need_no_settling(mine):
    ledger = cleared(section="East 1") + in_east(prediction(3))
    mine.upload("face", ledger)
    mine.upload("face", [*ledger[:6], *(row | {"实际进尺": 3} for row in ledger[6:])])
    assert mine.face()["metres_left"] == 5


@pytest.mark.parametrize(
    ("k1", "pressure", "verdict"), [(0.2, 0.3, CLEAR), (0.8, 0.3, HELD), (0.2, 0.9, HELD)]
)
def test_a_face_under_two_sections_is_held_by_either(mine, k1, pressure, verdict):
    mine.send("points", points("East 1", 0.3) + points("East 2", pressure))
    mine.send("face", [row | {"section": "East 2"} for row in prediction(3, k1=k1)])
    assert mine.board()["faces"][0]["verdict"] == verdict


@pytest.mark.parametrize("kind", ["points", "places"])
def test_a_log_that_is_imported_as_another_kind_is_pending(mine, kind):
    reply = mine.upload(kind, [{"区段": "East 1", "工作面": "1121", "日期": day(3)}], 202)
    assert reply["pending"][0]["reasons"][0]["code"] == "wrong_kind"
    assert mine.face()["verdict"] == HELD


@pytest.mark.parametrize(
    ("name", "header", "verdict"),
    [("突出台账.csv", "日期", HELD), ("a.csv", "突出日期", DANGER), ("a.csv", "测定日期", CLEAR)],
)
def test_so_is_one_with_pressures_that_calls_itself_a_log(mine, name, header, verdict):
    ledger = [{"区段": "East 1", header: day(3), "瓦斯压力": 0.3, "备注": "已归档"}]
    mine.upload("points", ledger, 202, name)
    mine.upload("points", ledger, 202 if verdict == HELD else 201, name, ignore="已归档")
    assert mine.face()["verdict"] == verdict


def test_a_name_is_told_apart_only_from_the_respellings_then_known(mine):
    mine.send("face", in_east(prediction(1, "1121联络巷", k1=0.8)))
    assert mine.face()["verdict"] == HELD
    mine.upload("face", cleared(section="East 1"), distinct="1121")
    assert mine.face()["verdict"] == CLEAR
    mine.send("face", in_east(prediction(3, "1121回风巷", k1=0.8)))
    assert mine.face()["verdict"] == HELD


@pytest.mark.parametrize("kind", ["places", "points", "events", "units", "drainage"])
def test_an_empty_export_imports_as_nothing(mine, kind):
    export = mine.client.get(f"/record/{kind}", params={"format": "xlsx"}).content
    assert mine.upload(kind, export, name="empty.xlsx")["added"] == 0


@pytest.mark.parametrize(("kind", "verdict"), [("掘进", CLEAR), ("揭煤", HELD), ("回采", HELD)])
def test_a_slip_in_a_faces_type_does_not_lift_its_limit(serving, kind, verdict):
    mine = serving(None)
    mine.send("face", cleared(face_type="掘进"))
    mine.send("face", [row | {"face_type": kind, "face_length_m": 30} for row in prediction(3)])
    assert mine.face()["verdict"] == verdict
    assert mine.client.get("/board/face?face=1121").json()["face_type"] == "heading"


@pytest.mark.parametrize(
    ("name", "verdict"), [("12风巷", CLEAR), ("12采面", HELD), ("12炮采工作面", HELD)]
)
def test_a_face_that_is_named_as_a_longwall_is_not_taken_for_a_heading(serving, name, verdict):
    mine = serving(None)
    mine.send("face", cleared(name))
    assert list(mine.verdicts().values()) == [verdict]
    taken_for = mine.client.get("/board/face", params={"face": name}).json()["face_type"]
    assert taken_for == ("heading" if verdict == CLEAR else None)


@pytest.mark.parametrize(
    ("option", "status"), [({"rename": "X1=瓦斯压力"}, 201), ({"ignore": "X1"}, 202)]
)
def test_points_are_of_the_right_kind_once_their_measurement_is_named(mine, option, status):
    ledger = [{"区段": "East 1", "埋深": 500, "X1": 0.3}]
    mine.upload("points", ledger, 202)
    mine.upload("points", ledger, status, **option)
    assert bool(mine.board()["pending"]) == (status == 202)
