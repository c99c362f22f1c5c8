"""Whose word ends the danger that only a regional check can end."""

import pytest

from tests.app.record.support import CLEAR, DANGER, HELD, cleared, day, prediction
from tests.app.record.test_access import key_for

PLACE = {"区段": "East 1", "工作面": "2244"}
CHECK = PLACE | {"日期": day(9), "阶段": "区域效检"}


@pytest.fixture
def mine(mine):
    mine.send("face", cleared(section="East 1"))
    mine.send("face", [PLACE | {"日期": day(3), "喷孔": "是"}])
    return mine


def awaits_its_check(mine):
    verdicts = mine.verdicts()
    assert verdicts["1121"] == HELD and verdicts["2244"] in (DANGER, HELD)
    return verdicts["2244"] == DANGER


@pytest.mark.parametrize(
    ("role", "cells", "status"),
    [
        ("technician", {}, 202),
        ("technician", {"record_entry": 1, "残余瓦斯含量": 0}, 202),
        ("technician", {"残余瓦斯含量": 5.1}, 201),
        ("engineer", {}, 201),
        ("engineer", {"备注": "尚待复核"}, 202),
    ],
)
def test_a_check_needs_a_measurement_or_an_engineer(mine, firedamp, role, cells, status):
    mine.send("face", [CHECK | cells], status, headers={"X-API-Key": key_for(firedamp, role)})
    assert awaits_its_check(mine) == (status == 202)


def test_an_engineer_vouches_for_it_once(mine, firedamp):
    technician = {"X-API-Key": key_for(firedamp, "technician")}
    (pending,) = mine.send("face", [CHECK], 202, headers=technician)["pending"]
    assert pending["reasons"][0]["code"] == "unmeasured_check"
    mine.amend(pending["id"], "settle", **pending["reasons"][0]["settle"])
    assert mine.send("face", [CHECK], headers=technician)["added"] == 0
    assert not awaits_its_check(mine)
    for cycle in (10, 11):
        mine.send("face", prediction(cycle, "2244"), headers=technician)
    assert mine.verdicts() == {"1121": HELD, "2244": CLEAR}


def check(on, shift=None, **cells):
    return CHECK | {"日期": day(on), "班次": shift} | (cells or {"残余瓦斯含量": 5})


def measure(on, shift=None):
    return PLACE | {"日期": day(on), "班次": shift, "阶段": "区域措施"}


FAILED = check(9, "早班", 残余瓦斯含量=9.5)


@pytest.mark.parametrize(
    ("rows", "is_held"),
    [
        ([check(9, "早班"), check(9, "中班")], False),
        ([FAILED, check(9, "中班")], True),
        ([check(9, 残余瓦斯压力=1.2), check(10)], True),
        ([check(9, 残余瓦斯含量=5, 喷孔="是"), check(10)], True),
        ([check(9, 残余瓦斯含量=7), check(10)], True),
        ([check(9, 残余瓦斯含量=7, 构造带="否"), check(10)], False),
        ([PLACE | {"日期": day(9), "残余瓦斯含量": 9.5}, check(10)], True),
        ([measure(8)], True),
        ([measure(8), check(9)], False),
        ([measure(8), FAILED, check(10)], True),
        ([FAILED, measure(9), check(10)], True),  # which of the two came first is not known
        ([FAILED, measure(20)], True),
        ([FAILED, measure(20), check(21)], False),
        ([FAILED, measure(20), check(20)], False),
        ([FAILED, check(19), measure(20)], True),
    ],
)
def test_only_further_measures_and_their_check_undo_a_failure(mine, rows, is_held):
    for at, row in enumerate(rows):
        mine.upload("face", [{key: cell for key, cell in row.items() if cell}], name=f"{at}.csv")
    assert awaits_its_check(mine) == is_held
    for cycle in (30, 31, 32):
        mine.send("face", prediction(cycle, "2244"))
    assert (mine.face("2244")["verdict"] == CLEAR) != is_held
    assert mine.client.get("/board/face?face=2244&format=html&lang=zh").status_code == 200
