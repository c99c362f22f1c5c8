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
    STAGE = "stage"
    FACE_TYPE = "face_type"
    UNIT = "unit"
    MEASURE = "measure"
    SAMPLING = "sampling"
    # The two kinds of site, which a face's ledger must tell apart.
    HOLE = "hole"
    LOCATION = "location"


GEOLOGY = (Role.MINE, Role.SEAM, Role.ROOF)  # these are factors unasked
GROUND = (Role.MINE, Role.SEAM, Role.SECTION)
PLACES = (*GROUND, Role.FACE, Role.UNIT)
_NAME = r"(名称?|编?号)?"
_TESTING = r"(测[定量试压]|预测|预报|效检|检[验测]|验证|施工|作业|取样|采样)"
_HOLE = (
    r"(bore|drill)?hole(id|no\.?|name|number)?|well(id|no\.?|name)?"
    rf"|{_TESTING}?(孔号|孔位|钻?孔{_NAME})|井号|测点{_NAME}|point(id|no\.?|name)?"
)
_EVENT = "突出|发生|event"
_LOCATION = rf"site(id)?|group|location|place|({_TESTING}|测点|{_EVENT})?(位置|地点)(名称)?"
_SPELLINGS = {
    Role.MINE: r"(coal)?mine(name)?|colliery|(所属)?(煤矿|矿井|矿)(名称?)?|矿别",
    Role.SEAM: rf"(coal)?seam(no\.?|name)?|(所[属在]|开采|突出)?煤层{_NAME}",
    Role.SITE: f"{_HOLE}|{_LOCATION}",
    Role.ROOF: r"roof(rock|lithology)?|(直接)?顶板(岩性)?",
    Role.SECTION: rf"(section|district|panel)(name)?|(所[属在])?(采区|盘区|区段|地质单元){_NAME}",
    Role.FACE: r"((working)?face|heading|roadway)(name|id)?"
    rf"|((掘进|回采|采煤|采掘)?工作面(\(作业点\))?|巷道|作业点|掘进头){_NAME}",
    Role.DATE: rf"(test|sample|{_EVENT})?(date|time)|(pressure|content)(test)?date"
    rf"|((压力|含量)?{_TESTING}|{_EVENT})?(日期|时间)(/?(班次|时间))?",
    Role.SHIFT: r"shift|班[次别]",
    Role.CYCLE: r"cycle(no\.?)?|循环(号|序号|编号|次?数)?",
    Role.STAGE: r"stage|阶段|类别|(预测|测试|检验|作业)(类[别型]|性质)|预测/效检",
    Role.FACE_TYPE: r"facetype|工作面类[型别]|巷道类型|采掘类[型别]",
    Role.UNIT: rf"(drainage)?unit(name|id)?|((抽采)?(评[价判])?|抽采)单元{_NAME}",
    Role.MEASURE: r"measure|(区域)?(防突)?措施(类型)?|(预抽|抽采)(方式|方法|类型)",
    Role.SAMPLING: r"sampling|(sampl(e|ing)|measur(ement|ing)|test)(method|type|source)"
    r"|(瓦斯)?(含量|压力)?(测定|测试|测量|取样|采样)(方法|方式|类型|类别|阶段)"
    r"|(样品|煤样|数据|资料)来源|(样品|煤样)(类型|类别)",
    Role.HOLE: _HOLE,
    Role.LOCATION: _LOCATION,
}


@lru_cache(maxsize=4096)
def role_of(header: str) -> Role | None:
    return next((role for role in _SPELLINGS if has_role(header, role)), None)


@lru_cache(maxsize=4096)
def has_role(header: str, role: Role) -> bool:
    return bool(re.fullmatch(_SPELLINGS[role], folded(header)))


def is_of_an_event(header: str) -> bool:
    """Of a header over times, places or levels: 突出日期, and not 测定日期."""
    return bool(re.match(_EVENT, folded(header)))
