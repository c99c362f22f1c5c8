"""Rows of measurements as a form prints them: each value as the rules took it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from firedamp.documents.table import Column, number
from firedamp_models.assessments.face.loop import Step
from firedamp_models.domain import fields as f
from firedamp_models.domain.findings import Finding
from firedamp_models.domain.readings import Readings
from firedamp_models.messages import Language, label, phrasebook, row_label

DANGER, UNDETERMINED, CLEARED = WORST_FIRST = ("danger", "undetermined", "no_danger_indicated")
SYMBOLS = {f.K1: "K1", f.DELTA_H2: "Δh2", f.GAS_FLOW: "q", f.R_INDEX: "R"}
SYMBOLS |= dict.fromkeys(f.ANY_CUTTINGS, "S")


def worst(verdicts: Iterable[str]) -> str:
    return min(verdicts, key=WORST_FIRST.index)


def header_of(field: f.Field, language: Language) -> str:
    name = SYMBOLS.get(field) or label("field", field.name, language)
    return f"{name} ({field.unit})" if field.unit else name


def reasons_in_words(codes: Iterable[str], language: Language) -> str:
    return "; ".join(label("reason", code, language) for code in codes)


def next_step_in_words(face: Mapping[str, Any], language: Language) -> str:
    """`predict` is the least that any held face needs, and may not be what frees it."""
    reasons = face["reasons"] if face["next_step"] == Step.PREDICT else ()
    remedies = (
        label("remedy", c, language) for c in reasons if c in phrasebook("labels")["remedy"]
    )
    return "; ".join(dict.fromkeys(remedies)) or label("step", face["next_step"], language)


def verdict_column(verdicts: Sequence[str], language: Language) -> Column:
    cells = [label("outcome", verdict, language) for verdict in verdicts]
    return Column(label("column", "verdict", language), cells, dict(enumerate(verdicts)), room=8.5)


class Values:
    def __init__(self, readings: Readings, findings: Sequence[Finding], language: Language) -> None:
        self._readings, self._findings, self._language = readings, findings, language
        bad = {fault.field for faults in readings.faults.values() for fault in faults}
        self.fields = [
            field
            for field in f.FIELDS.values()
            if field.name in bad or readings.supplied(field).any()
        ]

    def column(self, field: f.Field, rows: Sequence[int]) -> Column:
        """A cell that is not valid has a question mark, beside any number that still counts."""
        values, cells, marks = self._readings.worst_case(field)[list(rows)].tolist(), [], {}
        tripped = [each.tripped for each in self._findings if each.fields[0] is field]
        for at, (row, value) in enumerate(zip(rows, values, strict=True)):
            text = number(value)
            if text and field.kind == "flag":
                text = label("value", "true" if value else "false", self._language)
            if any(fault.field == field.name for fault in self._readings.faults.get(row, ())):
                text, marks[at] = f"{text} (?)".lstrip(), UNDETERMINED
            if any(each[row] for each in tripped):
                marks[at] = DANGER
            cells.append(text)
        return Column(header_of(field, self._language), cells, marks)

    def labels(self, rows: Sequence[int]) -> list[str]:
        return [row_label(self._readings.label(row), self._language) for row in rows]

    def remarks(self, row: int) -> list[str]:
        """What was wrong in the row, or not understood."""
        readings, language = self._readings, self._language
        faults = [fault.message.text(language) for fault in readings.faults.get(row, ())]
        quotes = "; ".join(quote.text(language) for quote in readings.quotes.get(row, ()))
        return faults + [f"{label('column', 'unread_cells', language)}: {quotes}"] * bool(quotes)
