"""`profile` and `check`: what a stored model says of its seams, and whether it still holds."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from firedamp.cli import options as o
from firedamp.cli.console import check_output, console
from firedamp.cli.text_table import text_table
from firedamp.results.wording import key_label, value_label
from firedamp.runtime import tune_process
from firedamp.store.registry import ModelRegistry
from firedamp.store.versions import DEFAULT_NAME, Store
from firedamp.tables.read.ledger import Ledger, ReadingOptions
from firedamp.workflows.check import MOST_FAULTS, check_ledger, load_versions
from firedamp.workflows.profile import profile_file, profile_reply, profile_seams, profile_tables
from firedamp_models.messages import Message


def profile(
    task: o.TaskName,
    where: o.Where = None,
    as_json: o.Json = False,
    output: Annotated[Path | None, Option("--output", "-o", help="An .html or .xlsx file.")] = None,
    models: o.Models = None,
    name: o.Name = DEFAULT_NAME,
    version: o.Version = None,
    lang: o.Lang = "en",
) -> None:
    """Show the depth at which each seam turns dangerous."""
    kind = check_output(output, [], ".html", ".htm", ".xlsx")
    tune_process()
    found = profile_seams(ModelRegistry(Store(models)).version(task, name, version), where or ())
    console.warn(*map(Message, found.model.caveats))
    if output:
        console.emit(profile_file(found, kind, lang), output)
    if as_json:
        console.emit_json(profile_reply(found, lang))
    elif not output:
        summary = profile_tables(found, lang)[0].in_words(lang)
        console.emit_lines(text_table([c.header, *c.cells] for c in summary.columns))
        console.say(Message("profile_key"))


def check(
    task: o.TaskName,
    table: o.TablePath,
    versions: Annotated[
        list[str] | None, Option("--version", help="Default: the active one. Repeatable.")
    ] = None,
    target: Annotated[str | None, Option(metavar="COL", help="The measured column.")] = None,
    as_json: o.Json = False,
    output: Annotated[Path | None, Option("--output", "-o", help="An .html file.")] = None,
    models: o.Models = None,
    name: o.Name = DEFAULT_NAME,
    sheet: o.SheetName = None,
    rename: o.Rename = None,
    unit: o.Unit = None,
    ignore: o.Ignore = None,
    positive: o.Positive = None,
    encoding: o.Encoding = None,
    lang: o.Lang = "en",
) -> None:
    """Check a model against new measurements. Exits 1 if it has drifted."""
    check_output(output, [table], ".html", ".htm")
    tune_process()
    served = load_versions(ModelRegistry(Store(models)), task, name, versions or ())
    options = ReadingOptions.parse(sheet, rename, unit, ignore, encoding, positive)
    if target:
        options = replace(options, rename={**options.rename, target: task.target.name})
    report = check_ledger(Ledger.from_path(table, options, served[0].factor_names), served)
    console.say(*report.read_log, *report.faults[:MOST_FAULTS], report.rows)
    if output:
        console.emit(report.page(lang), output)
    found = [vars(version) for version in report.check.versions]
    if as_json:
        console.emit_json(report.reply(lang))
    else:
        keys = [key for key in found[0] if key != "reasons"]
        figures = ([value_label(key, each[key], lang) for key in keys] for each in found)
        console.emit_lines(text_table([[key_label(key, lang) for key in keys], *figures]))
    console.say(*(sentence for conclusion in report.conclusions for sentence in conclusion))
    if any(each["status"] == "drifted" for each in found):
        raise Exit(1)
