"""A ledger through a model: its readings in, and the same table with results out."""

from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any

import numpy as np

from firedamp import results
from firedamp.results import CLOSING_COLUMNS, IMPUTED, SEPARATOR, Columns, as_list, legend
from firedamp.shelf import Served
from firedamp.tables.cells import Decimal
from firedamp.tables.column import Column
from firedamp.tables.ledger import Ledger
from firedamp.tables.survey import how_read, overview
from firedamp_models.assessment import Assessment
from firedamp_models.fields import ID, Task, field_named
from firedamp_models.messages import Fault, FiredampError, Language, Message
from firedamp_models.readings import Readings
from firedamp_models.rules import regional_source


@dataclass
class Answered:
    """A table to write: the input's columns, then the results."""

    ledger: Ledger
    assessment: Assessment
    account: list[Message]  # how the file was read
    unread: list[str]
    not_found: list[str]
    results: Columns = field(default_factory=dict)
    headers: list[str] = field(default_factory=list)
    columns: list[list[Any]] = field(default_factory=list)
    marks: dict[int, set[int]] = field(default_factory=dict)  # by column: rows that are imputed

    def add(self, header: str, cells: list[Any], imputed: set[int] | None = None) -> None:
        self.marks[len(self.headers)] = imputed or set()
        self.headers.append(header)
        self.columns.append(cells)

    def add_results(self, added: Columns) -> None:
        self.results = added
        cells = {name: as_list(column) for name, column in added.items()}
        # Cells that an earlier run filled stay named, even if this model does not use them.
        for row, earlier in enumerate(self.ledger.earlier_fills or ()):
            if earlier:
                names = f"{earlier}{SEPARATOR}{cells[IMPUTED][row]}".split(SEPARATOR)
                cells[IMPUTED][row] = SEPARATOR.join(filter(None, dict.fromkeys(names)))
        self.headers = [f"{name} (input)" if name in cells else name for name in self.headers]
        for name, column in cells.items():
            self.add(name, column)

    def record(self, language: Language) -> list[tuple[str, object]]:
        """Which model and rules gave the results."""
        model, limits = self.assessment.model, self.assessment.limits
        sources = [regional_source(limits)]
        if model.task is Task.OUTBURST:
            sources += [Message("source_four_indices"), Message("source_identification")]
        keys = (
            "task",
            "name",
            "version",
            "method",
            "demo",
            "no_skill",
            "trained_at",
            "data_digest",
        )
        return [
            *((key, model.card[key]) for key in keys),
            ("answered_at", datetime.now(UTC).isoformat(timespec="seconds")),
            *((key, value) for key, value in asdict(limits).items() if key != "source"),
            *(("rules", source.text(language)) for source in sources),
            *(("reading", message.text(language)) for message in self.account),
            *((message.code, message.text(language)) for message in legend(self.assessment)),
            (IMPUTED, Message("imputed_legend").text(language)),
            ("notice", Message("disclaimer").text(language)),
        ]


def predict_table(ledger: Ledger, served: Served, language: Language, explained: bool) -> Answered:
    answered = _assess(ledger, served, predicting=True)
    names = [column.name for column in ledger.columns]
    # The results of an earlier run are replaced; a user's own column of the same name is not.
    predicted_before = set(CLOSING_COLUMNS) <= set(names)
    added = results.prediction_columns(answered.assessment, language, explained)
    for column in ledger.columns:
        stale = predicted_before and (column.name in added or results.explains(column.name))
        if column.name != IMPUTED and not stale:
            answered.add(column.header, list(column.typed), set(column.imputed))
    answered.add_results(added)
    return answered


def impute_table(ledger: Ledger, served: Served) -> Answered:
    answered = _assess(ledger, served, predicting=False)
    assessment = answered.assessment
    completed = results.completed_values(assessment)
    filled = {
        name: np.flatnonzero(rows).tolist()
        for name, rows in zip(assessment.factors.names, assessment.imputed.T, strict=True)
    }
    for column in ledger.columns:
        if column.name != IMPUTED:
            cells, rows = list(column.typed), filled.get(column.name, [])
            rows = rows if column in ledger.in_use else []
            for row in rows:
                cells[row] = _as_written(completed[column.name][row], column)
            answered.add(column.header, cells, {*column.imputed, *rows})
    for name in answered.not_found:
        answered.add(name, completed[name], set(filled[name]))
    answered.add_results({IMPUTED: results.imputed_names(assessment)})
    return answered


def _as_written(value: float | str, column: Column) -> float | str:
    """A fill in its column's own unit and decimal mark."""
    if isinstance(value, str | bool):
        return value
    unit = column.unit_for(field_named(column.name))
    written = float(f"{(value - unit.offset) / unit.scale:.10g}")
    return str(written).replace(".", ",") if column.mark is Decimal.COMMA else written


def _assess(ledger: Ledger, served: Served, *, predicting: bool) -> Answered:
    factors = {factor.name: factor for factor in served.model.predictor.factors.each}
    ruled = [field.name for field in served.model.task.rule_fields] if predicting else []
    found = [name for name in dict.fromkeys([*factors, *ruled]) if ledger.holding(name)]
    if not served.answerable(predicting) & set(found):
        raise FiredampError(
            "no_factor_columns", factors=list(factors), headers=ledger.layout.headers
        )

    readings, account = Readings(ledger.rows), overview(ledger)
    for name in found:
        columns, field = ledger.holding(name), field_named(name)
        if name in factors and factors[name].levels:
            readings.values[name], kind = columns[0].levels(), Message("as_text")
        else:
            values, worst, bad = ledger.numbers(name, field, ranges_suffice=name not in factors)
            readings.values[name], readings.worst[name] = values, worst
            kind = how_read(columns[0], field)
            for row, message in bad.items():
                readings.faults[row].append(Fault(name, message))
        account += [
            Message("used_column", letter=c.letter, header=c.header, name=name, kind=kind)
            for c in columns
        ]
    for row, message in ledger.overlong().items():
        readings.faults[row].append(Fault("row", message))

    unread = [
        column.header or column.name
        for column in ledger.columns
        if column.name not in (ID, IMPUTED)
        and (column.name not in found or column not in ledger.in_use)
    ]
    not_found = [name for name in factors if name not in found]
    if unread:
        account.append(Message("unread_columns", columns=unread))
    if not_found:
        account.append(Message("factors_not_found", factors=not_found))
    assessment = served.predict(readings) if predicting else served.impute(readings)
    return Answered(ledger, assessment, account, unread, not_found)
