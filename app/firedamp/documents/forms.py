"""The forms that are signed for a section or a face."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

import numpy as np
import orjson

from firedamp.documents.rendering import render
from firedamp.results.columns import as_column, as_list
from firedamp.results.replies import replies
from firedamp.results.wording import cell_label, value_label
from firedamp.tables.write.result_table import ResultTable
from firedamp_models.arrays import Indices
from firedamp_models.assessments.base import as_result
from firedamp_models.assessments.face import Face
from firedamp_models.assessments.grouping import Groups
from firedamp_models.assessments.section import Section
from firedamp_models.domain.fields import FIELDS, Field
from firedamp_models.domain.roles import Role
from firedamp_models.messages import Language, Message, in_plain_words, label


class Trend(NamedTuple):
    field: Field
    values: list[float]  # each cycle's highest
    cycles: list[int]
    limits: list[float]  # the highest that applied, and a stricter one if any may have


def section_form(
    section: Section,
    points: ResultTable,
    sources: Sequence[str],
    notes: Sequence[Message],
    language: Language,
) -> str:
    language = in_plain_words(language)
    results = map(orjson.loads, replies(section, None, language, explained=False))
    worded = points.in_words(language).columns
    own = [w for w, c in zip(worded, points.columns, strict=True) if c.header not in section.place]
    columns = {column.header: column.cells for column in own}
    parts = zip(results, (_rows(columns, rows) for rows in section.groups.members), strict=True)
    content = {"sections": parts, "notes": notes, "model": section.model}
    return render("section.html", language, **content, **_origin(sources, language))


def face_form(face: Face, lines: Sequence[int], source: str, language: Language) -> str:
    language, cycles = in_plain_words(language), face.cycles
    columns = _face_columns(face, lines, language)
    named = {Role.MINE: cycles.named[Role.MINE], Role.SEAM: cycles.named[Role.SEAM]}
    named[Role.FACE] = cycles.face
    faces, parts = Groups(cycles.faces.of_row[cycles.groups.of_row][:, None]), []
    for rows in faces.members:
        rows = rows[np.argsort(cycles.groups.of_row[rows], kind="stable")]
        steps = cycles.groups.of_row[rows] if cycles.exist else rows
        last = face.outcome_codes[rows[steps == steps[-1]] if cycles.exist else rows]
        parts.append({
            "where": {str(r): c.name(c.codes[rows[0]]) for r, c in named.items() if c.names},
            "verdict": face.outcomes[2 if (last == 2).any() else last.min()],
            "counts": np.bincount(face.outcome_codes[rows], minlength=3).tolist(),
            "trends": _trends(face, rows, Groups(steps[:, None])),
            "table": _rows(columns, rows),
        })  # fmt: skip
    return render("face.html", language, face=face, faces=parts, **_origin([source], language))


def _face_columns(face: Face, lines: Sequence[int], language: Language) -> dict[str, list[Any]]:
    readings, columns = face.readings, {label("column", "source_row", language): list[Any](lines)}
    for role in (Role.DATE, Role.SHIFT, Role.CYCLE, Role.SITE):
        if face.cycles.named[role] is not face.cycles.face:
            columns[label("column", role, language)] = list(readings.names(role))
    for name, field in FIELDS.items():
        if name in readings.values:
            cells = as_list(as_column(as_result(field, readings.worst_case(field)), 0, language))
            header = f"{label('field', name, language)} ({field.unit})".removesuffix(" ()")
            columns[header] = [cell_label(name, cell, language) for cell in cells]
    for output in (output for output in face.outputs if output.column):
        cells = as_list(as_column(getattr(face, output.attribute), face.count, language))
        words = {cell: cell_label(output.column, cell, language) for cell in set(cells)}
        columns[label("column", output.column, language)] = list(map(words.get, cells))
    return columns


def _trends(face: Face, rows: Indices, cycles: Groups) -> list[Trend]:
    trends = []
    for index in face.face_rules.indices:
        highest = cycles.highest(face.readings.worst_case(index)[rows])
        if len(stated := np.flatnonzero(~np.isnan(highest))):
            trips_from, clears_under = face.face_rules.limits[index]
            limits = sorted({trips_from[rows].max(), clears_under[rows].min()}, reverse=True)
            trends.append(Trend(index, highest[stated].tolist(), (stated + 1).tolist(), limits))
    return trends


def _rows(columns: dict[str, list[Any]], rows: Indices) -> dict[str, list[Any]]:
    """These rows, without the columns that they leave empty."""
    chosen = {name: [cells[row] for row in rows.tolist()] for name, cells in columns.items()}
    return {name: cells for name, cells in chosen.items() if not set(cells) <= {None, ""}}


def _origin(sources: Sequence[str], language: Language) -> dict[str, Any]:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return {"sources": sources, "at": value_label("answered_at", now, language)}
