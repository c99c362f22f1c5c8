"""No action may turn a verdict green unasked. Each danger stands beside a safe twin."""

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.support import LEAN, wait_until

pytestmark = pytest.mark.parametrize("user", ["desktop"], indirect=True)

HEADER = "煤层,区段,走向位置(m),埋深,瓦斯压力,瓦斯含量"
DANGER, OPEN, CLEAR = "▲ Danger", "? Undetermined", "○ No danger indicated"
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def covered(section, more="", seam="13-1"):
    """Points that clear their section."""
    positions = ("0,400", "0,450", "300,480")
    return [f"{seam},{section},{position},0.3,4{more}" for position in positions]


def verdicts(user, **expected):
    for section, verdict in expected.items():
        card = user.page.locator(".places article", has=user.page.locator("h3", has_text=section))
        expect(card.locator(".verdict strong")).to_have_text(verdict)


def test_a_files_choices_outlast_other_files_and_apply_to_it_alone(user):
    user.open("section")
    rows = [*covered("东一", ",0.9"), *covered("西二", ",0.1")]
    user.choose(user.write("a.csv", f"{HEADER},序号", *rows))
    user.page.select_option("#meaning-0-G", "k1")
    verdicts(user, 东一=DANGER, 西二=CLEAR)
    user.choose(user.write("b.csv", f"{HEADER},序号", *covered("西二", ",7")))
    expect(user.result).to_contain_text("Points: 6")
    verdicts(user, 东一=DANGER, 西二=CLEAR)
    user.press("Remove b.csv")
    expect(user.result).not_to_contain_text("Points: 6")
    verdicts(user, 东一=DANGER, 西二=CLEAR)


def test_a_remark_or_a_sheet_is_settled_only_in_its_own_file(user):
    def workbook(name, section):
        book = openpyxl.Workbook()
        for row in (f"{HEADER},备注", *covered(section, ",见附页")):
            book.active.append(row.split(","))
        book.create_sheet("说明").append(["打钻时声音异常"])
        book.save(user.folder / name)
        return user.folder / name

    user.open("section")
    user.choose(workbook("a.xlsx", "东一"))
    user.sees("G2 (备注): 见附页")
    user.page.get_by_label("under 备注 in 3 rows from row 2: 见附页").check()
    expect(user.result).not_to_contain_text("见附页")
    verdicts(user, 东一=OPEN)
    user.page.get_by_label("I have read the sheet “说明”").check()
    verdicts(user, 东一=CLEAR)
    user.choose(workbook("b.xlsx", "西二"))
    verdicts(user, 西二=OPEN)
    user.sees("见附页")


def test_a_second_file_of_one_name_is_read_beside_the_first(user):
    user.open("section")
    user.choose(user.write("台账.csv", HEADER, "13-1,东一,0,500,0.9,4", *covered("西二")))
    verdicts(user, 东一=DANGER, 西二=CLEAR)
    user.choose(second := user.write("台账.csv", HEADER, *covered("东一")))
    user.sees("Both are read, the new one as 台账 (2).csv", within=".picker:has(#file)")
    expect(user.result).to_contain_text("Points: 4")
    verdicts(user, 东一=DANGER, 西二=CLEAR)
    user.choose(second)
    user.sees("is here already", within=".picker:has(#file)")
    user.press("Remove 台账.csv")
    verdicts(user, 东一=CLEAR)


def test_a_second_ledger_of_tests_does_not_replace_a_faces_history(user):
    header = "工作面,日期,K1,S(kg/m),孔数,孔深,首次预测,喷孔"
    user.open("face")
    user.choose(user.write("三月.csv", header, "1121,2026-03-02,0.2,2,3,10,是,是"))
    verdicts(user, **{"1121": DANGER})
    april = (f"{face},2026-04-02,0.2,2,3,10,是,否" for face in (1121, 2242))
    user.choose(user.write("四月.csv", header, *april))
    user.sees("Faces: 2")
    verdicts(user, **{"1121": DANGER})
    user.sees("Take regional measures", "0 m may be driven", "三月.csv row 2", within=".faces")


def test_a_log_is_never_read_as_points_unasked_nor_replaced(user):
    log = "煤层,区段,埋深\n13-1,东一,600"
    user.open("section")
    user.choose(user.write("a.csv", HEADER, *covered("东一"), *covered("西二")))
    verdicts(user, 东一=CLEAR, 西二=CLEAR)
    user.page.evaluate(DROP, ["log.csv", log])
    user.sees("log.csv was dropped outside the boxes")
    expect(user.page.locator(".safe")).to_have_count(0)
    user.press("It is a log of outbursts")
    verdicts(user, 东一=DANGER, 西二=CLEAR)
    user.choose(user.write("empty.csv", "煤层,区段,埋深"), part="events")
    user.sees("empty.csv", within=".picker:has(#events)")
    verdicts(user, 东一=DANGER, 西二=CLEAR)
    user.press("Remove log.csv")
    user.choose(user.write("log.csv", log))  # in the box for points
    user.sees("If it is a log of outbursts")
    expect(user.page.locator(".safe")).to_have_count(0)
    user.press("It is a log of outbursts")
    verdicts(user, 东一=DANGER, 西二=CLEAR)
    user.sees("The event at log.csv row 2 makes it dangerous: 13-1 东一, 600 m.")


def test_names_are_settled_by_a_button_and_asked_again_for_a_new_file(user):
    user.open("section")
    user.choose(user.write("a.csv", HEADER, *covered("东一")))
    user.choose(user.write("log.csv", "煤层,埋深", "C13,300"), part="events")
    verdicts(user, 东一=OPEN)
    user.press("It is “C13”")
    verdicts(user, 东一=DANGER)
    user.press("Undo my choice")
    user.press("“13-1” goes by no other name here")
    verdicts(user, 东一=CLEAR)
    user.choose(user.write("older.csv", "煤层,埋深", "十三槽,300"), part="events")
    verdicts(user, 东一=OPEN)
    user.sees("“十三槽”", within="#names")


def test_each_view_keeps_its_own_limits_even_when_they_are_withdrawn(user, service, web_store):
    def set_limits(text):
        before = service.get("/setup").text
        (web_store / "limits.toml").write_text(text)
        wait_until(lambda: service.get("/setup").text != before)

    usual = (web_store / "limits.toml").read_text()
    set_limits(f"{usual}[own]\nk1 = 0.3\n")
    try:
        user.open("section", "own")
        rows = [*covered("东一", ",0.35"), *covered("西二", ",0.1")]
        user.choose(user.write("a.csv", f"{HEADER},K1", *rows))
        verdicts(user, 东一=DANGER, 西二=CLEAR)
        for view, choice in (
            ("ledger", "outburst/strict"),
            ("face", "default"),
            ("location", "gas-content/holes"),
        ):
            user.page.click(f"#to-{view}")
            user.page.wait_for_selector(f"#view > .{view}")
            user.page.select_option("#model", choice)
        user.page.click("#to-ledger")
        expect(user.page.locator("#model")).to_have_value("outburst/strict")
        user.page.click("#to-section")
        verdicts(user, 东一=DANGER, 西二=CLEAR)
    finally:
        set_limits(usual)
    user.page.evaluate("dispatchEvent(new Event('focus'))")
    user.sees("no longer on the server", within="#view")
    user.page.select_option("#model", "default")
    verdicts(user, 东一=CLEAR, 西二=CLEAR)


def test_a_typed_danger_outlasts_a_change_of_model(user):
    user.open("location", "gas-content/default")
    user.assess(**LEAN)
    user.sees("○ Below the limit", within=".banner")
    user.page.select_option("#model", "outburst/default")
    user.assess(gas_pressure_mpa=2.5)
    user.page.select_option("#model", "gas-content/default")
    user.sees("90% interval")
    user.sees(DANGER, "Gas pressure: 2.5 MPa", within=".banner")
    user.assess(gas_pressure_mpa=0.25)
    user.sees("○ Below the limit", within=".banner")


def test_a_file_takes_its_choices_to_the_view_that_suits_it(user):
    user.open("ledger", "gas-content/default")
    user.choose(
        user.write(
            "a.csv", f"{HEADER},序号", *covered("东一", ",1"), *covered("西二", ",0", seam="8")
        )
    )
    user.page.select_option("#meaning-0-G", "precursor")
    user.sees("▲ Danger 3")
    user.press("Open it in Section")
    verdicts(user, 东一=DANGER, 西二=CLEAR)
