import math
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from firedamp_models.domain.adsorption import Coal
from firedamp_models.domain.fields import VELOCITY
from tests.support import ROOT, english_words, parse_csv

DANGER, OPEN, CLEAR = "danger", "undetermined", "no_danger_indicated"
EXAMPLE = ROOT / "docs/examples/synthetic-points.csv"
P, W = "gas_pressure_mpa", "gas_content_m3_t"
PLACE = {"mine": "A", "seam": "13-1", "section": "East"}


def point(strike=0, depth=400, **values):
    return PLACE | {"strike_m": strike, "depth_m": depth, P: 0.3, W: 4.0} | values


COVERED = [point(0, 400), point(0, 450), point(300, 480)]


def assess(client, rows, events=None, **query):
    body = {"rows": rows} | ({"events": events} if events else {})
    return client.post("/assess/section", json=body, params=query).json()["results"]


def verdict(client, rows, events=None, **query):
    found = {each["section"].get("section"): each for each in assess(client, rows, events, **query)}
    return found["East"]["verdict"]


def test_a_covered_section_clears_down_to_its_deepest_full_point(client):
    [result] = assess(client, [*COVERED, point(0, 490, id="B", **{P: 0.45, W: None})])
    expected = {"section": PLACE, "verdict": CLEAR, "reasons": [], "points": 4, "worst_point": "B"}
    expected |= {"max_gas_pressure_mpa": 0.45, "valid_to_depth_m": 480, "measure_next": []}
    assert {key: result[key] for key in expected} == expected
    assert "480 m" in result["advice"]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({P: 0.74}, DANGER),
        ({P: 0.739}, CLEAR),
        ({W: 8}, DANGER),
        ({W: 7.99, "structural_zone": False}, CLEAR),
        ({W: 6, "structural_zone": True}, DANGER),
        ({W: 6}, OPEN),
        ({W: 5.99}, CLEAR),
        ({"precursor": True}, DANGER),
        ({"k1": 0.5}, DANGER),
        ({P: 0}, OPEN),
        ({P: "high"}, OPEN),
        ({"presure": 2}, OPEN),
    ],
)
def test_the_worst_point_governs(client, values, expected):
    [result] = assess(client, [*COVERED, point(id="worst", **values)])
    assert (result["verdict"], result["worst_point"]) == (expected, "worst")
    assert bool(result["reasons"]) == (expected != CLEAR)


@pytest.mark.parametrize(
    ("places", "reasons"),
    [
        ([(0, 400), (0, 410.01), (10.01, 420.02)], []),
        ([(0, 400), (0, 450), (10, 500)], ["too_few_along_strike"]),
        ([(0, 400.1), (0, 410.1), (300, 500)], ["too_few_along_dip"]),
        ([(0, 400), (300, 450)], ["too_few_along_dip"]),
        ([(None, 400), (None, 450), (None, 500)], ["too_few_along_strike"]),
    ],
)
def test_coverage_at_its_edges(client, places, reasons):
    [result] = assess(client, [point(*place) for place in places])
    assert result["reasons"] == reasons
    assert (P in result["measure_next"]) == bool(reasons)
    assert result["advice"]


@pytest.mark.parametrize("angle", [0, 0.6, 2])
@pytest.mark.parametrize(
    ("along_strike", "expected"), [((0, 0, 60), CLEAR), ((0, 0, 0), OPEN), ((0, 80, 160), OPEN)]
)
def test_strike_from_coordinates(client, angle, along_strike, expected):
    """Points on one line show no strike, whichever way it runs."""
    cos, sin = math.cos(angle), math.sin(angle)
    rows = [
        point(None, 400 + d / 5, east_m=39e6 + s * cos - d * sin, north_m=36e5 + s * sin + d * cos)
        for s, d in zip(along_strike, (0, 200, 400), strict=True)
    ]
    assert verdict(client, rows) == expected


def test_a_seam_is_identified_on_its_worst_values_together(client):
    indices = [{P: 0.8}, {"firmness": 0.5}, {"destruction_type": 3}, {"initial_velocity_mmhg": 10}]
    [result] = assess(client, [PLACE | each for each in indices])
    assert result["reasons"] == ["regional_pressure", "four_indices"]


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        ({"mine": "A矿", "depth_m": 500}, DANGER),
        ({"mine": "A", "depth_m": 500.01}, CLEAR),
        ({"mine": "A", "depth_m": -500}, DANGER),
        ({"mine": "A", "seam": "13—1煤", "depth_m": 300}, DANGER),
        ({"mine": "A", "seam": "8", "depth_m": 300}, OPEN),
        ({"mine": "B", "depth_m": 300}, OPEN),
        ({"mine": "B", "depth_m": 900}, CLEAR),
        ({"section": "East", "depth_m": 900}, DANGER),
        ({"section": "West", "depth_m": 900}, OPEN),
        ({"mine": "A"}, OPEN),
        ({"mine": "A", "floor_elevation_m": -900}, OPEN),
    ],
)
def test_events(client, event, expected):
    assert verdict(client, COVERED, [event]) == expected
    if expected == OPEN and event.get("depth_m"):
        assert verdict(client, COVERED, [event], distinct="all") == CLEAR


@pytest.mark.parametrize(
    ("sign", "event", "expected"),
    [(-1, -500, DANGER), (-1, -501, CLEAR), (-1, 500, DANGER), (1, -500, DANGER)],
)
def test_elevations_are_read_the_dangerous_way(client, sign, event, expected):
    rows = [row | {"depth_m": None, "floor_elevation_m": sign * row["depth_m"]} for row in COVERED]
    assert verdict(client, rows, [{"floor_elevation_m": event}]) == expected


def test_a_precursor_at_a_point_is_an_event_for_other_sections(client):
    assert verdict(client, [*COVERED, point(0, 500, section="West", precursor=True)]) == DANGER
    assert verdict(client, [*COVERED, point(0, 501, section="West", precursor=True)]) == CLEAR


def test_a_dangerous_point_with_no_section_may_lie_in_any(client):
    assert verdict(client, [*COVERED, point(section=None, **{P: 2})]) == OPEN
    assert verdict(client, [*COVERED, point(section=None, seam="8", **{P: 2})]) == CLEAR


def test_calculated_content_alarms_and_never_clears(client):
    found = [Coal(25, 1, 15, 1, 1.4, 5).content(p) for p in (0, 0.74, 2)]
    assert found == pytest.approx([1.4930, 7.6183, 11.6094], abs=1e-4)
    constants = {"langmuir_a_m3_t": 35, "langmuir_b_per_mpa": 1.5}
    analysed = constants | {"ash_pct": 10, "moisture_pct": 1}
    [result] = assess(client, [*COVERED, PLACE | analysed])
    assert result["reasons"] == ["calculated_content"]
    assert "content_gap" in [warning["code"] for warning in result["warnings"]]
    assert verdict(client, [*COVERED, PLACE | constants]) == OPEN
    lean = analysed | {"langmuir_a_m3_t": 10, W: None}
    assert verdict(client, [row | lean for row in COVERED]) == OPEN


@pytest.mark.parametrize(
    ("values", "due"),
    [
        ({P: 0.5, "firmness": 0.5}, True),
        ({P: 0.49, "firmness": 0.5}, False),
        ({P: 0.5, "depth_m": 500}, False),
        ({P: 0.5, "depth_m": 501}, True),
    ],
)
def test_face_tests_are_a_warning(client, values, due):
    [result] = assess(client, [*COVERED, point(**values)])
    assert result["verdict"] == CLEAR
    assert [warning["code"] for warning in result["warnings"]] == ["face_tests_due"] * due


def test_a_trained_model_may_alarm_and_a_demo_has_no_say(connect):
    soft = [row | {"firmness": 0.12} for row in COVERED]
    assert assess(connect(), soft)[0]["reasons"] == ["model_alarm"]
    assert verdict(connect(), [row | {"firmness": 0.9} for row in COVERED]) == CLEAR
    assert verdict(connect(models=None), soft) == CLEAR


POINT = st.fixed_dictionaries({
    "id": st.sampled_from("abcdef"),
    "section": st.sampled_from(["East", "East", "West", None]),
    "strike_m": st.sampled_from([0, 300, None]),
    "depth_m": st.sampled_from([400, 450, 500, None]),
    P: st.sampled_from([0.3, 0.3, 0.3, 0.74, 0, None]),
    W: st.sampled_from([4, 4, 4, 7, None]),
    "precursor": st.sampled_from([None, None, False, True]),
    "langmuir_a_m3_t": st.sampled_from([None, None, 5, 40]),
    "langmuir_b_per_mpa": st.just(1.5),
    "ash_pct": st.just(10),
    "moisture_pct": st.just(1),
})  # fmt: skip


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(POINT, min_size=2, max_size=7), st.randoms())
def test_more_points_keep_a_danger_and_order_changes_nothing(client, rows, random):
    def dangerous(results):
        return {each["section"]["section"] for each in results if each["verdict"] == DANGER}

    results = assess(client, rows)
    assert dangerous(assess(client, rows[:-1])) <= dangerous(results)
    assert assess(client, random.sample(rows, len(rows))) == results


def test_several_ledgers_and_a_log_feed_one_section(firedamp, client):
    tables = {
        "p.csv": "煤矿,煤层,标高,瓦斯压力\n甲矿(北井),8,-500,0.8\n乙矿,8,-500,0.3",
        "f.csv": "mine,seam,f\n甲矿(北井),8煤,0.3",
        "log.csv": "矿名,埋深,底板标高,突出概况\n乙,-560,-515,煤炮后倾出\n丙矿,300,-280,",
    }
    for name, text in tables.items():
        Path(name).write_text(text, "utf-8")
    run = firedamp("assess", "section", "p.csv", "f.csv", "--events", "log.csv")
    rows = parse_csv(run.out)
    assert {row["mine"]: row["reasons"] for row in rows} == {
        "甲矿(北井)": "regional_pressure;firmness_pressure",
        "乙矿": "event_within_reach",
    }
    assert "丙矿" in run.err
    parts = [("events" if n == "log.csv" else "file", (n, t.encode())) for n, t in tables.items()]
    assert parse_csv(client.post("/assess/section/file", files=parts).text) == rows


def test_unread_danger_and_bad_cells_keep_a_section_from_clearing(firedamp):
    head, first, *rest = EXAMPLE.read_text("utf-8").splitlines()
    for line, code, reason in [
        (f"{first},打钻时喷孔", 0, "unread_danger"),
        (first.replace("0.82", "软"), 1, "failed_point"),
    ]:
        Path("t.csv").write_text("\n".join([f"{head},备注", line, *rest]), "utf-8")
        run = firedamp("assess", "section", "t.csv")
        [east] = [row for row in parse_csv(run.out) if row["section"] == "东一"]
        assert (run.code, east["verdict"], east["reasons"].split(";")[0]) == (code, OPEN, reason)


def test_adsorption_constants_under_their_own_headers(firedamp):
    head = (
        "埋深,走向距离,瓦斯压力,瓦斯含量,吸附常数a(m³/t),吸附常数b(MPa-1),灰分Ad(%),Aad,水分Mad(%)"
    )
    rows = "400,0,0.3,4,20,1,15,14,1\n450,0,0.3,4,,,,,\n500,200,0.3,4,,,,,"
    Path("t.csv").write_text(f"{head}\n{rows}", "utf-8")
    assert parse_csv(firedamp("assess", "section", "t.csv").out)[0]["verdict"] == CLEAR
    Path("t.csv").write_text(f"{head}\n{rows.replace('20,1,', '45,1,')}", "utf-8")
    assert parse_csv(firedamp("assess", "section", "t.csv").out)[0]["verdict"] == DANGER


def test_any_columns_may_group_the_points(firedamp, client):
    rows = parse_csv(firedamp("assess", "section", EXAMPLE, "--by", "煤层").out)
    assert [(row["seam"], row["points"], row["verdict"]) for row in rows] == [("13-1", "8", DANGER)]
    assert firedamp("assess", "section", EXAMPLE, "--by", "wing").code == 2
    results = assess(client, [point(wing="N"), point(wing="S")], by="wing")
    assert [each["section"] for each in results] == [{"wing": "N"}, {"wing": "S"}]


def test_the_form_and_the_workbook_are_wholly_chinese(firedamp):
    for name in ("s.html", "s.xlsx"):
        assert firedamp("assess", "section", EXAMPLE, "-o", name, "--lang", "zh").code == 0
    form = Path("s.html").read_text("utf-8")
    cells = [c for s in openpyxl.load_workbook("s.xlsx") for r in s.values for c in r if c]
    assert english_words(form + " ".join(map(str, cells))) <= {"points", "csv"}
    assert all(text in form for text in ("未见危险", "612 m", "第五十八条", "signatures"))


@pytest.mark.parametrize(
    ("footer", "expected"),
    [("合计,,,0.9,12", CLEAR), ("最大值,,,0.8,4", DANGER), ("合计,,,>2,", DANGER)],
)
def test_a_total_counts_only_if_it_says_more_than_its_rows(firedamp, footer, expected):
    rows = "a,0,400,0.3,4\nb,0,450,0.3,4\nc,300,500,0.3,4"
    Path("t.csv").write_text(f"id,走向位置,埋深,瓦斯压力,瓦斯含量\n{rows}\n{footer}", "utf-8")
    assert parse_csv(firedamp("assess", "section", "t.csv").out)[0]["verdict"] == expected


def test_each_danger_names_its_point_or_event_by_place_date_and_row(client):
    points = "id,区段,位置,日期,埋深,瓦斯压力,f,喷孔,备注\n"
    points += "1,东一,风井,2026-03-01,400,0.3,0.9,否,煤壁有异响\n"
    points += "2,东一,石门,2026-03-02,450,0.9,0.9,否,\n3,东一,回风巷,2026-03-03,420,0.3,0.9,是,\n"
    files = {"file": ("p.csv", points), "events": ("e.csv", "区段,位置,时间\n东一,机巷,2005-09-22")}
    reply = client.post("/assess/section/file?format=json", files=files).json()
    [result] = reply["results"]
    for named in (
        "2 (p.csv row 3) makes it dangerous: 东一, 石门, 2026-03-02, 450 m, 0.9 MPa.",
        "3 (p.csv row 4) makes it dangerous: 东一, 回风巷, 2026-03-03, 420 m, 0.3 MPa.",
        "(e.csv row 2) makes it dangerous: 东一, 机巷, 2005-09-22.",
    ):
        assert named in result["causes"]
    assert "风井" not in result["causes"]
    assert "煤壁有异响" in result["unread_cells"]


def test_a_rule_that_joins_two_points_names_both(client):
    rows = [point(id="gassy", **{P: 1.1}), point(id="soft", firmness=0.4), point(id="quiet")]
    [result] = assess(client, rows)
    assert result["reasons"] == ["regional_pressure", "firmness_pressure"]
    assert [name in result["causes"] for name in ("gassy", "soft", "quiet")] == [True, True, False]


@pytest.mark.parametrize("worse", [{"firmness": 0.2}, {VELOCITY.name: 18}, {"destruction_type": 4}])
def test_with_no_gas_the_worst_point_is_the_one_with_the_worst_coal(client, worse):
    usual = PLACE | {"firmness": 0.9, VELOCITY.name: 4, "destruction_type": 1}
    [result] = assess(
        client, [usual | {"id": "a"}, usual | worse | {"id": "b"}, usual | {"id": "c"}]
    )
    assert result["worst_point"] == "b"


def test_the_reply_lists_the_names_that_hold_a_section_back(client):
    body = {"rows": COVERED, "events": [{"seam": "C13", "depth_m": 300}]}
    reply = client.post("/assess/section", json=body).json()
    assert reply["unmatched_names"] == [{"column": "seam", "name": "13-1", "other": "C13"}]
    settled = client.post("/assess/section?distinct=13-1", json=body).json()
    assert (settled["results"][0]["verdict"], "unmatched_names" in settled) == (CLEAR, False)


def test_among_dangerous_points_the_gassiest_is_worst_though_another_is_in_doubt(client):
    rows = [point(id="doubtful", firmness="soft", **{P: 1}), point(id="gassiest", **{P: 2})]
    assert assess(client, rows)[0]["worst_point"] == "gassiest"
