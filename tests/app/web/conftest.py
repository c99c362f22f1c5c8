"""One server and one browser. The server has a key and a path prefix, so every test meets both."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from firedamp.cli import main
from firedamp_models.messages import phrasebook
from tests.support import ROOT, server

BROWSERS = ["chromium", "chromium-browser", "google-chrome"]
OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
KEY, PREFIX = "密钥 s3cret", "/mine"
SCREENS = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 360, "height": 640}}
CODES = {code for book in phrasebook("labels").values() for code in book if "_" in code}
SHOWN_TEXT = """() => [document.body, ...[...document.querySelectorAll(".document")]
    .map((host) => host.shadowRoot.querySelector("body"))].map((part) => part.innerText).join()"""
expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    if not (path := next(filter(None, map(shutil.which, BROWSERS)), None)):
        pytest.skip("no Chromium is on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE).new_context(
            locale="en"
        )


@pytest.fixture(scope="package")
def web_store(shared_store, tmp_path_factory):
    root = shutil.copytree(shared_store, tmp_path_factory.mktemp("web") / "store")
    holes = ROOT / "docs/examples/synthetic-holes.csv"
    with pytest.raises(SystemExit, match="0"):
        main(["train", "gas-content", str(holes), f"--models={root}", "--folds=0", "--name=holes"])
    shutil.copytree(root / "gas-content/default/v1", root / "gas-content/default/v0")
    (root / "limits.toml").write_text("[strict]\nk1 = 0.3\n")
    return root


@pytest.fixture(scope="package")
def service(browser, web_store):
    with server("--models", web_store, FIREDAMP_API_KEY=KEY, FIREDAMP_ROOT_PATH=PREFIX) as client:
        client.headers = {b"X-API-Key": KEY.encode()}
        yield client


class User:
    """What a person does with the page."""

    key = KEY

    def __init__(self, page, address, folder):
        self.page, self.address, self.folder = page, address, folder
        self.result = page.locator("#result")

    def open(self, view, model=None, *, with_key=True):
        if with_key:
            self.page.add_init_script(
                f"sessionStorage.setItem('key', '{json.dumps(KEY, ensure_ascii=False)}')"
            )
        self.page.goto(f"{self.address}#{view}")
        if model:
            self.page.select_option("#model", model)

    def assess(self, **typed):
        for name, text in typed.items():
            control = self.page.locator(f"[name={name}]")
            control.select_option(text) if text in ("yes", "no") else control.fill(str(text))
        self.page.click("#assess")

    def write(self, name, *lines):
        (self.folder / name).write_bytes("\n".join(lines).encode("gbk"))
        return self.folder / name

    def choose(self, *paths, part="file"):
        with self.page.expect_file_chooser() as chooser:
            self.page.click(f"label:has(#{part})")
        chooser.value.set_files(paths)

    def press(self, words):
        self.page.get_by_role("button", name=words).click()

    def download(self, words="Download the workbook"):
        with self.page.expect_download() as download:
            self.press(words)
        download.value.save_as(path := self.folder / download.value.suggested_filename)
        return path

    def sees(self, *texts, within=None):
        for text in texts:
            expect(self.page.locator(within) if within else self.result).to_contain_text(text)
        self.check_screen()

    def check_screen(self):
        """No code is shown, and nothing runs off the side."""
        words = set(re.findall(r"(?:--)?[A-Za-z]\w+", self.page.evaluate(SHOWN_TEXT)))
        assert not words & {*CODES, "null", "undefined", "NaN", "false", "--rename", "--ignore"}
        width = self.page.evaluate("document.documentElement.scrollWidth")
        assert width <= self.page.viewport_size["width"]


@pytest.fixture(params=SCREENS)
def user(request, browser, service, tmp_path):
    """Fails the test on a script error, a breach of the page's policy, or a request elsewhere."""
    page = browser.new_page()
    page.set_viewport_size(SCREENS[request.param])
    address, faults = f"{str(service.base_url).rstrip('/')}{PREFIX}/", []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
    yield User(page, address, tmp_path)
    page.evaluate("localStorage.clear()")
    page.close()
    assert not faults
