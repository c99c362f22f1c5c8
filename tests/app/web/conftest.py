"""One browser, and servers that have a key and a path prefix, so every test meets both."""

import json
import os
import re
import shutil
import socket
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from threading import Thread

import httpx
import pytest
import uvicorn
from playwright.sync_api import expect

from firedamp.api import create_app
from firedamp.cli import main
from firedamp.record.keys import KeyRole, digest_of
from firedamp.record.location import Location
from firedamp.record.record import Record
from firedamp.settings import Settings
from firedamp_models.messages import phrasebook
from tests.app.record.support import Mine
from tests.browser import chromium
from tests.support import ROOT, renew_service, server, wait_until

KEY, PREFIX = "密钥 s3cret", "/mine"
ENGINEERS_KEY = "fd_of_the_terminal"
SCREENS = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 360, "height": 640}}
CODES = {code for book in phrasebook("labels").values() for code in book if "_" in code}
SHOWN_TEXT = """() => [document.body, ...[...document.querySelectorAll(".document")]
    .map((host) => host.shadowRoot.querySelector("body"))].map((part) => part.innerText).join()"""
TABS_AWAY = """(target) => {
  const from = document.activeElement;
  const controls = document.querySelectorAll("a, button, input, select, summary, [tabindex]");
  const stops = [...controls].filter(
    (each) => each === from || (each.checkVisibility() && each.tabIndex >= 0
      && !each.matches(":disabled, [type=radio]:not(:checked)")));
  return from === document.body ? 1 : stops.indexOf(target) - stops.indexOf(from);
}"""
expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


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

    def __init__(self, page, address, folder, key=KEY, language="en"):
        self.page, self.address, self.folder = page, address, folder
        self.key, self.language = key, language
        self.result = page.locator("#result")

    def open(self, view, model=None, *, with_key=True):
        if with_key and self.key:
            stored = json.dumps(self.key, ensure_ascii=False)
            self.page.add_init_script(
                f"sessionStorage.getItem('key') ?? sessionStorage.setItem('key', '{stored}')"
            )
        self.page.goto(f"{self.address}#{view}")
        if model:
            self.page.select_option("#model", model)

    def say(self, text, /, **details):
        """One of the page's texts, in this user's language."""
        return phrasebook("page")[text][self.language].format(**details)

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

    def types(self, text, key=None):
        if text:
            self.page.keyboard.insert_text(text)
        if key:
            self.page.keyboard.press(key)

    def tabs_to(self, target, key=None):
        """By Tab or Shift+Tab alone, as far as the page's order of controls says."""
        expect(target).to_be_visible()
        for _ in range(5):
            if not (presses := target.evaluate(TABS_AWAY)):
                break
            for _ in range(abs(presses)):
                self.page.keyboard.press("Tab" if presses > 0 else "Shift+Tab")
        expect(target).to_be_focused(timeout=1000)
        self.types("", key)

    def looks(self, name):
        """With SCREENSHOTS set to a folder, the page is saved there for a person to look at."""
        if folder := os.environ.get("SCREENSHOTS"):
            width = self.page.viewport_size["width"]
            self.page.screenshot(
                path=f"{folder}/{name}-{self.language}-{width}.png", full_page=True
            )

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


@contextmanager
def watched(page, address):
    """Fails the test on a script error, a breach of the page's policy, or a request elsewhere."""
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
    yield page
    assert not faults


@pytest.fixture(params=SCREENS)
def user(request, devices, service, tmp_path):
    address = f"{str(service.base_url).rstrip('/')}{PREFIX}/"
    with devices("en", address) as device, watched(device.new_page(), address) as page:
        page.set_viewport_size(SCREENS[request.param])
        yield User(page, address, tmp_path)


@pytest.fixture(scope="package")
def live_app(browser):
    """An app and its address. It is served from a thread, so that a test can change its record."""
    app = create_app(Settings(root_path=PREFIX))
    served = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = Thread(target=served.run, args=([listener],), daemon=True)
        thread.start()
        wait_until(lambda: served.started)
        yield app, f"http://127.0.0.1:{listener.getsockname()[1]}{PREFIX}/"
        served.should_exit = True
        thread.join(10)


class LiveMine(Mine):
    """A served mine, which a test can also use over HTTP with an engineer's key."""

    def __init__(self, client, settings):
        super().__init__(client)
        self.settings, self.store = settings, settings.models

    @contextmanager
    def _changing(self):
        record = Record(Location(self.settings.record))
        with record.changing("test") as change:
            yield change
        record.close()

    def add_key(self, name, role):
        with self._changing() as change:
            return change.add_key(name, KeyRole(role))

    def remove_key(self, name):
        with self._changing() as change:
            change.remove_key(name)


@pytest.fixture
def mine(live_app, tmp_path):
    """An empty record and an empty store. As in the README, only the record needs a key."""
    app, address = live_app
    (store := tmp_path / "mine-models").mkdir()
    settings = Settings(
        models=store,
        record=tmp_path / "mine.sqlite",
        terminal_key_digest=digest_of(ENGINEERS_KEY.encode()),
    )
    service = renew_service(app, settings)
    headers = {"X-API-Key": ENGINEERS_KEY}
    with httpx.Client(base_url=address, headers=headers, trust_env=False, timeout=60) as client:
        yield LiveMine(client, settings)
    if service.record._record:
        service.record._record.close()


@pytest.fixture(scope="package")
def devices(browser):
    """Lends a browser context. Each keeps a blank tab, as a new window costs about a second."""
    idle = defaultdict(list)

    @contextmanager
    def lent(language, address):
        if not idle[language]:
            idle[language].append(browser.new_context(locale=language))
            idle[language][0].new_page()
        yield (device := idle[language].pop())
        blank, *tabs = device.pages
        if "native code" not in blank.evaluate("String(setTimeout)"):
            device.close()  # a fake clock cannot be taken out again
            return
        for tab in tabs:
            tab.close()
        device.set_offline(False)
        wiped = {"origin": address.removesuffix(f"{PREFIX}/"), "storageTypes": "local_storage"}
        device.new_cdp_session(blank).send("Storage.clearDataForOrigin", wiped)
        idle[language].append(device)

    return lent


@pytest.fixture
def visit(devices, mine, tmp_path):
    """`visit("technician", "zh", "phone")` is a user of `mine`, on a device of their own.

    Their key is named after its role. With no role they have none.
    """
    address, keys = str(mine.client.base_url), {None: None}
    with ExitStack() as stack:

        def visit(role, language="en", screen="desktop"):
            if role not in keys:
                keys[role] = mine.add_key(role, role)
            device = stack.enter_context(devices(language, address))
            page = stack.enter_context(watched(device.new_page(), address))
            page.set_viewport_size(SCREENS[screen])
            return User(page, address, tmp_path, keys[role], language)

        yield visit


# Each language at one width, which meets both of each in half the time.
in_both_languages = pytest.mark.parametrize(
    ("language", "screen"), [("en", "desktop"), ("zh", "phone")]
)
