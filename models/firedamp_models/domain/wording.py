"""What the words in a cell state: nothing, a yes or a no, or that all is well.

No list of dangerous words is complete, so text clears only where it is wholly understood. The
signs below serve to understand their denials, and to turn down a name that is also one of them.
"""

import re
import unicodedata

LONGEST_REMARK = 200
GAPS = {
    "", "未测", "未测定", "不详", "未知", "缺", "缺失", "无数据",
    "n/a", "n.a.", "na", "nan", "null",
}  # fmt: skip
NOTHING = {"无", "none"}  # a gap among numbers, but an answer among labels and categories
YES = {"1", "yes", "y", "true", "是", "有", "√", "✓", "✔", "☑"}
NO = {"0", "no", "n", "false", "否", *NOTHING}
WETNESS = dict.fromkeys(("湿", "湿煤", "潮湿", "wet"), True)
WETNESS |= dict.fromkeys(("干", "干煤", "干燥", "dry"), False)
OUTBURST_LABELS = {
    "突出", "有突出", "有突出危险", "突出危险", "危险", "outburst", "danger", "dangerous", "unsafe",
    "小", "中", "大", "特大", "小型", "中型", "大型", "特大型", "small", "medium", "large",
}  # fmt: skip
QUIET_LABELS = {
    "不突出", "非突出", "未突出", "无突出", "无突出危险", "无危险", "安全", "正常",
    "no outburst", "non-outburst", "safe", "quiet", "normal",
}  # fmt: skip

# Article 86, as a column for the geology describes them.
STRUCTURE = re.compile(
    r"[遇见过有]?[小正逆]?(断层|褶[曲皱]|[向背]斜|构造|火成岩侵入)(破碎)?带?|fault|fold"
)
NO_STRUCTURE = re.compile(r"([无非]|未见)(地质)?(构造|断层)带?|未见|简单|正常")

# Articles 50 and 69, and what real logs add to them.
PRECURSORS = (
    r"喷孔|喷煤|喷瓦斯|[顶卡夹抱吸]钻|响?煤炮[声响]?|(?:机枪|闷雷|劈裂)声"
    r"|(?:煤壁)?(?:外鼓|片帮|掉渣|挂汗)|煤壁(?:发凉|变冷|温度(?:降低|下降))|底板凸起"
    r"|(?:瓦斯(?:涌出量?|浓度)?)?忽大忽小|瓦斯(?:涌出量?|浓度)?(?:持续|突然|明显)?(?:增大|异常)"
    r"|煤尘增大|(?:顶板|支架)?来压|层理紊乱|动力现象|(?:突出)?[预前征]兆"
    r"|(?:gas ?|drill ?)?(?:blow[- ]?outs?|push[- ]?back|kick[- ]?back|jam(?:s|med|ming)?\b"
    r"|sticking|stuck|spray(?:s|ed|ing)?|spout(?:s|ed|ing)?)|coal ?(?:cannon|bump|burst)s?"
    r"|bulging|spalling|sweating|gas ?surges?|(?:outburst ?)?precursors?"
)
_ALARMS = (
    r"突出(?!煤层|矿井|鉴定|预测|危险性(?:预测|评价|鉴定))|[倾压喷]出|(?<!突出)危险|异常|超标|超限"
    r"|超过?临界值?|不合格|不达标|不安全|撤人"
    r"|outbursts?|danger(?:ous)?|unsafe|abnormal\w*|exceed\w*|over[- ](?:the )?limit"
)
_SIGN = rf"(?:{PRECURSORS}|突出危险性?(?!性?(?:预测|评价|鉴定))|{_ALARMS})"
_ANY_SIGN = re.compile(_SIGN)
_ANY_PRECURSOR = re.compile(PRECURSORS)
_SOFTENERS = r"(?:明显|任何|其[他它]|的|过|打钻|钻孔|瓦斯|煤与){0,4}"
_DENIAL = re.compile(
    # 无喷孔、顶钻现象 denies both. 并非无喷孔 and 有无喷孔 deny nothing, and 顶钻严重 is seen.
    r"(?<![不非否没未无有])(?<!不是)(?:无|未|没有?|不|非)(?:发现|出现|发生|观察到|见到?|存在|有){0,2}"
    rf"{_SOFTENERS}{_SIGN}(?:(?:现象)?(?:、|/|以?及|和|或|与|等)?{_SOFTENERS}{_SIGN}){{0,20}}"
    r"(?!(?:现象)?[较很]?(?:严重|明显|剧烈|频繁|轻微|[\d一两二三多数]+次|\?))"
    rf"|{_SIGN}(?:现象)? ?[:=]? ?(?:无|否|没有|未见|未发[现生]|none|no)(?=$|[,;.、])"
    r"|(?<!not )\b(?:no|not|non|nothing|never|neither|without)[- ]"
    rf"(?:(?:any|obvious|signs? of|evidence of) ){{0,3}}{_SIGN}"
    rf"(?:(?:,? n?or |/| |, (?=[^.;]{{0,80}} n?or )){_SIGN}){{0,20}}"
)
_DENIED = "\0"  # stands in for a denial while the rest of its clause is read
_WHEN = (
    r"(?:[打施]钻|钻进|钻孔|施工|测[定试压]|预测|检验|本班|现场|其[他它余]|各项|指标|过程|期间"
    r"|情况|[中时均]|(?:k1|[δ△]h2|[sq])值?[、和及]?)"
)
_NO_SIGN = re.compile(
    rf"{_WHEN}*(?:{_DENIED}|(?:一切)?正常|(?:all )?normal|ok)"
    rf"(?:{_DENIED}|现象|情况|发生|工作面|区|等| )*"
    r"(?:(?:was|were|signs?|seen|found|observed|noted) ?)*"
)
_NOTHING_SEEN = re.compile(
    rf"{_NO_SIGN.pattern}|无|没有|未发[现生]|未出现|未见"
    r"|(?:none|nil|nothing)(?: (?:seen|found|observed|noted))?"
)
_REASSURING = re.compile(
    r"(?:井下|直接|现场)*(?:实测值?|测定|取样|直接法)|井下|非计算值|(?:非|不)?突出煤层|以下空白|(?:压力均?为)?表压"
    r"|(?:抽采|效检|检验|验证)?(?:合格|达标)|安全|措施有效|(?:封孔|钻孔|仪器)(?:良好|完好|合格|正常)"
    r"|(?:允许|可以?|准许|同意|正常)(?:继续|正常)?(?:掘进|进尺|回采|推进|生产|作业|施工)"
    rf"|同意|{_WHEN}*(?:小于|低于)临界值|煤层(?:赋存)?稳定|顶板(?:完[好整]|良好|稳定)"
    r"|(?:无|未见)(?:地质)?构造|(?:保留|预留)2[m米](?:预测)?超前距|(?:k1值?临界值为?0\.5|s值?临界值为?6(?:kg/m)?)|本表一式[二两三四五]份"
    r"|(?:钻屑(?:瓦斯)?(?:解吸)?|复合)指标法?|合成(?:数据|示例)"
    r"|measured(?: underground| in situ)?|underground|not calculated|safe|passed|may advance"
    r"|synthetic(?: example| data)?|not measurements"
)
_SEAM = re.compile(r"[a-z一-十]?\d{1,2}(?:-\d{1,2})?[a-z上下]?(?:[#号]?煤层?)?|seam \S{1,5}")
_CLAUSE_END = re.compile(r"(?:[,;.()]|(?<!k1)、)(?!\d)|(?<=[一-龥]) | (?=[一-龥])")
CALCULATED = re.compile(
    r"(?<![非法])(?<!不是)(?<!未经)(?:[反推估计换折]算|反推|间接|插值|内插|类比|估计|推[测断]|填补)"
    r"|(?:预测|经验|理论|参考)值|(?:非|未|未经|不是)实测|not measured"
    r"|(?<!not )\b(?:calculat|comput|estimat|deriv|inferr|interpolat|extrapolat|assum|imput)ed\b"
    r"|(?<!not )\b(?:estimate|calculation|indirect(?:ly)?)\b"
)
QUOTED_READING = re.compile(
    r"(?:压力|含量|钻屑量|pressure|content|k1值)[^\d,;]{0,6}\d|\d ?(?:[mk]pa|兆帕|m3/t)"
    r"|(?<![a-z\d])(?:p|w|k1|s|q|[δ△∆]h2)(?:max)? ?[=:>≥为达] ?\d"
)
_SAME_CHARACTERS = str.maketrans("−–—‐‑。噴頂鑽預響來壓險無異", "-----.喷顶钻预响来压险无异")
_SPACED_OUT = re.compile(r"(?<=\b[一-龥]) (?=[一-龥]\b)")


def plain(cell: object) -> str:
    """A cell as text, with no regard to width, case or spacing."""
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    text = unicodedata.normalize("NFKC", str(cell)).translate(_SAME_CHARACTERS)
    return " ".join(text.casefold().removeprefix("'").split())


def is_gap(text: str) -> bool:
    return text in GAPS or not text.strip("-/\\?")


def begins_with_yes(text: str) -> bool:
    """是(轻微) is more than a yes, but it is one."""
    return re.split(r"[ (,、;:]", text)[0].removesuffix(".0") in YES


def outburst_label(text: str) -> bool | None:
    """Whole values only, as the negatives contain 突出."""
    if text in YES or text in OUTBURST_LABELS:
        return True
    return False if text in NO or text in QUIET_LABELS else None


def is_plain_denial(text: str) -> bool:
    """无, 未发现预兆 or "no blow-out seen", with nothing else described."""
    clauses = _clauses(text)
    return text.removesuffix(".0") in (*NO, "×", "✗") or (
        bool(clauses) and all(map(_NOTHING_SEEN.fullmatch, clauses))
    )


def says_all_is_well(text: str) -> bool:
    """A denial, 正常 or 措施有效. A bare 无 may say that a measure is lacking."""
    clauses = _clauses(text) or [text]
    return all(_NO_SIGN.fullmatch(clause) or _REASSURING.fullmatch(clause) for clause in clauses)


def is_harmless_remark(text: str) -> bool:
    """Every clause denies danger, says that all is well, or names a seam."""
    patterns = (_NOTHING_SEEN, _REASSURING, _SEAM)
    return all(any(p.fullmatch(clause) for p in patterns) for clause in _clauses(text) or [text])


def _clauses(text: str) -> list[str]:
    if _DENIED in text or len(text) > LONGEST_REMARK:
        return []
    marked = _DENIAL.sub(_DENIED, _SPACED_OUT.sub("", text))
    return [clause.strip() for clause in _CLAUSE_END.split(marked) if clause.strip()]


def names_precursor(text: str) -> bool:
    return bool(_ANY_PRECURSOR.search(_affirmed(text)))


def names_danger(text: str) -> bool:
    """A precursor, an outburst or a word of alarm that the text does not deny."""
    return bool(_ANY_SIGN.search(_SPACED_OUT.sub("", text)) and _ANY_SIGN.search(_affirmed(text)))


def has_words(cell: object) -> bool:
    return any(map(str.isalpha, str(cell)))


def is_known_warning(text: str) -> bool:
    """It names danger, quotes a reading, or says that a value was not measured."""
    return names_danger(text) or bool(CALCULATED.search(text) or QUOTED_READING.search(text))


def _affirmed(text: str) -> str:
    return _DENIAL.sub(";", _SPACED_OUT.sub("", text))
