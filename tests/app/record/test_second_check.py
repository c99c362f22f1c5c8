"""Ground that failed its check of drainage, and is checked again. All is synthetic."""

import pytest

from tests.app.record.support import CLEAR, DANGER, as_csv, checks, cleared, day, prediction, unit
from tests.app.record.test_covering import codes, mine  # noqa: F401

# ruff: noqa: F811


@pytest.mark.parametrize(
    ("failed", "new_unit", "new_points", "verdict"),
    [
        ({"残余瓦斯含量": 9}, {}, {}, CLEAR),
        ({"残余瓦斯含量": 9}, {"drained_m3": 170_000}, {}, DANGER),
        ({"残余瓦斯含量": 9, "offset_m": 50}, {}, {}, DANGER),
        ({"残余瓦斯含量": 9, "offset_m": 50}, {"width_m": 60}, {}, DANGER),
        ({"残余瓦斯含量": 9, "offset_m": 50}, {"width_m": 60}, {"offset_m": 40}, CLEAR),
        ({"残余瓦斯压力": 0.95}, {}, {}, DANGER),
        ({"残余瓦斯压力": 0.95}, {}, {"残余瓦斯压力": 0.4}, CLEAR),
    ],
)
def test_a_new_unit_must_answer_the_very_failure(mine, failed, new_unit, new_points, verdict):
    mine.upload("face", cleared())
    mine.upload("units", [unit(), unit("U2", **{"drained_m3": 195_000} | new_unit)])
    mine.upload("drainage", [{"评价单元": "U1", "里程": 90, "日期": day(-20)} | failed])
    mine.send("drainage", [row | {"date": day(-5)} | new_points for row in checks("U2")])
    assert mine.board()["units"][1]["verdict"] == verdict
    assert (mine.face()["verdict"] == CLEAR) == (verdict == CLEAR)


def check_again(mine, failed, points, name="U2", **new_unit):
    """U1 fails at 120 m. Gives the second unit's result."""
    mine.upload("face", cleared())
    first, second = (
        unit(构造带="否"),
        unit(name, **{"构造带": "否", "drained_m3": 195_000} | new_unit),
    )
    mine.upload("units", [first, second])
    mine.upload("drainage", [{"评价单元": "U1", "里程": 120, "日期": day(-20)} | failed])
    mine.send("drainage", [{"date": day(-5)} | row for row in points])
    return mine.board()["units"][1]


@pytest.mark.parametrize(("at", "verdict"), [(40, DANGER), (80, DANGER), (120, CLEAR)])
def test_a_high_pressure_is_measured_again_where_it_was(mine, at, verdict):
    again = [
        row | {"残余瓦斯压力": 0.3} if row["chainage_m"] == at else row for row in checks("U2")
    ]
    result = check_again(mine, {"残余瓦斯压力": 0.9}, again)
    assert result["verdict"] == verdict
    assert ("within 30 m of it" in (result["causes"] or "")) == (verdict == DANGER)


@pytest.mark.parametrize(
    ("new_points", "new_unit", "cause"),
    [({"date": day(-20)}, {}, "a later one"), ({}, {"drained_m3": 180_000}, "drain further")],
)
def test_a_second_check_that_does_not_count_says_why(mine, new_points, new_unit, cause):
    again = [row | new_points for row in checks("U2")]
    result = check_again(mine, {"残余瓦斯含量": 9}, again, **new_unit)
    assert result["verdict"] == DANGER and cause in result["causes"]


@pytest.mark.parametrize(
    ("new_unit", "verdict"),
    [
        ({"drained_m3": 180_000, "gas_content_m3_t": 9}, DANGER),
        ({"drained_m3": 135_000, "reserves_t": 22_400, "from_m": 30, "longest_days": 215}, DANGER),
        ({"drained_m3": 180_000, "reserves_t": 25_500, "from_m": 30}, DANGER),
        ({"drained_m3": 179_900, "reserves_t": 27_000, "longest_days": 215}, DANGER),
        ({"drained_m3": 165_000, "reserves_t": 25_500, "from_m": 30, "longest_days": 215}, CLEAR),
    ],
)
def test_other_figures_are_no_further_drainage(mine, new_unit, verdict):
    assert check_again(mine, {"残余瓦斯含量": 9}, checks("U2"), **new_unit)["verdict"] == verdict


@pytest.mark.parametrize(
    ("old_unit", "residual", "on", "cause"),
    [
        ({}, 9, -5, None),
        ({"drained_m3": ""}, 9, -5, "drain further"),
        ({"face": ""}, 9, -30, "Give both units their face"),
        ({}, "超标", -5, "in doubt"),
        ({"喷孔": "是"}, 5, -5, "its own row"),
        ({"drained_m3": 60_000}, 5, -5, None),
        ({"drained_m3": 60_000}, 5, -30, "a later one"),
        ({"gas_content_m3_t": 16, "drained_m3": 195_000}, 5, -5, "drain further"),
    ],
)
def test_no_unit_clears_over_ground_that_may_have_failed(mine, old_unit, residual, on, cause):
    units = [unit(**old_unit), unit("U2", drained_m3=195_000)]
    rows = [row | {"date": day(on)} for row in checks("U2")]
    rows.append(
        {"unit": "U1", "chainage_m": 120, "date": day(-20), "residual_content_m3_t": residual}
    )
    files = {"file": ("points.csv", as_csv(rows)), "units": ("units.csv", as_csv(units))}
    reply = mine.client.post("/assess/drainage/file", files=files, params={"format": "json"})
    result = reply.json()["results"][1]
    assert (result["verdict"] == CLEAR) == (cause is None)
    assert (cause or "") in (result["causes"] or "")


@pytest.mark.parametrize(
    ("zone", "residual", "clears"), [("是", 7.2, False), ("是", 5.5, True), ("否", 7.2, True)]
)
def test_a_second_check_keeps_the_structural_zone(mine, zone, residual, clears):
    result = check_again(mine, {"残余瓦斯含量": 9, "构造带": zone}, checks("U2", residual))
    assert (result["verdict"] == CLEAR, mine.face()["verdict"] == CLEAR) == (clears, clears)
    assert ("zone_in_other_unit" in codes(result)) != clears


@pytest.mark.parametrize("name", ["U1补", "U1-2", "U1复检", "U1(二次)"])
def test_a_second_check_may_be_named_after_the_first(mine, name):
    assert check_again(mine, {"残余瓦斯含量": 9}, checks(name), name)["verdict"] == CLEAR
    assert mine.face()["verdict"] == CLEAR


def test_the_face_is_tested_after_a_second_check(mine):
    check_again(mine, {"残余瓦斯含量": 9}, [row | {"date": day(3)} for row in checks("U2")])
    assert mine.face()["reasons"] == ["prediction_due"]
    mine.send("face", prediction(3))
    assert mine.face()["verdict"] == CLEAR


@pytest.fixture
def rechecked(mine):
    mine.upload("face", cleared())
    mine.upload("units", [unit(), unit("U2", drained_m3=195_000)])
    mine.upload("drainage", [row | {"date": day(-20)} for row in checks(residual=9)])
    assert "under a new name" in mine.board()["units"][0]["causes"]
    mine.send("drainage", [row | {"date": day(-5)} for row in checks("U2")])
    assert mine.face()["verdict"] == CLEAR
    assert "under a new name" not in mine.board()["units"][0]["causes"]
    return mine


@pytest.mark.parametrize(
    "cells", [{"残余瓦斯含量": 9}, {"残余瓦斯压力": 0.9}, {"残余瓦斯含量": 5, "喷孔": "是"}]
)
def test_a_failure_that_is_dated_before_it_waits_for_an_engineer(rechecked, cells):
    row = {"评价单元": "U1", "里程": 130, "日期": day(-365)} | cells
    rechecked.send("drainage", [row], 202)
    board = rechecked.board()
    assert "backdated" in str(board["pending"])
    assert CLEAR not in (rechecked.face()["verdict"], board["units"][1]["verdict"])


def test_who_may_confirm_its_date(rechecked):
    row = {"评价单元": "U1", "里程": 130, "日期": day(-19), "残余瓦斯含量": 9}
    rechecked.amend(rechecked.send("drainage", [row], 202)["ids"][0], "settle")
    assert rechecked.face()["verdict"] == CLEAR


@pytest.mark.parametrize("on", [-365, 0])
def test_a_sample_that_passes_under_the_old_name_stops_nothing(rechecked, on):
    rechecked.send(
        "drainage", [{"评价单元": "U1", "里程": 130, "日期": day(on), "残余瓦斯含量": 5}]
    )
    assert rechecked.face()["verdict"] == CLEAR


@pytest.mark.parametrize("title", ["评价单元台账", "预抽评价单元划分表", "瓦斯抽采量统计表"])
def test_a_table_of_units_may_have_its_usual_title(mine, title):
    header, cells = (",".join(map(str, each)) for each in (unit(), unit().values()))
    assert len(mine.upload("units", f"{title},\n{header}\n{cells}".encode())["ids"]) == 1
