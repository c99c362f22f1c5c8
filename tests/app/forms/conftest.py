from pathlib import Path

import pytest

from tests.app.forms.paper import pages_of
from tests.app.record.conftest import empty_store, one_app, serving  # noqa: F401
from tests.browser import chromium


@pytest.fixture(autouse=True)
def in_china(isolated, monkeypatch):
    monkeypatch.setenv("FIREDAMP_TIMEZONE", "Asia/Shanghai")


@pytest.fixture
def mine(serving, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setenv("FIREDAMP_RECORD", place := str(tmp_path / "mine.sqlite"))
    return serving(place)


@pytest.fixture
def written(firedamp):
    """Runs a command, and gives the document that it wrote."""

    def written(*arguments):
        Path("form.html").unlink(missing_ok=True)
        run = firedamp(*arguments, "-o", "form.html")
        assert run.code in (0, 1), run.err
        return Path("form.html").read_text("utf-8")

    return written


@pytest.fixture(scope="module")
def on_paper():
    """Prints a document, as a browser does by default."""
    with chromium() as browser:
        tab = browser.new_page()

        def on_paper(html):
            tab.set_content(html)
            return pages_of(tab.pdf(prefer_css_page_size=True))

        yield on_paper
