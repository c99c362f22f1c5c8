"""Reading the XML in an xlsx or ods file."""

from collections.abc import Callable, Mapping
from string import digits
from typing import IO, TypeAlias
from xml.parsers import expat

from firedamp import input_limits
from firedamp.tables.read.sheets import Corner, Range, column_index
from firedamp_models.work import SUPERVISOR

Attributes: TypeAlias = Mapping[str, str]
_DEEPEST, _MOST_NAMES, _LONGEST_TAG = 1000, 10_000, 8 * input_limits.MIB


class XmlReader:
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


def local_name(name: str) -> str:
    return name.rpartition(":")[2]


def corner_at(address: str) -> Corner:
    letters = address.rstrip(digits)
    if not (number := int(address[len(letters) :])) or not letters.isalpha() or len(letters) > 7:
        raise ValueError(f"no cell is called {address}")
    return number - 1, column_index(letters)


def range_at(address: str) -> Range:
    downs, acrosses = zip(*map(corner_at, address.replace("$", "").split(":")), strict=True)
    return (min(downs), min(acrosses)), (max(downs), max(acrosses))
