"""Danger that is entered after a unit's check, and would count as earlier. All is synthetic."""

import pytest

from tests.app.record.support import CLEAR, DANGER, HELD, KINDS, checks, cleared, day, unit
from tests.app.record.test_covering import EAST, mine  # noqa: F401

# ruff: noqa: F811

LAST_YEAR = {"日期": day(-363)}
POINT = EAST | {"测点": "X9", "埋深": 600}
OVER = POINT | {"瓦斯含量": 12}


def drain(mine, **dates):
    mine.upload("face", cleared(**EAST))
    mine.upload("units", [unit()])
    mine.upload("drainage", [row | dates for row in checks()])
    assert mine.face()["verdict"] == CLEAR
    return mine


@pytest.fixture
def drained(mine):
    return drain(mine, 日期=day(-9))


def reasons(reply):
    return [reason["code"] for each in reply["pending"] for reason in each["reasons"]]


@pytest.mark.parametrize(
    ("kind", "row"),
    [
        ("points", OVER | LAST_YEAR),
        ("points", OVER | {"日期": "2024年3月"}),
        ("points", OVER),
        ("points", POINT | {"瓦斯含量": 5, "喷孔": "是"} | LAST_YEAR),
        ("events", EAST | LAST_YEAR),
        ("events", {"工作面": "1121"} | LAST_YEAR),
        ("events", {"区段": "西一", "发生地点": "1121迎头"} | LAST_YEAR),
    ],
)
def test_it_waits_for_an_engineer(drained, kind, row):
    reply = drained.upload(kind, [row], 202)
    assert (reasons(reply), drained.face()["verdict"]) == (["backdated"], HELD)
    drained.amend(reply["ids"][0], "settle")
    assert drained.face()["verdict"] == CLEAR
    assert drained.upload(kind, [row], 201)["added"] == 0


def test_its_right_date_shows_the_danger(drained):
    entry = drained.send("points", [OVER | LAST_YEAR], 202)["ids"][0]
    drained.amend(entry, "settle", cells={"date": day(2)})
    assert (drained.face()["verdict"], drained.board()["pending"]) == (DANGER, [])


@pytest.mark.parametrize(
    ("kind", "row", "verdict"),
    [
        ("points", POINT | {"瓦斯含量": 5} | LAST_YEAR, CLEAR),
        ("points", OVER | {"区段": "西一"} | LAST_YEAR, CLEAR),
        ("points", OVER | {"日期": day(2)}, DANGER),
        ("points", OVER | {"日期": "3月2日"}, DANGER),
        ("events", EAST | {"发生地点": "迎头"}, DANGER),
    ],
)
def test_nothing_is_asked_where_the_check_hides_nothing(drained, kind, row, verdict):
    drained.upload("places", [{"区段": "东一"}, {"区段": "西一"}])
    drained.upload(kind, [row])
    assert drained.face()["verdict"] == verdict


@pytest.mark.parametrize(("content", "status", "verdict"), [(12, 202, HELD), (5, 201, CLEAR)])
def test_a_check_with_no_date_hides_nothing_either(mine, content, status, verdict):
    drain(mine).upload("points", [POINT | {"瓦斯含量": content} | LAST_YEAR], status)
    assert mine.face()["verdict"] == verdict


@pytest.mark.parametrize(("content", "status", "verdict"), [(12, 202, HELD), (5, 201, CLEAR)])
def test_nor_does_a_value_that_is_filled_in_later(drained, content, status, verdict):
    row = POINT | {"瓦斯压力": 0.3} | LAST_YEAR
    drained.upload("points", [row, row | {"测点": "X8"}])
    drained.upload("points", [row | {"瓦斯含量": content}, row | {"测点": "X8"}], status)
    assert drained.face()["verdict"] == verdict


@pytest.mark.parametrize(("content", "verdict"), [(12, HELD), (5, CLEAR)])
def test_nor_one_that_is_understood_later(drained, content, verdict):
    reply = drained.upload("points", [POINT | {"瓦斯压力": 0.3, "X1": content} | LAST_YEAR], 202)
    body = {"rename": ["X1=gas_content_m3_t"]}
    drained.client.post(f"/record/entries/{reply['ids'][0]}/settle", json=body)
    assert drained.face()["verdict"] == verdict
    assert ("backdated" in str(drained.board()["pending"])) == (verdict == HELD)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("verdict", [CLEAR, HELD])
def test_exports_give_the_same_board_in_any_order(drained, serving, order, verdict):
    entry = drained.send("points", [OVER | LAST_YEAR], 202)["ids"][0]
    if verdict == CLEAR:
        drained.amend(entry, "settle")
    kinds = [kind for kind in KINDS if drained.entries(kind)][::order]
    files = {k: drained.client.get(f"/record/{k}", params={"format": "csv"}).content for k in kinds}
    other = serving(None)
    for kind, content in files.items():
        other.upload(kind, content, 202 if (kind, verdict) == ("points", HELD) else 201)
    assert other.face()["verdict"] == verdict
