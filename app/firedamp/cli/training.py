"""`train` and `compare`, which take the same options."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Context, Option

from firedamp.cli import options as o
from firedamp.cli.console import check_output, console
from firedamp.cli.record import configuration, opened, record_view
from firedamp.cli.text_table import text_table
from firedamp.questions.options import POSITIVE, READING, WHERE, reading_options
from firedamp.record.training_ledgers import TrainingLedgers
from firedamp.store.forgetting import forgotten_by
from firedamp.store.registry import ModelRegistry
from firedamp.store.versions import DEFAULT_NAME, History, Store, report_file
from firedamp.tables.read.ledger import load
from firedamp.tables.read.options import listed
from firedamp_models.artifact.plain_data import to_plain
from firedamp_models.messages import FiredampError, Message

if TYPE_CHECKING:
    from firedamp.workflows.train import Trained
    from firedamp_training.evaluation.validation import Evaluation


@o.taking(WHERE, *READING, POSITIVE)
def train_or_compare(
    context: Context,
    task: o.TaskName,
    options: dict[str, Any],
    tables: Annotated[
        list[Path] | None, Argument(metavar="[TABLE]...", help="Ledgers, matched by field.")
    ] = None,
    from_record: Annotated[
        bool, Option("--from-record", help="Learn from the record's measuring points.")
    ] = False,
    target: Annotated[str | None, Option(metavar="COL", help="The column to predict.")] = None,
    factors: Annotated[
        str | None,
        Option(
            metavar="A,B",
            help="Columns to learn from, or all. Default: known fields, mine, seam and roof.",
        ),
    ] = None,
    group: Annotated[
        str | None,
        Option(metavar="COL", help="Rows to keep in one fold, or none. Default: the borehole."),
    ] = None,
    sampling: Annotated[
        list[str] | None,
        Option(
            metavar="[TABLE=]underground|core",
            help="How the rows of one ledger, or of all, were measured. Repeatable.",
        ),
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
    record: o.RecordPlace = None,
    name: o.Name = DEFAULT_NAME,
    lang: o.Lang = "en",
) -> None:
    if not (tables := tables or []) and not from_record:
        raise FiredampError("nothing_to_train_on")
    check_output(output, tables, ".html", ".htm")
    history, comparing = Store(models).history(task, name), context.info_name == "compare"
    if folds == 1 or (folds == 0 and comparing):
        raise FiredampError("one_fold")
    source = TrainingLedgers(list(map(load, tables)), reading_options(options))
    source = source.with_answers(configuration(record)) if tables else source
    if from_record:
        with opened(record, to_read=True) as found:
            source = source.with_points_of(found.evidence())
    ledgers = source.read()

    from firedamp.tables.read.training_data import Choices, TrainingData
    from firedamp.workflows.train import compare_methods, limits_for, train_version
    from firedamp_training.config import CrossValidationConfig, Method, SearchBudget, TrainingConfig

    of_files = (ledger.source for ledger in ledgers if ledger.source.file < len(tables))
    names = {tables[each.file]: each.name for each in of_files}
    told = [_by_ledger_name(option, names) for option in sampling or ()]
    choices = Choices(target, listed(factors), group, options["where"], told)
    data = TrainingData(ledgers, task, choices, limits_for(Store(models), name))
    data.notes += source.notes
    console.say(*data.read_log)
    config = TrainingConfig(Method(method), SearchBudget(population, iterations), seed)
    validation = CrossValidationConfig(folds, repeats, holdout)
    title = Message("comparing" if comparing else "training", rows=len(data.table.y))
    if comparing:
        with console.progress(title) as progress:
            evaluation, reports = compare_methods(data, config, validation, progress)
        _show_comparison(evaluation, as_json)
    else:
        recorded = record_view(record)
        with console.progress(title) as progress:
            trained = train_version(data, config, validation, history, recorded, progress)
        registry = ModelRegistry(Store(history.root), [name], recorded)
        forgotten = forgotten_by(trained.model, history.active(), registry)
        objection = history.add(trained.model, trained.reports, force=activate)
        evaluation, reports = trained.evaluation, trained.reports
        _show_training(trained, objection, history, as_json)
        console.warn(*([] if objection else forgotten.warnings))
    if output:
        console.emit(reports[console.language].encode(), output)
    console.warn(*evaluation.doubts)
    console.say(evaluation.summary)


def _by_ledger_name(option: str, names: dict[Path, str]) -> str:
    """`--sampling a/gas.csv=core`, with the path replaced by what its ledger is called."""
    table, _, kind = option.replace("＝", "=").rpartition("=")
    meant = [name for path, name in names.items() if path.resolve() == Path(table).resolve()]
    return f"{meant[0]}={kind}" if meant else option


def _show_training(
    trained: "Trained", objection: Message | None, history: History, as_json: bool
) -> None:
    version = trained.model.card.version
    if as_json:
        console.emit_json(to_plain(trained.model.card))
    report = history.folder / version / report_file(console.language)
    console.say(*trained.warnings, Message("stored", path=str(report)))
    names = {"task": history.task.value, "name": history.name, "version": version}
    console.say(Message("not_activated" if objection else "activated", **names, cause=objection))


def _show_comparison(evaluation: "Evaluation", as_json: bool) -> None:
    models = {
        name: to_plain(scores) | {"seconds": evaluation.held_out[name].seconds}
        for name, scores in evaluation.scores.items()
    }
    if as_json:
        console.emit_json({
            "models": models,
            "imputers": evaluation.imputers,
            "no_skill": evaluation.no_skill,
            "protocol": evaluation.cross_validation,
        })  # fmt: skip
    else:
        for title, scores in {"model": models, "imputer": evaluation.imputers}.items():
            console.emit_lines(_score_table(title, scores))


def _score_table(title: str, scores: dict[str, dict[str, Any]]) -> list[str]:
    keys = (key for row in scores.values() for key, value in row.items() if type(value) is not dict)
    columns = [[key, *(row.get(key) for row in scores.values())] for key in dict.fromkeys(keys)]
    return [*text_table([[title, *scores], *columns]), ""] if scores else []


def rebuild_demos() -> None:
    """Refit the two demos inside the package."""
    from firedamp.workflows import train

    train.rebuild_demos()
