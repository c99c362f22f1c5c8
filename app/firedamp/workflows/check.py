"""New measurements against stored versions of a model."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from firedamp.store.registry import ModelRegistry, Served
from firedamp.tables.read.ledger import Ledger
from firedamp.tables.read.parsed_ledger import ColumnSpec, ParsedLedger
from firedamp.tables.read.parsing import parse
from firedamp.workflows.question import Question
from firedamp_models.artifact.model import Model
from firedamp_models.assessments import ASSESSMENTS
from firedamp_models.assessments.check import (
    FEWEST_TO_HOLD,
    AlarmsChecked,
    Check,
    EstimatesChecked,
    Trial,
)
from firedamp_models.assessments.estimate import Estimate
from firedamp_models.domain.fields import ZONE, Task
from firedamp_models.messages import FiredampError, Language, Message
from firedamp_models.work import SUPERVISOR

MOST_VERSIONS = 10
MOST_FAULTS = 20
MOST_CHARTED = 400


@dataclass(frozen=True)
class CheckReply:
    """`unusable` rows lack a sound measurement or sound factors. `faults` names the first few."""

    versions: list[EstimatesChecked | AlarmsChecked]
    rows: int
    trained_on: int
    unusable: int
    faults: list[str]


@dataclass
class CheckReport:
    check: Check
    source: str = "JSON"
    faults: list[Message] = field(default_factory=list)
    read_log: list[Message] = field(default_factory=list)  # how the file was read

    @property
    def counts(self) -> dict[str, int]:
        scored, trained_on = self.check.scored, self.check.trained_on
        unusable = int((~scored & ~trained_on).sum())
        return {"rows": len(scored), "trained_on": int(trained_on.sum()), "unusable": unusable}

    @property
    def rows(self) -> Message:
        scored = int(self.check.scored.sum())
        return Message("check_rows", source=self.source, scored=scored, **self.counts)

    @property
    def conclusions(self) -> list[list[Message]]:
        unit, conclusions = self.check.trials[0].model.card.task.target.unit, []
        for each in self.check.versions:
            said = [Message(f"check_{each.status}", version=each.version, fewest=FEWEST_TO_HOLD)]
            if isinstance(each, EstimatesChecked) and each.bias and "biased" in each.reasons:
                code = "reads_low" if each.bias < 0 else "reads_high"
                said.append(Message(code, bias=abs(each.bias), unit=unit))
            conclusions.append(said)
        return conclusions

    def reply(self, language: Language) -> CheckReply:
        faults = [fault.text(language) for fault in self.faults[:MOST_FAULTS]]
        return CheckReply(self.check.versions, **self.counts, faults=faults)

    def page(self, language: Language) -> bytes:
        from firedamp.documents.rendering import render

        rows = np.flatnonzero(self.check.scored)
        rows = rows[:: 1 + len(rows) // MOST_CHARTED]
        charted = [
            np.transpose([self.check.measured, each.estimate, each.lower, each.upper])[
                rows
            ].tolist()
            for each in self.check.answers
            if isinstance(each, Estimate)
        ]
        content = {"rows": self.rows, "conclusions": self.conclusions, "charted": charted}
        notes = self.faults[:MOST_FAULTS]
        return render("check.html", language, check=self.check, notes=notes, **content).encode()


def load_versions(
    registry: ModelRegistry, task: Task, name: str, versions: Sequence[str]
) -> list[Served]:
    """The active one, unless some are named."""
    if len(versions) > MOST_VERSIONS:
        raise FiredampError("too_many_versions", most=MOST_VERSIONS)
    wanted: list[str | None] = [*dict.fromkeys(versions)] or [None]
    return [registry.version(task, name, version) for version in wanted]


def check_ledger(ledger: Ledger, versions: Sequence[Served]) -> CheckReport:
    models = [served.require_model() for served in versions]
    read = [_read(ledger.expecting(model.predictor.factors.names), model) for model in models]
    trials = [Trial(model, each.readings) for model, each in zip(models, read, strict=True)]
    parsed = read[0]
    faults = [fault.message for row in parsed.readings.faults.values() for fault in row]
    return CheckReport(_check(trials, versions[0]), ledger.source.name, faults, parsed.read_log)


def check_rows(trials: Sequence[Trial], served: Served) -> CheckReport:
    target, readings = trials[0].model.card.task.target, trials[0].readings
    if target.name not in readings.values:
        raise FiredampError("nothing_measured", field=target.name)
    faults = [
        Message(
            "failed_row", row=row + 1, cause=[Message("at_field", **f._asdict()) for f in found]
        )
        for row, found in sorted(readings.faults.items())[:MOST_FAULTS]
    ]
    return CheckReport(_check(trials, served), faults=faults)


def _check(trials: Sequence[Trial], served: Served) -> Check:
    for model, readings in trials:
        question = Question(ASSESSMENTS[model.card.task], Served(model))
        SUPERVISOR.get().expect(question.check_work([readings] * len(trials)))
    return Check(trials, served.limits)


def _read(ledger: Ledger, model: Model) -> ParsedLedger:
    target = model.card.task.target
    parsed = parse(ledger, ColumnSpec((target, ZONE), model=model))
    if not parsed.factor_columns:
        factors, headers = model.predictor.factors.names, ledger.layout.headers
        raise FiredampError("no_factor_columns", factors=factors, headers=headers)
    if target.name not in parsed.readings.values:
        raise FiredampError("nothing_measured", field=target.name)
    return parsed
