"""What calamine does not tell of an xls file: its sheets' sizes and comments."""

import io
import struct
from collections.abc import Iterator, Sequence
from typing import Any

from firedamp.tables.read.sheets import Comment, Outline
from firedamp_models.work import SUPERVISOR

UNREADABLE = "#UNREADABLE"  # in place of a comment's text
# Kinds of record in an xls file ([MS-XLS], 2.3). That of a cell starts with its row and column.
_BOF, _EOF, _SHEET, _LABEL_SST, _MUL_RK, _NOTE = 0x809, 0xA, 0x85, 0xFD, 0xBD, 0x1C
_XLS_CELLS = frozenset({0x6, 0xD6, 0x203, 0x204, 0x205, 0x27E, _LABEL_SST, _MUL_RK})
_TWO_NUMBERS = struct.Struct("<HH").unpack_from


def outline_xls(content: bytes) -> list[tuple[str, Outline]]:
    from xlrd.compdoc import CompDoc

    document = CompDoc(content, logfile=io.StringIO(), ignore_workbook_corruption=True)
    stream = document.get_named_stream("Workbook") or document.get_named_stream("Book")
    if not stream:  # as in an xlsx file with a password
        raise ValueError("it holds no sheets")
    book, outlines, walked = _opened_by_xlrd(stream), [], 0
    names = dict(zip(book._sh_abs_posn, book.sheet_names(), strict=True)) if book else {}
    lengths = list(map(len, book._sharedstrings)) if book else []
    for start in [at for kind, _, at in _xls_records(stream, 0) if kind == _SHEET]:
        first, outline = int.from_bytes(stream[start : start + 4], "little"), Outline()
        outlines.append((names.get(first, "?"), outline))
        for kind, size, at in _xls_records(stream, first):
            walked += size + 4
            if kind in _XLS_CELLS:
                down, across = _TWO_NUMBERS(stream, at)
                cells = max(1, (size - 6) // 6) if kind == _MUL_RK else 1
                outline.stored += cells
                if down >= outline.height or across + cells > outline.width:
                    outline.reach((down, across + cells - 1))
                if kind == _LABEL_SST:
                    text = int.from_bytes(stream[at + 6 : at + 10], "little")
                    outline.characters += lengths[text] if text < len(lengths) else 0
            elif kind == _NOTE:
                cell = _TWO_NUMBERS(stream, at)
                outline.comments.append(Comment((cell, cell), UNREADABLE))
        if walked > len(stream):
            raise ValueError("its sheets overlap")
        SUPERVISOR.get().checkpoint()
    return outlines


def _xls_records(stream: bytes, at: int) -> Iterator[tuple[int, int, int]]:
    """The kind, size and place of each, up to the end of the part that starts there."""
    depth = 0  # a chart is a part within a sheet
    while at + 4 <= len(stream):
        kind, size = _TWO_NUMBERS(stream, at)
        yield kind, size, at + 4
        at += 4 + size
        if kind == _BOF:
            depth += 1
        elif kind == _EOF and (depth := depth - 1) < 1:
            return


def with_their_texts(comments: Sequence[Comment], content: bytes, sheet: str) -> list[Comment]:
    """Only xlrd reads those, and only along with the whole sheet."""
    book = _opened_by_xlrd(content, sheet)
    notes = book.sheet_by_name(sheet).cell_note_map if book else {}
    found = ((each, notes.get(each.cells[0])) for each in comments)
    return [Comment(each.cells, note.text, note.author) if note else each for each, note in found]


def _opened_by_xlrd(content: bytes, *sheets: str) -> Any:
    """With these sheets loaded. None if it cannot be."""
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=content,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
            logfile=io.StringIO(),
        )
        for name in sheets:
            book.sheet_by_name(name)
    except MemoryError:
        raise
    except Exception:  # what is wrong with the file is for calamine to say
        return None
    return book
