"""The command line. Each command imports what it needs when it runs, so that it starts fast."""

import logging
import sys
import traceback
from functools import partial

import typer

from firedamp.cli import inspect, keys, models, record, serve, training
from firedamp.cli.console import console
from firedamp.cli.options import Command
from firedamp.cli.questions import add_commands
from firedamp.questions.registry import QUESTIONS
from firedamp_models.messages import FiredampError, Message

FAILED = 3  # Python's own 1 would say that the result was written, with some rows failed


def build() -> typer.Typer:
    app = typer.Typer(
        help="Seam gas content, outburst risk and gap filling for underground coal mines.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    command = partial(app.command, cls=Command)
    command()(serve.serve)
    command("train", help="Fit, validate and store a model.")(training.train_or_compare)
    command("compare", help="Score every method on the same folds; store nothing.")(
        training.train_or_compare
    )
    command()(inspect.inspect)
    add_commands(app, QUESTIONS)
    app.add_typer(record.app, name="record")
    app.add_typer(keys.app, name="keys")
    app.add_typer(models.app, name="models")
    command(hidden=True)(training.rebuild_demos)
    return app


def main(arguments: list[str] | None = None) -> None:
    logging.getLogger("firedamp").addHandler(logging.NullHandler())  # faults are said once, below
    try:
        build()(arguments, prog_name="firedamp")
    except FiredampError as error:
        console.refuse(error.message)
    except OSError as error:
        path = str(error.filename or "")
        console.refuse(Message("file_error", path=path, cause=error.strerror or str(error)))
    except MemoryError:
        console.refuse(Message("out_of_memory"), FAILED)
    except Exception:
        traceback.print_exc()
        sys.exit(FAILED)
