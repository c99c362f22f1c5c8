"""What a header names. Names match whole: 残余瓦斯含量 is not 瓦斯含量, nor P ΔP."""

import re
from functools import lru_cache
from typing import NamedTuple

from firedamp.tables.units import conversion, folded
from firedamp_models.fields import FIELDS, PRESSURE, Field

_SPELLINGS = sorted(
    ((folded(spelling), field) for field in FIELDS.values() for spelling in field.spellings),
    key=lambda pair: -len(pair[0]),
)
_ABSOLUTE_PRESSURE = re.compile(r"(煤层)?(绝对瓦斯压力|瓦斯绝对压力)|absolute(gas)?pressure")
_BRACKETED_UNIT = re.compile(r"[(\[【/].*")

# Words over or beside a known name that make it another quantity.
QUALIFIER = re.compile(
    r"残余|残存|抽采|抽后|可解吸|预测|临界|绝对|涌出|residual|drain|predicted|limit|absolute|emission"
)
IDENTIFIER = re.compile(
    r"id|no\.?|#|index|row|sample(id|no\.?)?|name|fold|date|time|remarks?|notes?|comments?"
    r"|unnamed:\d+|序号|.*编号|样号|名称|.*日期|.*时间|备注"
)
BOREHOLE = re.compile(
    r"(bore|drill)?hole(id|no\.?|name)?|well(id|no\.?|name)?|site(id)?|group|location"
    r"|孔号|钻孔(号|编号|名称)?|井号|测点(号|编号)?|位置|地点"
)
# Names that often look like numbers, as seams 8 and 13-1 do.
CATEGORY = re.compile(
    r"(coal)?seam(no\.?|name)?|mine|district|panel|煤层(号|编号|名称)?|煤矿|采区|工作面"
)


class Heading(NamedTuple):
    field: Field
    unit: str  # as written, perhaps empty, perhaps unknown


@lru_cache(maxsize=4096)
def recognise(header: str) -> Heading | None:
    key = folded(header)
    if absolute := _ABSOLUTE_PRESSURE.match(key):
        gauge = _after(PRESSURE, key[absolute.end() :])
        return gauge and Heading(PRESSURE, f"{gauge.unit} absolute")
    found = (_after(field, key[len(name) :]) for name, field in _SPELLINGS if key.startswith(name))
    return next(filter(None, found), None)


def written_unit(header: str) -> str:
    """The unit in a header that is not known by name."""
    if heading := recognise(header):
        return heading.unit
    bracketed = _BRACKETED_UNIT.search(folded(header))
    absolute = " absolute" if re.search("绝对|absolute", folded(header)) else ""
    return (bracketed[0] if bracketed else "") + absolute


def _after(field: Field, rest: str) -> Heading | None:
    """A name may be followed by its symbol and by a unit, and by nothing else."""
    symbols = "|".join(sorted(folded(field.symbols).split("|"), key=len, reverse=True))
    bare = re.sub(rf"^[(,]?({symbols})(\)|(?=[(\[/,]|$))", "", rest) if symbols else rest
    if not bare or bare[0] in "([【/,":
        return Heading(field, bare)
    return Heading(field, bare) if field.unit and conversion(field, bare) else None
