import openpyxl
import pytest
from playwright.sync_api import expect

from tests.support import wait_until

ROWS = [
    "一号井台账,,,",
    "地点,瓦斯压力,瓦斯含量,f",
    "quiet,0.3,4.123456789012345,0.9",
    "bad,0.3,4,?x",
    "<img src=x>,2.5,9,0.3",
    "wet,5.2(含水压),4,0.9",
]
DROP = """([names, text]) => {
    const dataTransfer = new DataTransfer();
    for (const name of names) dataTransfer.items.add(new File([text], name));
    if (names.length === 0) dataTransfer.setData("text/plain", text);
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def places(user):
    return user.page.locator(".rows tbody .lead > div > :nth-child(2)")


def cells(path, header):
    columns = openpyxl.load_workbook(path).active.iter_cols(values_only=True)
    return next(list(column[1:]) for column in columns if column[0] == header)


def test_rows_come_worst_first_as_text_and_every_failed_one_is_counted(user):
    user.open("ledger", "outburst/default")
    user.choose(user.write("台账.csv", *ROWS))
    expect(places(user)).to_have_text(["wet", "<img src=x>", "bad", "quiet"])
    user.sees("▲ Danger 2", "✕ Has an error 2", "its limit 2.5 ≥ 0.74", "4.1235 < 6", "version v1")
    expect(user.result).not_to_contain_text("4.12345")
    user.page.click(".filters [name=failed]")
    expect(places(user)).to_have_text(["wet", "bad"])
    user.page.click(".filters [name=no_danger_indicated]")
    expect(places(user)).to_have_text(["quiet"])
    user.page.locator(".rows").evaluate("(box) => { box.scrollIntoView(); box.scrollLeft = 9999 }")
    expect(user.page.locator(".rows tbody .lead")).to_be_in_viewport(ratio=0.95)
    user.page.click("#language")
    user.sees("瓦斯压力达到临界值", "第 6 行 B 列", "数据有误 2")


def test_a_download_is_of_what_is_shown_and_is_named_for_its_model(user):
    user.open("ledger", "outburst/default")
    user.choose(user.write("台账.csv", *ROWS))
    user.sees("Rows: 4")
    user.write("台账.csv", "地点,瓦斯压力", "mended,0.1")
    saved = user.download()
    assert saved.name == "台账-Outburst-default.xlsx"
    assert cells(saved, "verdict") == ["no_danger_indicated", "undetermined", "danger", "danger"]
    assert cells(saved, "source_row") == [3, 4, 5, 6]
    user.choose(user.write("台账.csv", "地点,埋深,瓦斯压力", "mended,400,0.1"))
    expect(places(user)).to_have_text(["mended"])
    user.page.select_option("#model", "gas-content/default")
    user.sees("Estimated gas content")
    assert user.download().name == "台账-Gas content-default.xlsx"


def test_a_download_is_withheld_when_the_limits_have_changed(user, service, web_store):
    user.open("face", "strict")
    user.choose(user.write("face.csv", "K1,S(kg/m),孔数,孔深,首次预测", "0.25,2,3,10,是"))
    user.sees("○ No danger indicated 1")
    limits, downloads = web_store / "limits.toml", []
    user.page.on("download", lambda download: downloads.append(download))

    def set_limit(k1):
        before = service.get("/setup").text
        limits.write_text(f"[strict]\nk1 = {k1}\n")
        wait_until(lambda: service.get("/setup").text != before)

    set_limit(0.2)
    try:
        user.press("Download the workbook")
        user.sees("▲ Danger 1", "0.25 ≥ 0.2")
        user.sees("no download of them was saved", within="#changed")
        assert not downloads
    finally:
        set_limit(0.3)


def test_sheets_columns_and_units_are_chosen_from_lists(user):
    book = openpyxl.Workbook()
    book.active.append(["埋深"]), book.active.append([400])
    for row in (["X1", "瓦斯含量", "f", "孔隙率", "备注"], [300, 4, 0.9, 0.05, "喷孔"]):
        (book["二"] if "二" in book else book.create_sheet("二")).append(row)
    book.save(user.folder / "two.xlsx")
    user.open("ledger", "outburst/default")
    user.choose(user.folder / "two.xlsx")
    user.sees("Several sheets hold data")
    user.page.select_option("#sheet-0", "二")
    user.sees("looks like a fraction", "Unit not stated", within="#reading")
    user.page.select_option("#unit-0-D", label="fraction of 1")
    user.sees("Not read, and may state danger: 喷孔", within="#reading")
    user.page.focus("#meaning-0-A")
    user.page.select_option("#meaning-0-A", label="Gas pressure")
    user.sees("“300” is impossible")
    expect(user.page.locator("#meaning-0-A")).to_be_focused()
    user.page.select_option("#unit-0-A", "kPa")
    user.sees("0.3 < 0.74", "? Undetermined 1")
    user.page.select_option("#meaning-0-E", label="Ignore: it does not matter")
    user.sees("○ No danger indicated 1")
    assert cells(user.download(), "verdict") == ["no_danger_indicated"]
    user.choose(user.write("next.csv", "X1,瓦斯含量", "300,4"))  # no choice is carried over
    user.sees("Columns not read: X1.")
    user.choose(user.write("noted.csv", "瓦斯压力,瓦斯含量,f", "0.3,4,0.9", "注：打钻时喷孔,,"))
    user.sees("Something was not understood")
    user.page.get_by_label("This note does not matter").check()
    user.sees("○ No danger indicated 1")


def test_nothing_that_is_dropped_is_lost_in_silence(user):
    user.open("location", "outburst/default")
    user.page.evaluate(DROP, [["a.csv", "b.csv"], "gas pressure\n2\n"])
    user.sees("a.csv", "▲ Danger 1")
    user.sees("Not read: b.csv.", within=".picker")
    user.page.evaluate(DROP, [[], "some words"])
    assert cells(user.download(), "verdict") == ["danger"]
    user.press("Remove a.csv")
    expect(user.result).to_be_empty()


def test_every_row_of_a_long_ledger_is_reached_a_page_at_a_time(user):
    count = 100_000 if user.page.viewport_size["width"] > 1000 else 1000
    rows = (f"p{at},{0.2 + (at == 777)},3" for at in range(count))
    user.open("ledger", "outburst/strict")
    user.choose(user.write("long.csv", "地点,瓦斯压力,瓦斯含量", *rows))
    user.sees(f"1 to 100 of {count:,}")
    expect(places(user)).to_have_count(100)
    expect(places(user).first).to_have_text("p777")
    user.page.fill("#page", "99999")
    user.page.press("#page", "Enter")
    expect(places(user).last).to_have_text(f"p{count - 1}")
    user.page.fill("#find", "P0")
    expect(places(user)).to_have_text(["p0"])


@pytest.mark.parametrize("user", ["phone"], indirect=True)
def test_a_tripped_rule_is_danger_under_an_estimate_and_no_fill_is_claimed(user):
    user.open("ledger", "gas-content/default")
    user.choose(user.write("p.csv", "地点,埋深,瓦斯压力", "风井（1）,,6.4", "石门(2),,0.3"))
    user.sees("▲ Danger 1", "? Uncertain 1", "6.4 ≥ 0.74", "so nothing was filled in")
    for typed, found in (("(１)", "风井（1）"), ("（2）", "石门(2)")):
        user.page.fill("#find", typed)
        expect(places(user)).to_have_text([found])
    user.page.fill("#find", "")
    user.page.click(".filters [name=danger]")
    expect(places(user)).to_have_text(["风井（1）"])
    user.press("Ask Outburst · default instead")
    user.sees("▲ Danger 1", "? Undetermined 1")
    user.choose(user.write("tests.csv", "工作面,K1,S(kg/m)", "1121,0.6,2", "1121,0.2,2"))
    user.press("Open it in Face")
    user.sees("2 readings: 1 at or over a limit, 1 under the limits", "Take a local measure")
