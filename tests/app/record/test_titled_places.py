"""A place that only a title or a sheet's name gives counts as a column would. All is synthetic."""

import io

import pandas as pd
import pytest

from firedamp_models.domain.title_parts import parts_of
from tests.app.record.support import CLEAR, DANGER, HELD, as_csv, checks, cleared, points, unit
from tests.app.record.test_evidence import measured
from tests.app.record.test_limits_beyond_the_board import at, predicted, with_model  # noqa: F401
from tests.support import parse_csv

# ruff: noqa: F811


def titled(title, rows):
    return f"{title},\n".encode() + as_csv(rows)


def on_sheet(name, rows, title=None):
    table = pd.DataFrame(rows)
    cells = pd.DataFrame([[title], list(table), *table.to_numpy().tolist()])
    cells.to_excel(book := io.BytesIO(), sheet_name=name, index=False, header=False)
    return book.getvalue()


def sections(mine):
    return {each["section"]["seam"]: each["verdict"] for each in mine.board()["sections"]}


@pytest.mark.parametrize(
    ("title", "parts"),
    [
        ("2026年淮南矿业集团张集矿13-1煤层瓦斯含量台账", {"mine": "张集矿", "seam": "13-1煤层"}),
        ("八矿己15煤层己四采区台账", {"mine": "八矿", "seam": "己15煤层", "section": "己四采区"}),
        ("表2 13-1、11-2煤层瓦斯含量台账", {"seam": "13-1、11-2煤层"}),
        ("东一采区三区段瓦斯参数", {"section": "东一采区三区段"}),
        ("东一 东二采区瓦斯参数", {None: "东一", "section": "东二采区"}),
        ("突出矿井1121(1)工作面回风巷预测记录", {"face": "1121(1)工作面回风巷"}),
        ("己15-14140机巷、风巷预测台账", {"face": "己15-14140机巷、风巷"}),
        ("1121溜煤上山预测记录", {"face": "1121溜煤上山"}),
        ("Huainan mine seam 13-1", {"mine": "Huainan mine", "seam": "13-1"}),
        ("某煤矿煤巷掘进工作面2026年3月预测记录", {}),
    ],
)
def test_the_parts_of_a_title(title, parts):
    assert dict(parts_of(title)) == parts


@pytest.mark.parametrize("saved", [titled, on_sheet])
@pytest.mark.parametrize(
    ("seam", "verdicts"),
    [("13-1煤层", {"13-1煤层": CLEAR}), ("11-2煤层", {"13-1煤层": HELD, "11-2煤层": HELD})],
)
def test_each_seam_needs_its_own_points(mine, saved, seam, verdicts):
    first, *others = points("东一", 0.4)
    mine.upload("points", saved("13-1煤层瓦斯参数台账", [first]))
    mine.upload("points", saved(f"{seam}瓦斯参数台账", others), name="other")
    assert sections(mine) == verdicts


@pytest.mark.parametrize(("seam", "verdicts"), [("13-1", [CLEAR]), ("11-2", [HELD, HELD])])
def test_assess_keeps_titled_seams_apart(firedamp, tmp_path, seam, verdicts):
    first, *others = points("东一", 0.4)
    (a := tmp_path / "a.csv").write_bytes(titled("13-1煤层瓦斯参数台账", [first]))
    (b := tmp_path / "b.csv").write_bytes(titled(f"{seam}煤层瓦斯参数台账", others))
    assert [
        row["verdict"] for row in parse_csv(firedamp("assess", "section", a, b).out)
    ] == verdicts


@pytest.mark.parametrize(
    ("of_units", "of_checks", "status", "verdict"),
    [
        ("13-1煤层", "1121回风巷", 201, CLEAR),
        ("11-2煤层", "1121回风巷", 202, DANGER),
        ("13-1煤层", "1122运输巷", 201, DANGER),
    ],
)
def test_drainage_elsewhere_frees_no_face(mine, of_units, of_checks, status, verdict):
    ground = {"煤层": "13-1", "区段": "东二"}
    mine.upload("places", [ground | {"工作面": face} for face in ("1121回风巷", "1122运输巷")])
    mine.upload("points", [ground | {"埋深": 600, "瓦斯压力": 1.2}])
    mine.upload("face", cleared("1121回风巷"))
    mine.upload("units", titled(f"{of_units}抽采达标评价台账", [unit(face="1121回风巷")]), status)
    mine.upload("drainage", titled(f"{of_checks}残余瓦斯含量台账", checks()))
    assert mine.face("1121回风巷")["verdict"] == verdict


def test_a_titled_face_goes_on_with_tests_that_name_only_the_face(mine):
    tests = cleared("1121回风巷")
    mine.upload("face", titled("潘一矿13-1煤层突出预测台账", tests[:3]))
    mine.send("face", tests[3:])
    (face,) = mine.board()["faces"]
    assert (face["face"]["mine"], face["verdict"]) == ("潘一矿", CLEAR)


def test_a_panel_in_the_title_does_not_join_its_roadways(mine):
    rows = [*cleared("1121回风巷"), *cleared("1121运输巷")[:3]]
    rows = [{"施工地点": row.pop("face")} | row for row in rows]
    mine.upload("face", titled("1121工作面突出预测台账", rows))
    assert mine.verdicts() == {"1121回风巷": CLEAR, "1121运输巷": HELD}


@pytest.mark.parametrize(("remark", "verdict"), [("正常", CLEAR), ("11-2煤", HELD)])
def test_a_title_moves_no_danger_from_a_seam_that_the_table_mentions(mine, remark, verdict):
    mine.upload("places", [{"煤层": seam} for seam in ("13-1", "11-2")])
    mine.upload("points", [{"煤层": "11-2"} | row for row in points("东一", 0.4)])
    danger = {"区段": "东一", "埋深": 500, "瓦斯压力": 1.2, "备注": remark}
    mine.upload("points", titled("13-1煤层瓦斯参数台账", [danger]), name="other")
    assert sections(mine)["11-2"] == verdict


@pytest.mark.parametrize(
    ("sheet", "seam", "status"),
    [("11-2", {}, 202), ("11-2", {"煤层": "11-2"}, 201), ("11-2煤", {}, 201)],
)
def test_a_sheet_that_may_be_a_seam_or_a_day_is_asked_about(mine, sheet, seam, status):
    mine.upload("points", on_sheet(sheet, [seam | row for row in points("东一", 0.4)]), status)
    assert list(sections(mine).values()) == [CLEAR if status == 201 else HELD]


@pytest.mark.parametrize("has_a_column", [False, True])
def test_a_model_keeps_titled_seams_apart(with_model, firedamp, tmp_path, has_a_column):
    rows = [{"埋深": r["depth_m"], "瓦斯含量": r["gas_content_m3_t"]} for r in measured(64, 0)]
    named = as_csv([{"煤层": "13-1"} | row for row in rows])
    shallowest = min(rows, key=lambda row: row["埋深"])
    (a := tmp_path / "a.csv").write_bytes(titled("11-2煤层瓦斯含量台账", [shallowest]))
    (b := tmp_path / "b.csv").write_bytes(named if has_a_column else titled("13-1煤层台账", rows))
    store = tmp_path / "titled"
    firedamp("train", "gas-content", a, b, "--models", store, "--folds=0", "--sampling=underground")
    answers = predicted(with_model(store), at("13-1", 420), at("11-2", 420))
    assert [status for status, _ in answers] == ["below", "uncertain"]


@pytest.mark.parametrize(
    ("sheet", "title", "point", "status", "verdict"),
    [
        ("Sheet1", "东一采区", "X1", 201, CLEAR),
        ("东一", "东一采区", "X1", 201, CLEAR),
        ("东二采区", "东一采区", "X1", 201, HELD),
        ("Sheet1", "东一东二采区", "X1", 201, HELD),
        ("东二", "东一采区", "X1", 202, HELD),
        ("Sheet1", "东二 东一采区", "X1", 202, HELD),
        ("Sheet1", "东一采区", "东二轨道下山", 202, HELD),
    ],
)
def test_a_title_confines_danger_unless_contradicted(mine, sheet, title, point, status, verdict):
    mine.upload("points", [*points("东一", 0.4), *points("东二", 0.4)])
    danger = [{"测点": point, "埋深": 500, "瓦斯压力": 0.9}]
    mine.upload("points", on_sheet(sheet, danger, f"{title}瓦斯参数台账"), status, name="other")
    found = {each["section"]["section"]: each["verdict"] for each in mine.board()["sections"]}
    assert found["东二"] == verdict


@pytest.mark.parametrize(("title", "verdict"), [("1121回风巷预测台账", CLEAR), ("预测台账", HELD)])
def test_files_that_name_no_face_are_not_one_face(firedamp, tmp_path, title, verdict):
    rows = [{name: cell for name, cell in row.items() if name != "face"} for row in cleared()]
    (a := tmp_path / "a.csv").write_bytes(titled(title, rows[:3]))
    (b := tmp_path / "b.csv").write_bytes(titled(title, rows[3:]))
    (face,) = parse_csv(firedamp("assess", "face", a, b, "--faces").out)
    assert face["verdict"] == verdict
