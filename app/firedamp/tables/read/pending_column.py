"""The column in which the record says why a row is pending. Like any unread cell, it holds the row.

Where every cell of the row was understood, the reply should not blame one.
"""

from firedamp.tables.read.parsed_ledger import ParsedLedger
from firedamp_models.domain.unread import rows_holding

PENDING = "pending"
_NOT_UNDERSTOOD = ("[unread]", "[unread_sheet]", "[bad_value]")


def tell_pending_from_unread(parsed: ParsedLedger) -> None:
    readings = parsed.readings
    if not (readings.is_from_record and PENDING in readings.unread):
        return
    column = next(each for each in parsed.ledger.in_use if parsed.ledger.key_of(each) == PENDING)
    unread = {why for why in column.cells.values if any(m in str(why) for m in _NOT_UNDERSTOOD)}
    readings.pending = readings.unread[PENDING] & ~rows_holding(column.cells[:], unread)
