import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from firedamp import input_limits, read_table
from firedamp_models.messages import FiredampError

PLAIN = "孔号,埋深,瓦斯压力\nA1,450.5,0.6\nA2,1020,\nA3,610,1.25\n"
ROWS = [["A1", 450.5, 0.6], ["A2", 1020, None], ["A3", 610, 1.25]]
BODY = PLAIN.split("\n", 1)[1]
IN_KPA = "A1,450.5,600\nA2,1020,\nA3,610,1250\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "ledger.csv").write_bytes(text.encode(encoding))
        return tmp_path / "ledger.csv"

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(sheets, merged=()):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
        book.save(tmp_path / "ledger.xlsx")
        return tmp_path / "ledger.xlsx"

    return save


def assert_plain(frame):
    assert frame.depth_m.tolist() == [450.5, 1020, 610]
    np.testing.assert_array_equal(frame.gas_pressure_mpa, [0.6, np.nan, 1.25])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_encodings(saved, encoding):
    assert_plain(read_table(saved(PLAIN, encoding)))


@pytest.mark.parametrize(
    ("text", "encoding"), [("floor elevation\n−474.5\n", "utf-8"), ("标高,△P\n－474.5,—\n", "gbk")]
)
def test_a_few_signs_among_numbers_do_not_mislead_the_decoder(saved, text, encoding):
    assert read_table(saved(text, encoding)).floor_elevation_m.tolist() == [-474.5]


def test_another_encoding_must_be_named(saved):
    path = saved("Flöz;Gas content (m³/t)\nGrün;8,5\nSüd;3\n", "cp1252")
    with pytest.raises(FiredampError, match=r"does not decode.*--encoding"):
        read_table(path)
    with pytest.raises(FiredampError, match="not the name of a text encoding"):
        read_table(path, encoding="hex")
    frame = read_table(path, encoding="cp1252")
    assert frame.to_dict("list") == {"Flöz": ["Grün", "Süd"], "gas_content_m3_t": [8.5, 3]}


SAVED_FORMS = {
    "tabs": PLAIN.replace(",", "\t"),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "sep line": "sep=;\r\n" + PLAIN.replace(",", ";"),
    "old line ends": PLAIN.replace("\n", "\r"),
    "titles": "瓦斯参数台账,,\n单位:通风科,,日期:2026-01-02\n\n" + PLAIN,
    "label and value above": "埋深,见下表\n" + PLAIN,
    "type row above": "t_1,decimal(8),varchar(255)\n" + PLAIN,
    "type row below": "孔号,埋深,瓦斯压力\ntext,float,float\n" + BODY,
    "unit row": "孔号,埋深,瓦斯压力\n,m,kPa\n" + IN_KPA,
    "unit row of dashes": "孔号,埋深,瓦斯压力\n,-,-\n" + BODY,
    "unit said twice": "孔号,埋深(m),瓦斯压力(kPa)\n,m,kPa\n" + IN_KPA,
    "unit row after a bracket": "孔号,埋深,瓦斯压力(表压)\n-,(m),(kPa)\n" + IN_KPA,
    "two header rows": "孔号,实测参数,\n,埋深,瓦斯压力\n" + BODY,
    "split name": "孔号,埋深,瓦斯\n,,压力(kPa)\n" + IN_KPA,
    "two languages": "孔号,埋深,瓦斯压力(kPa)\nborehole,depth,gas pressure\n" + IN_KPA,
    "blank rows": PLAIN.replace("\n", "\n,,\n \n"),
    "repeated header": PLAIN.replace("A3", "孔号,埋深,瓦斯压力\nA3"),
    "footers": PLAIN + "合计,2080.5,1.85\n平均值,693.5,0.925\n制表人:,,审核:\n注:表压\n",
    "trailing commas": PLAIN.replace("\n", ",\n"),
}


@pytest.mark.parametrize("text", SAVED_FORMS.values(), ids=SAVED_FORMS)
def test_a_file_as_people_save_it_reads_like_the_plain_one(saved, text):
    assert_plain(read_table(saved(text)))


def test_a_workbook_with_a_cover_merged_headers_and_a_table_at_b3(workbook):
    table = [
        ["台账"],
        ["孔号", "参数", None],
        [None, "埋深", "瓦斯压力"],
        *ROWS,
        ["合计", "=SUM(C5:C7)"],
    ]
    sheets = {
        "封面": [["通风科"], ["2026"]],
        "空": [],
        "数据": [[], *([None, *row] for row in table)],
    }
    assert_plain(read_table(workbook(sheets, merged=["B2:D2", "B3:B4", "C3:D3"])))


def test_a_merged_cell_speaks_for_its_rows_and_ditto_for_the_one_above(workbook):
    rows = [["煤层", "埋深", "瓦斯压力"], [8, 400, 0.9], [None, "同上", None], ["13-1", 500, None]]
    frame = read_table(workbook({"a": rows}, merged=["A2:A3", "C2:C3"]))
    assert frame["煤层"].tolist() == ["8", "8", "13-1"]
    assert frame.depth_m.tolist() == [400, 400, 500]
    np.testing.assert_array_equal(frame.gas_pressure_mpa, [0.9, 0.9, np.nan])


def test_a_qualifier_in_the_upper_header_makes_another_quantity(saved):
    frame = read_table(saved("埋深,原始,残余\n,瓦斯含量,瓦斯含量\n400,9,3\n"))
    assert frame.gas_content_m3_t.tolist() == [9]


def test_a_first_row_of_gaps_is_data(saved):
    frame = read_table(saved("孔号,埋深,瓦斯压力\nA0,未测,-\n" + BODY))
    assert frame["孔号"].tolist() == ["A0", "A1", "A2", "A3"]


def test_a_first_row_whose_values_are_also_field_names_is_data(saved):
    assert read_table(saved("f,动力现象,label\n未测,喷孔,outburst\n1,无,no\n")).precursor.sum() == 1


def test_bad_cells_are_named_by_place_and_leave_the_column_numeric(workbook):
    rows = [["own", "瓦斯压力"], [1, "#DIV/0!"], ["oops", "=1+1"], [3, 0.5], [4, 0.6]]
    with pytest.warns(UserWarning, match="Read as gaps"):
        frame = read_table(workbook({"东翼": rows}))
    assert frame.own.sum() == 8
    places = [cell.split(" (")[0] for cell in frame.attrs["bad_cells"]]
    assert places == ["东翼, row 3, column A", "东翼, row 2, column B", "东翼, row 3, column B"]


def test_a_row_shifted_by_a_stray_comma_is_not_believed(saved):
    with pytest.warns(UserWarning, match="row 5 has more cells"):
        frame = read_table(saved(PLAIN + "A4,610,0,9\n"))
    assert np.isnan(frame.gas_pressure_mpa[3])


def test_several_precursor_columns_combine_by_any(saved):
    assert read_table(saved("喷孔,顶钻,f\n无,有,1\n否,否,1\n,是,1\n")).precursor.tolist() == [
        1,
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("text", "option", "options", "expected"),
    [
        ("埋深,depth\n1,2\n", "--ignore", {"ignore": ["埋深"]}, {"depth_m": [2]}),
        ("f,f\n1,2\n", "column_B", {"ignore": ["column_B"]}, {"firmness": [1]}),
        (
            "孔隙率\n0.05\n",
            "--unit",
            {"units": {"porosity_pct": "fraction"}},
            {"porosity_pct": [5]},
        ),
        ("埋深(丈)\n3\n", "--unit", {"units": {"埋深(丈)": "km"}, "ignore": ["depth_m"]}, {}),
        ("突出\n1\n2\n4\n", "--positive", {"positive": ["1", "4"]}, {"outburst": [1, 0, 1]}),
    ],
)
def test_an_ambiguity_is_refused_until_an_option_settles_it(saved, text, option, options, expected):
    with pytest.raises(FiredampError, match=option):
        read_table(saved(text))
    assert read_table(saved(text), **options).to_dict("list") == expected


def test_several_data_sheets_need_a_choice(workbook):
    path = workbook({name: [["孔号", "埋深", "瓦斯压力"], *ROWS] for name in ("东", "西")})
    with pytest.raises(FiredampError, match=r"东, 西.*--sheet"):
        read_table(path)
    assert_plain(read_table(path, sheet="西"))


def test_a_unit_row_that_contradicts_its_header_is_refused(saved):
    with pytest.raises(FiredampError, match="--unit"):
        read_table(saved("埋深,瓦斯压力(kPa)\nm,Pa\n400,740\n"))


def test_a_renamed_column_keeps_its_unit(saved):
    frame = read_table(saved("P (kPa)\n740\n"), rename={"P (kPa)": "gas_pressure_mpa"})
    assert frame.gas_pressure_mpa.tolist() == [0.74]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("", "no_table"),
        ("埋深,f\n", "no_table"),
        ("1,2,3\n4,5,6\n", "no_table"),
        ('埋深,f\n"400,1\n500,1\n', "broken_csv"),
        ("PK\x03\x04 not a zip", "broken_workbook"),
        ("a," * 300 + "\n", "too_many_columns"),
    ],
)
def test_what_is_no_table_is_refused_by_name(saved, text, code):
    with pytest.raises(FiredampError) as refusal:
        read_table(saved(text))
    assert refusal.value.code == code


def test_a_workbook_is_measured_before_it_is_unpacked(workbook, monkeypatch):
    path = workbook({"a": [["埋深"], [400]]})
    book = openpyxl.load_workbook(path)
    book.active["CV900000"] = 1
    book.save(path)
    with pytest.raises(FiredampError, match="more cells"):
        read_table(path)
    monkeypatch.setattr(input_limits, "UNPACKED_BYTES", 10**6)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 10**6)
    with pytest.raises(FiredampError, match="unpacks"):
        read_table(path)


@pytest.mark.parametrize("east", [39512345, 512345])
@pytest.mark.parametrize("headers", ["X,Y", "Y坐标(m),X坐标(m)"])
def test_x_and_y_are_told_apart_by_their_digits(headers, east):
    Path("t.csv").write_text(f"{headers},埋深\n3612345,{east},500\n3612400,{east},510", "utf-8")
    assert read_table("t.csv").loc[0, ["east_m", "north_m"]].tolist() == [east, 3612345]


def test_training_asks_where_the_digits_do_not_tell(firedamp):
    Path("t.csv").write_text("X,Y,瓦斯含量\n" + "1200,3400,5\n" * 20, "utf-8")
    run = firedamp("train", "gas-content", "t.csv")
    assert (run.code, "--rename X=east_m" in run.err) == (2, True)


@pytest.mark.parametrize("below", ["", "13-1,450\n"])
@pytest.mark.parametrize("seam", ["13-1", "B8"])
@pytest.mark.parametrize("cell", ["约600", ">600", "600左右", "(600)", "#REF!", "深部"])
def test_a_first_row_with_no_clean_number_is_data(saved, seam, cell, below):
    with pytest.warns(UserWarning, match="row 2, column B") as said:
        frame = read_table(saved(f"煤层,埋深(m)\n{seam},{cell}\n{below}"))
    assert cell in str(said[0].message)
    assert (list(frame), frame["煤层"][0]) == (["煤层", "depth_m"], seam)


@pytest.mark.parametrize("rows", ["约600\n450", "深部", "深部\n见附图"])
def test_so_it_is_with_no_name_beside_it(saved, rows):
    with pytest.warns(UserWarning, match="row 2, column A"):
        assert len(read_table(saved(f"埋深(m)\n{rows}"))) == len(rows.split())


def test_a_first_row_may_give_its_numbers_with_units(saved):
    frame = read_table(saved("埋深(m),瓦斯压力(MPa)\n600m,740 kPa\n"))
    assert frame.to_numpy().tolist() == [[600, 0.74]]


@pytest.mark.parametrize("words", ["可解吸", "W1"])
def test_unknown_words_between_a_header_and_its_numbers_stay_in_the_header(saved, words):
    text = f"孔号,瓦斯含量(m3/t)\n,{words}\nA1,5\n"
    with pytest.raises(FiredampError, match=words):
        read_table(saved(text))
