"""What a workbook records of how its figures came about."""

from collections.abc import Iterable
from datetime import UTC, datetime

from firedamp_models.artifact.model import Model
from firedamp_models.artifact.plain_data import to_plain
from firedamp_models.domain.limits import Limits
from firedamp_models.messages import Language, Message

RECORDED = ("name", "version", "method", "demo", "no_skill", "trained_at", "data_digest")


def record(
    task: str,
    model: Model | None,
    limits: Limits,
    notes: Iterable[tuple[str, Message]],
    language: Language,
) -> list[tuple[str, object]]:
    card = to_plain(model.card) if model else {}
    texts = [
        (key, note.text(language)) for key, note in (*notes, ("notice", Message("disclaimer")))
    ]
    return [
        ("task", str(task)),
        *((key, card[key]) for key in RECORDED if key in card),
        ("answered_at", datetime.now(UTC).isoformat(timespec="seconds")),
        *(limits.values if task == "face" else limits.regional).items(),
        *dict.fromkeys(texts),
    ]
