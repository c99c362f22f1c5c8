"""The stated limits on input, all set above real use."""

from firedamp_models.messages import FiredampError

MIB = 2**20
ROW_BODY_BYTES = MIB // 4
BULK_BYTES = 64 * MIB  # a batch, an upload or a file on the command line
UNPACKED_BYTES = 256 * MIB
REQUEST_ROWS = 100_000
NEW_PLACES = 5000  # that one ledger may add to the record, whose board shows them all
SHEET_ROWS = 1_048_576  # Excel's own
COLUMNS = 256
FILES = 20  # in one upload
CELLS = 5_000_000
TEXT_LENGTH = 200  # an id or a category in JSON
WORKBOOK_TEXT = 32_000_000  # characters, with repeated and merged cells written out
WORK_SECONDS = 120  # as estimated for one core
ANSWERED_CELLS = 10_000_000  # rows by factors; an explanation counts four times
PRINTED_ROWS, PRINTED_FORMS, PRINTED_BYTES = 20_000, 1000, 32 * MIB  # in one document


def check_rows(count: int, most: int = REQUEST_ROWS) -> None:
    if count > most:
        raise FiredampError("too_many_rows", most=most)


def check_places(count: int) -> None:
    if count > NEW_PLACES:
        raise FiredampError("too_many_places", most=NEW_PLACES)


def check_columns(count: int) -> None:
    if count > COLUMNS:
        raise FiredampError("too_many_columns", most=COLUMNS)


def check_text(characters: int) -> None:
    if characters > WORKBOOK_TEXT:
        raise FiredampError("too_much_text", most=WORKBOOK_TEXT)


def check_work(rows: int, seconds: float, cells: int) -> None:
    if (share := max(seconds / WORK_SECONDS, cells / ANSWERED_CELLS)) > 1:
        raise FiredampError("too_much_work", rows=int(rows / share))


def check_printed(*, rows: int = 0, forms: int = 0, size: int = 0) -> None:
    if rows > PRINTED_ROWS or forms > PRINTED_FORMS or size > PRINTED_BYTES:
        most = {"rows": PRINTED_ROWS, "forms": PRINTED_FORMS, "mib": PRINTED_BYTES // MIB}
        raise FiredampError("too_long_to_print", **most)
