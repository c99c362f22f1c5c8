"""Polling, the past, failure, and the board as a file."""

import os
import shutil
from datetime import UTC, datetime
from pathlib import Path

import openpyxl
import pytest
from sqlalchemy import create_engine

from firedamp.record.location import Location
from tests.app.record.support import CLEAR, DANGER, HELD, as_csv, cleared, day, points, prediction
from tests.support import english_words


def now():
    return datetime.now(UTC).isoformat()


def test_an_unchanged_board_is_a_304_and_another_writers_danger_shows_at_once(mine, firedamp):
    mine.send("face", cleared())
    seen = {"If-None-Match": mine.client.get("/board").headers["etag"]}
    assert mine.client.get("/board", headers=seen).status_code == 304
    Path("shift.csv").write_bytes(as_csv(prediction(3, k1=0.6)))
    assert firedamp("record", "import", "face", "shift.csv").code == 0
    assert mine.client.get("/board", headers=seen).json()["faces"][0]["verdict"] == DANGER


def test_the_board_goes_by_the_limits_in_force_and_the_past_by_its_own(mine, empty_store):
    limits, before = empty_store / "limits.toml", now()
    limits.write_text("[default]\nk1 = 0.4\n[strict]\nk1 = 0.1")
    wrong = mine.send("face", [*prediction(1), *prediction(2, k1=0.45)])["ids"][3]
    under_the_mines = mine.board()["as_of"]
    limits.unlink()
    assert mine.verdicts() == {"1121": CLEAR}
    mine.amend(wrong, "void", reason="A slip")
    voided = now()
    mine.send("face", prediction(2)[:1])
    limits.write_text("[default]\nk1 = 0.2")
    assert mine.verdicts() == {"1121": DANGER}
    past = [mine.verdicts(at=time) for time in (before, under_the_mines, voided)]
    assert past == [{}, {"1121": DANGER}, {"1121": HELD}]
    assert mine.client.get(f"/board?at={voided}").json()["as_of"] == mine.board(at=voided)["as_of"]
    assert mine.client.get("/board?at=yesterday").json()["error"]["code"] == "bad_time"


def test_under_limits_that_are_not_valid_rows_are_stored_and_there_is_no_board(mine, empty_store):
    mine.send("face", cleared())
    (empty_store / "limits.toml").write_text("k1 = ")
    assert mine.send("face", prediction(3, k1=0.6))["warnings"][0]["code"] == "bad_limits"
    assert mine.client.get("/board").status_code == 503
    (empty_store / "limits.toml").unlink()
    assert mine.verdicts() == {"1121": DANGER}


def test_a_record_that_cannot_be_read_is_a_503_until_it_can(mine, record):
    mine.send("face", cleared())
    seen, place = {"If-None-Match": mine.client.get("/board").headers["etag"]}, Location(record)
    engine = create_engine(place.url or f"sqlite:///{place.path}", isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql("ALTER TABLE changes RENAME TO lost")
        assert (
            mine.client.get("/board", headers=seen).json()["error"]["code"] == "record_unreadable"
        )
        assert "firedamp_faces" not in mine.client.get("/metrics").text
        for path in ("/predict/outburst", "/assess/face"):
            body = {"rows": cleared()} if "face" in path else {"gas_pressure_mpa": 0.9}
            assert mine.client.post(path, json=body).status_code == 200
        connection.exec_driver_sql("ALTER TABLE lost RENAME TO changes")
    engine.dispose()
    assert mine.verdicts() == {"1121": CLEAR}


@pytest.mark.parametrize("damage", ["deleted", "overwritten", "emptied"])
def test_a_file_that_is_lost_under_a_running_server_gives_no_old_answer(serving, firedamp, damage):
    Path("a.csv").write_bytes(as_csv(cleared()))
    firedamp("record", "import", "face", "a.csv")
    mine, path = serving(None), Path("record/firedamp.sqlite")
    assert mine.verdicts() == {"1121": CLEAR}
    if damage == "deleted":
        shutil.rmtree("record")
    else:
        path.write_bytes(os.urandom(path.stat().st_size * (damage == "overwritten")))
    assert [mine.client.get("/board").status_code for _ in range(2)] == [503, 503]
    mine.send("face", prediction(3), 503)


def test_metrics_count_faces_by_verdict_and_pending_entries(mine):
    mine.send("face", [*cleared(), *prediction(1, "2244", k1=">2")], 202)
    mine.amend(1, "void", reason="To have a route with an id")
    lines = set(mine.client.get("/metrics").text.splitlines())
    assert {'firedamp_faces{verdict="danger"} 1.0', "firedamp_pending_entries 1.0"} <= lines
    assert any('route="/record/entries/{entry}/void"' in line for line in lines)


def test_filters_choose_what_is_shown_and_every_row_still_counts(mine):
    mine.send("face", [*prediction(1, k1=0.6), *prediction(9), *cleared("2244")])
    assert (
        mine.verdicts(**{"from": day(5)}) == mine.verdicts(where="工作面=1121") == {"1121": DANGER}
    )
    assert mine.verdicts(where=f"verdict={CLEAR}") == {"2244": CLEAR}
    assert mine.client.get("/board?where=face=1112").json()["error"]["code"] == "no_such_value"


def test_a_faces_history_has_what_was_allowed_and_what_was_driven(mine):
    measure = {"face": "1121", "date": day(3), "cycle": 3, "stage": "measure", "hole_depth_m": 15}
    check = [row | {"stage": "check"} for row in prediction(3)]
    mine.send("face", [*cleared(), *prediction(3, k1=0.6), measure, *check])
    history = mine.client.get("/board/face?face=1121工作面").json()
    assert history["face"] == mine.face()
    keys = ("stage", "verdict", "driven_m", "allowed_to_m")
    assert [tuple(map(step.get, keys)) for step in history["steps"]] == [
        ("prediction", HELD, None, 100),
        ("prediction", CLEAR, 5, 113),
        ("prediction", DANGER, 5, 110),
        ("measure", DANGER, 0, 110),
        ("check", CLEAR, 0, 118),
    ]
    assert history["steps"][2]["highest"] == {"k1": 0.6, "cuttings_kg_m": 3.2}
    assert mine.client.get("/board/face?face=2244").status_code == 404


def test_the_board_is_printed_worst_first_and_keeps_text_as_text(mine, firedamp):
    mine.send("face", [*cleared(), *prediction(1, "2244", k1=0.6, 备注="<b>片</b>")], 202)
    mine.send("points", points("东一", 0.3))
    shown = firedamp("record", "board").out
    assert shown.index("2244") < shown.index("1121") < shown.index("东一")
    for name in ("board.html", "board.xlsx"):
        assert firedamp("record", "board", "-o", name, "--lang", "zh").code == 0
    page = Path("board.html").read_text("utf-8")
    assert "<b>" not in page and "未见危险" in page and not english_words(page)
    assert openpyxl.load_workbook("board.xlsx").sheetnames[:4] == [
        "工作面",
        "区段",
        "评价单元",
        "待确认",
    ]
