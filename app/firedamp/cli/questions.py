"""Each question's command, from its entry in the registry."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import orjson
import typer

from firedamp import input_limits
from firedamp.cli import options as o
from firedamp.cli.console import check_output, console
from firedamp.cli.record import configuration, record_view
from firedamp.cli.text_table import text_table
from firedamp.questions.answered import respond
from firedamp.questions.options import READING, for_interface
from firedamp.questions.question import Question
from firedamp.questions.result import Result
from firedamp.questions.run import Run, from_files, missing_table, serve
from firedamp.runtime import tune_process
from firedamp.store.registry import ModelRegistry
from firedamp.store.versions import DEFAULT_NAME, Store
from firedamp.tables.read.ledger import load
from firedamp.tables.write import language_for
from firedamp_models.assessments.base import ROWS
from firedamp_models.messages import Language


def add_commands(app: typer.Typer, questions: Sequence[Question]) -> None:
    """`predict TASK` is one command for every task; `assess face` is one of a group."""
    for verb in dict.fromkeys(question.verb for question in questions):
        alike = [question for question in questions if question.verb == verb]
        if alike[0].is_about_a_task:
            app.command(verb, cls=o.Command, help=alike[0].summary)(_command(alike))
            continue
        subjects = ", ".join(question.subject for question in alike)
        group = typer.Typer(help=f"By the statutory rules: {subjects}.", no_args_is_help=True)
        for question in alike:
            group.command(question.subject, cls=o.Command, help=question.summary)(
                _command([question])
            )
        app.add_typer(group, name=verb)


def _command(alike: Sequence[Question]) -> Callable[..., None]:
    first = alike[0]
    reads_files = first.inputs or any(option.kind == Path | None for option in first.options)
    suffixes = [f".{kind}" for kind in first.formats if kind != "json"]
    suffixes += [".htm"] * (".html" in suffixes)
    has_json, arguments = "json" in first.formats, dict[str, Any]()
    if first.is_about_a_task:
        arguments["task"] = o.TaskName, o.REQUIRED
    if first.inputs:
        arguments[ROWS] = o.TablePath if first.takes_one_file else o.TablePaths, o.REQUIRED
    for name in (name for name in first.inputs if name != ROWS):
        table = typer.Option(f"--{name}", metavar="TABLE", help=f"The {name}. Repeatable.")
        arguments[name] = Annotated[list[Path] | None, table], None
    output = typer.Option("--output", "-o", help=f"A file ending in {', '.join(suffixes)}.")
    arguments["output"] = Annotated[Path | None, output], None if has_json else o.REQUIRED
    arguments |= {"as_json": (o.Json, False)} if has_json else {}
    arguments |= {
        "models": (o.Models, None),
        "record": (o.RecordPlace, None),
        "name": (o.Name, DEFAULT_NAME),
        "lang": (o.Lang, "en"),
    }

    @o.taking(
        *for_interface(first.all_options, "cli"), *(READING if reads_files else ()), **arguments
    )
    def command(options: dict[str, Any], **given: Any) -> None:
        question = next(each for each in alike if each.subject == given.get("task", first.subject))
        paths = {name: _as_list(given[name]) for name in question.inputs if given[name]}
        missing_table(question, paths)
        read = [path for some in (*paths.values(), options.values()) for path in some]
        kind = check_output(given["output"], [p for p in read if isinstance(p, Path)], *suffixes)
        kind, language = "html" if kind == "htm" else kind, given["lang"]
        tune_process()
        registry = ModelRegistry(Store(given["models"]))
        by_model = question.is_about_a_task and registry.is_stored(question.task, given["name"])
        if by_model or question.inputs or registry.follows_the_record:
            registry.record = record_view(
                given["record"], for_a_model=by_model or question.obeys_events
            )
        served = serve(question, registry, given["name"], options.get("version"))
        files = {name: list(map(load, some)) for name, some in paths.items()}
        run = Run(question, served, language, options, registry)
        run = configuration(given["record"]).applied_to(run) if question.inputs else run
        result = respond(run, from_files(files, input_limits.SHEET_ROWS), kind)
        _deliver(result, given["output"], kind, language, as_json=given.get("as_json", False))

    return command


def _as_list(paths: Path | list[Path]) -> list[Path]:
    return paths if isinstance(paths, list) else [paths]


def _deliver(
    result: Result, output: Path | None, kind: str, language: Language, *, as_json: bool
) -> None:
    console.say(*result.read_log)
    console.warn(*result.warnings)
    if output:
        console.emit(result.render(kind, language_for(kind, language)), output)
    if as_json:
        console.emit_json(orjson.loads(result.render("json", language)))
    elif shown := result.on_terminal(language, wrote_file=bool(output)):
        console.emit(shown) if isinstance(shown, bytes) else console.emit_lines(text_table(shown))
    console.say(*result.summary)
    if result.failed:
        raise typer.Exit(1)
