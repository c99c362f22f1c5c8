"""`inspect`."""

from dataclasses import replace
from typing import Any

from firedamp.cli import options as o
from firedamp.cli.console import console
from firedamp.cli.record import configuration
from firedamp.questions.options import POSITIVE, READING, reading_options
from firedamp.record.kinds import POINTS
from firedamp.tables.read import inspection
from firedamp.tables.read.ledger import Ledger


@o.taking(*READING, POSITIVE)
def inspect(
    table: o.TablePath, options: dict[str, Any], record: o.RecordPlace = None, lang: o.Lang = "en"
) -> None:
    """Show how a table reads: its fields, units, gaps and bad cells."""
    remembered = configuration(record).remembered[POINTS]
    ledger = Ledger.from_path(table, replace(reading_options(options), remembered=remembered))
    console.emit_lines([message.text(lang) for message in inspection.inspect(ledger)])
