"""Rows through a question, and its answer in every format."""

from functools import cached_property
from typing import Any

import orjson

from firedamp import input_limits
from firedamp.questions.ledger_table import ledger_table
from firedamp.questions.provenance import notes_of, provenance
from firedamp.questions.result import Result
from firedamp.questions.run import Run, Source
from firedamp.questions.shown import choose, is_filtered
from firedamp.results.columns import Columns, as_column, as_list, result_columns
from firedamp.results.names import UNREAD_CELLS
from firedamp.results.replies import columns_as_rows, replies
from firedamp.tables.write import to_csv, to_file
from firedamp.tables.write.csv_file import as_text
from firedamp.tables.write.result_table import ResultColumn, ResultTable
from firedamp_models.assessments.answer import Answer
from firedamp_models.assessments.base import ROWS
from firedamp_models.assessments.by_place import ByPlace, UnmatchedName
from firedamp_models.assessments.outputs import Each
from firedamp_models.domain.fields import ID
from firedamp_models.messages import FiredampError, Language, Message

MOST_FAULTS = 20  # that are worded for the terminal


def respond(run: Run, source: Source, kind: str = "") -> Result:
    """Told the `kind` of file to come, it refuses too long a form before any row is judged."""
    if not run.question.judges_rows:
        return run.question.judge(run, source)
    tables = source(run)
    if kind == "html" and not is_filtered(run.options):
        input_limits.check_printed(rows=tables.readings[ROWS].rows)
    return Answered(run, lambda run: tables)


class Answered(Result):
    def __init__(self, run: Run, source: Source) -> None:
        self.run, self.tables = run, source(run)
        readings, self.ledgers = self.tables.readings[ROWS], self.tables.ledgers.get(ROWS, [])
        headers = [header for each in self.ledgers for header in each.ledger.layout.headers]
        for name in run.options.get("by", ()):
            if set(readings.names(name)) == {None}:
                raise FiredampError(
                    "unknown_column", name=name, headers=headers or [*readings.values]
                )
        if self.ledgers or (readings.rows and not readings.faults):
            run.require_columns(readings, headers)
        inputs = run.question.inputs.items()
        run.expect_work(self.tables.readings[name] for name, spec in inputs if spec.has_factors)
        self.answer = answer = run.ask(
            self.tables.readings, self.tables.caveats, self.tables.ledgers
        )
        self.answers = {"results": answer, **answer.parts}
        # The table that a CSV file holds, and that comes first in a workbook.
        self.main = next((name for name in run.question.parts if run.options.get(name)), "results")
        self.read_log = self.tables.read_log
        self.warnings = [*answer.assessment.notes, *self.answers[self.main].legend]
        self.stem = f"{self.ledgers[0].ledger.source.stem if self.ledgers else 'rows'}-firedamp"
        self._errors = answer.errors or {
            at: FiredampError("invalid_input", faults)
            for at, faults in enumerate(self._faults_of_all_tables())
        }
        self.failed = bool(self._errors)
        self.chosen = choose(run, self.tables, answer)
        self._shown = {name: self.chosen.results(each) for name, each in self.answers.items()}

    def _faults_of_all_tables(self) -> list[Any]:
        tables = self.tables.readings.values()
        return [faults for table in tables for _, faults in sorted(table.faults.items())]

    def shown(self, name: str) -> list[int]:
        return self._shown[name].tolist()

    @cached_property
    def summary(self) -> list[Message]:  # type: ignore[override]
        said, errors = [], sorted(self._errors.items())
        has_error_column = any(
            output.column == "error" for output in self.answer.assessment.outputs
        )
        lines = [line for each in self.ledgers for line in each.ledger.layout.lines]
        for row, error in errors[: MOST_FAULTS if self.run.question.may_clear else None]:
            causes = [fault.message for fault in error.faults] or [error.message]
            said += (
                [Message("failed_row", row=lines[row], cause=causes)]
                if has_error_column
                else causes
            )
        if errors:
            code = "failed_rows" if self.answer.errors else "failed_points"
            said.append(Message(code, count=len(errors), rows=len(lines)))
        return [*self.answer.summary, *said]

    @property
    def headers(self) -> dict[str, list[Any]]:  # type: ignore[override]
        parsed = self.tables.parsed
        return {
            "Model": list((self.answer.identity or {}).values())[:2],
            "Unread-Columns": [name for each in parsed for name in each.unread_columns],
            "Missing-Factors": [name for each in parsed for name in each.not_found],
            "Skipped-Rows": [row.line for each in parsed for row in each.ledger.layout.non_data],
            "Unread-Sheets": [name for each in parsed for name in each.ledger.source.other_sheets],
            "Failed-Rows": [len(self._errors)],
        }

    def render(self, kind: str, language: Language) -> bytes:
        if kind == "json":
            results = {"results": self.json_list("results", language)}
            return orjson.dumps(results | self.beside_the_results(language))
        if kind == "html":
            from firedamp.questions.forms import form

            return form(self, language)
        others = [name for name in self.answers if name != self.main and kind == "xlsx"]
        tables = [self.table(name, language) for name in (self.main, *others)]
        notes = notes_of(self.answer, self.read_log)
        run, stricter = self.run.under(self.answer.limits), self.answer.stricter
        of_places = [other.limits for _, other in stricter]
        tables[0].provenance = provenance(
            run, self.tables.readings[ROWS], notes, language, of_places
        )
        return to_file(tables[0], kind, language, *tables[1:])

    def on_terminal(self, language: Language, *, wrote_file: bool) -> bytes:
        return b"" if wrote_file else to_csv(self.table(self.main, language), for_excel=False)

    def beside_the_results(self, language: Language) -> dict[str, Any]:
        assessment = self.answer.assessment
        said = {
            "summary": [message.as_json(language) for message in self.answer.summary],
            "warnings": [message.as_json(language) for message in assessment.notes],
            "unmatched_names": self._unmatched_names(),
            "reading": [message.text(language) for message in self.read_log],
        }
        parts = {name: self.json_list(name, language) for name in self.run.question.parts}
        return parts | {key: value for key, value in said.items() if value}

    def _unmatched_names(self) -> list[UnmatchedName]:
        """The pairs that `same` or `distinct` would settle."""
        assessments = (own.assessment for each in self.answers.values() for _, own in each.shares)
        judgements = (
            j for each in assessments if isinstance(each, ByPlace) for j in each.judgements
        )
        return list(dict.fromkeys(name for each in judgements for name in each.unmatched))

    def json_list(self, name: str, language: Language) -> orjson.Fragment:
        rows = self._replies(self.answers[name], language)
        return orjson.Fragment(b"[%b]" % b",".join([rows[at] for at in self.shown(name)]))

    def _replies(self, answer: Answer, language: Language) -> list[bytes]:
        return replies(answer, self.ids, language, self.run.explained)

    @cached_property
    def ids(self) -> Each | None:
        named = [[c for c in each.ledger.columns if c.name == ID] for each in self.ledgers]
        if not named or not all(named):
            return self.tables.ids
        return Each([as_text(cell) for columns in named for cell in columns[0].typed])

    def columns(self, name: str, language: Language) -> Columns:
        key = name, language
        if key not in self._columns:
            self._columns[key] = result_columns(self.answers[name], language, self.run.explained)
        return self._columns[key]

    @cached_property
    def _columns(self) -> dict[tuple[str, Language], Columns]:
        return {}

    def unread_column(self, language: Language) -> list[str] | None:
        readings = self.tables.readings[ROWS]
        if not (readings.unread or readings.notes):
            return None
        return [text or "" for text in as_column(self.answer.unread_cells, readings.rows, language)]

    def table(self, name: str, language: Language) -> ResultTable:
        answer, results = self.answers[name], self.columns(name, language)
        if name == "results" and answer.assessment.is_by_row and self.ledgers:
            if (unread := self.unread_column(language)) is not None:
                results = results | {UNREAD_CELLS: unread}
            table = ledger_table(self.ledgers, answer, results, language)
        else:
            columns = [ResultColumn(header, as_list(cells)) for header, cells in results.items()]
            table = ResultTable(columns, name=name, failed=answer.errors)
        return table if len(self._shown[name]) == answer.count else table.take(self.shown(name))

    def record(self, request_id: str) -> None:
        run, language = self.run, self.run.language
        for name in ("results", *run.question.parts):
            answer = self.answers[name]
            by_row = answer.assessment.is_by_row

            def lines(name: str = name, as_columns: bool = by_row and bool(self.ledgers)) -> Any:
                if as_columns:
                    return columns_as_rows(self.columns(name, language))
                return self._replies(self.answers[name], language)

            run.record(answer, request_id, self.ids if by_row else None, lines)
