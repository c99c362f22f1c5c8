"""`models list`, `show` and `activate`."""

from typing import Annotated, Any

from typer import Option, Typer

from firedamp.cli import options as o
from firedamp.cli.console import console
from firedamp.cli.record import record_view
from firedamp.results.wording import card_in_words
from firedamp.store.forgetting import forgotten_by
from firedamp.store.registry import ModelRegistry
from firedamp.store.versions import DEFAULT_NAME, Store
from firedamp_models.artifact.plain_data import to_plain
from firedamp_models.domain.fields import Task
from firedamp_models.messages import Message, quoted

app = Typer(help="The stored models: history and rollback.", no_args_is_help=True)


@app.command("list", cls=o.Command)
def list_versions(
    models: o.Models = None,
    record: o.RecordPlace = None,
    name: str | None = None,
    as_json: o.Json = False,
    lang: o.Lang = "en",
) -> None:
    """List every version; * marks the active ones."""
    store = Store(models)
    store.require()
    histories = [store.history(t, n) for t in Task for n in store.names(t) if name in (None, n)]
    rows = [each.summary(version, lang) for each in histories for version in each.versions()]
    if as_json:
        console.emit_json(rows)
    elif rows:
        console.emit_lines([_line(row) for row in rows])
    else:
        console.say(Message("store_empty", path=str(store.root)))


@app.command(cls=o.Command)
def show(
    task: o.TaskName,
    as_json: o.Json = False,
    models: o.Models = None,
    record: o.RecordPlace = None,
    name: o.Name = DEFAULT_NAME,
    version: o.Version = None,
    lang: o.Lang = "en",
) -> None:
    """Show a model's card."""
    stored = ModelRegistry(Store(models)).version(task, name, version).require_model().card
    card = to_plain(stored)
    if as_json:
        console.emit_json(card)
    elif lang == "zh":
        console.emit_lines(_outline(card_in_words(stored, lang)))
    else:
        console.emit_lines(_outline(card))


@app.command(cls=o.Command)
def activate(
    task: o.TaskName,
    version: str,
    models: o.Models = None,
    record: o.RecordPlace = None,
    name: o.Name = DEFAULT_NAME,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what danger it forgets.")] = False,
    lang: o.Lang = "en",
) -> None:
    """Serve another version. Running servers follow within seconds."""
    history = (store := Store(models)).history(task, name)
    model, registry = history.load(version), ModelRegistry(store, record=record_view(record))
    forgotten = forgotten_by(model, history.active(), registry)
    console.warn(*forgotten.warnings)
    if not dry_run:
        history.activate(version)
    code = "would_activate" if dry_run else "activated"
    console.say(
        Message(
            code, task=task.value, name=name, version=version, count=len(forgotten.measurements)
        )
    )


def _line(row: dict[str, Any]) -> str:
    task, name, version, active, *_ = row.values()
    shown = (
        key for key in ("method", "rows", "no_skill", "rmse", "brier", "error") if row.get(key)
    )
    details = [key if row[key] is True else f"{key}={row[key]}" for key in shown]
    return "  ".join(["*" if active else " ", f"{task:11}", name, version, *details])


def _outline(tree: dict[str, Any], indent: str = "") -> list[str]:
    lines = []
    for key, value in tree.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            value = {str(next(iter(item.values()))): _inline(item) for item in value}
        if isinstance(value, dict):
            lines += [f"{indent}{quoted(key)}:", *_outline(value, indent + "  ")]
        else:
            shown = f"{value:.4g}" if isinstance(value, float) else value
            lines.append(quoted(f"{indent}{key}: {shown}"))
    return lines


def _inline(item: dict[str, Any]) -> str:
    return ", ".join(f"{key} {value}" for key, value in list(item.items())[1:] if value != "")
