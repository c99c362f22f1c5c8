from dataclasses import replace

from playwright.sync_api import expect

from firedamp.store.versions import Store
from tests.support import GAS, LEAN, QUIET, gas_frame, trained, wait_until


def test_numbers_are_read_as_cells_are_and_errors_stand_at_their_field(user):
    user.open("location")
    depth = user.page.locator(".field:has([name=depth_m])")
    for typed, read in (("450,5", "450.5 m"), ("450 m", "450 m"), ("451米", "451 m")):
        user.assess(depth_m=typed)
        expect(depth).to_contain_text(f"read as {read}")
    user.sees("90% interval", "Model “default”, version v1.", "Filled in, not measured")
    user.assess(depth_m="deep")
    expect(depth).to_contain_text("“deep” is not a plain number.")
    expect(depth.locator("input")).to_be_focused()
    user.sees("✕ No answer Treat this as dangerous.", "Mend the marked values: Depth.")


def test_inputs_outlast_a_change_of_model_a_reload_and_going_back(user):
    user.open("location")
    user.assess(**LEAN)
    user.sees("○ Below the limit", "under the limit of 6 m³/t")
    user.page.fill("[name=gas_content_m3_t]", "4.5")
    user.sees("press Assess")  # an answer does not outlive its values
    user.page.select_option("#model", "outburst/default")
    user.page.reload()
    expect(user.page.locator("#model")).to_have_value("outburst/default")
    user.page.click("#to-face")
    user.page.go_back()
    expect(user.page.locator("[name=gas_content_m3_t]")).to_have_value("4.5")
    user.page.select_option("#model", "gas-content/default")
    expect(user.page.locator("[name=roof]")).to_have_value("sandstone")


def test_a_verdict_comes_into_view_with_its_reason_and_the_limit_that_applied(user):
    user.open("location", "outburst/default")
    user.assess(**QUIET | {"gas_content_m3_t": 6.5, "structural_zone": "yes"})
    reason = "Trips at: Gas content in a structural zone 6 m³/t or more"
    user.sees("▲ Danger", "Gas content: 6.5 m³/t", reason, within=".banner")
    expect(user.page.locator(".banner")).to_be_in_viewport(ratio=1)
    expect(user.result).not_to_contain_text("8 m³/t")
    user.sees("Firmness coefficient 0.5 or less")
    user.assess(gas_content_m3_t="7.99996", structural_zone="no")
    user.sees("Gas content: 7.99996 m³/t", "Gas content 8 m³/t or more")
    user.assess(gas_content_m3_t=4)
    user.sees("○ No danger indicated", "no rule trips", within=".banner")


def test_an_estimate_says_what_decided_it_in_either_language(user):
    user.open("location")
    user.assess(**LEAN, gas_content_m3_t=9)
    user.sees("▲ At or over the limit", "Gas content: 9 m³/t", within=".banner")
    user.assess(depth_m=400, gas_content_m3_t="")
    user.sees("? Uncertain", "not stated whether this is one", "or 6 m³/t in a structural zone")
    user.page.click("#language")
    user.sees("? 不确定 应按有危险对待。", "未说明此处是否位于构造带", "构造带内为 6 m³/t")


def test_an_open_form_follows_a_retraining(user, service, web_store, gas_model):
    name = f"moving{user.page.viewport_size['width']}"
    history = Store(web_store).history(GAS, name)

    def serve(model, version):
        history.add(replace(model, card=replace(model.card, version=version)), {}, force=True)
        query = {"model": name}
        wait_until(lambda: version in service.get("/models/gas-content", params=query).text)

    serve(gas_model, "before")
    user.open("location", f"gas-content/{name}")
    user.assess(**LEAN)
    user.sees("version before")
    serve(trained(GAS, gas_frame(20).drop(columns="roof"))[0], "retrained")
    user.assess()
    user.sees("version retrained")
    user.sees("have changed", within="#changed")
    expect(user.page.locator("[name=roof]")).to_have_count(0)
    expect(user.page.locator("[name=depth_m]")).to_have_value("320.0")


def test_a_location_can_be_assessed_by_keyboard_alone(user):
    user.open("location", "gas-content/default")
    user.page.focus("#model")
    for key in ("Tab", *"880", "Enter"):
        user.page.keyboard.press(key)
    user.sees("is at or over the limit of 8 m³/t")
