"""A question's form to print and sign."""

from typing import TYPE_CHECKING

import orjson

from firedamp import input_limits
from firedamp.documents.forms import FORMS, Origin, Place, print_places
from firedamp.documents.rendering import render_form
from firedamp.documents.table import Table
from firedamp.results.replies import replies
from firedamp_models.assessments.base import ROWS
from firedamp_models.messages import Language, in_plain_words

if TYPE_CHECKING:
    from firedamp.questions.answered import Answered


def form(answered: "Answered", language: Language) -> bytes:
    run, language = answered.run, in_plain_words(language)
    template, origin = run.question.form or "", Origin.of(answered.tables.names, run.options)
    if template not in FORMS:
        input_limits.check_printed(rows=len(answered.shown("results")))
        table = Table.of_results(answered.table("results", language), language)
        content = {"subject": run.question.subject, "warnings": answered.warnings}
        return render_form(template, language, table=table, origin=origin, **content)
    name = next(iter(run.question.parts), "results")  # the table with a result for each place
    input_limits.check_printed(forms=len(shown := answered.shown(name)))
    results = replies(answered.answers[name], None, language, explained=False)
    # The whole answers, under each of the limits that some place was held to.
    wholes = {own.limits: own for _, own in answered.answer.shares}
    giving = answered.answers[name].giving
    places = [Place(at, orjson.loads(results[at]), wholes[giving(at).limits]) for at in shown]
    chosen = answered.chosen.rows[ROWS]
    return print_places(template, answered.answer, places, chosen, origin, language)
