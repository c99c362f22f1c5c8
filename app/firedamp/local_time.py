"""The mine's own time."""

import os
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from firedamp_models.messages import FiredampError


def zone() -> tzinfo | None:
    """None is the system's own."""
    name = os.environ.get("FIREDAMP_TIMEZONE")
    try:
        return ZoneInfo(name) if name else None
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise FiredampError("bad_setting", name="TIMEZONE") from error


def now() -> datetime:
    return datetime.now(UTC).astimezone(zone())


def printed(time: str | None = None) -> str:
    """An ISO time, or the present, as 2026-03-04 08:00 +08:00."""
    local = datetime.fromisoformat(time).astimezone(zone()) if time else now()
    text = local.isoformat(" ", "minutes")
    return f"{text[:16]} {text[16:]}"
