import json
import re

import pytest
from playwright.sync_api import expect

from firedamp.store.versions import Store
from tests.support import GAS, ROOT, gas_frame, trained, wait_until

EXAMPLES = ROOT / "docs/examples"


def test_a_section_is_judged_from_several_ledgers_and_a_log(user):
    user.open("section", "strict")
    user.choose(EXAMPLES / "synthetic-points.csv")
    user.sees("○ No danger indicated", "This holds down to a depth of", "Section 东一")
    user.choose(user.write("more.csv", "煤层,区段,埋深,瓦斯压力", "8,北三,600,0.9"))
    user.sees("Seam 8 · Section 北三", "Gas pressure: 0.9 MPa", "Gas pressure 0.74 MPa or more")
    user.choose(user.write("log.csv", "煤层,区段,埋深", "13-1,东一,500"), part="events")
    user.sees("The log has an outburst in this section")
    expect(user.page.locator(".safe")).to_have_count(0)
    user.page.get_by_label("煤层", exact=True).check()
    user.sees("Sections: 2")
    assert user.download().name == "synthetic-points-Section-strict.xlsx"
    user.page.click("#language")
    user.sees("共 2 个区段", "瓦斯压力达到临界值")


def test_a_face_is_held_to_the_mines_limits_and_has_a_form_to_sign(user):
    user.open("face")
    user.choose(
        user.write(
            "face.csv",
            "工作面,日期,K1,S(kg/m),孔数,孔深,首次预测",
            "1121,2026-03-02,0.35,2,3,10,是",
        )
    )
    user.sees("○ No danger indicated 1", "0.35 < 0.5", "1121 · 2026-03-02")
    user.sees("1 readings: 0 at or over", "Next step: Advance", "8 m may be driven")
    user.page.select_option("#model", "strict")
    user.sees("K1 at or over its limit 0.35 ≥ 0.3", "limits named “strict”")
    user.page.click("#to-location")
    user.page.select_option("#model", "gas-content/holes")  # which must not loosen the limits
    user.page.click("#to-face")
    expect(user.page.locator("#model")).to_have_value("strict")
    user.press("Form to sign")
    user.sees("Danger", "Chief engineer", within="#preview")
    expect(user.result).to_be_hidden()
    user.page.keyboard.press("Escape")
    expect(user.page.get_by_role("button", name="Form to sign")).to_be_focused()


def test_a_profile_and_a_map_are_drawn_and_saved(user):
    user.open("profile")
    user.sees("Gas content against depth", "version v1", "Limit 8 m³/t")
    assert user.download().name == "Profile-Gas content-default.xlsx"
    user.page.click("#to-map")
    user.sees("trained with eastings and northings")
    user.page.select_option("#model", "gas-content/holes")
    user.page.select_option("[name=structural_zone]", "yes")
    expect(user.page.locator("svg.map")).to_be_visible()
    assert json.loads(user.download("GeoJSON").read_bytes())["limit"]["value"] == 6
    entry = user.page.locator(".legend li", has_text="Limit: 6 m³/t")
    assert entry.evaluate("(item) => parseFloat(getComputedStyle(item).fontSize)") >= 13
    user.sees("ZK01")
    user.page.click("#language")
    user.sees("瓦斯含量等值线图", "建议钻孔")
    expect(user.page.locator("[name=structural_zone]")).to_have_value("yes")


def test_a_check_says_that_a_model_has_drifted(user):
    frame = gas_frame(30, seed=5)
    frame["gas_content_m3_t"] += 4
    user.open("check")
    user.choose(user.write("new.csv", "埋深,煤厚,roof,X", frame.to_csv(index=False, header=False)))
    user.sees("no column is read as: Gas content")
    user.page.select_option("#meaning-0-D", label="Gas content")
    user.sees("Version v1 does not hold", "reads low", "Model “default”")
    user.page.get_by_label("v0").check()
    user.sees("Version v0 does not hold", "Version v1 does not hold")


def test_a_report_prints_whole_and_without_buttons(user):
    user.open("report")
    user.sees("Gas content", "Conclusion")
    expect(user.page).to_have_title("Report · Gas content · default · Firedamp")
    user.page.emulate_media(media="print")
    expect(user.page.locator("button:visible, select:visible, nav:visible")).to_have_count(0)
    assert len(re.findall(rb"/Type /Page\b", user.page.pdf())) > 1


def test_the_seams_on_offer_are_those_of_the_chosen_mine(mine, visit):
    frame = gas_frame(36).drop(columns="roof")
    frame["mine"], frame["seam"] = ["甲矿", "甲矿", "乙矿"] * 12, ["8", "11", "13"] * 12
    Store(mine.store).history(GAS, "default").add(trained(GAS, frame)[0], {}, force=True)
    wait_until(lambda: "甲矿" in mine.client.get("setup").text)
    user = visit("engineer")
    user.open("profile")
    user.page.select_option("[name=seam]", "13")
    user.page.select_option("[name=mine]", "甲矿")
    expect(user.page.locator("[name=seam] option")).to_have_text(["All", "8", "11"])
    user.sees("Gas content against depth")
    user.page.click("#to-location")
    user.page.fill("input[name=mine]", "乙矿")
    expect(user.page.locator(".field:has([name=seam]) option")).to_have_text(["13"])


@pytest.mark.parametrize("user", ["phone"], indirect=True)
def test_one_face_among_several_has_its_own_form(user):
    user.open("face")
    user.choose(EXAMPLES / "synthetic-face.csv")
    user.sees("Faces: 3", "Next step: Take regional measures", "4.06 m may be driven")
    card = user.page.locator(".places article", has_text="1121")
    card.get_by_role("button", name="Its own form").click()
    user.sees("1121", within="#preview")
    expect(user.page.locator("#preview")).not_to_contain_text("1122")


def test_a_map_a_profile_and_a_check_show_the_services_warnings(mine, visit, firedamp, tmp_path):
    lines = (EXAMPLES / "synthetic-holes.csv").read_text("utf-8").splitlines()
    holes = tmp_path / "holes.csv"
    holes.write_text("\n".join([*lines, "ZK99,合成示例 synthetic,,,330,>10"]), "utf-8")
    assert firedamp("train", "gas-content", holes, "--models", mine.store, "--folds=0").code == 0
    (mine.store / "limits.toml").write_text('[default]\ngas_content_m3_t = 9\nsource = "approval"')
    wait_until(lambda: "looser_limits" in mine.client.get("profile/gas-content").text)

    def warnings(path):
        reply = mine.client.get(path, headers={"Accept-Language": "en-x-plain"}).json()
        return {each["code"]: each["message"] for each in reply["warnings"]}

    user, of_map = visit("engineer"), warnings("map/gas-content?grid=40")
    assert {"unlocated_rows", "looser_limits"} <= of_map.keys()
    user.open("map")
    user.sees(*of_map.values())
    user.page.click("#to-profile")
    user.sees(*warnings("profile/gas-content").values(), "ZK99")
    user.page.click("#to-check")
    user.choose(user.write("new.csv", "埋深,瓦斯含量,备注", "400,5,", "深,12,"))
    user.sees(of_map["looser_limits"], "Dangerous rows could not be scored")
