"""What an import prints settles its entry, and a comment goes by its words."""

import io

import pytest
import xlsxwriter

from tests.app.record.support import CLEAR, HELD, as_csv, cleared, prediction


def workbook(rows, **comments):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["工作面", "日期", "循环", "里程", "孔号", "孔深", "K1", "S(kg/m)"])
        for at, row in enumerate(rows, 1):
            sheet.write_row(at, 0, list(row.values()))
        for cell, text in comments.items():
            sheet.write_comment(cell, text)
    return content.getvalue()


def upload(mine, rows, status, query=None, **comments):
    return mine.upload("face", workbook(rows, **comments), status, "a.xlsx", **query or {})


@pytest.mark.parametrize(
    ("cell", "said"),
    [("G6", "已复核"), ("G6", "[G6] 已复核"), ("G1", "已复核"), ("G1", "row_8"), ("G1", None)],
)
def test_a_settled_comment_is_harmless_on_any_cell_and_no_other_is(mine, cell, said):
    if said:
        (entry,) = upload(mine, cleared(), 202, **{cell: "已复核"})["pending"]
        mine.amend(entry["id"], "settle", 422, ignore=["复核", "row_9"])
        mine.amend(entry["id"], "settle", ignore=[said])
    else:
        upload(mine, cleared(), 201, {"ignore": "已复核"}, **{cell: "已复核"})
    upload(mine, prediction(3), 201, G3="已复核", H3="已复核", A1="已复核")
    assert mine.face()["verdict"] == CLEAR
    upload(mine, prediction(4), 202, G3="已复核", H3="喷孔")
    assert mine.face()["verdict"] == HELD


def test_a_bare_yes_is_not_remembered_for_another_cell(mine):
    upload(mine, cleared(), 201, {"ignore": "是"}, G6="是")
    upload(mine, prediction(3), 202, H3="是")


def test_a_column_goes_by_the_letter_that_it_had_in_its_file(mine):
    head, *rows = as_csv(cleared()).decode().splitlines()
    lines = [f"X,X,{head}", f",7,{rows[0]}", *(f",,{row}" for row in rows[1:])]
    (entry,) = mine.upload("face", "\n".join(lines).encode(), 202)["pending"]
    mine.amend(entry["id"], "settle", ignore=["column_B"])
    assert mine.verdicts() == {"1121": CLEAR}
