"""`train` and `compare`, which take the same options."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Context, Option

from firedamp.cli import options as o
from firedamp.cli.console import check_output, console
from firedamp.files import replace_file
from firedamp.store import DEFAULT_NAME, History, Store, new_version, report_file, version_files
from firedamp.tables.ledger import Choices, Ledger, listed
from firedamp_models.artifact import DEMOS
from firedamp_models.fields import Task
from firedamp_models.messages import FiredampError, Message

if TYPE_CHECKING:
    from firedamp.tables.training import Lesson
    from firedamp_training.pipeline import Recipe
    from firedamp_training.study import Study
    from firedamp_training.validation import Protocol


def learn(
    context: Context,
    task: o.TaskName,
    table: o.TablePath,
    target: Annotated[str | None, Option(metavar="COL", help="The column to predict.")] = None,
    factors: Annotated[
        str | None,
        Option(metavar="A,B", help="Columns to learn from, or all. Default: known fields."),
    ] = None,
    ignore: o.Ignore = None,
    group: Annotated[
        str | None, Option(metavar="COL", help="Keep each borehole or site in one fold.")
    ] = None,
    method: Annotated[Literal["default", "paper"], Option(help="paper: as published.")] = "default",
    folds: Annotated[
        int | None, Option(min=0, help="Default: 10 under 100 rows, else 5. 0 skips validation.")
    ] = None,
    repeats: Annotated[int, Option(min=1, max=100, help="Rounds of validation.")] = 1,
    holdout: Annotated[bool, Option("--holdout", help="An 8:2 split instead of folds.")] = False,
    population: Annotated[int | None, Option(min=2, max=1000, help="Of each search.")] = None,
    iterations: Annotated[int | None, Option(min=1, max=10_000, help="Of each search.")] = None,
    seed: Annotated[int, Option(min=0, max=2**32 - 1)] = 0,
    activate: Annotated[
        bool, Option("--activate", help="Activate even with no skill or other factors.")
    ] = False,
    as_json: o.Json = False,
    output: Annotated[Path | None, Option("--output", "-o", help="Write the report here.")] = None,
    models: o.Models = None,
    name: o.Name = DEFAULT_NAME,
    sheet: o.SheetName = None,
    rename: o.Rename = None,
    unit: o.Unit = None,
    positive: o.Positive = None,
    encoding: o.Encoding = None,
    lang: o.Lang = "en",
) -> None:
    check_output(output, table, ".html", ".htm")
    history, comparing = Store(models).history(task, name), context.info_name == "compare"
    if folds == 1 or (folds == 0 and comparing):
        raise FiredampError("one_fold")
    choices = Choices.parse(sheet, rename, unit, ignore, positive, encoding)
    ledger = Ledger.from_path(table, choices)

    from firedamp.tables.training import prepare
    from firedamp_training.kelm.fitted import Effort
    from firedamp_training.pipeline import Method, Recipe
    from firedamp_training.validation import Protocol

    lesson = prepare(ledger, task, target, listed(factors), group)
    console.say(*lesson.account)
    recipe = Recipe(Method(method), Effort(population, iterations), seed)
    protocol = Protocol(folds, repeats, holdout)
    if comparing:
        _compare(lesson, recipe, protocol, as_json, output)
    else:
        _train(lesson, recipe, protocol, as_json, output, history, activate)


def _train(
    lesson: "Lesson",
    recipe: "Recipe",
    protocol: "Protocol",
    as_json: bool,
    output: Path | None,
    history: History,
    activate: bool,
) -> None:
    from firedamp_training.report import render_reports
    from firedamp_training.training import data_warnings, train

    with console.progress(Message("training", rows=len(lesson.table.y))) as progress:
        model, study = train(lesson.table, recipe, protocol, progress, **lesson.provenance)
        model.card.update(name=history.name, version=new_version())
        reports = render_reports(study, model.card, lesson.notes)
    objection = history.add(model, reports, force=activate)
    version = model.card["version"]
    if output:
        console.emit(reports[console.language].encode(), output)
    if as_json:
        console.emit_json(model.card)
    report = history.folder / version / report_file(console.language)
    console.say(*data_warnings(lesson.table.sample()), Message("stored", path=str(report)))
    names = {"task": history.task.value, "name": history.name, "version": version}
    console.say(Message("not_activated" if objection else "activated", **names, cause=objection))
    console.say(*_conclusion(study))


def _compare(
    lesson: "Lesson", recipe: "Recipe", protocol: "Protocol", as_json: bool, output: Path | None
) -> None:
    from firedamp.cli.score_tables import score_tables
    from firedamp_training.report import render_reports
    from firedamp_training.study import compare

    with console.progress(Message("comparing", rows=len(lesson.table.y))) as progress:
        study = compare(lesson.table, lesson.rule_measurements(), recipe, protocol, progress)
    if as_json:
        scores = {"models": study.scores, "imputers": study.imputers, "no_skill": study.no_skill}
        console.emit_json(scores | {"protocol": study.protocol})
    else:
        console.emit_lines(score_tables(study))
    if output:
        reports = render_reports(study, lesson.provenance, lesson.notes)
        console.emit(reports[console.language].encode(), output)
    console.say(*_conclusion(study))


def _conclusion(study: "Study") -> list[Message]:
    ours, trivial = study.scores[study.subject], study.scores[study.trivial]
    if study.table.task is Task.OUTBURST:
        score = Message("held_out_outburst", **ours, trivial=trivial["brier"])
    else:
        score = Message("held_out_gas", **ours, trivial=trivial["rmse"])
    doubts = {"validation_skipped": not study.protocol.folds, "no_skill": study.no_skill}
    said = [Message("warning", code=c, text=Message(c)) for c, holds in doubts.items() if holds]
    return [*said, score]


def rebuild_demos() -> None:
    """Refit the two demos inside the package."""
    from firedamp_training.demos import build_demo
    from firedamp_training.report import render_reports

    for task in Task:
        model, study = build_demo(task)
        (DEMOS / task).mkdir(exist_ok=True)
        for name, content in version_files(model, render_reports(study, model.card, [])).items():
            replace_file(DEMOS / task / name, content)
        console.say(Message("written", path=str(DEMOS / task)))
