"""New measurements against stored versions of a model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson

from firedamp.questions.result import Report
from firedamp.questions.run import Run, Source, Tables, serve
from firedamp.results.wording import key_label, value_label
from firedamp_models.artifact.card import Notice
from firedamp_models.assessments.base import ROWS
from firedamp_models.assessments.check import (
    FEWEST_TO_HOLD,
    AlarmsChecked,
    Check,
    EstimatesChecked,
    Version,
)
from firedamp_models.assessments.estimate import Estimate
from firedamp_models.messages import FiredampError, Language, Message

MOST_VERSIONS = 10
MOST_FAULTS = 20
MOST_CHARTED = 400


@dataclass(frozen=True)
class CheckReply:
    """`unusable` rows lack a valid measurement or valid factors. `faults` names the first few."""

    versions: list[EstimatesChecked | AlarmsChecked]
    rows: int
    trained_on: int
    unusable: int
    faults: list[str]
    warnings: list[Notice]


class CheckReport(Report):
    formats = ("json", "html")
    reply = CheckReply

    def __init__(self, run: Run, source: Source) -> None:
        super().__init__(run, source)
        self._runs = _for_each_version(run)
        read = [_read(each, source, len(self._runs)) for each in self._runs]
        pairs = zip(self._runs, read, strict=True)
        versions = [Version(each.served.require_model(), t.readings[ROWS]) for each, t in pairs]
        self.check, self._faults = Check(versions, run.served.limits), _faults(read[0])
        scored, trained_on = self.check.scored, self.check.trained_on
        unusable = int((~scored & ~trained_on).sum())
        self._counts = {
            "rows": len(scored),
            "trained_on": int(trained_on.sum()),
            "unusable": unusable,
        }
        self._rows = Message(
            "check_rows", source=read[0].names, scored=int(scored.sum()), **self._counts
        )
        self.read_log = [*read[0].read_log, *self._faults, self._rows]
        self._unread = [header for each in read[0].parsed for header in each.unread_columns]
        self._conclusions = list(map(self._conclusion, self.check.versions))
        self.summary = [sentence for each in self._conclusions for sentence in each]
        self.failed = any(each.status == "drifted" for each in self.check.versions)

    def _conclusion(self, found: EstimatesChecked | AlarmsChecked) -> list[Message]:
        said = [Message(f"check_{found.status}", version=found.version, fewest=FEWEST_TO_HOLD)]
        if isinstance(found, EstimatesChecked) and found.bias and "biased" in found.reasons:
            code = "reads_low" if found.bias < 0 else "reads_high"
            said.append(Message(code, bias=abs(found.bias), unit=self.model.card.task.target.unit))
        if found.wrongly_cleared:
            said.append(Message("wrongly_cleared", rows=found.wrongly_cleared))
        if found.unscored:
            said.append(Message("danger_unscored", rows=found.unscored))
        if found.unread_factors:
            said.append(Message("factor_unread", factors=found.unread_factors))
            said += [Message("maybe_factor", columns=self._unread)] * bool(self._unread)
        return said

    def render(self, kind: str, language: Language) -> bytes:
        if kind == "json":
            faults = [fault.text(language) for fault in self._faults]
            unread = [each for each in self.summary if each.code == "maybe_factor"][:1]
            warnings = [Notice(m.code, m.text(language)) for m in (*self.warnings, *unread)]
            reply = CheckReply(
                self.check.versions, **self._counts, faults=faults, warnings=warnings
            )
            return orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY)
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
        content = {"rows": self._rows, "conclusions": self._conclusions, "notes": self._faults}
        caveats = [each.caveats for each in self._runs]
        return render(
            "check.html", language, check=self.check, charted=charted, caveats=caveats, **content
        ).encode()

    def on_terminal(self, language: Language, *, wrote_file: bool) -> list[list[Any]]:
        found = [vars(version) for version in self.check.versions]
        keys = [key for key in found[0] if not isinstance(found[0][key], list)]
        figures = ([value_label(key, each[key], language) for key in keys] for each in found)
        return [[key_label(key, language) for key in keys], *figures]


def _for_each_version(run: Run) -> list[Run]:
    """The active one, unless some are named."""
    assert run.registry and run.question.task
    if len(versions := run.options["version"]) > MOST_VERSIONS:
        raise FiredampError("too_many_versions", most=MOST_VERSIONS)
    if target := run.options.get("target"):
        rename = [*run.options["rename"], f"{target}={run.question.task.target.name}"]
        run = run._replace(options={**run.options, "rename": rename})
    registry, others = run.registry, list(dict.fromkeys(versions))[1:]
    assert registry
    return [
        run,
        *(run._replace(served=serve(run.question, registry, run.served.name, v)) for v in others),
    ]


def _read(run: Run, source: Source, versions: int) -> Tables:
    tables, target = source(run), run.served.require_model().card.task.target
    for parsed in (each for each in tables.parsed if not each.factor_columns):
        headers = parsed.ledger.layout.headers
        raise FiredampError("no_factor_columns", factors=run.served.factor_names, headers=headers)
    if target.name not in tables.readings[ROWS].values:
        raise FiredampError("nothing_measured", field=target.name)
    run.expect_work([tables.readings[ROWS]] * versions)
    return tables


def _faults(tables: Tables) -> list[Message]:
    faults = sorted(tables.readings[ROWS].faults.items())[:MOST_FAULTS]
    if tables.ledgers:  # these name their own cell
        return [fault.message for _, found in faults for fault in found]
    return [
        Message(
            "failed_row", row=row + 1, cause=[Message("at_field", **f._asdict()) for f in found]
        )
        for row, found in faults
    ]
