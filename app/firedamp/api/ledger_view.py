"""An uploaded ledger and its results as JSON, for a client that shows them as a table."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from firedamp.questions.answered import Answered
from firedamp.questions.ledger_table import input_columns
from firedamp.results.applied_limits import AppliedLimit, applied_limits
from firedamp.results.names import UNREAD_CELLS
from firedamp.tables.write.csv_file import as_text
from firedamp_models.artifact.card import Identity, Notice
from firedamp_models.assessments.by_place import UnmatchedName
from firedamp_models.domain.fields import ID
from firedamp_models.domain.roles import Role, role_of
from firedamp_models.messages import Language


class ResultColumns(TypedDict):
    """`warnings` explains the codes in the column of that name."""

    columns: dict[str, list[Any]]
    warnings: list[Notice]
    model: Identity | None


class SkippedRow(TypedDict):
    row: int
    reason: Literal["title", "header", "total", "note"]


class RuleApplied(TypedDict):
    id: str
    source: str
    fields: list[str]
    limits: dict[str, Any]


class LedgerView(ResultColumns):
    """A question's further tables, such as `faces`, come beside these keys."""

    headers: list[str]
    cells: list[list[str]]
    sheet_rows: list[int]
    source_files: NotRequired[list[str]]  # of each row, where there are several
    unread_columns: list[str]
    missing_factors: list[str]
    skipped_rows: list[SkippedRow]
    reading: list[str]
    summary: NotRequired[list[Notice]]
    unmatched_names: NotRequired[list[UnmatchedName]]
    place_columns: list[int]
    rules: list[RuleApplied]
    applied_limits: list[AppliedLimit]


def ledger_view(answered: Answered, language: Language) -> dict[str, Any]:
    """It holds every row, whatever `where` says."""
    answer, ledgers = answered.answer, [each.ledger for each in answered.ledgers]
    inputs, lists = input_columns(ledgers), answered.headers
    columns = dict(answered.columns("results", language))
    if (unread := answered.unread_column(language)) is not None:
        columns[UNREAD_CELLS] = unread
    headers = [column.header for column in inputs]
    roles = {c.header: c.role or role_of(c.header) for each in ledgers for c in each.own_columns}
    places = [at for at, header in enumerate(headers) if roles[header] not in (None, Role.ROOF)]
    ids = {column.header for each in ledgers for column in each.columns if column.name == ID}
    files = [each.source.name for each in ledgers for _ in range(each.rows) if len(ledgers) > 1]
    return answered.beside_the_results(language) | {
        **({"source_files": files} if files else {}),
        "headers": headers,
        "cells": [[c if type(c) is str else as_text(c) for c in column.cells] for column in inputs],
        "sheet_rows": [line for each in ledgers for line in each.layout.lines],
        "columns": columns,
        "unread_columns": lists["Unread-Columns"],
        "missing_factors": lists["Missing-Factors"],
        "skipped_rows": [
            SkippedRow(row=line, reason=reason.value)
            for each in ledgers
            for line, reason, _ in each.layout.non_data
        ],
        "warnings": [message.as_json(language) for message in answered.warnings],
        "model": answer.identity,
        "place_columns": places or [at for at, header in enumerate(headers) if header in ids],
        "rules": [
            {"id": rule, "source": source.text(language), "limits": limits}
            | {"fields": [field.name for field in fields]}
            for rule, source, fields, limits, *_ in answer.assessment.findings
        ],
        "applied_limits": applied_limits(answer),
    }
