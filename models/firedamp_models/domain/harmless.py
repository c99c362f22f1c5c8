"""Columns that no rule reads and that are known to be harmless, and what each may hold.

A cell under any other header is not understood, unless it says in itself that all is well.
"""

import re
from collections.abc import Callable, Collection, Iterable
from functools import cache, lru_cache
from typing import Any, TypeAlias

from firedamp_models.domain.calendar import is_time
from firedamp_models.domain.choices import CHOICES, choice_of
from firedamp_models.domain.levels import DITTO_MARKS, level_name, seam_behind_date
from firedamp_models.domain.place_words import is_full_name, is_name
from firedamp_models.domain.roles import Role, has_role, role_of
from firedamp_models.domain.sampling import Sampling, sampling_of
from firedamp_models.domain.units import folded, is_unit
from firedamp_models.domain.wording import (
    YES,
    has_words,
    is_gap,
    is_harmless_remark,
    is_known_warning,
    is_plain_denial,
    plain,
    says_all_is_well,
)

NOTE = "note_row"  # the header over a note that is kept as a row of its own
Test: TypeAlias = Callable[[str], bool]


def _matching(*patterns: str) -> Test:
    compiled = re.compile("|".join(patterns))
    return lambda cell: bool(compiled.fullmatch(text := plain(cell))) and not is_known_warning(text)


_is_one_word = _matching(r"[!-'*-~]+")
_is_number = _matching(
    r"[-+]?[\d.,]+(e[-+]?\d+)?( ?[-~至] ?[-+]?[\d.,]+)? ?([°%m米度天个]|mm|[mk]pa|°c)?"
)
_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈"
    "姚卢姜崔钟谭陆汪范金石廖贾夏韦付傅方白邹孟熊秦邱江尹薛闫阎段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔"
    "向汤常温康施文牛樊葛邢安齐易乔伍庞颜倪庄聂章鲁岳翟殷詹申耿关兰焦俞左柳甘祝包宁尚符舒阮柯纪梅童凌毕单"
    "季裴霍涂成苗谷盛曲翁冉骆蓝路游辛靳管柴蒙鲍华喻祁蒲房滕屈饶解牟艾尤阳时穆农司卓古吉缪简车项连芦麦褚娄"
    "窦戚岑景党宫费卜冷晏席卫米柏宗瞿桂全佟应臧闵苟邬边卞姬师和仇栾隋商刁沙荣巫寇桑郎甄丛仲虞敖巩明佘池查"
    "麻苑迟邝官封谈匡鞠惠荆乐冀郁胥南班储原栗燕楚鄢劳谌奚皮粟冼蔺楼盘满闻位厉伊仝区郜海阚花权强帅屠豆朴盖"
    "练廉禹井祖漆巴丰支卿国狄平计索宣晋相初门云容敬来扈晁芮都普阙浦戈伏鹿薄邸雍辜羊乌母裘亓修邰赫杭况那宿"
    "鲜印逯隆茹诸战慕危玉银亢嵇公哈湛宾戎勾茅利呼居揭干但尉冶斯元束檀衣信展阴昝智幸奉植衡富尧闭由欧上令皇"
    "訾买苌邴宓郗宦逄幺么芈缑冒折拓呼禚郇雒仉亢阿"
)
_JOB = (
    r"([值跟当]班|防突|通风|瓦[检斯]|安[检全监]|技术|地测|抽采|掘进|采煤|施工|预测|测[定试气]|打?钻|调度|生产)?"
    r"(副?(班组|[班组队科区矿])长|[员工]|主任)|矿?副?总工(程师)?|工程师"
)
_PERSON = rf"([老小]?[{_SURNAMES}某甲乙丙]([一-龥]{{0,2}}|师傅)|{_JOB})(\(代签?\))?"
is_person = _matching(
    rf"({_PERSON})([ ,、/]+({_PERSON}))*", r"[a-z.'-]+( [a-z.'-]+)?(/[a-z.' -]{1,25})*", r"\w?\d+"
)
_OFFICES = "通风|防突|地测|抽采|技术|调度|安[全监检]|生产|瓦斯|实验室|研究[院所]|[科部室班]"
_is_rock = _matching(
    r"([中粗细粉粒泥砂页灰岩土炭碳铝质粘黏砾石含花斑状与夹及、/ -]|风化|石英){0,14}"
    r"([岩土] ?(互层)?|互层)|煤",
    r"([a-z]+[ -])?([a-z]*stone|shale|clay|coal|conglomerate)",
)
_is_coal_rank = _matching(r"(\d/\d ?)?([a-z]{1,3}|[气肥焦瘦贫褐弱不中黏粘长焰无烟]{1,3}煤)")
_is_instrument = _matching(r"[-a-z\d./#]*型?([一-龥]{0,8}[仪计机])?")
_is_shift = _matching(
    r"[早中晚夜白大小甲乙丙丁一二三四]{1,2}班?|([零八四]|十六|\d\d?)点班?|\d\d?班?|[a-d]",
    r"(day|night|morning|afternoon|evening|early|late)( shift)?",
)
_is_cycle = _matching(
    r"(第|循环|cycle |no\. ?|#|c)?[-\d一二三四五六七八九十]+(\.0|个?循环|[#号次])?"
)
_is_hole = _matching(
    r"(预测|测试|hole |no\. ?|[#第孔])?([-a-z]{0,4}[-\d.]+[a-z]?|[a-z]|[一二三四五六七八九十]{1,3}"
    r"|[左中右上下顶底]{1,2}[部侧帮间]?\d?|left|right|middle|cent(re|er)|top|bottom)"
    r"[#号]?(钻?孔| hole)?"
)


def _is_at_most(most: float) -> Test:
    def test(cell: str) -> bool:
        number = re.fullmatch(r"(\d+(?:\.\d+)?) ?[m米%°度]?", plain(cell))
        return number is not None and float(number[1]) <= most

    return test


def _is_remark(cell: str) -> bool:
    return is_harmless_remark(plain(cell))


def _is_conclusion(cell: str) -> bool:
    """Here 无 may say that a check was not made."""
    return says_all_is_well(plain(cell))


def _is_serial(cell: str) -> bool:
    return _is_one_word(cell) or is_name(cell)


def _is_site(cell: str) -> bool:
    return is_name(cell, may_be_bare=cell.isascii())


def _is_seam(cell: str) -> bool:
    return is_name(cell) or bool(seam_behind_date(folded(cell)))


def _is_underground(cell: str) -> bool:
    """Article 59: what was measured on a core from the surface clears nothing."""
    return sampling_of(cell) is Sampling.UNDERGROUND and not is_known_warning(plain(cell))


def _is_organisation(cell: str) -> bool:
    if is_unit(cell):  # 单位 also means a unit, and these are the fields' own
        return folded(cell) in ("mpa", "m", "m3/t")
    return is_name(cell, also=_OFFICES)


_WORK = (
    "(测[定量试压]|预测|效检|检[验测查]|施工|作业|[取采送收]样|化验|观测|打钻|操作"
    "|记录|填[表报]|录入)"
)
# What a column may hold, and its headers without their units.
_HARMLESS: list[tuple[Test, str]] = [
    (
        _is_serial,
        r"id|no\.?|#|index|row|(serial|sample|report)(id|no\.?|number)?|fold|unnamed:\d+|name"
        r"|序号|[编样单]号|(样品|煤样|试样|报告|记录|表格?|压力表|仪器|钻场)编?号|名称|钻场",
    ),
    (
        is_person,
        rf"(突出预兆)?({_WORK}|制表|报告|审[核批]|批准|[复校]核|(技术)?负责|验收|汇报|[值跟]班)"
        r"(人员?|员|者|领导)?(签[字名])?|签[字名]"
        rf"|({_JOB}|({_OFFICES})[科部室区队])(签[字名])?|operator|technician|engineer|surveyor|tester|signature"
        r"|(measured|tested|sampled|recorded|prepared|checked|approved|reviewed|signed)by|signed",
    ),
    (
        is_time,
        rf"(压力|含量)?({_WORK}|制表|报告|[开终封]孔|[开完竣]工|开始|结束|[装拆]表|更新|打印|导出|评[价判])"
        r"(日期|时间)|[年月日]|年[份月]|月份|year|month|day|timestamp|(pressure|content)(test)?date"
        r"|(exported|generated|updated)(on|at)?",
    ),
    (
        _is_organisation,
        rf"({_WORK}|制表|报告|所属)?(单位|[队班]组|区队|部门)|施工队"
        r"|team|crew|company|department|source",
    ),
    (
        _is_number,
        r"(煤层|巷道)(倾角|方位角?|坡度)|孔径|钻孔直径|开孔高度|(取样|采样|封孔|测压孔|见煤|岩孔|煤孔)(深度|长度?)"
        r"|(地面|地表|孔口)标高|(测压|观测)天数|大气压力?|[气水岩]温|温度|(巷道)?净?断面|全?硫分?"
        r"|挥发分(vdaf)?|vdaf|(灰分|水分)含量|真(相对)?密度|trd|发热量|(煤样|样品)[重质]量|dip(angle)?"
        r"|(hole)?diameter|temperature|atmosphericpressure|sul(ph|f)ur|volatiles?|sampledepth"
        r"|surfaceelevation",
    ),
    # Any other value of these would be a warning, or the mine's own stricter rule.
    (_is_at_most(0.5), r"(瓦斯|甲烷|ch4)浓度"),
    (_is_at_most(0), r"软(分层|煤)厚度?"),
    (_is_at_most(2), r"(预留|保留)?(预测)?超前距离?"),
    (_matching(r"0\.50*"), r"k1值?临界值"),
    (_matching(r"6(\.0+)?( ?kg/m)?"), r"(s值?|钻屑量)临界值"),
    (_matching(r"200( ?pa)?"), r"δh2临界值"),
    (_is_rock, r"(直接)?底板(岩性)?|围岩|岩性|floor(rock|lithology)?|lithology"),
    (_is_coal_rank, r"煤[类种]|coal(rank|type)|rank"),
    (_is_instrument, rf"{_WORK}?(仪器|设备|钻机)(名称|型号)?|instrument|gauge"),
    (
        _is_remark,
        r"remarks?|notes?|comments?|observations?|description|备?注\d?|说明|描述|附注"
        r"|其[他它](情况|说明|现象)?|(现场|异常|打钻|钻孔|施工)?(情况|现象)(描述|说明)?",
    ),
    (
        _is_conclusion,
        rf"conclusion|result|({_JOB}|审[批核]|处理)?意见|({_WORK}|评[价判]|判定|验证)?(结论|结果)|(预测|效检|检验)方法",
    ),
    (
        lambda cell: plain(cell) in YES,
        r"是否(允许|准许|可以)?(掘进|进尺|回采|推进|生产|合格|达标|安全|正常|有效|实测)"
        r"|mayadvance|safe|passed",
    ),
    (
        lambda cell: is_plain_denial(plain(cell)),
        r"(是否有?|有无)(超[标限]|异常|异响|危险|突出危险性?|停[工产]|撤人)",
    ),
]
# At a face these shorten the advance that a hole covers, so there they are not harmless.
_HOLE_DIRECTION = re.compile(r"(钻孔)?(倾角|仰角|方位角?)|azimuth|inclination")
# The shares of a sample's gas. At a face they may be those of the air.
_COMPOSITION = re.compile(
    r"(gas|(瓦斯|气体)?(自然)?[成组]分)(n2|co2|ch4|氮气|二氧化碳|甲烷|重烃)"
    r"|(n2|co2|ch4|氮气|二氧化碳|甲烷|重烃)[成组]分|n2|氮气"
)
# These say that the ground was drained, which only the check of drainage expects.
_OF_DRAINAGE = re.compile(r"(瓦斯)?抽采(率|负压|浓度)|钻孔(间距|总长度?|总进尺)|(评价)?单元长度")
# What an outburst log says of each event, which counts in full whatever its size.
_OF_AN_EVENT = re.compile(
    r"突出(类型|类别|强度|煤量|瓦斯量|煤岩量|概况|经过|原因)|(抛出|涌出)?(煤|瓦斯|煤岩)量|瓦斯涌出量"
    r"|(当时|作业)(工序|方式)|伤亡(人数|情况)?|type|size|tonnes|coalejected|gasreleased"
)
_BY_ROLE: dict[Role, Test] = {
    Role.MINE: is_name,
    Role.SEAM: _is_seam,
    Role.SECTION: is_name,
    Role.FACE: is_name,
    Role.SITE: _is_site,
    Role.ROOF: _is_rock,
    Role.DATE: is_time,
    Role.SHIFT: _is_shift,
    Role.CYCLE: _is_cycle,
    Role.SAMPLING: _is_underground,
}
_CODE = re.compile(r"[A-Za-z]{0,3}[-_\d]+")
_WORD = re.compile("[一-龥]|[a-z]{3,}")
_UNIT = re.compile(r"\([^()]{0,8}\)$|/[a-z°%]{1,3}$")


def cell_test(header: str, names: Collection[str] = ()) -> Test | None:
    """What tells an understood cell under this header. None if the header is not known.

    `names` are the columns that the question reads as names. Only they may state a stage or the
    like, which changes what the row's numbers mean.
    """
    role, key, at_face = role_of(header), _UNIT.sub("", folded(header)), Role.HOLE in names
    if at_face and has_role(header, Role.HOLE):
        return _is_hole
    if role in _BY_ROLE:
        return _BY_ROLE[role]
    if role in names and role in CHOICES:
        return _is_choice(role)
    if header in names or role in names:
        return is_name
    if _HOLE_DIRECTION.fullmatch(key):
        return _is_at_most(0) if at_face else _is_number
    if _COMPOSITION.fullmatch(key) and not at_face:
        return _is_number
    return _is_number if Role.UNIT in names and _OF_DRAINAGE.fullmatch(key) else _harmless(key)


def holds_remarks(header: str) -> bool:
    return header in ("", NOTE) or cell_test(header) is _is_remark


def describes_an_event(header: str) -> bool:
    return bool(_OF_AN_EVENT.fullmatch(_UNIT.sub("", folded(header))))


@lru_cache(maxsize=8192, typed=True)
def is_understood(cell: object, test: Test | None) -> bool:
    text = level_name(cell)
    if is_gap(plain(text)):  # of a remark or a conclusion, 未测 says that work was not done
        return test not in (_is_remark, _is_conclusion) or text.isascii() or not has_words(text)
    if test and cell not in DITTO_MARKS and test(text):
        return True
    return says_all_is_well(plain(text))


def unlike_their_column(cells: Collection[Any], test: Test | None) -> set[Any]:
    """A short remark looks like a bare proper noun. So where a column writes names in full, a bare
    one needs its words from those: 潘北 is a name beside 潘一矿, and 冒烟 is not."""
    if test not in (is_name, _is_seam, _is_site, _is_serial):
        return set()
    texts = {cell: level_name(cell) for cell in without_codes(cells, test)}
    worded = ((cell, text) for cell, text in texts.items() if _WORD.search(text.casefold()))
    bare = {cell for cell, text in worded if not is_full_name(text) and is_name(text)}
    if not (bare := {cell for cell in bare if not is_understood(cell, None)}):
        return set()
    others = (level_name(cell) for cell in cells if cell not in bare)
    full = [text for text in others if not is_understood(text, None) and is_full_name(text)]
    words = "|".join(sorted(set(_WORD.findall(plain(" ".join(full)))), key=len, reverse=True))
    return {cell for cell in bare if full and not is_full_name(texts[cell], also=words)}


def without_codes(cells: Iterable[Any], test: Test | None) -> Iterable[Any]:
    """Most ids and boreholes are codes such as ZK-17, which need no closer look."""
    if test not in (_is_serial, _is_site):
        return cells
    return (
        c for c in cells if type(c) is not float and not (type(c) is str and _CODE.fullmatch(c))
    )


def remark_key(text: object) -> str:
    """A remark is set aside by its text, without the marks that a list of options cannot hold."""
    return " ".join(re.sub(r"""[,"'`$\\!]""", " ", level_name(text)).split())


@lru_cache(maxsize=4096)
def _harmless(key: str) -> Test | None:
    return next((test for test, names in _HARMLESS if re.fullmatch(names, key)), None)


@cache
def _is_choice(role: Role) -> Test:
    return lambda cell: choice_of(role, cell) is not None
