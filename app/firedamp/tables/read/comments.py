"""A workbook's cell comments. They join its table, and so are held to what any other text is."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from firedamp.tables.read.sheets import Comment, Sheet, column_letter
from firedamp_models.domain.harmless import remark_key
from firedamp_models.domain.wording import plain, says_all_is_well

COMMENTS = "cell_comments"  # the column that holds each row's
_ADDRESS = re.compile(r"(?:^| )\[[A-Z]{1,3}\d+\] ")


def not_understood(comments: Iterable[Comment]) -> list[Comment]:
    """Each without its author's name, with which Excel begins it."""
    unsigned = (each._replace(text=_without_author(each)) for each in comments)
    return [each for each in unsigned if each.text and not says_all_is_well(plain(each.text))]


def by_line(sheet: Sheet, lines: Sequence[int]) -> tuple[dict[int, str], str]:
    """The comments of each data row, and the rest, which may speak of any row."""
    is_data, tall = set(lines), {first for first, last in sheet.merged if last[0] > first[0]}
    own, rest = defaultdict[int, list[str]](list), list[str]()
    for ((top, left), (bottom, _)), text, _ in sheet.comments:
        is_of_one_row = top + 1 in is_data and top == bottom and (top, left) not in tall
        (own[top + 1] if is_of_one_row else rest).append(f"[{column_letter(left)}{top + 1}] {text}")
    return {line: " ".join(texts) for line, texts in own.items()}, " ".join(rest)


def words_of(cell: object) -> list[str]:
    """Of each comment in a cell that `by_line` made, without its address. Other cells have none."""
    is_comment = isinstance(cell, str) and _ADDRESS.match(cell)
    return list(map(remark_key, _ADDRESS.split(str(cell))[1:])) if is_comment else []


def are_settled(cell: object, harmless: Collection[str]) -> bool:
    """Whether it holds comments, and nothing but these words."""
    return bool(words := words_of(cell)) and all(each in harmless for each in words)


def _without_author(comment: Comment) -> str:
    text, author = comment.text.strip(), comment.author
    if author and text.startswith((f"{author}:", f"{author}：")):
        text = text[len(author) + 1 :]
    return " ".join(text.split())
