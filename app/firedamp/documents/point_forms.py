"""The forms of a section and of a drainage unit, with their measuring points."""

from typing import Any, cast

from firedamp.documents.table import ROOM_FOR_A_NAME, Column, Table, texts
from firedamp.documents.values import DANGER, Values, reasons_in_words
from firedamp.results.columns import SEPARATOR, as_column
from firedamp_models.arrays import Mask
from firedamp_models.assessments.answer import Answer
from firedamp_models.assessments.base import ROWS
from firedamp_models.assessments.doubts import LASTING
from firedamp_models.assessments.drainage.assessment import UNITS, Drainage
from firedamp_models.assessments.points import RowsAsRead
from firedamp_models.domain.roles import Role
from firedamp_models.messages import Language, label


class SectionForms:
    def __init__(self, answer: Answer, chosen: Mask, language: Language) -> None:
        self._answer, self._chosen, self._language = answer, chosen, language
        self._sources, self._points = answer.sources, answer.parts["points"]
        self._as_read = as_read = cast(RowsAsRead, self._points.assessment)
        self._values = Values(as_read.readings, as_read.findings, language)
        self._reasons = as_column(self._points.reasons, self._points.count, language)
        self._sites, self._dates = map(as_read.readings.names, (Role.SITE, Role.DATE))

    def rows(self, at: int | None) -> list[int]:
        return [row for row in self._sources[at or 0][ROWS] if self._chosen[row]]

    def form(self, at: int | None, result: dict[str, Any]) -> dict[str, Any]:
        rules = {each.id: each for each in self._answer.assessment.findings}
        return {"result": result, "points": self._table(self.rows(at)), "rules": rules}

    def _table(self, rows: list[int]) -> Table:
        values, language = self._values, self._language
        in_danger = {at: DANGER for at, row in enumerate(rows) if self._points.danger[row]}
        calculated = texts(self._as_read.calculated[rows].tolist())
        labels, sites = values.labels(rows), texts(self._sites[row] for row in rows)
        if all(site in name for site, name in zip(sites, labels, strict=True)):
            sites = []
        columns = [
            Column(label("column", "point", language), labels, in_danger, ROOM_FOR_A_NAME),
            Column(label("column", "borehole", language), sites, room=ROOM_FOR_A_NAME),
            Column(label("column", "date", language), texts(self._dates[row] for row in rows)),
            *(values.column(field, rows) for field in values.fields),
            Column(label("column", "calculated_gas_content_m3_t", language), calculated),
        ]
        return Table(columns, dict(enumerate(map(self._notes, rows))))

    def _notes(self, row: int) -> list[str]:
        """A remark says which cell is at fault, and what concerns all rows is said once above."""
        codes = self._reasons[row].split(SEPARATOR)
        own = [code for code in codes if code not in ("", "invalid_input", *LASTING)]
        return [reasons_in_words(own, self._language)] * bool(own) + self._values.remarks(row)


class UnitForms(SectionForms):
    def form(self, at: int | None, result: dict[str, Any]) -> dict[str, Any]:
        drainage, sources = cast(Drainage, self._answer.assessment), self._sources[at or 0]
        return super().form(at, result) | {
            "given": drainage.values[sources[UNITS][0]] if sources[UNITS] else {},
            "limits": drainage.limits,
            "drawn": [drainage.check_points[row] for row in sources[ROWS]],
        }
