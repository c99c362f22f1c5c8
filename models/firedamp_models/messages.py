"""Everything said to a user: a stable code, worded in English or Chinese by the files in `text`."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

# The plain forms are for documents and the web page. They hold no field code and no option.
Language: TypeAlias = Literal["en", "zh", "en-x-plain", "zh-x-plain"]
LANGUAGES: tuple[Language, ...] = ("en", "zh")
LONGEST_QUOTE = 200
_ROW = re.compile(r"\brow[ _](\d+)")


@cache
def phrasebook(folder: str) -> dict[str, Any]:
    files = sorted((Path(__file__).parent / "text" / folder).glob("*.toml"))
    books = (tomllib.loads(file.read_text(encoding="utf-8")) for file in files)
    return {code: phrase for book in books for code, phrase in book.items()}


def is_chinese(language: Language) -> bool:
    return language.startswith("zh")


def in_plain_words(language: Language) -> Language:
    return "zh-x-plain" if is_chinese(language) else "en-x-plain"


def label(kind: str, code: str, language: Language) -> str:
    """What a field, a column or a verdict is called. A user's own name stays as it is."""
    known = phrasebook("labels")[kind].get(code)
    return known[language[:2]] if known else code


def row_label(name: str, language: Language) -> str:
    """A row is named once, in English, as "row 12" or "B-17 (row 12)"."""
    if is_chinese(language):
        return _ROW.sub(r"第 \1 行", name)
    return _ROW.sub(r"row \1", name)


@cache
def _template(book: str, code: str, language: Language) -> str:
    phrase = phrasebook(book)[code]
    return phrase.get(language) or phrase[language[:2]]


class Message:
    book = "messages"

    def __init__(self, code: str, /, **details: object) -> None:
        self.code = code
        self.details = details

    def text(self, language: Language = "en") -> str:
        template = _template(self.book, self.code, language)
        if not self.details:
            return template.format() if "{" in template else template
        return template.format_map({k: _worded(v, language) for k, v in self.details.items()})

    def as_json(self, language: Language) -> dict[str, str]:
        return {"code": self.code, "message": self.text(language)}


class Sentences(Message):
    """Several messages, one after another."""

    def __init__(self, parts: Iterable[Message], separator: str | None = None) -> None:
        super().__init__("sentences")
        self.parts, self._separator = list(parts), separator

    def text(self, language: Language = "en") -> str:
        separator = self._separator or ("" if is_chinese(language) else " ")
        return separator.join(part.text(language) for part in self.parts)


class Verbatim(Message):
    """Text that must not be shortened, such as an option to copy."""

    def __init__(self, text: str) -> None:
        super().__init__("verbatim")
        self._text = "".join(c if c.isprintable() else " " for c in text)

    def text(self, language: Language = "en") -> str:
        return self._text


def _worded(detail: object, language: Language) -> object:
    if isinstance(detail, Message):
        return detail.text(language)
    if isinstance(detail, list | tuple):
        comma = "、" if language == "zh-x-plain" else ", "
        return comma.join(str(_worded(item, language)) for item in detail)
    if isinstance(detail, str):
        if language not in LANGUAGES:
            detail = row_label(label("field", detail, language), language)
        return quoted(detail)
    return detail


def quoted(text: str) -> str:
    """A user's text made fit to repeat: short, on one line and free of terminal controls."""
    short = text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…"
    return short if short.isprintable() else "".join(c if c.isprintable() else " " for c in short)


class Fault(NamedTuple):
    """What is wrong with one field."""

    field: str
    message: Message


class FiredampError(ValueError):
    """A refusal whose cause the user can understand and mend."""

    def __init__(self, code: str, faults: Iterable[Fault] = (), /, **details: object) -> None:
        super().__init__(code)
        self.code = code
        self.message = Message(code, **details)
        self.faults = list(faults)

    def within(self, file: str) -> "FiredampError":
        """The same refusal, naming which of several files it is about."""
        error = FiredampError(self.code, self.faults)
        error.message = Message("in_file", file=file, cause=self.message)
        return error

    def text(self, language: Language = "en") -> str:
        causes = (f"{_worded(field, language)}: {m.text(language)}" for field, m in self.faults)
        return " ".join([self.message.text(language), *causes])

    def as_json(self, language: Language) -> dict[str, object]:
        fields = [{"field": quoted(f), "message": m.text(language)} for f, m in self.faults]
        return {"error": {"code": self.code, "message": self.text(language), "fields": fields}}

    def __str__(self) -> str:
        return self.text()
