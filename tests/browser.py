"""The browser that shows the page and prints the forms."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

# The headless shell draws no windows, tabs or address bar, which saves a quarter of the work.
BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def chromium():
    if not (path := next(filter(None, map(shutil.which, BROWSERS)), None)):
        pytest.skip("no Chromium is on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*OFFLINE, "--disable-gpu"])
