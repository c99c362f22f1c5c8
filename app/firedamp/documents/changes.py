"""What has changed since a stored report was written, said at its head when it is served."""

from html import escape

from firedamp_models.artifact.model import Model
from firedamp_models.domain.limits import LIMITS, Limits
from firedamp_models.messages import Language, Message, in_plain_words


def with_changes(
    report: bytes, model: Model, limits: Limits, of_places: Limits, language: Language
) -> bytes:
    """`of_places` are the strictest that any of its ground has."""
    changes = _changes(model, limits) + [Message("report_place_limits")] * (of_places != limits)
    texts = (change.text(in_plain_words(language)) for change in changes)
    alerts = "".join(f'\n<p class="alert">{escape(text)}</p>' for text in texts)
    heading = b"</header>" if b"</header>" in report else b"</h1>"  # as 0.2.0 stored it
    return report.replace(heading, heading + alerts.encode(), 1)


def _changes(model: Model, limits: Limits) -> list[Message]:
    card = model.card
    # An older card gives only the limit at which its clearances were scored.
    then = card.limits_at_training or (
        {card.task.target.name: card.clearing.limit} if card.clearing else {}
    )
    changed = [
        Message("limit_was", name=key, then=value, now=getattr(limits, key), unit=LIMITS[key].unit)
        for key, value in then.items()
        if value != getattr(limits, key)
    ]
    found = [Message("limits_changed", limits=changed)] if changed else []
    if model.lacks_measurements or any(
        each.reach_a_limit(limits).any() for each in model.other_measurements
    ):
        found.append(Message("danger_measured_elsewhere"))
    return found + [Message("model_drifted")] * model.drifted
