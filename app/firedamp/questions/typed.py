"""One location as a person types it. It is read as the only row of a ledger."""

from collections.abc import Mapping

from firedamp.questions.run import Run, from_ledgers
from firedamp.tables.read.ledger import Ledger
from firedamp_models.assessments.answer import Answer
from firedamp_models.assessments.base import ROWS
from firedamp_models.domain import fields as f
from firedamp_models.domain.rules import POINT_FIELDS
from firedamp_models.messages import Fault, FiredampError, Message

# A form has a box for each unit of the cuttings, and so none for cuttings without one.
FACE_FIELDS = tuple(x for x in (*f.FACE_INDICES, *f.FACE_CONDITIONS) if x is not f.CUTTINGS)


def rule_fields(run: Run) -> list[f.Field]:
    """What may be typed beside the model's factors. As in a ledger, every rule applies."""
    fields = dict.fromkeys([*run.question.inputs[ROWS].fields, *POINT_FIELDS, *FACE_FIELDS])
    return [field for field in fields if field.name not in run.served.factor_names]


def answer_typed(typed: Mapping[str, str], run: Run) -> Answer:
    """Refuses the location if any value cannot be read, naming each such field."""
    names, model = run.served.factor_names, run.served.model
    known = [*names, *(field.name for field in rule_fields(run))]
    if strange := typed.keys() - known:
        raise FiredampError("unknown_column", name=min(strange), headers=known)
    ledger = Ledger.of_columns({name: [text] for name, text in typed.items() if text}, names, 1)
    categories = [factor.name for factor in model.card.factors if factor.levels] if model else []
    if faults := _faults(ledger, categories):
        raise FiredampError("invalid_input", faults)
    answer = run.ask(from_ledgers(run, {ROWS: [ledger]}).readings)
    if answer.errors:
        raise answer.errors[0]
    return answer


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
