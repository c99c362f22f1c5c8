"""Times are stored in UTC, and shown in the mine's zone."""

import re
from datetime import UTC, datetime

from firedamp.local_time import now, zone
from firedamp_models.messages import FiredampError

__all__ = ["asked", "now", "shown", "stored", "zone"]


def stored(time: datetime) -> str:
    """Of one length, so that these texts sort by time."""
    return time.astimezone(UTC).isoformat(timespec="microseconds")


def shown(text: str) -> str:
    return datetime.fromisoformat(text).astimezone(zone()).isoformat(timespec="microseconds")


def asked(text: str) -> str:
    """A time with no zone is in the mine's. In an address, a plus sign arrives as a space."""
    try:
        time = datetime.fromisoformat(re.sub(r"(:[\d.]+) (\d\d(:?\d\d)?)$", r"\1+\2", text))
        return stored(time if time.tzinfo else time.replace(tzinfo=zone()))
    except (ValueError, OverflowError, OSError) as error:
        raise FiredampError("bad_time", text=text) from error
