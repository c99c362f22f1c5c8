import re
import shlex
from pathlib import Path

import openpyxl
import pytest

from firedamp_models.domain.levels import level_key
from firedamp_models.domain.respelling import is_respelling
from firedamp_models.domain.roles import Role
from tests.support import CASES, parse_csv

CLEAR, POINTS = "no_danger_indicated", CASES / "section-points.csv"


def reasons(firedamp, *arguments):
    return [row["reasons"] for row in parse_csv(firedamp("assess", "section", *arguments).out)]


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("points", [""]),
        ("point-elevation", [""]),
        ("header", ["too_few_along_strike;too_few_along_dip"] * 3),
        ("leaking-gauge", ["unread_danger"]),
        ("note-outburst", ["unread_danger"]),
        ("title-residual", ["unread_danger"]),
        ("ditto", ["regional_pressure;regional_content"]),
        ("deepest-unmeasured", ["deepest_unmeasured"]),
    ],
)
def test_one_ledger(firedamp, case, expected):
    assert reasons(firedamp, CASES / f"section-{case}.csv") == expected


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("section-second-suffix", "regional_pressure"),
        ("section-second-alias", "unmatched_name"),
        ("events-ditto", "event_within_reach"),
        ("events-seam-C13", "unmatched_name"),
        ("events-seam-excel-date", "event_within_reach"),
        ("events-remark-blowout", "unread_danger"),
        ("events-note-outburst", "unread_danger"),
        ("events-empty-log", ""),
    ],
)
def test_a_second_ledger_or_a_log(firedamp, case, expected):
    option = ["--events"] * case.startswith("events")
    assert reasons(firedamp, POINTS, *option, CASES / f"{case}.csv")[0] == expected


def test_an_event_with_no_header_is_no_empty_log(firedamp):
    Path("log.csv").write_text("潘一矿,C13,不详", "utf-8")
    assert firedamp("assess", "section", POINTS, "--events=log.csv").code == 2


@pytest.mark.parametrize(("depth", "clears"), [("约2400", False), ("2400", True)])
def test_a_log_with_no_clean_number_names_its_bad_cell(firedamp, depth, clears):
    Path("log.csv").write_text(f"煤层,埋深(m)\n13-1,{depth}\n", "utf-8")
    run = firedamp("assess", "section", POINTS, "--events=log.csv")
    assert (parse_csv(run.out)[0]["verdict"] == CLEAR) is clears
    assert ("log.csv, row 2, column B" in run.err) is not clears


def test_one_message_settles_everything(firedamp):
    head, *rows = POINTS.read_text("utf-8").splitlines()
    rows[0] = rows[0].replace("E0", '"E0(待复测, 漏气)"')
    table = [f'{head},备注,"天气, 气象"', *(f"{row},待查,晴" for row in rows), "另见附件三"]
    for name in ("a.csv", "b.csv"):
        Path(name).write_text("\n".join(table), "utf-8")
    run = firedamp("assess", "section", "a.csv", "b.csv")
    [option] = re.findall(r"add: (--ignore .*)", run.err)
    assert "待查" in parse_csv(run.out)[0]["unread_cells"]
    assert reasons(firedamp, "a.csv", "b.csv", *shlex.split(option)) == [""]


@pytest.mark.parametrize(
    ("above", "below", "is_harmless"),
    [
        (
            "潘一矿东一采区瓦斯基础参数测定成果表(续)",
            "制表人：值班员  审核：  日期：2026-03-02",
            True,
        ),
        ("Hole smoking, see report", "", False),
        ("Quarterly gas report", "Prepared by Survey", True),
        ("单位：通风科,,2026年3月", "注：压力为表压；均无喷孔", True),
        ("表3 煤与瓦斯突出危险性区域预测参数", "第1页 共2页", True),
        ("瓦斯含量反算表", "", False),
        ("地勘钻孔瓦斯含量汇总", "", False),
        ("单位：kPa", "", False),
        ("打钻时孔内冒烟", "", False),
        ("", "孔内冒烟", False),
        ("", "西二采区", False),
        ("", "审核：值班员 发现孔内冒烟", False),
        ("", "合计,,,4个(另有一孔冒烟)", False),
    ],
)
def test_titles_and_signatures_are_harmless_and_notes_are_not(firedamp, above, below, is_harmless):
    Path("t.csv").write_text(f"{above}\n{POINTS.read_text('utf-8')}{below}", "utf-8")
    assert reasons(firedamp, "t.csv") == ["" if is_harmless else "unread_danger"]


def test_a_heading_over_the_headers_and_a_note_on_another_sheet(firedamp):
    head, *rows = (line.split(",") for line in POINTS.read_text("utf-8").splitlines())

    def verdict(heading, note):
        book = openpyxl.Workbook()
        for row in ([*head[:7], heading, None], [*[None] * 7, *head[7:]], *rows):
            book.active.append(row)
        book.create_sheet("封面").append([note])
        book.save("t.xlsx")
        return parse_csv(firedamp("assess", "section", "t.xlsx").out)[0]["verdict"]

    assert verdict("瓦斯参数", "瓦斯参数台账") == CLEAR
    assert CLEAR not in (verdict("注水以后", "瓦斯参数台账"), verdict("瓦斯参数", "东一发生过事故"))


@pytest.mark.parametrize(
    ("role", "first", "second", "may_be_one"),
    [
        (Role.SEAM, "13-1", "C13", True), (Role.SEAM, "13-1", "13-2", False),
        (Role.SEAM, "1", "13-1", False), (Role.SEAM, "B9", "C9", False),
        (Role.SECTION, "东一", "East 1", True), (Role.SECTION, "东一", "东十一", False),
        (Role.SECTION, "东一", "西一", False), (Role.MINE, "潘一", "潘一东", True),
        (Role.MINE, "潘一", "谢一", False), (Role.MINE, "顾桥矿(顾北)", "顾北矿", True),
        (Role.FACE, "1121机巷", "1121运输顺槽", True), (Role.FACE, "1121机巷", "1121风巷", False),
        (Role.FACE, "1262(1)运顺", "1262(3)运顺", False), (Role.FACE, "A巷", "B巷", False),
    ],
)  # fmt: skip
def test_respellings(role, first, second, may_be_one):
    keys = level_key(first, role), level_key(second, role)
    assert is_respelling(*keys, role) == is_respelling(*keys[::-1], role) == may_be_one
