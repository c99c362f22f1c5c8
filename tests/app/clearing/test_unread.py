import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from firedamp_models.domain.wording import is_plain_denial, plain
from tests.support import parse_csv

QUIET = {"地点": "A", "瓦斯压力": 0.38, "瓦斯含量": 4.6, "f": 0.92, "△P": 6}
DANGER_CELLS = [
    *[(header, "1.9") for header in (
        "最大瓦斯压力", "复测压力", "压力表读数", "P", "Pmax", "P(MPa)", "读数/MPa", "绝对压力",
        "Max pressure", "残余瓦斯含量", "W", "CH4 content", "可解吸瓦斯量", "K1-2", "解吸指标", "",
    )],
    ("二次测压(kPa)", ">2000"), ("压力2", "爆表"), ("S", "0.8"),
    ("防突措施", "无"), ("是否允许掘进", "否"), ("事故日期", "2019-03-02"),
    ("测定人", "孔内冒白烟了"),
    ("孔号", "ZK3(孔内冒烟)"), ("孔号", "ZK3 冒烟"), ("煤厚", "3.2(变厚)"), ("顶板", "破碎"),
    ("类别", "效检"), ("序号", "3(煤体发热)"), ("x", "13-1煤"), ("日期", "2026-01-02停产"),
    ("是否停工", "是"), ("断层", "有"), ("checked", "yes"), ("x", "√"), ("flag", "TRUE"),
    ("x", "1"),
    ("有无异响", "轻微"), ("是否合格", "否"), ("safe", "no"), ("突出强度(t)", "281"),
    ("突出类型", "压出"), ("预测结果", "有突出危险"), ("异常情况", "钻杆发热"),
    *[("备注", text) for text in (
        "喷孔", "有轻微顶钻", "无喷孔，有顶钻", "无喷孔但卡钻", "无喷孔、顶钻严重", "并非无喷孔",
        "不排除喷孔",
        "喷 孔", "噴孔", "听到煤炮", "瓦斯忽大忽小", "2019年曾发生突出", "K1超标", "复测压力2.1",
        "W=12", "1.9MPa", "间接法", "含量为计算值", "估算", "Blow-out at 12 m", "drill jammed",
        "有水", "封孔漏气", "not normal", "无钻孔", "0.85", "hole smoking",
        "no blow-out, but drill push-back", "content calculated from pressure", "estimated",
    )],
    ("孔号", "ZK3(喷孔)"), ("夹钻", "是"), ("喷孔次数", "2"), ("喷孔/顶钻", "轻微"),
    ("突出征兆", "煤壁发凉"), ("结论", "×"), ("效检结果", "未测"), ("效检结果", "无"),
    ("施工人", "未施工"), ("瓦斯浓度(%)", "1.6"), ("抽采率", "45"), ("测定方法", "地勘"),
    ("备注", "允许掘进3m"), ("K1临界值", "0.3"), ("备注", "×"),
]  # fmt: skip
HARMLESS_CELLS = [
    ("日期", "2026-01-02"), ("测压日期", "20260102"), ("压力测定时间", "2026.1.2"),
    ("测压孔深度(m)", "45"),
    ("孔深", "1"), ("取样深度", "12"), ("序号", "1"), ("id", "1"), ("煤层", "1"), ("测定人", "Y"),
    ("工作面", "-660mW1WC13防突巷"), ("煤层", "K1煤层"), ("大气压力(kPa)", "101"),
    ("灰分含量", "15"),
    ("倾角", "12"), ("硫分", "0.8"), ("是否停工", "否"), ("最大瓦斯压力", "未测"), ("卡钻", "无"),
    ("跟班队长", "訾伟(代)"), ("班组", "一班"), ("瓦斯浓度(%)", "0.2"), ("测定方法", "井下直接法"),
    ("矿总工程师意见", "同意"), ("K1临界值", "0.5"),
    ("预测结果", "无突出危险"), ("突出预兆观测人", "值班员"), ("pressure test date", "2026/1/2"),
    *[("备注", text) for text in (
        "无喷孔", "无喷孔、顶钻现象", "未发现喷孔、顶钻等异常现象", "钻进正常，无喷孔顶钻",
        "喷孔：无", "无异常",
        "13-1煤", "23—2", "24", "井下实测", "突出煤层", "非计算值", "No blow-out or push-back seen",
        "no outburst", "not calculated", "各项指标均小于临界值", "K1、S均未超标", "煤层赋存稳定",
        "无突出危险工作面",
    )],
]  # fmt: skip


@pytest.fixture
def verdicts(connect, example_store):
    client = connect(models=example_store)

    def verdicts(*rows):
        csv.writer(text := io.StringIO()).writerows(rows)
        reply = client.post("/predict/outburst/file", files={"file": text.getvalue().encode()})
        return [row["verdict"] for row in parse_csv(reply.raise_for_status().text)]

    return verdicts


def as_rows(*cells):
    return zip(*cells, strict=True)


@pytest.mark.parametrize("cell", DANGER_CELLS, ids=str)
def test_a_cell_that_may_state_danger_stands_in_the_way(verdicts, cell):
    assert verdicts(*as_rows(*QUIET.items(), cell)) in (["undetermined"], ["danger"])


@pytest.mark.parametrize("cell", HARMLESS_CELLS, ids=str)
def test_dates_names_depths_and_denials_do_not(verdicts, cell):
    assert verdicts(*as_rows(*QUIET.items(), cell)) == ["no_danger_indicated"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data(), harmless=st.lists(st.sampled_from(HARMLESS_CELLS), max_size=4, unique=True))
def test_adding_a_danger_cell_anywhere_never_leaves_a_row_cleared(verdicts, data, harmless):
    cells = data.draw(st.permutations([*QUIET.items(), *harmless]))
    headers, quiet = map(list, as_rows(*cells))
    assert verdicts(headers, quiet) == ["no_danger_indicated"]
    header, cell = data.draw(st.sampled_from(DANGER_CELLS))
    at, row = data.draw(st.integers(1, len(cells))), data.draw(st.integers(0, 2))
    rows = [[*quiet[:at], cell if index == row else "", *quiet[at:]] for index in range(3)]
    found = verdicts([*headers[:at], header, *headers[at:]], *rows)
    assert [verdict == "no_danger_indicated" for verdict in found] == [i != row for i in range(3)]


@pytest.mark.parametrize(
    "text",
    [
        "无",
        "否",
        "0",
        "×",
        "正常",
        "未发现预兆",
        "未发现异常现象",
        "无明显突出预兆",
        "一切正常。",
        "None seen",
    ],
)
def test_plain_denials(text):
    assert is_plain_denial(plain(text))


@pytest.mark.parametrize(
    "text",
    [
        "迎头淋水",
        "不正常",
        "无喷孔，钻杆发热",
        "无法判断",
        "疑似",
        "2",
        "现象",
        "no data yet, odd noise",
    ],
)
def test_what_is_not_a_plain_denial(text):
    assert not is_plain_denial(plain(text))


ROW_KINDS = [
    "A,0.38,4.6,无,", "B,1.9,12,喷孔,", "C,未测,未测,喷孔,已停工", "D,,,,顶钻", ",,,响煤炮,",
    "E,>2,/,,",
    "合计,0.5,5,,", "最大值,2.5,14,,", "注:表压,,,,", "制表人:,,审核:,,", "-----,,,,", ",,,,", "",
    "测点,瓦斯压力,瓦斯含量,突出预兆,备注", "F,0,9,4,无,x", "只有地点,,,,",
    "G,待测,待测,正常,瓦斯压力",
]  # fmt: skip


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    titles=st.lists(st.sampled_from(["台账", "单位:通风科,,日期:2026-01-02", ""]), max_size=2),
    kinds=st.lists(st.sampled_from(ROW_KINDS), max_size=8),
)
def test_rows_in_are_rows_answered_plus_rows_listed(client, titles, kinds):
    header = "测点,瓦斯压力,瓦斯含量,突出预兆,备注"
    lines = [*titles, header, *kinds, ROW_KINDS[0]]
    upload = {"file": "\n".join(lines).encode()}
    reply = client.post("/predict/outburst/file?format=json", files=upload).json()
    answered, listed = reply["sheet_rows"], {row["row"]: row for row in reply["skipped_rows"]}
    assert sorted([*answered, *listed]) == [n for n, line in enumerate(lines, 1) if line.strip(",")]
    harmless = (*titles, header, "合计", "注", "制表人", "-----")
    assert all(lines[row - 1].startswith(tuple(filter(None, harmless))) for row in listed)
