"""`predict`, `impute` and `inspect`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from firedamp.cli import options as o
from firedamp.cli.console import check_output, console, kind_of
from firedamp.runtime import tune_process
from firedamp.store.registry import ModelRegistry
from firedamp.store.versions import DEFAULT_NAME, Store
from firedamp.tables.read import inspection
from firedamp.tables.read.ledger import Ledger, ReadingOptions
from firedamp.tables.read.parsed_ledger import how_to_settle
from firedamp.tables.write import language_for, to_csv, to_file
from firedamp.workflows.predict import Answered, impute_ledger, predict_ledger
from firedamp.workflows.question import Question
from firedamp_models.assessments import ASSESSMENTS, Imputation
from firedamp_models.messages import Language, Message

SHOWN_ERRORS = 20
Output = Annotated[
    Path | None, Option("--output", "-o", help="A .csv or .xlsx file. Default: standard output.")
]


def predict(
    task: o.TaskName,
    table: o.TablePath,
    output: Output = None,
    explain: Annotated[bool, Option("--explain", help="Add each factor's contribution.")] = False,
    models: o.Models = None,
    name: o.Name = DEFAULT_NAME,
    version: o.Version = None,
    sheet: o.SheetName = None,
    rename: o.Rename = None,
    unit: o.Unit = None,
    ignore: o.Ignore = None,
    encoding: o.Encoding = None,
    lang: o.Lang = "en",
) -> None:
    """Add a prediction to every row of a table."""
    language = language_for(check_output(output, [table], ".csv", ".xlsx"), lang)
    tune_process()
    served = ModelRegistry(Store(models)).version(task, name, version)
    options = ReadingOptions.parse(sheet, rename, unit, ignore, encoding)
    ledger = Ledger.from_path(table, options, served.factor_names)
    answered = predict_ledger(ledger, Question(ASSESSMENTS[task], served, language, explain))
    deliver(answered, output, language, SHOWN_ERRORS)


def impute(
    task: o.TaskName,
    table: o.TablePath,
    output: Output = None,
    models: o.Models = None,
    name: o.Name = DEFAULT_NAME,
    version: o.Version = None,
    sheet: o.SheetName = None,
    rename: o.Rename = None,
    unit: o.Unit = None,
    ignore: o.Ignore = None,
    encoding: o.Encoding = None,
    lang: o.Lang = "en",
) -> None:
    """Fill a table's gaps, and name what was filled."""
    language = language_for(check_output(output, [table], ".csv", ".xlsx"), lang)
    tune_process()
    served = ModelRegistry(Store(models)).version(task, name, version)
    options = ReadingOptions.parse(sheet, rename, unit, ignore, encoding)
    ledger = Ledger.from_path(table, options, served.require_model().predictor.factors.names)
    answered = impute_ledger(ledger, Question(Imputation, served, language))
    deliver(answered, output, language, shown_errors=None)  # it has no error column


def inspect(
    table: o.TablePath,
    sheet: o.SheetName = None,
    rename: o.Rename = None,
    unit: o.Unit = None,
    ignore: o.Ignore = None,
    positive: o.Positive = None,
    encoding: o.Encoding = None,
    lang: o.Lang = "en",
) -> None:
    """Show how a table reads: its fields, units, gaps and bad cells."""
    ledger = Ledger.from_path(
        table, ReadingOptions.parse(sheet, rename, unit, ignore, encoding, positive)
    )
    console.emit_lines([message.text(lang) for message in inspection.inspect(ledger)])


def deliver(
    answered: Answered,
    output: Path | None,
    language: Language,
    shown_errors: int | None,
    form: bytes | None = None,
) -> None:
    parsed, assessment = answered.parsed, answered.assessment
    console.say(*parsed.read_log)
    console.warn(*assessment.legend)
    console.say(*how_to_settle([parsed]))
    if output:
        console.emit(form or to_file(answered.table, kind_of(output), language), output)
    else:
        console.emit(to_csv(answered.table, for_excel=False))
    if errors := sorted(assessment.errors.items()):
        for row, error in errors[:shown_errors]:
            causes = [fault.message for fault in error.faults] or error.message
            console.say(Message("failed_row", row=parsed.ledger.layout.lines[row], cause=causes))
        console.say(Message("failed_rows", count=len(errors), rows=parsed.ledger.rows))
        raise Exit(1)
