"""One value over several rows of a workbook, in `assess` and in the record. All is synthetic.

In these tables, ^ is a cell that is merged with the one above it.
"""

import json
from itertools import takewhile
from pathlib import Path

import pytest
import xlsxwriter
import xlwt

from tests.app.files.test_workbook_reading import cell, ods, row
from tests.app.record.support import CLEAR, DANGER, HELD

UNITS = """评价单元,工作面,措施,起点,终点,构造带,瓦斯含量,储量,抽采量,最长抽采天数,最短抽采天数
U1,1121,穿层条带,0,200,否,11.2,29400,{},210,180
U2,^,^,200,400,^,^,^,{},^,^"""
CHECKS = """评价单元,测点,日期,里程,残余瓦斯含量
U1,C1,2025-02-20,30,{}
^,C2,^,75,{}
^,C3,^,120,{}
^,C4,^,165,{}
U2,C1,^,230,5.1
^,C2,^,275,5.4
^,C3,^,320,4.9
^,C4,^,365,5.3"""
OWN = (5.1, 5.4, 4.9, 5.3)
POINTS = """采区,孔号,走向位置,埋深,瓦斯压力(kPa),瓦斯含量,坚固性系数
东二,{},0,450,{},{},0.8
^,{},0,500,{},{},^
^,B3,300,560,400,4.5,^
^,^,^,561,^,^,^"""
FACE = """工作面,日期,里程,孔号,孔深,K1,S(kg/m)
1121,2025-03-01,100,1,10,{},3.2
^,^,^,2,^,^,^
^,^,^,3,^,^,^
^,2025-03-02,105,1,^,{},3.1
^,^,^,2,^,^,^
^,^,^,3,^,^,^"""
ADVANCES = """工作面,日期,阶段,孔数,孔深,K1,S(kg/m),进尺
1121,2025-03-01,预测,3,10,0.2,3.2,
^,2025-03-02,^,^,^,0.3,3.1,5
^,2025-03-03,进尺,,,,,{}
^,2025-03-03,进尺,,,,,{}"""


def typed(text):
    try:
        return float(text)
    except ValueError:
        return text


def save(table, name):
    rows = [line.split(",") for line in table.splitlines()]

    def below(r, c):
        return len(list(takewhile(lambda cells: cells[c] == "^", rows[r + 1 :])))

    def as_ods(r, c):
        if (text := rows[r][c]) == "^":
            return "<table:covered-table-cell/>"
        kind = "string" if text == typed(text) else f'float" office:value="{text}'
        attributes = f'table:number-rows-spanned="{below(r, c) + 1}" office:value-type="{kind}"'
        return cell(attributes, f"<text:p>{text}</text:p>") if text else cell()

    path = Path(name)
    if path.suffix == ".ods":
        lines = (row(*(as_ods(r, c) for c in range(len(rows[r])))) for r in range(len(rows)))
        path.write_bytes(ods(*lines))
        return path
    cells = [(r, c, t) for r, own in enumerate(rows) for c, t in enumerate(own) if t not in "^"]
    if path.suffix == ".xls":
        sheet = (book := xlwt.Workbook()).add_sheet("Sheet1")
        for r, c, text in cells:
            sheet.write_merge(r, r + below(r, c), c, c, typed(text))
        book.save(path)
        return path
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for r, c, text in cells:
            if below(r, c):
                sheet.merge_range(r, c, r + below(r, c), c, "")
            sheet.write(r, c, typed(text))
    return path


@pytest.fixture(params=["xlsx", "xls", "ods", "record"])
def judge(request, firedamp, tmp_path, monkeypatch):
    """The verdicts, and whether the reply says to unmerge."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FIREDAMP_RECORD", str(tmp_path / "mine.sqlite"))

    def judge(subject, table, units=None):
        suffix = request.param.replace("record", "xlsx")
        rows, units = save(table, f"a.{suffix}"), units and save(units, f"b.{suffix}")
        key = {"section": "sections", "face": "faces", "drainage": "units"}[subject]
        if request.param == "record":
            files = {"units": units, subject.replace("section", "points"): rows}
            said = "".join(firedamp("record", "import", *f).err for f in files.items() if f[1])
            reply = firedamp("record", "board", "--json").out
        else:
            more = ["--units", units] if units else []
            said = reply = firedamp("assess", subject, rows, *more, "--json").out
            key = key if subject == "face" else "results"
        return [each["verdict"] for each in json.loads(reply)[key]], "unmerge" in said.lower()

    return judge


@pytest.mark.parametrize(
    ("drained", "verdict"),
    [((176000, 176000), CLEAR), ((176000, "^"), HELD), ((88000, "^"), DANGER)],
)
def test_gas_drained_is_of_one_unit(judge, drained, verdict):
    found = judge("drainage", CHECKS.format(*OWN), UNITS.format(*drained))
    assert found == ([verdict] * 2, "^" in drained)


@pytest.mark.parametrize(
    ("residuals", "verdict"), [((5,) * 4, CLEAR), ((5, *"^^^"), HELD), ((9, *"^^^"), DANGER)]
)
def test_a_residual_is_of_one_check_point(judge, residuals, verdict):
    verdicts, says = judge("drainage", CHECKS.format(*residuals), UNITS.format(176000, 176000))
    assert (verdicts[0], says) == (verdict, "^" in residuals)


@pytest.mark.parametrize(
    ("cells", "verdict"),
    [
        (("B1", 400, 4.5, "B2", 400, 4.5), CLEAR),
        (("B1", 400, 4.5, "B2", "^", 4.5), HELD),
        (("B1", 400, 4.5, "B2", 400, "^"), HELD),
        (("B1", 400, 4.5, "^", "^", "^"), HELD),  # one hole, but two positions along dip
        (("B1", "0.8MPa", 4.5, "B2", "^", 4.5), DANGER),
    ],
)
def test_a_pressure_or_a_content_is_of_one_point(judge, cells, verdict):
    assert judge("section", POINTS.format(*cells)) == ([verdict], "^" in cells)


@pytest.mark.parametrize(
    ("k1", "verdict"), [((0.2, 0.2), CLEAR), ((0.2, "^"), HELD), ((0.6, "^"), DANGER)]
)
def test_an_index_may_sum_up_one_test_but_not_two(judge, k1, verdict):
    assert judge("face", FACE.format(*k1)) == ([verdict], "^" in k1)


@pytest.mark.parametrize(("metres", "verdict"), [((2, 2), CLEAR), ((2, "^"), HELD)])
def test_an_advance_is_of_one_row(judge, metres, verdict):
    assert judge("face", ADVANCES.format(*metres)) == ([verdict], "^" in metres)


def test_a_cycles_advance_may_span_its_stages(judge):
    table = """工作面,日期,循环,阶段,孔数,孔深,K1,S(kg/m),进尺
1121,2025-03-01,1,预测,3,10,0.2,3.2,
^,2025-03-02,2,预测,^,^,0.6,3.1,5
^,^,^,措施,,15,,,^
^,2025-03-03,^,效检,3,10,0.2,3.0,^"""
    assert judge("face", table) == ([CLEAR], False)


def test_a_value_above_the_table_is_shared_too(judge):
    table = """残余瓦斯含量：5.1,,
评价单元,测点,里程
U1,C1,30
U1,C2,75
U1,C3,120
U1,C4,165"""
    verdicts, says = judge("drainage", table, UNITS.format(176000, 176000))
    assert (verdicts[0], says) == (HELD, True)


@pytest.mark.parametrize(("k1", "verdict"), [(0.2, CLEAR), ("^", HELD)])
def test_a_result_file_keeps_the_doubt(firedamp, tmp_path, k1, verdict):
    ledger, results = save(FACE.format(0.2, k1), tmp_path / "a.xlsx"), tmp_path / "b.csv"
    firedamp("assess", "face", ledger, "-o", results)
    assert (
        json.loads(firedamp("assess", "face", results, "--json").out)["faces"][0]["verdict"]
        == verdict
    )


def test_only_its_own_value_settles_an_entry(mine, tmp_path):
    mine.upload(
        "drainage", save(CHECKS.format(*OWN), tmp_path / "a.xlsx").read_bytes(), name="a.xlsx"
    )
    units = save(UNITS.format(176000, "^"), tmp_path / "b.xlsx").read_bytes()
    for entry in mine.upload("units", units, 202, "b.xlsx")["ids"]:
        assert mine.client.post(f"/record/entries/{entry}/settle", json={}).is_error
        mine.amend(entry, "settle", cells={"抽采量": 170000})
    assert [each["verdict"] for each in mine.board()["units"]] == [CLEAR, CLEAR]
