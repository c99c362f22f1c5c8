from string import Formatter

import pytest

from firedamp_models.messages import Message, phrasebook
from tests.support import ROOT

BOOKS = [*ROOT.glob("models/*/text/*.toml"), *ROOT.glob("training/*/report/text.toml")]


@pytest.mark.parametrize("book", BOOKS, ids=lambda book: book.name)
def test_both_languages_give_the_same_details(book):
    for code, phrase in phrasebook(book).items():
        english, chinese = (
            {name for _, name, *_ in Formatter().parse(phrase[language]) if name}
            for language in ("en", "zh")
        )
        assert english == chinese, code


def test_a_users_text_stays_one_short_inert_line():
    text = Message("not_number", cell="{cell}\n\x1b[2J" + "x" * 10_000).text()
    assert text.isprintable()
    assert "{cell}" in text
    assert len(text) < 300
