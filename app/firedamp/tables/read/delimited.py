"""csv and tsv files."""

import codecs
import csv
import io
import re
from collections import Counter
from itertools import islice

from firedamp.tables.read.csv_cells import split
from firedamp.tables.read.sheets import Sheet
from firedamp_models.messages import FiredampError

# Windows-1252 is left out, as a small GBK table fits it too.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030"]
DELIMITERS = ",;\t|"
_HEAD_BYTES = 100_000
_SPARE_LINES = 10_000  # for titles, notes and repeated headers
_LINE = re.compile(rb'(?:[^"\n]++|"[^"]*+")++')
_HINT = re.compile(rf"sep=([{DELIMITERS}])[\r\n]*", re.I)  # Excel's; it is not a row
_MARKUP = re.compile(
    r"\s*(<(\?xml|!doctype|html|head|body|meta|table|workbook)|mime-version:)", re.I
)


def read_delimited(content: bytes, name: str, encoding: str | None) -> Sheet:
    data = _as_utf8(content, encoding).removeprefix(codecs.BOM_UTF8)
    head = data[:_HEAD_BYTES].decode(errors="ignore")  # it may end inside a character
    if _MARKUP.match(head):  # what many programs export under the name .xls
        raise FiredampError("markup_file")
    delimiters = DELIMITERS
    if hint := _HINT.match(head):
        delimiters, data, head = hint[1], data[len(hint[0].encode()) :], head[hint.end() :]
    regularity = {each: _regularity(head, each) for each in delimiters}
    delimiter = max(delimiters, key=regularity.__getitem__)
    columns, lengths = split(data, delimiter, usual_width=regularity[delimiter][1])
    return Sheet(name, columns, row_lengths=lengths)


def _as_utf8(content: bytes, encoding: str | None) -> bytes:
    import chardet

    encoding = encoding or chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=ENCODINGS, no_match_encoding=None
    )["encoding"]  # fmt: skip
    try:
        text = content.decode(encoding or "utf-8")
        return content if encoding == "utf-8" else text.encode()
    except LookupError as error:
        raise FiredampError("unknown_encoding", encoding=encoding) from error
    except ValueError as error:
        raise FiredampError("not_a_table", encoding=encoding or "UTF-8, GBK, UTF-16") from error


def _regularity(head: str, delimiter: str) -> tuple[int, int]:
    """How many lines split alike, and into how many cells. Titles defeat `csv.Sniffer`, and decimal
    commas split data rows but not the header, so the most lines agree on the true delimiter."""
    rows = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter, skipinitialspace=True)
    widths = Counter(map(len, islice(rows, 200)))
    return max(((lines, width) for width, lines in widths.items() if width > 1), default=(0, 1))


def check_lines(content: bytes, most: int) -> None:
    """Refuses a text file with far more rows than `most`, unparsed. The exact count comes later."""
    if content.count(b"\n") > most + _SPARE_LINES and b"\0" not in content[:1000]:  # not UTF-16
        filled = (line for line in _LINE.finditer(content) if line[0].strip(b'\r\n\t ,;|"'))
        if next(islice(filled, most + _SPARE_LINES, None), None):
            raise FiredampError("too_many_rows", most=most)
