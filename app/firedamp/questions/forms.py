"""A question's form to print and sign."""

from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING, Any

import orjson

from firedamp.documents.rendering import render
from firedamp.documents.trends import trends
from firedamp.results.wording import value_label
from firedamp_models.assessments.base import ROWS
from firedamp_models.messages import Language, in_plain_words

if TYPE_CHECKING:
    from firedamp.questions.answered import Answered


def form(answered: "Answered", language: Language) -> str:
    """A template lists `results(NAME)`, and gets the rows of one with `cells(NAME, rows)`."""
    language = in_plain_words(language)

    def results(name: str = "results") -> list[tuple[Any, Any, Any]]:
        """Each reply, its rows, and the question's own judgement of it."""
        answer = answered.answers[name]
        replies, sources = (
            orjson.loads(orjson.dumps(answered.json_list(name, language))),
            answer.sources,
        )
        judgements = getattr(answer.assessment, "judgements", sources)
        return [
            (r, sources[at].get(ROWS, ()), judgements[at])
            for r, at in zip(replies, answered.shown(name), strict=True)
        ]

    @cache
    def columns(name: str) -> dict[str, list[Any]]:
        table = answered.table(name, language, whole=True).in_words(language)
        return {column.header: column.cells for column in table.columns}

    @cache
    def shown(name: str) -> set[int]:
        return set(answered.shown(name))

    def cells(name: str = "results", rows: list[int] | None = None) -> dict[str, list[Any]]:
        """Without the columns that these rows leave empty."""
        rows = sorted(shown(name)) if rows is None else [r for r in rows if r in shown(name)]
        chosen = {header: [column[row] for row in rows] for header, column in columns(name).items()}
        return {header: some for header, some in chosen.items() if not set(some) <= {None, ""}}

    now = datetime.now(UTC).isoformat(timespec="seconds")
    return render(
        answered.run.question.form or "",
        language,
        answered=answered,
        assessment=answered.answer.assessment,
        results=results,
        cells=cells,
        trends=trends,
        sources=answered.tables.names,
        at=value_label("answered_at", now, language),
    )
