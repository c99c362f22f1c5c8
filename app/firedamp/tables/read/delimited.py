"""csv and tsv files."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice, repeat, zip_longest

from firedamp import input_limits
from firedamp.tables.read.sheets import Cell, Sheet, check_size
from firedamp_models.messages import FiredampError

# Windows-1252 is left out, as a small GBK table fits it too.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030"]
DELIMITERS = ",;\t|"
_SPARE_LINES = 10_000  # for titles, notes and repeated headers
_LINE = re.compile(rb'(?:[^"\n]++|"[^"]*+")++')
_MARKUP = re.compile(
    r"\s*(<(\?xml|!doctype|html|head|body|meta|table|workbook)|mime-version:)", re.I
)


def read_delimited(content: bytes, name: str, encoding: str | None) -> Sheet:
    text = _decode(content, encoding).removeprefix("\ufeff")
    if _MARKUP.match(text):  # what many programs export under the name .xls
        raise FiredampError("markup_file")
    if text[:4].lower() == "sep=" and text[4:5] in DELIMITERS:  # Excel's hint; it is not a row
        delimiter, text = text[4], text[5:].lstrip("\r\n")
    else:
        delimiter = max(DELIMITERS, key=lambda candidate: _regularity(text[:50_000], candidate))
    check_size(max(text.count("\n"), text.count("\r")), 1)
    if text.count(delimiter) > input_limits.CELLS:
        raise FiredampError("too_many_cells", most=input_limits.CELLS)
    if columns := _rectangle(text, delimiter):
        return Sheet(name, columns)
    rows: list[list[Cell]] = []
    try:
        rows.extend(_records(text, delimiter, strict=True))  # else a stray quote swallows rows
    except csv.Error as error:
        raise FiredampError("broken_csv", row=len(rows) + 1, cause=str(error)) from error
    lengths = list(map(len, rows))
    input_limits.check_columns(max(lengths, default=0))
    check_size(len(rows), max(lengths, default=0))
    return Sheet(name, list(map(list, zip_longest(*rows, fillvalue=""))), row_lengths=lengths)


def _decode(content: bytes, encoding: str | None) -> str:
    import chardet

    encoding = encoding or chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=ENCODINGS, no_match_encoding=None
    )["encoding"]  # fmt: skip
    try:
        return content.decode(encoding or "utf-8")
    except LookupError as error:
        raise FiredampError("unknown_encoding", encoding=encoding) from error
    except ValueError as error:
        raise FiredampError("not_a_table", encoding=encoding or "UTF-8, GBK, UTF-16") from error


def _rectangle(text: str, delimiter: str) -> list[list[Cell]] | None:
    """Unquoted rows of one length split straight into columns, five times as fast as by row."""
    text = text.replace("\r\n", "\n").removesuffix("\n")
    if '"' in text or "\r" in text:
        return None
    counts = set(map(str.count, text.split("\n"), repeat(delimiter)))
    if len(counts) > 1:
        return None
    input_limits.check_columns(width := counts.pop() + 1)
    cells = text.replace("\n", delimiter).split(delimiter)
    return [cells[start::width] for start in range(width)]


def _records(text: str, delimiter: str, strict: bool) -> Iterable[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _regularity(head: str, delimiter: str) -> tuple[int, int]:
    """How many lines split alike. Titles defeat `csv.Sniffer`, and decimal commas split data rows
    but not the header, so the true delimiter is the one that the most lines agree on."""
    widths = Counter(map(len, islice(_records(head, delimiter, strict=False), 200)))
    return max(((lines, width) for width, lines in widths.items() if width > 1), default=(0, 0))


def check_lines(content: bytes, most: int) -> None:
    """Refuses a text file with far more rows than `most`, unparsed. The exact count comes later."""
    if content.count(b"\n") > most + _SPARE_LINES and b"\0" not in content[:1000]:  # not UTF-16
        filled = (line for line in _LINE.finditer(content) if line[0].strip(b'\r\n\t ,;|"'))
        if next(islice(filled, most + _SPARE_LINES, None), None):
            raise FiredampError("too_many_rows", most=most)
