"""`predict`, `impute` and `inspect`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from firedamp.cli import options as o
from firedamp.cli.console import check_output, console
from firedamp.results import legend
from firedamp.runtime import tune_process
from firedamp.shelf import Served, Shelf
from firedamp.store import DEFAULT_NAME, Store
from firedamp.tables import survey
from firedamp.tables.answering import Answered, impute_table, predict_table
from firedamp.tables.ledger import Choices, Ledger
from firedamp.tables.write_csv import to_csv
from firedamp_models.fields import Task
from firedamp_models.messages import Message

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
    sheet: o.SheetName = None,
    rename: o.Rename = None,
    unit: o.Unit = None,
    ignore: o.Ignore = None,
    encoding: o.Encoding = None,
    lang: o.Lang = "en",
) -> None:
    """Add a prediction to every row of a table."""
    check_output(output, table, ".csv", ".xlsx")
    ledger, served = _open(
        table, Choices.parse(sheet, rename, unit, ignore, None, encoding), models, task, name
    )
    _deliver(predict_table(ledger, served, lang, explain), output, SHOWN_ERRORS)


def impute(
    task: o.TaskName,
    table: o.TablePath,
    output: Output = None,
    models: o.Models = None,
    name: o.Name = DEFAULT_NAME,
    sheet: o.SheetName = None,
    rename: o.Rename = None,
    unit: o.Unit = None,
    ignore: o.Ignore = None,
    encoding: o.Encoding = None,
    lang: o.Lang = "en",
) -> None:
    """Fill a table's gaps, and name what was filled."""
    check_output(output, table, ".csv", ".xlsx")
    ledger, served = _open(
        table, Choices.parse(sheet, rename, unit, ignore, None, encoding), models, task, name
    )
    _deliver(impute_table(ledger, served), output, shown_errors=None)  # it has no error column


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
    ledger = Ledger.from_path(table, Choices.parse(sheet, rename, unit, ignore, positive, encoding))
    console.emit_lines([message.text(lang) for message in survey.inspect(ledger)])


def _open(
    table: Path, choices: Choices, models: Path | None, task: Task, name: str
) -> tuple[Ledger, Served]:
    tune_process()
    served = Shelf(Store(models)).get(task, name)
    return Ledger.from_path(table, choices, served.model.predictor.factors.names), served


def _deliver(answered: Answered, output: Path | None, shown_errors: int | None) -> None:
    assessment, language = answered.assessment, console.language
    console.say(*answered.gathered.account)
    console.say(*(Message("warning", code=w.code, text=w) for w in legend(assessment)))
    unread = sorted(answered.gathered.unread_cells.items())[:SHOWN_ERRORS]
    console.say(*(Message("unread_cells", cells=cells) for _, cells in unread))
    if output and output.suffix.lower() == ".xlsx":
        from firedamp.tables.write_xlsx import to_xlsx

        console.emit(to_xlsx(answered, language), output)
    else:
        console.emit(to_csv(answered, for_excel=output is not None), output)
    if errors := sorted(assessment.errors.items()):
        for row, error in errors[:shown_errors]:
            causes = [fault.message for fault in error.faults] or error.message
            console.say(Message("failed_row", row=answered.ledger.layout.lines[row], cause=causes))
        console.say(Message("failed_rows", count=len(errors), rows=answered.ledger.rows))
        raise Exit(1)
