"""The rules and the worked figures are in tests/statute."""

from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firedamp import read_table
from firedamp_models.assessments.answer import answer
from firedamp_models.assessments.base import ROWS, Inputs
from firedamp_models.assessments.drainage.assessment import UNITS, Drainage
from firedamp_models.domain.adsorption import STANDARD_ATMOSPHERE_MPA, Coal
from tests.support import CASES, ROOT, english_words, parse_csv, readings

DANGER, OPEN, CLEAR = "danger", "undetermined", "no_danger_indicated"
EXAMPLE = (
    ROOT / "docs/examples/synthetic-residuals.csv",
    f"--units={ROOT}/docs/examples/synthetic-units.csv",
)
UNIT = {"unit": "U1", "measure": "strip_cross_strata", "from_m": 0, "to_m": 200, "depth_m": 800}
UNIT |= {"gas_content_m3_t": 11, "reserves_t": 30_000, "drained_m3": 180_000}
UNIT |= {"longest_days": 200, "shortest_days": 180, "structural_zone": False}
POINTS = [{"unit": "U1", "chainage_m": at, "residual_content_m3_t": 5} for at in (50, 100, 150)]


def assess(client, points=POINTS, units=(UNIT,)):
    reply = client.post("/assess/drainage", json={"rows": points, "units": list(units)})
    return reply.raise_for_status().json()["results"]


@given(
    st.floats(0, 10),
    st.builds(
        Coal,
        *(st.floats(5, 60), st.floats(0.2, 3), st.floats(0, 50), st.floats(0, 10)),
        *(st.floats(1, 2), st.floats(0, 15)),
    ),
)
def test_pressure_and_content_invert_each_other(pressure, coal):
    content = coal.content(pressure, STANDARD_ATMOSPHERE_MPA)
    assert coal.pressure(content) == pytest.approx(pressure, abs=1e-6)
    assert coal.content(pressure) == pytest.approx(content, rel=0.014)


@pytest.mark.parametrize("value", [None, 0])
@pytest.mark.parametrize(
    "name",
    ["to_m", "gas_content_m3_t", "reserves_t", "drained_m3", "longest_days", "shortest_days"],
)
def test_a_missing_or_zero_input_is_named_and_never_clears(client, name, value):
    assert assess(client)[0]["verdict"] == CLEAR
    [result] = assess(client, units=[UNIT | {name: value}])
    assert result["verdict"] != CLEAR
    assert any(name in warning["message"] for warning in result["warnings"])


@pytest.mark.parametrize(
    ("points", "units", "reason"),
    [
        (POINTS, [UNIT | {"measure": None}], "missing_input"),
        (POINTS, [UNIT | {"measure": "水力冲孔"}], "unread_danger"),
        (POINTS, [UNIT | {"shortest_days": 300}], "contradiction"),
        (POINTS, [UNIT | {"drained_m3": "much"}], "failed_point"),
        (POINTS, [UNIT | {"precursor": True}], "precursor"),
        (POINTS, [UNIT, UNIT], "unit_twice"),
        ([], [UNIT], "too_few_check_points"),
        ([*POINTS, POINTS[0] | {"residual_content_m3_t": 0}], [UNIT], "zero_measurement"),
        ([*POINTS, POINTS[0] | {"gas_pressure_mpa": 1.2}], [UNIT], "original_at_check_point"),
        ([*POINTS, {"residual_content_m3_t": 9}], [UNIT], "unplaced_danger"),
        ([*POINTS, {"unit": "1号", "residual_content_m3_t": 9}], [UNIT], "unmatched_name"),
    ],
)
def test_what_else_stands_in_the_way(client, points, units, reason):
    [result] = [each for each in assess(client, points, units) if each["unit"]["unit"] == "U1"]
    assert reason in result["reasons"]


@pytest.mark.parametrize("measure", ["strip_cross_strata", "strip_in_seam", "panel"])
@pytest.mark.parametrize("chainages", [(), (10,), (45, 52, 190), (100, 105)])
def test_sampling_where_it_says_covers_the_unit(client, measure, chainages):
    unit = UNIT | {"measure": measure, "width_m": 100}
    points = [POINTS[0] | {"chainage_m": at} for at in chainages]
    wanted = assess(client, points, [unit])[0]["sample_at_m"]
    points += [POINTS[0] | {"chainage_m": at, "offset_m": by} for at in wanted for by in (20, 80)]
    assert assess(client, points, [unit])[0]["verdict"] == CLEAR


def test_an_estimate_sizes_the_work_and_clears_nothing(connect, client):
    unit = UNIT | {"gas_content_m3_t": None, "drained_m3": 1000}
    upper = (
        connect().post("/predict/gas-content", json={"depth_m": 800}).json()["interval"]["upper"]
    )
    [result] = assess(connect(), units=[unit])
    assert (result["verdict"], result["original_is_estimate"]) == (OPEN, True)
    assert result["still_to_drain_m3"] == pytest.approx((upper - 8) * 30_000 - 1000, abs=1)
    for without_a_model in (client, connect(models=None)):  # a demo has no say
        assert assess(without_a_model, units=[unit])[0]["still_to_drain_m3"] is None


def test_each_units_estimate_is_for_its_own_coal_at_its_deepest_point(connect):
    client, blank = connect(), UNIT | {"gas_content_m3_t": None, "depth_m": 500}
    units = [blank | {"unit": f"U{n}", "thickness_m": 2 * n} for n in (1, 2)]
    units.append(blank | {"unit": "U3", "depth_m": None})
    found = assess(client, [POINTS[0] | {"depth_m": 700}], units)
    uppers = [
        client.post("/predict/gas-content", json=row).json()["interval"]["upper"]
        for row in ({"depth_m": 700, "thickness_m": 2}, {"depth_m": 500, "thickness_m": 4})
    ]
    assert [each["original_content_m3_t"] for each in found] == [*uppers, None]


def test_the_table_of_points_says_which_failed():
    rows = readings(*({"residual_content_m3_t": content} for content in (5, 9)))
    found = answer(Drainage, Inputs({ROWS: rows, UNITS: readings({"from_m": 0})}))
    assert found.parts["points"].danger.tolist() == [False, True]


def test_residuals_never_count_as_originals(firedamp, connect):
    ledger = CASES / "drainage-residuals.csv"
    run = firedamp("assess", "section", ledger)
    assert (run.code, "assess drainage" in run.err) == (2, True)
    assert "gas_content_m3_t" not in read_table(ledger)
    assert firedamp("train", "gas-content", ledger, "--target", "残余瓦斯含量").code == 2
    row = {"depth_m": 320, "thickness_m": 2, "roof": "sandstone", "residual_content_m3_t": 3}
    assert connect().post("/predict/gas-content", json=row).json()["reasons"] == ["unread_danger"]


def test_the_example_in_every_format(firedamp):
    rows = parse_csv(firedamp("assess", "drainage", *EXAMPLE).out)
    assert [row["verdict"] for row in rows] == [CLEAR, DANGER, OPEN]
    assert (rows[1]["failed_ranges_m"], rows[2]["unsampled_ranges_m"]) == ("80~240", "70~200")
    for name in ("d.html", "d.xlsx"):
        assert firedamp("assess", "drainage", *EXAMPLE, "-o", name, "--lang", "zh").code == 0
    form = Path("d.html").read_text("utf-8")
    cells = [c for s in openpyxl.load_workbook("d.xlsx") for r in s.values for c in r if c]
    assert english_words(form + " ".join(map(str, cells))) <= {"residuals", "units", "csv", "max"}
    assert all(text in form for text in ("5.2136", 'class="failed"', 'class="unsampled"', "41022"))
    assert firedamp("assess", "drainage", EXAMPLE[0]).code == 2


@pytest.mark.parametrize(
    ("other", "verdict"),
    [
        ("U2,1121回风巷,200,400", DANGER), ("U2,1121风巷,200,400", OPEN), ("U2,,200,400", OPEN),
        ("U3,1121回风巷,600,800", OPEN), ("U2,1122运输巷,200,400", CLEAR), ("U2,,0,400", OPEN),
    ],
)  # fmt: skip
def test_a_failure_reaches_every_unit_that_may_lie_beside_it(firedamp, other, verdict):
    header = "评价单元,工作面,起点,终点,措施,构造带,瓦斯含量,储量,抽采量,最长抽采天数,最短抽采天数"
    units = (
        f"{unit},穿层条带,否,11,30000,180000,200,180" for unit in ("U1,1121回风巷,0,200", other)
    )
    Path("u.csv").write_text("\n".join([header, *units]), "utf-8")
    points = "评价单元,里程,残余瓦斯含量\nU1,50,5\nU1,100,5\nU1,150,5\nU2,230,9"
    Path("p.csv").write_text(points, "utf-8")
    run = firedamp("assess", "drainage", "p.csv", "--units", "u.csv")
    assert parse_csv(run.out)[0]["verdict"] == verdict


def test_an_impossible_number_is_a_bad_cell_and_no_crash(firedamp):
    units = (ROOT / "docs/examples/synthetic-units.csv").read_text("utf-8").replace("11.2", "1e308")
    Path("u.csv").write_text(units, "utf-8")
    assert parse_csv(firedamp("assess", "drainage", EXAMPLE[0], "--units=u.csv").out)[0]["errors"]
