"""The board as the sheet that the chief engineer signs each day."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from firedamp import input_limits
from firedamp.documents.forms import Origin
from firedamp.documents.rendering import Phrase, render_form
from firedamp.documents.table import ROOM_FOR_A_NAME, Column, Table, texts
from firedamp.documents.values import (
    WORST_FIRST,
    next_step_in_words,
    reasons_in_words,
    verdict_column,
)
from firedamp.results.columns import as_column
from firedamp.results.wording import column_label
from firedamp_models.assessments.outputs import Each
from firedamp_models.domain.fields import FIELDS
from firedamp_models.messages import Language, in_plain_words, label, row_label

Results = Sequence[Mapping[str, Any]]
_FIGURES = {
    "face": ("metres_left", "chainage_m", "allowed_to_m"),
    "section": ("points", "max_gas_pressure_mpa", "max_gas_content_m3_t", "valid_to_depth_m"),
    "unit": ("from_m", "to_m", "max_residual_content_m3_t", "failed_ranges_m"),
}


def daily_sheet(
    places: Mapping[str, Results],
    pending: Results,
    pending_count: int,
    origin: Origin,
    language: Language,
) -> bytes:
    """`places` has the results for each face, section and unit, under those three names."""
    input_limits.check_printed(rows=sum(map(len, places.values())))
    language = in_plain_words(language)
    tables = {f"{kind}s": _places(kind, some, language) for kind, some in places.items() if some}
    mines = {each[kind].get("mine") for kind, some in places.items() for each in some}
    return render_form(
        "board.html",
        language,
        tables=tables | ({"pending": _pending(pending, language)} if pending else {}),
        counts=Counter(face["verdict"] for face in places["face"]),
        mines=sorted(filter(None, mines)),
        pending=pending_count,
        origin=origin,
    )


def _places(kind: str, results: Results, language: Language) -> Table:
    results = sorted(results, key=lambda each: WORST_FIRST.index(each["verdict"]))
    names = [_names(each[kind]) for each in results]
    columns = [
        Column(label("column", kind, language), names, room=ROOM_FOR_A_NAME),
        verdict_column([each["verdict"] for each in results], language),
        *(_figures(name, results, language) for name in _FIGURES[kind]),
    ]
    if kind == "face":
        steps = [next_step_in_words(each, language) for each in results]
        tests = [_last_test(each["last_test"], language) for each in results]
        columns.insert(2, Column(label("column", "next_step", language), steps))
        columns.append(Column(label("column", "last_tested", language), tests))
    return Table(columns, {at: _notes(each, language) for at, each in enumerate(results)})


def _names(place: Mapping[str, str | None]) -> str:
    return " · ".join(filter(None, place.values())) or "–"


def _figures(name: str, results: Results, language: Language) -> Column:
    cells = as_column(Each([each[name] for each in results]), len(results), language)
    unit = f" ({FIELDS[name].unit})" if name in FIELDS else ""
    return Column(column_label(name, language) + unit, texts(cells))


def _last_test(test: Mapping[str, Any] | None, language: Language) -> str:
    return f"{test['date'] or ''} {Phrase('stage_' + test['stage']).text(language)}" if test else ""


def _notes(result: Mapping[str, Any], language: Language) -> list[str]:
    warnings = {each["code"]: None for each in result["warnings"]}
    said = {
        "reasons": reasons_in_words(result["reasons"], language),
        "causes": row_label(result["causes"] or "", language),
        "warnings": reasons_in_words((c for c in warnings if c not in result["reasons"]), language),
    }
    return [f"{label('column', name, language)}: {text}" for name, text in said.items() if text]


def _pending(entries: Results, language: Language) -> Table:
    cells = {
        "entry": [each["id"] for each in entries],
        "kind": [label("sheet", each["kind"], language) for each in entries],
        "source_file": [each["source"] for each in entries],
        "source_row": [each["line"] for each in entries],
    }
    columns = [Column(label("column", name, language), texts(c)) for name, c in cells.items()]
    places = [_names(each["place"]) for each in entries]
    columns.insert(2, Column(Phrase("place").text(language), places, room=ROOM_FOR_A_NAME))
    notes = ([reason["message"] for reason in each["reasons"]] for each in entries)
    return Table(columns, dict(enumerate(notes)))
