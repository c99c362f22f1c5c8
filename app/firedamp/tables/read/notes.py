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
from firedamp_models.domain.units import is_unit
from firedamp_models.domain.wording import (
    CALCULATED,
    QUOTED_READING,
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
_SIGNED = re.compile(r"(?:^|(?<=\s))(\w+ (?:by|on|at)|[^\s:]+)(?= +[^\s:]|$)")
_DOCUMENT = re.compile(
    r"[^,;!?]*(表|单|台[账帐]|记录|报告|汇总|统计|一览|数据|结果|成果|参数|资料|[簿册]|日志|明细"
    r"|\b(table|ledger|records?|report|log|sheet|data|measurements|results|export|summary|list"
    r"|survey|readings|register|form))|(table|summary|list|ledger|log|record|results) of [^,;!?]*"
)
_HEADING_WORDS = (
    "基[本础]|瓦斯|参数|压力|含量|测[定量试]|实测|预测|防突|区域|指标|信息|情况|煤质|工业分析|吸附常数|坐标"
    "|钻屑量?|解吸|原始|季度|[年月日的]|gas|pressure|content|measured|parameters|indices|data"
)
# Words in a title that change what the numbers mean, unless the table has this column to say so.
_QUALIFIERS = {
    "残余|残存|抽采?后|预抽|卸压后|residual|drain": "residual",
    "湿|wet": "wet",
    "效检|效果检验|措施后|check": "stage",
    "揭煤|cross-?cut": "crosscut",
    "构造带|断层|fault": "structural_zone",
    "地勘|勘探|煤芯|cores?\\b": "sampling",
    f"{CALCULATED.pattern}|{QUOTED_READING.pattern}|绝对|absolute|kpa": "",
}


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
        return label in read or (
            (test := cell_test(label)) is not None and is_understood(value, test)
        )

    return (
        all(is_harmless(*pair) for pair in labelled_values(cells))
        or _is_caption(text)
        or (may_be_title and all(is_title(each, has) for each in _distinct(cells)))
    )


def is_title(cell: str, has: Collection[str] = ()) -> bool:
    """It names a document, or is made of the words that headings use."""
    text = plain(cell)
    if any(
        re.search(words, text) and not (column and any(name.startswith(column) for name in has))
        for words, column in _QUALIFIERS.items()
    ):
        return False
    # What follows the document's name, such as (续) or a date, must be understood too.
    named = _DOCUMENT.match(text)
    rest = text[named.end() :].strip(" :-") if named else level_name(cell)
    parts = filter(None, (part.strip(" :-") for part in re.split(r"[():]", rest)))
    return all(_is_caption(p) or is_name(p, may_be_bare=False, also=_HEADING_WORDS) for p in parts)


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
