import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.support import QUIET, parse_csv


@pytest.fixture
def run(firedamp, shared_store):
    def run(verb, task, text, *options):
        Path("in.csv").write_text(text, encoding="utf-8")
        store = [] if "--models" in options else ["--models", shared_store]
        return firedamp(verb, task, "in.csv", *store, *options)

    return run


def test_the_input_is_kept_as_typed_and_the_results_follow(run):
    code, out, err = run(
        "predict", "gas-content", "孔号,埋深(m),备注\n007,500.10,正常\n008,未测,\n"
    )
    first, second = parse_csv(out)
    assert list(first) == [
        *[
            "孔号",
            "埋深(m)",
            "备注",
            "predicted_gas_content_m3_t",
            "lower",
            "upper",
            "limit_status",
        ],
        *["in_domain", "imputed", "warnings", "error", "reasons"],
    ]
    assert (first["孔号"], first["埋深(m)"], first["imputed"]) == (
        "007",
        "500.10",
        "thickness_m;roof",
    )
    assert (
        float(first["lower"]) < float(first["predicted_gas_content_m3_t"]) < float(first["upper"])
    )
    assert (code, second["predicted_gas_content_m3_t"]) == (1, "")
    assert "None of the model's factors" in second["error"]
    assert "Columns not read: 孔号, 备注" in err
    assert "imputed wherever the model answers: thickness_m, roof" in err


def test_a_bad_cell_fails_only_its_row_and_may_still_be_danger(run):
    rows = ["0.3,4,0.9", "0.9,4,oops", "0.3,4,oops", ">2,4,0.9", ">0.3,4,0.9", "0.70~0.75,4,0.9"]
    code, out, _ = run("predict", "outburst", "\n".join(["瓦斯压力,瓦斯含量,f", *rows]))
    assert code == 1
    assert [(row["verdict"], bool(row["error"])) for row in parse_csv(out)] == [
        ("no_danger_indicated", False),
        ("danger", True),
        ("undetermined", True),
        ("danger", True),
        ("undetermined", True),
        ("danger", False),
    ]
    assert "in.csv, row 3, column C" in parse_csv(out)[1]["error"]


@pytest.mark.parametrize("suffixes", [("csv", "csv"), ("xlsx", "csv"), ("csv", "xlsx")])
def test_a_missing_pressure_or_content_never_clears_after_a_round_trip(
    firedamp, shared_store, suffixes
):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame([QUIET] * 200) * rng.uniform(0.8, 1.1, (200, 4))
    frame = frame.mask(rng.random(frame.shape) < [0.3, 0.3, 0, 0.3])
    frame.to_csv("0.csv", index=False)
    files = ["0.csv", *(f"{step}.{suffix}" for step, suffix in enumerate(suffixes, 1)), "3.csv"]
    for verb, source, output in zip(
        ("impute", "predict", "predict"), files, files[1:], strict=False
    ):
        assert firedamp(verb, "outburst", source, "-o", output, "--models", shared_store).code == 0
    result = pd.read_csv("3.csv")
    unmeasured = frame.iloc[:, :2].isna().any(axis=1)
    assert result.iloc[:, :4].notna().all(axis=None)
    assert ((result.verdict == "no_danger_indicated") == ~unmeasured).all()
    assert list(result.columns).count("verdict") == 1


def test_fills_stay_named_through_a_model_that_does_not_use_them(run):
    text = "depth_m,gas_pressure_mpa,imputed\n500,0.3,gas_pressure_mpa\n"
    [row] = parse_csv(run("predict", "gas-content", text).out)
    assert row["imputed"] == "gas_pressure_mpa;thickness_m;roof"


def test_a_gap_is_filled_in_its_columns_own_unit(run):
    [row] = parse_csv(run("impute", "outburst", "瓦斯压力(kPa),f\n/,0.5\n").out)
    assert 100 < float(row["瓦斯压力(kPa)"]) < 2000
    assert row["imputed"] == "gas_pressure_mpa;gas_content_m3_t;porosity_pct"


def test_text_never_becomes_a_formula_and_fills_are_marked(run):
    text = "=h,depth_m,thickness_m,floor_elevation_m,error\n=1+1,500,,-400,mine\n@a,900,5,-,\n"
    assert run("predict", "gas-content", text, "-o", "out.csv").code == 0
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbf'=h,")
    first, second = parse_csv(Path("out.csv").read_text("utf-8"))
    assert (first["'=h"], second["'=h"], first["floor_elevation_m"]) == ("'=1+1", "'@a", "-400")
    assert first["error (input)"] == "mine"

    run("impute", "gas-content", text, "-o", "filled.xlsx")
    sheet = openpyxl.load_workbook("filled.xlsx").worksheets[0]
    assert (sheet["A2"].value, sheet["A2"].data_type, sheet["B2"].value) == ("=1+1", "s", 500)
    assert "≈" in sheet["C2"].number_format
    assert "≈" not in sheet["C3"].number_format


def test_text_never_becomes_a_workbooks_markup(run):
    run("predict", "gas-content", "note,depth_m\n<r><t>&</r>,500\n", "-o", "out.xlsx")
    assert openpyxl.load_workbook("out.xlsx").active["A2"].value == "<r><t>&</r>"


def test_a_workbook_colours_verdicts_and_records_the_model(run):
    run(
        "predict", "outburst", "瓦斯压力,瓦斯含量,f\n0.3,4,0.9\n2,4,0.9\n,4,0.9\n", "-o", "out.xlsx"
    )
    results, record = openpyxl.load_workbook("out.xlsx").worksheets
    colours = {cell.value: cell.fill.fgColor.rgb for cell in results["D"][1:]}
    assert len(set(colours.values())) == len(colours) > 1
    assert dict(record.values)["version"] == "v1"
    assert "article 11" in dict(record.values)["rules"]


def test_explain_adds_contributions_that_sum_to_the_estimate(run):
    [row] = parse_csv(
        run("predict", "gas-content", "depth_m,roof\n800,mudstone\n", "--explain").out
    )
    parts = [float(row[key]) for key in row if key.startswith(("baseline", "contribution_"))]
    assert sum(parts) == pytest.approx(float(row["predicted_gas_content_m3_t"]), abs=0.002)
    assert float(row["swing_thickness_m"]) > 1
    assert row["swing_depth_m"] == ""


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "in.csv"], "never overwritten"),
        (["-o", "out.pdf"], ".csv, .xlsx"),
        (["-o", "nowhere/out.csv"], "does not exist"),
        (["--name", "west"], "no model named west"),
        (["--rename", "depth_m"], "HEADER=VALUE"),
        (["--rename", "depth_m=other"], "none of the model's factors"),
        (["--rename", "x=depth_m", "--lang", "zh"], "没有列 x"),
        (["--models", "nowhere"], "does not exist"),
    ],
)
def test_a_refusal_is_one_message_and_changes_nothing(run, options, cause):
    code, out, err = run("predict", "gas-content", "depth_m\n500\n", *options)
    assert (code, out) == (2, "")
    assert cause in err
    assert len(err.splitlines()) == 1
    assert Path("in.csv").read_text() == "depth_m\n500\n"


def test_inspect_shows_the_reading(firedamp):
    Path("in.csv").write_text("埋深(ft),孔隙率,岩性\n1000,0.05,砂岩\n0,0.06,\n", encoding="utf-8")
    code, out, _ = firedamp("inspect", "in.csv")
    assert code == 0
    for said in ("depth_m: converted to m", "fraction", "1 categories; gaps 1", "row 3, column A"):
        assert said in out


def test_answering_loads_no_training_library():
    script = """
import sys
from firedamp.api import create_app
from firedamp.cli import main
create_app()
print({"pandas", "sklearn", "scipy", "lightgbm", "joblib", "pyarrow"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
