"""The record's outbursts and precursors hold locations and sections. All is synthetic."""

import json
from pathlib import Path

import numpy as np
import pytest

from firedamp.cli import main
from firedamp.record.keys import digest_of
from tests.app.record.conftest import KEY
from tests.app.record.support import CLEAR, DANGER, HELD, Mine, as_csv, points, prediction, unit
from tests.support import parse_csv

REASON, GAS = "event_in_record", {"瓦斯压力": 0.35, "瓦斯含量": 3.5}
HERE = {"煤层": "13-1", "采区": "东一"}
SECTION = [row | {"seam": "13-1"} for row in points("东一", 0.3)]  # down to 560 m
PLACES = [{"seam": seam, "section": name} for seam in ("13-1", "11-2") for name in ("东一", "西二")]


@pytest.fixture(scope="module", params=[("煤层", "埋深"), ()], ids=["placed", "gas alone"])
def store(request, tmp_path_factory):
    folder, uniform = tmp_path_factory.mktemp("outburst"), np.random.default_rng(2).uniform
    rows = [
        {n: v for n, v in (("煤层", seam), ("埋深", uniform(400, 700))) if n in request.param}
        | {"瓦斯压力": uniform(0.9, 2) if burst else uniform(0.1, 0.6)}
        | {
            "瓦斯含量": uniform(9, 14) if burst else uniform(2, 6),
            "是否突出": "是" if burst else "否",
        }
        for seam in ("13-1", "11-2")
        for burst in (True, False, False) * 17
    ]
    (folder / "台账.csv").write_bytes(as_csv(rows))
    options = [f"--models={folder / 'store'}", f"--record={folder / 'none'}"]
    with pytest.raises(SystemExit, match="0"):
        main(["train", "outburst", str(folder / "台账.csv"), *options])
    return folder / "store"


def event(kind, **cells):
    if kind == "face":
        return prediction(1, **cells, 喷孔="有")
    if kind == "units":
        return [unit(**cells, 抽采前突出预兆="是")]
    return [cells | ({"喷孔": "有", **GAS} if kind == "points" else {})]


def section(mine):
    (result,) = mine.client.post("/assess/section", json={"rows": SECTION}).json()["results"]
    return result


@pytest.mark.parametrize("kind", ["events", "points", "face", "units"])
def test_a_location_does_not_clear_from_20_m_above_one(record, connect, firedamp, store, kind):
    def reasons():
        run = firedamp("predict", "outburst", "ask.csv", "--models", store)
        return [row["reasons"] for row in parse_csv(run.out)]

    def verdict(depth):
        return mine.client.post("/predict/outburst", json=GAS | {"埋深": depth}).json()["verdict"]

    mine = Mine(connect(models=store, record=record, terminal_key_digest=digest_of(KEY.encode())))
    mine.client.headers["X-API-Key"] = KEY
    mine.send("places", [*PLACES, {"seam": "13-1", "aliases": "C13"}])
    asked = [("13-1", 570), ("C13", 600), ("13-1", ""), ("", 600), ("13-1", 569), ("11-2", 600)]
    Path("ask.csv").write_bytes(as_csv([{"煤层": s, "埋深": d} | GAS for s, d in asked]))
    assert reasons() == [""] * 6
    entry = mine.upload(kind, event(kind, **HERE, 埋深=590))["ids"][0]
    assert reasons() == [REASON] * 4 + [""] * 2
    assert (verdict(600), verdict(500)) == (HELD, CLEAR)
    mine.amend(entry, "void", reason="Of another mine")
    assert reasons() == [""] * 6 and verdict(600) == CLEAR


@pytest.mark.parametrize(
    ("kind", "cells", "verdict"),
    [
        ("events", HERE | {"埋深": 900}, HELD),
        ("events", HERE | {"埋深": 500, "是否突出": "否"}, CLEAR),
        ("events", HERE | {"采区": "西二", "埋深": 580}, HELD),
        ("events", HERE | {"采区": "西二", "埋深": 581}, CLEAR),
        ("events", HERE | {"采区": "西二"}, HELD),
        ("events", {"煤层": "11-2", "埋深": 500}, CLEAR),
        ("events", {"煤层": "13-1煤", "埋深": -500}, HELD),
        ("points", HERE | {"采区": "西二", "埋深": 500}, HELD),
        ("face", HERE, HELD),
        ("face", HERE | {"采区": "西二"}, CLEAR),
        ("face", HERE | {"采区": "西二", "埋深": 500}, HELD),
    ],
)
def test_nor_does_a_section(mine, firedamp, kind, cells, verdict):
    mine.send("places", PLACES)
    entry = mine.upload(kind, event(kind, **cells))["ids"][0]
    Path("points.csv").write_bytes(as_csv(SECTION))
    (by_command,) = json.loads(firedamp("assess", "section", "points.csv", "--json").out)["results"]
    for result in (section(mine), by_command):
        assert (result["verdict"], result["reasons"]) == (verdict, [REASON] * (verdict == HELD))
        assert result["valid_to_depth_m"] == (None if verdict == HELD else 560)
        assert (f"#{entry}" in str(result["warnings"])) == (verdict == HELD)
    mine.amend(entry, "void", reason="Of another mine")
    assert section(mine)["verdict"] == CLEAR


def test_a_pending_event_holds_its_seam(mine):
    mine.send("places", PLACES)
    mine.upload("events", [{"煤层": "11-2", "埋深": "很深"}], 202)
    assert section(mine)["verdict"] == CLEAR
    mine.upload("events", [{"煤层": "13-1", "埋深": "很深"}], 202, "b.csv")
    assert section(mine)["reasons"] == [REASON]


@pytest.mark.parametrize(
    ("cells", "verdict"), [({"埋深": 570}, DANGER), ({}, HELD), ({"埋深": 900}, CLEAR)]
)
def test_the_export_is_still_assessed_as_on_the_board(mine, firedamp, cells, verdict):
    mine.send("points", SECTION)
    mine.upload("events", [{"煤层": "13-1"} | cells])
    for kind in ("points", "events"):
        firedamp("record", "export", kind, "-o", f"{kind}.csv")
    run = firedamp("assess", "section", "points.csv", "--events", "events.csv", "--json")
    (own,), (shown,) = json.loads(run.out)["results"], mine.board()["sections"]
    assert (own["verdict"], own["reasons"]) == (verdict, shown["reasons"])


@pytest.mark.parametrize(
    ("place", "reasons"), [("missing", []), ("damaged", ["events_unavailable"])]
)
def test_no_section_clears_while_the_record_cannot_be_read(connect, place, reasons):
    Path("damaged").write_bytes(b"not a database" * 100)
    assert section(Mine(connect(record=place)))["reasons"] == reasons


@pytest.mark.parametrize("header", ["工作面", "发生地点"])
@pytest.mark.parametrize(("listed_in", "verdict"), [("东一", HELD), ("西二", CLEAR)])
@pytest.mark.parametrize("logged_in", [{}, {"采区": "西二"}])
def test_an_outburst_at_a_listed_face_holds_that_faces_section(
    serving, header, listed_in, verdict, logged_in
):
    mine = serving(None)
    mine.upload("places", [*PLACES, {"seam": "13-1", "section": listed_in, "face": "1311运输巷"}])
    contradicts = logged_in and header == "工作面" and listed_in == "东一"
    row = {"煤层": "13-1", header: "1311运输巷", "埋深": 700} | logged_in
    mine.upload("events", [row], 202 if contradicts else 201)
    (result,) = mine.client.post("/assess/section", json={"rows": SECTION}).json()["results"]
    assert result["verdict"] == verdict


@pytest.mark.parametrize(
    ("kind", "where", "held", "clear"),
    [
        *(
            (kind, HERE, {"采区": "东一"}, {"采区": "西二"})
            for kind in ("events", "points", "face", "units")
        ),
        *(
            (kind, {"工作面": "1311运输巷"}, {"工作面": name}, {"工作面": "1312运输巷"})
            for kind in ("events", "points", "face")
            for name in ("1311运输巷", "1311机巷")
        ),
        ("events", {"发生地点": "1311运输巷迎头"}, {"工作面": "1311运输巷"}, {"工作面": "1312"}),
    ],
)
def test_a_location_does_not_clear_higher_up_in_the_section_or_at_the_face_of_one(
    record, connect, firedamp, store, kind, where, held, clear
):
    mine = Mine(connect(models=store, record=record, terminal_key_digest=digest_of(KEY.encode())))
    mine.client.headers["X-API-Key"] = KEY
    mine.send("places", PLACES)
    mine.upload(kind, event(kind, **{"煤层": "13-1"} | where, 埋深=650))
    asked = [{"煤层": "13-1", "埋深": 500} | names | GAS for names in (held, clear)]
    Path("ask.csv").write_bytes(as_csv(asked))
    run = firedamp("predict", "outburst", "ask.csv", "--models", store)
    assert [row["reasons"] for row in parse_csv(run.out)] == [REASON, ""]
    replies = [mine.client.post("/predict/outburst", json=row).json() for row in asked]
    assert [reply["verdict"] for reply in replies] == [HELD, CLEAR]


@pytest.mark.parametrize(
    ("cells", "at_the_face", "in_the_section"),
    [
        ({"备注": "正常"}, CLEAR, CLEAR),
        ({"备注": "风筒脱节待查"}, HELD, CLEAR),
        ({"备注": "喷孔"}, HELD, HELD),
        ({"备注": "发生突出，突出煤量30t"}, HELD, HELD),
        ({"k1": "喷孔"}, HELD, HELD),
    ],
)
def test_a_pending_test_holds_what_it_holds_on_the_board(
    record, connect, store, cells, at_the_face, in_the_section
):
    mine = Mine(connect(models=store, record=record, terminal_key_digest=digest_of(KEY.encode())))
    mine.client.headers["X-API-Key"] = KEY
    mine.send("points", SECTION)
    rows = [row | cells for row in prediction(1, **HERE, 埋深=500)]
    mine.upload("face", rows, 201 if at_the_face == CLEAR else 202)
    asked = {"煤层": "13-1", "工作面": "1121", "埋深": 520} | GAS
    assert mine.client.post("/predict/outburst", json=asked).json()["verdict"] == at_the_face
    assert section(mine)["verdict"] == mine.board()["sections"][0]["verdict"] == in_the_section


@pytest.mark.parametrize(
    ("where", "verdict"), [(HERE, HELD), ({"煤层": "13-1"}, HELD), ({"煤层": "11-2"}, CLEAR)]
)
def test_a_pending_point_holds_the_section_that_it_may_lie_in(mine, where, verdict):
    mine.upload("points", [where | GAS | {"埋深": 900, "备注": "风筒脱节待查"}], 202)
    assert section(mine)["verdict"] == verdict
