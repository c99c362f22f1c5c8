"""Columns that say where a row is from. They keep their header as their name."""

import re
from enum import StrEnum
from functools import lru_cache

from firedamp_models.domain.units import folded


class Role(StrEnum):
    MINE = "mine"
    SEAM = "seam"
    SITE = "borehole"
    ROOF = "roof"
    SECTION = "section"
    FACE = "face"
    DATE = "date"
    SHIFT = "shift"
    CYCLE = "cycle"


GEOLOGY = (Role.MINE, Role.SEAM, Role.ROOF)  # these are factors unasked
_SPELLINGS = {
    Role.MINE: r"(coal)?mine(name)?|colliery|(煤矿|矿井|矿)(名称?)?|矿别",
    Role.SEAM: r"(coal)?seam(no\.?|name)?|煤层(号|编号|名称)?",
    Role.SITE: r"(bore|drill)?hole(id|no\.?|name)?|well(id|no\.?|name)?|site(id)?|group|location"
    r"|孔号|钻孔(号|编号|名称)?|井号|测点(号|编号)?|(测定|测压|取样|采样)?(位置|地点)",
    Role.ROOF: r"roof(rock|lithology)?|(直接)?顶板(岩性)?",
    Role.SECTION: r"section|district|panel|采区|区段|地质单元",
    Role.FACE: r"(working)?face(name)?|工作面(名称)?",
    Role.DATE: r"date|(测定|预测|检验)?日期",
    Role.SHIFT: r"shift|班次",
    Role.CYCLE: r"cycle(no\.?)?|循环(号|序号|编号)?",
}


@lru_cache(maxsize=4096)
def role_of(header: str) -> Role | None:
    key = folded(header)
    return next((role for role, names in _SPELLINGS.items() if re.fullmatch(names, key)), None)
