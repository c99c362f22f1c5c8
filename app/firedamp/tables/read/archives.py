"""What calamine does not tell of an xlsx or ods file: its size, and formulas with no result."""

import io
import re
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from xml.etree import ElementTree

from firedamp import input_limits
from firedamp.tables.read.sheets import Corner
from firedamp_models.messages import FiredampError

_FILLED_COLUMN = re.compile(rb' r="([A-Z]+)\d+"[^>/]{0,99}>')
_LAST_FILLED_ROW = re.compile(rb'.* r="[A-Z]+(\d+)"[^>/]{0,99}>', re.DOTALL)
_FORMULA = re.compile(
    rb' r="([A-Z]+)(\d+)"([^>/]{0,99})>\s*<(?:\w+:)?f[ />][^<]*(?:</(?:\w+:)?f>\s*)?'
    rb"(?:<(?:\w+:)?v>([^<]{0,2}))?"
)
_CELL = re.compile(rb"<(?:\w+:)?c[ />]")
_UNPLACED_CELL = re.compile(rb"<c(?! r=)(?:>| (?![^>]{0,99}\br=))")
_ROW_NUMBER = re.compile(rb'row r="(\d{1,9})"')
_SHARED_TEXT = re.compile(r"<(?:\w+:)?si\b")
_SHARED_CELL = re.compile(rb"""t=["']s["'][^>]{0,99}>\s*<(?:\w+:)?v>\s*(\d{1,9})""")
_SHORT_TEXT = 50  # in as many cells as a sheet may have, this still fits in memory
_RECALCULATE = re.compile(rb'fullCalcOnLoad="(1|true)"')
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


@dataclass
class Outline:
    """calamine allocates a sheet's whole rectangle, so one far cell can cost gigabytes."""

    height: int = 0
    width: int = 0
    characters: int = 0  # calamine copies a text for every cell that repeats it
    uncalculated: list[Corner] = field(default_factory=list)
    merged: list[tuple[Corner, Corner]] | None = None  # where calamine cannot list them


def outline_sheets(content: bytes) -> dict[str, Outline]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > input_limits.UNPACKED_BYTES:
            raise FiredampError("unpacks_too_large", most=input_limits.UNPACKED_BYTES)
        names = archive.namelist()
        book = archive.read("xl/workbook.xml") if "xl/workbook.xml" in names else b""
        never_calculated = bool(_RECALCULATE.search(book))
        # Every member is read, as that also fails one that understates its size.
        lengths = _shared_lengths(archive)
        found = {name: _scan(archive, name, never_calculated, lengths) for name in names}
        if not book:
            return _outline_ods(archive) if "content.xml" in names else {}
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    by_file = {PurePosixPath(name).name: outline for name, outline in found.items()}
    files = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
    return {
        sheet.attrib["name"]: by_file.get(files.get(link, ""), Outline())
        for sheet in ElementTree.fromstring(book).iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id")
    }


def _shared_lengths(archive: zipfile.ZipFile) -> list[int]:
    """Of the texts that cells refer to, in characters, or a little more."""
    names = [name for name in archive.namelist() if name.lower().endswith("sharedstrings.xml")]
    texts = _SHARED_TEXT.split(archive.read(names[0]).decode(errors="replace"))[1:] if names else []
    return [max(len(text) - len("<t></t></si>"), 0) for text in texts]


def _scan(
    archive: zipfile.ZipFile, name: str, never_calculated: bool, lengths: list[int]
) -> Outline:
    outline, rest, has_long_text = Outline(), b"", max(lengths, default=0) > _SHORT_TEXT
    with archive.open(name) as member:
        while block := member.read(input_limits.MIB):
            if "worksheets/" not in name:
                continue
            text, _, rest = (rest[-input_limits.MIB :] + block).rpartition(b"row>")  # whole cells
            if letters := set(_FILLED_COLUMN.findall(text)):
                last = _LAST_FILLED_ROW.match(text)  # rows are stored in order
                outline.width = max(outline.width, *map(_column_number, letters))
                outline.height = max(outline.height, int(last[1]) if last else 0)
            if _UNPLACED_CELL.search(text):  # a cell need not say where it is
                rows = text.split(b"row>")
                outline.width = max(outline.width, *(len(_CELL.findall(row)) for row in rows))
                numbered = map(int, _ROW_NUMBER.findall(text))
                outline.height = max(outline.height + len(rows), max(numbered, default=0))
            if has_long_text:
                shared = Counter(map(int, _SHARED_CELL.findall(text))).items()
                outline.characters += sum(lengths[at] * n for at, n in shared if at < len(lengths))
            if b"<f" in text or b":f" in text:
                outline.uncalculated += [
                    (int(number) - 1, _column_number(at) - 1)
                    for at, number, attributes, result in _FORMULA.findall(text)
                    if _has_no_result(attributes, result, never_calculated)
                ]
    return outline


def _has_no_result(attributes: bytes, result: bytes, never_calculated: bool) -> bool:
    """Programs that write formulas seldom compute them, and store nothing or 0 instead."""
    if never_calculated:
        return result in (b"", b"0")
    return not result and b't="str"' not in attributes


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**at for at, letter in enumerate(letters[:5][::-1]))


def _outline_ods(archive: zipfile.ZipFile) -> dict[str, Outline]:
    def count(element: ElementTree.Element, of: str) -> int:
        return int(element.get(f"{_ODS}number-{of}", 1))

    outlines, outline, merged, down = {}, Outline(), list[tuple[Corner, Corner]](), 0
    for _, element in ElementTree.iterparse(archive.open("content.xml")):
        if element.tag == f"{_ODS}table":
            outline.merged = merged
            outlines[element.get(f"{_ODS}name", "")] = outline
            outline, merged, down = Outline(), [], 0
        elif element.tag == f"{_ODS}table-row":
            across, next_down = 0, down + count(element, "rows-repeated")
            for cell in element:
                rows, columns = count(cell, "rows-spanned"), count(cell, "columns-spanned")
                if rows * columns > 1:
                    merged.append(((down, across), (down + rows - 1, across + columns - 1)))
                if cell.get(f"{_ODS}formula") and not cell.get(_ODS_VALUE_TYPE) and not len(cell):
                    outline.uncalculated.append((down, across))
                across += (repeated := count(cell, "columns-repeated"))
                outline.characters += sum(map(len, cell.itertext())) * repeated * (next_down - down)
                if cell.get(_ODS_VALUE_TYPE) or cell.get(f"{_ODS}formula"):
                    outline.height, outline.width = next_down, max(outline.width, across)
            down = next_down
            element.clear()
    return outlines
