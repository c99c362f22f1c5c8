"""The runner: it reads the tables, applies the limits and caveats, and keeps the audit log."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from firedamp import input_limits
from firedamp.questions.options import reading_options
from firedamp.questions.other_ground import hold_other_ground
from firedamp.questions.own_limits import Ledgers, RowPlaces, has_face_index, scopes_of
from firedamp.questions.question import ModelUse, Question
from firedamp.questions.recorded_events import hold_by_recorded_events
from firedamp.store.limits_by_place import LimitsByPlace
from firedamp.store.registry import ModelRegistry, Served
from firedamp.tables.read.custom_factors import with_factors_in_doubt
from firedamp.tables.read.ledger import Ledger, read_ledgers
from firedamp.tables.read.options import ReadingOptions
from firedamp.tables.read.parsed_ledger import ColumnSpec, ParsedLedger, how_to_settle
from firedamp.tables.read.parsing import parse
from firedamp.tables.read.remembered import Remembered
from firedamp_models.assessments.answer import Answer, Caveat, answer, looser_limits, model_caveats
from firedamp_models.assessments.base import ROWS, Inputs
from firedamp_models.assessments.outputs import Each
from firedamp_models.assessments.own_limits import place_limits, stricter_keys
from firedamp_models.domain.limits import Limits, Scope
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

    def under(self, limits: Limits) -> "Run":
        return self._replace(served=self.served._replace(limits=limits))

    def ask(
        self,
        tables: Mapping[str, Readings],
        caveats: Iterable[Caveat] = (),
        ledgers: Ledgers | None = None,
    ) -> Answer:
        """Each result is judged under the strictest limits that may hold where it lies."""
        caveats = [*caveats, *self._unknown_limits(tables)]
        if self.registry and (recorded := self.registry.record.recorded):
            for readings in tables.values():
                readings.aliases = recorded.aliases
        if not (found := self.limits_by_place(tables, ledgers := ledgers or {})):
            return self._answer(tables, caveats, ledgers)
        (by_place, places), asked = found, self.served.limits

        @cache
        def under(limits: Limits) -> Answer:
            if limits == asked:
                return self._answer(tables, caveats, ledgers)
            rows = with_factors_in_doubt(self.served.model, tables[ROWS], limits)
            own = [*caveats, *place_limits(limits, asked)]
            return self.under(limits)._answer({**tables, ROWS: rows}, own, ledgers)

        if self.question.rows_stand_alone and len(alike := {*places.of_rows(by_place)}) == 1:
            return under(alike.pop())
        limits_of = places.of_results(by_place, first := under(asked))
        if len(alike := {*chain(*limits_of.values())}) == 1:
            return under(alike.pop())
        for name, part in {"": first, **first.parts}.items():
            for own in dict.fromkeys(each for each in limits_of[part] if each != asked):
                results = np.array([each == own for each in limits_of[part]])
                part.defer(results, under(own).parts[name] if name else under(own))
        return first

    def _answer(
        self, tables: Mapping[str, Readings], caveats: Iterable[Caveat], ledgers: Ledgers
    ) -> Answer:
        inputs = Inputs(tables, self.served.limits, self.served.model, self.options)
        found = answer(self.question.judge, inputs, [*self.caveats, *caveats])
        if self.served.model and self.question.model_use is not ModelUse.ADVISES:
            recorded = self.registry.record.recorded if self.registry else None
            hold_other_ground(found, self.served.model, ledgers, recorded)
        if self.question.obeys_events and self.registry:
            hold_by_recorded_events(found, self.registry.record, ledgers)
        return found

    def limits_by_place(
        self, tables: Mapping[str, Readings], ledgers: Ledgers
    ) -> tuple[LimitsByPlace, RowPlaces] | None:
        """None unless the record gives some place limits. The board, which has no registry here,
        sets each place's itself."""
        question, registry = self.question, self.registry
        if not (registry and (recorded := registry.record.limits) and question.may_clear):
            return None
        model = None if question.model_use is ModelUse.ADVISES else self.served.model
        places, asked = RowPlaces(question, tables, ledgers), self.served.limits
        return LimitsByPlace(
            recorded, registry, asked, question.subject, model, places.files
        ), places

    def _unknown_limits(self, tables: Mapping[str, Readings]) -> list[Caveat]:
        """While the record cannot be read, any table may be a place's. A model says so itself."""
        question, registry = self.question, self.registry
        if (
            question.model_use is not ModelUse.ADVISES
            or not registry
            or registry.record.knows_limits
        ):
            return []
        scopes = scopes_of(question, has_index=bool(has_face_index(tables[ROWS]).any()))
        matters = any(
            stricter_keys(each, self.served.limits, *scopes) for each in registry.tables.values()
        )
        return [Caveat("place_limits_unknown", blocks=True)] * matters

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
    """A total may be of any of the rows' places, so the strictest of their limits bear on it."""
    tables = _parsed(run, ledgers)
    has_totals = run.question.judges_rows and any(e.non_data_rows for e in chain(*ledgers.values()))
    if has_totals and (found := run.limits_by_place(tables.readings, tables.ledgers)):
        by_place, places = found
        if (strictest := places.strictest(by_place)) != run.served.limits:
            return _parsed(run, ledgers, strictest)
    return tables


def _parsed(
    run: Run, ledgers: Mapping[str, Sequence[Ledger]], of_totals: Limits | None = None
) -> Tables:
    specs = {name: replace(run.spec(name), limits_of_totals=of_totals) for name in ledgers}
    parsed = {name: [parse(each, specs[name]) for each in some] for name, some in ledgers.items()}
    readings = {
        name: concatenate([each.readings for each in some]) for name, some in parsed.items()
    }
    for name, each in readings.items():
        each.aliases = run.remembered.get(name, Remembered()).same
    return Tables(readings, None, parsed)


def missing_table(question: Question, given: Iterable[str]) -> None:
    required = {name for name, spec in question.inputs.items() if not spec.is_log}
    for name in sorted(required.difference(given)):
        raise FiredampError("missing_table", name=name)
