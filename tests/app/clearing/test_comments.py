"""Comments on a workbook's cells. All is synthetic."""

import re
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from openpyxl.comments import Comment

from firedamp.tables.read import xls_records
from tests.app.files.test_workbook_reading import edited
from tests.support import CASES, parse_csv

CLEAR, OPEN = "no_danger_indicated", "undetermined"
ROWS = [
    ["编号", "瓦斯压力(MPa)", "瓦斯含量(m3/t)", "坚固性系数", "瓦斯放散初速度"],
    *([f"A{at}", 0.3, 4.0, 0.9, 5] for at in (1, 2, 3)),
]


def save(*, merge=None, **comments):
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        if merge:
            sheet.merge_range(merge, "")
        for at, row in enumerate(ROWS):
            sheet.write_row(at, 0, row)
        for cell, text in comments.items():
            sheet.write_comment(cell, text, {"author": "王某"})
    return Path("a.xlsx")


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        *((text, OPEN) for text in ("喷孔", "王某:\n孔内冒烟", "12", "无", "未测", "?", "leaking")),
        *((text, CLEAR) for text in ("无喷孔", "王某:\n正常", "王某:\n", "no blow-out seen")),
    ],
)
def test_a_comment_holds_its_row_unless_it_says_that_all_is_well(predict, text, verdict):
    assert predict(save(C3=text)).outcomes == [CLEAR, verdict, CLEAR]


@pytest.mark.parametrize("name", ["comments.xls", "comments.ods"])
def test_other_formats(predict, name):
    """As LibreOffice saved them, with 喷孔 on B3 and 无异常 on C4."""
    answer = predict(name)
    assert answer.outcomes == [CLEAR, OPEN, CLEAR]
    assert "[B3] 喷孔" in answer.rows[1]["unread_cells"]
    assert predict(name, ignore="cell_comments").outcomes == [CLEAR] * 3


def test_a_comment_whose_text_cannot_be_read_still_counts(predict, monkeypatch):
    monkeypatch.setattr(xls_records, "_opened_by_xlrd", lambda *_: None)
    assert predict(CASES / "comments.xls").outcomes == [CLEAR, OPEN, OPEN]


@pytest.mark.parametrize(("text", "verdict"), [("喷孔", OPEN), ("正常", CLEAR)])
def test_a_thread_is_read_in_place_of_its_copy_for_older_programs(predict, text, verdict):
    thread = f'<T><threadedComment ref="B3"><text>{text}</text></threadedComment></T>'
    link = '<Relationship Id="t" Type="x/threadedComment" Target="../theme/theme1.xml"/>'

    def edit(name, part):
        if name.endswith("sheet1.xml.rels"):
            part = part.replace("</Relationships>", f"{link}</Relationships>")
        return name, thread if "theme1" in name else part.replace("王某", "tc={1}")

    path = save(B3=f"[Threaded comment] Comment: {text}")
    path.write_bytes(edited(path.read_bytes(), edit))
    assert predict(path).outcomes == [CLEAR, verdict, CLEAR]


@pytest.mark.parametrize("place", [{"B1": "喷孔"}, {"H20": "12"}, {"A2": "喷孔", "merge": "A2:A3"}])
def test_one_that_is_of_no_one_row_holds_them_all(predict, place):
    assert set(predict(save(**place)).outcomes) == {OPEN}


@pytest.mark.parametrize("cell", ["B1", "B3"])
@pytest.mark.parametrize("result", ["r.csv", "r.xlsx"])
def test_it_outlives_a_round_trip_until_it_is_settled(firedamp, example_store, cell, result):
    def run(*arguments):
        return firedamp("predict", "outburst", *arguments, "--models", example_store)

    said = run(save(**{cell: "孔内冒烟"}), "-o", result).err
    assert parse_csv(run(result).out)[1]["verdict"] == OPEN
    settled = run("a.xlsx", "--ignore", re.search(r"--ignore (\S+)", said)[1])
    assert [row["verdict"] for row in parse_csv(settled.out)] == [CLEAR] * 3


@pytest.mark.parametrize("options", [{}, {"sheet": "Sheet1"}])
def test_one_on_an_otherwise_empty_sheet(predict, options):
    book = openpyxl.load_workbook(path := save())
    book.create_sheet("Sheet2")["C5"].comment = Comment("A2 喷孔", "")
    book.save(path)
    assert predict(path, **options).outcomes == [OPEN] * 3
    assert predict(path, ignore="Sheet2", **options).outcomes == [CLEAR] * 3


@pytest.mark.parametrize(("text", "clears"), [("孔内冒烟", False), ("正常", True)])
def test_one_in_a_training_ledger_holds_the_ground_near_its_row(firedamp, text, clears):
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["埋深", "瓦斯含量"])
        for at, depth in enumerate(range(300, 801, 20), 1):
            sheet.write_row(at, 0, [depth, depth / 200 + depth % 3 / 10])
        sheet.write_comment("B8", text)
    assert firedamp("train", "gas-content", "a.xlsx", "--folds", 0, "--factors", "all").code == 0
    Path("ask.csv").write_text("埋深\n350\n450", "utf-8")
    rows = parse_csv(firedamp("predict", "gas-content", "ask.csv").out)
    assert [row["limit_status"] == "below" for row in rows] == [True, clears]
