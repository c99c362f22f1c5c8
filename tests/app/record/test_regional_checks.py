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


def holds_its_section(mine):
    verdicts = mine.verdicts()
    assert verdicts in ({"1121": HELD, "2244": DANGER}, {"1121": CLEAR, "2244": HELD})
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
    assert holds_its_section(mine) == (status == 202)


def test_an_engineer_vouches_for_it_once(mine, firedamp):
    technician = {"X-API-Key": key_for(firedamp, "technician")}
    (pending,) = mine.send("face", [CHECK], 202, headers=technician)["pending"]
    assert pending["reasons"][0]["code"] == "unmeasured_check"
    mine.amend(pending["id"], "settle", **pending["reasons"][0]["settle"])
    assert mine.send("face", [CHECK], headers=technician)["added"] == 0
    assert not holds_its_section(mine)
    for cycle in (10, 11):
        mine.send("face", prediction(cycle, "2244"), headers=technician)
    assert mine.verdicts() == {"1121": CLEAR, "2244": CLEAR}
