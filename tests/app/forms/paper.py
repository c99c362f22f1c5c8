"""Reading a document, as text or as printed pages."""

import html
import re
import shutil
import subprocess
import unicodedata
from itertools import groupby
from typing import NamedTuple

import pypdfium2
import pytest

from firedamp.documents.rendering import Phrase
from tests.support import ROOT, SHARED

EXAMPLES, LEDGERS = ROOT / "docs/examples", SHARED / "ledgers"
FACES, POINTS = EXAMPLES / "synthetic-face.csv", EXAMPLES / "synthetic-points.csv"
DRAINAGE = (EXAMPLES / "synthetic-residuals.csv", "--units", EXAMPLES / "synthetic-units.csv")
MM = 72 / 25.4
MARGIN, HEADING, TITLE_SIZE = 16 * MM, 45 * MM, 16
needs_chinese_font = pytest.mark.skipif(
    not (shutil.which("fc-list") and subprocess.check_output(["fc-list", ":lang=zh"])),
    reason="no Chinese font is installed",
)


def text_of(document):
    shown = re.sub(r"<(style|title)>.*?</\1>|<[^>]*>", " ", document, flags=re.DOTALL)
    return " ".join(html.unescape(shown).split())


def forms_in(document):
    return [text_of(each) for each in document.split("<article>")[1:]]


def squeezed(text):
    """A PDF keeps no spaces, and may hold a character as the radical that looks like it."""
    return "".join(unicodedata.normalize("NFKC", text).split()).translate(_RADICALS)


_RADICALS = str.maketrans("⻄⻓⻔⻚⻛⻅⻋⻩", "西长门页风见车黄")


class Page(NamedTuple):
    size: tuple[float, float]
    box: tuple[float, float, float]  # left, right and top of all but the footer
    heading: str
    body: str  # with the heading
    footer: str
    title_size: float


def pages_of(pdf):
    pages = []
    for page in pypdfium2.PdfDocument(pdf):
        (width, height), text = page.get_size(), page.get_textpage()
        boxes = [text.get_rect(at) for at in range(text.count_rects())]
        boxes = [box for box in boxes if box[3] > MARGIN]
        lefts, _, rights, tops = zip(*boxes, strict=True)
        first = text.get_textobj(text.get_index(MARGIN + 2 * MM, max(tops) - 2 * MM, MM, MM))
        parts = [(height - HEADING, height), (MARGIN, height), (0, MARGIN - MM)]
        heading, body, footer = (squeezed(text.get_text_bounded(0, a, width, b)) for a, b in parts)
        size = first.get_font_size() * first.get_matrix().a
        box = min(lefts), max(rights), max(tops)
        pages.append(Page((width, height), box, heading, body, footer, size))
    return pages


def check_pages(pages, language, title, places):
    """Every page is headed and numbered within its margins, and each place's form is signed once,
    under something that it is about. Gives each form's pages."""

    def said(code, **details):
        return squeezed(Phrase(code, **details).text(language))

    for number, page in enumerate(pages, 1):
        (width, height), (left, right, top) = page.size, page.box
        assert (round(width / MM), round(height / MM)) == (210, 297)
        assert left > MARGIN - MM and right < width - MARGIN + MM and top < height - MARGIN + MM
        assert page.title_size == pytest.approx(TITLE_SIZE, 0.01), "it was shrunk to fit"
        assert squeezed(title) in page.heading
        assert re.search(r"\d{4}-\d\d-\d{4}:\d\d\+08:00", page.heading)
        assert page.footer == said("page_of", page=number, pages=len(pages))

    def place_of(page):
        return next((place for place in places if squeezed(place) in page.heading), page.heading)

    forms = [(place, list(own)) for place, own in groupby(pages, place_of)]
    assert [place for place, _ in forms] == list(places)
    signatures = "".join(map(said, ("prepared_by", "checked_by", "chief_engineer", "signed_on")))
    for _, own in forms:
        [signed] = [page for page in own if signatures in page.body]
        above = signed.body.partition(signatures)[0].partition("+08:00")[2]
        assert len(re.findall(r"\d", above)) > 3, "the signatures stand alone"
    return [own for _, own in forms]
