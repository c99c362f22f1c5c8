"""Dates that are stated, and are not one day. All is synthetic."""

from datetime import date

import pytest

from firedamp_models.domain.days import possible_days
from tests.app.record.support import CLEAR, DANGER, as_csv, checks, cleared, unit
from tests.app.record.test_covering import EAST, codes, mine  # noqa: F401

# ruff: noqa: F811

CHECKED = {"日期": "2025-02-20"}  # the face is tested on 2 and 3 March
ANY = ("0001-01-01", "9999-12-31")


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("2026年3月2日 早班", ("2026-03-02", "2026-03-02")),
        ("03/02/2026", ("2026-02-03", "2026-03-02")),
        ("2026年2月", ("2026-02-01", "2026-02-28")),
        ("2026.1", ("2026-01-01", "2026-10-31")),
        ("2026年", ("2026-01-01", "2026-12-31")),
        ("2026.2.18-3.2", ("2026-02-18", "2026-03-02")),
        ("2026年2月18日至20日", ("2026-02-18", "2026-02-20")),
        ("2025.12.28~1.3", ("2025-12-28", "2026-01-03")),
        ("2026-03-02 2026-03-01 08:30", ("2026-03-01", "2026-03-02")),
        *((text, ANY) for text in ("3月2日", "3.2", "2026-02-30", "2026-02-18 3月2日", "上周")),
        ("18/2/2026-3/4", ANY),
    ],
)
def test_the_days_that_a_date_may_mean(text, days):
    assert tuple(str(date.fromordinal(each)) for each in possible_days(text)[:2]) == days


def point(content=12, **dates):
    return EAST | {"测点": "X9", "埋深": 600, "瓦斯含量": content} | dates


def drained(mine, kind, row, checked=CHECKED, face=None):
    mine.upload("face", face or cleared(**EAST))
    mine.upload(kind, [row])
    mine.upload("units", [unit()])
    mine.upload("drainage", [each | checked for each in checks()])
    return mine.face()


@pytest.mark.parametrize("text", ["3月2日", "3.2", "3/2", "2025年2月", "2025.2.18-3.2"])
@pytest.mark.parametrize(("content", "verdict"), [(12, DANGER), (5, CLEAR)])
def test_a_point_may_be_of_any_day_that_it_could_mean(mine, text, content, verdict):
    face = drained(mine, "points", point(content, 日期=text))
    assert (face["verdict"], f"“{text}”" in str(face["warnings"])) == (verdict, verdict == DANGER)


@pytest.mark.parametrize("kind", ["points", "events"])
@pytest.mark.parametrize(
    ("dates", "verdict"),
    [
        ({"日期": "2025年3月"}, DANGER),
        ({"日期": "2019年3月"}, CLEAR),
        ({"施工日期": "2025-02-10", "测定日期": "2025-03-02"}, DANGER),
        ({"测定日期": "2025-03-02", "施工日期": "2025-02-10"}, DANGER),
        ({"施工日期": "2025-01-10 08:30", "测定日期": "2025-01-20 09:00"}, CLEAR),
        ({"含量测定日期": "2025-03-02"}, DANGER),
        ({"含量测定日期": "2025-01-02"}, CLEAR),
        ({"月": 3, "日": 2}, DANGER),
        ({"年": 2025, "月": 3}, DANGER),
        ({"年": 2025, "月": 1, "日": ""}, CLEAR),
    ],
)
def test_a_unit_covers_only_what_is_surely_earlier(mine, kind, dates, verdict):
    assert drained(mine, kind, point(**dates))["verdict"] == verdict


def test_a_corrected_date_settles_it(mine):
    assert "date_unclear" in codes(drained(mine, "points", point(日期="1月2日")))
    entry = mine.entries("points")[0]["id"]
    mine.amend(entry, "correct", cells={"日期": "2025-01-02"}, reason="补年份")
    assert mine.face()["verdict"] == CLEAR


@pytest.mark.parametrize(
    ("checked", "measured", "verdict"),
    [
        ({"日期": "2月20日"}, "2025-02-25", DANGER),
        ({"日期": "2月20日"}, "", CLEAR),
        ({"日期": "2025年2月"}, "2025-02-10", DANGER),
        ({"日期": "2025年2月"}, "2025-01-31", CLEAR),
        ({"施工日期": "2025-02-18", "测定日期": "2025-02-20"}, "2025-02-19", DANGER),
        ({"施工日期": "2025-02-18", "测定日期": "2025-02-20"}, "2025-02-17", CLEAR),
        ({}, "3月2日", DANGER),
    ],
)
def test_a_check_counts_as_its_earliest_day(mine, checked, measured, verdict):
    assert drained(mine, "points", point(日期=measured), checked)["verdict"] == verdict


@pytest.mark.parametrize(("measured", "verdict"), [("2025-02-25", DANGER), ("2025-02-19", CLEAR)])
def test_a_blank_does_not_undo_the_other_dates_of_a_check(mine, measured, verdict):
    drained(mine, "points", point(日期=measured))
    mine.send("drainage", [checks()[0] | {"chainage_m": 60}])
    assert mine.face()["verdict"] == verdict


@pytest.mark.parametrize(("year", "verdict"), [("", DANGER), ("2025年", CLEAR)])
def test_an_undated_check_is_of_the_earliest_day_of_its_face(mine, year, verdict):
    face = [row | {"date": f"{year}3月{row['cycle']}日"} for row in cleared(**EAST)]
    assert drained(mine, "points", point(日期="2025-02-25"), {}, face)["verdict"] == verdict


@pytest.mark.parametrize(("checked", "clears"), [("2025年3月", False), ("2025年2月", True)])
def test_the_face_is_tested_since_the_latest_day_of_a_check(mine, checked, clears):
    face = drained(mine, "events", EAST | {"突出日期": "2025-01-05"}, {"日期": checked})
    assert (face["verdict"] == CLEAR, "date_unclear" in codes(face)) == (clears, not clears)


@pytest.mark.parametrize(("checked", "status"), [("2062年2月", 202), ("2025年2月", 201)])
def test_a_month_may_lie_in_the_future(mine, checked, status):
    mine.upload("drainage", [row | {"日期": checked} for row in checks()], status)


@pytest.mark.parametrize(
    ("failed", "again", "unclear"),
    [
        ("2025-02-10", "2月20日", "2月20日"),
        ("2025年2月", "2025-02-20", "2025年2月"),
        ("2025年1月", "2025年2月", None),
    ],
)
def test_a_second_check_says_which_date_was_not_understood(mine, failed, again, unclear):
    rows = [row | {"日期": failed} for row in checks(residual=9)]
    rows += (row | {"日期": again} for row in checks("U2"))
    units = [unit(), unit("U2", drained_m3=195_000)]
    files = {"file": ("points.csv", as_csv(rows)), "units": ("units.csv", as_csv(units))}
    reply = mine.client.post("/assess/drainage/file", files=files, params={"format": "json"})
    result = reply.json()["results"][1]
    assert result["verdict"] == (DANGER if unclear else CLEAR)
    assert (result["causes"] or "").count(f"“{unclear}” was not understood") == bool(unclear)
