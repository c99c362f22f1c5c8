"""The loop's rules are in tests/statute. Here are its inputs, its properties and its outputs."""

import math
import random
import re
from datetime import date, timedelta
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmarks.running_level import flagged_shares
from tests.support import CASES, ROOT, SHARED, english_words, needs_shared, parse_csv

DANGER, OPEN, CLEAR = "danger", "undetermined", "no_danger_indicated"
EXAMPLE = ROOT / "docs/examples/synthetic-face.csv"
QUICK = settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])


def assess(client, rows, **query):
    return client.post("/assess/face", json={"rows": rows}, params=query).raise_for_status().json()


@pytest.fixture
def typed(firedamp):
    def typed(*tables, options=()):
        paths = [Path(f"{at}.csv") for at in range(len(tables))]
        for path, text in zip(paths, tables, strict=True):
            path.write_text(text, "utf-8")
        return parse_csv(firedamp("assess", "face", *paths, *options).out)

    return typed


@pytest.mark.parametrize(
    ("case", "verdicts"),
    [
        ("date-header.csv", "DDD"), ("name-header.csv", "DUD"), ("location-beside-hole.csv", "DUD"),
        ("q-header.csv", "UD"), ("S1-S2-S3.csv", "D"), ("r-index.csv", "D"), ("geology.csv", "DUU"),
        ("wet-blank-below.csv", "DD"), ("ditto.csv", "DDD"), ("holes-become-faces.csv", "DDD"),
        ("chainage-in-location.csv", "DD"), ("depth-columns.xlsx", "UDD"),
        ("bare-depths.xlsx", "UDD"), ("long-headers.csv", "UD"), ("one-day-form.xlsx", "D" * 7),
        ("short-hole.csv", "UUUCCCD"), ("three-holes-undated.csv", "DDD"),
        ("previous-incomplete.csv", "U" * 11), ("structural-zone.csv", "UUUDDD"),
        ("after-blow-out.csv", "DDD"), ("cycle-over-midnight.csv", "DDDDD"),
        ("cycles-restart-daily.csv", "UDD"),
    ],
)  # fmt: skip
def test_ledgers_that_once_cleared_or_were_refused(firedamp, case, verdicts):
    rows = parse_csv(firedamp("assess", "face", CASES / f"face-{case}").out)
    letters = {DANGER: "D", OPEN: "U", CLEAR: "C"}
    assert "".join(letters[row["verdict"]] for row in rows) == verdicts


def test_a_row_for_each_index_is_refused_by_name(firedamp):
    run = firedamp("assess", "face", CASES / "face-index-per-row.csv")
    assert (run.code, "a column for each index" in run.err) == (2, True)


@pytest.mark.parametrize(
    ("header", "harmless", "trouble"),
    [
        ("结论", "允许掘进", "停止掘进"), ("效检结论", "措施有效", "措施无效"),
        ("是否允许掘进", "是", "否"), ("备注", "无异常", "应力集中"), ("地质构造", "无", "断层"),
        ("测定人", "值班员", "值班员(煤壁发热)"), ("干湿", "干", "湿"),
    ],
)  # fmt: skip
def test_trouble_in_any_column_stops_a_face_that_would_clear(typed, header, harmless, trouble):
    def verdict(cell):
        head = f"工作面,日期,孔数,孔深,K1,S(kg/m),{header}"
        rows = f"A,2026-03-01,3,10,0.2,3,{harmless}\nA,2026-03-02,3,10,0.45,3,{cell}"
        return typed(f"{head}\n{rows}", options=["--faces"])[0]["verdict"]

    assert (verdict(harmless), verdict(trouble) != CLEAR) == (CLEAR, True)


def test_an_unread_remark_holds_until_it_is_settled(typed):
    days = [f"A,2026-03-0{day},3,10,0.2,3,{'孔内冒烟' * (day == 2)}" for day in range(1, 5)]
    table = "\n".join(["工作面,日期,孔数,孔深,K1,S(kg/m),备注", *days])
    assert [row["reasons"] for row in typed(table)][2:] == ["history_unread"] * 2
    settled = typed(table, options=["--ignore", "孔内冒烟"])
    assert [row["verdict"] for row in settled][1:] == [CLEAR] * 3


DEEP = "0.2,0.2,0.2,0.2,3,3,3,3"
FORMS = {
    "a row for each hole": "工作面,日期,孔号,孔深,K1,S\n"
    + "".join(f"A巷,2026-03-0{d},{h},8,0.2,3\n" for d in (1, 2) for h in (1, 2, 3)),
    "names on the first hole": "工作面,日期,孔号,孔深,K1,S\n"
    + "".join(f"A巷,2026-03-0{d},1,8,0.2,3\n,,2,8,0.2,3\n,,3,8,0.2,3\n" for d in (1, 2)),
    "the face on its first row": "工作面,日期,孔号,孔深,K1,S\nA巷"
    + "".join(f",2026-03-0{d},{h},8,0.2,3\n" for d in (1, 2) for h in (1, 2, 3)),
    "ditto marks": "工作面,日期,孔号,孔深,K1,S\n"
    + "".join(f"A巷,26.3.{d},1,8,0.2,3\n〃,〃,2,8,0.2,3\n同上,同上,3,8,0.2,3\n" for d in (1, 2)),
    "a row for each 2 m": "工作面,日期,孔号,孔深,K1,S\n"
    + "".join(
        f"A巷,2026-03-0{d},{h if m == 2 else ''},{m},0.2,3\n"
        for d in (1, 2) for h in (1, 2, 3) for m in (2, 4, 6, 8)
    ),
    "a column for each 2 m": "工作面,日期,孔号,K1,,,,S,,,\n,,,2,4,6,8,2,4,6,8\n"
    + "".join(f"A巷,2026-03-0{d},{h},{DEEP}\n" for d in (1, 2) for h in (1, 2, 3)),
    "a column for each hole": "工作面,日期,孔深,1#K1,2#K1,3#K1,1#S,2#S,3#S\n"
    + "".join(f"A巷,2026-03-0{d},8,0.2,0.2,0.2,3,3,3\n" for d in (1, 2)),
    "a form for each day": "".join(
        f"某矿掘进工作面突出危险性预测报告单\n工作面：A巷,,日期：2026年3月{d}日,班次：八点班\n"
        "孔号,孔深(m),K1,S(kg/m)\n1,8,0.2,3\n2,8,0.2,3\n3,8,0.2,3\n预测人：值班员,,审核：\n"
        for d in (1, 2)
    ),
    "a cycle over midnight": "工作面,日期,循环,孔号,孔深,K1,S\n"
    + "".join(f"A巷,2026-03-0{c + (h > 1)},{c},{h},8,0.2,3\n" for c in (1, 2) for h in (1, 2, 3)),
    "the date in three columns": "工作面,年,月,日,孔数,孔深,K1,S\n"
    "A巷,2026,2,28,3,8,0.2,3\nA巷,2026,3,1,3,8,0.2,3\n",
    "cycles that start again": "工作面,日期,循环,孔数,孔深,K1,S\n"
    "A巷,2026-03-01,1,3,8,0.2,3\nA巷,2026-03-01,2,3,8,0.2,3\nA巷,2026-03-02,1,3,8,0.2,3\n",
}  # fmt: skip


@pytest.mark.parametrize("form", FORMS)
def test_the_forms_that_mines_use(typed, form):
    [face] = typed(FORMS[form], options=["--faces"])
    assert (face["face"], face["verdict"], face["metres_left"]) == ("A巷", CLEAR, "6")
    before, _, after = FORMS[form].rpartition("0.2")
    assert [f["verdict"] for f in typed(f"{before}0.6{after}", options=["--faces"])] == [DANGER]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("2026-03-05", "6/3/26"), ("26.2.28", "26.3.1"), ("28/2/2026", "1/3/2026"),
        ("28-Feb", "2-Mar"), ("2026.3.2(早班)", "2026.3.2(中班)"), ("20260228", "46082"),
        ("2026年2月28日", "March 1, 2026"), ("2月28日", "3月1日"), ("26.02.28", "26.03.01"),
        ("2026-03-02 08:30", "2026-03-02 16:00"),
    ],
)  # fmt: skip
def test_dates_are_put_in_order(client, first, second):
    def verdicts(k1):
        test = {"holes": 3, "hole_depth_m": 10, "cuttings_kg_m": 3}
        rows = [test | {"date": second, "k1": 0.2}, test | {"date": first, "k1": k1}]
        return [result["verdict"] for result in assess(client, rows)["results"]]

    assert (verdicts(0.2), verdicts(0.6)) == ([CLEAR, OPEN], [DANGER, DANGER])


def test_several_files_are_one_history_and_their_names_must_match(typed):
    head = "工作面,日期,孔数,孔深,K1,S(kg/m)\n"
    safe = f"{head}1121风巷,2026-03-02,3,10,0.2,3\n1121风巷,2026-03-03,3,10,0.2,3"
    other = f"{head}1121回风巷,2026-03-01,3,10,0.6,3"

    def face(*options):
        found = typed(safe, other, options=["--faces", *options])
        return {row["face"]: (row["verdict"], row["reasons"]) for row in found}["1121风巷"]

    assert face() == (OPEN, "unmatched_name")
    assert face("--same", "1121回风巷=1121风巷") == (DANGER, "face_k1")
    assert face("--distinct", "1121回风巷") == (CLEAR, "")
    assert [row["source_file"] for row in typed(safe, other)] == ["0.csv", "0.csv", "1.csv"]


def test_a_filter_hides_rows_that_still_count(firedamp, client):
    shown = firedamp("assess", "face", EXAMPLE, "--where=工作面=1122运输巷", "--from=2026-03-10")
    assert [(row["阶段"], row["verdict"]) for row in parse_csv(shown.out)] == [("措施", DANGER)]
    assert firedamp("assess", "face", EXAMPLE, "--to=3/4/26").code == 2
    rows = [{"face": name, "k1": 0.2} for name in "AB"]
    assert [each["face"]["face"] for each in assess(client, rows, where="face=B")["faces"]] == ["B"]


def test_json_is_understood_as_a_file_is(client):
    test = {"face": "A", "hole_depth_m": 10, "k1": 0.2, "cuttings_kg_m": 3, "first_cycle": True}

    def face(**last):
        rows = [test | {"孔号": hole} for hole in ("1#", "2#", "3#")]
        [found] = assess(client, [*rows[:2], rows[2] | last])["faces"]
        return found["verdict"]

    assert face() == face(face="同上") == face(备注="正常") == CLEAR
    assert {face(孔号="3#(喷孔)"), face(备注="冒烟"), face(k2=0.9), face(id="3(冒烟)")} == {OPEN}
    refusal = client.post("/assess/face", json={"rows": [{"face": "A"}]}).json()
    assert refusal["error"]["code"] == "no_face_index"


def simulated_heading(cycles):
    """Rows, and what the face must need after each test, as a foreman would keep track."""
    chance, day, at, safe_before = random.Random(1), iter(range(10_000)), 0.0, None
    for cycle in range(1, cycles + 1):

        def test(stage, *, depth=10, k1=0.2, cycle=cycle, at=at, **more):
            when = {"date": str(date(2026, 1, 1) + timedelta(next(day))), "cycle": cycle}
            row = when | {"face": "A", "stage": stage, "chainage_m": at} | more
            if stage in ("measure", "regional_check"):
                return [row | {"hole_depth_m": depth}]
            readings = {"hole_depth_m": depth, "k1": k1, "cuttings_kg_m": 3}
            return [row | readings | {"hole": hole} for hole in (1, 2, 3)]

        if cycle == 120:
            yield test("prediction", precursor=True), "regional_measure", 0
            yield test("measure", depth=15), "regional_measure", 0
            yield test("regional_check"), "predict", 0
            safe_before = None
            continue
        is_over, in_zone = chance.random() < 0.12, cycle in (60, 61)
        rows = test("prediction", k1=0.7 if is_over else 0.2, structural_zone=in_zone)
        if is_over or in_zone or safe_before is False:
            yield rows, "local_measure", 0
            while chance.random() < 0.3:
                yield test("measure", depth=12), "check", 0
                yield test("check", k1=0.6), "local_measure", 0
            yield test("measure", depth=12), "check", 0
            yield test("check"), "advance", (metres := 5 if in_zone else 7)
        else:
            metres = 8
            yield (rows, "advance", metres) if safe_before else (rows, "predict", 0)
        at, safe_before = at + metres, not is_over


def test_a_heading_of_200_cycles_is_followed_step_by_step(client):
    rows, steps = [], set()
    for test, step, metres in simulated_heading(200):
        rows += test
        reply = assess(client, rows, **{"from": test[0]["date"]})
        [face] = reply["faces"]
        assert (face["next_step"], face["metres_left"]) == (step, metres), test[0]
        assert {result["verdict"] for result in reply["results"]} == {face["verdict"]}
        assert (face["verdict"] == CLEAR) == (step == "advance")
        steps.add(step)
    assert len(steps) == 5


TEST = st.fixed_dictionaries({
    "stage": st.sampled_from(["prediction"] * 4 + ["measure", "check", "advance"]),
    "moved": st.sampled_from([0, 0, 0, 3, 6, 9]),
    "days": st.sampled_from([1, 1, 1, 0]),
    "depths": st.lists(st.sampled_from([10, 10, 10, 9, 14, 6]), min_size=2, max_size=4),
    "angle": st.sampled_from([0, 0, 30]),
    "k1": st.sampled_from([0.2, 0.2, 0.2, 0.3, 0.6]),
})  # fmt: skip
HISTORY = st.lists(TEST, min_size=2, max_size=7)


def ledger(tests):
    rows, at, day = [], 100, 0
    for test in tests:
        at, day = at + test["moved"], day + test["days"]
        row = {"date": f"2026-03-{1 + day:02}", "stage": test["stage"], "chainage_m": at}
        readings = (
            {"k1": test["k1"], "cuttings_kg_m": 3} if test["stage"] in "prediction check" else {}
        )
        rows += [
            row | readings | {"hole": hole, "hole_depth_m": depth, "hole_angle_deg": test["angle"]}
            for hole, depth in enumerate(test["depths"], 1)
        ]
    return rows


@QUICK
@given(HISTORY)
def test_no_metre_is_allowed_beyond_what_good_holes_cover(client, tests):
    [face] = assess(client, rows := ledger(tests))["faces"]
    covered = [
        row["chainage_m"] + row["hole_depth_m"] * math.cos(math.radians(row["hole_angle_deg"])) - 2
        for row in rows
        if row.get("k1", 1) < 0.5 and row["date"] >= (face["last_test"] or {}).get("date", "")
    ]
    if face["verdict"] == CLEAR:
        assert face["chainage_m"] < face["allowed_to_m"] <= max(covered)
    else:
        assert face["metres_left"] == 0


@QUICK
@given(HISTORY, st.data())
def test_a_higher_reading_never_allows_more_and_order_changes_nothing(client, tests, data):
    rows = ledger(tests)
    reply = assess(client, rows)
    order = data.draw(st.permutations(range(len(rows))))
    shuffled = assess(client, [rows[at] for at in order])
    assert shuffled["results"] == [reply["results"][at] for at in order]
    assert shuffled["faces"][0] | {"causes": None} == reply["faces"][0] | {"causes": None}
    at = data.draw(st.integers(0, len(rows) - 1))
    rows[at] = rows[at] | {"k1": rows[at].get("k1", 0.2) + 0.4}
    assert assess(client, rows)["faces"][0]["metres_left"] <= reply["faces"][0]["metres_left"]


def test_running_high_warns_and_changes_no_verdict(client):
    def last(*readings):
        test = {"holes": 3, "hole_depth_m": 10, "cuttings_kg_m": 3}
        rows = [test | {"cycle": n, "k1": k1} for n, k1 in enumerate(readings, 1)]
        [face] = assess(client, rows)["faces"]
        return face["verdict"], [warning["code"] for warning in face["warnings"]]

    assert last(0.44, 0.44, 0.42) == (CLEAR, ["running_high"])
    assert last(0.1, 0.2, 0.44) == (CLEAR, [])


def test_a_ledger_of_bare_maxima_says_what_it_lacks(firedamp):
    run = firedamp("assess", "face", CASES / "face-q-header.csv")
    assert [row["indices"] for row in parse_csv(run.out)] == ["under_limits", "over_limit"]
    counts, lacks = run.err.splitlines()[-2:]
    assert counts.startswith("2 readings: 1 at or over a limit, 1 under")
    assert "hole_depth_m, hole" in lacks


def test_the_example_shows_the_whole_loop_and_reads_back(firedamp):
    faces = parse_csv(firedamp("assess", "face", EXAMPLE, "--faces").out)
    assert [(face["next_step"], face["metres_left"]) for face in faces] == [
        ("advance", "4.06"),
        ("check", "0"),
        ("regional_measure", "0"),
    ]
    for name in ("f.csv", "f.xlsx", "f.html"):
        assert firedamp("assess", "face", EXAMPLE, "-o", name, "--lang", "zh").code == 0
    cells = [c for s in openpyxl.load_workbook("f.xlsx") for r in s.values for c in r if c]
    assert english_words(Path("f.html").read_text("utf-8") + " ".join(map(str, cells))) <= {
        "face",
        "csv",
    }
    assert parse_csv(firedamp("assess", "face", "f.csv", "--faces").out)[0] == faces[0]
    again = firedamp("assess", "face", "f.xlsx", "--faces")
    assert parse_csv(again.out)[0] == faces[0]


def test_a_layout_may_only_be_made_stricter(firedamp):
    (store := Path("store")).mkdir()
    (store / "limits.toml").write_text('[default]\nheading_holes = 2\nsource = "approval"')
    run = firedamp("assess", "face", EXAMPLE, "--models", store)
    assert (run.code, "heading_holes" in run.err) == (2, True)


@needs_shared
def test_the_real_ledger(firedamp):
    rows = parse_csv(firedamp("assess", "face", SHARED / "ledgers/face_indices.xls").out)
    indices = [row["indices"] for row in rows]
    assert (indices.count("over_limit"), indices.count("under_limits")) == (236, 439)
    assert CLEAR not in {row["verdict"] for row in rows}


@needs_shared
def test_running_high_on_real_sequences(firedamp):
    path = SHARED / "ledgers/face_sequences.csv"
    caught, others = flagged_shares(parse_csv(firedamp("assess", "face", path).out))
    assert caught >= 0.55 and others <= 0.12


@pytest.mark.parametrize(
    ("old", "new"), [(r"2026-03-(\d\d)", r"\1/03/2026"), (r",(\d+)(?=,)", r",\1.0")]
)
def test_ambiguous_dates_in_one_order_and_whole_numbers_with_a_point(typed, old, new):
    text = EXAMPLE.read_text("utf-8")
    faces = typed(re.sub(old, new, text), options=["--faces"])
    assert [face["metres_left"] for face in faces] == ["4.06", "0", "0"]
