"""A unit that is only cut shorter has not been drained further. All is synthetic."""

import pytest

from tests.app.record.support import CLEAR, DANGER, day


def unit(name, metres, drained, days, measure="穿层条带"):
    return (
        {"评价单元": name, "工作面": "1121", "措施": measure, "起点里程": 0, "终点里程": metres}
        | {"构造带": "否", "瓦斯含量": 11.2, "煤炭储量": 147 * metres, "抽采量": drained}
        | {"最长抽采天数": days, "最短抽采天数": 180}
    )


@pytest.mark.parametrize(
    ("again", "verdict"),
    [
        ((185, 176_100, 210), DANGER),
        ((185, 176_100, 240), DANGER),
        ((185, 176_100, 210, "顺层条带"), DANGER),
        ((185, 184_800, 210, "顺层条带"), CLEAR),
        ((185, 184_800, 210), CLEAR),
        ((185, 175_900, 210), DANGER),
        ((150, 145_000, 220), DANGER),
        ((150, 145_000, 221), CLEAR),
        ((150, 135_000, 240), DANGER),
    ],
)
def test_a_shorter_unit_shows_more_gas_in_all_or_more_days(mine, again, verdict):
    mine.upload("units", [unit("U1", 200, 176_000, 210), unit("U2", *again)])
    failed = {"评价单元": "U1", "日期": day(-50), "里程": 120, "残余瓦斯含量": 9.1}
    passed = {"评价单元": "U2", "日期": day(-5), "残余瓦斯含量": 5.1}
    mine.upload("drainage", [failed, *(passed | {"里程": at} for at in range(20, again[0], 25))])
    result = mine.board()["units"][1]
    assert result["verdict"] == verdict
    assert ("drain further" in (result["causes"] or "")) == (verdict == DANGER)
