"""What calamine does not tell of an xlsx or ods file: a sheet's size, formulas and comments."""

import io
import posixpath
import zipfile
from string import ascii_letters, digits
from typing import TypeVar

from firedamp import input_limits
from firedamp.tables.read.ods_content import OdsContent
from firedamp.tables.read.sheets import Comment, Formula, Outline, area, check_size
from firedamp.tables.read.xml_parts import Attributes, XmlReader, corner_at, local_name, range_at
from firedamp_models.messages import FiredampError, Message

Reader = TypeVar("Reader", bound="XmlReader")
_SHORT_TEXT = 50  # in as many cells as a sheet may have, this still fits in memory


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
        self.ods_sheets, self._unpacked = self._read(OdsContent(), "content.xml").sheets, 0
        self.is_xlsx, self.never_calculated = bool(self._book.links), self._book.never_calculated

    def outline(self, name: str) -> Outline:
        """Of a sheet of an xlsx file."""
        path = self._beside(self._book.targets[self._book.links[name]])
        folder, part = posixpath.split(path)
        links = self._read(_Book(), posixpath.join(folder, f"_rels/{part}.rels")).comment_parts
        comments = [posixpath.normpath(posixpath.join(folder, link)) for link in links]
        for each in (path, *comments):  # many sheets may name one part
            self._unpacked += self._parts[_key(each)].file_size
        _check_unpacked(self._unpacked)
        outline = self._read(_Worksheet(self._lengths), path).finish()
        outline.comments = self._read(_Comments(), *comments).finish()
        return outline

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


class _Book(XmlReader):
    """The list of sheets, and the links that lead to it and from it to them."""

    text = None

    def __init__(self) -> None:
        super().__init__()
        self.links, self.targets = dict[str, str](), dict[str, str]()
        self.main_part, self.never_calculated = "xl/workbook.xml", False
        self.comment_parts: list[str] = []  # among a sheet's links

    def start(self, tag: str, attributes: Attributes) -> None:
        self.depth += 1
        name, given = local_name(tag), {local_name(key): text for key, text in attributes.items()}
        if name == "sheet" and "id" in given:
            self.links.setdefault(given["name"], given["id"])
        elif name == "Relationship":
            self.targets[given["Id"]] = given["Target"]
            if given.get("Type", "").endswith("/officeDocument"):
                self.main_part = given["Target"]
            elif given.get("Type", "").endswith(("/comments", "/threadedComment")):
                self.comment_parts.append(given["Target"])
        elif name == "calcPr":
            self.never_calculated = given.get("fullCalcOnLoad", "").strip() in ("1", "true")


class _SharedTexts(XmlReader):
    def __init__(self) -> None:
        super().__init__()
        self.lengths: list[int] = []

    def start(self, tag: str, attributes: Attributes) -> None:
        self.depth += 1
        if local_name(tag) == "si":
            self.lengths.append(0)

    def text(self, piece: str) -> None:
        if self.lengths:
            self.lengths[-1] += len(piece)


class _Comments(XmlReader):
    """Notes (ECMA-376, 18.7) and threaded comments. Excel repeats each thread as a note by an
    author called tc=ID, under a paragraph for older programs."""

    def __init__(self) -> None:
        super().__init__()
        self._authors: list[list[str]] = []
        self._found: list[tuple[Attributes, list[str]]] = []
        self._pieces: list[str] = []

    def start(self, tag: str, attributes: Attributes) -> None:
        self.depth += 1
        if (name := local_name(tag)) == "author":
            self._pieces = []
            self._authors.append(self._pieces)
        elif name in ("comment", "threadedComment"):
            self._pieces = []
            self._found.append((attributes, self._pieces))

    def text(self, piece: str) -> None:
        self._pieces.append(piece)

    def check(self) -> None:
        super().check()
        check_size(1, len(self._authors) + len(self._found))

    def finish(self) -> list[Comment]:
        authors = {str(at): "".join(each).strip() for at, each in enumerate(self._authors)}
        threads = {given["ref"] for given, _ in self._found if "authorId" not in given}
        comments = []
        for given, pieces in self._found:
            author = authors.get(given.get("authorId", ""), "")
            if not (author.startswith("tc=") and given["ref"] in threads):
                comments.append(Comment(range_at(given["ref"]), "".join(pieces), author))
        return comments


class _Worksheet(XmlReader):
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
        name = local_name(tag) if ":" in tag else tag
        if name == "c":
            if self._is_shared:
                self._count_shared_text()
            self._cell, self._is_empty, self._down = attributes, True, self._row
            if "r" not in attributes:
                self._across += 1
            elif (letters := attributes["r"].removesuffix(self._row_number)) in self._columns:
                self._across = self._columns[letters]
            else:
                self._down, self._across = corner_at(attributes["r"])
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
            self._outline.merged.append(range_at(attributes["ref"]))
        elif name == "extLst":  # where validations and sparklines have formulas of their own
            self._cell = None
            self._count_shared_text()

    def _add_formula(self, attributes: Attributes, is_text: bool) -> None:
        """Each cell of a shared formula has the tag. Of an array, only the first has."""
        here, outline = (self._down, self._across), self._outline
        outline.formulas.append(Formula((here, here), is_text))
        if "ref" in attributes and attributes.get("t") != "shared":
            outline.formulas.append(Formula(cells := range_at(attributes["ref"]), is_text))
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
