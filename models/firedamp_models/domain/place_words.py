"""Whether a text is only a name. A remark is often typed into a name's cell, as in 2#(喷孔).

A name is made of codes and of the words below, after at most one proper noun.
"""

import re
from functools import lru_cache

from firedamp_models.domain.levels import level_name
from firedamp_models.domain.wording import LONGEST_REMARK, is_known_warning, plain, says_all_is_well

_CHINESE = (
    "工作面|掘进|回采|综[采掘放]|采煤|炮[采掘]|迎头|[碛掌]头|掌子|作业点|采面|头|[采盘]区|区段|水平|阶段|块段|单元|评价|地质|矿井"
    "|煤[层矿柱仓岩巷]|[底顶]板|[岩煤]石|[底高]抽|抽[采放]巷|瓦斯巷|防突巷|措施[巷井孔]|超前|专用|专回|总回"
    "|[回进通]风|[运皮胶输]{1,2}[输带送]机?|轨[道顺]|[运回进机风轨胶皮]顺|顺[槽层]|[开切]+眼|[上下]山|石[门们]"
    "|[大平斜联小横通车][巷道场川]|联络|联合|辅助|辅运|行人|材料|提料|出煤|出矸|排[水矸]|泄水|[水矸]仓|充电|变电所"
    "|硐室|泵房|[主副风立斜]井|井[筒底口田]|绕[道巷]|改[向造]|转载|集中|中央|检查|副检|车场|交[叉岔]点?|拐点|开口"
    "|[测取采][压样定试]|预测|效检|检验|(?:复检|[二三]次)$|钻[孔场窝]|测点|地点|位置|穿层|补充?|揭|勘探线|断层(?=以|之间)|附近|之间"
    "|[边交]界|新增|增补|提高|降低|收[作做]|处理|矸石|放水|溜煤|[进出]料|卸压|考察|压力孔|排放|施工|中间|端头|机头"
    "|[尾腰]巷|[平拨]门|风桥|绞?车房|泵站|变坡点|机采|加掘|钻机|[斜暗反转队间加控掲]|构(?=\\d)"
    "|合成|示例|[以向往][东南西北上下里外]|[东南西北中上下左右前后里外内正侧]部?|[翼段侧帮端口处线组号层煤区巷道井孔矿槽面]"
    "|[零一二三四五六七八九十百甲乙丙丁戊己庚辛第新老原主副总风机运联盘米点期至与和及距]"
)
_ENGLISH = (
    "(?:north|south|east|west)+(?:ern)?|upper|lower|left|right|middle|cent(?:re|er|ral)|top|bottom"
    "|main|tail|(?:main|tail)?gate|road(?:way)?|return|intake|belt|drift|shaft|incline|decline"
    "|heading|longwall|cross-?cut|face|panel|district|section|block|wing|level|unit|area|side"
    "|mine|colliery|pit|coal|seam|(?:bore|drill)?hole|well|site|point|location|sample|row|test"
    "|inbye|outbye|new|old|synthetic|one|two|three|no|of|at|to|and|[ivx]+"
)
_KNOWN = re.compile(
    rf"{_CHINESE}|(?<![a-z])(?:{_ENGLISH}|[a-z]{{1,2}}|[a-z][ivx]+|[a-z]+(?=[-_]?\d))(?![a-z])"
    r"|[\d\s\-+~#&'′_./、,:°·]"
)
# 淮南矿业集团潘三矿, 丁家湾采区 or 2121试验巷.
_PROPER_NOUNS = [
    re.compile(r"[一-龥]{1,14}(?:矿|公司|集团)"),
    re.compile(r"[-\w~#]{1,24}?(?:[巷井]|顺槽|切眼|[上下]山|石门|工作面|[采盘]区|区段|单元)"),
    re.compile(r"[a-z]+(?=[-_]| (\d|heading|face|panel|section|district|mine|road|\w*gate))"),
]
_NOUN_BEFORE_A_CODE = re.compile(r"[一-龥]{1,2}(?=[-\da-z一二三四五六七八九十东南西北])(?!\d+\.)")
_CAPITALISED = re.compile(r"\b([A-Z][a-z]+|[A-Z]{3})\b")
_BARE_PROPER_NOUN = re.compile(r"[一-龥]{1,4}|[a-z]+")
_BRACKET = re.compile(r"[(\[【]([^()\[\]【】]*)[)\]】]")


@lru_cache(maxsize=8192)
def is_name(cell: str, *, may_be_bare: bool = True, strict: bool = False, also: str = "") -> bool:
    """`may_be_bare` admits a proper noun alone, such as 张集. Unless `strict`, one may stand before
    a code, as in 李Ⅰ以西. `also` are further known words."""
    text = level_name(cell)
    if len(text) > LONGEST_REMARK or is_known_warning(plain(text)):
        return False
    main = _BRACKET.sub(" ", text).strip()
    if not all(_is_alias(plain(inside), plain(main), also) for inside in _BRACKET.findall(text)):
        return False
    if may_be_bare and _BARE_PROPER_NOUN.fullmatch(plain(main)):
        return True
    main = plain(_CAPITALISED.sub(" ", main, count=2))
    nouns = _PROPER_NOUNS if strict else [*_PROPER_NOUNS, _NOUN_BEFORE_A_CODE]
    ends = [0, *(noun.end() for pattern in nouns if (noun := pattern.match(main)))]
    return any(_is_known(main[end:], also) for end in ends)


def is_full_name(cell: str, also: str = "") -> bool:
    """It shows itself to be a name, as 张集矿 and 东一 do. 张集 and 李Ⅰ may be any words."""
    return is_name(cell, may_be_bare=False, strict=True, also=also)


def _is_alias(inside: str, main: str, also: str) -> bool:
    """潘一矿(潘一东), 顾桥矿(顾北), 1262(1) or 2#(正常)."""
    shared = re.match(f"[{re.escape(main[:2])}]*" if main else "", inside)
    rest = inside[shared.end() :] if shared and not inside.isascii() else inside
    return _is_known(rest, also) or says_all_is_well(inside)


def _is_known(text: str, also: str) -> bool:
    return not _KNOWN.sub("", re.sub(also, " ", text) if also else text)
