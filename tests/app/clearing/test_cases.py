import openpyxl
import pytest
import xlsxwriter

from firedamp import read_table
from tests.support import CASES

CLEAR, DANGER, OPEN = "no_danger_indicated", "danger", "undetermined"
HEAD, QUIET = "地点,瓦斯压力,瓦斯含量,f,△P", "A,0.38,4.6,0.92,6"


@pytest.mark.parametrize(
    ("case", "verdicts", "reasons"),
    [
        ("precursor-header.csv", [DANGER], "precursor"),
        ("grouped-precursor.csv", [DANGER], "precursor"),
        ("remark.csv", [OPEN], "unread_danger"),
        ("harmless-remarks.csv", [CLEAR, CLEAR, OPEN], "unread_danger"),
        ("second-pressure.csv", [OPEN], "unread_danger"),
        ("face-indices.csv", [DANGER], "face_k1"),
        ("content-rises.csv", [DANGER, DANGER], "model_alarm"),
        ("outburst-yes.csv", [DANGER], "outburst"),
        ("merged-yes.xlsx", [CLEAR, DANGER], "precursor"),
        ("first-row-swallowed.csv", [DANGER, DANGER], "regional_pressure"),
        ("formula-last-row.xlsx", [CLEAR, CLEAR, OPEN], "invalid_input"),
        ("mpa-under-kpa.csv", [CLEAR, OPEN], "implausible_measurement"),
        ("formula-zero.xlsx", [CLEAR, OPEN, OPEN], "invalid_input"),
        ("formula.xls", [CLEAR, OPEN, OPEN], "invalid_input"),
        ("gbk-precursor.csv", [CLEAR] * 5 + [DANGER], "precursor"),
        ("imputed-retyped.csv", [OPEN] * 3, "missing_measurement"),
        ("measured-headers.csv", [DANGER], "firmness_pressure"),
        ("plain.ods", [CLEAR, DANGER, CLEAR], ""),
    ],
)
def test_each_row_gets_its_verdict_and_the_last_one_says_why(predict, case, verdicts, reasons):
    answer = predict(case)
    assert answer.outcomes == verdicts
    assert reasons in answer.rows[-1]["reasons"].split(";")
    assert all(bool(row["reasons"]) == (row["verdict"] != CLEAR) for row in answer.rows)


def test_any_description_of_a_precursor_is_one(predict):
    rows = predict("precursor-words.csv").rows
    assert [row["reasons"].startswith("precursor") for row in rows] == [True] * 4 + [False]
    assert not any(row["error"] for row in rows)


def test_the_row_names_the_cell_and_an_option_settles_it(predict):
    assert predict("remark.csv").rows[0]["unread_cells"] == "F2 (备注): 打钻时喷孔、顶钻"
    assert predict("remark.csv", ignore="备注").outcomes == [CLEAR]
    assert predict("remark.csv", rename="备注=precursor").outcomes == [DANGER]


def test_below_heeds_every_rule(predict):
    [row] = predict("below-high-pressure.csv", "gas-content").rows
    assert (row["limit_status"], row["warnings"]) == ("uncertain", "rule_tripped")
    assert row["reasons"] == "regional_pressure;firmness_pressure;precursor"
    lean = "埋深,煤厚,煤层,瓦斯压力\n" + "\n".join(
        f"420,2.5,8,{pressure}" for pressure in ("0.3", "0", "", "0.56(含水压)", "0.0019")
    )
    assert predict(lean, "gas-content").outcomes == ["below"] * 3 + ["uncertain"] * 2


def test_no_row_becomes_a_header(predict):
    a, b, _ = predict("row-becomes-header.csv").rows
    assert (a["verdict"], b["测点"]) == (DANGER, "B")
    assert "喷孔" in b["unread_cells"]
    assert len(predict("测点,瓦斯压力,现象,备注\nB,待测,喷孔,顶钻\nC,0.3,无,\n").rows) == 2
    assert len(predict("测点,瓦斯压力,突出预兆,\nA,,喷孔,已停工\nB,0.3,无,\n").rows) == 2
    assert len(predict("number-in-header.csv", "gas-content").rows) == 2


def test_a_skipped_row_is_listed_and_one_that_trips_is_answered(predict):
    assert predict("maximum-row.csv").rows[1]["verdict"] == DANGER
    answer = predict(f"台账\n{HEAD}\n{QUIET}\n平均,0.38,4.6,0.92,6\n制表:,日期:2026-01-02,,,\n")
    assert answer.outcomes == [CLEAR]
    assert "skipped: 4" in answer.said or "1,2,4,5" in answer.said
    assert predict(f"B,1.9,12,0.3,15\n{HEAD}\n{QUIET}\n").outcomes == [DANGER, CLEAR]


@pytest.mark.parametrize("note", ["注:瓦斯含量均由压力反算", "以上钻孔均有喷孔现象"])
def test_a_note_speaks_of_every_row(predict, note):
    text = f"{HEAD}\n{QUIET}\n{note}\n"
    assert predict(text).outcomes == [OPEN, OPEN]
    assert predict(text, ignore="row_3").outcomes == [CLEAR]
    assert predict(f"{HEAD}\n{QUIET}\n注:压力为表压;均无喷孔\n").outcomes == [CLEAR]


@pytest.mark.parametrize(
    ("case", "options", "cause"),
    [
        ("two-sheets.xlsx", {}, "Several sheets"),
        ("two-tables.csv", {}, "row 4 starts another table"),
        (f"{HEAD}\n{QUIET}\n,kPa,,,\nB,9,4,1,6\n", {}, "row 3 starts another table"),
        (f"{HEAD}\n{QUIET}\n地点,瓦斯含量,瓦斯压力,f,△P\nB,0.5,4,1,6\n", {}, "another table"),
        ("remark.csv", {"unit": "瓦斯压力=kPa"}, "states a unit"),
        ("remark.csv", {"rename": "f=gas_presure_mpa"}, "Did you mean gas_pressure_mpa"),
        ("html.xls", {}, "save it as xlsx"),
        ("xml2003.xls", {}, "save it as xlsx"),
    ],
)
def test_an_ambiguous_file_is_refused_by_name(predict, case, options, cause):
    assert cause in predict(case, **options).refusal


@pytest.mark.parametrize(
    ("state", "rows"),
    [
        ("hidden", [["瓦斯压力"], [1.9]]),
        ("veryHidden", [["地点", "瓦斯压力"], ["B", ">2"]]),
        ("visible", [["甲", "乙"], ["B", 1.9]]),
        ("visible", [["记事"], ["B孔喷孔"]]),
    ],
)
def test_no_sheet_with_data_is_passed_over(predict, tmp_path, state, rows):
    book = openpyxl.load_workbook(CASES / "merged-yes.xlsx")
    other = book.create_sheet("other")
    other.sheet_state = state
    for row in rows:
        other.append(row)
    book.save(path := tmp_path / "sheets.xlsx")
    assert "Sheet1, other" in predict(path).refusal
    assert "other" in predict(path, sheet="Sheet1").said


@pytest.mark.parametrize("options", [{}, {"sheet": "Sheet"}])
def test_a_stray_cell_on_another_sheet_does_not_matter(predict, options):
    assert predict("wide-other-sheet.xlsx", **options).outcomes == [DANGER]


def test_a_number_merged_sideways_measures_one_quantity(predict, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "merged.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, HEAD.split(","))
        sheet.write_row(1, 0, ["A", None, None, 0.92, 6])
        sheet.merge_range(1, 1, 1, 2, 0.38)
    assert predict(path).outcomes == [OPEN]


def test_values_are_read_right(predict):
    assert predict("gbk-delta.csv").rows[0]["imputed"] == "gas_content_m3_t"
    assert read_table(CASES / "gbk-delta.csv").initial_velocity_mmhg.tolist() == [12]
    assert read_table(CASES / "range-with-unit.csv").values.tolist() == [[540, 0.85]]
    assert read_table(CASES / "negative-depth.csv").depth_m.tolist() == [640]
    assert not predict("negative-depth.csv", "gas-content").rows[0]["error"]
    assert not predict("range-with-unit.csv", "gas-content").rows[0]["error"]
    with pytest.warns(UserWarning, match="row 3, column F.*fraction"):
        assert read_table(CASES / "percent-mixed.xlsx").porosity_pct.isna().tolist() == [0, 1, 0]


def test_a_negative_depth_is_noted(firedamp):
    assert "1 negative depths" in firedamp("inspect", CASES / "negative-depth.csv").out
