"""Options for one of several files: `file_2:X1=gas_pressure_mpa` is for the second alone."""

import re
from collections.abc import Iterable, Mapping

from firedamp_models.messages import FiredampError

_PREFIXED = re.compile(r"file_(\d{1,6}):(.+)", re.DOTALL)


def file_of(text: str) -> int | None:
    """Counted from 0. None if the option is for every file."""
    return int(found[1]) - 1 if (found := _PREFIXED.fullmatch(text)) else None


def for_one(texts: Iterable[str], at: int) -> list[str]:
    """Those that are for this file alone, without their prefix."""
    return [text.partition(":")[2] for text in texts if file_of(text) == at]


def for_all(texts: Iterable[str]) -> list[str]:
    return [text for text in texts if file_of(text) is None]


def applying(pairs: Mapping[str, str], at: int) -> dict[str, str]:
    """A file's own come last, and so prevail."""
    own = {key.partition(":")[2]: value for key, value in pairs.items() if file_of(key) == at}
    return {key: pairs[key] for key in for_all(pairs)} | own


def sheets_in(option: str | None) -> list[str]:
    """Several files' sheets are joined by a slash, which no sheet's name can hold."""
    if not option:
        return []
    return [option] if file_of(option) is None else option.split("/")


def check_files_exist(texts: Iterable[str], count: int) -> None:
    for text in texts:
        if (at := file_of(text)) is not None and not 0 <= at < count:
            raise FiredampError("no_such_file", option=text, count=count)
