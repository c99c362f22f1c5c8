"""`assess section` and `assess face`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Exit, Option, Typer

from firedamp.cli import options as o
from firedamp.cli.console import check_output, console
from firedamp.cli.tables import SHOWN_ERRORS, deliver
from firedamp.runtime import tune_process
from firedamp.store.registry import ModelRegistry
from firedamp.store.versions import DEFAULT_NAME, Store
from firedamp.tables.read.ledger import Ledger, ReadingOptions, listed, load
from firedamp.tables.write import language_for, to_csv
from firedamp.workflows.face import face_form
from firedamp.workflows.predict import predict_ledger
from firedamp.workflows.question import Question
from firedamp.workflows.section import assess_ledgers
from firedamp_models.assessments.face import Face
from firedamp_models.messages import Message

app = Typer(help="Assess a section or a face by the statutory rules.", no_args_is_help=True)
SUFFIXES = (".csv", ".xlsx", ".html", ".htm")
Output = Annotated[
    Path | None,
    Option("--output", "-o", help="A .csv, .xlsx or .html file. Default: standard output."),
]
Name = Annotated[str, Option("--name", help="The name of the limits in limits.toml.")]


@app.command()
def section(
    tables: o.TablePaths,
    by: Annotated[
        str | None, Option(metavar="COL,COL", help="Default: mine, seam and section.")
    ] = None,
    events: Annotated[Path | None, Option(metavar="TABLE", help="The mine's outburst log.")] = None,
    output: Output = None,
    models: o.Models = None,
    name: Name = DEFAULT_NAME,
    sheet: o.SheetName = None,
    rename: o.Rename = None,
    unit: o.Unit = None,
    ignore: o.Ignore = None,
    encoding: o.Encoding = None,
    lang: o.Lang = "en",
) -> None:
    """Assess each section from its measuring points."""
    kind = check_output(output, [*tables, *filter(None, [events])], *SUFFIXES)
    tune_process()
    served = ModelRegistry(Store(models)).rules_and_alarms(name)
    options = ReadingOptions.parse(sheet, rename, unit, ignore, encoding)
    files, log = list(map(load, tables)), load(events) if events else None
    assessed = assess_ledgers(files, log, options, listed(by), served)
    console.say(*assessed.read_log)
    console.warn(*assessed.notes, *assessed.section.legend)
    if output:
        console.emit(assessed.file(kind, language_for(kind, lang)), output)
    else:
        console.emit(to_csv(assessed.table(lang), for_excel=False))
    if errors := assessed.section.points.errors:
        shown = sorted(errors.items())[:SHOWN_ERRORS]
        console.say(*(fault.message for _, error in shown for fault in error.faults))
        console.say(Message("failed_points", count=len(errors)))
        raise Exit(1)


@app.command()
def face(
    table: o.TablePath,
    output: Output = None,
    models: o.Models = None,
    name: Name = DEFAULT_NAME,
    sheet: o.SheetName = None,
    rename: o.Rename = None,
    unit: o.Unit = None,
    ignore: o.Ignore = None,
    encoding: o.Encoding = None,
    lang: o.Lang = "en",
) -> None:
    """Assess each reading of K1, Δh2, S and q at a working face."""
    kind = check_output(output, [table], *SUFFIXES)
    tune_process()
    served, language = ModelRegistry(Store(models)).get(None, name), language_for(kind, lang)
    options = ReadingOptions.parse(sheet, rename, unit, ignore, encoding)
    ledger = Ledger.from_path(table, replace(options, at_face=True))
    answered = predict_ledger(ledger, Question(Face, served, language))
    form = face_form(answered, lang) if kind.startswith("htm") else None
    deliver(answered, output, language, SHOWN_ERRORS, form)
