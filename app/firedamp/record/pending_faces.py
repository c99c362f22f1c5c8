"""A pending row holds its face through a column that the rules cannot read, so they call it unread.

Where every cell was read, the board says that an entry is pending instead.
"""

from collections.abc import Iterable
from typing import Any

from firedamp.record.kinds import FACES
from firedamp.record.rows import Doubt, Entry, Why, doubts_as_text
from firedamp_models.assessments.doubts import UNREAD
from firedamp_models.messages import Language, Message

PENDING_HERE = "pending_here"
_NOT_UNDERSTOOD = [Doubt(why).text for why in (Why.UNREAD, Why.UNREAD_SHEET, Why.BAD_VALUE)]


def with_unread_cells(pending: Iterable[Entry]) -> set[int]:
    """The names' ids. It goes by the doubts' text, which is all that an export keeps."""
    said = (
        (each.names_id, doubts_as_text(each.doubts)) for each in pending if each.kind == FACES.name
    )
    return {names_id for names_id, text in said if any(why in text for why in _NOT_UNDERSTOOD)}


def reasons_when_pending(reasons: Iterable[str]) -> list[str]:
    renamed = (PENDING_HERE if code in (UNREAD, "history_unread") else code for code in reasons)
    return list(dict.fromkeys(renamed))


def called_pending(face: dict[str, Any], language: Language) -> dict[str, Any]:
    if not face["unread_cells"]:
        return face
    message = Message(PENDING_HERE).as_json(language)
    return face | {
        "reasons": reasons_when_pending(face["reasons"]),
        "warnings": [message if each["code"] == UNREAD else each for each in face["warnings"]],
        "unread_cells": None,
    }
