"""Rows outside the table. Titles and signatures are harmless; any other note stands in the way."""

import re
from collections.abc import Collection, Sequence
from itertools import groupby

from firedamp.tables.read.cells import starts_as_number
from firedamp.tables.read.sheets import Cell
from firedamp_models.domain.calendar import is_time
from firedamp_models.domain.harmless import cell_test, is_person, is_understood
from firedamp_models.domain.headers import recognise
from firedamp_models.domain.levels import level_name
from firedamp_models.domain.place_words import is_name
from firedamp_models.domain.roles import Role, role_of
from firedamp_models.domain.titles import is_title
from firedamp_models.domain.units import is_unit
from firedamp_models.domain.wording import (
    is_gap,
    is_harmless_remark,
    plain,
)

RULED_LINE = re.compile(r"[-—=_*+`\s]{3,}")
TOTAL = re.compile(
    r"\s*(合\s*计|总\s*计|小\s*计|共计|汇总|平\s*均值?|均值|最[大小]值|标准差"
    r"|(grand |sub)?totals?|sum|average|avg|mean|max(imum)?|min(imum)?)\s*([(（].*[)）])?[:：]?\s*",
    re.IGNORECASE,
)
_ENDINGS = {
    Role.MINE: "矿|mine",
    Role.SEAM: "煤层?|seam",
    Role.SECTION: "采区|区段|section|district",
}
_PAGE = re.compile(r"([第共] ?\d+ ?页[ ,/]*)+|page \d+( of \d+)?|(附?表|table) ?[-\d.]+|续表?")
_LABEL = re.compile(
    r"(?:^|(?<=\s))(?:# )?((?:[^\s:\d#] (?=[^\s:]:))?[^\s:\d#][^\s:]{0,15}(?: (?:by|on|at))?) ?:"
)
_DATED = re.compile(r" *20\d\d[-/.年]\d\d?[-/.月]\d\d?日?$")
_SIGNED = re.compile(r"(?:^|(?<=\s))(\w+ (?:by|on|at)|[^\s:]+)(?= +[^\s:]|$)")


def is_note(cell: Cell, header: str) -> bool:
    """Of a row's only cell. A place that was not measured is data; a heading over rows is not."""
    text, field = plain(cell), recognise(header)
    if not isinstance(cell, str) or is_gap(text) or starts_as_number(cell) or cell.startswith("#"):
        return False
    if field and field.field.kind == "flag":
        return False
    if any(
        re.fullmatch(f".*({end})", text) and role_of(header) is not role
        for role, end in _ENDINGS.items()
    ):
        return True
    if role_of(header) is Role.ROOF:
        return not is_understood(cell, cell_test(header))
    return not is_name(cell, may_be_bare=False, strict=True)


def is_harmless_total(cells: Sequence[Cell]) -> bool:
    """Its label and numbers, and nothing else."""
    texts = [plain(cell) for cell in _distinct(cells) if not starts_as_number(cell)]
    labels = [match for text in texts if (match := TOTAL.fullmatch(text))]
    rest = [text for text in texts if not (is_gap(text) or TOTAL.fullmatch(text))]
    rest += [label[4].strip("()") for label in labels if label[4]]
    return all(is_unit(text) or is_name(text, may_be_bare=False, also="[共个条]") for text in rest)


def row_text(cells: Sequence[Cell]) -> str:
    return " ".join(_distinct(cells))


def labelled_values(cells: Sequence[Cell]) -> list[tuple[str, str]]:
    """工作面：1121风巷, or the two in neighbouring cells. What has no label comes under ""."""
    pairs: list[tuple[str, str]] = []
    for cell in _distinct(cells):
        text = f"{cell}:" if _is_label(cell) else _SIGNED.sub(_with_colon, cell[:1000])
        lead, *rest = (part.strip() for part in _LABEL.split(text))
        if lead and pairs and pairs[-1][0] and not pairs[-1][1]:
            pairs[-1] = pairs[-1][0], lead
        elif lead:
            pairs.append(("", lead))
        pairs += zip(rest[::2], rest[1::2], strict=True)
    return pairs


def _with_colon(label: re.Match[str]) -> str:
    """A signature often has none: 审核 and a name, or Prepared by and a name."""
    return label[0] + ":" * (cell_test(label[0]) in (is_person, is_time))


def is_harmless_row(
    cells: Sequence[Cell],
    *,
    may_be_title: bool,
    has: Collection[str] = (),
    read: Collection[str] = (),
) -> bool:
    """`has` names the table's fields and roles, and `read` the labels that became columns."""
    if len(text := row_text(cells)) > 1000:
        return False

    def is_harmless(label: str, value: str) -> bool:
        if not label:
            return _is_caption(value) or (may_be_title and is_title(value, has))
        test = cell_test(label)
        if test is is_person:  # a signature is often dated
            value = _DATED.sub("", value)
        return label in read or (test is not None and is_understood(value, test))

    return (
        all(is_harmless(*pair) for pair in labelled_values(cells))
        or _is_caption(text)
        or (may_be_title and all(is_title(each, has) for each in _distinct(cells)))
    )


def _is_caption(cell: str) -> bool:
    text = plain(cell).removeprefix("# ")
    return bool(RULED_LINE.fullmatch(text) or _PAGE.fullmatch(text) or is_time(text)) or (
        is_harmless_remark(text.replace(":", ";"))
    )


def _is_label(text: str) -> bool:
    return bool(cell_test(text) or role_of(text) or recognise(text))


def _distinct(cells: Sequence[Cell]) -> list[str]:
    """A merged cell is in every column that it covers."""
    return [text for text, _ in groupby(map(level_name, cells)) if text]
