"""The report of a training or a comparison."""

from collections.abc import Sequence

from threadpoolctl import threadpool_limits

from firedamp.documents.rendering import render
from firedamp_models.artifact.card import Provenance
from firedamp_models.artifact.model import Model
from firedamp_models.assessments.profile import LimitsAt, Profile, axis_of
from firedamp_models.messages import LANGUAGES, FiredampError, Language, Message
from firedamp_training.evaluation.validation import Evaluation
from firedamp_training.report import report_content


def render_reports(
    evaluation: Evaluation,
    subject: Model | Provenance,
    notes: Sequence[Message],
    limits_at: LimitsAt | None = None,
) -> dict[Language, str]:
    """A comparison has no model to describe, only what it was run on."""
    card = subject.card if isinstance(subject, Model) else subject
    content = report_content(evaluation, card, notes)
    said = {"no_skill", *(doubt.code for doubt in content["doubts"])}
    caveats = subject.caveats if isinstance(subject, Model) else []
    content |= {"profile": None, "caveats": [Message(c) for c in caveats if c not in said]}
    if isinstance(subject, Model) and axis_of(subject):
        try:
            with threadpool_limits(1):  # at this size more BLAS threads only spin
                content["profile"] = Profile.by_place(
                    subject, evaluation.table.limits, {}, limits_at
                )
        except FiredampError as error:
            content["notes"].append(error.message)
    return {language: render("training.html", language, **content) for language in LANGUAGES}
