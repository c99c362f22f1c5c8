"""The form of one test, or of a face over a period."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

from firedamp.documents.rendering import Phrase
from firedamp.documents.table import Column, Table, number, texts
from firedamp.documents.trends import Reading, Trend, scale_of
from firedamp.documents.values import (
    CLEARED,
    DANGER,
    UNDETERMINED,
    WORST_FIRST,
    Values,
    header_of,
    next_step_in_words,
    reasons_in_words,
    verdict_column,
    worst,
)
from firedamp.results.columns import SEPARATOR, as_column
from firedamp_models.arrays import Mask
from firedamp_models.assessments.answer import Answer
from firedamp_models.assessments.face.faces import Faces
from firedamp_models.assessments.face.history import Entry
from firedamp_models.domain import fields as f
from firedamp_models.domain.roles import Role
from firedamp_models.messages import Language, label
from firedamp_models.work import SUPERVISOR


class PrintedTest(NamedTuple):
    number: int  # among all of the face's
    entry: Entry
    rows: list[int]
    verdict: str
    reasons: list[str]
    warnings: list[str]

    @property
    def date(self) -> str:
        return next((row.date for row in self.entry.visit.rows if row.date), "")

    @property
    def allowed_m(self) -> float | None:
        return self.entry.state.covered if self.verdict == CLEARED else 0


class FaceForms:
    def __init__(self, answer: Answer, chosen: Mask, language: Language) -> None:
        self._faces = faces = cast(Faces, answer.assessment.parts["faces"])
        self._chosen, self._language, self._rules = chosen, language, faces.indices.rules
        self._readings = faces.indices.readings
        self._values = Values(self._readings, faces.indices.findings, language)
        self._verdicts, self._reasons, self._warnings = (
            as_column(each, answer.count, language)
            for each in (answer.outcome, answer.reasons, answer.warnings)
        )
        self._holes = faces.filled.names(Role.HOLE)

    def _entries(self, at: int | None) -> list[tuple[int, Entry]]:
        """A test is printed whole, as its verdict rests on all its readings."""
        entries = enumerate(self._faces.followed[at].entries if at is not None else (), 1)
        return [(n, e) for n, e in entries if any(self._chosen[row.at] for row in e.visit.rows)]

    def rows(self, at: int | None) -> list[int]:
        return [row.at for _, entry in self._entries(at) for row in entry.visit.rows]

    def form(self, at: int | None, result: dict[str, Any]) -> dict[str, Any]:
        tests = [self._test(*each) for each in self._entries(at)]
        count = len(self._faces.followed[at].entries) if at is not None else 0
        read = {index: self._read(index, tests) for index in self._rules.indices}
        read = {index: readings for index, readings in read.items() if readings}
        earlier = tests[-1] if tests and tests[-1].number < count else None
        is_by_test = all(len(test.rows) == 1 for test in tests)
        return {
            "result": result,
            "next_step": next_step_in_words(result, self._language),
            "tests": tests,
            "count": count,
            "earlier": earlier,  # the last test shown, if the face has gone on since
            "verdict": worst([result["verdict"], earlier.verdict if earlier else CLEARED]),
            "table": self._table_of_tests(tests, read, with_readings=is_by_test),
            "readings": None if is_by_test else self._table_of_readings(tests, read),
            "trends": self._trends(tests, read),
            "rules": [
                each
                for each in self._faces.indices.findings
                if each.limits and any(each.listed[test.rows].any() for test in tests)  # type: ignore[index]
            ],
        }

    def _test(self, count: int, entry: Entry) -> PrintedTest:
        SUPERVISOR.get().checkpoint()
        rows = [row.at for row in entry.visit.rows]
        verdict = worst(self._verdicts[row] for row in rows)
        reasons = _codes([self._reasons[row] for row in rows if self._verdicts[row] == verdict])
        warnings = _codes([self._warnings[row] for row in rows])
        said = {*reasons, "cycle_dangerous"}  # which only points at the test's other readings
        reasons = [code for code in reasons if code != "cycle_dangerous"] or reasons
        return PrintedTest(
            count, entry, rows, verdict, reasons, [code for code in warnings if code not in said]
        )

    def _read(self, index: f.Field, tests: Sequence[PrintedTest]) -> dict[int, Reading]:
        rows = [row for test in tests for row in test.rows]
        values, measured = self._readings.worst_case(index), self._readings.measured(index)
        columns = (values, *self._rules.limits[index])
        found = {}
        for row, is_real, value, trips_from, clears_under in zip(
            rows, index.is_real(measured[rows]), *(c[rows].tolist() for c in columns), strict=True
        ):
            if value == value:
                is_under = is_real and value < clears_under
                verdict = DANGER if value >= trips_from else CLEARED if is_under else UNDETERMINED
                found[row] = Reading(verdict, value, trips_from, clears_under)
        return found

    def _table_of_tests(
        self,
        tests: Sequence[PrintedTest],
        read: dict[f.Field, dict[int, Reading]],
        *,
        with_readings: bool,
    ) -> Table:
        """A ledger with one row for each test needs no second table."""
        language, visits = self._language, [test.entry.visit for test in tests]
        if with_readings:
            values = self._columns([test.rows[0] for test in tests], read)
        else:
            values = [
                self._index_column(index, [_gravest(each, test) for test in tests], read[index])
                for index, each in read.items()
            ]
        columns = [
            Column(self._say("test_number"), texts(test.number for test in tests)),
            Column(label("column", "date", language), [test.date for test in tests]),
            Column(label("column", "shift", language), texts(v.rows[0].shift for v in visits)),
            Column(label("column", "cycle", language), texts(v.rows[0].cycle for v in visits)),
            Column(self._say("stage"), [self._say(f"stage_{visit.stage}") for visit in visits]),
            Column(header_of(f.CHAINAGE, language), texts(t.entry.state.chainage for t in tests)),
            verdict_column([test.verdict for test in tests], language),
            Column(self._say("allowed"), texts(test.allowed_m for test in tests)),
        ]
        notes = {
            at: self._findings(test) + self._values.remarks(test.rows[0]) * with_readings
            for at, test in enumerate(tests)
        }
        return Table([*columns, *values], notes)

    def _findings(self, test: PrintedTest) -> list[str]:
        language = self._language
        return [
            f"{label('column', name, language)}: {reasons_in_words(codes, language)}"
            for name, codes in (("reasons", test.reasons), ("warnings", test.warnings))
            if codes
        ]

    def _table_of_readings(
        self, tests: Sequence[PrintedTest], read: dict[f.Field, dict[int, Reading]]
    ) -> Table:
        rows = [row for test in tests for row in test.rows]
        numbers = [str(test.number) for test in tests for _ in test.rows]
        columns = [Column(self._say("test_number"), numbers), *self._columns(rows, read)]
        return Table(columns, dict(enumerate(map(self._values.remarks, rows))), keys=2)

    def _columns(self, rows: list[int], read: dict[f.Field, dict[int, Reading]]) -> list[Column]:
        stated = self._faces.filled.values  # and not what the rules assume, such as a cross-cut
        fields = [x for x in self._values.fields if x.name in stated and x is not f.CHAINAGE]
        fields.sort(key=lambda field: (field not in f.FACE_LAYOUT, field not in read))
        return [
            Column(self._say("row_in_source"), self._values.labels(rows)),
            Column(label("field", "hole", self._language), texts(self._holes[r] for r in rows)),
            *(self._index_column(field, rows, read.get(field, {})) for field in fields),
        ]

    def _index_column(self, field: f.Field, rows: list[int], read: dict[int, Reading]) -> Column:
        """A value that does not pass says so in print too, which has no colour."""
        column = self._values.column(field, rows)
        if not read:
            return column
        cells, marks = list(column.cells), {}
        for at, row in enumerate(rows):
            if (reading := read.get(row)) and reading.verdict != CLEARED:
                marks[at] = reading.verdict
                if reading.verdict == DANGER:
                    cells[at] += f" ≥ {number(reading.trips_from)}"
                elif not cells[at].endswith("(?)"):
                    cells[at] += " (?)"
        return Column(column.header, cells, marks)

    def _trends(
        self, tests: Sequence[PrintedTest], read: dict[f.Field, dict[int, Reading]]
    ) -> list[Trend]:
        return [
            Trend(
                header_of(index, self._language),
                scale_of([test.entry for test in own], [test.number for test in own]),
                [readings[_gravest(readings, test)] for test in own],
            )
            for index, readings in read.items()
            if len(own := [t for t in tests if not readings.keys().isdisjoint(t.rows)]) > 1
        ]

    def _say(self, code: str) -> str:
        return Phrase(code).text(self._language)


def _gravest(readings: dict[int, Reading], test: PrintedTest) -> int:
    """The row whose reading of an index fares worst, and of those the highest."""
    own = (row for row in test.rows if row in readings)
    return min(
        own,
        key=lambda row: (WORST_FIRST.index(readings[row].verdict), -readings[row].value),
        default=test.rows[0],
    )


def _codes(cells: Sequence[str]) -> list[str]:
    return list({code: None for cell in cells for code in cell.split(SEPARATOR) if code})
