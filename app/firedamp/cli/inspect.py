"""`inspect`."""

from typing import Any

from firedamp.cli import options as o
from firedamp.cli.console import console
from firedamp.questions.options import POSITIVE, READING, reading_options
from firedamp.tables.read import inspection
from firedamp.tables.read.ledger import Ledger


@o.taking(*READING, POSITIVE)
def inspect(table: o.TablePath, options: dict[str, Any], lang: o.Lang = "en") -> None:
    """Show how a table reads: its fields, units, gaps and bad cells."""
    ledger = Ledger.from_path(table, reading_options(options))
    console.emit_lines([message.text(lang) for message in inspection.inspect(ledger)])
