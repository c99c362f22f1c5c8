import tomllib
from string import Formatter

import pytest

from firedamp_models.messages import Message, phrasebook
from tests.support import ROOT


def details(text):
    return {name for _, name, *_ in Formatter().parse(text) if name}


@pytest.mark.parametrize("book", ["messages", "documents"])
def test_both_languages_give_the_same_details(book):
    for code, phrase in phrasebook(book).items():
        assert details(phrase["en"]) == details(phrase["zh"]), code
        assert all(details(text) <= details(phrase["en"]) for text in phrase.values()), code


def test_no_code_is_worded_twice():
    for folder in (ROOT / "models/firedamp_models/text").iterdir():
        codes = [
            code for file in folder.iterdir() for code in tomllib.loads(file.read_text("utf-8"))
        ]
        assert len(codes) == len(set(codes)), folder.name


def test_plain_words_name_a_field_by_its_label():
    message = Message("missing_measurement", fields=["gas_pressure_mpa", "煤层"])
    assert "瓦斯压力、煤层" in message.text("zh-x-plain")
    assert "gas_pressure_mpa, 煤层" in message.text("zh")


def test_a_users_text_stays_one_short_inert_line():
    text = Message("not_number", cell="{cell}\n\x1b[2J" + "x" * 10_000).text()
    assert text.isprintable()
    assert "{cell}" in text
    assert len(text) < 300
