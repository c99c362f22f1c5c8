from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import english_words, parse_csv

CLEAR, HEAD = "no_danger_indicated", "瓦斯压力(kPa),瓦斯含量,f,△P"


@pytest.fixture
def run(firedamp, example_store):
    def run(verb, source, output="out.csv", task="outburst"):
        run = firedamp(verb, task, source, "-o", output, "--models", example_store)
        assert run.code < 2, run.err
        return parse_csv(Path(output).read_text("utf-8")) if output.endswith("csv") else None

    Path("in.csv").write_text(f"{HEAD},埋深\n,4.6,0.92,6,420\n", encoding="utf-8")
    return run


def edit(path, drop=(), **cells):
    frame = pd.read_csv(path, dtype=str).rename(columns={"瓦斯压力(kPa)": "P"}).assign(**cells)
    frame.drop(columns=list(drop)).rename(columns={"P": "瓦斯压力(kPa)"}).to_csv(path, index=False)


@pytest.mark.parametrize(("typed", "verdict"), [(380, CLEAR), (1900, "danger")])
@pytest.mark.parametrize("verbs", [["predict"], ["impute"], ["impute", "predict"]])
def test_a_measurement_typed_into_a_result_file_is_used(run, verbs, typed, verdict):
    source = "in.csv"
    for verb in verbs:
        run(verb, source, source := f"{verb}.csv")
    edit(source, P=typed)
    [row] = run("predict", source)
    assert (row["verdict"], row["imputed"], "fills" in row) == (verdict, "", False)


@pytest.mark.parametrize("lost", [(), ["fills"], ["imputed"]])
@pytest.mark.parametrize("digits", [0, 6])
def test_a_fill_stays_a_gap_though_rounded_or_half_forgotten(run, lost, digits):
    [filled] = run("impute", "in.csv", "filled.csv")
    run("predict", "filled.csv", "answered.csv")
    for source in ("filled.csv", "answered.csv"):
        edit(source, lost, P=f"{float(filled['瓦斯压力(kPa)']):.{digits}f}")
        [row] = run("predict", source)
        assert (row["verdict"], row["imputed"]) == ("undetermined", "gas_pressure_mpa")
        assert "earlier_fill" in row["warnings"]


def test_a_value_that_cannot_be_told_from_a_fill_trips_and_is_never_written_over(run):
    Path("old.csv").write_text(f"{HEAD},imputed\n1900,4.6,0.92,6,瓦斯压力\n", encoding="utf-8")
    assert run("impute", "old.csv", "filled.csv")[0]["瓦斯压力(kPa)"] == "1900"
    assert "regional_pressure" in run("predict", "filled.csv")[0]["reasons"]


def test_a_name_in_imputed_that_is_not_understood_clears_nothing(run):
    Path("odd.csv").write_text(f"{HEAD},imputed\n380,4.6,0.92,6,P\n380,4.6,0.92,6,无\n", "utf-8")
    assert [row["verdict"] == CLEAR for row in run("predict", "odd.csv")] == [False, True]


@pytest.mark.parametrize(("verb", "task"), [("impute", "outburst"), ("predict", "gas-content")])
def test_no_stale_verdict_is_written_again(run, verb, task):
    edit("in.csv", P=380)
    assert run("predict", "in.csv", "first.csv")[0]["verdict"] == CLEAR
    edit("first.csv", ["error"], P=1900)
    run(verb, "first.csv", "second.xlsx", task)
    assert CLEAR not in str(list(openpyxl.load_workbook("second.xlsx").active.values))


def test_an_estimate_cannot_be_renamed_into_a_measurement(run, firedamp, example_store):
    run("predict", "in.csv", "estimated.csv", "gas-content")
    options = ["--rename", "predicted_gas_content_m3_t=gas_content_m3_t", "--ignore", "column_B"]
    refusal = firedamp("predict", "outburst", "estimated.csv", "--models", example_store, *options)
    assert "own results" in refusal.err


ROWS = st.tuples(
    st.sampled_from(["380", "380", "", "未测", "0", "1.9", ">300", "同上", "1,250"]),
    st.sampled_from(["4.6", "4.6", "", "7", "4.6(反算)"]),
    st.sampled_from(["0.92", ""]),
    st.sampled_from(["6", "/"]),
    st.sampled_from(["420", "", "-420", "900"]),
    st.sampled_from(["", "", "无喷孔", "喷孔", "好,尚可"]),
).map(",".join)
STEPS = st.tuples(
    st.sampled_from(["predict", "impute"]),
    st.sampled_from(["outburst", "gas-content"]),
    st.sampled_from(["csv", "xlsx"]),
)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    rows=st.lists(ROWS, min_size=4, max_size=12),
    footer=st.sampled_from(["", "", "注:含量为反算值"]),
    steps=st.lists(STEPS, min_size=1, max_size=4),
)
def test_no_chain_clears_a_row_that_was_not_clear_at_first(run, rows, footer, steps):
    def cleared(source):
        verdicts = [row["verdict"] == CLEAR for row in run("predict", source)]
        contents = run("predict", source, task="gas-content")
        return verdicts + [row["limit_status"] == "below" for row in contents]

    Path(source := "0.csv").write_text("\n".join([f"{HEAD},埋深,备注", *rows, footer]), "utf-8")
    at_first = cleared(source)
    for step, (verb, task, suffix) in enumerate(steps, 1):
        run(verb, source, source := f"{step}.{suffix}", task)
    assert all(before or not now for before, now in zip(at_first, cleared(source), strict=True))


def test_a_chinese_workbook_is_wholly_chinese_and_reads_back(firedamp, example_store):
    Path("t.csv").write_text(
        "地点,瓦斯压力,瓦斯含量,f\n甲,,4.6,0.9\n乙,0.38,4.6,0.9\n丙,>2,5,0.9\n", "utf-8"
    )
    options = ["--models", example_store, "--lang", "zh"]
    firedamp("impute", "outburst", "t.csv", "-o", "filled.xlsx", *options)
    firedamp("predict", "outburst", "filled.xlsx", "-o", "answered.xlsx", "--explain", *options)
    book = openpyxl.load_workbook("answered.xlsx")
    texts = [c for s in book for row in s.values for c in (s.title, *row) if isinstance(c, str)]
    assert english_words(" ".join(texts)) == set()
    again = parse_csv(firedamp("predict", "outburst", "answered.xlsx", *options).out)
    first = parse_csv(firedamp("predict", "outburst", "filled.xlsx", *options).out)
    assert again == first
    assert "gas_pressure_mpa" in again[0]["imputed"].split(";")
    assert again[0]["verdict"] != "no_danger_indicated"
