"""The record's points and outbursts keep a model from clearing, and check it. All is synthetic."""

import json
import shutil
from pathlib import Path
from threading import Event

import numpy as np
import pandas as pd
import pytest

from firedamp.api import record_watch
from firedamp.cli import main
from firedamp.record.keys import digest_of
from firedamp.record.record import Record
from tests.app.record.support import Mine, as_csv, checks, prediction, unit
from tests.app.record.test_access import key_for
from tests.support import QUIET, outburst_frame, parse_csv, server, wait_until

KEY, NEARBY = "fd_of_the_terminal", "measured_danger_nearby"
HEADERS = {"seam": "煤层", "depth_m": "埋深", "gas_content_m3_t": "瓦斯含量"}

COAL = {"瓦斯压力": 0.6, "吸附常数b": 1, "灰分": 15, "水分": 1, "孔隙率": 5, "视密度": 1.4}


def measured(rows, seed, shift=0.0, seams=("13-1", "11-2"), **more):
    """Both seams stay under 8 m³/t, even when shifted by 1."""
    rng = np.random.default_rng(seed)
    depths = rng.uniform(300, 700, rows).round(1)
    contents = (depths / 130 + shift + rng.normal(0, 0.25, rows)).round(2)
    return [
        {"seam": seams[at % len(seams)], "depth_m": depth, "gas_content_m3_t": content} | more
        for at, (depth, content) in enumerate(zip(depths.tolist(), contents.tolist(), strict=True))
    ]


@pytest.fixture(scope="module")
def lean_store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lean")
    pd.DataFrame(measured(120, 0)).rename(columns=HEADERS).to_csv(folder / "台账.csv", index=False)
    options = [f"--models={folder / 'store'}", f"--record={folder / 'none'}", "--folds=0"]
    with pytest.raises(SystemExit, match="0"):
        main(["train", "gas-content", str(folder / "台账.csv"), *options])
    return folder / "store"


@pytest.fixture
def worker(record, connect, lean_store, tmp_path):
    def worker(models=lean_store):
        keys = {"api_key": "released", "terminal_key_digest": digest_of(KEY.encode())}
        client = connect(models=models, record=record, audit_log=tmp_path / "audit.jsonl", **keys)
        client.headers["X-API-Key"] = KEY
        return Mine(client)

    return worker


def is_below(reply):
    return reply["limit"]["status"] == "below"


def obstacles(mine, depth=500, seam="13-1"):
    """None if the ground clears."""
    row = {"煤层": seam, "埋深": depth, "structural_zone": False}
    reply = mine.client.post("/predict/gas-content", json=row).json()
    return None if is_below(reply) else {each["code"] for each in reply["warnings"]}


def lean_unit(name="U1", **changed):
    return unit(name, **{"gas_content_m3_t": 5} | changed)


def model_on(mine, task="gas-content", **query):
    return next(each for each in mine.board(**query)["models"] if each["task"] == task)


@pytest.mark.parametrize(
    ("kind", "cells", "status"),
    [
        ("points", {"瓦斯含量": 9.1}, 201),
        ("points", {"瓦斯含量": "6~8.5"}, 201),
        ("points", {"瓦斯压力(kPa)": 900}, 201),
        ("points", {"瓦斯压力": ">0.5"}, 202),
        ("points", {"瓦斯含量": 3.5, "备注": "煤体发软"}, 202),
        ("points", {"瓦斯含量": 9.1, "测定方法": "地勘"}, 202),
        ("points", {"瓦斯含量": 3.5, "测定方法": "地勘 喷孔"}, 202),
        ("events", {}, 201),
        ("events", {"埋深": -480}, 201),
    ],
)
def test_danger_stops_clearing_at_and_below_it_until_it_is_voided(worker, kind, cells, status):
    mine, place = worker(), {"煤层": "13-1煤", "埋深": 480}
    mine.upload("points", [place | {"瓦斯含量": 3.6, "瓦斯压力": 0.3}])
    mine.upload("events", [place | {"是否突出": "否"}])
    assert obstacles(mine) is None
    (entry,) = mine.upload(kind, [place | cells], status)["ids"]
    assert NEARBY in obstacles(mine)
    assert obstacles(mine, 400) is obstacles(mine, seam="11-2") is None
    mine.amend(entry, "void", reason="Of another mine")
    assert obstacles(mine) is None


@pytest.mark.parametrize(
    ("cells", "status"),
    [
        ({"是否突出": "是"}, 201),
        ({"喷孔": "有"}, 201),
        ({"瓦斯压力": 0.9}, 201),
        ({"残余瓦斯含量": 8.5}, 201),
        ({"备注": "煤体发软"}, 202),
    ],
)
def test_so_does_danger_at_a_face(worker, firedamp, lean_store, cells, status):
    mine, place = worker(), {"煤层": "13-1煤", "埋深": 480}
    quiet = {"是否突出": "否", "喷孔": "无", "瓦斯压力": 0.3, "残余瓦斯含量": 4, "k1": 0.6}
    mine.upload("face", prediction(1, **place, **quiet))
    assert obstacles(mine) is None
    entry = mine.upload("face", prediction(2, **place, **cells), status)["ids"][0]
    assert NEARBY in obstacles(mine)
    assert obstacles(mine, 400) is obstacles(mine, seam="11-2") is None
    Path("ask.csv").write_bytes(as_csv([{"煤层": "13-1", "埋深": 500}]))
    assert NEARBY in firedamp("predict", "gas-content", "ask.csv", "--models", lean_store).out
    mine.amend(entry, "void", reason="Of another mine")
    assert obstacles(mine) is None


@pytest.mark.parametrize(
    ("cells", "status"),
    [
        ({"喷孔": "有"}, 201),
        ({"是否突出": "是"}, 201),
        ({"备注": "煤体发软"}, 202),
        ({"残余瓦斯含量": "顶钻"}, 202),
        ({"残余瓦斯含量": 8.5}, 201),
        ({"残余瓦斯压力": 0.9}, 201),
    ],
)
def test_so_does_danger_at_a_check_point_in_its_units_seam(
    worker, firedamp, lean_store, cells, status
):
    mine, point = worker(), {"unit": "U1", "埋深": 480, "残余瓦斯含量": 4}
    mine.send("units", [lean_unit("U1", seam="13-1"), lean_unit("U2", seam="11-2")])
    quiet = point | {"chainage_m": 20, "喷孔": "无", "是否突出": "否", "残余瓦斯压力": 0.3}
    mine.upload("drainage", [quiet])
    assert obstacles(mine) is None
    (entry,) = mine.upload("drainage", [point | {"chainage_m": 40} | cells], status, "b.csv")["ids"]
    assert NEARBY in obstacles(mine)
    assert obstacles(mine, 400) is obstacles(mine, seam="11-2") is None
    Path("ask.csv").write_bytes(as_csv([{"煤层": "13-1", "埋深": 500}]))
    assert NEARBY in firedamp("predict", "gas-content", "ask.csv", "--models", lean_store).out
    mine.amend(entry, "void", reason="Of another mine")
    assert obstacles(mine) is None


def test_it_may_lie_in_any_seam_until_its_unit_says_which(worker):
    mine = worker()
    mine.send("drainage", [checks()[0] | {"precursor": True}])
    assert NEARBY in obstacles(mine, 320) and NEARBY in obstacles(mine, seam="11-2")
    mine.send("units", [lean_unit(seam="13-1")])
    assert NEARBY in obstacles(mine, 320) and obstacles(mine, seam="11-2") is None
    mine.send("drainage", [checks()[1] | {"precursor": True, "seam": "11-2"}])
    assert NEARBY in obstacles(mine, seam="11-2")


@pytest.mark.parametrize(
    ("danger", "twin"),
    [
        ({"喷孔": "有"}, {"喷孔": "无"}),
        ({"抽采前突出预兆": "是"}, {"抽采前突出预兆": "否"}),
        ({"gas_content_m3_t": 14}, {}),
        ({"瓦斯压力": 2.1}, {"瓦斯压力": 0.3}),
        (COAL | {"吸附常数a": 40}, COAL | {"吸附常数a": 15}),
    ],
)
def test_so_does_danger_in_a_units_own_row(worker, danger, twin):
    (mine := worker()).upload("units", [lean_unit(seam="13-1", 埋深=480, **twin)])
    assert obstacles(mine) is None
    mine.upload("units", [lean_unit("U2", seam="13-1", 埋深=480, **danger)], name="b.csv")
    assert NEARBY in obstacles(mine)
    assert obstacles(mine, 400) is obstacles(mine, seam="11-2") is None


def test_so_does_a_check_points_content_that_is_not_called_a_residual(worker):
    row = {"煤层": "13-1", "评价单元": "U1", "里程": 30, "埋深": 480, "瓦斯含量": 12.5}
    mine = worker()
    mine.client.post("/record/drainage/file", files={"file": ("a.csv", as_csv([row]))})
    assert NEARBY in obstacles(mine) and obstacles(mine, 400) is None


def test_drained_ground_checks_no_model(worker):
    mine = worker()
    mine.send("units", [lean_unit(seam="13-1", depth_m=690, gas_content_m3_t=1)])
    low = checks(residual=1)[0] | {"depth_m": 690}
    mine.send("drainage", [low | {"chainage_m": at} for at in range(40)])
    assert model_on(mine)["check"] is obstacles(mine, 600) is None


@pytest.mark.parametrize(("a", "clears"), [(15, True), (35, False)])
def test_so_does_a_content_that_is_calculated_with_its_sections_constants(worker, a, clears):
    mine, place = worker(), {"煤层": "13-1", "区段": "东一", "埋深": 480}
    coal = {"瓦斯吸附常数a": a, "瓦斯吸附常数b": 1, "灰分": 15, "水分": 1}
    mine.upload("points", [place | coal, place | {"瓦斯压力": 0.6, "瓦斯含量": 3.6}])
    assert (obstacles(mine) is None, obstacles(mine, 400)) == (clears, None)


def test_profiles_reports_and_commands_obey_it_too(worker, firedamp, lean_store):
    def profile():
        found = json.loads(firedamp("profile", "gas-content", "--json", *store).out)
        assert found == mine.client.get("/profile/gas-content").json()
        return json.dumps(found)

    def predicted():
        return parse_csv(firedamp("predict", "gas-content", "ask.csv", *store).out)[0].values()

    mine, store = worker(), ["--models", lean_store]
    Path("ask.csv").write_bytes(as_csv([{"煤层": "13-1", "埋深": 500}]))
    mine.send("points", measured(120, 0))  # the model's own rows are no news
    assert "below" in predicted() and "record" not in profile()
    assert "outside this model" not in mine.client.get("/models/gas-content/report").text
    mine.send("events", [{"seam": "13-1", "depth_m": 480}])
    assert "below" not in predicted() and "record" in profile()
    assert "outside this model" in mine.client.get("/models/gas-content/report").text


def test_a_map_draws_a_recorded_hole_and_does_not_clear_it(worker, firedamp, empty_store):
    rows = measured(64, 0, seams=["13-1"])
    for at, row in enumerate(rows):
        east, north = 200.0 * (at % 8), 200.0 * (at // 8)
        content = round(row["gas_content_m3_t"] / 10 + 3 + east / 900, 2)
        rows[at] = {"east_m": east, "north_m": north, "seam": "13-1", "gas_content_m3_t": content}
    Path("holes.csv").write_bytes(as_csv(rows))
    assert (
        firedamp("train", "gas-content", "holes.csv", "--folds=0", "--models", empty_store).code
        == 0
    )
    mine, hole = worker(empty_store), {"seam": "13-1", "east_m": 510, "north_m": 490}

    def clears(place):
        reply = mine.client.post("/predict/gas-content", json=place | {"structural_zone": False})
        return is_below(reply.json())

    assert clears(hole)
    mine.send("points", [hole | {"gas_content_m3_t": 12.34}])
    assert not clears(hole) and clears(hole | {"east_m": 1100})
    assert "12.34" in mine.client.get("/map/gas-content").text


def test_an_alias_carries_danger_to_the_name_that_the_model_knows(worker):
    mine = worker()
    mine.send("places", [{"seam": "C13", "aliases": "13-1"}, {"seam": "11-2"}, {"seam": "8"}])
    mine.send("points", [{"seam": "8", "depth_m": 400, "gas_content_m3_t": 12}])
    assert obstacles(mine) is obstacles(mine, seam="11-2") is None
    mine.send("points", [{"seam": "C13", "depth_m": 480, "gas_content_m3_t": 12}])
    assert NEARBY in obstacles(mine) and obstacles(mine, seam="11-2") is None


def test_a_row_under_any_of_a_places_names_reaches_the_model(worker, firedamp, lean_store):
    def by_command():
        run = firedamp("predict", "gas-content", "ask.csv", "--models", lean_store)
        return [row["reasons"] for row in parse_csv(run.out)]

    mine, seams = worker(), ("13-1", "C13", "十三槽", "8")
    mine.send("places", [{"seam": "C13", "aliases": "13-1; 十三槽"}, {"seam": "11-2"}])
    Path("ask.csv").write_bytes(as_csv([{"煤层": seam, "埋深": 500} for seam in seams]))
    assert [obstacles(mine, seam=seam) is None for seam in seams] == [True, True, True, False]
    assert by_command()[:3] == [""] * 3 and "unseen_category" in by_command()[3]
    mine.send("points", [{"seam": "十三槽", "depth_m": 480, "gas_content_m3_t": 12}])
    assert [obstacles(mine, seam=seam) for seam in seams[:3]] == [{NEARBY}] * 3
    assert by_command()[:3] == [NEARBY] * 3


@pytest.mark.parametrize(
    ("kind", "row"),
    [
        ("points", {"煤层": "13-1 又喷了", "埋深": 480, "瓦斯含量": 3.6}),
        ("places", {"煤层": "13-1", "备注": "喷孔"}),
    ],
)
def test_a_pending_entry_holds_all_the_ground_that_it_may_be_of(worker, kind, row):
    mine = worker()
    mine.send("points", measured(4, 1))
    assert obstacles(mine) is None
    mine.upload(kind, [row], 202)
    assert NEARBY in obstacles(mine)


def test_a_seam_that_only_the_record_names_may_be_any(worker):
    mine = worker()
    mine.send("points", [{"seam": "B13", "depth_m": 480, "gas_content_m3_t": 12}])
    assert NEARBY in obstacles(mine)


def test_a_model_that_has_drifted_clears_nothing_until_it_is_trained_again(
    worker, firedamp, lean_store, tmp_path
):
    store = shutil.copytree(lean_store, tmp_path / "own")
    mine = worker(store)
    assert (model_on(mine)["status"], model_on(mine)["check"]) == ("too_few", None)
    mine.send("points", measured(120, 0) + measured(12, 1))
    holding = model_on(mine)
    assert (holding["status"], holding["check"]["rows"], holding["warnings"]) == ("holds", 12, [])
    assert obstacles(mine) is None
    then = mine.board()["as_of"]

    mine.send("points", measured(15, 2, shift=1))
    assert obstacles(mine) == obstacles(worker(store)) == {"model_drifted"}
    drifted = model_on(mine)
    assert (drifted["status"], drifted["warnings"][0]["code"]) == ("drifted", "model_drifted")
    assert drifted["check"]["bias"] < 0 and model_on(mine, at=then) == holding
    assert "contradict version" in firedamp("record", "board", "--models", store).err

    retrain = ["--from-record", "--folds=0", "--activate", "--models", store]
    assert firedamp("train", "gas-content", *retrain).code == 0
    assert not model_on(mine)["drifted"] and "model_drifted" not in (obstacles(mine) or ())


@pytest.mark.parametrize(
    ("rows", "drifted"),
    [
        (measured(30, 3, shift=-1, sampling="地勘"), False),
        (measured(30, 3, shift=1, sampling="地勘"), True),
        (measured(30, 3, shift=-1, sampling="井下"), True),
        (measured(4, 0) + measured(30, 3, shift=1, seams=["8"]), False),
        (measured(30, 3, shift=1, seams=["C13"]), True),
        (measured(600, 4), False),
        (measured(600, 4) + measured(20, 5, shift=0.6), True),
    ],
    ids=["low cores", "high cores", "low", "another seam", "respelt", "many", "then a change"],
)
def test_which_rows_check_a_model(worker, rows, drifted):
    mine = worker()
    mine.send("points", rows, 202 if rows[0].get("sampling") == "地勘" else 201)
    assert model_on(mine)["drifted"] is drifted
    assert obstacles(mine) == ({"model_drifted"} if drifted else None)


def test_logged_outbursts_that_a_model_would_miss_stop_it_clearing(worker, shared_store):
    def verdict():
        return mine.client.post(
            "/predict/outburst", json=QUIET | {"floor_elevation_m": -300}
        ).json()["verdict"]

    mine, frame = worker(shared_store), outburst_frame(30, seed=1)
    deeper = {"seam": "8", "floor_elevation_m": -900}  # so that no outburst reaches the row
    mine.send("points", frame.assign(**deeper, outburst=frame.outburst == 1).to_dict("records"))
    assert (verdict(), model_on(mine, "outburst")["drifted"]) == ("no_danger_indicated", False)
    missed = [QUIET | deeper | {"firmness": firmness} for firmness in (0.8, 0.85, 0.9)]
    mine.send("events", missed)
    assert (verdict(), model_on(mine, "outburst")["drifted"]) == ("undetermined", True)


def test_while_the_record_hangs_predictions_are_answered_and_do_not_clear(worker, monkeypatch):
    mine, over = worker(), Event()
    mine.send("face", prediction(1))
    wait_until(lambda: obstacles(mine) is None)
    monkeypatch.setattr(record_watch, "CURRENT_SECONDS", 0.5)
    mine.client.app.state.service.watch.look()
    snapshot = Record.snapshot
    monkeypatch.setattr(Record, "snapshot", lambda *given: over.wait(60) and snapshot(*given))
    try:
        wait_until(lambda: obstacles(mine) == {"measurements_unavailable"})
    finally:
        over.set()
    wait_until(lambda: obstacles(mine) is None)


def test_a_damaged_record_clears_nothing_and_a_missing_one_is_no_obstacle(
    connect, lean_store, firedamp
):
    Path("ask.csv").write_bytes(as_csv([{"煤层": "13-1", "埋深": 500}]))
    Path("damaged").write_bytes(b"not a database" * 100)
    for record, expected in (("missing", None), ("damaged", {"measurements_unavailable"})):
        assert obstacles(Mine(connect(models=lean_store, record=record))) == expected
        run = firedamp(
            "predict", "gas-content", "ask.csv", "--models", lean_store, "--record", record
        )
        assert (run.code, "below" in parse_csv(run.out)[0].values()) == (0, not expected)


def test_every_worker_obeys_danger_from_http_and_from_the_command_line(
    record, lean_store, firedamp
):
    key = {"X-API-Key": key_for(firedamp, "engineer"), "Connection": "close"}
    with server("--models", lean_store, "--workers", 2, "--audit-log", "audit") as client:
        client.headers.update(key)
        mine = Mine(client)
        wait_until(lambda: all(obstacles(mine) is None for _ in range(12)))
        mine.send("points", [{"seam": "13-1", "depth_m": 480, "gas_pressure_mpa": 1.2}])
        wait_until(lambda: all(NEARBY in obstacles(mine) for _ in range(12)))
        assert obstacles(mine, seam="11-2") is None
        Path("log.csv").write_bytes(as_csv([{"煤层": "11-2", "埋深": 450}]))
        assert firedamp("record", "import", "events", "log.csv").code == 0
        wait_until(lambda: all(NEARBY in (obstacles(mine, 500, "11-2") or ()) for _ in range(12)))
