"""What a workbook records of how its figures came about."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from firedamp.questions.run import Run
from firedamp_models.artifact.plain_data import to_plain
from firedamp_models.assessments.answer import Answer
from firedamp_models.assessments.modelled import Modelled
from firedamp_models.assessments.own_limits import stricter_keys
from firedamp_models.domain.face_rules import FACE_INDEX_NAMES
from firedamp_models.domain.limits import Limits, Scope
from firedamp_models.domain.readings import Readings
from firedamp_models.domain.roles import Role
from firedamp_models.messages import Language, Message

RECORDED = ("name", "version", "method", "demo", "no_skill", "trained_at", "data_digest")


def provenance(
    run: Run,
    readings: Readings | None,
    notes: Iterable[tuple[str, Message]],
    language: Language,
    of_places: Iterable[Limits] = (),
) -> list[tuple[str, object]]:
    """`of_places` are the stricter limits that some of the results were held to."""
    question, model = run.question, run.served.model
    card, scopes = to_plain(model.card) if model else {}, [Scope.REGIONAL]
    if readings and not FACE_INDEX_NAMES.isdisjoint(readings.values):
        scopes.append(Scope.FACE)
    if any(Role.HOLE in spec.names for spec in question.inputs.values()):
        scopes.append(Scope.LAYOUT)
    texts = [
        (key, note.text(language)) for key, note in (*notes, ("notice", Message("disclaimer")))
    ]
    return [
        ("task", str(question.subject)),
        *((key, card[key]) for key in RECORDED if key in card),
        ("answered_at", datetime.now(UTC).isoformat(timespec="seconds")),
        *run.served.limits.within(*scopes).items(),
        *dict.fromkeys(
            ("place_limits", f"{key} = {getattr(own, key):g}")
            for own in of_places
            for key in stricter_keys(own, run.served.limits)
        ),
        *dict.fromkeys(texts),
    ]


def notes_of(answer: Answer, read_log: Iterable[Message]) -> Iterator[tuple[str, Message]]:
    """Which rules gave the results, how the file was read, and what each code means."""
    assessment = answer.assessment
    yield from (
        ("rules", finding.source) for _, own in answer.shares for finding in own.assessment.findings
    )
    yield from (("reading", message) for message in (*answer.summary, *read_log, *assessment.notes))
    yield from ((message.code, message) for message in answer.legend)
    if isinstance(assessment, Modelled):
        yield "imputed", Message("imputed_legend")
