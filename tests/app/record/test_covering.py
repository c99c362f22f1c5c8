"""A passed unit, or a cleared section, that does not do for this very face."""

import pytest

from tests.app.record.support import (
    CLEAR,
    DANGER,
    HELD,
    checks,
    cleared,
    day,
    points,
    prediction,
    unit,
)
from tests.app.record.test_backdating import remedy

EAST = {"区段": "东一"}


@pytest.fixture
def mine(serving):
    return serving(None)


def codes(face):
    return [each["code"] for each in face["warnings"]]


def meet_a_fault(mine):
    mine.send("face", [row | EAST for row in cleared() + prediction(3, 构造带="是") + remedy()])


@pytest.mark.parametrize(("residual", "verdict"), [(7, HELD), (5.5, CLEAR)])
def test_in_a_structural_zone_its_unit_must_pass_the_lower_limit(mine, residual, verdict):
    meet_a_fault(mine)
    mine.upload("units", [unit(构造带="否")])
    mine.upload("drainage", checks(residual=residual))
    assert mine.board()["units"][0]["verdict"] == CLEAR
    assert mine.face()["reasons"] == ["unit_fails_in_zone"] * (verdict == HELD)


@pytest.mark.parametrize(("content", "verdict"), [(7, HELD), (5.5, CLEAR)])
def test_and_so_must_its_section(mine, content, verdict):
    meet_a_fault(mine)
    measured = {"gas_content_m3_t": content, "构造带": "否"}
    mine.upload("points", [row | measured for row in points("东一", 0.3)])
    assert mine.board()["sections"][0]["verdict"] == CLEAR
    assert mine.face()["reasons"] == ["section_fails_in_zone"] * (verdict == HELD)


@pytest.mark.parametrize(
    ("measure", "width", "verdict"),
    [("穿层条带", 60, DANGER), ("区段预抽", 25, DANGER), ("区段预抽", 60, CLEAR)],
)
def test_a_unit_must_span_a_longwall(mine, measure, width, verdict):
    mine.upload("face", cleared(face_type="回采", face_length_m=40, **EAST))
    mine.upload("points", points("东一", 0.9))
    mine.upload("units", [unit(measure=measure, width_m=width)])
    mine.upload("drainage", [row | {"offset_m": side} for row in checks() for side in (0, 20)])
    assert mine.board()["units"][0]["verdict"] == CLEAR
    assert mine.face()["verdict"] == verdict
    assert ("unit_too_narrow" in codes(mine.face())) == (verdict == DANGER)


@pytest.mark.parametrize(("on", "verdict"), [(2, DANGER), (-9, CLEAR)])
def test_an_undated_check_does_not_cover_a_point_from_after_the_face_began(mine, on, verdict):
    mine.upload("face", cleared(**EAST))
    mine.upload("points", [EAST | {"日期": day(on), "埋深": 600, "瓦斯压力": 1.2}])
    mine.upload("units", [unit()])
    mine.upload("drainage", checks())
    assert mine.face()["verdict"] == verdict
    assert ("unit_undated" in codes(mine.face())) == (verdict == DANGER)


@pytest.mark.parametrize(
    ("face", "verdict"), [("1121两巷", HELD), ("1121底抽巷", HELD), ("1122底抽巷", CLEAR)]
)
def test_a_failed_unit_of_an_unknown_face_holds_those_of_its_number(mine, face, verdict):
    mine.upload("face", cleared("1121运输巷"))
    mine.upload("units", [unit(face="1121运输巷"), unit("U2", face=face)])
    mine.upload("drainage", checks() + checks("U2", 9.1))
    own = mine.face("1121运输巷")
    assert (own["verdict"], "unit_of_unknown_face" in codes(own)) == (verdict, verdict == HELD)
    mine.upload("places", [{"工作面": face}])
    assert mine.face("1121运输巷")["verdict"] == CLEAR


@pytest.mark.parametrize(
    ("listed", "stated", "verdict"),
    [
        (200, [{"工作面长度": 40}] * 2, HELD),
        (45, [{"工作面长度": 40}] * 2, CLEAR),
        (20, [{"工作面长度": 40}, {}], HELD),
        (20, [{"工作面长度": 40}] * 2, CLEAR),
        (40, [{"工作面类型": "掘进"}] * 2, HELD),
        (40, [{}] * 2, CLEAR),
    ],
)
def test_a_longwall_is_no_less_than_the_list_or_its_tests_have_had_it(
    mine, listed, stated, verdict
):
    mine.upload("places", [{"工作面": "1121", "工作面类型": "回采", "工作面长度": listed}])
    for cycle, cells in enumerate(stated, 1):
        mine.send("face", [row | cells for row in prediction(cycle)])
    assert mine.face()["reasons"] == ["layout_not_as_listed"] * (verdict == HELD)


def test_a_unit_that_failed_its_calculation_unsampled_is_replaced_too(mine):
    mine.upload("face", cleared())
    mine.upload("units", [unit(drained_m3=60_000), unit("U2")])
    assert mine.face()["verdict"] == HELD
    mine.upload("drainage", [row | {"date": day(-5)} for row in checks("U2")])
    assert mine.face()["verdict"] == CLEAR


@pytest.mark.parametrize(("section", "verdict"), [("东一", HELD), ("西一", CLEAR)])
def test_an_outburst_lies_in_the_section_of_the_face_that_its_location_names(
    mine, section, verdict
):
    mine.upload("places", [{"煤层": "13-1", "区段": section, "工作面": "1311运输巷"}])
    mine.upload("points", [row | {"煤层": "13-1"} for row in points("东一", 0.3)])
    mine.upload("face", cleared(煤层="13-1", **EAST))
    mine.upload(
        "events", [{"煤层": "13-1", "发生地点": "1311运输巷迎头", "突出日期": day(0), "埋深": 700}]
    )
    assert (mine.face()["verdict"], mine.board()["sections"][0]["verdict"]) == (verdict, verdict)


@pytest.mark.parametrize(("listed", "verdict"), [("否", HELD), ("是", CLEAR)])
def test_two_holes_do_only_where_the_list_too_has_the_seam_inclined(mine, listed, verdict):
    mine.upload("places", [{"工作面": "1121", "是否倾斜煤层": listed}])
    mine.upload("face", [row for row in cleared(是否倾斜煤层="是") if row["hole"] != 3])
    assert mine.face()["reasons"] == ["layout_not_as_listed"] * (verdict == HELD)


def test_a_test_of_too_short_a_longwall_is_no_safe_predecessor(mine):
    mine.upload("places", [{"工作面": "1121", "工作面类型": "回采", "工作面长度": 45}])
    mine.send("face", cleared(工作面长度=20))
    for cycle, verdict in ((3, HELD), (4, CLEAR)):
        mine.send("face", prediction(cycle, 工作面长度=45))
        assert mine.face()["verdict"] == verdict


@pytest.mark.parametrize(
    ("listed", "verdict"),
    [
        ({}, CLEAR),
        ({"区段": "西一"}, HELD),
        ({"煤层": "11-2"}, HELD),
        ({"工作面类型": "回采", "工作面长度": 180}, HELD),
        ({"区段": "西一", "工作面": "1121运输巷"}, CLEAR),
        ({"区段": "西一", "distinct": "1121风巷"}, CLEAR),
    ],
)
def test_another_spelling_does_not_escape_the_list(mine, listed, verdict):
    names = {"煤层": "13-1"} | EAST
    mine.upload("places", [names | {"工作面": "1121回风巷"} | listed])
    mine.upload("face", cleared("1121风巷", **names))
    assert mine.face("1121风巷")["reasons"] == ["may_be_listed"] * (verdict == HELD)
    mine.upload("places", [names | {"工作面": "1121风巷"}], name="more.csv")
    assert mine.face("1121风巷")["verdict"] == CLEAR


@pytest.mark.parametrize(
    ("name", "cells", "held"),
    [
        ("1111下巷", {}, []),
        ("1111下巷", {"k1": 0.8}, ["1111运输巷"]),
        ("1111上巷", {"k1": 0.8}, ["1111回风巷"]),
        ("1111切眼", {"喷孔": "是"}, ["1111运输巷", "1111回风巷"]),
        ("2222切眼", {"喷孔": "是"}, []),
    ],
)
def test_danger_at_an_unlisted_face_reaches_those_of_its_number(mine, name, cells, held):
    faces = ["1111运输巷", "1111回风巷"]
    mine.upload("places", [EAST | {"工作面": face} for face in faces])
    mine.upload("face", cleared(faces[0]) + cleared(faces[1]))
    mine.send("face", [row | cells for row in cleared(name)])
    assert [face for face in faces if mine.face(face)["verdict"] != CLEAR] == held


@pytest.mark.parametrize(("shift", "verdict"), [("夜班", DANGER), ("晚班", CLEAR)])
def test_a_check_on_a_night_shift_says_why_it_may_not_count(mine, shift, verdict):
    face = {"face": "1121", "date": day(0), "hole_depth_m": 10}
    holes = [face | {"hole": hole, "k1": 0.2, "cuttings_kg_m": 3} for hole in (1, 2, 3)]
    rows = [row | {"shift": "早班", "k1": 0.7} for row in holes]
    rows.append(face | {"shift": "中班", "stage": "measure", "hole_depth_m": 15})
    mine.send("face", rows + [row | {"shift": shift, "stage": "check"} for row in holes])
    own = mine.face()
    assert (own["verdict"], "night shift" in str(own["causes"])) == (verdict, verdict == DANGER)
