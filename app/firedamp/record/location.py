"""Where the record is: a SQLite file, or a PostgreSQL database."""

import re
from pathlib import Path

from firedamp_models.messages import FiredampError

DEFAULT_RECORD = "record/firedamp.sqlite"
_URL = re.compile(r"([\w+]+)://(.*)", re.DOTALL)


class Location:
    def __init__(self, given: str | Path | None) -> None:
        text = str(given or DEFAULT_RECORD).removeprefix("sqlite:///")
        self.path: Path | None = None
        self.url: str | None = None
        if not (url := _URL.fullmatch(text)):
            self.path = Path(text).absolute()
        elif re.fullmatch(r"postgres(ql)?(\+\w+)?", url[1]):
            self.url = f"postgresql+psycopg://{url[2]}"
        else:
            raise FiredampError("bad_record_url")

    @property
    def may_exist(self) -> bool:
        try:
            return self.path is None or self.path.exists()
        except OSError:  # such as a folder that may not be entered, which is no empty record
            return True

    @property
    def address(self) -> str:
        """By which another process finds it. It may hold a password."""
        return self.url or str(self.path)

    def __str__(self) -> str:
        """Without a password."""
        server = (self.url or "").partition("://")[2].partition("?")[0].rpartition("@")[2]
        return str(self.path or f"postgresql://{server}")
