"""Limits and danger reach every place that a name may mean. All is synthetic."""

import json

import pytest

from firedamp_models.domain.places import Names
from firedamp_models.domain.readings import Readings
from tests.app.record.support import CLEAR, DANGER, HELD, as_csv, cleared, day, points
from tests.app.record.test_evidence import measured
from tests.app.record.test_limits_beyond_the_board import (  # noqa: F401
    LIMITS,
    at,
    mine,
    predicted,
    train,
    two_seams,
    with_model,
)
from tests.support import parse_csv

# ruff: noqa: F811


def with_k1(k1, face="1121", **names):
    return [row | {"k1": k1} for row in cleared(face, **names)]


def in_district(district, section, rows):
    return [{"采区": district, "区段": section} | row | {"section": None} for row in rows]


def ledger(rows):
    return [{key: cell for key, cell in row.items() if cell is not None} for row in rows]


@pytest.mark.parametrize(
    ("strict", "other", "section"),
    [("东一", "西一", "三区段"), ("东十", "西十", "三区段"), ("11", "12", "3")],
)
def test_a_district_keeps_its_limits_when_its_sections_are_listed(mine, strict, other, section):
    listed = [{"采区": strict, "临界值": "strict", "distinct": "yes"}, {"采区": other}]
    mine.upload("places", [*listed, *({"采区": d, "区段": section} for d in (strict, other))])
    rows = in_district(strict, section, with_k1(0.4))
    mine.upload("face", ledger(rows + in_district(other, section, with_k1(0.4, "2244"))))
    assert mine.verdicts() == {"1121": DANGER, "2244": CLEAR}


@pytest.mark.parametrize("kind", ["events", "points"])
def test_a_districts_danger_holds_its_sections(mine, kind):
    places = [{"采区": d, "区段": s} for d in ("东一", "西一") for s in ("", "三区段")]
    mine.upload("places", places)
    faces = in_district("东一", "三区段", cleared()) + in_district(
        "西一", "三区段", cleared("2244")
    )
    mine.upload("face", ledger(faces))
    assert mine.verdicts() == {"1121": CLEAR, "2244": CLEAR}
    mine.upload(
        kind, points("东一", 0.9) if kind == "points" else [{"采区": "东一", "date": day(3)}]
    )
    assert mine.verdicts()["1121"] != CLEAR and mine.verdicts()["2244"] == CLEAR


@pytest.mark.parametrize(
    ("column", "cell", "meant", "other"),
    [
        *(("seam", f"13-1{joint}11-2", "11-2", "8") for joint in "、/及和,;&+ 煤#"),
        ("seam", "13-1 and 11-2", "11-2", "8"),
        ("mine", "潘一矿、顾桥矿", "顾桥矿", "张集矿"),
        ("mine", "潘一矿潘三矿", "潘三", "潘二矿"),
        ("section", "东一三区段", "东一", "东二"),
        ("face", "1121回风巷、1122", "1122运输巷", "1123运输巷"),
    ],
)
def test_a_cell_may_be_each_place_that_it_names(column, cell, meant, other):
    names = Names(column, [Readings(3, {column: [cell, meant, other]})], ())
    both, *each = names.of_rows[0]
    assert [names.may_be(both, key) for key in each] == [True, False]


@pytest.mark.parametrize(
    "cell", ["11-2至13-1", "11-2~13-1", "11-2—13-1", "8~14", "8煤～14煤", "B4~B8"]
)
def test_a_range_may_be_any_seam(cell):
    names = Names("seam", [Readings(3, {"seam": [cell, "12", "13-1"]})], ())
    between = names.of_rows[0][1]
    assert [names.may_be(between, key) for key in names.of_rows[0]] == [True, True, False]


@pytest.mark.parametrize(
    ("column", "cell", "other", "may_be"),
    [
        *(
            ("section", cell, "东二", True)
            for cell in ("东一~东三", "东一—东三", "东一采区-东三采区")
        ),
        ("section", "一-三采区", "二采区", True),
        ("section", "东一-2", "东三", False),
        ("seam", "B4-B8", "B6", True),
        ("seam", "13~1", "13-1", True),
        ("seam", "13~1", "12", False),
    ],
)
def test_a_tilde_or_a_dash_may_make_a_range(column, cell, other, may_be):
    names = Names(column, [Readings(2, {column: [cell, other]})], ())
    assert names.may_be(*names.of_rows[0]) is may_be


@pytest.mark.parametrize(("cell", "clears"), [("13-1、11-2", False), ("13-1、8", True)])
def test_two_seams_in_a_cell_both_have_its_outburst_and_limits(with_model, two_seams, cell, clears):
    mine = with_model(two_seams)
    mine.upload("places", [{"煤层": seam} for seam in ("13-1", "11-2", "8")])
    mine.upload("places", [{"煤层": cell, "临界值": "strict"}], name="more.csv")
    assert predicted(mine, at("11-2", 350)) == [("below", 8 if clears else 4.8)]
    mine.upload("events", [{"煤层": cell, "突出日期": day(1), "埋深": 340}])
    assert (predicted(mine, at("11-2", 350))[0][0] == "below") is clears


@pytest.mark.parametrize(
    ("limits", "k1", "verdict"), [("strict", 0.4, DANGER), ("loose", 0.6, DANGER), ("", 0.4, CLEAR)]
)
def test_a_units_row_tightens_the_face_that_it_names(mine, limits, k1, verdict):
    mine.upload("places", [{"工作面": "1121", "评价单元": "U1", "临界值": limits}])
    mine.send("face", with_k1(k1))
    assert mine.verdicts() == {"1121": verdict}


FACES = [
    {"煤层": "13-1", "区段": "东一", "工作面": "1121", "别名": "东翼风巷", "临界值": "strict"},
    {"煤层": "13-1", "区段": "东一", "工作面": "1122"},
]


@pytest.mark.parametrize(
    ("face", "pressure", "verdict"),
    [
        ("1121", 0.65, DANGER),
        ("东翼风巷", 0.65, DANGER),
        ("1121", 0.5, CLEAR),
        ("1122", 0.65, CLEAR),
    ],
)
def test_a_point_has_the_limits_of_the_face_that_it_names(mine, face, pressure, verdict):
    mine.upload("places", FACES)
    mine.send("face", cleared())
    rows = [row | {"煤层": "13-1"} for row in points("东一", 0.65)]
    rows.append(rows[1] | {"borehole": "P9", "工作面": face, "gas_pressure_mpa": pressure})
    mine.upload("points", rows)
    assert (mine.face()["verdict"], mine.board()["sections"][0]["verdict"]) == (verdict, verdict)
    reply = mine.client.post("/assess/section/file?format=json", files={"file": as_csv(rows)})
    assert reply.json()["results"][0]["verdict"] == verdict


def test_sections_by_face_have_each_faces_limits(mine):
    mine.upload("places", [*FACES, {"煤层": "13-1", "区段": "西一", "工作面": "2244"}])
    rows = [r | {"工作面": "1121"} for r in points("东一", 0.65)]
    rows += [r | {"工作面": "2244"} for r in points("西一", 0.65)]
    found = mine.client.post("/assess/section?by=工作面", json={"rows": rows}).json()["results"]
    assert [each["verdict"] for each in found] == [DANGER, CLEAR]


@pytest.mark.parametrize("is_listed_first", [True, False])
def test_a_point_under_another_seam_holds_its_faces_own(with_model, two_seams, is_listed_first):
    mine, listed = with_model(two_seams), [{"煤层": "13-1", "工作面": "1121"}, {"煤层": "11-2"}]
    point = {"煤层": "11-2", "工作面": "1121", "埋深": 340, "gas_pressure_mpa": 1.5}
    mine.send("face", cleared(seam="13-1"))
    mine.upload("points", [point | {"工作面": "1122"}])
    if is_listed_first:
        mine.upload("places", listed)
    mine.upload("points", [point], 202 if is_listed_first else 201, name="more.csv")
    mine.upload("places", listed)
    (pending,) = mine.board()["pending"]
    assert [each["code"] for each in pending["reasons"]] == ["listed_elsewhere"]
    assert predicted(mine, at("13-1", 350))[0][0] != "below"
    assert mine.face()["verdict"] in (HELD, DANGER)
    mine.upload("places", [{"煤层": "11-2", "工作面": "1121"}], name="more.csv")
    assert (mine.board()["pending"], predicted(mine, at("13-1", 350))[0][0]) == ([], "below")


@pytest.mark.parametrize(("above", "status"), [("13-1", "uncertain"), ("11-2煤", "below")])
def test_a_blank_may_be_any_seam_of_its_file(with_model, tmp_path_factory, above, status):
    mine = with_model(train(tmp_path_factory.mktemp("one"), measured(64, 0, seams=["11-2"])))

    def blank(depth):
        file = as_csv([at(above, depth), at("", depth)])
        reply = mine.client.post("/predict/gas-content/file", files={"file": ("a.csv", file)})
        return parse_csv(reply.text)[1]

    assert blank(400)["limit_status"] == status
    mine.upload("places", [{"煤层": "13-1", "临界值": "strict"}, {"煤层": "11-2"}])
    assert ("place_limits" in blank(400)["warnings"]) is (above == "13-1")


def test_json_and_a_profile_may_name_the_section(with_model, two_seams, firedamp):
    mine = with_model(two_seams)
    mine.upload("places", [{"采区": "东一", "临界值": "strict"}, {"采区": "西一"}])
    for key in ("采区", "section"):
        rows = [at("13-1", 680, **{key: name}) for name in ("东一", "西一", None)]
        assert predicted(mine, *rows) == [("above", 4.8), ("below", 8), ("above", 4.8)]
    assert predicted(mine, at("13-1", 350, 采区="西一(喷孔)"))[0][0] == "uncertain"
    for names, limit in ((["西一"], 8), (["东一"], 4.8), (["西一", "东一"], 4.8)):
        where = [f"--where=采区={name}" for name in names]
        run = firedamp("profile", "gas-content", "--json", "--models", two_seams, *where)
        found = json.loads(run.out)
        assert found["profiles"][0]["critical"][0]["limit"] == limit
        assert "only_for_place" in [each["code"] for each in found["warnings"]]


@pytest.mark.parametrize("row", [{"采区": "东一", "临界值": "east"}, {"section": "East"}])
def test_a_name_may_spell_a_field(serving, empty_store, row):
    (empty_store / "limits.toml").write_text("[east]\nk1 = 0.3")
    mine = serving(None)
    assert mine.upload("places", [{"煤层": "13-1"} | row])["added"] == 1
    mine.send("face", with_k1(0.4, seam="13-1"))
    assert mine.verdicts() == {"1121": DANGER if "临界值" in row else CLEAR}


def test_a_model_with_no_factor_for_seams_clears_only_its_own(with_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("one")
    mine = with_model(train(folder, measured(120, 0), "--where=煤层=11-2", "--factors=埋深"))
    rows = [at(seam, 450) for seam in ("11-2", "11-2煤", "13-1", "C11")]
    statuses = [status for status, _ in predicted(mine, *rows)]
    assert statuses == ["below", "below", "uncertain", "uncertain"]
    mine.upload("places", [{"煤层": "C11", "别名": "11-2"}, {"煤层": "13-1"}])
    assert [status for status, _ in predicted(mine, *rows[2:])] == ["uncertain", "below"]


def test_a_model_clears_no_place_that_is_listed_in_other_ground(
    with_model, tmp_path_factory, firedamp
):
    store = train(tmp_path_factory.mktemp("one"), measured(64, 0, seams=["11-2"]))
    mine = with_model(store)
    listed = [("11-2", "东一", "1121"), ("13-1", "西一", "3121")]
    mine.upload("places", [{"煤层": a, "采区": b, "工作面": c} for a, b, c in listed])
    held = [
        at(None, 400, 工作面="3121"),
        at("11-2", 400, 工作面="3121"),
        at(None, 400, 采区="西一"),
    ]
    clear = [at(None, 400, 工作面="1121"), at("11-2", 400, 采区="西一"), at(None, 400, 采区="东一")]
    statuses = [status for status, _ in predicted(mine, *held, *clear)]
    assert statuses == ["uncertain"] * 3 + ["below"] * 3
    for face, code in (("1121", 0), ("3121", 2)):
        run = firedamp("profile", "gas-content", "--models", store, f"--where=工作面={face}")
        assert (run.code, "list of places" in run.err) == (code, bool(code))


def test_a_title_or_a_remark_may_name_another_seam(with_model, tmp_path_factory):
    mine = with_model(train(tmp_path_factory.mktemp("one"), measured(64, 0, seams=["11-2"])))
    for form in ("潘一矿{}煤层瓦斯含量预测表,\n测点,埋深\nA1,400", "测点,埋深,备注\nA1,400,{}煤"):
        for seam, reasons in (("11-2", ""), ("13-1", "may_be_unseen")):
            assert reasons_for(mine, form.format(seam)) == [reasons]


def reasons_for(mine, text):
    reply = mine.client.post("/predict/gas-content/file", files={"file": ("a.csv", text.encode())})
    return [row["reasons"] for row in parse_csv(reply.text)]


@pytest.fixture(scope="module")
def of_one_section(tmp_path_factory):
    rows = measured(64, 0, seams=["11-2"], 矿井="潘一矿", 采区="东一")
    return train(tmp_path_factory.mktemp("east"), rows, "--where=采区=东一")


@pytest.mark.parametrize(
    ("form", "own", "other"),
    [
        ("{}瓦斯预测表,\n测点,埋深\nA1,400", "淮南矿业集团潘一煤矿", "潘一东矿"),
        ("矿井：{},\n测点,埋深\nA1,400", "潘一矿", "潘三矿"),
        ("煤层：{},\n测点,埋深\nA1,400", "11-2", "8"),
        ("{}瓦斯预测表,\n测点,埋深\nA1,400", "11-2煤层", "八煤层"),
        ("{}瓦斯预测表,\n测点,埋深\nA1,400", "东1采区", "西三采区"),
        ("单位,测点,埋深\n{},A1,400", "潘一矿", "潘三矿"),
        ("采区,测点,埋深\n{},A1,400\n,A2,400", "东一", "西三"),
        ("采区,区段,埋深\n{},三区段,400", "东一", "西三"),
        ("工作面,埋深\n{},400\n,400", "1121回风巷", "1821回风巷"),
        ("工作面,埋深\n{},400", "1121风巷", "1821风巷"),
        ("工作面,埋深\n{},400", "1121切眼", "1821切眼"),
        ("{}瓦斯预测表,\n测点,埋深\nA1,400", "1121回风巷", "1821回风巷"),
        ("施工地点,埋深\n{}轨道上山,400", "东1采区", "北1采区"),
        ("施工地点,埋深\n{},400", "1121回风巷120m", "1821回风巷120m"),
        ("工作面,煤层,埋深\n{},11-2,400", "1121回风巷", "1321回风巷"),
    ],
)
def test_other_ground_counts_wherever_a_file_names_it(with_model, of_one_section, form, own, other):
    mine = with_model(of_one_section)
    listed = [("11-2", "东一", "1121"), ("8", "北一", "1821"), ("11-2", "西三", "1321")]
    mine.upload("places", [{"煤层": a, "采区": b, "工作面": f"{c}回风巷"} for a, b, c in listed])
    assert set(reasons_for(mine, form.format(own))) == {""}
    held = {"may_be_unseen", "unseen_category", "listed_in_other_ground"}
    assert set(reasons_for(mine, form.format(other))) <= held


def test_a_model_is_of_the_mine_and_seam_in_its_ledgers_title(with_model, firedamp, tmp_path):
    rows = [{"埋深": r["depth_m"], "瓦斯含量": r["gas_content_m3_t"]} for r in measured(64, 0)]
    title = "2026年淮南矿业集团潘一矿13-1煤层瓦斯含量测定台账,\n".encode()
    (ledger := tmp_path / "台账.csv").write_bytes(title + as_csv(rows))
    firedamp("train", "gas-content", ledger, "--models", tmp_path / "titled", "--folds=0")
    asked = at("13-1", 400, 矿井="潘一矿"), at("11-2", 400), at("13-1", 400, 矿井="潘三矿")
    statuses = [status for status, _ in predicted(with_model(tmp_path / "titled"), *asked)]
    assert statuses == ["below", "uncertain", "uncertain"]


@pytest.mark.parametrize(("section", "code"), [("东一", 0), ("西三", 2)])
def test_no_profile_is_drawn_for_another_section(firedamp, of_one_section, section, code):
    run = firedamp("profile", "gas-content", "--models", of_one_section, f"--where=采区={section}")
    assert run.code == code


def test_an_outburst_reaches_a_row_by_a_level_that_the_model_does_not_take(with_model, two_seams):
    mine = with_model(two_seams)
    mine.upload("events", [{"煤层": "13-1", "突出日期": day(0), "埋深": 600, "标高": -480}])
    rows = [at("13-1", 500, 标高=elevation) for elevation in (-400, -470)]
    assert [status for status, _ in predicted(mine, *rows)] == ["below", "uncertain"]
