"""A face's own depth, against its section's points and its seam's outbursts."""

import random

import pytest

from tests.app.record.support import CLEAR, DANGER, HELD, checks, cleared, day, prediction, unit


@pytest.fixture
def mine(serving):
    return serving(None)


def face_at(depth, face="1121", section="东一", seam="13-1"):
    return cleared(face, 煤层=seam, 区段=section, 埋深=depth)


def point(depth, strike=0, section="东一", **values):
    place = {"煤层": "13-1", "区段": section, "走向位置": strike, "埋深": depth}
    return place | (values or {"瓦斯压力": 0.35, "瓦斯含量": 4.2})


def clear_to(depth, section="东一"):
    return [point(455, 0, section), point(510, 0, section), point(depth, 420, section)]


@pytest.mark.parametrize("values", [{"瓦斯压力": 0.7}, {"f": 0.25}])
@pytest.mark.parametrize(("depth", "verdict"), [(700, HELD), (620, HELD), (612, CLEAR)])
def test_a_section_that_falls_into_doubt_frees_no_face(mine, values, depth, verdict):
    mine.upload("points", clear_to(612))
    mine.upload("face", face_at(depth))
    assert mine.face()["verdict"] == verdict
    mine.upload("points", [point(650, 200, **values)], name="deeper.csv")
    assert mine.board()["sections"][0]["reasons"] == ["deepest_unmeasured"]
    assert mine.face()["verdict"] == verdict


def test_an_import_says_that_it_read_the_depth(mine):
    said = mine.upload("face", face_at(700))["reading"]
    assert "埋深 -> depth_m" in str(said) and "not read" not in str(said)


@pytest.mark.parametrize("seed", range(4))
def test_only_pressure_and_content_at_its_level_free_a_face(mine, seed):
    chance, depths = random.Random(seed), {"1121": 480, "2244": 600, "3366": 700}
    mine.send("face", [row for face, depth in depths.items() for row in face_at(depth, face)])
    mine.send("points", clear_to(560)[: 1 + seed])
    before = mine.verdicts()
    assert before["3366"] == HELD
    for _ in range(10):
        depth, values = chance.randrange(400, 760), [{"瓦斯压力": 0.7}, {"瓦斯含量": 5}, {"f": 0.3}]
        values = chance.choice([{}, *values])
        section = chance.choice(["东一", "东一", "东1"])
        mine.send("points", [point(depth, chance.randrange(500), section, **values)])
        after = mine.verdicts()
        freed = [face for face in depths if before[face] != CLEAR == after[face]]
        assert all(not values and section == "东一" and depth >= depths[face] for face in freed)
        before = after


@pytest.mark.parametrize(
    ("section", "depth", "reasons"),
    [
        ("东1", 700, ["below_cleared_depth", "unmatched_name"]),
        ("东1", 600, []),
        ("东二", 700, []),
    ],
)
def test_a_section_that_may_be_its_own_holds_it_too(mine, section, depth, reasons):
    mine.upload("points", clear_to(612) + clear_to(720, "东二"))
    mine.upload("face", face_at(depth, section=section))
    assert mine.face()["reasons"] == reasons


@pytest.mark.parametrize(
    ("seam", "depth", "level", "verdict", "reasons"),
    [
        ("13-1", 700, {"埋深": 650}, DANGER, ["outburst_within_reach"]),
        ("13-1", 630, {"埋深": -650}, DANGER, ["outburst_within_reach"]),
        ("13-1", 629, {"埋深": 650}, CLEAR, []),
        ("11-2", 700, {"埋深": 650}, CLEAR, []),
        ("13", 700, {"埋深": 650}, HELD, ["unmatched_name"]),
        ("13-1", 700, {"标高": -620}, HELD, ["outburst_level_unknown"]),
    ],
)
def test_a_face_is_held_against_its_seams_outbursts(mine, seam, depth, level, verdict, reasons):
    mine.upload("places", [{"煤层": "13-1", "区段": "西一"}, {"煤层": "11-2", "区段": "东一"}])
    mine.upload("events", [{"煤层": "13-1", "区段": "西一", "突出日期": day(-40)} | level])
    mine.upload("face", face_at(depth, seam=seam))
    assert (mine.face()["verdict"], mine.face()["reasons"]) == (verdict, reasons)
    mine.send("units", [unit()])
    mine.send("drainage", checks())
    assert mine.face()["verdict"] == CLEAR


@pytest.mark.parametrize(("depth", "verdict"), [(700, DANGER), (600, CLEAR)])
def test_and_against_a_precursor_at_a_point(mine, depth, verdict):
    mine.upload("points", [point(650, section="西一", 喷孔="是"), point(400, f=0.9)])
    mine.upload("face", face_at(depth))
    assert mine.face()["verdict"] == verdict


@pytest.mark.parametrize(
    ("depth", "precursor", "verdict"), [(700, "是", DANGER), (600, "是", CLEAR), (700, "否", CLEAR)]
)
def test_and_against_a_precursor_at_a_face_of_another_section(mine, depth, precursor, verdict):
    other = {"face": "1305", "喷孔": precursor}
    mine.upload("face", [row | other for row in face_at(650, section="西一")])
    mine.upload("face", face_at(depth))
    assert mine.face()["verdict"] == verdict


@pytest.mark.parametrize(
    ("then", "depth", "verdict"), [(550, 560, DANGER), (550, 520, CLEAR), ("", 520, HELD)]
)
def test_a_precursor_keeps_the_level_at_which_it_was_seen(mine, then, depth, verdict):
    other = face_at(then, "1305", "西一")
    mine.upload("face", [row | {"喷孔": "是"} for row in other])
    later = {"face": "1305", "煤层": "13-1", "区段": "西一", "日期": day(9), "阶段": "区域措施"}
    mine.upload("face", [later | {"埋深": 640}], name="later.csv")
    mine.upload("face", face_at(depth), name="own.csv")
    assert mine.face()["verdict"] == verdict


@pytest.mark.parametrize(
    ("kind", "cells"),
    [
        ("points", {"工作面": "{}", "瓦斯压力": 1.2}),
        ("points", {"位置": "{}回风巷", "瓦斯压力": 1.2}),
        ("events", {"突出地点": "{}", "突出日期": day(3)}),
    ],
)
@pytest.mark.parametrize(("name", "reasons"), [("1121", ["named_in_other_ground"]), ("1305", [])])
def test_danger_that_names_a_face_under_another_seam_holds_it(mine, kind, cells, name, reasons):
    mine.upload("places", [{"煤层": "13-1", "区段": "东一"}, {"煤层": "11-2", "区段": "西一"}])
    mine.upload("face", face_at(500))
    named = {header: str(cell).format(name) for header, cell in cells.items()}
    mine.upload(kind, [{"煤层": "11-2", "区段": "西一", "埋深": 700} | named])
    assert mine.face()["reasons"] == reasons


def test_a_boreholes_code_is_not_taken_for_a_faces_number(mine):
    mine.upload("places", [{"煤层": "13-1", "区段": "东一"}, {"煤层": "11-2", "区段": "西一"}])
    mine.upload("face", face_at(500))
    mine.upload("points", [{"煤层": "11-2", "区段": "西一", "孔号": "ZK1121", "瓦斯压力": 1.2}])
    assert mine.face()["verdict"] == CLEAR


def then_at(cycle, **level):
    return [row | {"煤层": "13-1", "区段": "东一"} | level for row in prediction(cycle)]


def warnings(face):
    return [each["code"] for each in face["warnings"]]


@pytest.mark.parametrize(
    ("first", "then", "reasons"),
    [
        ({"埋深": 600, "标高": -570}, {"标高": -600}, ["below_cleared_depth"]),
        ({"埋深": 600, "标高": -570}, {"标高": -575}, []),
        ({"埋深": 600, "标高": -570}, {}, []),
        ({"埋深": 600}, {"标高": -680}, ["section_level_unknown"]),
        ({}, {"标高": -680}, ["section_level_unknown"]),
        ({"标高": -570}, {"埋深": 605}, []),
    ],
)
def test_an_old_depth_does_not_stand_in_for_a_new_elevation(mine, first, then, reasons):
    mine.upload("points", clear_to(612))
    mine.upload("face", then_at(1, **first) + then_at(2, **then))
    assert mine.face()["reasons"] == reasons


@pytest.mark.parametrize(("elevation", "verdict"), [(-560, CLEAR), (-620, HELD), (620, HELD)])
def test_an_elevation_that_lost_its_sign_frees_no_face(mine, elevation, verdict):
    mine.upload("points", [row | {"标高": 30 - row["埋深"]} for row in clear_to(612)])
    mine.upload("face", then_at(1, 标高=elevation) + then_at(2))
    assert mine.face()["verdict"] == verdict


@pytest.mark.parametrize(("depth", "reasons"), [(65, ["level_in_doubt"]), (605, [])])
def test_a_face_that_rises_far_must_say_so_at_two_tests(mine, depth, reasons):
    mine.upload("points", clear_to(612))
    mine.upload("face", face_at(650) + then_at(3, 埋深=depth))
    assert mine.face()["reasons"] == reasons
    mine.send("face", then_at(4))
    assert mine.face()["reasons"] == reasons
    mine.send("face", then_at(5, 埋深=depth))
    assert mine.face()["verdict"] == CLEAR


def test_a_face_with_no_level_says_what_it_was_not_compared_with(mine):
    mine.upload("face", then_at(1) + then_at(2))
    assert "level_not_stated" not in warnings(mine.face())
    mine.upload("points", clear_to(612))
    assert warnings(mine.face()) == ["level_not_stated"]


def regional_check(face, section, on):
    return [{"工作面": face, "煤层": "13-1", "区段": section, "日期": day(on), "阶段": "区域效检"}]


@pytest.mark.parametrize(
    ("section", "depth", "reasons"),
    [
        ("东一", 700, ["outburst_within_reach"]),
        ("东一", 600, []),
        ("西一", 600, ["danger_in_section"]),
    ],
)
@pytest.mark.parametrize("remedy", ["unit", "check"])
def test_a_regional_check_frees_its_own_face_alone(mine, section, depth, reasons, remedy):
    mine.upload("face", [row | {"喷孔": "是"} for row in face_at(650, "1305", "西一")])
    mine.send("face", regional_check("1305", "西一", 5) + face_at(depth, section=section))
    assert mine.face("1305")["reasons"] == ["prediction_due"]
    assert mine.face()["reasons"] == reasons
    if remedy == "unit":
        mine.send("units", [unit()])
        mine.send("drainage", checks())
    else:
        mine.send("face", regional_check("1121", section, 6))
    assert mine.face()["verdict"] == CLEAR


def test_a_regional_check_from_before_the_danger_does_not_answer_it(mine):
    mine.send("face", regional_check("1121", "东一", 0) + face_at(700))
    mine.send("face", [row | {"喷孔": "是"} for row in face_at(650, "1305", "西一")])
    mine.send("face", regional_check("1305", "西一", 5))
    assert mine.face()["verdict"] == DANGER


@pytest.mark.parametrize(("depth", "verdict"), [(700, DANGER), (600, CLEAR)])
def test_a_precursor_reaches_deeper_faces_where_no_section_is_named(mine, depth, verdict):
    mine.upload("face", cleared("1305", 埋深=650, 喷孔="是") + cleared(埋深=depth, 喷孔="否"))
    assert mine.face()["verdict"] == verdict


@pytest.mark.parametrize(("depth", "verdict"), [(500, HELD), (640, CLEAR)])
def test_an_outburst_at_a_face_reaches_other_sections_and_their_faces(mine, depth, verdict):
    mine.upload("points", clear_to(612))
    mine.upload("face", then_at(1) + then_at(2))
    mine.send("face", [row | {"是否突出": "是"} for row in face_at(depth, "1305", "西一")])
    assert (mine.face()["verdict"], mine.board()["sections"][0]["verdict"]) == (verdict, verdict)


@pytest.mark.parametrize(("depth", "verdict"), [(600, DANGER), (500, CLEAR)])
@pytest.mark.parametrize("where", ["unit", "point"])
def test_a_precursor_in_another_faces_unit_reaches_by_its_level(mine, where, depth, verdict):
    mine.upload("face", face_at(depth) + face_at(550, "1305", "西一"))
    own = {"抽采前突出预兆": "是", "埋深": 550} if where == "unit" else {}
    mine.upload("units", [unit(face="1305", 煤层="13-1", **own)])
    if where == "point":
        mine.upload("drainage", [checks()[0] | {"喷孔": "是", "埋深": 550}])
    assert mine.face()["verdict"] == verdict


@pytest.mark.parametrize(
    ("section", "depth", "cells", "verdict"),
    [
        ("东一", 700, {"备注": "2号孔喷孔严重"}, HELD),
        ("东一", 700, {"瓦斯压力": ">0.6"}, HELD),
        ("西一", 500, {"备注": "2号孔喷孔严重"}, HELD),
        ("西一", 700, {"备注": "2号孔喷孔严重"}, CLEAR),
        ("东一", 500, {"备注": "更换钻头"}, CLEAR),
    ],
)
def test_a_pending_entry_that_may_tell_of_danger_holds_what_it_would_reach(
    mine, section, depth, cells, verdict
):
    mine.upload("points", clear_to(612))
    mine.upload("face", face_at(600) + face_at(depth, "1305", section))
    (entry,) = mine.send("face", [face_at(depth, "1305", section)[-1] | cells | {"hole": 4}], 202)[
        "ids"
    ]
    assert (mine.face()["verdict"], mine.board()["sections"][0]["verdict"]) == (verdict, verdict)
    mine.amend(entry, "void", reason="A slip")
    assert mine.face()["verdict"] == CLEAR


@pytest.mark.parametrize(("depth", "verdict"), [(600, DANGER), (500, CLEAR)])
def test_so_does_one_in_its_own_unit_before_the_face_has_reached_that(mine, depth, verdict):
    mine.upload("face", face_at(depth))
    mine.upload("units", [unit(from_m=300, to_m=500, 抽采前突出预兆="是", 埋深=550)])
    assert mine.face()["verdict"] == verdict
