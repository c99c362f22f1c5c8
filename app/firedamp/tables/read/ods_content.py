"""What calamine does not tell of an ods file: its sheets' sizes, formulas and comments."""

from firedamp.tables.read.sheets import Comment, Corner, Formula, Outline, area
from firedamp.tables.read.xml_parts import Attributes, XmlReader

_ODS_CELLS = ("table:table-cell", "table:covered-table-cell")
_BY = "dc:creator"


class OdsContent(XmlReader):
    """Tags go by their usual prefixes, as calamine finds no sheet under any others."""

    def __init__(self) -> None:
        super().__init__()
        self.sheets: list[tuple[str, Outline]] = []
        self._outline, self.end = Outline(), self._end
        self._down = self._across = self._rows = self._characters = self._cell_depth = 0
        self._cell: Attributes = {}
        self._has_paragraph = False
        self._comment: list[str] = []  # the cell's, in pieces
        self._author: list[str] = []
        self._pieces: list[str] | None = None  # one of those two, while it is being read
        self._comment_depth = 0

    def start(self, tag: str, attributes: Attributes) -> None:
        self.depth += 1
        if self._comment_depth:
            if self.depth == self._comment_depth + 1:  # the others say when, and by whom
                is_text = tag.startswith("text:")
                self._pieces = self._comment if is_text else self._author if tag == _BY else None
            if tag in ("text:p", "text:line-break"):
                self._comment.append("\n")
        elif self._cell_depth and tag == "office:annotation":
            self._comment_depth = self.depth
        elif self._cell_depth:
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
        if not self._comment_depth:
            self._characters += len(piece)
        elif self._pieces is not None:
            self._pieces.append(piece)

    def _end(self, _: str) -> None:
        if self.depth == self._comment_depth:
            self._comment_depth, self._pieces = 0, None
        elif self.depth == self._cell_depth:
            self._add_cell(self._cell, self._outline)
            self._cell_depth = 0
        self.depth -= 1

    def _add_cell(self, cell: Attributes, outline: Outline) -> None:
        first, formula = (self._down, self._across), cell.get("table:formula", "")
        self._across += _count(cell, "table:number-columns-repeated")
        last = self._down + self._rows - 1, self._across - 1
        if self._comment:
            text, author = "".join(self._comment), "".join(self._author).strip()
            outline.comments.append(Comment((first, last), text, author))
            self._comment, self._author = [], []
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
