"""Danger that a training ledger states outside its target's column. All is synthetic."""

from pathlib import Path

import pytest

from tests.support import parse_csv

HEADER = "孔号,煤矿,煤层,埋深(m),瓦斯含量(m³/t)"
SOUND = [f"ZK{d},潘一矿,13-1,{d},{d / 200 + d % 3 / 10:.2f}" for d in range(300, 801, 20)]
AT_420 = "ZK90,潘一矿,13-1,420,2.1"


@pytest.fixture
def train(firedamp):
    def train(*ledgers, options=()):
        names = [f"{at}.csv" for at in range(len(ledgers))]
        for name, lines in zip(names, ledgers, strict=True):
            Path(name).write_text("\n".join(lines), "utf-8")
        run = firedamp("train", "gas-content", *names, "--folds", 0, *options)
        assert run.code == 0, run.err
        return run.err

    return train


@pytest.fixture
def reasons(firedamp):
    """Against clearing at 450 m."""

    def reasons():
        Path("ask.csv").write_text("煤矿,煤层,埋深(m)\n潘一矿,13-1,450", "utf-8")
        return parse_csv(firedamp("predict", "gas-content", "ask.csv").out)[0]["reasons"]

    return reasons


@pytest.mark.parametrize(
    ("header", "cell", "usual", "expected"),
    [
        ("备注", "正常", "", ""),
        ("备注", "孔内有异响", "", "measured_danger_nearby"),
        ("最大瓦斯压力(MPa)", "0.3", "0.2", ""),
        ("最大瓦斯压力(MPa)", "1.8", "0.2", "measured_danger_nearby"),
        ("残余瓦斯含量", "11.5", "", "measured_danger_nearby"),
        ("K1", "0.9", "0.2", "measured_danger_nearby"),
        ("瓦斯压力(kPa)", "1.8", "", "measured_danger_nearby"),
        ("二测", "1.8", "0.2", "measured_danger_nearby"),
        ("孔内状况", "冒烟", "好的", "measured_danger_nearby"),
        ("孔内状况", "正常", "正常", ""),
        ("瓦斯成分CH4(%)", "91.5", "88", ""),
        ("钻孔类型", "顺层钻孔", "顺层钻孔", ""),
        ("钻孔类型", "地面钻孔", "地面钻孔", "cores_only"),
    ],
)
def test_another_column(train, reasons, header, cell, usual, expected):
    ledger = [f"{HEADER},{header}", *(f"{row},{usual}" for row in SOUND), f"{AT_420},{cell}"]
    train(ledger, options=["--factors", "埋深(m),煤矿,煤层"])
    assert reasons() == expected


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        ("ZK90", "ZK90(冒烟)"),
        ("ZK90", "冒烟90"),
        ("13-1", "13-1(冒烟)"),
        ("2.1", "2.1(表漏气)"),
    ],
)
def test_a_remark_in_a_cell_that_training_needs_is_settled_by_its_text(train, reasons, usual, odd):
    ledger = [HEADER, *SOUND, AT_420.replace(usual, odd)]
    assert odd in train(ledger).rpartition("--ignore")[2]
    assert reasons() == "measured_danger_nearby"
    train(ledger, options=["--ignore", odd, "--activate"])
    assert reasons() == ""


@pytest.mark.parametrize(("header", "clears"), [("测定日期", True), ("突出日期", False)])
def test_an_outburst_log_with_gas_counts_from_20_m_above(train, reasons, header, clears):
    log = [f"煤矿,煤层,{header},埋深(m),瓦斯压力(MPa)", "潘一矿,13-1,2024-03-01,465,0.4"]
    train([HEADER, *SOUND], log, options=["--factors", "埋深(m),煤矿,煤层"])
    assert (reasons() == "") == clears


def test_a_note_holds_the_whole_mine_until_it_is_set_aside(train, reasons):
    ledger = [HEADER, *SOUND, "注：另有一孔因故未列入"]
    assert "--ignore row_28" in train(ledger)
    assert reasons() == "measured_danger_nearby"
    train(ledger, options=["--ignore", "row_28"])
    assert reasons() == ""


@pytest.mark.parametrize(("seam", "clears"), [("11-2", True), ("", False), ("C13", False)])
def test_where_keeps_the_danger_that_may_be_in_the_chosen_seam(train, reasons, seam, clears):
    train([HEADER, *SOUND, f"ZK90,潘一矿,{seam},420,12.5"], options=["--where", "煤层=13-1"])
    assert (reasons() == "") == clears


@pytest.mark.parametrize(("mine", "clears"), [("潘一东矿", True), ("淮南矿业集团潘一矿", False)])
def test_a_mine_under_its_companys_name_is_the_same_mine(train, reasons, mine, clears):
    train([HEADER, *SOUND, *(f"H{at},{mine},13-1,{400 + at},11.{at}" for at in range(12))])
    assert ("measured_danger_nearby" not in reasons()) == clears


@pytest.mark.parametrize(("pressure", "clears"), [(0.3, True), (1.8, False)])
def test_a_ledger_of_pressures_lends_its_measurements(train, reasons, pressure, clears):
    pressures = ["煤矿,煤层,埋深(m),瓦斯压力(MPa)", f"潘一矿,13-1,420,{pressure}"]
    train([HEADER, *SOUND], pressures, options=["--factors", "埋深(m),煤矿,煤层"])
    assert (reasons() == "") == clears


def test_a_model_that_forgets_danger_is_held_back(train, reasons):
    train([HEADER, *SOUND, "ZK90,潘一矿,13-1,420,>11"])
    assert "ZK90 (row 28)" in train([HEADER, *SOUND])
    assert reasons() == "measured_danger_nearby"


@pytest.mark.parametrize(("a", "clears"), [(10, True), (35, False)])
def test_a_content_calculated_from_a_low_pressure_is_measured_danger(train, reasons, a, clears):
    header = f"{HEADER},瓦斯压力(MPa),吸附常数a,吸附常数b,灰分(%),水分(%)"
    rows = [*(f"{row},,,,," for row in SOUND), f"{AT_420},0.6,{a},1.1,10,1"]
    train([header, *rows], options=["--factors", "埋深(m),煤矿,煤层"])
    assert reasons() == ("" if clears else "measured_danger_nearby")
