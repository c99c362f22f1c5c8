"""Whether a title, or a sheet's name, only says what document this is."""

import re
from collections.abc import Collection

from firedamp_models.domain.calendar import is_time
from firedamp_models.domain.choices import FaceType
from firedamp_models.domain.levels import level_name
from firedamp_models.domain.place_words import is_name
from firedamp_models.domain.wording import (
    CALCULATED,
    PRECURSORS,
    QUOTED_READING,
    is_harmless_remark,
    plain,
)

_WORDS = re.compile(
    # What is measured, and to what end.
    "(防治)?(煤与瓦斯)?突出(危险性?)?(区域|工作面|局部)?(预测|预报|鉴定|评[价估]|区划|参数|指标|煤层|矿井)"
    "|防治(煤与瓦斯)?突出|防突|基[本础]|瓦斯|参数|压力|含量|测[定量试压]|实测|预[测报]|检测|观测|化验|验证|鉴定"
    "|区域|局部|某+|值|指标法?|信息|情况|煤[质样]|工业分析|吸附常数|坐标|钻屑量?|(?<!可)解吸|原始|井下|现场|实验室|地质"
    "|坚固性系数|放散初速度|埋深|标高|涌出初速度|赋存|赋存规律|等级|循环|[日月年周班]报|日常|采掘|通风[科区队部]?"
    "|相关|有关|主要|各|历[年次史]|[上下]半年|[季年月]度|月份|[年月日班的次]|样[本品]|训练|待|部分|全部|最新"
    # What kind of document it is.
    "|台[账帐]|记录|报[告表]|汇总|统计|一览|数据|结果|成果|资料|日志|明细|清单|通知|审批|登记|管理|分析|调查|整理"
    "|单元|划分|导出|附[表件录]|封面|目录|说明|工作表|[表单簿册卡续页张份]"
    r"|outburst[- ](prediction|prevention|risk|hazard|assessment)|\b("
    "table|ledger|records?|report|log|sheet|data(set)?|measure(ments?|d|ing)|results?|export(ed)?"
    "|summary|list|survey|readings?|register|form|gas|methane|pressures?|contents?|parameters?|basic"
    "|ind(ex|ices)|predictions?|assessment|tests?|testing|samples|points|holes|boreholes|faces"
    "|sections|seams|units|locations|sites|daily|weekly|monthly|annual|quarter(ly)?|underground"
    "|original|raw|cuttings|desorption|laboratory|lab|cover|notes|continued|input|example|company"
    r"|ltd|co|group|mining|ventilation|department|the|for|from|in|by|on)\b|sheet(?=\d)"
)
# Words that change what the numbers mean, and the column that a table needs to say so itself.
_QUALIFIERS = {
    "(瓦斯)?(抽采|预抽|抽放)(?!巷|钻场)(达标|效果|后|量)?(评[判价])?|残余|残存|卸压后|保护层(开采)?后?|达标|评判"
    r"|residuals?|drain\w*": "residual|drained|measure",
    "湿|wet": "wet",
    r"(措施)?(效检|效果检验|检验)|措施后?|(effect )?checks?": "stage|residual|drained|measure",
    "揭煤|cross-?cut": "crosscut|face_type|measure",
    "构造带?|断层|faults?": "structural_zone",
    r"地勘|勘探|地面|煤芯|cores?\b": "sampling",
    f"{PRECURSORS}|现象": "precursor",
    r"(煤与瓦斯)?突出(?!(危险性?)?(区域|工作面|局部)?(预[测报]|鉴定|评[价估]|区划|参数|指标|煤层|矿井))"
    r"(危险性|事[故件]|案例|点)?|outbursts?(?![- ](pre|risk|hazard|assess))|\bevents?": "outburst",
}
_NEVER = re.compile(f"{CALCULATED.pattern}|{QUOTED_READING.pattern}|绝对|absolute|kpa")
_DATE = re.compile(r"(19|20)\d\d([-/.]\d\d?(?!\d))*|\d+[年月日季页]")
# Not a day, which opens a note of what happened.
_LEADING_PERIOD = re.compile(r"^(19|20)\d\d年度?(\d\d?月份?)?")
_LONGWALL = re.compile(r"(回采|综采|综放|采煤)(工作)?面(?!.{0,4}(巷|顺槽|切眼))|longwall")


def is_title(cell: str, has: Collection[str] = (), *, may_be_bare: bool = False) -> bool:
    """It is made of names, dates and the words above. `has` names the table's fields and roles."""
    if _NEVER.search(_DATE.sub(" ", plain(cell))):
        return False
    rest = re.sub("防治(煤与瓦斯)?突出", " ", level_name(cell))
    for words, columns in _QUALIFIERS.items():
        rest, found = re.subn(words, "(", rest, flags=re.IGNORECASE)
        if found and not any(re.match(columns, name) for name in has):
            return False
    parts = re.split(r"[():—《》]| - ", rest)
    return all(_is_part_of_a_title(part.strip(" -"), may_be_bare) for part in parts)


def _is_part_of_a_title(text: str, may_be_bare: bool) -> bool:
    """Only a title's first words, after its year or month, may be a proper noun."""
    if is_harmless_remark(plain(text)):
        return True
    rest = re.sub(_WORDS.pattern, " ", _LEADING_PERIOD.sub("", text), flags=re.IGNORECASE).strip()
    is_known = not rest or is_time(rest) or is_name(rest, may_be_bare=False)
    return is_known or (may_be_bare and is_name(text))


def without_ledger_words(title: str) -> list[str]:
    """What is left between them, and between dates and brackets. 1262(1) stays whole."""
    between = r"\d+[年月日季页]|\((?!\d\))|(?<!\(\d)\)|[:《》]"
    return re.sub("|".join([between, _WORDS.pattern, *_QUALIFIERS]), " ", title, flags=re.I).split()


def face_type_in(title: str) -> FaceType | None:
    """A form for longwalls says so, and a face is otherwise taken for a heading."""
    return FaceType.LONGWALL if _LONGWALL.search(plain(title)) else None
