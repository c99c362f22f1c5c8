"""Predictions, profiles, maps and `assess` obey the limits by place. All is synthetic."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from firedamp.cli import main
from firedamp.record.keys import digest_of
from tests.app.record.conftest import KEY
from tests.app.record.support import (
    CLEAR,
    DANGER,
    HELD,
    Mine,
    as_csv,
    checks,
    cleared,
    points,
    unit,
)
from tests.app.record.test_evidence import HEADERS, measured
from tests.support import parse_csv

LIMITS = """
[strict]
gas_pressure_mpa = 0.6
gas_content_m3_t = 4.8
k1 = 0.3
prediction_overlap_m = 4

[of-faces]
k1 = 0.3

[loose]
gas_pressure_mpa = 0.9
k1 = 0.7
source = "Approval 7"
"""
SEAMS = ("13-1", "11-2")


def train(folder, rows, *options):
    pd.DataFrame(rows).rename(columns=HEADERS).to_csv(ledger := folder / "台账.csv", index=False)
    given = [f"--models={folder / 'store'}", f"--record={folder / 'none'}", "--folds=0", *options]
    with pytest.raises(SystemExit, match="0"):
        main(["train", "gas-content", str(ledger), *given])
    (folder / "store/limits.toml").write_text(LIMITS)
    return folder / "store"


@pytest.fixture(scope="module")
def two_seams(tmp_path_factory):
    return train(tmp_path_factory.mktemp("two"), measured(120, 0))


@pytest.fixture
def with_model(record, connect, tmp_path):
    def with_model(models):
        keys = {"api_key": "released", "terminal_key_digest": digest_of(KEY.encode())}
        client = connect(models=models, record=record, audit_log=tmp_path / "audit.jsonl", **keys)
        client.headers["X-API-Key"] = KEY
        return Mine(client)

    return with_model


@pytest.fixture
def mine(serving, record, empty_store):
    (empty_store / "limits.toml").write_text(LIMITS)
    return serving(record)


def assign(mine, limits="strict", **names):
    rows = [{"煤层": "13-1煤", "临界值": limits} | names, {"煤层": "11-2"}]
    return mine.upload("places", rows)["ids"][0]


def at(seam, depth, **more):
    return {"煤层": seam, "埋深": depth, "structural_zone": False} | more


def predicted(mine, *rows):
    """Singly, in a batch of rows and of columns, and in a ledger, which must all agree."""
    post, path = mine.client.post, "/predict/gas-content"
    singly = [post(path, json=row).json() for row in rows]
    assert post(f"{path}/batch", json={"rows": rows}).json()["results"] == singly
    statuses = [each["limit"]["status"] for each in singly]
    columns = {key: [row.get(key) for row in rows] for row in rows for key in row}
    for reply in (
        post(f"{path}/batch", json={"columns": columns}),
        post(f"{path}/file?format=json", files={"file": ("ask.csv", as_csv(rows))}),
    ):
        assert reply.json()["columns"]["limit_status"] == statuses
    return [(each["limit"]["status"], each["limit"]["value"]) for each in singly]


def test_each_row_is_predicted_under_its_seams_limits(with_model, two_seams, firedamp, tmp_path):
    mine = with_model(two_seams)
    rows = [at(seam, depth) for seam in SEAMS for depth in (350, 680)]
    assert predicted(mine, *rows) == [("below", 8)] * 4
    entry = assign(mine)
    assert predicted(mine, *rows) == [("below", 4.8), ("above", 4.8), ("below", 8), ("below", 8)]
    audited = map(json.loads, (tmp_path / "audit.jsonl").read_text().splitlines()[-4:])
    held_to = sorted((e["inputs"]["煤层"], e["limits"]["gas_content_m3_t"]) for e in audited)
    assert held_to == [("11-2", 8), ("11-2", 8), ("13-1", 4.8), ("13-1", 4.8)]

    Path("ask.csv").write_bytes(as_csv(rows))
    run = firedamp("predict", "gas-content", "ask.csv", "--models", two_seams)
    found = [(row["limit_status"], row["warnings"]) for row in parse_csv(run.out)]
    assert found == [("below", "place_limits"), ("above", "place_limits"), *[("below", "")] * 2]
    assert "list that place in the record" in run.err
    assert not firedamp(
        "predict", "gas-content", "ask.csv", "--models", two_seams, "-o", "o.xlsx"
    ).code
    typed = mine.client.post("/predict/gas-content/typed", json={"煤层": "13-1", "depth_m": "680"})
    assert typed.json()["answer"]["limit"]["status"] == "above"
    view = mine.client.post(
        "/predict/gas-content/file?format=json", files={"file": ("a.csv", as_csv(rows))}
    )
    assert view.json()["applied_limits"][0]["trips_from"] == [4.8, 4.8, 8, 8]
    mine.amend(entry, "void", reason="Of another mine")
    assert predicted(mine, *rows) == [("below", 8)] * 4


def test_a_supplied_pressure_and_a_row_that_names_no_seam(with_model, two_seams):
    assign(mine := with_model(two_seams))
    rows = [at(seam, 350, gas_pressure_mpa=p) for seam in (*SEAMS, None) for p in (0.5, 0.65)]
    clears = [status == "below" for status, _ in predicted(mine, *rows)]
    assert clears == [True, False, True, True, True, False]


@pytest.mark.parametrize(
    ("limits", "k1", "clears"),
    [("of-faces", 0.2, True), ("of-faces", 0.4, False), ("loose", 0.6, False)],
)
def test_face_limits_bear_only_on_a_face_index_and_none_is_loosened(
    with_model, two_seams, limits, k1, clears
):
    assign(mine := with_model(two_seams), limits)
    assert mine.client.post("/predict/gas-content", json=at("13-1", 680)).json()["warnings"] == []
    assert (predicted(mine, at("13-1", 350, k1=k1))[0][0] == "below") is clears


def test_a_ledger_may_name_a_section_that_the_model_does_not_take(with_model, two_seams):
    mine = with_model(two_seams)
    assign(mine, 区段="东一采区")
    mine.upload("places", [{"煤层": "13-1", "区段": "西二采区"}], name="more.csv")
    rows = [at("13-1", 680, 区段=name) for name in ("东一采区", "西二采区", "")]
    reply = mine.client.post("/predict/gas-content/file", files={"file": ("a.csv", as_csv(rows))})
    assert [row["limit_status"] for row in parse_csv(reply.text)] == ["above", "below", "above"]


def test_a_models_own_factor_that_may_be_a_pressure_is_held_to_them(with_model, tmp_path_factory):
    rows = [row | {"最大压力": 0.2 + n % 11 / 20} for n, row in enumerate(measured(120, 0))]
    mine = with_model(train(tmp_path_factory.mktemp("own"), rows, "--factors=煤层,埋深,最大压力"))
    rows = [at(seam, 310, 最大压力=value) for seam in SEAMS for value in (0.3, 0.65)]
    assert [status for status, _ in predicted(mine, *rows)] == ["below"] * 4
    assign(mine)
    assert [status for status, _ in predicted(mine, *rows)] == [
        "below",
        "uncertain",
        "below",
        "below",
    ]


def test_each_seams_profile_has_its_own_limits(with_model, two_seams, firedamp):
    def profiles():
        found = json.loads(firedamp("profile", "gas-content", "--json", "--models", two_seams).out)
        assert found == mine.client.get("/profile/gas-content").json()
        return {each["where"]["seam"]: each["critical"][0] for each in found["profiles"]}

    before = (mine := with_model(two_seams)) and profiles()
    assert "stricter limits" not in mine.client.get("/models/gas-content/report").text
    assign(mine)
    after = profiles()
    assert after["11-2"] == before["11-2"] and after["13-1"]["limit"] == 4.8
    assert 350 < after["13-1"]["clears_down_to"] < 620 < before["13-1"]["clears_down_to"]
    assert "4.8" in mine.client.get("/profile/gas-content?format=html").text
    assert mine.client.get("/profile/gas-content?format=xlsx").status_code == 200
    assert "stricter limits" in mine.client.get("/models/gas-content/report").text


@pytest.mark.parametrize(("seam", "is_stricter"), [("13-1", True), ("11-2", False)])
def test_a_model_of_one_seam_maps_and_predicts_under_its_limits(
    with_model, firedamp, tmp_path_factory, seam, is_stricter
):
    rows = measured(64, 0, seams=[seam])
    for n, row in enumerate(rows):
        east, north = 100.0 * (n % 8), 100.0 * (n // 8)
        row |= {"east_m": 5000 + east, "north_m": 7000 + north, "depth_m": 300 + east / 2}
        row["gas_content_m3_t"] = round(2.5 + east / 260 + 0.4 * np.sin(north / 150), 2)
    mine = with_model(store := train(tmp_path_factory.mktemp("one"), rows))

    def drawn():
        assert not firedamp(
            "map", "gas-content", "-o", "m.geojson", "--grid", 30, "--models", store
        ).code
        found = mine.client.get("/map/gas-content?grid=30").json()
        assert found["features"] == json.loads(Path("m.geojson").read_text("utf-8"))["features"]
        return found

    before = drawn()
    assign(mine)
    assert (drawn()["features"] != before["features"]) is is_stricter
    assert ("place_limits" in json.dumps(drawn())) is is_stricter
    row = {"east_m": 5690, "north_m": 7210, "depth_m": 645, "structural_zone": False}
    assert predicted(mine, row) == [("above", 4.8) if is_stricter else ("below", 8)]
    mine.upload("places", [{"采区": "东一", "临界值": "strict"}, {"采区": "西一"}], name="more.csv")
    for name in ("东一", "西一"):
        found = mine.client.get("/map/gas-content", params={"grid": 30, "where": f"采区={name}"})
        assert (found.json()["features"] != before["features"]) is (is_stricter or name == "东一")
        assert "only_for_place" in found.text


def assessed(mine, firedamp, store, subject, table="results", **tables):
    """Over HTTP, and on the command line, which must agree."""
    found = mine.client.post(f"/assess/{subject}", json=tables).json()[table]
    for name, rows in tables.items():
        Path(f"{name}.csv").write_bytes(as_csv(rows))
    files = ["rows.csv", *["--units", "units.csv"] * ("units" in tables)]
    printed = json.loads(firedamp("assess", subject, *files, "--json", "--models", store).out)
    assert [each["verdict"] for each in printed[table]] == [each["verdict"] for each in found]
    return found


@pytest.mark.parametrize(("pressure", "verdict"), [(0.65, DANGER), (0.5, CLEAR)])
def test_sections_are_assessed_under_their_own_limits(
    mine, firedamp, empty_store, pressure, verdict
):
    rows = [row | {"seam": seam} for seam in SEAMS for row in points("East 1", pressure)]
    assign(mine)
    found = assessed(mine, firedamp, empty_store, "section", rows=rows)
    assert {e["section"]["seam"]: e["verdict"] for e in found} == {"11-2": CLEAR, "13-1": verdict}
    unnamed = assessed(mine, firedamp, empty_store, "section", rows=points("East 1", pressure))
    assert unnamed[0]["verdict"] == verdict
    for seam in SEAMS:
        query = {"format": "html", "where": f"seam={seam}"}
        form = mine.client.post("/assess/section", params=query, json={"rows": rows})
        assert ("4.8" in form.text) is (seam == "13-1")


@pytest.mark.parametrize(("residual", "verdict"), [(5.1, DANGER), (4.1, CLEAR)])
def test_so_are_units_whose_check_points_name_no_seam(
    mine, firedamp, empty_store, residual, verdict
):
    assign(mine)
    drained = {"drained_m3": 210_000}
    units = [unit("U1", seam="11-2", **drained), unit("U2", seam="13-1", face="2244", **drained)]
    rows = checks("U1", residual) + checks("U2", residual)
    found = assessed(mine, firedamp, empty_store, "drainage", rows=rows, units=units)
    assert [each["verdict"] for each in found] == [CLEAR, verdict]
    form = mine.client.post("/assess/drainage?format=html", json={"rows": rows, "units": units})
    assert "4.8" in form.text


def test_so_are_faces_with_their_metres_and_their_listed_seam(mine, firedamp, empty_store):
    def faces(k1):
        rows = cleared("1121") + cleared("2244")
        rows[3]["k1"] = rows[9]["k1"] = k1
        found = assessed(mine, firedamp, empty_store, "face", "faces", rows=rows)
        readings = assessed(mine, firedamp, empty_store, "face", rows=rows)
        assert [readings[n]["verdict"] for n in (3, 9)] == [each["verdict"] for each in found]
        assert mine.client.post("/assess/face?format=html", json={"rows": rows}).is_success
        return [(each["verdict"], each["metres_left"]) for each in found]

    assert faces(0.4) == [(CLEAR, 8), (CLEAR, 8)]
    assign(mine)
    mine.send("places", [{"seam": "13-1", "face": "1121"}, {"seam": "11-2", "face": "2244"}])
    assert faces(0.4) == [(DANGER, 0), (CLEAR, 8)]
    assert faces(0.2) == [(CLEAR, 6), (CLEAR, 8)]


def section(mine, pressure, **names):
    rows = [row | names for row in points("East 1", pressure)]
    return mine.client.post("/assess/section", json={"rows": rows})


def test_an_alias_and_a_pending_row_carry_the_limits(mine):
    mine.send("places", [{"seam": "13-1", "aliases": "C13"}, {"seam": "11-2"}])
    assert section(mine, 0.65, seam="C13").json()["results"][0]["verdict"] == CLEAR
    mine.upload("places", [{"煤层": "13-1", "临界值": "strict", "备注": "待批"}], 202)
    verdicts = [
        section(mine, 0.65, seam=s).json()["results"][0]["verdict"] for s in ("C13", "11-2")
    ]
    assert verdicts == [DANGER, CLEAR]


@pytest.mark.parametrize(("seam", "clears"), [("13-1", False), ("11-2", True)])
def test_a_maximum_under_the_rows_is_read_under_their_limits(mine, seam, clears):
    assign(mine)
    rows = [{"seam": seam} | row for row in points("East 1", 0.5)]
    ledger = as_csv([*rows, {"seam": "最大值", "gas_pressure_mpa": 0.65}])
    reply = mine.client.post("/assess/section/file?format=json", files={"file": ("p.csv", ledger)})
    assert (CLEAR in [each["verdict"] for each in reply.json()["results"]]) is clears


def test_limits_that_have_left_the_file_are_not_passed_over(mine, empty_store):
    assign(mine)
    (empty_store / "limits.toml").write_text("[of-faces]\nk1 = 0.3")
    mine.client.app.state.service.registry.refresh(at_once=True)
    assert section(mine, 0.65, seam="13-1").status_code == 503


@pytest.mark.parametrize(
    ("limits", "reason"),
    [(LIMITS, "place_limits_unknown"), ("[of-faces]\nk1 = 0.3", "events_unavailable")],
)
def test_an_unreadable_record_holds_what_any_table_would_bear_on(
    serving, firedamp, empty_store, tmp_path, monkeypatch, limits, reason
):
    (empty_store / "limits.toml").write_text(limits)
    (damaged := tmp_path / "damaged.sqlite").write_bytes(b"no database" * 100)
    monkeypatch.setenv("FIREDAMP_RECORD", str(damaged))
    mine = serving(str(damaged))
    (found,) = assessed(mine, firedamp, empty_store, "section", rows=points("East 1", 0.65))
    assert (found["verdict"], found["reasons"]) == (HELD, [reason])
