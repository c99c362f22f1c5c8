"""What calamine does not tell of an xlsx or ods file: a sheet's size, and where it has formulas."""

import io
import posixpath
import zipfile
from collections.abc import Callable, Mapping
from string import ascii_letters, digits
from typing import IO, TypeAlias, TypeVar
from xml.parsers import expat

from firedamp import input_limits
from firedamp.tables.read.sheets import Corner, Formula, Outline, Range, area, column_index
from firedamp_models.messages import FiredampError, Message
from firedamp_models.work import SUPERVISOR

Attributes: TypeAlias = Mapping[str, str]
Reader = TypeVar("Reader", bound="_XmlReader")
_SHORT_TEXT = 50  # in as many cells as a sheet may have, this still fits in memory
_DEEPEST, _MOST_NAMES, _LONGEST_TAG = 1000, 10_000, 8 * input_limits.MIB
_ODS_CELLS = ("table:table-cell", "table:covered-table-cell")


class Archive:
    def __init__(self, content: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(content))
        members = self._zip.infolist()
        _check_unpacked(sum(member.file_size for member in members))
        self._parts = {_key(member.filename): member for member in members}
        if len(self._parts) < len(members):
            raise zipfile.BadZipFile("a part is there twice")
        if damaged := self._zip.testzip():  # as is one that understates its size
            raise zipfile.BadZipFile(damaged)
        path = self._read(_Book(), "_rels/.rels").main_part
        if path.endswith(".bin"):
            raise FiredampError("broken_workbook", cause=Message("binary_workbook"))
        self._folder, name = posixpath.split(path)
        self._book = self._read(_Book(), path, self._beside(f"_rels/{name}.rels"))
        self._lengths = self._read(_SharedTexts(), self._beside("sharedStrings.xml")).lengths
        self.ods_sheets, self._unpacked = self._read(_OdsContent(), "content.xml").sheets, 0
        self.is_xlsx, self.never_calculated = bool(self._book.links), self._book.never_calculated

    def outline(self, name: str) -> Outline:
        """Of a sheet of an xlsx file."""
        path = self._beside(self._book.targets[self._book.links[name]])
        self._unpacked += self._parts[_key(path)].file_size  # many sheets may name one part
        _check_unpacked(self._unpacked)
        return self._read(_Worksheet(self._lengths), path).finish()

    def _beside(self, target: str) -> str:
        return posixpath.join(self._folder, target)

    def _read(self, reader: Reader, *paths: str) -> Reader:
        for member in filter(None, map(self._parts.get, map(_key, paths))):
            with self._zip.open(member) as file:
                reader.read(file)
        return reader


def _key(path: str) -> str:
    """calamine finds a part whatever its case and slashes, and must find the same one."""
    return path.replace("\\", "/").lower().removeprefix("/")


def _check_unpacked(size: int) -> None:
    if size > input_limits.UNPACKED_BYTES:
        raise FiredampError("unpacks_too_large", most=input_limits.UNPACKED_BYTES)


def _local(name: str) -> str:
    return name.rpartition(":")[2]


class _XmlReader:
    """Reads XML as it comes, in bounded memory. `start` must add one to `depth`."""

    start: Callable[[str, Attributes], None]
    text: Callable[[str], None] | None

    def __init__(self) -> None:
        self.depth, self._closed = 0, list[str]()
        self.end: Callable[[str], None] = self._closed.append  # quicker than counting in Python

    def read(self, file: IO[bytes]) -> None:
        def refuse(*_: object) -> None:
            raise expat.ExpatError("XML that no spreadsheet program writes")

        names: dict[str, str] = {}
        parser = expat.ParserCreate(intern=names)
        parser.StartElementHandler, parser.EndElementHandler = self.start, self.end
        parser.CharacterDataHandler = self.text
        parser.StartDoctypeDeclHandler = refuse  # its entities can expand without bound
        while block := file.read(input_limits.MIB):
            parser.Parse(block)
            self.depth -= len(self._closed)
            self._closed.clear()
            unparsed = file.tell() - parser.CurrentByteIndex
            if self.depth > _DEEPEST or len(names) > _MOST_NAMES or unparsed > _LONGEST_TAG:
                refuse()
            self.check()
        parser.Parse(b"", True)

    def check(self) -> None:
        SUPERVISOR.get().checkpoint()


class _Book(_XmlReader):
    """The list of sheets, and the links that lead to it and from it to them."""

    text = None

    def __init__(self) -> None:
        super().__init__()
        self.links, self.targets = dict[str, str](), dict[str, str]()
        self.main_part, self.never_calculated = "xl/workbook.xml", False

    def start(self, tag: str, attributes: Attributes) -> None:
        self.depth += 1
        name, given = _local(tag), {_local(key): text for key, text in attributes.items()}
        if name == "sheet" and "id" in given:
            self.links.setdefault(given["name"], given["id"])
        elif name == "Relationship":
            self.targets[given["Id"]] = given["Target"]
            if given.get("Type", "").endswith("/officeDocument"):
                self.main_part = given["Target"]
        elif name == "calcPr":
            self.never_calculated = given.get("fullCalcOnLoad", "").strip() in ("1", "true")


class _SharedTexts(_XmlReader):
    def __init__(self) -> None:
        super().__init__()
        self.lengths: list[int] = []

    def start(self, tag: str, attributes: Attributes) -> None:
        self.depth += 1
        if _local(tag) == "si":
            self.lengths.append(0)

    def text(self, piece: str) -> None:
        if self.lengths:
            self.lengths[-1] += len(piece)


class _Worksheet(_XmlReader):
    """A row or a cell that does not say where it is follows the one before (ECMA-376, 18.3.1)."""

    def __init__(self, lengths: list[int]) -> None:
        super().__init__()
        self._outline, self._lengths, self._columns = Outline(), lengths, dict[str, int]()
        self._row, self._row_number, self._down, self._across = -1, "", 0, -1
        self._cell: Attributes | None = None
        self._is_empty, self._is_shared, self._value = True, False, list[str]()
        self.text = self._value.append if max(lengths, default=0) > _SHORT_TEXT else None

    def start(self, tag: str, attributes: Attributes) -> None:
        """This runs twice for every cell, so the usual cell is dealt with here, with no call."""
        self.depth += 1
        name = _local(tag) if ":" in tag else tag
        if name == "c":
            if self._is_shared:
                self._count_shared_text()
            self._cell, self._is_empty, self._down = attributes, True, self._row
            if "r" not in attributes:
                self._across += 1
            elif (letters := attributes["r"].removesuffix(self._row_number)) in self._columns:
                self._across = self._columns[letters]
            else:
                self._down, self._across = _corner(attributes["r"])
                self._columns[attributes["r"].rstrip(digits)] = self._across
        elif name in ("v", "f", "is") and self._cell is not None:
            if self._is_empty:
                outline, self._is_empty = self._outline, False
                outline.stored += 1
                if self._down >= outline.height:
                    outline.height = self._down + 1
                if self._across >= outline.width:
                    outline.width = self._across + 1
            if name == "f":
                self._add_formula(attributes, is_text=self._cell.get("t") == "str")
            elif self.text:
                self._value.clear()
                self._is_shared = self._cell.get("t") == "s"
        elif name == "row":
            number = attributes.get("r", "").lstrip(ascii_letters)
            self._row, self._across = int(number) - 1 if number else self._row + 1, -1
            self._row_number = str(self._row + 1)
        elif name == "mergeCell":
            self._outline.merged.append(_range(attributes["ref"]))
        elif name == "extLst":  # where validations and sparklines have formulas of their own
            self._cell = None
            self._count_shared_text()

    def _add_formula(self, attributes: Attributes, is_text: bool) -> None:
        """Each cell of a shared formula has the tag. Of an array, only the first has."""
        here, outline = (self._down, self._across), self._outline
        outline.formulas.append(Formula((here, here), is_text))
        if "ref" in attributes and attributes.get("t") != "shared":
            outline.formulas.append(Formula(cells := _range(attributes["ref"]), is_text))
            outline.copies += area(cells) - 1
            outline.reach(cells[1])

    def _count_shared_text(self) -> None:
        if self._is_shared and (number := "".join(self._value).split(maxsplit=1)):
            at = int(number[0]) if number[0].isdecimal() else 0
            self._outline.characters += self._lengths[at] if at < len(self._lengths) else 0
        self._is_shared = False

    def check(self) -> None:
        super().check()
        self._outline.check_size()

    def finish(self) -> Outline:
        self._count_shared_text()
        return self._outline


def _corner(address: str) -> Corner:
    letters = address.rstrip(digits)
    if not (number := int(address[len(letters) :])) or not letters.isalpha() or len(letters) > 7:
        raise ValueError(f"no cell is called {address}")
    return number - 1, column_index(letters)


def _range(address: str) -> Range:
    downs, acrosses = zip(*map(_corner, address.replace("$", "").split(":")), strict=True)
    return (min(downs), min(acrosses)), (max(downs), max(acrosses))


class _OdsContent(_XmlReader):
    """Tags go by their usual prefixes, as calamine finds no sheet under any others."""

    def __init__(self) -> None:
        super().__init__()
        self.sheets: list[tuple[str, Outline]] = []
        self._outline, self.end = Outline(), self._end
        self._down = self._across = self._rows = self._characters = self._cell_depth = 0
        self._cell: Attributes = {}
        self._has_paragraph = False

    def start(self, tag: str, attributes: Attributes) -> None:
        self.depth += 1
        if self._cell_depth:
            self._has_paragraph |= tag == "text:p"
            self._characters += _count(attributes, "text:c") if tag == "text:s" else 0
        elif tag in _ODS_CELLS:
            self._cell, self._cell_depth = attributes, self.depth
            self._characters, self._has_paragraph = 0, False
        elif tag == "table:table-row":
            self._down += self._rows
            self._across, self._rows = 0, _count(attributes, "table:number-rows-repeated")
        elif tag == "table:table":
            self._outline, self._down, self._rows = Outline(), 0, 0
            self.sheets.append((attributes.get("table:name", ""), self._outline))

    def text(self, piece: str) -> None:
        self._characters += len(piece)

    def _end(self, _: str) -> None:
        if self.depth == self._cell_depth:
            self._add_cell(self._cell, self._outline)
            self._cell_depth = 0
        self.depth -= 1

    def _add_cell(self, cell: Attributes, outline: Outline) -> None:
        first, formula = (self._down, self._across), cell.get("table:formula", "")
        self._across += _count(cell, "table:number-columns-repeated")
        last = self._down + self._rows - 1, self._across - 1
        if (corner := _spanning(first, cell, "table:number")) != first:
            outline.merged.append((first, corner))
        has_value = any(key.startswith("office:") for key in cell)
        if has_value or formula:
            texts = self._characters + len(formula) + len(cell.get("office:string-value", ""))
            outline.characters += texts * area((first, last))
            last = _spanning(last, cell, "table:number-matrix") if formula else last
            outline.stored += 1
            outline.copies += area((first, last)) - 1
            outline.reach(last)
        # LibreOffice saves a result of empty text as an empty paragraph with no value.
        if formula and (has_value or self._characters or not self._has_paragraph):
            outline.formulas.append(Formula((first, last), is_text=True))

    def check(self) -> None:
        super().check()
        self._outline.check_size()


def _count(attributes: Attributes, name: str) -> int:
    return max(1, int(attributes[name])) if name in attributes else 1


def _spanning(first: Corner, cell: Attributes, prefix: str) -> Corner:
    rows, columns = (
        _count(cell, f"{prefix}-rows-spanned"),
        _count(cell, f"{prefix}-columns-spanned"),
    )
    return first[0] + rows - 1, first[1] + columns - 1
