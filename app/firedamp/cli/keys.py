"""`keys add`, `list` and `remove`."""

from typing import Annotated

from typer import Argument, Option, Typer

from firedamp.cli import options as o
from firedamp.cli.console import console
from firedamp.cli.record import opened, user
from firedamp.cli.text_table import text_table
from firedamp.record import clock
from firedamp.record.keys import KeyRole, check_name
from firedamp_models.messages import FiredampError, Message

app = Typer(help="Named keys for the record and the service.", no_args_is_help=True)
Name = Annotated[str, Argument(metavar="NAME", help="Whose key it is. Entries carry this name.")]


@app.command(cls=o.Command)
def add(
    name: Name,
    role: Annotated[KeyRole, Option()],
    record: o.RecordPlace = None,
    lang: o.Lang = "en",
) -> None:
    """Print a new key. Only its hash is stored, so it cannot be shown again."""
    check_name(name)
    with opened(record) as found, found.changing(user()) as change:
        key = change.add_key(name, role)
    console.emit(f"{key}\n".encode())
    console.say(Message("key_added", name=name, role=role.value))


@app.command("list", cls=o.Command)
def list_keys(as_json: o.Json = False, record: o.RecordPlace = None, lang: o.Lang = "en") -> None:
    """List the keys that work."""
    with opened(record, to_read=True) as found, found.snapshot() as snapshot:
        rows = [
            {"name": key.name, "role": key.role, "added_at": clock.shown(key.added_at)}
            for key in snapshot.keys_in_use()
        ]
    if as_json:
        console.emit_json(rows)
    elif rows:
        console.emit_lines(text_table([row[name] for row in rows] for name in rows[0]))


@app.command(cls=o.Command)
def remove(name: Name, record: o.RecordPlace = None, lang: o.Lang = "en") -> None:
    """Revoke a key. Running servers refuse it from their next request."""
    with opened(record) as found:
        if not found.database.exists():
            raise FiredampError("unknown_key", name=name)
        with found.changing(user()) as change:
            change.remove_key(name)
    console.say(Message("key_removed", name=name))
