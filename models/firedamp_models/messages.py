"""Everything said to a user: a stable code, worded in English or Chinese by `text/*.toml`."""

import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

Language: TypeAlias = Literal["en", "zh"]
LANGUAGES: tuple[Language, ...] = ("en", "zh")
LONGEST_QUOTE = 200


@cache
def phrasebook(path: Path) -> dict[str, dict[str, str]]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


@cache
def _phrases() -> dict[str, dict[str, str]]:
    files = (Path(__file__).parent / "text").glob("*.toml")
    return {code: phrase for file in files for code, phrase in phrasebook(file).items()}


class Message:
    def __init__(self, code: str, /, **details: object) -> None:
        self.code = code
        self.details = details

    def text(self, language: Language = "en") -> str:
        if not self.details:
            return _phrases()[self.code][language].format()
        details = {name: _worded(detail, language) for name, detail in self.details.items()}
        return _phrases()[self.code][language].format_map(details)

    def as_json(self, language: Language) -> dict[str, str]:
        return {"code": self.code, "message": self.text(language)}


def _worded(detail: object, language: Language) -> object:
    if isinstance(detail, Message):
        return detail.text(language)
    if isinstance(detail, list | tuple):
        return ", ".join(str(_worded(item, language)) for item in detail)
    if isinstance(detail, str):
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

    def text(self, language: Language = "en") -> str:
        causes = (f"{quoted(field)}: {message.text(language)}" for field, message in self.faults)
        return " ".join([self.message.text(language), *causes])

    def as_json(self, language: Language) -> dict[str, object]:
        fields = [{"field": quoted(f), "message": m.text(language)} for f, m in self.faults]
        return {"error": {"code": self.code, "message": self.text(language), "fields": fields}}

    def __str__(self) -> str:
        return self.text()
