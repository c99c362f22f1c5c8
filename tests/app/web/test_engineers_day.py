"""From an empty record to a map, by keyboard."""

import csv

from playwright.sync_api import expect

from tests.app.record.support import CLEAR, DANGER, HELD, as_csv
from tests.app.record.test_activation import HIGH
from tests.app.record.test_evidence import measured
from tests.app.web.conftest import in_both_languages
from tests.app.web.engineer import EXAMPLES, Engineer

BRIEFLY = "&folds=2&population=4&iterations=2"  # which the page has no need to offer
POINTS = (
    "煤层,区段,测点,走向位置,埋深,X1,瓦斯含量",
    "8,东一,E1,0,450,310,3.6",
    "8,东一,E2,0,510,380,4.2",
    "8,东一,E3,420,560,440,4.7",
    "8,西二,W1,900,600,950,9.1",
)
TESTS = (
    "煤层,区段,工作面,日期,循环,里程,孔数,孔深,K1,S(kg/m),备注",
    "8,一号区,801,2025-03-01,1,100,3,10,0.2,3,",
    "8,一号区,801,2025-03-02,2,105,3,10,2.1,3,",
    "8,一号区,802,2025-03-01,1,100,3,10,0.2,3,",
    "8,一号区,802,2025-03-02,2,105,3,10,0.2,3,<b>钻机检修</b>",
)


@in_both_languages
def test_an_engineer_keeps_the_record(visit, mine, language, screen):
    me = Engineer(user := visit("engineer", language, screen))
    user.open("pending", with_key=False)
    me.type("#key", user.key)
    me.page.keyboard.press("Enter")
    me.sees("pending_none")

    me.press("go_import", within="main")
    me.preview("points", user.write("points.csv", *POINTS))
    me.sees("import_pending")
    me.pick("#meaning-0-F", "gas_pressure_mpa")
    me.pick("#unit-0-F", "kPa")
    me.sees("review_remembered")
    expect(me.page.locator(".count-pending")).to_have_count(0)
    assert mine.entries("points") == []
    me.confirm(eases=True)
    assert [row["gas_pressure_mpa"] for row in mine.entries("points")] == [0.31, 0.38, 0.44, 0.95]

    me.preview("face", user.write("tests.csv", *TESTS))
    me.confirm()
    assert mine.verdicts() == {"801": DANGER, "802": HELD}
    me.press("go_pending")
    user.sees("<b>钻机检修</b>")
    me.press("open_pending")
    me.pick_radio("answer-0", "ignore")
    me.press("review_it")
    me.sees("answer_remark", within="dialog", remark="<b>钻机检修</b>")
    me.confirm()
    me.sees("pending_none")

    assert mine.face("802")["reasons"] == ["unmatched_name"]  # it may lie in the dangerous section
    me.press("go_places")
    me.press("open_pending", within="[data-name=一号区]")
    me.pick("[name=same]", "东一")
    me.review(eases=True)
    me.sees("names_none")
    assert mine.verdicts() == {"801": DANGER, "802": CLEAR}

    me.go("entries")
    [slip] = [row["id"] for row in mine.entries("face") if row["k1"] == 2.1]
    me.press("open_accepted", within=f"[data-entry='{slip}']")
    me.type("[name=k1]", "0.21")
    me.type("[name=reason]", "小数点错位")
    me.review(eases=True)
    expect(me.page.locator("#receipt")).to_be_focused()
    me.sees("status_void", within=f"[data-entry='{slip}']")
    assert mine.verdicts() == {"801": CLEAR, "802": CLEAR}
    with me.page.expect_download() as download:
        me.press("save_xlsx")
    assert download.value.suggested_filename == f"{me.say('kind_face')}.xlsx"

    me.go("drainage")
    me.sees("units_none")
    me.press("go_import_units")
    me.preview("units", EXAMPLES / "synthetic-units.csv")
    me.confirm()
    me.preview("drainage", EXAMPLES / "synthetic-residuals.csv")
    me.confirm(eases=True)
    me.press("go_drainage")
    me.sees("unit_next_sign", within="[data-unit=U1]")
    me.sees("unit_next_drain", within="[data-unit=U2]")
    me.sees("unit_sample_at", within="[data-unit=U3]", sites=f"113.3{me.say('comma')}156.7")
    me.press("form_to_sign", within="[data-unit=U2]")
    user.sees("U2", "8.3", within="#preview")
    expect(me.page.locator("#preview")).not_to_contain_text("U1")


def holes():
    with (EXAMPLES / "synthetic-holes.csv").open(encoding="utf-8-sig") as file:
        return list(csv.reader(file))[1:]


@in_both_languages
def test_an_engineer_trains_compares_activates_and_reaches_a_map(visit, mine, language, screen):
    def active():
        return mine.client.get("/models/gas-content/versions").json()["active"]

    def train():
        me.use("#start-training")
        expect(me.page.get_by_role("progressbar")).to_be_visible()
        me.sees("activate_open", within="#job")

    def activate():
        before = active()
        me.press("activate_open", within="#job")
        me.use(".confirm")
        me.sees("tick_first", within="dialog")
        assert active() == before
        for box in me.dialog.get_by_role("checkbox").all():
            me.use(box, "Space")
        me.use(".confirm")
        me.sees("go_profile", within="#versions")
        expect(me.page.locator("#job")).to_be_hidden()
        assert active() != before

    headers, *rows = holes()
    mine.send("points", [dict(zip(headers, row, strict=True)) for row in rows[:14]])
    me = Engineer(user := visit("engineer", language, screen))
    me.page.route("**/train/gas-content**", lambda r: r.continue_(url=r.request.url + BRIEFLY))
    user.open("train")
    me.sees("no_versions")
    train()
    me.sees("nothing_to_compare")
    me.sees("none_active")
    me.press("read_report", within="#job")
    user.sees(me.page.locator(".version").get_attribute("data-version"), within="#preview")
    me.page.keyboard.press("Escape")
    activate()

    me.pick("[name=source]", "both")
    headers[3] = "X1"
    me.choose(
        user.write(
            "more.csv", *(",".join(row).replace("³", "3") for row in [headers, *rows[14:24]])
        )
    )
    me.pick("#meaning-0-D", "north_m")
    expect(me.page.locator("#reading .doubtful")).to_have_count(0)
    train()
    me.sees("on_all_rows", count=24)
    me.sees("on_unseen_rows", count=10)
    activate()

    me.press("go_profile")
    user.sees(active())
    me.go("train")
    me.press("go_map")
    expect(me.page.locator("svg.map")).to_be_visible()


@in_both_languages
def test_activating_shows_the_danger_that_would_be_forgotten(
    visit, mine, firedamp, tmp_path, language, screen
):
    def versions():
        return mine.client.get("/models/gas-content/versions").json()

    for more in ([HIGH], []):
        (ledger := tmp_path / "台账.csv").write_bytes(as_csv([*measured(60, 0), *more]))
        options = ["--models", tmp_path / "mine-models", "--folds=0", "--factors=seam,depth_m"]
        assert firedamp("train", "gas-content", ledger, *options).code == 0
    later, earlier = (each["version"] for each in versions()["versions"])
    me = Engineer(user := visit("engineer", language, screen))
    user.open("train")
    for version, before, forgets in ((later, earlier, True), (earlier, later, False)):
        me.press("activate_open", within=f"[data-version='{version}']")
        expect(me.dialog.get_by_role("checkbox")).to_have_count(1 + forgets)
        me.tick("tick_activate")
        if forgets:
            user.sees("0.9 MPa", "480", within="dialog")
            me.use(".confirm")
            me.sees("tick_first", within="dialog")
            assert versions()["active"] == before
            me.tick("tick_forgotten")
        me.use(".confirm")
        expect(me.page.locator(f"[data-version='{version}'] .tag")).to_be_visible()
