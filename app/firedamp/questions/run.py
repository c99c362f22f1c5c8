"""The runner: it reads the tables, applies the limits and caveats, and keeps the audit log."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from firedamp import input_limits
from firedamp.questions.options import reading_options
from firedamp.questions.question import ModelUse, Question
from firedamp.store.registry import ModelRegistry, Served
from firedamp.tables.read.ledger import Ledger, read_ledgers
from firedamp.tables.read.options import ReadingOptions
from firedamp.tables.read.parsed_ledger import ColumnSpec, ParsedLedger, how_to_settle
from firedamp.tables.read.parsing import parse
from firedamp.tables.read.remembered import Remembered
from firedamp_models.assessments.answer import Answer, Caveat, answer, looser_limits, model_caveats
from firedamp_models.assessments.base import ROWS, Inputs
from firedamp_models.assessments.outputs import Each
from firedamp_models.domain.limits import Scope
from firedamp_models.domain.readings import Readings, concatenate
from firedamp_models.domain.roles import Role, role_of
from firedamp_models.inference.cost import seconds_for
from firedamp_models.messages import FiredampError, Language, Message
from firedamp_models.work import SUPERVISOR

File: TypeAlias = tuple[bytes, str]  # its content and its name
Lines: TypeAlias = Callable[[], Sequence[bytes | None]]  # each result as JSON; None if it failed


@dataclass
class Tables:
    """What was sent, as it was read."""

    readings: dict[str, Readings]
    ids: Each | None = None
    ledgers: dict[str, list[ParsedLedger]] = field(default_factory=dict)  # unless it was JSON

    @property
    def parsed(self) -> list[ParsedLedger]:
        return [each for table in self.ledgers.values() for each in table]

    @property
    def read_log(self) -> list[Message]:
        said = (message for each in self.parsed for message in each.read_log)
        return [*said, *how_to_settle(self.parsed)]

    @property
    def caveats(self) -> list[Caveat]:
        sheets = [name for each in self.parsed for name in each.ledger.source.tables_set_aside]
        return [Caveat("sheets_set_aside", fields=list(dict.fromkeys(sheets)))] if sheets else []

    @property
    def names(self) -> list[str]:
        return [each.ledger.source.name for each in self.parsed] or ["JSON"]


Source: TypeAlias = Callable[["Run"], Tables]


class Run(NamedTuple):
    question: Question
    served: Served
    language: Language = "en"
    options: Mapping[str, Any] = {}
    registry: ModelRegistry | None = None
    # Told of every verdict before it is given out, with the ids of its request and its rows.
    recorder: Callable[["Run", Answer, Any, Any, Lines], None] | None = None
    remembered: Mapping[str, Remembered] = {}  # by table

    @property
    def explained(self) -> bool:
        return bool(self.options.get("explain"))

    @property
    def caveats(self) -> list[Caveat]:
        """What holds for every result, whatever its rows."""
        question, (model, limits, *_) = self.question, self.served
        found = [] if question.model_use is ModelUse.ADVISES else model_caveats(model)
        if self.served.is_fallback:
            found.append(Caveat("fallback_model"))
        if limits.looser and question.may_clear:
            found += looser_limits(limits, Scope.REGIONAL)
        return found

    def spec(self, table: str) -> ColumnSpec:
        question, spec = self.question, self.question.inputs[table]
        by = (role_of(name) or name for name in self.options.get("by", ()))
        return replace(
            spec,
            names=tuple(dict.fromkeys([*spec.names, *by])),
            comes_back=table == ROWS and (not question.judges_rows or question.judge.is_by_row),
            model=self.served.model if spec.has_factors else None,
            limits=self.served.limits if question.judges_rows and question.may_clear else None,
        )

    def reading_options(self, table: str) -> ReadingOptions:
        remembered = self.remembered.get(table, Remembered())
        return replace(reading_options(self.options), remembered=remembered)

    def ask(self, tables: Mapping[str, Readings], caveats: Iterable[Caveat] = ()) -> Answer:
        inputs = Inputs(tables, self.served.limits, self.served.model, self.options)
        return answer(self.question.judge, inputs, [*self.caveats, *caveats])

    def record(self, result: Answer, request_ids: Any, ids: Any, lines: Lines) -> None:
        if self.recorder and self.question.may_clear:
            self.recorder(self, result, request_ids, ids, lines)

    def require_columns(self, readings: Readings, headers: Sequence[str] = ()) -> None:
        judge, model = self.question.judge, self.served.model
        if (fields := judge.sufficient_fields(model)) is not None:
            if not readings.values.keys().isdisjoint(fields):
                return
            error = judge.missing_input(model)
            if error.code == "no_factors" and headers:
                error = FiredampError("no_factor_columns", **error.message.details, headers=headers)
            raise error

    def expect_work(self, parts: Iterable[Readings]) -> float:
        """About how many seconds the answer takes. Past the limits it is refused, unstarted."""
        if not (model := self.served.model):
            return 0.0
        names, rows, holed, gaps = model.predictor.factors.names, 0, 0, 0
        for readings in parts:
            missing = ~np.array([readings.stated(name) for name in names])
            rows, gaps = rows + readings.rows, gaps + int(np.count_nonzero(missing))
            holed += int(np.count_nonzero(np.logical_or.reduce(missing)))
        seconds = seconds_for(model.predictor, rows, holed, gaps, self.explained)
        input_limits.check_work(rows, seconds, rows * len(names) * (4 if self.explained else 1))
        SUPERVISOR.get().expect(seconds)
        return seconds


def serve(question: Question, registry: ModelRegistry, name: str, version: Any = None) -> Served:
    """The model and the limits that answer under a name. `version` may list several."""
    task, version = question.task, next(iter(version), None) if type(version) is list else version
    if task is None or question.model_use is ModelUse.ADVISES:
        return registry.get(task if registry.is_trained(task, name) else None, name)
    served = registry.version(task, name, version)
    if question.model_use is ModelUse.REQUIRED:
        served.require_model()
    return served


def from_files(files: Mapping[str, Sequence[File]], most_rows: int) -> Source:
    """The options apply to every file that has the column they name."""

    def read(run: Run) -> Tables:
        specs = {table: run.spec(table) for table in run.question.inputs}
        tables = [table for table in specs for _ in files.get(table, ())]
        options = replace(reading_options(run.options), at_face=Role.HOLE in specs[ROWS].names)
        logs = [at for at, table in enumerate(tables) if specs[table].is_log]
        sent = [file for table in specs for file in files.get(table, ())]
        remembered = [run.reading_options(table).remembered for table in tables]
        ledgers = read_ledgers(sent, options, run.served.factor_names, logs, remembered)
        input_limits.check_rows(sum(ledger.rows for ledger in ledgers), most_rows)
        pairs = [(tables[ledger.source.file], ledger) for ledger in ledgers]
        return from_ledgers(run, {name: [each for t, each in pairs if t == name] for name in specs})

    return read


def from_ledgers(run: Run, ledgers: Mapping[str, Sequence[Ledger]]) -> Tables:
    parsed = {
        name: [parse(each, run.spec(name)) for each in some] for name, some in ledgers.items()
    }
    readings = {
        name: concatenate([each.readings for each in some]) for name, some in parsed.items()
    }
    return Tables(readings, None, parsed)


def missing_table(question: Question, given: Iterable[str]) -> None:
    required = {name for name, spec in question.inputs.items() if not spec.is_log}
    for name in sorted(required.difference(given)):
        raise FiredampError("missing_table", name=name)
