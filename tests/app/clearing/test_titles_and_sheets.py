"""What stands around a table: its title, its sheet's name, and the other sheets."""

import json
from pathlib import Path

import openpyxl
import pytest

from tests.support import parse_csv

CLEAR, OPEN, DANGER = "no_danger_indicated", "undetermined", "danger"
POINTS = [
    ["煤层", "采区", "走向位置", "埋深", "瓦斯压力", "瓦斯含量"],
    *(["13-1", "东一", at, depth, 0.4, 4.5] for at, depth in ((0, 450), (0, 500), (300, 560))),
]


def day(number, k1=0.2, face="1121回风巷"):
    header = ["工作面", "日期", "孔号", "孔深", "K1", "S(kg/m)"]
    return [header, *([face, f"2026-03-0{number}", hole, 10, k1, 3] for hole in (1, 2, 3))]


TESTS = [*day(1), *day(2)[1:]]


def save(name="a.xlsx", **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(name)
    return name


@pytest.fixture
def verdicts(firedamp):
    def verdicts(question, *arguments):
        run = firedamp("assess", question, *arguments, *["--faces"] * (question == "face"))
        return [row["verdict"] for row in parse_csv(run.out)] or run.err

    return verdicts


@pytest.mark.parametrize(
    ("title", "verdict"),
    [
        *((title, CLEAR) for title in (
            "淮南矿业集团潘三矿13-1煤层瓦斯基础参数测定台账", "煤与瓦斯突出危险性区域预测表",
            "某某煤矿瓦斯含量统计表（2019-2025）", "2026年3月防突日报", "瓦斯参数一览表（续）",
            "Table 2: Measured gas pressure and content", "2026年潘一矿瓦斯含量测定台账",
        )),
        *((title, OPEN) for title in (
            "喷孔记录表", "瓦斯突出事故台账", "突出危险区瓦斯参数台账", "保护层开采后瓦斯参数表",
            "瓦斯抽采达标评判表", "可解吸瓦斯含量测定表", "地面钻孔瓦斯参数表", "漏气测点一览表",
            "Leaking gauges table", "2026年潘一矿喷孔记录", "2026年3月5日冒顶1121",
        )),
    ],
)  # fmt: skip
def test_a_title_must_be_understood(verdicts, title, verdict):
    assert verdicts("section", save(Sheet1=[[title], *POINTS])) == [verdict]


@pytest.mark.parametrize(
    ("title", "verdict"),
    [("煤巷掘进工作面突出预测记录表", CLEAR), ("采煤工作面突出危险性预测记录表", OPEN)],
)
def test_a_form_for_longwalls_needs_a_longwalls_holes(verdicts, title, verdict):
    assert verdicts("face", save(Sheet1=[[title], *TESTS])) == [verdict]


@pytest.mark.parametrize(("tab", "verdict"), [("3月", CLEAR), ("张集", CLEAR), ("湿煤", OPEN)])
def test_a_sheets_name_is_a_title(verdicts, tab, verdict):
    assert verdicts("face", save(**{tab: TESTS})) == [verdict]
    assert verdicts("face", "a.xlsx", "--ignore", tab) == [CLEAR]


@pytest.mark.parametrize(
    ("other", "verdict"),
    [(day(3), CLEAR), ([["说明"], ["2#孔喷孔"]], OPEN), ([["孔内冒烟了"]], OPEN)],
)
def test_choosing_a_sheet_sets_other_tables_aside_but_no_note(verdicts, other, verdict):
    assert verdicts("face", save(预测=TESTS, 其他=other), "--sheet", "预测") == [verdict]


def test_the_result_names_the_tables_that_were_set_aside(firedamp):
    def warnings(**others):
        path = save(东区=POINTS, Sheet3=[], **others)
        run = firedamp("assess", "section", path, "--sheet", "东区", "--json")
        [result] = json.loads(run.out)["results"]
        assert result["verdict"] == CLEAR
        return [(each["code"], "西区" in str(each)) for each in result["warnings"]]

    assert warnings(西区=POINTS) == [("sheets_set_aside", True)]
    assert warnings(封面=[["瓦斯参数台账"]]) == []


@pytest.mark.parametrize("result", ["r.csv", "r.xlsx"])
@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_note_on_another_sheet_outlives_a_round_trip(firedamp, verdicts, result, language):
    firedamp(
        "assess", "face", save(预测=TESTS, 说明=[["孔内冒烟了"]]), "-o", result, "--lang", language
    )
    assert verdicts("face", result) == [OPEN]
    assert verdicts("face", result, "--ignore", "说明") == [CLEAR]


@pytest.mark.parametrize(("k1", "verdict"), [(0.2, CLEAR), (0.7, DANGER)])
def test_a_sheet_for_each_day(verdicts, k1, verdict):
    save(**{"3.1": day(1, k1), "3.2": day(2), "3.3": day(3)})
    assert "--sheet all" in verdicts("face", "a.xlsx")
    assert verdicts("face", "a.xlsx", "--sheet", "all") == [verdict]


def test_faces_that_only_their_tabs_name_are_not_taken_for_one(verdicts):
    save(**{"1121风巷": [row[1:] for row in day(1)], "1122风巷": [row[1:] for row in day(2)]})
    assert verdicts("face", "a.xlsx", "--sheet", "all") == [OPEN, OPEN]
    save(**{"1121风巷": [row[1:] for row in TESTS], "1122风巷": [row[1:] for row in day(2)]})
    assert verdicts("face", "a.xlsx", "--sheet", "all") == [CLEAR, OPEN]
    save(**{"1121回风巷": TESTS, "1122回风巷": day(2, face="1122回风巷")})
    assert verdicts("face", "a.xlsx", "--sheet", "all") == [CLEAR, OPEN]


@pytest.mark.parametrize(
    ("location", "verdict"), [("西二采区风巷", CLEAR), ("东1采区1121风巷", OPEN)]
)
def test_an_events_location_may_name_its_section(verdicts, location, verdict):
    Path("log.csv").write_text(f"煤层,地点,埋深\n13-1,{location},700\n", "utf-8")
    points = [[*row, "测点" if not at else f"E{at}"] for at, row in enumerate(POINTS)]
    assert verdicts("section", save(Sheet1=points), "--events", "log.csv") == [verdict]


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("1122回风巷", CLEAR),
        ("东一1121回风巷", OPEN),
        ("13-1煤1121风巷", OPEN),
        ("112l回风巷", OPEN),
    ],
)
def test_a_face_may_be_named_with_where_it_lies(firedamp, name, verdict):
    run = firedamp("assess", "face", save(Sheet1=[*TESTS, *day(3, 0.7, name)[1:]]), "--faces")
    assert {row["face"]: row["verdict"] for row in parse_csv(run.out)}["1121回风巷"] == verdict


@pytest.mark.parametrize(
    ("header", "usual", "name", "clears"),
    [
        ("采区", "东一", "冒烟", False),
        ("采区", "东一", "西二", True),
        ("采区", "东一", "丁家湾采区", True),
        ("煤矿", "潘一矿", "表漏气", False),
        ("煤矿", "潘一矿", "潘北", True),
        ("煤矿", "顾桥", "张集", True),
        ("测点", "1#", "冒烟2#", False),
        ("编号", "A1", "孔内冒烟", False),
        ("face", "Heading 1", "smoking", False),
        ("face", "Heading 1", "Heading 2", True),
    ],
)
def test_a_bare_word_is_a_name_only_among_its_like(predict, header, usual, name, clears):
    rows = (f"{each},0.3,4,0.9,5" for each in (usual, name))
    table = "\n".join([f"{header},瓦斯压力,瓦斯含量,坚固性系数,瓦斯放散初速度", *rows])
    assert predict(table).outcomes == [CLEAR, CLEAR if clears else OPEN]
    assert predict(table, ignore=name).outcomes == [CLEAR, CLEAR]


@pytest.mark.parametrize(
    ("header", "cell", "verdict"),
    [
        ("突出日期", "2024-03-01", DANGER),
        ("发生地点", "1121风巷", DANGER),
        ("突出标高(m)", -480, DANGER),
        ("Event date", "2024-03-01", DANGER),
        ("突出日期", "/", CLEAR),
        ("测定日期", "2024-03-01", CLEAR),
        ("突出煤层", "13-1", CLEAR),
    ],
)
def test_an_outburst_log_with_gas_does_not_pass_for_points(verdicts, header, cell, verdict):
    rows = [[*row[1:], cell if at else header] for at, row in enumerate(POINTS)]
    assert verdicts("section", save(Sheet1=rows)) == [verdict]


@pytest.mark.parametrize(("label", "verdict"), [("", OPEN), ("否", CLEAR)])
def test_a_blank_column_does_not_explain_a_title(verdicts, label, verdict):
    rows = [[*row, label if at else "是否突出"] for at, row in enumerate(POINTS)]
    assert verdicts("section", save(Sheet1=[["瓦斯突出记录"], *rows])) == [verdict]


def section_in_json(client, rows):
    header, *rows = rows
    reply = client.post(
        "/assess/section", json={"rows": [dict(zip(header, r, strict=True)) for r in rows]}
    )
    return [each["verdict"] for each in reply.json()["results"]]


@pytest.mark.parametrize(
    ("key", "cell", "verdict"),
    [
        ("突出日期", "2024-03-01", DANGER),
        ("突出标高(m)", -480, DANGER),
        ("突出日期", None, CLEAR),
        ("测定日期", "2024-03-01", CLEAR),
    ],
)
def test_an_outburst_log_does_not_pass_for_points_in_json(client, key, cell, verdict):
    rows = [[*row[1:], cell if at else key] for at, row in enumerate(POINTS)]
    assert section_in_json(client, rows) == [verdict]


@pytest.mark.parametrize(("last", "verdict"), [("冒烟2#", OPEN), ("9#", CLEAR)])
def test_a_bare_word_among_names_is_unread_in_json(client, last, verdict):
    names = ["测点", *(f"{at}#" for at in range(1, len(POINTS) - 1)), last]
    rows = [[name, *row[1:]] for name, row in zip(names, POINTS, strict=True)]
    assert section_in_json(client, rows) == [verdict]
