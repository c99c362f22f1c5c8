import json
from collections import Counter
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from firedamp_models.domain.calendar import day_numbers
from tests.support import QUIET, ROOT, SHARED, english_words, needs_shared, parse_csv

DANGER, OPEN, CLEAR = "danger", "undetermined", "no_danger_indicated"
CALM = {"k1": 0.2, "cuttings_kg_m": 3}
EXAMPLE = ROOT / "docs/examples/synthetic-face.csv"


def assess(client, *rows, **query):
    return client.post("/assess/face", json={"rows": rows}, params=query).json()["results"]


def verdicts(client, *rows, **query):
    return [result.get("verdict", "failed") for result in assess(client, *rows, **query)]


def on(day, face="A", **readings):
    return {"face": face, "date": f"2026-3-{day}", **CALM, **readings}


@pytest.mark.parametrize(
    ("index", "limit", "others"),
    [
        ("k1", 0.5, {"S": 3}),
        ("k1", 0.4, {"S": 3, "wet": True}),
        ("k1", 0.5, {"crosscut": True, "wet": False}),
        ("k1", 0.4, {"crosscut": True, "wet": True}),
        ("Δh2", 200, {"S": 3}),
        ("delta_h2_pa", 160, {"S": 3, "湿煤": True}),
        ("cuttings_kg_m", 6, {"k1": 0.2}),
        ("cuttings_l_m", 5.4, {"k1": 0.2}),
        ("q", 5, {"S": 3}),
    ],
)
def test_equality_is_danger(client, index, limit, others):
    assert verdicts(client, others | {index: limit}, others | {index: limit - 1e-6}) == [
        DANGER,
        CLEAR,
    ]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ({"k1": 0.2, "Smax": 5.4}, "cuttings_unit_unknown"),
        ({"k1": 0.4, "crosscut": True}, "wet_unknown"),
        ({"k1": 0.4, "S": 3, "face": "-530m石门揭煤"}, "wet_unknown"),
        ({"k1": 0.2}, "incomplete_method"),
        ({"S": 3}, "incomplete_method"),
        ({"k1": 0.2, "q": 1}, "incomplete_method"),
        ({"S": 3, "q": 1, "crosscut": True}, "incomplete_method"),
        ({"k1": 0, "S": 3}, "zero_measurement"),
        (CALM | {"gas_content_m3_t": 7}, "structural_zone_unknown"),
    ],
)
def test_what_is_not_known_does_not_clear(client, row, reason):
    [result] = assess(client, row)
    assert result["verdict"] == OPEN
    assert reason in result["reasons"]


def test_anything_else_abnormal_is_danger(client):
    rows = {"k1": 0.2, "Smax": 6}, CALM | {"precursor": True}, CALM | {"gas_pressure_mpa": 0.74}
    assert verdicts(client, *rows) == [DANGER] * 3


def test_a_cycle_falls_together_and_the_next_does_not_clear(client):
    rows = [on(9), on(9, k1=0.5), on(10), on(11), on(10, face="B"), on(8)]
    results = assess(client, *rows)
    assert [each["verdict"] for each in results] == [DANGER, DANGER, OPEN, CLEAR, CLEAR, CLEAR]
    assert [each["reasons"] for each in results[:3]] == [
        ["cycle_dangerous"],
        ["face_k1"],
        ["previous_cycle_unsafe"],
    ]


def test_cycles_go_by_number_and_may_share_their_readings(client):
    rows = [{"cycle": "第9循环", "k1": 0.6}, {"cycle": 10, **CALM}]
    rows += [{"cycle": 11, "k1": 0.2}, {"cycle": 11, "S": 3}]
    assert verdicts(client, *(row | {"face": "A"} for row in rows)) == [DANGER, OPEN, CLEAR, CLEAR]


def test_a_bad_row_never_clears_its_cycle(client):
    found = verdicts(client, on(1), on(1, k1="high"), on(2), on(3))
    assert found == [OPEN, "failed", OPEN, CLEAR]


def test_a_dangerous_reading_that_lacks_a_name_may_be_of_any_cycle_that_fits(client):
    days = [on(1), on(3), on(4), on(3, face="B")]
    assert verdicts(client, *days, on(2, face=None, k1=0.6)) == [CLEAR, OPEN, CLEAR, OPEN, DANGER]
    undated = on(1, k1=0.6, date=None)
    assert verdicts(client, *days, undated) == [OPEN, OPEN, OPEN, CLEAR, DANGER]


def test_early_warnings_say_that_they_are_our_own(client):
    results = assess(client, *(on(day, k1=k1) for day, k1 in enumerate([0.1, 0.2, 0.449, 0.45], 1)))
    codes = [[warning["code"] for warning in each["warnings"]] for each in results]
    assert codes == [[], [], [], ["near_face_limit", "rising_index"]]
    assert results[3]["verdict"] == CLEAR
    assert all("not statutory" in warning["message"] for warning in results[3]["warnings"])


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("2026-3-9", "2026-03-10 08:00:00"),
        ("2025年12月31日", "20260101"),
        ("28/2/2026", "1/3/2026"),
        ("46089", "2026.3.9"),
        ("28-Feb-26", "March 1, 2026"),
        ("3月9日", "3月10日"),
    ],
)
def test_dates_are_put_in_order(earlier, later):
    days = day_numbers([earlier, later])
    assert days[earlier] < days[later]


def test_dates_whose_order_is_open_do_not_clear(client):
    assert verdicts(client, on(1, date="1/2/2026"), on(1, date="2/1/2026")) == [OPEN, OPEN]


READING = st.fixed_dictionaries({
    "face": st.sampled_from(["A", "B", None]),
    "date": st.sampled_from(["2026-03-01", "2026-03-02", "2026-03-03", "soon", None]),
    "k1": st.sampled_from([0.2, 0.2, 0.45, 0.5, None, -1]),
    "S": st.sampled_from([3, 3, 5.5, 6, None]),
})  # fmt: skip


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(READING, min_size=2, max_size=7), st.randoms())
def test_more_readings_keep_a_danger_and_order_changes_nothing(client, rows, random):
    results = assess(client, *rows)
    fewer = verdicts(client, *rows[:-1])
    assert all(results[at]["verdict"] == DANGER for at, each in enumerate(fewer) if each == DANGER)
    order = random.sample(range(len(rows)), len(rows))
    assert assess(client, *(rows[at] for at in order)) == [results[at] for at in order]


def test_the_indices_trip_a_points_verdict(connect):
    client = connect()
    assert client.post("/predict/outburst", json=QUIET | CALM).json()["verdict"] == CLEAR
    reply = client.post("/predict/outburst", json=QUIET | {"k1": 0.5}).json()
    assert (reply["verdict"], reply["reasons"]) == (DANGER, ["face_k1"])
    assert client.post("/predict/outburst", json=QUIET | {"Smax": 5.5}).json()["verdict"] == OPEN


@pytest.mark.parametrize(
    ("table", "options", "expected"),
    [
        ("S,q\n3,1\n3,5", [], [CLEAR, DANGER]),
        ("S（L/m）,K1值/(mL·g-1·min-1/2)\n5.4,0.2\n5.3,0.2", [], [DANGER, CLEAR]),
        ("Smax,△h2(mmH2O)\n5.5,19\n3,20", ["--unit", "Smax=kg/m"], [CLEAR, DANGER]),
        ("钻屑量,K1,K1\n3,0.2,0.2\n3,0.2,0.7", [], [CLEAR, DANGER]),
        ("S,K1,备注\n3,0.2,无喷孔\n3,0.2,轻微喷孔", [], [CLEAR, OPEN]),
        ("地点,日期,S,K1\n甲巷,2026-03-01,>10,0.2\n乙巷,2026-03-01,3,0.2", [], [DANGER, CLEAR]),
        ("工作面,日期,S,K1\nA,2026-03-01,7,0.2\nA\u200b,2026-03-01,3,0.2", [], [DANGER, DANGER]),
        ("S,K1,煤的干湿\n3,0.45,湿\n3,0.45,干", [], [DANGER, CLEAR]),
        ("S,K1,备注\n3,0.45,煤体潮湿\n3,0.3,煤体潮湿", [], [OPEN, CLEAR]),
        ("序号,1#孔,,2#孔,\n,S,K1,S,K1\n1,3,0.2,3,0.3\n2,3,0.2,3,0.6", [], [CLEAR, DANGER]),
        ("S,K1-1,K1 2#孔,解吸指标K1\n3,0.2,0.2,0.2\n3,0.2,0.6,0.2", [], [CLEAR, DANGER]),
        ("孔号,日期,S,K1\n1,2026-03-01,7,0.2\n2,2026-03-01,3,0.2", [], [DANGER, DANGER]),
    ],
)
def test_ledgers_as_they_are_typed(firedamp, table, options, expected):
    Path("t.csv").write_text(table, "utf-8")
    rows = parse_csv(firedamp("assess", "face", "t.csv", *options).out)
    assert [row["verdict"] for row in rows] == expected


def test_approved_limits_need_no_model(connect, store):
    (store / "limits.toml").write_text('[heading-7]\nk1 = 0.3\ncuttings_kg_m = 4\nsource = "No. 5"')
    client = connect()
    rows = CALM | {"k1": 0.3}, {"k1": 0.2, "cuttings_l_m": 3.6}, CALM
    assert verdicts(client, *rows, model="heading-7") == [DANGER, DANGER, CLEAR]
    assert verdicts(client, *rows) == [CLEAR] * 3
    assert assess(client, CALM, model="heading-7")[0]["rules"][0]["source"] == "No. 5"
    assert client.post("/assess/face?model=heading-8", json={"rows": [CALM]}).status_code == 404
    (store / "limits.toml").write_text("[defualt]\nk1 = 0.3")
    assert client.post("/assess/face", json={"rows": [CALM]}).status_code == 503


def test_it_is_guarded_audited_and_counted(connect, tmp_path):
    client = connect(api_key="secret", audit_log=tmp_path / "audit.jsonl")
    for path in ("face", "face/file", "section", "section/file"):
        assert client.post(f"/assess/{path}", json={"rows": [CALM]}).status_code == 401
    client.headers["X-API-Key"] = "secret"
    [result] = assess(client, CALM)
    client.post("/assess/section", json={"rows": [QUIET], "events": [{"depth_m": 600}]})
    face, section = map(json.loads, (tmp_path / "audit.jsonl").read_text("utf-8").splitlines())
    assert (face["task"], face["inputs"], face["result"]) == ("face", CALM, result)
    assert section["inputs"] == {"rows": [QUIET], "events": [{"depth_m": 600}]}
    counted = client.get("/metrics").text
    assert f'{{model="default",task="face",verdict="{CLEAR}"}} 1.0' in counted
    assert f'{{model="default",task="section",verdict="{OPEN}"}} 1.0' in counted


def test_every_form_of_output_agrees(firedamp, client):
    rows = parse_csv(firedamp("assess", "face", EXAMPLE).out)
    assert Counter(row["verdict"] for row in rows) == {CLEAR: 12, DANGER: 2, OPEN: 2}
    upload = client.post("/assess/face/file", files={"file": EXAMPLE.read_bytes()})
    assert parse_csv(upload.text) == rows
    for name in ("f.html", "f.xlsx"):
        assert firedamp("assess", "face", EXAMPLE, "-o", name, "--lang", "zh").code == 0
    form = Path("f.html").read_text("utf-8")
    cells = [c for s in openpyxl.load_workbook("f.xlsx") for r in s.values for c in r if c]
    assert english_words(form + " ".join(map(str, cells))) <= {"face", "csv"}
    assert (form.count("<svg"), "第九十条" in form, "signatures" in form) == (2, True, True)
    again = parse_csv(firedamp("assess", "face", "f.xlsx").out)
    assert [row["verdict"] for row in again] == [row["verdict"] for row in rows]


@needs_shared
def test_the_real_ledger(firedamp):
    rows = parse_csv(firedamp("assess", "face", SHARED / "ledgers/face_indices.xls").out)
    assert Counter(row["verdict"] for row in rows) == {DANGER: 236, CLEAR: 437, OPEN: 17}
