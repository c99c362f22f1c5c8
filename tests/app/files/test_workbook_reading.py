"""Formulas with no result, and small workbooks that would unpack into much."""

import io
import zipfile
from pathlib import Path

import pytest
import xlsxwriter
import xlwt

from firedamp.tables.read import workbooks
from firedamp.tables.read.sheets import UNCALCULATED
from firedamp.tables.read.workbooks import Workbook
from firedamp_models.messages import FiredampError
from tests.support import CASES, parse_csv

ONE, FORMULA = "<c><v>1</v></c>", "<c><f>A1</f><v/></c>"
NUMBER = 'office:value-type="float" office:value="1"'


def edited(content, edit):
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(out := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            new.writestr(*edit(name, old.read(name).decode()))
    return out.getvalue()


def xlsx(rows, after="", *, calculated=True, texts=(), prolog=""):
    with xlsxwriter.Workbook(empty := io.BytesIO()) as book:
        book.add_worksheet("S").write_row(0, 0, texts)
    sheet = f'{prolog}<worksheet xmlns:x="x"><sheetData>{rows}</sheetData>{after}</worksheet>'
    flag = "" if calculated else " fullCalcOnLoad = 'true'"

    def edit(name, text):
        return name, sheet if "sheet1" in name else text.replace(' fullCalcOnLoad="1"', flag)

    return edited(empty.getvalue(), edit)


def ods(*rows):
    def edit(name, text):
        if name == "content.xml":
            start, end = text.index("<table:table-row"), text.index("</table:table>")
            text = text[:start] + "".join(rows) + text[end:]
        return name, text

    return edited((CASES / "plain.ods").read_bytes(), edit)


def row(*cells, times=1):
    return (
        f'<table:table-row table:number-rows-repeated="{times}">{"".join(cells)}</table:table-row>'
    )


def cell(attributes="", text="", times=1):
    repeated = f'table:number-columns-repeated="{times}"'
    return f"<table:table-cell {repeated} {attributes}>{text}</table:table-cell>"


def xls(far, merged=(), sheets=1):
    book = xlwt.Workbook()
    for name in "STUVWX"[:sheets]:
        (sheet := book.add_sheet(name)).write(0, 0, 1)
        sheet.write(*far, 1)
        sheet.merged_ranges.extend(merged)
    book.save(out := io.BytesIO())
    return out.getvalue()


def merges(*ranges):
    return "<mergeCells>" + "".join(f'<mergeCell ref="{r}"/>' for r in ranges) + "</mergeCells>"


def far(address):
    return f'<row>{ONE}</row><row><c r="{address}"><v>1</v></c></row>'


def columns(content):
    return list(map(list, Workbook(content).sheet("S").columns))


@pytest.mark.parametrize("command", [("assess", "face"), ("predict", "outburst")])
def test_a_formula_in_a_cell_with_no_address_fails_its_row(firedamp, command):
    def edit(name, text):
        if command[0] == "predict":
            text = text.replace(">K1<", ">瓦斯压力<").replace("S(kg/m)", "瓦斯含量")
        return name, text

    def calculate(name, text):
        return name, text.replace("<c><f>", '<c t="str"><f>').replace("<v />", "<v>否</v>")

    def answer(content):
        Path("t.xlsx").write_bytes(content)
        run = firedamp(*command, "t.xlsx")
        return run.code, parse_csv(run.out)[0]

    content = edited((CASES / "formula-no-cell-refs.xlsx").read_bytes(), edit)
    code, failed = answer(content)
    assert (code, failed["verdict"]) == (1, "undetermined")
    assert "row 2, column D" in failed["error"]
    code, twin = answer(edited(content, calculate))
    assert (code, twin["error"]) == (0, "")
    assert twin.get("indices") == "under_limits" or "demo_model" in twin["warnings"]


@pytest.mark.parametrize(
    "second",
    [
        FORMULA,
        '<c r="B1"><f>A1</f></c>',
        "<c s='0' t='n' r='B1'><f>A1</f><v></v></c>",
        '<c\n\tr = "b1"\n>\n<f\n>A1</f\n>\n<v> </v>\n</c>',
        '<x:c r="B1"><x:f>A1</x:f><x:v/></x:c>',
        '<c r="B1" t="str"><f>A1</f></c>',
        '<c r="B1" t="e"><f>A1</f><v/></c>',
        '<c r="B1" note="a/b>c"><!-- <v>1</v> --><f><![CDATA[A1<2]]></f></c>',
        '<c r="B1"><f t="shared" si="0"/></c>',
        '<c r="B1"><f ref="B1" t="array">A1</f></c>',
    ],
)
def test_a_formula_with_no_result_is_found_however_it_is_spelt(second):
    assert columns(xlsx(f"<row>{ONE}{second}</row>")) == [[1], [UNCALCULATED]]


def test_rows_and_cells_with_no_address_follow_the_one_before():
    rows = f'<row r="2">{ONE}</row><row/><row><c r="B4"/>{FORMULA}</row><row>{FORMULA}</row>'
    assert columns(xlsx(rows)) == [
        ["", 1, "", "", UNCALCULATED],
        [""] * 5,
        ["", "", "", UNCALCULATED, ""],
    ]


@pytest.mark.parametrize(
    ("calculated", "expected"), [(True, [0, "", 2]), (False, [UNCALCULATED, UNCALCULATED, 2])]
)
def test_zero_and_empty_text_are_results_only_in_a_calculated_workbook(calculated, expected):
    cells = '<c><f>1</f><v>0.0</v></c><c t="str"><f>1</f><v/></c><c><f>1</f><v>2</v></c>'
    found = columns(xlsx(f"<row>{cells}<c><v>0</v></c></row>", calculated=calculated))
    assert found == [[value] for value in (*expected, 0)]


@pytest.mark.parametrize(
    ("kind", "expected"), [("array", [UNCALCULATED] * 3), ("shared", [UNCALCULATED, 0])]
)
def test_an_array_formula_covers_its_range_and_a_shared_one_does_not(kind, expected):
    rows = f'<row><c><f t="{kind}" ref="A1:A3">B1</f><v>0</v></c></row><row><c><v>0</v></c></row>'
    assert columns(xlsx(rows, calculated=False)) == [expected]


def test_a_drop_down_list_is_no_formula_of_a_cell():
    validation = "<extLst><ext><x:formula1><x:f>Z1:Z2</x:f></x:formula1></ext></extLst>"
    assert columns(xlsx(f"<row>{ONE}<c/></row>", validation)) == [[1]]


def test_the_workbook_is_found_where_the_package_says():
    def move(*texts):
        return [text.replace("xl/", "Book/").replace("workbook.xml", "b.xml") for text in texts]

    assert columns(edited(xlsx(f"<row>{ONE}{FORMULA}</row>"), move)) == [[1], [UNCALCULATED]]


def test_formulas_in_ods():
    formula = 'table:formula="of:=1"'
    matrix = f'{formula} table:number-matrix-rows-spanned="2"'
    first = row(cell(f"{formula} {NUMBER}"), cell(formula, "<text:p/>"), cell(matrix))
    assert columns(ods(first, row(cell(formula, times=2), times=2))) == [
        [1, UNCALCULATED, UNCALCULATED],
        ["", UNCALCULATED, UNCALCULATED],
        [UNCALCULATED, UNCALCULATED, ""],
    ]


LONG = "<row><c t = 's'><v>\n0</v></c></row>"
SPACES = cell('office:value-type="string"', '<text:p><text:s text:c="99000000"/></text:p>')
TOO_LARGE = {
    "tall merge": (lambda: (CASES / "tall-merge.xlsx").read_bytes(), "D1000000"),
    "xlsx far right": (lambda: xlsx(far("XFD300")), "XFD300"),
    "xlsx rows out of order": (lambda: xlsx(far("D900000") + far("A3")), "D900000"),
    "xlsx array": (lambda: xlsx('<row><c><f t="array" ref="A1:A900000"/></c></row>'), "repeated"),
    "xlsx long text": (lambda: xlsx(LONG * 2000, texts=["无" * 30_000]), "characters"),
    "xls far": (lambda: xls((65_535, 70)), "BS65536"),
    "xls many sheets": (lambda: xls((65_535, 9), sheets=6), "J65536"),
    "ods far": (lambda: ods(row(cell(), times=9000), row(cell(times=200), cell(NUMBER))), "GS9001"),
    "ods repeated": (lambda: ods(row(cell(NUMBER, times=2), times=400_000)), "repeated"),
    "ods spaces": (lambda: ods(row(SPACES)), "characters"),
}
TOO_MERGED = {
    "xlsx tall": lambda: xlsx(far("B400000"), merges("A1:A399999")),
    "xlsx wide": lambda: xlsx(far("IV3000"), merges("A1:IU2999")),
    "xlsx overlapping": lambda: xlsx(far("IV30"), merges(*["B2:IU29"] * 100)),
    "xls": lambda: xls((65_535, 1), [(0, 65_534, 0, 0)]),
    "ods": lambda: ods(
        row(cell(f'{NUMBER} table:number-rows-spanned="90000"')),
        row(cell(), times=90_000),
        row(cell(NUMBER)),
    ),
}


@pytest.mark.parametrize("case", TOO_LARGE)
def test_a_small_workbook_that_expands_is_refused_before_it_is_unpacked(case, monkeypatch):
    class Unopened:
        sheets_metadata = ()

        @classmethod
        def from_filelike(cls, _):
            assert not case.startswith(("xls ", "ods ")), "opening these unpacks them"
            return cls()

    make, cause = TOO_LARGE[case]
    monkeypatch.setattr(workbooks, "CalamineWorkbook", Unopened)
    with pytest.raises(FiredampError, match=cause) as refusal:
        Workbook(make()).sheet("Sheet1" if case == "tall merge" else "S")
    assert refusal.value.code in ("too_many_cells", "too_much_text")


@pytest.mark.parametrize("case", TOO_MERGED)
def test_merged_cells_cannot_make_a_large_table_of_a_small_one(case):
    with pytest.raises(FiredampError, match="Unmerge"):
        columns(TOO_MERGED[case]())


def test_an_upload_past_the_allowance_gets_413(client):
    upload = {"file": (CASES / "tall-merge.xlsx").read_bytes()}
    reply = client.post("/predict/outburst/file", files=upload, headers={"Accept-Language": "zh"})
    assert (reply.status_code, reply.json()["error"]["code"]) == (413, "too_many_cells")
    assert "延伸至 D1000000" in reply.json()["error"]["message"]


def test_what_ordinary_workbooks_do_stays_within_the_allowances():
    whole_column = Workbook(xlsx(f"<row>{ONE * 2}</row>" * 30_000, merges("A1:A1048576"))).sheet(
        "S"
    )
    assert (whole_column.height, whole_column.merged) == (30_000, [((0, 0), (1_048_575, 0))])
    assert columns(xls((65_535, 3)))[3][-1] == 1
    assert columns(xlsx(f'<row>{ONE}</row><row><c r="XFD1048576" s="0"/></row>')) == [[1]]
    blank_rest = row(cell(times=16_384), times=1_048_000)
    assert columns(ods(row(cell(NUMBER), times=3), blank_rest)) == [[1, 1, 1]]


@pytest.mark.parametrize(
    "make",
    [
        lambda: xlsx("", prolog='<!DOCTYPE worksheet [<!ENTITY a "b">]>'),
        lambda: xlsx("", "<a>" * 400_000 + "</a>" * 400_000),
        lambda: xlsx("", "".join(f"<a{n}/>" for n in range(20_000))),
    ],
)
def test_xml_that_would_fill_memory_is_refused(make):
    with pytest.raises(FiredampError, match="no spreadsheet program"):
        columns(make())


def test_a_workbook_that_cannot_be_measured_is_refused():
    def to_xlsb(*texts):
        return [text.replace("workbook.xml", "workbook.bin") for text in texts]

    with pytest.raises(FiredampError, match="save it as xlsx"):
        Workbook(edited(xlsx(""), to_xlsb))
