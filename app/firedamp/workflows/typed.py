"""One location as a person types it. It is read as the only row of a ledger."""

from collections.abc import Mapping

from firedamp.tables.read.layout import Layout
from firedamp.tables.read.ledger import Ledger, ReadingOptions, Source
from firedamp.tables.read.parsed_ledger import ColumnSpec
from firedamp.tables.read.parsing import parse
from firedamp.workflows.question import Question
from firedamp_models.assessments import Decision
from firedamp_models.domain import fields as f
from firedamp_models.messages import Fault, FiredampError, Message

# A form has a box for each unit of the cuttings, and so none for cuttings without one.
FACE_FIELDS = tuple(x for x in (*f.FACE_INDICES, *f.FACE_CONDITIONS) if x is not f.CUTTINGS)


def rule_fields(question: Question) -> list[f.Field]:
    """What may be typed beside the model's factors."""
    at_face = FACE_FIELDS if question.assessment.task is f.Task.OUTBURST else ()
    fields = (*question.assessment.fields, *at_face)
    return [field for field in fields if field.name not in question.served.factor_names]


def answer_typed(typed: Mapping[str, str], question: Question) -> Decision:
    """Refuses the location if any value cannot be read, naming each such field."""
    served, fields = question.served, rule_fields(question)
    names, stated = served.factor_names, {name: text for name, text in typed.items() if text}
    known = [*names, *(field.name for field in fields)]
    if strange := typed.keys() - known:
        raise FiredampError("unknown_column", name=min(strange), headers=known)
    layout = Layout("", [*stated], [*range(len(stated))], [[t] for t in stated.values()], [1])
    ledger = Ledger(layout, Source("", is_workbook=False), ReadingOptions(), names)
    factors = served.model.card.factors if served.model else ()
    if faults := _faults(ledger, [factor.name for factor in factors if factor.levels]):
        raise FiredampError("invalid_input", faults)
    decision = question.ask(
        parse(ledger, ColumnSpec(fields, (), served.model, served.limits)).readings
    )
    assert isinstance(decision, Decision)
    if decision.errors:
        raise decision.errors[0]
    return decision


def _faults(ledger: Ledger, categories: list[str]) -> list[Fault]:
    faults = []
    for column in (column for column in ledger.columns if column.header not in categories):
        try:
            complaints = [*column.numbers(f.field_named(column.header)).bad.values()]
        except FiredampError as error:
            # A ledger would be asked for the column's unit, which a form has already given.
            fraction = Message("maybe_fraction", cell=column.typed[0])
            complaints = [fraction if error.code == "porosity_fraction" else error.message]
        faults += [Fault(column.header, complaint) for complaint in complaints]
    return faults
