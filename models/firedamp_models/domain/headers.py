"""What a header names. Names match whole: 残余瓦斯含量 is not 瓦斯含量, nor P ΔP."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from firedamp_models.domain.fields import (
    CONTENT,
    CUTTINGS,
    CUTTINGS_KG,
    CUTTINGS_L,
    FACE_INDICES,
    FIELDS,
    GAS_FLOW,
    PRECURSOR,
    PRESSURE,
    Field,
)
from firedamp_models.domain.roles import role_of
from firedamp_models.domain.units import conversion, folded, states_scale
from firedamp_models.domain.wording import CALCULATED, PRECURSORS, plain

_SPELLINGS = sorted(
    ((folded(spelling), field) for field in FIELDS.values() for spelling in field.spellings),
    key=lambda pair: -len(pair[0]),
)
_ABSOLUTE_PRESSURE = re.compile(r"绝对瓦斯压力|瓦斯绝对压力|absolute(gas)?pressure")
_BRACKETED_UNIT = re.compile(r"[(\[【/].*")
# Words before or after a known name that leave it the same quantity.
_PREFIX = re.compile(r"实测|原始|煤层|煤体|煤的?|measured|original|in-?situ|coal|seam")
_SUFFIX = re.compile(r"^(实测值|测定值|值|\(?(实测|measured)\)?)")
_HOLE = r"(\d{1,2}[#号]孔?|第?\d{1,2}孔|孔\d{1,2}|hole\d{1,2}|[左中右]孔)"
_HOLE_MARK = re.compile(rf"^{_HOLE}|\({_HOLE}\)|(?<![kh]){_HOLE}$|-\d{{1,2}}$")
_NUMBERED_SYMBOL = re.compile(r"(?<=^[sq])\d\d?(?=$|[(/])")  # S2, S3
_DEPTH_MARK = re.compile(
    r"(?:^|(?<=[^a-z\d.])|(?=\())[-(]?(?:孔深)?(\d\d?(?:\.5)?) ?[m米]处?\)?(?![a-z/])"
)
_PRECURSOR_HEADER = re.compile(
    rf"((突出)?[预前征]兆|动力现象|precursors?)[^(\[]*|(是否有?|有无|打钻|钻孔|瓦斯){{0,3}}"
    rf"(({PRECURSORS})(、|/|及|或|和)?){{1,8}}等?(现象|情况|次数)?"
)

# Outside a face's ledger these need their unit, as they may be sulphur or another flow.
FACE_SYMBOLS = {"s": CUTTINGS, "q": GAS_FLOW}

# Words over or beside a known name that make it another quantity.
QUALIFIER = re.compile(
    r"残余|残存|抽采|抽后|可解吸|预测|临界|绝对|涌出|residual|drain|predicted|limit|absolute|emission"
    rf"|{CALCULATED.pattern}|calculated|estimated"
)
IDENTIFIER = re.compile(
    r"id|no\.?|#|index|row|sample(id|no\.?)?|name|fold|date|time|unnamed:\d+"
    r"|序号|.*编号|样号|名称|.*日期|.*时间"
)
REMARKS = re.compile(r"remarks?|notes?|comments?|备注|说明")
# In 测压孔深度 or "pressure test date", the last word says what the column holds.
_NOT_A_READING = re.compile(
    r".*(日期|时间|天数|地点|位置|[编孔表序]号|深度|孔深|长度|孔径|[倾方]位?角|标高|人员?|单位|方法|仪器"
    r"|型号|个数|孔数|班次|date|time|days|depth|length|location|site|name|method|gaugeid|holeid|no\.)m?"
    r"|(date|time|depth|location|name|method)of.*"
)


class Quantity(Enum):
    """What a header that is not a known field still speaks of."""

    PRESSURE = auto()
    CONTENT = auto()
    FACE_INDEX = auto()
    OTHER = auto()  # named, and plainly none of these


_SYMBOL = r"^(最大|最高|实测|原始|max|measured)?{}\d?(max|值)?$"
_QUANTITIES = {
    Quantity.OTHER: r"大气|注浆|注水|泵|负压|风压|应力|强度|模量|灰分|水分|含水|硫|挥发"
    r"|浓度|相对.*涌出|atmospher|baromet|grout|pump|stress|strength|modulus|^ash|moisture|water"
    r"|sul(ph|f)ur|volatile|concentration",
    Quantity.FACE_INDEX: r"(?<![a-z])k1|δh2|h2$|钻屑|解吸指标|涌出初速度|cuttings|[sq]max|^qm$",
    Quantity.PRESSURE: r"压力|压强|瓦斯压|表压|气压|press|[mk]pa$|" + _SYMBOL.format("p"),
    Quantity.CONTENT: r"含量|含气|瓦斯量|content|m3/?t$|" + _SYMBOL.format("w"),
}


class Heading(NamedTuple):
    field: Field
    unit: str  # as written, perhaps empty, perhaps unknown


@lru_cache(maxsize=4096)
def recognise(header: str, at_face: bool = False) -> Heading | None:
    key = folded(header)
    while not (heading := _named(key)) and (prefix := _PREFIX.match(key)):
        key = key[prefix.end() :]
    if heading is None and _PRECURSOR_HEADER.fullmatch(name := _without_unit(header)):
        return None if is_descriptive(header) else Heading(PRECURSOR, folded(header)[len(name) :])
    heading = heading or _face_symbol(header, at_face)
    if not (heading and conversion(*heading)):
        heading = _of_one_hole(header, at_face) or heading
    return heading and heading._replace(field=in_unit(*heading))


def in_unit(field: Field, unit: str) -> Field:
    """Cuttings are weighed or measured by volume, and each way has its own limit."""
    if field is not CUTTINGS:
        return field
    return next((each for each in (CUTTINGS_KG, CUTTINGS_L) if states_scale(each, unit)), field)


def _of_one_hole(header: str, at_face: bool) -> Heading | None:
    """A face index may have a column for each hole, for each depth in it, or for the highest."""
    rest = folded(_DEPTH_MARK.sub("", plain(header), count=1))
    rest = _NUMBERED_SYMBOL.sub("", _HOLE_MARK.sub("", rest, count=1))
    rest = re.sub("最大值?", "", rest, count=1)
    if rest == folded(header):
        return None
    heading = recognise(rest, at_face)
    return heading if heading and heading.field in FACE_INDICES else None


def depth_in(header: str) -> float | None:
    """Of the column K1 4m, 4."""
    return float(mark[1]) if (mark := _DEPTH_MARK.search(plain(header))) else None


def hole_in(header: str) -> str | None:
    """Of the column 2#孔K1, 2#孔."""
    return mark[0] if (mark := re.search(_HOLE, folded(plain(header).replace(" ", "|")))) else None


def _face_symbol(header: str, at_face: bool) -> Heading | None:
    key = re.sub("^(.)值", r"\1", folded(header))
    if not (field := FACE_SYMBOLS.get(key[:1])):
        return None
    return (
        Heading(field, key[1:])
        if states_scale(field, key[1:]) or (at_face and not key[1:])
        else None
    )


def written_unit(header: str) -> str:
    """The unit in a header, whether its name is known or not."""
    if heading := recognise(header, at_face=True):
        return heading.unit
    absolute = " absolute" if re.search("绝对|absolute", folded(header)) else ""
    return folded(header)[len(_without_unit(header)) :] + absolute


def is_descriptive(header: str) -> bool:
    """A name, a date, a hole's depth or the like, which states no danger by its number."""
    name = _without_unit(header)
    return bool(role_of(header) or IDENTIFIER.fullmatch(name) or _NOT_A_READING.fullmatch(name))


@lru_cache(maxsize=4096)
def quantity_of(header: str) -> Quantity | None:
    """Judged loosely, by its words and its unit. This may withhold a clearance, and no more."""
    name, unit = _without_unit(header), written_unit(header).strip("()[]【】/, ")
    by_unit = {PRESSURE: Quantity.PRESSURE, CONTENT: Quantity.CONTENT}
    stated = [quantity for field, quantity in by_unit.items() if unit and conversion(field, unit)]
    if is_descriptive(header) and not stated:
        return None
    if re.search(r"(瓦斯|gas)(压力|含量|pressure|content)", name):  # whatever else it mentions
        return Quantity.PRESSURE if re.search("压力|pressure", name) else Quantity.CONTENT
    by_words = [
        quantity
        for text in (name, folded(header))
        for quantity, words in _QUANTITIES.items()
        if re.search(words, text)
    ]
    return next(iter(by_words + stated), None)


def names_another_quantity(header: str, field: Field) -> bool:
    """Whether a column is plainly not `field`, which is gas content or gas pressure."""
    if heading := recognise(header):
        return heading.field is not field
    own = Quantity.PRESSURE if field is PRESSURE else Quantity.CONTENT
    return quantity_of(header) not in (None, own)


def _without_unit(header: str) -> str:
    key = folded(header)
    return key if _PRECURSOR_HEADER.fullmatch(key) else _BRACKETED_UNIT.sub("", key)


def _named(key: str) -> Heading | None:
    if absolute := _ABSOLUTE_PRESSURE.match(key):
        gauge = _after(PRESSURE, key[absolute.end() :])
        return gauge and Heading(PRESSURE, f"{gauge.unit} absolute")
    found = (_after(field, key[len(name) :]) for name, field in _SPELLINGS if key.startswith(name))
    return next(filter(None, found), None)


def _after(field: Field, rest: str) -> Heading | None:
    """A name may be followed by its symbol and by a unit, and by nothing else."""
    symbols = "|".join(sorted(folded(field.symbols).split("|"), key=len, reverse=True))
    bare = _SUFFIX.sub("", rest)
    bare = re.sub(rf"^[(,]?({symbols})(\)|(?=[(\[/,]|$))", "", bare) if symbols else bare
    if field is PRECURSOR and _PRECURSOR_HEADER.fullmatch(bare.strip("()[]/,")):
        return Heading(field, "")  # 喷孔/顶钻, or 突出预兆(喷孔、顶钻)
    if not bare or bare[0] in "([【/,":
        return Heading(field, bare)
    return Heading(field, bare) if field.unit and conversion(field, bare) else None
