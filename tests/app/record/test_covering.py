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


@pytest.mark.parametrize(("measure", "verdict"), [("穿层条带", DANGER), ("区段预抽", CLEAR)])
def test_a_roadways_strip_covers_no_longwall(mine, measure, verdict):
    mine.upload("face", cleared(face_type="回采", face_length_m=40, **EAST))
    mine.upload("points", points("东一", 0.9))
    mine.upload("units", [unit(measure=measure, width_m=60)])
    mine.upload("drainage", [row | {"offset_m": side} for row in checks() for side in (0, 30)])
    assert mine.board()["units"][0]["verdict"] == CLEAR
    assert mine.face()["verdict"] == verdict
    assert ("unit_is_a_strip" in codes(mine.face())) == (verdict == DANGER)


@pytest.mark.parametrize(("on", "verdict"), [(2, DANGER), (-9, CLEAR)])
def test_an_undated_check_does_not_cover_a_point_from_after_the_face_began(mine, on, verdict):
    mine.upload("face", cleared(**EAST))
    mine.upload("units", [unit()])
    mine.upload("drainage", checks())
    mine.upload("points", [EAST | {"日期": day(on), "埋深": 600, "瓦斯压力": 1.2}])
    assert mine.face()["verdict"] == verdict
    assert ("unit_undated" in codes(mine.face())) == (verdict == DANGER)
