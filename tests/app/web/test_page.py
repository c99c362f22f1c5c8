import shutil

import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import LEAN, QUIET, server

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
pytestmark = pytest.mark.skipif(not BROWSER, reason="no Chromium is on the PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=["--disable-quic"])


@pytest.fixture(scope="module")
def address(shared_store):
    with server("--models", shared_store) as client:
        yield str(client.base_url)


@pytest.fixture
def page(browser):
    """Fails the test on a script error or on a request to another host."""
    page, faults = browser.new_page(locale="en-GB"), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
    yield page
    page.close()
    assert not faults


def assess(page, model, row):
    page.select_option("#model", str(model))
    for name, value in row.items():
        page.fill(f"#fields [name={name}]", str(value))
    page.click("#assess")
    return page.locator("#result")


def test_the_form_gives_an_estimate_and_forgets_it_on_a_change(page, address):
    page.goto(address)
    expect(page.locator("#fields")).to_contain_text("Depth (m)trained on 30")
    result = assess(page, 0, {"depth_m": 850, "roof": "mudstone"})
    for text in (
        "▲ At or above the limit",
        "90% interval",
        "Imputed, not measured",
        "Contributions",
    ):
        expect(result).to_contain_text(text)
    page.fill("[name=depth_m]", "320")
    expect(result).not_to_contain_text("limit")
    expect(assess(page, 0, LEAN)).to_contain_text("○ Below the limit")


def test_errors_and_undetermined_never_look_safe_in_either_language(page, address):
    page.goto(address)
    result = assess(page, 1, QUIET | {"gas_pressure_mpa": "0,8"})
    expect(result).to_contain_text("✕ No answerTreat this as dangerous.")
    assess(page, 1, QUIET | {"gas_content_m3_t": 7})
    expect(result).to_contain_text("? UndeterminedTreat this as dangerous.")
    expect(result.locator("ol")).to_have_text("Structural zone")
    page.click("#language")
    expect(result).to_contain_text("? 无法判定应按有危险对待。")
    expect(result).to_contain_text("未说明是否位于构造带")
    page.click("#report")
    expect(page.frame_locator("iframe").locator("h1")).to_have_text("突出危险性模型报告")


def test_a_ledger_is_shown_worst_first_as_text_and_downloads(page, address, tmp_path):
    rows = ["地点,瓦斯压力,瓦斯含量,f", "quiet,0.3,4,0.9", "bad,0.3,4,?x", "<img src=x>,2.5,9,0.3"]
    (tmp_path / "台账.csv").write_bytes("\n".join(rows).encode("gbk"))
    page.goto(address)
    page.select_option("#model", "1")
    page.set_input_files("#file", tmp_path / "台账.csv")
    expect(page.locator("#rows td:nth-child(4)")).to_have_text(["<img src=x>", "bad", "quiet"])
    expect(page.locator("#rows")).to_contain_text("Columns not read: 地点")
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(tmp_path / "result.xlsx")
    assert openpyxl.load_workbook(tmp_path / "result.xlsx").active["E4"].value == "danger"


def test_the_page_asks_for_the_key_and_marks_demos_on_a_phone(page, tmp_path):
    page.set_viewport_size({"width": 360, "height": 740})
    with server(cwd=tmp_path, FIREDAMP_API_KEY="密钥 s3cret") as client:
        page.goto(str(client.base_url))
        for key in ("wrong", "密钥 s3cret"):
            expect(page.locator("#key")).to_be_empty()
            page.fill("#key", key)
            page.press("#key", "Enter")
        expect(page.locator("#notices")).to_contain_text("Demo model")
        expect(assess(page, 1, QUIET)).to_contain_text("? Undetermined")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.goto(f"{client.base_url}/docs")
        expect(page.locator("body")).to_contain_text("/predict/outburst")
