import math
from datetime import date

import pytest

from firedamp.tables.read.column import Column
from firedamp.tables.read.encoded import Cells
from firedamp_models.domain import fields as f
from firedamp_models.domain.headers import recognise
from firedamp_models.messages import FiredampError


def read(header, *cells):
    field = recognise(header).field
    values, worst, bad, _ = Column(header, "A", field.name, Cells.of(cells)).numbers(field)
    return *(None if math.isnan(column[0]) else column[0] for column in (values, worst)), 0 in bad


@pytest.mark.parametrize(
    ("header", "cell", "value"),
    [
        ("瓦斯压力P(MPa)", "0.74", 0.74),
        ("瓦斯压力（kPa）", 740, 0.74),
        ("Gas Pressure [bar]", "7.4", 0.74),
        ("gas_pressure_kpa", "740", 0.74),
        ("绝对瓦斯压力/MPa", "0.84", 0.74),
        ("gas pressure (kPa, absolute)", "840", 0.74),
        ("瓦斯压力(表压)", "０．７４", 0.74),
        ("瓦斯压力", "740 kPa", 0.74),
        ("瓦斯压力", "0,74", 0.74),
        ("瓦斯压力", "0。74", 0.74),
        ("瓦斯含量W/(m3·t-1)", " 8 ", 8),
        ("瓦斯含量/(m³·t⁻¹)", 8, 8),
        ("含气量(mL/g)", 8, 8),
        ("methane content (scf/ton)", "320.4", 10),
        ("Depth (ft)", "1000", 304.8),
        ("埋深/m", "1,025.5", 1025.5),
        ("埋深", "1 025,5", 1025.5),
        ("标高", "−474", -474),
        ("里程", "K1+20", 1020),
        ("里程", "0+120", 120),
        ("孔隙率", "5.6%", 5.6),
        ("坚固性系数f", 0.3, 0.3),
        ("△P", "12", 12),
        ("破坏类型", "Ⅲ类", 3),
        ("破坏类型", "Ⅲ~Ⅳ", 4),
        ("破坏类型", 2.0, 2),
        ("是否突出", "无突出危险", 0),
        ("是否突出", "无", 0),
        ("突出规模", "小", 1),
        ("构造带", True, 1),
    ],
)
def test_sound_cells(header, cell, value):
    assert read(header, cell) == (value, value, False)


@pytest.mark.parametrize("cell", ["", " ", "-", "—", "——", "/", "未测", "不详", "N/A", "NaN"])
def test_gaps(cell):
    assert read("瓦斯压力", cell) == (None, None, False)


@pytest.mark.parametrize(
    ("header", "cell", "expected"),
    [
        ("埋深", "760.70～760.90", (760.8, 760.9, False)),
        ("标高", "-500~-510", (-505, -510, False)),
        ("瓦斯压力", "0.70-0.76", (0.73, 0.76, False)),
        ("瓦斯压力", "0.2~1.4", (None, 1.4, True)),
        ("f", "0.25~0.9", (None, 0.25, True)),
        ("瓦斯压力", ">2", (None, 2, True)),
        ("瓦斯压力", "<1", (None, None, True)),
        ("f", "<0.3", (None, 0.3, True)),
        ("瓦斯压力", "5.2(含水压)", (None, 5.2, True)),
        ("瓦斯压力", "0.3(2019测)", (None, 0.3, True)),
        ("瓦斯压力", "0.6~0.9(含水)", (None, 0.9, True)),
        ("瓦斯压力", "0.6-0.9(含水)", (None, 0.9, True)),
        ("瓦斯压力", "5煤综合压力0.1", (None, 0.1, True)),
        ("瓦斯压力", "13-1煤1.85", (None, 1.85, True)),
        ("瓦斯压力", "1,250", (None, 1.25, True)),
        ("瓦斯压力", "#DIV/0!", (None, None, True)),
        ("瓦斯压力", "inf", (None, None, True)),
        ("瓦斯压力", True, (None, None, True)),
        ("瓦斯压力", date(2026, 1, 2), (None, None, True)),
        ("瓦斯压力", 40, (None, 40, True)),
        ("煤厚", "3.62(0.68) 0.78", (4.4, 4.4, False)),
        ("煤厚", "1.08(0.29) 4.92(0.39)  0.39", (6.39, 6.39, False)),
        ("煤厚", "3.62(0.68)", (None, 3.62, True)),
        ("埋深", -855.5, (855.5, 855.5, False)),
        ("埋深", "530m~550m", (540, 550, False)),
        ("瓦斯压力", "700~760kPa", (0.73, 0.76, False)),
        ("瓦斯压力", "0.8~0.9psf", (None, 0.9, True)),
        ("瓦斯含量", "四", (None, None, True)),
        ("f", 0, (None, None, True)),
        ("喷孔", "是(轻微)", (1, 1, False)),
        ("喷孔", "#N/A", (None, None, True)),
        ("构造带", "是(断层)", (None, 1, True)),
        ("是否突出", "压出", (None, 1, True)),
        ("破坏类型", "Ⅵ", (None, None, True)),
    ],
)
def test_ranges_and_bad_cells_give_a_value_a_worst_case_and_a_fault(header, cell, expected):
    assert read(header, cell) == expected


def test_other_cells_settle_what_a_comma_or_a_point_means():
    assert read("埋深", "1,025", "980.5")[0] == 1025
    assert read("瓦斯压力", "1,025", "0,5")[0] == 1.025
    assert read("埋深", "1.025", "980,5")[0] == 1025


@pytest.mark.parametrize(
    "header",
    [
        "可解吸瓦斯含量",
        "瓦斯浓度(%)",
        "相对瓦斯涌出量",
        "取样深度",
        "倾角",
        "P",
        "X1",
        "fold",
    ],
)
def test_near_namesakes_are_not_guessed(header):
    assert recognise(header) is None


def test_every_spelling_names_its_own_field():
    for field in f.FIELDS.values():
        assert {recognise(spelling) for spelling in field.spellings} == {(field, "")}


@pytest.mark.parametrize(
    ("header", "cell", "cause"),
    [
        ("瓦斯压力(mH2O)", 50, "not a known unit"),
        ("孔隙率", 0.056, "fraction"),
        ("孔隙率(%)", 0.056, "fraction"),
    ],
)
def test_an_ambiguous_column_names_the_option_that_settles_it(header, cell, cause):
    with pytest.raises(FiredampError, match=f"{cause}.*--unit"):
        read(header, cell)
